"""From whatever the caller gave as an image to pixels that the core can borrow."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias, cast

from PIL import Image

from .. import _core
from .._files.base.aliases import Array, ArrayLike, Source
from .._files.color.metadata import Metadata
from .._files.image.header import is_animated
from .._files.image.modes import samples_of
from .._files.image.read import Picture, read_image
from .arguments import is_bgr

ImageLike: TypeAlias = Array | Source | Picture

_LAYOUTS = ("grey", "grey_alpha", "rgb", "rgba")


class Input(NamedTuple):
    samples: Any  # a buffer
    channels: _core.Channels
    maps: list[Array | None]  # the weights and the importance
    has_alpha: bool
    metadata: Metadata | None  # An array has none.

    @property
    def pixels(self) -> _core.Pixels:
        return _core.Pixels(self.samples, self.channels, *self.maps)


def is_file(image: object) -> bool:
    """Tell whether Pillow has to decode this."""
    if isinstance(image, memoryview):
        return image.ndim == 1
    named = isinstance(image, str | os.PathLike)
    return named or isinstance(image, Image.Image | bytes | bytearray) or hasattr(image, "read")


def decoded(
    image: Any, channels: str | None, max_pixels: int, *, srgb: bool, current_frame: bool = False
) -> Any:
    """Return a file as a Picture, converted to sRGB if asked, and anything else as it is."""
    if not is_file(image):
        return image.in_srgb() if srgb and isinstance(image, Picture) else image
    if is_bgr(channels):
        raise ValueError(f"channels={channels!r} is for arrays; a file has its own order")
    return read_image(image, srgb=srgb, max_pixels=max_pixels, current_frame=current_frame)


def borrow(
    image: Any, channels: str | None = None, weights: Any = None, importance: Any = None
) -> Input:
    """Lay out a Picture or an array for the core."""
    samples: Any
    if isinstance(image, Picture):
        samples, count, metadata = samples_of(image.image), len(image.image.mode), image.metadata
        if channels is not None and len(channels) != count:
            raise ValueError(f"channels={channels!r} does not fit mode {image.image.mode}")
    else:
        from .arrays import samples_of_array

        samples, channels = samples_of_array(image, channels)
        count, metadata = samples.shape[2], None
    maps = [weights, importance]
    for place, name in enumerate(("weights", "importance")):
        if maps[place] is not None:
            from .arrays import checked_map

            maps[place] = checked_map(name, maps[place], samples.shape[:2])
    order = getattr(_core.Channels, channels or _LAYOUTS[count - 1])
    return Input(samples, order, maps, count in (2, 4), metadata)


def borrow_each(
    images: Any,
    channels: str | None,
    weights: ArrayLike | None,
    max_pixels: int,
    importance: Any = None,
) -> Iterator[Input]:
    """Yield one image, or each of many, in sRGB. An animation stands for its frames."""
    from .._files.animation.read import frames_of

    single = is_single(images)
    if (weights is not None or importance is not None) and not single:
        raise ValueError("importance and weights fit one image, so they cannot be given with many")
    for image in [images] if single else each_of(images):
        # Pillow's frame iterator hands out one animated image again and again.
        whole = is_file(image) and (single or not isinstance(image, Image.Image))
        animated = whole and not hasattr(image, "read") and is_animated(image)
        for frame in frames_of(image, max_pixels) if animated else [image]:
            frame = decoded(frame, channels, max_pixels, srgb=True, current_frame=True)
            yield borrow(frame, channels, weights, importance)


def each_of(images: Any) -> Iterable[Any]:
    """Return many images as an iterable, which a memoryview of them is not."""
    if not isinstance(images, memoryview):
        return cast(Iterable[Any], images)
    import numpy as np

    return np.asarray(images)


def is_single(images: Any) -> bool:
    """Tell one image from many. What is neither counts as one, for `borrow` to refuse."""
    if is_file(images) or isinstance(images, Picture):
        return True
    if hasattr(images, "__array__"):
        return getattr(images, "ndim", 0) != 4
    with suppress(TypeError):
        return memoryview(images).ndim != 4
    return not isinstance(images, Iterable)
