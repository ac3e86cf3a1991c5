"""What the tests that record real programs share."""
import platform

import pytest

KNOWN_DATA = "tests/programs/known_data.c"
needs_timer = pytest.mark.skipif(platform.machine() != "x86_64", reason="these tests need x86-64")
