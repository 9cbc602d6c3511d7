"""Reading and writing palettes."""
