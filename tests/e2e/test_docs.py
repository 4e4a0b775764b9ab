"""The manual's links lead somewhere, and it names what the program's help does."""

import re
import subprocess

from tools.environment import ROOT, SILT

PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    for target in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        if "://" not in path:
            yield (page.parent / path).resolve() if path else page, anchor


def help_of(*command):
    return subprocess.check_output([SILT, *command, "--help"], text=True)


def test_every_link_resolves():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links(PAGES[0])}


def test_the_manual_names_every_flag():
    commands = re.findall(r"^  (\w+)  ", help_of(), flags=re.MULTILINE)
    assert {"sync", "serve"} <= set(commands)
    flags = {flag for name in commands for flag in re.findall(r"--[\w-]+", help_of(name))}
    named = {flag for page in PAGES for flag in re.findall(r"--[\w-]+", page.read_text())}
    assert flags <= named
