"""The files of an installation."""

import hashlib
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import silt
from shell_harness import Terminal
from tools.environment import ROOT, prefix
from tools.package import licences


def files_in(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())


def test_both_ways_give_the_same_files_and_shadow_nothing(built, unpacked):
    def digests(folder):
        return {
            name: (
                hashlib.md5((folder / name).read_bytes()).digest(),
                (folder / name).stat().st_mode,
            )
            for name in files_in(folder)
        }

    assert digests(unpacked.prefix) == digests(built / "dest dir/usr/local")
    assert [name for name in files_in(unpacked.prefix) if "silt" not in str(name)] == []


def test_binaries_are_stripped_and_name_no_path_of_the_build(built, unpacked):
    paths = [bytes(path) for path in (built, ROOT / "src", prefix("build"))]
    for name in files_in(unpacked.prefix):
        data = (unpacked.prefix / name).read_bytes()
        assert not any(path in data for path in paths), name
        assert not data.startswith(b"\x7fELF") or b"\0.symtab\0" not in data[-8192:], name


def test_every_library_has_its_licence(unpacked):
    folder = unpacked.prefix / "share/doc/silt/third-party"
    rows = [line.split(" | ") for line in (folder / "README.md").read_text().splitlines()]
    texts = {}
    for package, _, _, origin, names in (row for row in rows if row[0].startswith("| [")):
        assert re.fullmatch(r"\[source\]\(https?://\S+\), \[recipe\]\(https://\S+\)", origin)
        own = folder / re.search(r"\((.+)\)", package)[1]
        text = "".join((own / name).read_text(errors="replace") for name in files_in(own))
        texts |= dict.fromkeys(names.removesuffix(" |").split(", "), text)
    for library in (unpacked.prefix / "lib/silt").rglob("*.so*"):
        assert len(texts[library.name.partition(".so")[0]]) > 500, library
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in texts["libmariadb"]
    assert "GNU GENERAL PUBLIC LICENSE" in texts["libstdc++"]
    assert "GCC RUNTIME LIBRARY EXCEPTION" in texts["libstdc++"]
    console = (folder / "console.txt").read_text()
    for name in ("preact", "@codemirror/view", "@lezer/lr"):
        assert re.search(rf"== {name} [^=]+ ==\s[^=]+Permission is hereby granted", console)


def test_a_missing_licence_stops_the_packaging(tmp_path):
    record = {"name": "thing", "extracted_package_dir": str(tmp_path / "cleaned")}
    with pytest.raises(SystemExit, match="cannot find the licence of thing"):
        licences.copy_texts(record, {}, tmp_path, tmp_path / "out")
    with pytest.raises(SystemExit, match="belongs to no package"):
        licences.collect([tmp_path / "libthing.so"], tmp_path, tmp_path / "out")


def test_the_man_page_has_the_whole_help(installed):
    installed.require("man", "groff")
    result = installed.run("man", "--warnings", "silt", MANWIDTH=300)
    assert result.stderr == ""
    page = " ".join(result.stdout.split())
    commands = re.findall(r"^  (\w+)", silt("--help").stdout, re.MULTILINE)
    assert "sync" in commands
    for command in commands:
        text = silt(command, "--help").stdout.removeprefix("Usage:").replace("Options:", "")
        assert " ".join(text.split()) in page


class Prompt(Terminal):
    def until_prompt(self):
        return self.until_ends("ready>")


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_completion(unpacked, tmp_path, shell):
    share = unpacked.prefix / "share"
    if shell == "bash":
        setup = f". '{share}/bash-completion/completions/silt'"
        program = ["bash", "--rcfile", ".zshrc"]
    else:
        setup = (
            f"fpath+=('{share}/zsh/site-functions'); autoload compinit; compinit -uD; bindkey -e"
        )
        program = ["env", f"ZDOTDIR={tmp_path}", prefix("zsh") / "bin/zsh", "-d"]
    Path(".zshrc").write_text(f"{setup}\nPS1='ready> '\n")
    Path("my lake").mkdir()
    Path("my.sql").touch()
    completions = {
        "silt veri": "silt verify",
        "silt sync --exclude-t": "silt sync --exclude-tables",
        "silt mysql-sync-table --once --mysql_": "silt mysql-sync-table --once --mysql_conf",
        "silt sql --format js": "silt sql --format jsonl",
        "silt sql --format=c": "silt sql --format=csv",
        "silt sql -f my.": "silt sql -f my.sql",
        "silt sql --warehouse my": r"silt sql --warehouse my\ lake",
        "silt status my": r"silt status my\ lake",
    }
    with Prompt(tmp_path, program=program) as terminal:
        for typed, completed in completions.items():
            terminal.press("C-u", typed, "Tab", "#")
            pattern = re.compile(rf"^ready> {re.escape(completed)}[ =/]?#$", re.MULTILINE)
            terminal.until(pattern.search)


def test_installing_again_and_removing_touch_only_silts_files(unpacked, tmp_path):
    shutil.copytree(ROOT / "scripts", "scripts")
    Path("build").mkdir()
    Path("build/stage").symlink_to(unpacked.prefix)
    target = tmp_path / "a prefix"
    others = [Path("bin/other"), Path("lib/silt/lake/data"), Path("lib/silt/libold.so")]
    for name in others:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).touch()
    (target / "lib/silt/installed-files").write_text(f"{others.pop()}\n")
    (target / "bin").chmod(0o2775)

    make = ["make", "-f", ROOT / "Makefile", "--old-file=stage", f"PREFIX={target}", "DESTDIR="]
    subprocess.run([*make, "install"], check=True)
    assert files_in(target) == sorted(files_in(unpacked.prefix) + others)
    assert (target / "bin").stat().st_mode & 0o7777 == 0o2775
    subprocess.run([*make, "uninstall"], check=True)
    assert files_in(target) == others
    assert not (target / "share/doc/silt").exists()
    assert "not installed" in silt(*make[1:], "uninstall", program="make", status=2).stderr
