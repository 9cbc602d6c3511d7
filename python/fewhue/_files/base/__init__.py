"""Paths, sources and outputs, whatever they hold."""
