"""Type aliases. NumPy is slow to import, so only a type checker sees its types."""

import os
from typing import IO, TYPE_CHECKING, Any, TypeAlias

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
