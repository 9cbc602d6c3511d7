"""Image and palette files, in layers: base, color, image, animation and palette."""
