"""Silt maintains a table as Java Paimon does: of two copies, each leaves the same files."""

import json
import re
import shutil

import pytest

from harness import Lake
from maintenance import KEEP_ONE, age, files, millis, options, redate, snapshot_ids, tags

T = "default.t"
EXPIRE = f"CALL sys.expire_snapshots(`table` => '{T}', {KEEP_ONE});"
ORPHANS = f"CALL sys.remove_orphan_files('{T}');"


def keep(count):
    return {"snapshot.num-retained.min": count, "snapshot.num-retained.max": count}


def chore(java, lake, what, **arguments):
    return java.call("Upkeep", lake, T, chore=what, **arguments)


def twin_of(lake):
    twin = Lake(lake.path.with_name("twin"))
    shutil.copytree(lake.path, twin.path)
    return twin


def ordered(rows):
    return sorted(rows, key=lambda row: (row["p"], row["id"]))


def fill(java, lake, commits, more):
    """Java and Silt take turns at writing and compacting. Gives the rows after each commit."""
    lake.sql(f"""CREATE TABLE t (p INT, id INT, v INT, PRIMARY KEY (p, id) NOT ENFORCED)
        PARTITIONED BY (p) {options({"bucket": 1, "manifest.merge-min-count": 3, **more})}""")
    rows, history = {}, {}
    for n in range(1, commits + 1):
        batch = [(n % 2, 0, n), (n % 2, n, n), (2, n // 3, n)]
        rows |= {(p, key): {"p": p, "id": key, "v": v} for p, key, v in batch}
        if n % 2:
            java.write(lake, T, [rows[p, key] for p, key, _ in batch], compact=n == 3)
        else:
            compact = f"CALL sys.compact('{T}')" if n == 4 else ""
            lake.sql(f"INSERT INTO t VALUES {', '.join(map(str, batch))}; {compact}")
        history[snapshot_ids(lake)[-1]] = ordered(rows.values())
    return history


def assert_no_orphans(lake):
    age(lake.path)
    assert lake.values(ORPHANS) == [("0",), ("0",)]


@pytest.mark.parametrize(
    "more",
    [
        {"changelog-producer": "input", "bucket": -1},
        {"changelog-producer": "lookup", "deletion-vectors.enabled": "true"},
    ],
    ids=["input", "vectors"],
)
def test_expiry_tags_consumers_and_rollback(java, lake, more):
    history = fill(java, lake, 6, more)
    _, first, second, _, fifth, last = history
    java.do("tag", lake, T, name="java", snapshot=first)
    lake.sql(f"CALL sys.create_tag('{T}', 'silt', {second}, '7 d')")
    chore(java, lake, "consume", snapshot=fifth, options={"consumer-id": "reader"})
    twin = twin_of(lake)

    count = chore(java, twin, "expire", options=keep(1))
    assert lake.values(EXPIRE) == [(str(count),)] == [(str(fifth - 1),)]
    assert files(lake) == files(twin)
    assert ordered(java.read(lake, T)) == history[last]
    assert java.follow(lake, T, fifth) == java.follow(twin, T, fifth) != []
    for name, snapshot in [("java", first), ("silt", second)]:
        assert ordered(java.read(lake, T, options={"scan.tag-name": name})) == history[snapshot]

    chore(java, twin, "untag", name="java")
    lake.sql(f"CALL sys.delete_tag('{T}', 'java')")
    assert files(lake) == files(twin)
    assert_no_orphans(lake)

    for call, snapshot in [(fifth, fifth), ("'silt'", second)]:
        lake.sql(f"CALL sys.rollback_to('{T}', {call})")
        assert ordered(java.read(lake, T)) == history[snapshot]
        assert_no_orphans(lake)
    row = {"p": 9, "id": 9, "v": 9}
    java.write(lake, T, [row])
    assert ordered(lake.rows("TABLE t")) == [*history[second], row]


def test_silt_writes_on_after_javas_rollback_and_java_respects_its_consumer(java, lake):
    history = fill(java, lake, 2, {})  # 0.9 loses files when it rolls a compaction back
    chore(java, lake, "rollback", snapshot=1)
    lake.sql("INSERT INTO t VALUES (9, 9, 9);" * 2 + f"CALL sys.reset_consumer('{T}', 'reader', 2)")
    assert chore(java, lake, "expire", options=keep(1)) == 1
    assert ordered(java.read(lake, T)) == [*history[1], {"p": 9, "id": 9, "v": 9}]


def test_a_branch_keeps_its_files(java, lake):
    history = fill(java, lake, 3, {})
    java.do("tag", lake, T, name="fork", snapshot=2)
    chore(java, lake, "branch", name="b", tag="fork")
    row = {"p": 9, "id": 9, "v": 9}
    java.write(lake, f"{T}$branch_b", [row])
    age(lake.path)
    lake.sql(f"CALL sys.delete_tag('{T}', 'fork'); CALL sys.compact('{T}'); {EXPIRE} {ORPHANS}")
    assert len(snapshot_ids(lake)) == 1
    assert ordered(java.read(lake, f"{T}$branch_b")) == [*history[2], row]


@pytest.mark.parametrize("producer", ["none", "input"])
def test_changelogs_outlive_their_snapshots(current_java, lake, producer):
    java = current_java
    history = fill(java, lake, 6, {"changelog-producer": producer})
    java.do("tag", lake, T, name="early", snapshot=2)
    last = max(history)
    changes = {first: java.follow(lake, T, first) for first in (1, last - 3)}
    twin = twin_of(lake)
    for count in (last, 4):
        limits = {
            **keep(1),
            "changelog.num-retained.min": count,
            "changelog.num-retained.max": count,
        }
        chore(java, twin, "expire", options=limits)
        listed = ",".join(f"{key}={value}" for key, value in limits.items())
        lake.sql(f"CALL sys.expire_snapshots(`table` => '{T}', options => '{listed}')")
        assert snapshot_ids(lake) == [last]
        assert files(lake) == files(twin)
        age(lake.path)
        lake.sql(ORPHANS)
        start = {"scan.mode": "from-snapshot", "scan.snapshot-id": last - count + 1}
        assert java.do("follow", lake, T, options=limits | start) == changes[last - count + 1]
        assert ordered(java.read(lake, T, options={"scan.tag-name": "early"})) == history[2]
    assert_no_orphans(lake)


def test_each_expires_the_others_tags(java, lake):
    fill(java, lake, 1, {})
    for name, duration in [("brief", 1), ("long", 3600_000)]:
        chore(java, lake, "tag", name=f"java-{name}", snapshot=1, millis=duration)
    assert lake.values(f"CALL sys.expire_tags('{T}')") == [("java-brief",)]
    lake.sql(f"""CALL sys.create_tag('{T}', 'silt-long', 1, '1 h');
        CALL sys.create_tag('{T}', 'silt-brief', 1, '0 ms')""")
    chore(java, lake, "commit", options={"tag.automatic-creation": "process-time"})
    assert {"java-long", "silt-long"} == {name for name in tags(lake) if not name[0].isdigit()}
    listed = {row["tag_name"]: row["time_retained"] for row in java.read(lake, f"{T}$tags")}
    assert listed["silt-long"] == "PT1H"


TIMES = ["01 10:00:00", "01 23:59:59", "02 00:05:00", "02 00:20:00", "02 17:00:00", "05 03:00:00"]


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"tag.creation-delay": "10 min", "tag.period-formatter": "without_dashes"},
        {"tag.creation-period": "hourly", "tag.num-retained-max": 3},
        {"tag.creation-period": "two-hours", "tag.automatic-completion": "true"},
        {"tag.creation-period-duration": "45 min", "sink.watermark-time-zone": "Asia/Kolkata"},
    ],
    ids=["daily", "delay", "hourly", "completion", "duration"],
)
def test_watermarks_get_the_same_tags(current_java, lake, more):
    lake.sql("CREATE TABLE t (a INT)")
    for time in TIMES:
        chore(current_java, lake, "commit", watermark=millis(f"2024-03-{time}"))
    twin = twin_of(lake)
    more = {"tag.automatic-creation": "watermark", **more}
    chore(current_java, twin, "commit", options=more)
    lake.sql(f"INSERT INTO t /*+ OPTIONS{options(more).removeprefix('WITH')} */ VALUES (1)")
    assert tags(lake) == tags(twin)
    assert len(tags(lake)) >= 3


