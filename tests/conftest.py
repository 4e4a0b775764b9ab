import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import Lake  # noqa: E402


@pytest.fixture
def lake(tmp_path):
    return Lake(tmp_path / "warehouse")


@pytest.fixture(scope="session")
def golden():
    """The folder of tables that Java Paimon wrote. It is read-only."""
    if not os.environ.get("SILT_GOLDEN_DIR"):
        pytest.skip("SILT_GOLDEN_DIR is not set")
    return Path(os.environ["SILT_GOLDEN_DIR"])
