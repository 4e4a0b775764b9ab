"""Time travel, incremental reads, and the system tables that show a table's rows."""

import json
import shutil

import pytest

from harness import Lake

NOON = 1704110400000  # 2024-01-01 12:00:00 UTC
HOUR = 3600000


def options(table, **hints):
    """Underscores stand for dashes, and two of them for a dot."""
    pairs = (
        f"'{key.replace('__', '.').replace('_', '-')}' = '{value}'" for key, value in hints.items()
    )
    return f"{table} /*+ OPTIONS({', '.join(pairs)}) */"


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    """Snapshot n has n rows, is from n hours after noon, and has the watermark 10 n."""
    lake = Lake(tmp_path_factory.mktemp("past"))
    lake.sql("""
        CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING)
            WITH ('bucket' = '1', 'write-only' = 'true');
        CREATE TABLE vacant (id INT);
        INSERT INTO t VALUES (1, 'a');
        INSERT INTO t VALUES (2, 'b');
        INSERT INTO t VALUES (3, 'c'), (1, 'a3');
        ALTER TABLE t RENAME v TO w;
        INSERT INTO t VALUES (4, 'd'), (1, 'a4')
    """)
    table = lake.table_path("t")
    for snapshot in lake.snapshots("t"):
        n = snapshot["id"]
        snapshot |= {"timeMillis": NOON + n * HOUR, "watermark": 10 * n}
        (table / "snapshot" / f"snapshot-{n}").write_text(json.dumps(snapshot))
    (table / "tag").mkdir()
    for name, n in [("first", 1), ("third", 3), ("4", 2)]:
        shutil.copy(table / "snapshot" / f"snapshot-{n}", table / "tag" / f"tag-{name}")
    (table / "snapshot" / "snapshot-1").unlink()
    return lake


def test_each_way_to_choose_a_snapshot(past):
    as_of = "t FOR SYSTEM_TIME AS OF"
    sources = {
        options("t", scan__snapshot_id=2): 2,
        options("t", scan__mode="from-snapshot-full", scan__snapshot_id=3): 3,
        options("t", scan__mode="latest"): 4,
        options("t", scan__mode="compacted-full"): 4,
        options("t", scan__tag_name="first"): 1,
        options("t", scan__version="third"): 3,
        options("t", scan__version=3): 3,
        options("t", scan__version=4): 2,
        options("t", scan__version="watermark-30"): 3,
        options("t", scan__watermark=21): 3,
        options("t", scan__watermark=-5): 2,
        options("t", scan__timestamp_millis=NOON + 3 * HOUR): 3,
        options("t", scan__timestamp_millis=NOON + 3 * HOUR - 1): 2,
        options("t", scan__timestamp="2024-01-01 15:00:00"): 3,
        options("t", scan__timestamp="2024-01-02"): 4,
        options("t$audit_log", scan__tag_name="third"): 3,
        f"{as_of} TIMESTAMP '2024-01-01 14:59:59.999'": 2,
        f"{as_of} TIMESTAMP '2024-01-02 15:30:00' - INTERVAL '1' DAY AS x": 3,
        f"{as_of} TO_TIMESTAMP_LTZ({NOON + 2 * HOUR}, 3)": 2,
        f"{as_of} NOW()": 4,
    }
    counts = past.values(";".join(f"SELECT COUNT(*) FROM {source}" for source in sources))
    assert dict(zip(sources, counts, strict=True)) == {key: (n,) for key, n in sources.items()}


def test_as_of_is_in_the_sessions_zone_and_the_option_in_that_of_the_process(past):
    script = f"""SET 'table.local-time-zone' = '+08:00';
        SELECT COUNT(*) FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '2024-01-01 23:00:00';
        SELECT COUNT(*) FROM {options("t", scan__timestamp="2024-01-01 23:00:00")}"""
    assert past.values(script, env={"TZ": "Asia/Tokyo"}) == [(3,), (2,)]


