"""Headless Chromium on the console, and the steps that a user takes there."""

import contextlib
import os
import re
import shutil
import sys

from tools.environment import prefix

sys.path.extend(map(str, prefix("playwright").glob("lib/python3.12/site-packages")))

from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)

# Playwright itself turns off updates, sync and background requests.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

FONTS = """<fontconfig><dir>{root}/usr/share/fonts</dir><cachedir>{cache}</cachedir>
<match><edit name="family" mode="append"><string>Liberation Sans</string></edit></match>
</fontconfig>"""


def find_chromium(folder):
    """Its path and variables: of SILT_CHROMIUM, the one on PATH, or that of env/chromium.debs."""
    if path := os.environ.get("SILT_CHROMIUM") or shutil.which("chromium"):
        return path, {}
    root = prefix("chromium")
    fonts = folder / "fonts.conf"
    fonts.write_text(FONTS.format(root=root, cache=folder))
    libraries = ["usr/lib/x86_64-linux-gnu", "usr/lib/x86_64-linux-gnu/pulseaudio"]
    libraries.append("lib/x86_64-linux-gnu")
    return root / "usr/lib/chromium/chromium-headless-shell", {
        "LD_LIBRARY_PATH": ":".join(str(root / each) for each in libraries),
        "FONTCONFIG_FILE": str(fonts),
    }


@contextlib.contextmanager
def chromium(folder):
    path, variables = find_chromium(folder)
    with sync_playwright() as playwright:
        env = os.environ | variables | {"XDG_CONFIG_HOME": str(folder)}
        yield playwright.chromium.launch(executable_path=path, args=FLAGS, env=env)


class Console:
    def __init__(self, browser, url):
        self.url, self.requests, self.errors, self.excused = url, [], [], []
        viewport = {"width": 1280, "height": 800}
        self.context = browser.new_context(viewport=viewport, reduced_motion="reduce")
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.page = page = self.context.new_page()
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.goto(url)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()

    def excuse(self, *reasons):
        """Chromium logs every request that fails, also those that the page expects to."""
        self.excused += [f"^Failed to load resource: .*{reason}" for reason in reasons]

    def check_conduct(self):
        assert self.requests
        assert [url for url in self.requests if not url.startswith((self.url, "data:"))] == []
        assert [e for e in self.errors if not any(re.search(r, e) for r in self.excused)] == []

    @property
    def front(self):
        """The dialog, if one is open."""
        dialog = self.page.get_by_role("dialog")
        return dialog if dialog.count() else self.page

    def role(self, role, name=None):
        return self.page.get_by_role(role, name=name, exact=True)

    def button(self, name):
        return self.front.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.front.get_by_label(label, exact=True)

    def click(self, name):
        self.button(name).click()

    def open(self, *links):
        for name in links:
            self.role("link", name).first.click()

    def fill(self, fields):
        for label, value in fields.items():
            field = self.field(label)
            if isinstance(value, bool):
                field.set_checked(value)
            elif field.evaluate("field => field.tagName") == "SELECT":
                field.select_option(label=value)
            else:
                field.fill(str(value))

    def ask(self, button, verb, fields=None):
        """Opens a dialog, fills it in and submits it."""
        self.click(button)
        expect(self.role("dialog")).to_be_visible()
        self.fill(fields or {})
        self.click(verb)

    def submit(self, button, verb, fields=None):
        self.ask(button, verb, fields)
        expect(self.page.locator("dialog")).to_have_count(0)

    def sees(self, text):
        expect(self.page.locator("body")).to_contain_text(text)

    def sees_state(self, state):
        expect(self.page.locator(".title .badge")).to_have_text(state)

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def cells(self, table):
        return self.role("table", table).locator("td")

    @property
    def script(self):
        return self.role("textbox", "Script")

    def write(self, text):
        self.script.press("Control+a")
        self.page.keyboard.insert_text(text)

    def select_lines(self, first, last):
        self.script.press("Control+Home")
        for key in ["ArrowDown"] * (first - 1) + ["Shift+ArrowDown"] * (last - first):
            self.page.keyboard.press(key)
        self.page.keyboard.press("Shift+End")

    def run(self, button="Run"):
        """To its end. Gives the rows on show."""
        with self.page.expect_response("**/scripts/split"):
            self.click(button)
        expect(self.button(button)).to_be_enabled()
        return self.role("table", "Result").evaluate_all(
            "all => all.flatMap(table => [...table.tBodies[0].rows])"
            ".map(row => [...row.cells].map(cell => cell.textContent))"
        )
