"""From whatever the caller gave as an image to pixels that the core can borrow."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, NamedTuple, TypeAlias

from PIL import Image

from .. import _core
from .._files.base.aliases import Array, Source
from .._files.base.source import MAX_PIXELS
from .._files.color.metadata import Metadata
from .._files.image.modes import samples_of
from .._files.image.opening import read_header
from .._files.image.read import Picture, read_image
from .arguments import integer, is_bgr, is_tensor, rgba_entries

ImageLike: TypeAlias = Array | Source | Picture

_LAYOUTS = ("grey", "grey_alpha", "rgb", "rgba")


class Input(NamedTuple):
    samples: Any  # a buffer
    channels: _core.Channels
    weights: Array | None
    importance: Array | None
    background: bytes
    has_alpha: bool
    metadata: Metadata | None  # An array has none.

    @property
    def pixels(self) -> _core.Pixels:
        return _core.Pixels(*self[:5])


class Reader(NamedTuple):
    """How a call reads its images."""

    channels: str | None = None
    channel_axis: int = -1
    background: bytes = b""  # one RGBA entry, or none
    max_pixels: int = MAX_PIXELS

    @classmethod
    def of(cls, arguments: Mapping[str, Any], many: Any = None) -> "Reader":
        channels, color = arguments["channels"], arguments["background"]
        axis = integer("channel_axis", arguments["channel_axis"], -3, 3)
        if axis > 0 and getattr(many, "ndim", 0) == 4:
            axis -= 1  # It counted the axis along which the images lie.
        rgba = b"" if color is None else rgba_entries("background", [color], is_bgr(channels))[0]
        if rgba and rgba[3] != 255:
            raise ValueError(f"background must be an opaque colour, not {color!r}")
        return cls(channels, axis, rgba, integer("max_pixels", arguments["max_pixels"], 1))

    @property
    def bgr(self) -> bool:
        return is_bgr(self.channels)

    def decode(self, image: Any, *, srgb: bool = False, current_frame: bool = False) -> Any:
        """Return a file as a Picture, and anything else as it is. A background needs sRGB."""
        srgb, limit = srgb or bool(self.background), self.max_pixels
        if is_file(image):
            return read_image(image, srgb=srgb, max_pixels=limit, current_frame=current_frame)
        return image.in_srgb() if srgb and isinstance(image, Picture) else image

    def borrow(self, image: Any, weights: Any = None, importance: Any = None) -> Input:
        """Lay out a Picture or an array for the core."""
        channels = self.channels
        samples: Any
        if isinstance(image, Picture):
            samples, mode, metadata = image.deep.samples, image.image.mode, image.metadata
            samples = samples_of(image.image) if samples is None else samples
            if self.bgr:
                raise ValueError(f"channels={channels!r} is for arrays; a file has its own order")
            if self.channel_axis not in (-1, 2):
                raise ValueError("channel_axis is for arrays; a file has its own layout")
            if (count := len(mode)) != len(channels or mode):
                raise ValueError(f"channels={channels!r} does not fit mode {mode}")
        else:
            from .arrays import samples_of_array

            samples, channels = samples_of_array(image, channels, self.channel_axis)
            count, metadata = samples.shape[2], None
        if weights is not None or importance is not None:
            from .arrays import checked_map

            weights = checked_map("weights", weights, samples.shape[:2])
            importance = checked_map("importance", importance, samples.shape[:2])
        order = getattr(_core.Channels, channels or _LAYOUTS[count - 1])
        background = self.background if count in (2, 4) else b""
        has_alpha = count in (2, 4) and not background
        return Input(samples, order, weights, importance, background, has_alpha, metadata)


def is_file(image: object) -> bool:
    """Tell whether Pillow has to decode this."""
    if isinstance(image, memoryview):
        return image.ndim == 1
    named = isinstance(image, str | os.PathLike)
    return named or isinstance(image, Image.Image | bytes | bytearray) or hasattr(image, "read")


def add_each(
    add: Callable[[_core.Pixels], None], images: Any, arguments: Mapping[str, Any]
) -> set[bool]:
    """Hand over one image, or each of many, in sRGB. An animation stands for its frames.

    Returns the set of their `has_alpha`, which is empty if there were none.
    """
    from .._files.animation.read import frames_of

    maps, single = (arguments.get("weights"), arguments.get("importance")), is_single(images)
    if not single and any(values is not None for values in maps):
        raise ValueError("importance and weights fit one image, so they cannot be given with many")
    reader, alphas = Reader.of(arguments, None if single else images), set()
    for index, image in enumerate([images] if single else each_of(images)):
        with nullcontext() if single else blaming(index):
            # Pillow's frame iterator hands out one animated image again and again.
            whole = is_file(image) and (single or not isinstance(image, Image.Image))
            animated = whole and not hasattr(image, "read") and read_header(image).animated
            for frame in frames_of(image, reader.max_pixels) if animated else [image]:
                source = reader.borrow(reader.decode(frame, srgb=True, current_frame=True), *maps)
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
