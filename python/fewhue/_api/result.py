"""The outcome of quantizing an image."""

import io
import sys
from types import SimpleNamespace
from typing import Any, NoReturn

from PIL import Image

from .. import _core
from .._files.base.aliases import Array, Target
from .._files.base.atomic import atomic_output
from .._files.base.names import format_for
from .._files.color.metadata import Metadata
from .._files.image.write import encode_image, indexed_image
from .arguments import core_options


class _ArrayOnFirstUse:
    """A field that holds a buffer until it is read, so that saving does not import NumPy."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, result: object, owner: type | None = None) -> Array:
        import numpy as np

        if result is None:
            return self  # type: ignore[return-value]
        array: Array = np.asanyarray(vars(result)[self._name])
        vars(result)[self._name] = array
        return array

    def __set__(self, result: object, value: NoReturn) -> None:
        raise AttributeError(self._name)


class Result:
    """A palette image.

    Attributes:
        palette: (K, 3) uint8, or (K, 4) with alpha, in the channel order of the input.
        indices: (H, W) uint8.
        counts: (K,) pixels for each entry.
        iterations: how many ran; 0 if no iterative method did.
        converged: False if the method stopped at `max_iterations`.
        target_reached: whether `target_psnr` was reached; None without one.
        metadata: the colour profile, resolution and copyright notice that a saved file keeps.
        bgr: whether the palette has blue first.
        from_file: whether the image was a file or a Pillow image, so that `metadata` has its tags.
        history: the undithered MSE after each iteration, if it was asked for.
    """

    palette, indices, counts = _ArrayOnFirstUse(), _ArrayOnFirstUse(), _ArrayOnFirstUse()
    iterations: int
    converged: bool
    target_reached: bool | None
    metadata: Metadata
    bgr: bool
    from_file: bool = False
    history: tuple[float, ...] = ()

    def __init__(
        self,
        palette: Array | memoryview,
        indices: Array | memoryview,
        counts: Array | memoryview,
        iterations: int = 0,
        converged: bool = True,
        target_reached: bool | None = None,
        metadata: Metadata = Metadata(),  # noqa: B008
        bgr: bool = False,
        from_file: bool = False,
        history: tuple[float, ...] = (),
    ) -> None:
        vars(self).update(locals())
        del vars(self)["self"]

    @property
    def palette_size(self) -> int:
        """The number of entries in the palette."""
        return len(vars(self)["palette"])

    def to_array(self) -> Array:
        """Return `palette[indices]`: (H, W, 3) or (H, W, 4)."""
        import numpy as np

        pixels = _core.expand_indices(self._rgba(bgr=False), self._rows(), self._has_alpha())
        return np.frombuffer(pixels, np.uint8).reshape(*self.indices.shape, -1)

    def to_pil(self) -> Image.Image:
        """Return a Pillow image of mode P."""
        image = indexed_image(self._rgba(self.bgr), self._rows(), self._has_alpha())
        image.info.update(self.metadata.as_info().items())
        return image

    def to_bytes(self, format: str = "png", *, threads: int | None = None) -> bytes:
        """Return a file in the format "png", "gif", "bmp", "tiff" or "webp" (lossless)."""
        format, most = format_for(io.BytesIO(), format), core_options({"threads": threads}).threads
        return encode_image(format, self._rgba(self.bgr), self._rows(), self.metadata, most)

    def save(self, path: Target, format: str | None = None, *, threads: int | None = None) -> None:
        """Write to a path, whose extension gives the format, or to a binary file in `format`.

        A failure changes nothing at a path.
        """
        data = self.to_bytes(format_for(path, format), threads=threads)
        with atomic_output(path) as file:
            file.write(data)

    def __repr__(self) -> str:
        height, width = self.indices.shape
        return f"<fewhue.Result {width}x{height}, {self.palette_size} colours>"

    def _repr_png_(self) -> bytes:
        return self.to_bytes("png")

    def __setattr__(self, name: str, value: NoReturn) -> None:
        raise AttributeError(f"cannot assign to {name!r}: a result does not change")

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in vars(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(state["metadata"], SimpleNamespace):
            vars(self)["metadata"] = Metadata(**vars(state["metadata"]))

    def _has_alpha(self) -> bool:
        return bool(vars(self)["palette"].shape[1] == 4)

    def _rgba(self, bgr: bool) -> bytes:
        palette = memoryview(vars(self)["palette"])
        if palette.format != "B" or (palette.shape or ())[1:] not in ((3,), (4,)):
            raise ValueError(f"palette must be uint8 of shape (K, 3) or (K, 4): {self.palette!r}")
        if not 1 <= len(palette) <= 256:
            raise ValueError(f"palette must have from 1 to 256 entries, not {len(palette)}")
        mode = "RGBA" if self._has_alpha() else "RGB"
        layout = "BGRA"[: len(mode)] if bgr else mode
        entries = Image.frombytes(mode, (len(palette), 1), palette.tobytes(), "raw", layout)
        return entries.convert("RGBA").tobytes()

    def _rows(self) -> memoryview:
        rows = memoryview(vars(self)["indices"])
        if rows.format != "B" or rows.ndim != 2 or not rows.nbytes:
            raise ValueError(
                f"indices must be uint8 of shape (H, W), not {self.indices.dtype} of {rows.shape}"
            )
        return rows if rows.c_contiguous else self.indices.copy().data


# Results that users pickled with 0.1.0 name these two modules.
_pickled: Any = SimpleNamespace(Result=Result, Metadata=SimpleNamespace)
sys.modules["fewhue._result"] = sys.modules["fewhue._files.metadata"] = _pickled
