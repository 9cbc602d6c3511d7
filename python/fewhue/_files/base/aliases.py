"""Type aliases. NumPy is slow to import, so only a type checker sees its types."""

import os
from collections.abc import Iterable, Sequence
from typing import IO, TYPE_CHECKING, Any, Protocol, TypeAlias

from PIL import Image

if TYPE_CHECKING:
    import numpy as np
    import numpy.typing as npt

    Array: TypeAlias = npt.NDArray[Any]
    ArrayLike: TypeAlias = npt.ArrayLike
    Uint8Array: TypeAlias = npt.NDArray[np.uint8]
else:
    Array = ArrayLike = Uint8Array = Any

StrPath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = StrPath | IO[bytes] | bytes | bytearray | memoryview | Image.Image
Target: TypeAlias = StrPath | IO[bytes]


class _DominantColor(Protocol):
    @property
    def rgb(self) -> tuple[int, int, int]: ...


class _Result(Protocol):
    def to_pil(self) -> Image.Image: ...


ColorLike: TypeAlias = str | Sequence[int] | Array | _DominantColor
PaletteLike: TypeAlias = Array | Iterable[ColorLike] | StrPath | Image.Image | _Result
