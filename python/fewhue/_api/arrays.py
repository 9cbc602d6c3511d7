"""Borrowing the samples of an array, or of any other buffer. Only this input needs NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from .arguments import is_tensor

_DEPTHS = tuple(map(np.dtype, ("uint8", "uint16", "float32", "float64", "int32", "int64")))


def as_array(image: Any) -> NDArray[Any]:
    """Return a view of an array, a tensor in main memory or a buffer."""
    if hasattr(image, "__array__") or hasattr(image, "__array_interface__"):
        tensor: ArrayLike = image.detach() if getattr(image, "requires_grad", False) else image
        return np.asanyarray(tensor)
    return np.from_dlpack(image) if is_tensor(image) else np.asarray(memoryview(image))


def samples_of_array(
    image: Any, channels: str | None, axis: int
) -> tuple[NDArray[Any], str | None]:
    """Return (H, W, C) samples that the core can read, and the order of their channels."""
    try:
        array = as_array(image)
    except TypeError:
        if is_tensor(image):
            raise
        kind = type(image).__name__
        raise TypeError(f"image must be an array, a Pillow image or a file, not {kind}") from None
    if array.ndim == 3 and axis < 3:
        array = array if axis in (-1, 2) else np.moveaxis(array, axis, -1)
    elif axis != -1:
        raise ValueError(f"channel_axis={axis} does not fit an image of shape {array.shape}")
    if array.ndim == 2 and array.shape[1] in (3, 4) and len(array) > 4:
        raise ValueError(
            f"an image of shape {array.shape} is ambiguous: pass image[:, None] for a list of "
            "pixels, or image[..., None] for a narrow grey image"
        )
    count = array.shape[2] if array.ndim == 3 else 1
    if array.ndim not in (2, 3) or not 1 <= count <= 4:
        raise ValueError(
            f"image must have shape (H, W) or (H, W, C) with 1 to 4 channels, not {array.shape}"
            + ("; for (C, H, W), pass channel_axis=0" if count > 4 >= len(array) else "")
        )
    if channels is not None and len(channels) != count:
        raise ValueError(f"channels={channels!r} does not fit an image of shape {array.shape}")
    if array.dtype not in _DEPTHS:
        array = _with_native_samples(array)
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        return _masked_as_clear(array), channels and channels[:3] + "a"
    return np.atleast_3d(np.asarray(array)), channels


def image_of(samples: NDArray[Any]) -> Image.Image:
    """Return (H, W, C) samples as an 8-bit image, with the channels in the same order."""
    if samples.dtype != np.uint8:
        scale = {"f": 255, "u": 1 / 257}.get(samples.dtype.kind)
        levels = np.rint(samples * scale) if scale else samples
        if not 0 <= levels.min() <= levels.max() <= 255:
            wanted = "float samples must be from 0 to 1"
            raise ValueError(wanted if scale else "an integer image must lie in 0..255")
        samples = levels.astype(np.uint8)
    return Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples)


def _masked_as_clear(image: NDArray[Any]) -> NDArray[Any]:
    """Return the pixels with alpha, which is 0 where any channel is masked."""
    pixels = np.atleast_3d(np.ma.getdata(image))
    if pixels.shape[2] in (1, 3):
        opaque = 1 if pixels.dtype.kind == "f" else 65535 if pixels.dtype == "uint16" else 255
        pixels = np.dstack([pixels, np.full(pixels.shape[:2], opaque, pixels.dtype)])
    return np.where(np.atleast_3d(np.ma.getmaskarray(image)).any(2, keepdims=True), 0, pixels)


def _with_native_samples(image: NDArray[Any]) -> NDArray[Any]:
    native = np.dtype(np.float32) if image.dtype.char == "e" else image.dtype.newbyteorder("=")
    if native not in _DEPTHS:
        raise TypeError(
            f"image dtype must be uint8, uint16, float (0..1), int32 or int64, not {image.dtype}"
        )
    return image.astype(native)


def checked_map(name: str, values: Any, shape: tuple[int, ...]) -> NDArray[np.float32] | None:
    """Return one packed float for each pixel, if there are values."""
    if values is None:
        return None
    array = np.asarray(values.filled(0) if hasattr(values, "filled") else values)
    if array.dtype.kind not in "buif":
        raise TypeError(f"{name} must be numbers, not {array.dtype}")
    if array.shape != shape:
        raise ValueError(f"{name} must have the image's shape {shape}, not {array.shape}")
    with np.errstate(over="ignore"):  # The core names the value that became infinite.
        return np.require(array, np.float32, ["C", "A"])