def test_the_past_has_its_own_schema_and_can_be_joined_with_the_present(past):
    before = options("t", scan__snapshot_id=2)
    query = f"SELECT a.v, b.w FROM {before} AS a JOIN t AS b USING (id) WHERE a.v <> b.w"
    assert past.rows(query) == [{"v": "a", "w": "a4"}]


def test_incremental_reads(past):
    diff = {"incremental_between_scan_mode": "diff"}
    times = f"{NOON + 2 * HOUR},{NOON + 3 * HOUR + 1}"
    sources = {
        options("t", incremental_between="1,2"): "b",
        options("t", incremental_between="2,4"): "a3,a4,c,d",
        options("t", incremental_between="2,4", **diff): "a4,c,d",
        options("t", incremental_between="3,3"): None,
        options("t", incremental_between="first,third"): "a3,b,c",
        options("t", incremental_between="2,4", incremental_between_scan_mode="changelog"): None,
        options("t", incremental_between_timestamp=times): "a3,c",
        options("t", incremental_between_timestamp="2024-01-01,2024-01-01 14:00:00"): "b",
        options("t", incremental_between_timestamp="2024-01-01,2024-01-02", **diff): "a4,c,d",
        options("t", incremental_between_timestamp="2020-01-01,2021-01-01"): None,
        options("t", incremental_between_timestamp="2030-01-01,2031-01-01"): None,
    }
    for_each = (f"SELECT '' AS w; SELECT w FROM {source} ORDER BY w" for source in sources)
    answers = ",".join(w or ";" for (w,) in past.values(";".join(for_each))).split(";")[1:]
    assert dict(zip(sources, (a.strip(",") or None for a in answers), strict=True)) == sources


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            options("t", scan__snapshot_id=1),
            "fix: choose a snapshot from 2 to 4",
        ),
        (options("t", scan__snapshot_id=5), "snapshot 5 does not exist"),
        (options("vacant", scan__snapshot_id=1), "no snapshot 1, nor any other"),
        (options("t", scan__tag_name="last"), "no tag 'last'"),
        (options("t", scan__tag_name="x/../../snapshot/snapshot-2"), "no tag"),
        (options("t", scan__version="last"), "no version 'last'"),
        (options("t", scan__watermark=41), "watermark 41"),
        (
            options("t", scan__timestamp="2024-01-01"),
            "earliest is from 1704117600000 (2024-01-01 14",
        ),
        (options("t", scan__timestamp="noon"), "option 'scan.timestamp'"),
        (options("t", scan__snapshot_id=2, scan__tag_name="first"), "'scan.tag-name' conflict"),
        (
            options("t", scan__mode="latest", scan__snapshot_id=2),
            "'scan.mode' and 'scan.snapshot-id'",
        ),
        (options("t", scan__mode="from-timestamp"), "needs 'scan.timestamp-millis' or"),
        (options("t", scan__snapshot_id=2) + " FOR SYSTEM_TIME AS OF NOW()", "conflict"),
        (options("t", incremental_between="0,3"), "snapshot 1 has expired"),
        (options("t", incremental_between="2,9"), "snapshot 9 does not exist"),
        (options("t", incremental_between="3,2"), "before its start"),
        (options("t", incremental_between="third,first"), "before its start"),
        (options("t", incremental_between="first,3"), "neither two tags nor two snapshot numbers"),
        (options("t", incremental_between="3"), "not a start and an end"),
        (options("t", merge_engine="first-row"), "cannot be overridden"),
        ("t /*+ OPTIONS('scan.version' = '2', 'scan.version' = '3') */", "given twice"),
        ("t FOR SYSTEM_TIME AS OF 5", "needs a constant timestamp"),
        ("t JOIN t FOR SYSTEM_TIME AS OF t.id AS u ON TRUE", "temporal join"),
        ("t$branch_b", "branches are not supported"),
        ("t$binlog", "no system table $binlog"),
        ("u$snapshots", "no table `u`"),
    ],
)
def test_errors(past, source, message):
    assert message in past.error(f"SELECT * FROM {source}")


