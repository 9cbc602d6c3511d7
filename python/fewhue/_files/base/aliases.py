"""Type aliases of the file layer."""

import os
from typing import IO, Any, TypeAlias

import numpy as np
from PIL import Image

Uint8Array: TypeAlias = np.ndarray[Any, np.dtype[np.uint8]]
StrPath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = StrPath | IO[bytes] | Image.Image
