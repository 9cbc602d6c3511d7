import platform
import sys

import pytest


@pytest.fixture(autouse=True)
def _on_x86_linux():
    if sys.platform != "linux" or platform.machine() != "x86_64":
        pytest.skip("needs Linux on x86-64")
