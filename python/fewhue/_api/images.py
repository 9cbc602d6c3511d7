"""From whatever the caller gave as an image to pixels that the core can borrow."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, NamedTuple, TypeAlias

from PIL import Image

from .. import _core
from .._files.base.aliases import Array, Source
from .._files.color.metadata import Metadata
from .._files.image.header import is_animated
from .._files.image.modes import samples_of
from .._files.image.read import Picture, read_image
from .arguments import integer, is_bgr, is_tensor, rgba_entries

ImageLike: TypeAlias = Array | Source | Picture

_LAYOUTS = ("grey", "grey_alpha", "rgb", "rgba")


class Reading(NamedTuple):
    """How a call reads its images."""

    channel_axis: int = -1
    background: bytes = b""  # one RGBA entry, or none

    @classmethod
    def of(cls, arguments: Mapping[str, Any], many: Any = None) -> "Reading":
        axis = integer("channel_axis", arguments.get("channel_axis", -1), -3, 3)
        if axis > 0 and getattr(many, "ndim", 0) == 4:
            axis -= 1  # It counted the axis along which the images lie.
        if (color := arguments.get("background")) is None:
            return cls(axis)
        rgba = rgba_entries("background", [color], is_bgr(arguments.get("channels")))[0]
        if rgba[3] != 255:
            raise ValueError(f"background must be an opaque colour, not {color!r}")
        return cls(axis, rgba)


class Input(NamedTuple):
    samples: Any  # a buffer
    channels: _core.Channels
    maps: list[Array | None]  # the weights and the importance
    has_alpha: bool
    metadata: Metadata | None  # An array has none.
    background: bytes

    @property
    def pixels(self) -> _core.Pixels:
        return _core.Pixels(
            self.samples, self.channels, self.maps[0], self.maps[1], self.background
        )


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
    image: Any,
    channels: str | None = None,
    weights: Any = None,
    importance: Any = None,
    *,
    reading: Reading = Reading(),  # noqa: B008
) -> Input:
    """Lay out a Picture or an array for the core."""
    samples: Any
    if isinstance(image, Picture):
        samples, count, metadata = samples_of(image.image), len(image.image.mode), image.metadata
        if reading.channel_axis not in (-1, 2):
            raise ValueError("channel_axis is for arrays; a file has its own layout")
        if channels is not None and len(channels) != count:
            raise ValueError(f"channels={channels!r} does not fit mode {image.image.mode}")
    else:
        from .arrays import samples_of_array

        samples, channels = samples_of_array(image, channels, reading.channel_axis)
        count, metadata = samples.shape[2], None
    maps = [weights, importance]
    for place, name in enumerate(("weights", "importance")):
        if maps[place] is not None:
            from .arrays import checked_map

            maps[place] = checked_map(name, maps[place], samples.shape[:2])
    order = getattr(_core.Channels, channels or _LAYOUTS[count - 1])
    background = reading.background if count in (2, 4) else b""
    return Input(samples, order, maps, count in (2, 4) and not background, metadata, background)


def add_each(
    add: Callable[[_core.Pixels], None], images: Any, arguments: Mapping[str, Any]
) -> set[bool]:
    """Hand over one image, or each of many, in sRGB. An animation stands for its frames.

    Returns the set of their `has_alpha`, which is empty if there were none.
    """
    from .._files.animation.read import frames_of

    channels, max_pixels = arguments["channels"], arguments["max_pixels"]
    maps, single = (arguments.get("weights"), arguments.get("importance")), is_single(images)
    if not single and any(values is not None for values in maps):
        raise ValueError("importance and weights fit one image, so they cannot be given with many")
    reading, alphas = Reading.of(arguments, None if single else images), set()
    for index, image in enumerate([images] if single else each_of(images)):
        with nullcontext() if single else blaming(index):
            # Pillow's frame iterator hands out one animated image again and again.
            whole = is_file(image) and (single or not isinstance(image, Image.Image))
            animated = whole and not hasattr(image, "read") and is_animated(image)
            for frame in frames_of(image, max_pixels) if animated else [image]:
                frame = decoded(frame, channels, max_pixels, srgb=True, current_frame=True)
                own = reading._replace(channel_axis=-1) if animated else reading
                source = borrow(frame, channels, *maps, reading=own)
                add(source.pixels)
                alphas.add(source.has_alpha)
    return alphas


@contextmanager
def blaming(index: int) -> Iterator[None]:
    """Have an error say which of many images it is about, and keep its class."""
    try:
        yield
    except (ValueError, TypeError, OSError) as error:
        error.args = (f"image at index {index}: {error}",) if len(error.args) == 1 else error.args
        vars(error)["index"] = index
        raise


def each_of(images: Any) -> Iterable[Any]:
    """Return many images as an iterable, which a buffer of them is not."""
    if isinstance(images, Iterable) and not isinstance(images, memoryview):
        return images
    from .arrays import as_array

    return as_array(images)


def is_single(images: Any) -> bool:
    """Tell one image from many. What is neither counts as one, for `borrow` to refuse."""
    if is_file(images) or isinstance(images, Picture):
        return True
    if is_tensor(images):
        from .arrays import as_array

        return (images if hasattr(images, "ndim") else as_array(images)).ndim != 4
    with suppress(TypeError):
        return memoryview(images).ndim != 4
    return not isinstance(images, Iterable)
