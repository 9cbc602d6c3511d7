"""Reduce an image to at most 256 colours."""

from . import metrics
from ._animation import save_animation
from ._api import TargetNotReachedWarning, design_palette, methods, quantize, remap
from ._core import __version__, simd_level
from ._dominant import DominantColor, dominant_colors
from ._files import load_palette, save_palette
from ._result import Result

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