def test_writers_carry_on_each_others_daily_tags(java, lake):
    lake.sql("CREATE TABLE t (a INT);" + "INSERT INTO t VALUES (1);" * len(TIMES))
    redate(lake, [f"2024-03-{time}" for time in TIMES])
    java.do("tag", lake, T, name="2024-03-01", snapshot=3)
    lake.sql("""ALTER TABLE t SET ('tag.automatic-creation' = 'process-time');
        INSERT INTO t VALUES (1)""")
    made = tags(lake)
    assert sorted(made.values()) == [3, 6, 7]
    assert made["2024-03-04"] == 6
    java.write(lake, T, [{"a": 1}])
    assert tags(lake) == made or max(tags(lake)) > max(made)  # unless midnight has passed
    assert len(java.read(lake, T, options={"scan.tag-name": "2024-03-04"})) == 6


@pytest.mark.parametrize(
    ("columns", "rows", "more"),
    [
        ("a STRING, b INT", "('2020-01-01', 1), ('2020-1-2 03:04:05', 1), ('2999-01-01', 1)", {}),
        (
            "a INT, b STRING",
            "(20200101, '07'), (29990101, '07'), (20200101, 'x'), (2020, '07')",
            {
                "partition.timestamp-pattern": "$a $b",
                "partition.timestamp-formatter": "yyyyMMdd HH",
            },
        ),
        (
            "a STRING, b INT",
            "('2020-01-03', 1), ('2020-01-01', 2), ('2020-01-01', 10), ('2020-01-02', 1)",
            {"partition.expiration-max-num": 1},
        ),
        ("a DATE, b INT", "('2020-01-01', 1), ('2999-01-01', 1)", {}),
    ],
    ids=["default", "pattern", "limit", "date"],
)
def test_the_same_partitions_expire(current_java, lake, columns, rows, more):
    more = {"partition.expiration-time": "1 d", **more}
    lake.sql(f"""CREATE TABLE t ({columns}, v INT) PARTITIONED BY (a, b) {options(more)};
        INSERT INTO t SELECT *, 1 FROM (VALUES {rows})""")
    twin = twin_of(lake)
    chore(current_java, twin, "commit", options={"partition.expiration-check-interval": "0 s"})
    lake.sql(f"CALL sys.expire_partitions('{T}')")
    ours, theirs = (sorted(map(json.dumps, current_java.read(one, T))) for one in (lake, twin))
    assert ours == theirs != []


