"""Reads all that a root holds: the warehouse `lake`, and the filesystem table `files`.

One process serves many roots. `silt` is a function that runs the program."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field

from files import declare
from harness import parse_lines

MARK = "SHOW CURRENT CATALOG;"


def script_for(root, statements):
    """Starts and ends in the default catalog and in batch mode."""
    files = declare("id BIGINT, p INT", root / "files", name="files", partition="p")
    return f"""CREATE CATALOG c WITH ('type' = 'paimon', 'warehouse' = '{root}/lake');
        USE CATALOG c; SET 'execution.runtime-mode' = 'batch'; {files}
        {statements};
        DROP TEMPORARY TABLE files; USE CATALOG default_catalog; DROP CATALOG c;"""


def run_each(jobs, silt):
    """For each (root, statements): the rows of each statement, or else the text of an error."""
    results = []
    while rest := jobs[len(results) :]:
        text = "".join(script_for(root, f";{MARK}".join([*each, ""])) for root, each in rest)
        done = silt("sql", "--format", "jsonl", stdin=text)
        answers = [[]]
        for row in parse_lines(done.stdout):
            if "current catalog name" in row:
                answers.append([])
            else:
                answers[-1].append(row)
        for _, statements in rest:
            if len(answers) <= len(statements):
                assert done.returncode, done.stderr
                results.append(done.stderr[done.stderr.rfind("error:") :])
                break
            results.append(answers[: len(statements)])
            del answers[: len(statements)]
    return results


def in_order(rows):
    return sorted((tuple(row.items()) for row in rows), key=repr)


@dataclass
class Table:
    schema: dict = field(default_factory=dict)
    rows: list = field(default_factory=list)
    tags: dict = field(default_factory=dict)  # their rows
    consumers: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)  # of the snapshots, by number
    snapshots: dict = field(default_factory=dict)  # their rows
    changes: dict = field(default_factory=dict)  # their changelogs
    long_lived: dict = field(default_factory=dict)  # whether each such changelog has its list

    @property
    def state(self):
        """What does not depend on how the work was divided into commits."""
        return self.schema.get("id"), self.rows, self.tags, self.consumers

    @property
    def changelog(self):
        return Counter(row for rows in self.changes.values() for row in in_order(rows))


def numbered(folder, kind):
    paths = (folder / kind).glob(f"{kind}-*")
    return dict(sorted((int(p.name.split("-")[1]), json.loads(p.read_bytes())) for p in paths))


def plan_table(folder, table):
    """Fills in what its files tell. Gives (dictionary, key, arrangement, query) for the rest."""
    name = f"`{folder.parent.stem}`.`{folder.name}"
    table.schema = list(numbered(folder, "schema").values())[-1]
    table.files = numbered(folder, "snapshot")
    for n, kept in numbered(folder, "changelog").items():
        table.long_lived[n] = (folder / "manifest" / kept["changelogManifestList"]).exists()
    for path in folder.glob("consumer/consumer-*"):
        position = json.loads(path.read_bytes())["nextSnapshot"]
        if "silt-checkpoint" not in path.name:
            table.consumers[path.name] = position
    yield vars(table), "rows", in_order, f"SELECT * FROM {name}`"
    for tag in (path.name.removeprefix("tag-") for path in folder.glob("tag/tag-*")):
        query = f"SELECT * FROM {name}` /*+ OPTIONS('scan.tag-name' = '{tag}') */"
        yield table.tags, tag, in_order, query
    for n, snapshot in table.files.items():
        query = f"SELECT * FROM {name}` /*+ OPTIONS('scan.snapshot-id' = '{n}') */"
        yield table.snapshots, n, in_order, query
        is_readable = n == 1 or n - 1 in table.files
        if snapshot.get("changelogManifestList") and is_readable:
            hint = f"'incremental-between' = '{n - 1},{n}'"
            hint += ", 'incremental-between-scan-mode' = 'changelog'"
            yield table.changes, n, list, f"SELECT * FROM {name}$audit_log` /*+ OPTIONS({hint}) */"


def plan(root, view):
    for folder in sorted(root.glob("lake/*.db/[!.]*")):
        if any(folder.glob("s*/s*-[0-9]*")):
            yield from plan_table(folder, view.setdefault(folder.name, Table()))
    if (root / "files").exists():
        yield vars(view.setdefault("files", Table())), "rows", in_order, "SELECT * FROM files"


def look(roots, silt):
    """For each root its view, which is its tables by name, or else the text of an error."""
    views, plans = [], []
    for root in roots:
        views.append({})
        try:
            plans.append(list(plan(root, views[-1])))
        except (ValueError, IndexError, TypeError, AttributeError) as error:
            views[-1] = f"a file of metadata is damaged or missing: {error!r}"
            plans.append([])
    jobs = [(root, [s[-1] for s in steps]) for root, steps in zip(roots, plans, strict=True)]
    for n, answers in enumerate(run_each(jobs, silt)):
        if isinstance(answers, str):
            views[n] = re.sub(r"\s+", " ", answers)
            continue
        for (target, key, arrange, _), rows in zip(plans[n], answers, strict=True):
            target[key] = arrange(rows)
    return views


def state(view):
    """A directory without files is as good as none."""
    return {name: table.state for name, table in view.items() if table.schema or table.rows}


def check_changelog(table):
    """Replayed from the start, it takes away only rows that are there, and adds only keys that are
    not. So a change that came twice shows, though the rows do not tell."""
    rows = {}
    for n, snapshot in table.snapshots.items():
        for change in table.changes.get(n, []):
            kind, key, *_ = change.values()
            assert (key in rows) == (kind[0] == "-"), f"snapshot {n} has {change} out of turn"
            row = list(change.values())[1:3]
            if kind[0] == "+":
                rows[key] = row
            else:
                assert rows.pop(key) == row, f"snapshot {n} has {change}, which was not there"
        stored = {row[0][1]: [value for _, value in row[:2]] for row in snapshot}
        assert rows == stored, f"the changelog does not lead to snapshot {n}"


def check_whole(view, may_have_gap=False):
    assert not isinstance(view, str), view
    for name, table in view.items():
        assert all(table.long_lived.values()), f"{name} has a changelog without its files"
        ids = sorted({*table.long_lived, *table.files})
        if not ids:
            continue
        assert may_have_gap or ids[-1] - ids[0] + 1 == len(ids), f"{name} has the snapshots {ids}"
        if table.files[ids[-1]]["schemaId"] == table.schema["id"]:
            assert table.rows == table.snapshots[ids[-1]], f"{name} is not at its last snapshot"


def check_records(tree, promised):
    """The warehouse's records of jobs can be read, and no kind that another tree has is lost."""

    def records(tree):
        pattern = "lake/_silt/(jobs|pipelines|requests)/[^.]+"
        return [(m[1], data) for path, data in tree.items() if (m := re.fullmatch(pattern, path))]

    for kind, data in records(tree):
        assert data.startswith(b"{") and data.endswith(b"}"), f"a file of {kind} is damaged"
    lost = dict(records(promised)).keys() - dict(records(tree)).keys()
    assert not lost, f"a file of {lost} is lost"
