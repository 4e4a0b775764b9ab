import contextlib
import functools
import os
import signal
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "serve_harness", "stream_harness", "sync_harness")

import races  # noqa: E402
from harness import ENVIRONMENT, Lake  # noqa: E402
from serve_harness import Service  # noqa: E402
from store_harness import SERVERS, STORES  # noqa: E402
from stream_harness import Streams  # noqa: E402
from sync_harness import VERSIONS, Source  # noqa: E402
from tools.mysql_server import MySQLServer  # noqa: E402

# A test that is repeated with one of these also runs with the current release.
OLDER_PEERS = ("5.7", "oldest_java", "0.5.0-incubating", "0.6.0-incubating", "0.7.0-incubating")

# Under nohup the programs that tests start would ignore it too, but a handler is not inherited.
if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)


def pytest_addoption(parser):
    parser.addoption("--every", type=int, default=1, metavar="N", help="run every Nth test only")
    parser.addoption(
        "--older-every",
        type=int,
        default=1,
        metavar="N",
        help="of the repeats with an older MySQL or Paimon, run every Nth only",
    )
    parser.addoption("--thorough", action="store_true", help="run tests/reliability at full size")


def is_older_repeat(item):
    values = item.callspec.params.values() if hasattr(item, "callspec") else ()
    has_older = any(isinstance(value, str) and value in OLDER_PEERS for value in values)
    return has_older and not item.get_closest_marker("every_peer")


def pytest_collection_modifyitems(config, items):
    older = [item for item in items if is_older_repeat(item)]
    left_out = set(older) - set(older[:: config.getoption("older_every")])
    if not config.getoption("thorough"):
        left_out |= {item for item in items if item.get_closest_marker("thorough")}
    kept = [item for item in items if item not in left_out][:: config.getoption("every")]
    config.hook.pytest_deselected(items=list(set(items) - set(kept)))
    items[:] = kept


@pytest.fixture(scope="session")
def thorough(request):
    """Whether to try every case, as `make soak` does, or only a quick share."""
    return request.config.getoption("thorough")


@pytest.fixture(autouse=races.IS_WATCHED)
def no_races(tmp_path_factory, monkeypatch):
    """Under ThreadSanitizer, a report from any process fails the test that started it."""
    folder = tmp_path_factory.mktemp("races")
    monkeypatch.setitem(ENVIRONMENT, "TSAN_OPTIONS", races.options(folder))
    yield folder
    if reports := races.take_reports(folder):
        pytest.fail("\n".join(reports), pytrace=False)


@pytest.fixture
def lake(tmp_path):
    return Lake(tmp_path / "warehouse")


@pytest.fixture
def service(lake, tmp_path):
    with Service(lake, tmp_path) as service:
        yield service
        if service.running.process.poll() is None:
            service.running.stop()  # so that sanitizers have their say


@pytest.fixture
def streams(lake):
    with contextlib.ExitStack() as stack:
        yield Streams(lake, stack)


@pytest.fixture(scope="session")
def golden():
    """The folder of tables that Java Paimon wrote. It is read-only."""
    if not os.environ.get("SILT_GOLDEN_DIR"):
        pytest.skip("SILT_GOLDEN_DIR is not set")
    return Path(os.environ["SILT_GOLDEN_DIR"])


@pytest.fixture(scope="session")
def servers():
    """Gives the shared server of a version, which starts when it is first asked for."""
    with contextlib.ExitStack() as stack:
        yield functools.cache(lambda version: stack.enter_context(MySQLServer(version)))


@pytest.fixture(scope="session")
def mysql57(servers):
    return servers("5.7")


@pytest.fixture(scope="session")
def mysql84(servers):
    return servers("8.4")


@pytest.fixture(params=VERSIONS)
def mysql(servers, request):
    """Each version of the server in turn. Tests share it, so each makes its own database."""
    return servers(request.param)


@pytest.fixture
def source(mysql, lake):
    """A new MySQL database, to be synced into `lake`."""
    with Source(mysql, lake) as source:
        yield source


@pytest.fixture
def source84(mysql84, lake):
    """The same, for tests in which the server's version plays no part."""
    with Source(mysql84, lake) as source:
        yield source


@pytest.fixture(scope="session")
def store_servers():
    """Gives the shared server of a kind of store, which starts when it is first asked for."""
    with contextlib.ExitStack() as stack:
        yield functools.cache(lambda kind: stack.enter_context(SERVERS[kind]()))


@pytest.fixture(params=STORES)
def store(store_servers, request):
    """The server of each remote store in turn."""
    return store_servers(request.param)
