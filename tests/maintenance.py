"""What the tests of maintenance share."""

import datetime
import json
import os

KEEP_ONE = "retain_max => 1, retain_min => 1"


def options(pairs):
    return "WITH (" + ", ".join(f"'{key}' = '{value}'" for key, value in pairs.items()) + ")"


def files(lake, table="t"):
    """The paths of a table's files, inside it."""
    root = lake.table_path(table)
    return {str(path.relative_to(root)) for path in root.rglob("*") if path.is_file()}


def snapshot_ids(lake, table="t"):
    return [snapshot["id"] for snapshot in lake.snapshots(table)]


def tags(lake, table="t", database="default"):
    """The snapshot of each tag, by its name."""
    found = (lake.table_path(table, database) / "tag").glob("tag-*")
    return {path.name.removeprefix("tag-"): json.loads(path.read_text())["id"] for path in found}


def millis(text):
    return int(datetime.datetime.fromisoformat(text + "+00:00").timestamp() * 1000)


def redate(lake, times, table="t"):
    """Gives the first snapshots these commit times, in UTC."""
    for snapshot, time in zip(lake.snapshots(table), times, strict=False):
        path = lake.table_path(table) / "snapshot" / f"snapshot-{snapshot['id']}"
        path.write_text(json.dumps({**snapshot, "timeMillis": millis(time)}))


def age(*paths):
    """Makes files, and all in directories, look years old."""
    for root in paths:
        for path in [root, *root.rglob("*")]:
            os.utime(path, (1e9, 1e9))
