"""Gathers the licence and the origin of every conda package that a file is taken from."""

import json
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Record = dict[str, Any]  # what an environment's conda-meta says of a package

# These packages name their licence without holding its text, or all of it. A text is a file of the
# environment, or the licence file of another package.
GCC_RUNTIME = ["share/licenses/gcc-libs/RUNTIME.LIBRARY.EXCEPTION", "ld_impl_linux-64:COPYING3"]
TEXTS = {"libgcc": GCC_RUNTIME, "libstdcxx": GCC_RUNTIME, "pcre2": ["share/doc/pcre2/LICENCE.md"]}

INTRODUCTION = """\
# Third-party software

The files in `lib/silt` are conda-forge's builds of the packages below. The folder of a package's
name holds its licence. "Source" is the release that it was built from, and "recipe" has the
patches and scripts of that build. Code that a library embeds, as DuckDB does, has its notices in
that source.

Silt's packaging strips the libraries and rewrites the search paths in them, as
`tools/package/binaries.py` in Silt's source does. They are linked dynamically, so any of them,
those under the LGPL included, can be replaced by a compatible build.

The program embeds its web console, whose libraries have their licences in
[console.txt](console.txt).

| Package | Version | Licence | Origin | Files |
|---|---|---|---|---|
"""


def lacking(record: Record, what: str) -> SystemExit:
    return SystemExit(
        f"error: cannot find {what} of {record['name']} in {information(record)}\n"
        "  fix: if conda's package cache was cleaned, remove the build environment and run make"
    )


def information(record: Record) -> Path:
    return Path(record["extracted_package_dir"], "info")


def copy_texts(record: Record, records: dict[str, Record], environment: Path, to: Path) -> None:
    if record["name"] not in TEXTS:
        folder = information(record) / "licenses"
        if not any(path.is_file() and path.stat().st_size for path in folder.rglob("*")):
            raise lacking(record, "the licence")
        shutil.copytree(folder, to)
        return
    to.mkdir(parents=True)
    for text in TEXTS[record["name"]]:
        package, _, name = text.rpartition(":")
        path = (information(records[package]) / "licenses" if package else environment) / name
        if not path.is_file():
            raise lacking(records.get(package, record), f"the licence {name}")
        shutil.copy(path, to)


def origin(record: Record) -> str:
    """From the rendered recipe, which conda-build and rattler-build name differently."""
    folder = information(record)
    recipes = [folder / "recipe" / name for name in ("rendered_recipe.yaml", "meta.yaml")]
    recipe = "".join(path.read_text() for path in recipes if path.exists())
    source = re.search(
        r"^ *(?:finalized_sources|source):\n(?:.*\n){0,4}?[ -]*(?:url|git_url|git):[\s-]+(\S+)",
        recipe,
        re.MULTILINE,
    )
    if not source:
        raise lacking(record, "the source")
    extra = json.loads((folder / "about.json").read_text()).get("extra", {})
    if extra.get("sha") and extra.get("remote_url"):
        feedstock = f"{extra['remote_url'].removesuffix('.git')}/tree/{extra['sha']}"
    else:  # old builds do not name their commit
        feedstock = f"https://github.com/conda-forge/{record['name']}-feedstock"
    return f"[source]({source[1]}), [recipe]({feedstock})"


def collect(files: Iterable[Path], environment: Path, folder: Path) -> None:
    """Fills `folder` with an index, and a folder of texts for each package that owns a file."""
    found = (json.loads(path.read_text()) for path in environment.glob("conda-meta/*.json"))
    records = {record["name"]: record for record in found}
    owners = {file: name for name, record in records.items() for file in record["files"]}
    taken: dict[str, list[str]] = {}
    for file in files:
        owner = owners.get(str(file.relative_to(environment)))
        if not owner:
            raise SystemExit(f"error: {file} belongs to no package, so its licence is unknown")
        name, is_library, _ = file.name.partition(".so")
        taken.setdefault(owner, []).append(name if is_library else file.parent.name)

    index = INTRODUCTION
    for name, names in sorted(taken.items()):
        record = records[name]
        copy_texts(record, records, environment, folder / name)
        cells = [f"[{name}]({name})", record["version"], record["license"], origin(record)]
        index += f"| {' | '.join(cells)} | {', '.join(sorted(names))} |\n"
    (folder / "README.md").write_text(index)
