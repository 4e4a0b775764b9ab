from console_harness import Console, expect
from serve_harness import Service

TOKEN = "a-token-of-some-length"


def test_signing_in_under_a_prefix(browser, lake, tmp_path):
    with (
        Service(lake, tmp_path, token=TOKEN) as service,
        Console(browser, "about:blank") as console,
    ):
        console.url = f"{service.url}/some/prefix/"
        console.context.route(
            f"{console.url}**",
            lambda route: route.continue_(url=route.request.url.replace("/some/prefix", "")),
        )
        console.excuse("401")
        console.page.goto(f"{console.url}#/catalogs/paimon")
        console.fill({"Token": "another"})
        console.click("Sign in")
        expect(console.role("alert")).to_have_text("The token is wrong")
        console.fill({"Token": TOKEN})
        console.page.keyboard.press("Enter")
        console.sees("1 database")
        assert console.page.evaluate("localStorage.length") == 0
        console.click("Sign out")
        expect(console.field("Token")).to_be_visible()
        console.check_conduct()


def test_the_page_outlasts_a_restart(console, service):
    console.excuse("net::ERR_", "404")
    console.open("Editor")
    console.write("SELECT 7")
    console.select_lines(1, 1)
    assert console.run("Run selection") == [["7"]]
    console.open("Jobs")
    service.running.kill()
    console.sees("The service does not answer")
    service.start(service.port)
    expect(console.role("alert")).to_have_count(0)
    console.open("Editor")
    assert console.run("Run selection") == [["7"]]
    console.tab("Messages")
    console.sees("This run has a new session")
    console.open("Catalogs")
    console.sees("1 database")
