"""Reduce an image to at most 256 colours."""

from . import metrics
from ._api.animation import save_animation
from ._api.dominant import DominantColor, dominant_colors
from ._api.result import Result
from ._api.stills import TargetNotReachedWarning, design_palette, methods, quantize, remap
from ._core import __version__, simd_level
from ._files.palette.files import load_palette, save_palette

__all__ = [
    "DominantColor",
    "Result",
    "TargetNotReachedWarning",
    "__version__",
    "design_palette",
    "dominant_colors",
    "load_palette",
    "methods",
    "metrics",
    "quantize",
    "remap",
    "save_animation",
    "save_palette",
    "simd_level",
]
