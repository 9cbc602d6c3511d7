"""Reduce an image to at most 256 colours."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._api.arguments import Alpha, Dither, Space, TargetNotReachedWarning
from ._api.result import Result
from ._api.stills import (
    importance,
    methods,
    quantize,
    remap,
    sample_image,
)
from ._core import __version__, simd_level
from ._files.base.source import AnimatedImageError, DecodeError, TooLargeError

# A command pays for every import at each start, so these are imported on first use.
_MODULE_OF = {
    "compress": "._api.compress",
    "save_animation": "._api.animation",
    "PaletteDesigner": "._api.designer",
    "design_palette": "._api.designer",
    "DominantColor": "._api.dominant",
    "dominant_colors": "._api.dominant",
    "load_palette": "._files.palette.files",
    "save_palette": "._files.palette.files",
}
if TYPE_CHECKING:
    from . import metrics
    from ._api.animation import save_animation
    from ._api.compress import compress
    from ._api.designer import PaletteDesigner, design_palette
    from ._api.dominant import DominantColor, dominant_colors
    from ._files.palette.files import load_palette, save_palette
else:

    def __getattr__(name: str) -> Any:
        if name == "metrics":
            return import_module(".metrics", __name__)
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULE_OF[name], __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "Alpha",
    "AnimatedImageError",
    "DecodeError",
    "Dither",
    "DominantColor",
    "PaletteDesigner",
    "Result",
    "Space",
    "TargetNotReachedWarning",
    "TooLargeError",
    "__version__",
    "compress",
    "design_palette",
    "dominant_colors",
    "importance",
    "load_palette",
    "methods",
    "metrics",
    "quantize",
    "remap",
    "sample_image",
    "save_animation",
    "save_palette",
    "simd_level",
]
