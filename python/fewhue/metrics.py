"""The error between two images of one size, as the papers define it.

Errors are in 8-bit levels, summed over three channels (one if both images are grey) and averaged
over pixels. With alpha, they are the mean of what is seen over black and over white. An image is
anything that `quantize` takes, or its result.
"""

from . import _core
from ._images import ImageLike, load
from ._result import Result

__all__ = ["mae", "mse", "psnr"]


def mae(a: ImageLike | Result, b: ImageLike | Result) -> float:
    """Return the mean absolute error."""
    return _core.difference(_pixels(a), _pixels(b))[0]


def mse(a: ImageLike | Result, b: ImageLike | Result) -> float:
    """Return the mean squared error."""
    return _core.difference(_pixels(a), _pixels(b))[1]


def psnr(a: ImageLike | Result, b: ImageLike | Result) -> float:
    """Return 10 log10(channels x 255^2 / MSE) in dB, which is infinite for equal images."""
    return _core.difference(_pixels(a), _pixels(b))[2]


def _pixels(image: ImageLike | Result) -> _core.Pixels:
    return load(image.to_array() if isinstance(image, Result) else image).pixels
