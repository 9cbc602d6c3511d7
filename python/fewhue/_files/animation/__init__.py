"""Reading animations."""
