import pytest

pytest.register_assert_rewrite("console_harness")

from console_harness import Console, chromium  # noqa: E402


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


@pytest.fixture
def console(browser, service):
    """Every test also checks that the page asks only the service, and logs no error."""
    with Console(browser, f"{service.url}/") as console:
        yield console
        console.check_conduct()
