"""Image and palette files. Nothing here depends on the rest of fewhue."""

from .animation import Animation, read_animation
from .atomic import atomic_output
from .color_text import parse_color
from .header import is_animated
from .metadata import Metadata
from .names import is_image_name, natural_key
from .palette_files import load_palette, save_palette
from .read import Picture, read_image
from .source import MAX_PIXELS, AnimatedImageError
from .write import encode_image, format_for, to_pil, write_image

__all__ = [
    "MAX_PIXELS",
    "AnimatedImageError",
    "Animation",
    "Metadata",
    "Picture",
    "atomic_output",
    "encode_image",
    "format_for",
    "is_animated",
    "is_image_name",
    "load_palette",
    "natural_key",
    "parse_color",
    "read_animation",
    "read_image",
    "save_palette",
    "to_pil",
    "write_image",
]
