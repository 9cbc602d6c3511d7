"""From whatever the caller gave as an image to pixels that the core can borrow."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from . import _core
from ._files import MAX_PIXELS, Metadata, Picture, is_animated, read_animation, read_image

ImageLike: TypeAlias = NDArray[Any] | Image.Image | str | os.PathLike[str] | IO[bytes] | Picture

_FILE_TYPES = (Image.Image, str, os.PathLike)
_NO_METADATA = Metadata()
_CHANNEL_COUNTS = {"rgb": 3, "rgba": 4, "bgr": 3, "bgra": 4}
_CHANNELS = {name: getattr(_core.Channels, name) for name in _CHANNEL_COUNTS}
_BY_COUNT = {
    1: _core.Channels.grey,
    2: _core.Channels.grey_alpha,
    3: _core.Channels.rgb,
    4: _core.Channels.rgba,
}
_DEPTHS = {
    np.dtype(name): getattr(_core.Depth, name) for name in ("uint8", "uint16", "float32", "float64")
}


@dataclass(frozen=True)
class Input:
    array: NDArray[Any]
    pixels: _core.Pixels
    has_alpha: bool
    metadata: Metadata
    indexed: tuple[NDArray[np.uint8], NDArray[np.uint8]] | None = None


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
    metadata, indexed = _NO_METADATA, None
    if not isinstance(image, np.ndarray):
        if is_file(image):
            if is_bgr(channels):
                raise ValueError(f"channels={channels!r} is for arrays; a file has its own order")
            image = read_image(image, srgb=srgb, max_pixels=max_pixels, current_frame=current_frame)
        if isinstance(image, Picture):
            image, metadata, indexed = image.pixels, image.metadata, image.indexed
        elif hasattr(image, "__array__"):
            image = np.asarray(image)
        else:
            raise TypeError(
                f"image must be a NumPy array, a Pillow image or a path, not {type(image).__name__}"
            )
    count = image.shape[2] if image.ndim == 3 else 1
    if image.ndim not in (2, 3) or count not in _BY_COUNT:
        raise ValueError(
            f"image must have shape (H, W) or (H, W, C) with 1 to 4 channels, not {image.shape}"
        )
    if channels is not None and _CHANNEL_COUNTS[channels] != count:
        raise ValueError(f"channels={channels!r} does not fit an image of shape {image.shape}")
    if image.dtype not in _DEPTHS:
        image = _with_native_samples(image)
    order = _BY_COUNT[count] if channels is None else _CHANNELS[channels]
    importance = None if weights is None else _weights(weights, image.shape[:2])
    pixels = _core.Pixels(image, order, _DEPTHS[image.dtype], importance)
    return Input(image, pixels, count in (2, 4), metadata, indexed)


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
            frames = (pixels for pixels, _ in read_animation(image, max_pixels=max_pixels).frames)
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


def _with_native_samples(image: NDArray[Any]) -> NDArray[Any]:
    native = np.dtype(np.float32) if image.dtype.char == "e" else image.dtype.newbyteorder("=")
    if native not in _DEPTHS:
        raise TypeError(f"image dtype must be uint8, uint16 or float (0..1), not {image.dtype}")
    return image.astype(native)


def _weights(weights: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.float32]:
    array = np.asarray(weights)
    if array.dtype.kind not in "buif":
        raise TypeError(f"weights must be numbers, not {array.dtype}")
    if array.shape != shape:
        raise ValueError(f"weights must have the image's shape {shape}, not {array.shape}")
    with np.errstate(over="ignore"):  # The core names the weight that became infinite.
        return np.require(array, np.float32, ["C", "A"])