def test_java_reads_what_sys_compact_wrote(java, lake):
    lake.sql("CREATE TABLE t (p INT, id INT) PARTITIONED BY (p)")
    rows = [{"p": n % 2, "id": n} for n in range(10)]
    for n in range(5):
        java.write(lake, T, rows[2 * n : 2 * n + 2])
    lake.sql(f"CALL sys.compact('{T}'); {EXPIRE}")
    assert len([path for path in files(lake) if "bucket-" in path]) == 2
    assert ordered(java.read(lake, T)) == ordered(rows)


def test_a_path_in_a_manifest_removes_nothing_outside_the_table(current_java, lake):
    lake.sql("""CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED)
        WITH ('bucket' = '1', 'manifest.compression' = 'null', 'changelog-producer' = 'input')""")
    for key in (1, 2):
        current_java.write(lake, T, [{"id": key}])
    manifests = list((lake.table_path("t") / "manifest").iterdir())
    victim = lake.path / "victim"
    victim.write_text("not the table's")
    changed = 0
    for path in manifests:
        contents, count = re.subn(
            rb"changelog-[-0-9a-f]{38}\.parquet",
            lambda name: b"../../..".ljust(len(name[0]) - len("victim"), b"/") + b"victim",
            path.read_bytes(),
        )
        path.write_bytes(contents)
        changed += count
    assert changed == 2
    age(lake.path)
    for script in (EXPIRE, ORPHANS):
        assert "_FILE_NAME" in lake.error(script)
    assert "_FILE_NAME" in lake.sql(f"CALL sys.rollback_to('{T}', 1)").stderr
    assert victim.exists()
