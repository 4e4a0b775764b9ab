import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import Lake  # noqa: E402
from tools.mysql_server import MySQLServer  # noqa: E402


@pytest.fixture
def lake(tmp_path):
    return Lake(tmp_path / "warehouse")


@pytest.fixture(scope="session")
def golden():
    """The folder of tables that Java Paimon wrote. It is read-only."""
    if not os.environ.get("SILT_GOLDEN_DIR"):
        pytest.skip("SILT_GOLDEN_DIR is not set")
    return Path(os.environ["SILT_GOLDEN_DIR"])


@pytest.fixture(scope="session")
def mysql57():
    with MySQLServer("5.7") as server:
        yield server


@pytest.fixture(scope="session")
def mysql84():
    with MySQLServer("8.4") as server:
        yield server


@pytest.fixture(params=["mysql57", "mysql84"])
def mysql(request):
    """Each version of the server in turn. Tests share it, so each makes its own database."""
    return request.getfixturevalue(request.param)
