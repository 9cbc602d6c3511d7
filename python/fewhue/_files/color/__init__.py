"""Colour tags, conversion to sRGB, and colours as text."""
