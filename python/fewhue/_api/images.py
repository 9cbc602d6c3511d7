"""From whatever the caller gave as an image to pixels that the core can borrow."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from .. import _core
from .._files.animation.read import read_animation
from .._files.base.source import MAX_PIXELS
from .._files.color.metadata import Metadata
from .._files.image.header import is_animated
from .._files.image.read import Picture, read_image

ImageLike: TypeAlias = NDArray[Any] | Image.Image | str | os.PathLike[str] | IO[bytes] | Picture

_FILE_TYPES = (Image.Image, str, os.PathLike)
_NO_METADATA = Metadata()
_CHANNEL_COUNTS = {"rgb": 3, "rgba": 4, "bgr": 3, "bgra": 4}
_CHANNELS = {name: getattr(_core.Channels, name) for name in _CHANNEL_COUNTS}
_LAYOUTS = ("grey", "grey_alpha", "rgb", "rgba")
_BY_COUNT = {count: getattr(_core.Channels, name) for count, name in enumerate(_LAYOUTS, 1)}
_DEPTHS = {
    np.dtype(name): getattr(_core.Depth, name) for name in ("uint8", "uint16", "float32", "float64")
}


@dataclass(frozen=True)
class Input:
    array: NDArray[Any]
    pixels: _core.Pixels
    has_alpha: bool
    metadata: Metadata
    channels: str | None
    from_file: bool
    indexed: tuple[NDArray[np.uint8], NDArray[np.uint8]] | None


def is_bgr(channels: str | None) -> bool:
    if channels is not None and channels not in tuple(_CHANNEL_COUNTS):
        raise ValueError(f"channels must be None, rgb, rgba, bgr or bgra, not {channels!r}")
    return channels in ("bgr", "bgra")


def is_file(image: object) -> bool:
    """Tell whether Pillow has to decode this."""
    return isinstance(image, _FILE_TYPES) or hasattr(image, "read")


def load(
    image: Any,
    *,
    channels: str | None = None,
    weights: ArrayLike | None = None,
    srgb: bool = False,
    max_pixels: int = MAX_PIXELS,
    current_frame: bool = False,
) -> Input:
    """Borrow an array, or decode anything else. `srgb` converts a tagged file to sRGB."""
    if is_file(image):
        if is_bgr(channels):
            raise ValueError(f"channels={channels!r} is for arrays; a file has its own order")
        image = read_image(image, srgb=srgb, max_pixels=max_pixels, current_frame=current_frame)
    if from_file := isinstance(image, Picture):
        image, metadata, indexed = image.pixels, image.metadata, image.indexed
    else:
        image, metadata, indexed = _array(image), _NO_METADATA, None
    count = image.shape[2] if image.ndim == 3 else 1
    if image.ndim not in (2, 3) or count not in _BY_COUNT:
        raise ValueError(
            f"image must have shape (H, W) or (H, W, C) with 1 to 4 channels, not {image.shape}"
        )
    if channels is not None and _CHANNEL_COUNTS[channels] != count:
        raise ValueError(f"channels={channels!r} does not fit an image of shape {image.shape}")
    if image.dtype not in _DEPTHS:
        image = _with_native_samples(image)
    if type(image) is not np.ndarray and np.ma.is_masked(image):
        image, channels = _masked_as_clear(image), channels and channels[:3] + "a"
        count = image.shape[2]
    order = _BY_COUNT[count] if channels is None else _CHANNELS[channels]
    importance = None if weights is None else _weights(weights, image.shape[:2])
    pixels = _core.Pixels(image, order, _DEPTHS[image.dtype], importance)
    return Input(image, pixels, count in (2, 4), metadata, channels, from_file, indexed)


def load_each(
    images: Any, *, channels: str | None, max_pixels: int, weights: ArrayLike | None = None
) -> Iterator[Input]:
    """Yield one image, or each of many, in sRGB. An animation stands for its frames."""
    single = is_single(images)
    if weights is not None and not single:
        raise ValueError("weights fit one image, so they cannot be given with many")
    for image in [images] if single else images:
        # Pillow's frame iterator hands out one animated image again and again.
        whole = is_file(image) and (single or not isinstance(image, Image.Image))
        frames: Iterable[Any] = [image]
        if whole and not hasattr(image, "read") and is_animated(image):
            animation = read_animation(image, max_pixels=max_pixels)
            frames = (Picture(pixels) for pixels, _ in animation.frames)
        for frame in frames:
            yield load(
                frame,
                channels=channels,
                weights=weights,
                srgb=True,
                max_pixels=max_pixels,
                current_frame=True,
            )


def is_single(images: object) -> bool:
    """Tell one image from many. What is neither counts as one, for `load` to refuse."""
    if hasattr(images, "__array__") and not isinstance(images, Image.Image):
        return getattr(images, "ndim", 0) != 4
    return is_file(images) or isinstance(images, bytes) or not isinstance(images, Iterable)


def _array(image: Any) -> NDArray[Any]:
    if not hasattr(image, "__array__"):
        kind = type(image).__name__
        raise TypeError(f"image must be a NumPy array, a Pillow image or a path, not {kind}")
    array: NDArray[Any] = np.asanyarray(image)
    if array.ndim == 2 and array.shape[1] in (3, 4) and len(array) > 4:
        raise ValueError(
            f"an image of shape {array.shape} is ambiguous: pass image[:, None] for a list of "
            "pixels, or image[..., None] for a narrow grey image"
        )
    return array


def _masked_as_clear(image: NDArray[Any]) -> NDArray[Any]:
    """Return the pixels with alpha, which is 0 where any channel is masked."""
    pixels = np.atleast_3d(np.ma.getdata(image))
    if pixels.shape[2] in (1, 3):
        opaque = 1 if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype).max
        pixels = np.dstack([pixels, np.full(pixels.shape[:2], opaque, pixels.dtype)])
    return np.where(np.atleast_3d(np.ma.getmaskarray(image)).any(2, keepdims=True), 0, pixels)


def _with_native_samples(image: NDArray[Any]) -> NDArray[Any]:
    native = np.dtype(np.float32) if image.dtype.char == "e" else image.dtype.newbyteorder("=")
    if native not in _DEPTHS:
        raise TypeError(f"image dtype must be uint8, uint16 or float (0..1), not {image.dtype}")
    return image.astype(native)


def _weights(weights: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.float32]:
    array = np.asarray(weights.filled(0) if hasattr(weights, "filled") else weights)
    if array.dtype.kind not in "buif":
        raise TypeError(f"weights must be numbers, not {array.dtype}")
    if array.shape != shape:
        raise ValueError(f"weights must have the image's shape {shape}, not {array.shape}")
    with np.errstate(over="ignore"):  # The core names the weight that became infinite.
        return np.require(array, np.float32, ["C", "A"])
