"""Lays out in build/stage what `make install` copies and `make package` compresses."""

import os
import shutil
import subprocess
from pathlib import Path

from tools.environment import ROOT, prefix
from tools.package import binaries, completion, licences, manual
from tools.package.commands import read_commands

BUILD = ROOT / "build"
STAGE = BUILD / "stage"
PRIVATE = STAGE / "lib" / "silt"
DOCS = STAGE / "share" / "doc" / "silt"
TEMPLATES = {
    "silt.pc": "lib/pkgconfig",
    "silt-config.cmake": "lib/cmake/silt",
    "silt-config-version.cmake": "lib/cmake/silt",
}


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def copy(source: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, folder)


def add_code(version: str) -> list[Path]:
    """Gives the files of the build environment that it took."""
    library = STAGE / "lib" / f"libsilt.so.{version}"
    opened = BUILD / "lib" / "silt"
    files = {
        STAGE / "bin" / "silt": BUILD / "bin" / "silt",
        library: BUILD / "lib" / library.name,
        PRIVATE / "libduckdb.so": opened / "libduckdb.so",
        **{PRIVATE / "mariadb" / plugin.name: plugin for plugin in opened.glob("mariadb/*.so")},
    }
    needed = binaries.needed_by(files.values())
    files |= {PRIVATE / name: path for name, path in needed.items()}
    binaries.copy_all(files, PRIVATE)
    library.with_name("libsilt.so.0").symlink_to(library.name)
    library.with_name("libsilt.so").symlink_to("libsilt.so.0")

    zones = opened / "zoneinfo"
    shutil.copytree(zones, PRIVATE / "zoneinfo", ignore=shutil.ignore_patterns("build", "*.*"))
    sources = [path.resolve() for path in [*files.values(), zones / "UTC"]]
    return [path for path in sources if path.is_relative_to(prefix("build").resolve())]


def add_development_files(version: str) -> None:
    shutil.copytree(ROOT / "include", STAGE / "include")
    for name, folder in TEMPLATES.items():
        text = (ROOT / "packaging" / f"{name}.in").read_text()
        write(STAGE / folder / name, text.replace("@VERSION@", version))


def add_documentation(version: str) -> None:
    for name in ("README.md", "LICENSE", "packaging/silt-sync@.service", "packaging/shop.env"):
        copy(ROOT / name, (DOCS / name).parent)
    for name in ("docs", "examples"):
        shutil.copytree(ROOT / name, DOCS / name, ignore=shutil.ignore_patterns("lake"))
    commands = read_commands(STAGE / "bin" / "silt")
    write(STAGE / "share/man/man1/silt.1", manual.page(commands, version))
    write(STAGE / "share/bash-completion/completions/silt", completion.for_bash(commands))
    write(STAGE / "share/zsh/site-functions/_silt", completion.for_zsh(commands))


def add_manifest() -> None:
    """scripts/install.sh copies and removes by this list."""
    manifest = PRIVATE / "installed-files"
    manifest.touch()
    paths = sorted(STAGE.rglob("*"))
    write(manifest, "".join(f"{path.relative_to(STAGE)}\n" for path in paths if not path.is_dir()))
    for path in [STAGE, *paths]:
        path.chmod(0o755 if os.access(path, os.X_OK) else 0o644)


def main() -> None:
    version = subprocess.check_output([BUILD / "bin" / "silt", "version"], text=True).split()[1]
    shutil.rmtree(STAGE, ignore_errors=True)
    licences.collect(add_code(version), prefix("build").resolve(), DOCS / "third-party")
    shutil.copy(BUILD / "console" / "licences.txt", DOCS / "third-party" / "console.txt")
    add_development_files(version)
    add_documentation(version)
    add_manifest()


if __name__ == "__main__":
    main()
