"""The error between two images of one size, as the papers define it.

Errors are in 8-bit levels, summed over three channels (one if both images are grey) and averaged
over pixels. With alpha, they are the mean of what is seen over black and over white. An image is
anything that `quantize` takes, or its result. Files and their results are compared as they are
seen; an array is taken to have the channel order and the colour space of the other image.
"""

from typing import Any

from . import _core
from ._api.images import ImageLike, Reader, is_file
from ._api.result import Result
from ._files.image.modes import to_8_bit
from ._files.image.read import Picture, read_image

__all__ = ["delta_e", "mae", "mse", "psnr", "ssimulacra2"]
_BLUE_FIRST = {_core.Channels.rgb: _core.Channels.bgr, _core.Channels.rgba: _core.Channels.bgra}


def mae(a: ImageLike | Result, b: ImageLike | Result) -> float:
    """Return the mean absolute error."""
    return _core.difference(*_comparable(a, b))[0]


def mse(a: ImageLike | Result, b: ImageLike | Result) -> float:
    """Return the mean squared error."""
    return _core.difference(*_comparable(a, b))[1]


def psnr(a: ImageLike | Result, b: ImageLike | Result) -> float:
    """Return 10 log10(channels x 255^2 / MSE) in dB, which is infinite for equal images."""
    return _core.difference(*_comparable(a, b))[2]


def delta_e(a: ImageLike | Result, b: ImageLike | Result) -> float:
    """Return the mean CIEDE2000 of two sRGB images; about 1 is just noticeable."""
    return _core.delta_e(*_comparable(a, b))


def ssimulacra2(a: ImageLike | Result, b: ImageLike | Result) -> float:
    """Return how good `b` looks beside the original `a`: 100 if equal, 70 high, 50 medium."""
    return _core.ssimulacra2(*_comparable(a, b))


def _comparable(*images: Any) -> tuple[_core.Pixels, _core.Pixels]:
    if all(is_file(image) or isinstance(image, Result) for image in images):
        tagged = all(image.from_file for image in images if isinstance(image, Result))
        images = tuple(_picture(image) for image in images)
        if tagged and images[0].metadata.color_tags != images[1].metadata.color_tags:
            images = tuple(image.in_srgb() for image in images)
    arrays = (image.to_array() if isinstance(image, Result) else image for image in images)
    a, b = (Reader().borrow(Reader().decode(image)) for image in arrays)
    if any(isinstance(image, Result) and image.bgr for image in images):
        a, b = (
            each._replace(channels=_BLUE_FIRST.get(each.channels, each.channels)) for each in (a, b)
        )
    return a.pixels, b.pixels


def _picture(image: Any) -> Picture:
    if isinstance(image, Result):
        return Picture(to_8_bit(image.to_pil()), image.metadata)
    return read_image(image)
