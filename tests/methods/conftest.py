import pytest


@pytest.fixture(scope="session")
def thumbnail(photo):
    """24x31 pixels: neither square nor a power of two."""
    return photo[10:490:20, 5:500:16]
