import os
from pathlib import Path

import pytest
from skimage import data

pytest_plugins = ["proofs"]


@pytest.fixture(scope="session")
def corpus():
    """The folder of other people's images, which is not part of the project."""
    folder = os.environ.get("FEWHUE_CORPUS")
    if not folder:
        pytest.skip("FEWHUE_CORPUS is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def photo():
    """A read-only 512x512 RGB photo from scikit-image's wheel."""
    pixels = data.astronaut()
    pixels.flags.writeable = False
    return pixels
