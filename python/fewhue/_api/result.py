"""The outcome of quantizing an image."""

import io
import sys
from array import array
from types import SimpleNamespace
from typing import Any, Literal, NoReturn, cast

from PIL import Image

from .. import _core
from .._files.base.aliases import Array, PaletteLike, Target
from .._files.base.atomic import atomic_output
from .._files.base.names import PACKED_FORMATS, format_for, stem_of
from .._files.color.metadata import Metadata
from .._files.image.write import encode_image, indexed_image
from .arguments import caller_palette, choice, core_options, core_palette, integer, rgba_entries

_INT64: Any = "l" if array("l").itemsize == 8 else "q"  # the code that NumPy's int64 has


def counts_view(counts: bytes) -> memoryview:
    return cast(memoryview, memoryview(bytearray(counts)).cast(_INT64))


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
        tile_palettes: (rows, columns) uint8, the palette of each tile; None without `palettes`.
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
        tile_palettes: Array | memoryview | None = None,
    ) -> None:
        vars(self).update(locals())
        del vars(self)["self"]

    @property
    def tile_palettes(self) -> Array | None:
        import numpy as np

        tiles = vars(self).get("tile_palettes")
        return None if tiles is None else np.asanyarray(tiles)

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

    def packed(self, bits: int | None = None) -> Array:
        """Return (H, row bytes) uint8 for a display: the first pixel in the high bits, rows padded.

        `bits` is 1, 2, 4 or 8 for each pixel. The default is the fewest that hold the palette.
        """
        import numpy as np

        rows = bytearray(self.to_bytes("bin", bits=bits))
        return np.frombuffer(rows, np.uint8).reshape(len(self._rows()), -1)

    def with_palette(self, colors: PaletteLike) -> "Result":
        """Return the same indices with other colours. An added clear entry may be left out."""
        (rgba, has_alpha), own = rgba_entries("colors", colors, self.bgr), self._rgba(self.bgr)
        if len(rgba) == len(own) - 4 and 0 in (own[3], own[-1]):
            rgba = rgba + own[-4:] if own[-1] == 0 else own[:4] + rgba
        if len(rgba) != len(own):
            raise ValueError(f"the palette has {len(own) // 4} colours, not {len(rgba) // 4}")
        # An array says nothing about its colour space. Every other palette is sRGB.
        metadata = self.metadata if hasattr(colors, "dtype") else self.metadata.untagged
        return self._with(palette=caller_palette(rgba, has_alpha, self.bgr), metadata=metadata)

    def sorted(self, by: Literal["lightness", "hue", "count"] = "lightness") -> "Result":
        """Return the same picture with its palette in order. Clear entries come first."""
        if vars(self).get("tile_palettes") is not None:
            raise ValueError("sorting would mix the tile palettes, so they keep their order")
        order, rows = choice("by", by, _core.PaletteOrder), self._rows()
        rgba, indices, counts = _core.sort_palette(self._rgba(self.bgr), rows, order)
        return self._with(
            palette=caller_palette(rgba, self._has_alpha(), self.bgr),
            indices=memoryview(indices).cast("B", rows.shape or ()),
            counts=counts_view(counts),
        )

    def to_bytes(
        self,
        format: str = "png",
        *,
        bits: int | None = None,
        name: str = "image",
        threads: int | None = None,
    ) -> bytes:
        """Return a "png", "gif", "bmp", "tiff", "webp" (lossless), "pbm", "bin" or "h" file.

        `bits` is as for `packed`, in "bin", "h" and "bmp". `name` starts the identifiers of "h".
        """
        format, most = format_for(io.BytesIO(), format), core_options({"threads": threads}).threads
        if bits is not None and format not in PACKED_FORMATS:
            raise ValueError(f"bits is for {', '.join(PACKED_FORMATS)}, not for {format}")
        depth = 0 if bits is None else integer("bits", bits, 1, 8)
        rgba, rows = self._rgba(self.bgr), self._rows()
        return encode_image(format, rgba, rows, self.metadata, most, depth, name)

    def save(
        self,
        path: Target,
        format: str | None = None,
        *,
        bits: int | None = None,
        threads: int | None = None,
    ) -> None:
        """Write to a path, whose extension gives the format, or to a binary file in `format`.

        A failure changes nothing at a path.
        """
        format = format_for(path, format)
        data = self.to_bytes(format, bits=bits, name=stem_of(path), threads=threads)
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
        else:  # The oldest protocols make a tuple of the length that it had.
            vars(self)["metadata"] = Metadata(*state["metadata"])

    def _with(self, **changes: Any) -> "Result":
        return Result(**vars(self) | changes)

    def _palette_image(self) -> Image.Image:
        return self._with(indices=memoryview(b"\0").cast("B", (1, 1))).to_pil()

    def _has_alpha(self) -> bool:
        return bool(vars(self)["palette"].shape[1] == 4)

    def _rgba(self, bgr: bool) -> bytes:
        palette = memoryview(vars(self)["palette"])
        if palette.format != "B" or (palette.shape or ())[1:] not in ((3,), (4,)):
            raise ValueError(f"palette must be uint8 of shape (K, 3) or (K, 4): {self.palette!r}")
        if not 1 <= len(palette) <= 256:
            raise ValueError(f"palette must have from 1 to 256 entries, not {len(palette)}")
        return core_palette(palette, bgr)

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