def test_a_misspelt_hint_is_pointed_out(past):
    assert (
        "'scan.snapshot-id'" in past.sql(f"SELECT 1 FROM {options('t', scan__snapshot_i=2)}").stderr
    )


def test_metadata_tables_are_queried_like_any_other(past):
    assert past.values("""
        SELECT tag_name, s.schema_id FROM `t$tags` JOIN `default`.t$SNAPSHOTS s USING (snapshot_id)
            WHERE snapshot_id > 2;
        SELECT COUNT(*) FROM vacant$snapshots; SELECT * FROM vacant$files""") == [
        ("third", 0),
        (0,),
    ]


def test_the_audit_log_shows_retractions_and_the_table_does_not(golden):
    lake = Lake(golden / "1.3.1" / "warehouse")
    log, table = (
        options(name, incremental_between="1,2")
        for name in ("changelog_input$audit_log", "changelog_input")
    )
    changes = lake.values(f"SELECT rowkind, id FROM {log}")
    assert [kind for kind, id_ in changes if id_ == 7] == ["+I", "-U", "+U"]
    assert ("-D", 3) in changes
    kept = sorted((id_,) for kind, id_ in changes if kind[0] == "+")
    assert lake.values(f"SELECT id FROM {table} ORDER BY id") == kept


def test_read_optimized_and_compacted_reads_stop_at_the_full_compaction(golden):
    lake = Lake(golden / "1.3.1" / "warehouse")
    expected = lake.rows(f"SELECT * FROM {options('pk_basic', scan__snapshot_id=5)} ORDER BY id")
    assert expected != lake.rows("SELECT * FROM pk_basic ORDER BY id")
    for source in ["pk_basic$ro", options("pk_basic", scan__mode="compacted-full")]:
        assert lake.rows(f"SELECT * FROM {source} ORDER BY id") == expected


def test_set_gives_options_to_all_tables_or_to_one(past):
    count = "SELECT COUNT(*) FROM t;"
    result = past.sql(
        f"""
        SET 'scan.snapshot-id' = '2'; {count}
        SET 'paimon.paimon.default.tt.scan.snapshot-id' = '4';
        SET 'paimon.other.*.t.scan.snapshot-id' = '4'; {count}
        SET 'paimon.*.default.t.scan.snapshot-id' = '3'; {count}
        SELECT COUNT(*) FROM t$files;
        RESET; {count}""",
        "--format",
        "csv",
    )
    assert (result.stdout.split()[1::2], result.stderr) == (["2", "2", "3", "3", "4"], "")


def test_set_wins_over_a_hint_and_stops_a_change_of_the_past(past):
    setting = "SET 'paimon.*.*.*.scan.snapshot-id' = '2';"
    query = f"SELECT COUNT(*) FROM {options('t', scan__snapshot_id=3)}"
    result = past.sql(setting + query, "--format", "csv")
    assert result.stdout.split()[1] == "2"
    assert "from SET, not the statement's '3'" in result.stderr
    assert "'scan.snapshot-id' is SET" in past.error(setting + "DELETE FROM t WHERE id = 4")
    assert "did you mean 'scan.snapshot-id'" in past.sql("SET 'scan.snapshotid' = '2'").stderr
    assert "has no effect" in past.sql("SET 'paimon.default.t.scan.snapshot-id' = '2'").stderr


def test_set_reaches_a_writer_but_not_the_stored_options(lake):
    lake.sql("""SET 'file.format' = 'orc'; SET 'scan.snapshot-id' = '1';
        CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v INT);
        INSERT INTO t VALUES (1, 1); INSERT INTO t VALUES (1, 2), (2, 2);
        INSERT INTO t SELECT * FROM t""")
    assert lake.values("SELECT DISTINCT file_format FROM t$files; TABLE t$options") == [("orc",)]
    assert sorted(lake.values("TABLE t")) == [(1, 1), (2, 2)]
