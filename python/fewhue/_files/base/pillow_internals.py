"""The uses of Pillow's private names for which it has no public call. Each has its own test."""

from collections.abc import Callable
from typing import IO, Any

from PIL import Image


def live_in(image: Image.Image, data: bytearray, mode: str, size: tuple[int, int]) -> None:
    """Make `data` the memory of a blank image. `frombuffer` would copy RGB, and on any write."""
    image._mode, image._size = mode, size
    image.im = Image.core.map_buffer(data, size, "raw", 0, (mode, 0, 1))  # type: ignore[attr-defined]


def decode_into(undecoded: Image.Image, room: Image.Image) -> None:
    undecoded.im = room.im


def shares_memory(first: Image.Image, second: Image.Image) -> bool:
    return first.im is second.im


def decode_as(undecoded: Image.Image, mode: str) -> None:
    undecoded._mode = mode


def file_of(image: Image.Image) -> IO[bytes] | None:
    """Return what an image was opened from, if it still reads from that. It may be closed."""
    # Formats with frames keep the file in `_fp`. In the others, `fp` is good until they load.
    return getattr(image, "_fp", getattr(image, "fp", None) if image._im is None else None)


def owns_file(image: Any) -> bool:
    """Tell whether Pillow opened the image's file by its path."""
    return bool(image._exclusive_fp)


def unmap(image: Any) -> None:
    """Give an image memory of its own, if it has mapped its file."""
    if getattr(image, "map", None):
        image.im, image.map = image.im.copy(), None


class TiffPageHook:
    """A first base class for a TIFF reader, which runs between a page's tags and their use."""

    def set_up_page(self, as_pillow_does: Callable[[], None]) -> None:
        raise NotImplementedError

    def _setup(self) -> None:
        self.set_up_page(super()._setup)  # type: ignore[misc]


def replace_size_check(check: Callable[..., None]) -> Callable[..., None]:
    """Have every plugin call `check` before it allocates, and return what it called so far."""
    before = Image._decompression_bomb_check
    Image._decompression_bomb_check = check
    return before
