"""One palette for many images, which may be surveyed in many processes."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from .. import _core
from .._files.base.aliases import ArrayLike, ColorLike, PaletteLike, Uint8Array
from .._files.base.source import MAX_PIXELS
from .arguments import Alpha, Bits, Space, caller_palette, core_options, is_bgr
from .images import ImageLike, Reader, add_each

if TYPE_CHECKING:
    from typing_extensions import Unpack


class PaletteDesigner:
    """`design_palette` in steps. It holds a survey of bounded size, and can be pickled.

    The arguments are those of `design_palette`.
    """

    def __init__(self, colors: int = 256, **keywords: Any) -> None:
        defaults = design_palette.__kwdefaults__ or {}
        own = {name: keywords.pop(name, default) for name, default in defaults.items()}
        arguments = own | {"colors": colors, "method_options": keywords}
        options, bgr = core_options(arguments), is_bgr(own["channels"])
        Reader.of(arguments)
        if isinstance(own["weights"], str):
            if own["weights"] != "equal":
                raise ValueError(f"weights must be a map or 'equal', not {own['weights']!r}")
            options.equal_weights = True
        self._designer = _core.PaletteDesigner(options)
        # A palette that was a file or an iterator could not be read again elsewhere.
        for name, rgba in (("keep", options.keep), ("start", options.start)):
            own[name] = caller_palette(rgba, True, bgr).tolist() if rgba else None
        self._keywords, self._has_alpha = {"colors": colors, **own, **keywords}, False

    def add(self, image: ImageLike | Iterable[ImageLike]) -> "PaletteDesigner":
        """Survey one image or many, and return this designer."""
        equal = isinstance(self._keywords["weights"], str)
        arguments = self._keywords | ({"weights": None} if equal else {})
        self._has_alpha |= any(add_each(self._designer.add, image, arguments))
        return self

    def merge(self, *others: "PaletteDesigner") -> "PaletteDesigner":
        """Return a new designer that has seen what this one and the others have."""
        merged = PaletteDesigner(**self._keywords)
        for part in (self, *others):
            if not isinstance(part, PaletteDesigner):
                raise TypeError(f"only designers can be merged, not {type(part).__name__}")
            merged._designer.merge(part._designer)
            merged._has_alpha |= part._has_alpha
        return merged

    def palette(self) -> Uint8Array:
        """Return the palette for all that has been seen."""
        bgr = is_bgr(self._keywords["channels"])
        return np.asarray(caller_palette(self._designer.palette(), self._has_alpha, bgr))

    def __getstate__(self) -> tuple[dict[str, Any], bool, bytes]:
        return self._keywords, self._has_alpha, self._designer.save()

    def __setstate__(self, state: tuple[dict[str, Any], bool, bytes]) -> None:
        vars(self).update(vars(PaletteDesigner(**state[0])), _has_alpha=state[1])
        self._designer.load(state[2])


def design_palette(
    image: ImageLike | Iterable[ImageLike],
    colors: int = 256,
    *,
    method: str = "auto",
    space: Space | None = None,
    start: PaletteLike | None = None,
    keep: PaletteLike = (),
    weights: ArrayLike | Literal["equal"] | None = None,
    importance: ArrayLike | None = None,
    bits: Bits | None = None,
    alpha: Alpha = "blend",
    background: ColorLike | None = None,
    channels: str | None = None,
    channel_axis: int = -1,
    seed: int = 0,
    threads: int | None = None,
    max_pixels: int = MAX_PIXELS,
    **method_options: "Unpack[_core.MethodOptions]",
) -> Uint8Array:
    """Return a palette for one image, or for many of any sizes in one pass and bounded memory.

    With `weights="equal"` every image counts alike, and not every pixel. The other arguments are
    those of `quantize`. Files are converted to sRGB.
    """
    keywords = dict(locals())
    del keywords["image"], keywords["method_options"]
    return PaletteDesigner(**keywords, **method_options).add(image).palette()
