import pytest

from peers import JavaPaimon, PyPaimon

OLDEST, CURRENT = "0.9.0", "2.0.0"


def run_java(version):
    peer = JavaPaimon(version)
    yield peer
    peer.close()


@pytest.fixture(scope="session")
def oldest_java():
    yield from run_java(OLDEST)


@pytest.fixture(scope="session")
def current_java():
    yield from run_java(CURRENT)


@pytest.fixture(scope="session")
def pypaimon():
    return PyPaimon()


@pytest.fixture(params=["oldest_java", "current_java"])
def java(request):
    """Each release of Java Paimon in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["oldest_java", "current_java", "pypaimon"])
def reader(request):
    """Each of Paimon's readers in turn."""
    return request.getfixturevalue(request.param)
