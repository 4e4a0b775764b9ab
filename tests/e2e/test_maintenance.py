"""CALL, and the upkeep that follows commits."""

import datetime
import os
import shutil
import signal

import pytest

from harness import Lake
from maintenance import KEEP_ONE, age, files, millis, options, redate, snapshot_ids, tags
from sync_harness import Running

EXPIRE = f"CALL sys.expire_snapshots(`table` => 'default.t', {KEEP_ONE});"
ORPHANS = "CALL sys.remove_orphan_files('default.t');"
ORPHANS_NOW = "CALL sys.remove_orphan_files('default.t', CAST(LOCALTIMESTAMP AS STRING));"


def create(lake, commits=3, **more):
    """Commit N sets the key 0 to N, and adds the key N."""
    inserts = "".join(f"INSERT INTO t VALUES (0, {n}), ({n}, {n});" for n in range(1, commits + 1))
    lake.sql(f"""CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v INT)
        {options({"bucket": 1, **more})}; {inserts}""")


def state(n):
    return [(0, n)] + [(i, i) for i in range(1, n + 1)]


def read(lake, **hints):
    hint = f"/*+ OPTIONS{options(hints).removeprefix('WITH ')} */" if hints else ""
    return lake.values(f"SELECT * FROM t {hint} ORDER BY id")


def data_files(lake):
    return {path for path in files(lake) if "bucket-" in path}


def assert_no_orphans(lake):
    age(lake.path)
    assert lake.values(ORPHANS) == [("0",), ("0",)]


def test_retain_max_alone_lowers_the_default_minimum_but_not_the_tables_own(lake):
    create(lake)
    assert lake.values("CALL sys.expire_snapshots('default.t', 2)") == [("1",)]
    assert "must not be less than retain_min (2)" in lake.error(
        """ALTER TABLE t SET ('snapshot.num-retained.min' = '2');
        CALL sys.expire_snapshots(`table` => 'default.t', retain_max => 1)"""
    )


def test_wrong_calls_name_the_fault_and_change_nothing(lake):
    create(lake)
    lake.sql("CALL sys.create_tag('default.t', 'first', 1)")
    before = files(lake)
    for call, message in [
        ("sys.compat('default.t')", "sys.compat is not supported"),
        ("compact('default.t')", "write sys.compact"),
        ("sys.compact()", "needs a value for `table`"),
        ("sys.compact('default.u')", "column 18: there is no table `u`"),
        ("sys.compact('default.t$files')", "can only be read"),
        ("sys.compact(tabel => 'default.t')", "did you mean `table`?"),
        ("sys.compact(`table` => 't', `table` => 't')", "given twice"),
        ("sys.compact('default.t', 'p=1')", "is not partitioned"),
        ("sys.compact('default.t', '', 'zorder', 'v')", "sorting compaction is not supported"),
        ("sys.compact(`table` => 't', compact_strategy => 'major')", "neither 'full' nor"),
        ("sys.compact(`table` => 't', options => 'a')", "'a' has no '='"),
        ("sys.delete_tag('default.t', 'a', 'b')", "the arguments are table, tag"),
        ("sys.delete_tag('default.t', 'first,../schema/schema-0')", "cannot be the name"),
        ("sys.create_tag('default.t', 'first')", "already has a tag 'first'"),
        ("sys.create_tag('default.t', '../x')", "cannot be the name of a tag"),
        ("sys.create_tag('default.t', ' ')", "needs a value for `tag`"),
        ("sys.create_tag('default.t', 'x', 9)", "has no snapshot 9"),
        ("sys.create_tag('default.t', 'x', 0)", "at least 1"),
        ("sys.create_tag('default.t', 'x', '2')", "must be an integer"),
        ("sys.create_tag('default.t', 'x', 1.5)", "must be an integer"),
        ("sys.create_tag('default.t', 'x', 1, 'long')", "argument `time_retained`"),
        (
            "sys.expire_snapshots('default.t', 2, 3)",
            "retain_max (2) must not be less than retain_min",
        ),
        ("sys.expire_snapshots(`table` => 't', older_than => 'noon')", "argument `older_than`"),
        ("sys.expire_partitions('default.t', '1 d')", "is not partitioned"),
        ("sys.rollback_to('default.t')", "either `tag` or `snapshot_id`"),
        ("sys.rollback_to('default.t', 'first', 2)", "either `tag` or `snapshot_id`"),
        ("sys.rollback_to('default.t', 'frist')", "did you mean 'first'?"),
        ("sys.rollback_to('default.t', 4)", "has no snapshot 4"),
        ("sys.rollback_to_timestamp('default.t', 5)", "committed at or before 5"),
        ("sys.remove_orphan_files('default.t', '2999-01-01 00:00:00')", "in the future"),
        ("sys.remove_orphan_files('default.t', '', 1)", "TRUE or FALSE"),
        ("sys.reset_consumer('default.t', 'c', 9)", "has no snapshot 9"),
        ("sys.reset_consumer('default.t', '../c', 1)", "cannot be the name of a consumer"),
    ]:
        assert message in lake.error(f"CALL {call}"), call
    assert files(lake) == before


def test_compaction_of_chosen_partitions(lake):
    rows = "('2024-01-01', 'a', 1), ('2024-01-01', 'b''', 1), ('2024-01-02', 'a', 1),"
    rows += "('2024-01-03', NULL, 1), ('2024-01-04', 'c', 1)"
    lake.sql(
        "CREATE TABLE t (day DATE, k STRING, v INT) PARTITIONED BY (day, k);"
        + f"INSERT INTO t VALUES {rows};" * 5
    )

    def file_counts_after(arguments):
        script = f"CALL sys.compact({arguments}); SELECT file_count FROM `t$partitions`"
        success, *counts = lake.values(script + " ORDER BY `partition`")
        assert success == ("Success",)
        return [count for (count,) in counts]

    assert file_counts_after("`table` => 't', partition_idle_time => '1 h'") == [5, 5, 5, 5, 5]
    where = "`table` => 't', `where` => 'day < DATE ''2024-01-02'' AND k = ''b'''''''"
    assert file_counts_after(where) == [5, 1, 5, 5, 5]
    listed = "'default.t', 'day=2024-01-02, k=a; k=__DEFAULT_PARTITION__'"
    assert file_counts_after(listed) == [5, 1, 1, 1, 5]
    assert file_counts_after("'default.t', '', '', '', 'sink.parallelism=4'") == [1] * 5
    assert lake.values("SELECT COUNT(*) FROM t") == [(25,)]
    for arguments, message in [
        ("`table` => 't', `where` => 'v = 1'", "in the condition on the partition columns"),
        ("`table` => 't', `where` => 'TRUE; DROP TABLE t'", "semicolon"),
        ("'t', 'v=1'", "`v` is no partition column"),
        ("'t', 'day=soon'", "soon"),
    ]:
        assert message in lake.error(f"CALL sys.compact({arguments})")


def test_compaction_does_what_a_write_only_table_leaves_undone(lake):
    retention = {"snapshot.num-retained.min": 1, "snapshot.num-retained.max": 1}
    create(lake, **retention, **{"write-only": "true"})
    lake.sql("CALL sys.compact(`table` => 'default.t', compact_strategy => 'minor')")
    assert snapshot_ids(lake) == [1, 2, 3]
    lake.sql("CALL paimon.sys.compact('default.t'); CALL sys.compact('default.t')")
    assert snapshot_ids(lake) == [4]
    assert len(data_files(lake)) == 1
    assert read(lake) == state(3)


def test_snapshots_expire_by_count_time_and_limit(lake):
    create(lake, 6, **{"write-only": "true"})
    redate(lake, [f"2024-01-0{day} 00:00:00" for day in range(1, 7)])
    old = "`table` => 'default.t', retain_min => 1, older_than => '2024-01-04 08:00:00'"
    assert lake.values("CALL sys.expire_snapshots('default.t')") == [("0",)]
    assert lake.values(f"CALL sys.expire_snapshots({old}, max_deletes => 1)") == [("1",)]
    lake.sql(f"CALL sys.expire_snapshots({old})", env={"TZ": "Asia/Tokyo"})
    assert snapshot_ids(lake) == [3, 4, 5, 6]
    lake.sql(f"CALL sys.expire_snapshots({old})")
    assert snapshot_ids(lake) == [4, 5, 6]
    lake.sql("CALL sys.expire_snapshots('t', NULL, NULL, '', NULL, 'snapshot.num-retained.min=2')")
    assert snapshot_ids(lake) == [5, 6]


@pytest.mark.parametrize(
    "more",
    [
        {"changelog-producer": "input"},
        {"changelog-producer": "lookup", "deletion-vectors.enabled": "true", "bucket": -1},
    ],
)
def test_a_tag_keeps_its_files_until_it_is_deleted(lake, more):
    create(lake, 2, **more)
    lake.sql(f"""CALL sys.create_tag('default.t', 'it''s 二'); CALL sys.create_tag('t', 'twin');
        INSERT INTO t VALUES (0, 3), (3, 3); CALL sys.compact('default.t'); {EXPIRE}""")
    assert len(snapshot_ids(lake)) == 1
    assert_no_orphans(lake)
    lake.sql("CALL sys.delete_tag('default.t', 'twin')")
    assert read(lake, **{"scan.tag-name": "it''s 二"}) == state(2)
    assert "no tag 'none'" in lake.sql("CALL sys.delete_tag('t', 'it''s 二, none')").stderr
    assert len([path for path in data_files(lake) if "/data-" in path]) == 1
    assert_no_orphans(lake)
    assert read(lake) == state(3)


def test_a_consumer_holds_snapshots_until_it_moves_or_expires(lake):
    create(lake, 4)
    assert lake.values(f"CALL sys.reset_consumer('t', 'a', 2); {EXPIRE}") == [("Success",), ("1",)]
    lake.sql(f"""CALL sys.reset_consumer('t', 'b', CAST(3 AS BIGINT));
        CALL sys.reset_consumer('t', 'a'); {EXPIRE}""")
    assert snapshot_ids(lake) == [3, 4]
    age(lake.table_path("t") / "consumer")
    lake.sql("""CALL sys.reset_consumer('t', 'c', 4);
        INSERT INTO t /*+ OPTIONS('consumer.expiration-time' = '1 d') */ VALUES (9, 9)""")
    assert lake.values("TABLE `t$consumers`") == [("c", 4)]


def test_rollback_removes_later_snapshots_tags_and_files(lake):
    create(lake, 2, **{"changelog-producer": "input", "bucket": -1})
    before = files(lake)
    *_, row = lake.rows("""INSERT INTO t VALUES (0, 3), (3, 3); CALL sys.compact('t');
        CALL sys.create_tag('t', 'late'); CALL sys.rollback_to('default.t', 2)""")
    assert row == {"previous_snapshot_id": 4, "current_snapshot_id": 2}
    assert files(lake) == before
    lake.sql("INSERT INTO t VALUES (0, 3), (3, 3)")
    assert read(lake) == state(3)


def test_rollback_to_a_tag_whose_snapshot_has_expired(lake):
    create(lake, **{"changelog-producer": "input"})
    lake.sql(f"CALL sys.create_tag('t', 'old', 1, '1 d'); CALL sys.compact('t'); {EXPIRE}")
    assert lake.values("CALL sys.rollback_to(`table` => 't', tag => 'old')") == [(4, 1)]
    assert read(lake) == state(1)
    assert_no_orphans(lake)
    lake.sql(f"INSERT INTO t VALUES (0, 2), (2, 2); CALL sys.delete_tag('t', 'old'); {EXPIRE}")
    assert read(lake) == state(2)
    assert_no_orphans(lake)


def test_rollback_refuses_a_damaged_target_and_cures_a_damaged_successor(lake):
    create(lake)
    manifests = lake.table_path("t") / "manifest"
    (manifests / lake.snapshots("t")[1]["deltaManifestList"]).write_bytes(b"junk")
    assert "cannot roll" in lake.error("CALL sys.rollback_to('t', 2)")
    assert snapshot_ids(lake) == [1, 2, 3]
    assert "left for sys.remove_orphan_files" in lake.sql("CALL sys.rollback_to('t', 1)").stderr
    assert read(lake) == state(1)


def test_tags_and_rollback_by_time(lake):
    create(lake)
    redate(lake, ["2024-01-01 00:00:00", "2024-01-02 00:00:00", "2024-01-03 00:00:00"])
    second = millis("2024-01-02 00:00:00")
    assert lake.rows(f"CALL sys.create_tag_from_timestamp('t', 'x', {second} - 1)") == [
        {"tagName": "x", "snapshot": 2, "commit_time": second, "watermark": "null"}
    ]
    assert lake.values(f"CALL sys.rollback_to_timestamp('t', {second})") == [(3, 2)]
    assert lake.values(f"CALL sys.rollback_to_timestamp('t', {second - 1})") == [(2, 1)]
    assert tags(lake) == {}


def test_tags_expire(lake):
    create(lake, 1)
    lake.sql("""CALL sys.create_tag('t', 'plain'); CALL sys.create_tag('t', 'long', '1 d');
        CALL sys.create_tag('t', 'brief', 1, '1 ms');
        INSERT INTO t /*+ OPTIONS('tag.time-expire-enabled' = 'false') */ VALUES (9, 9)""")
    assert lake.values("CALL sys.expire_tags('t')") == [("brief",)]
    assert lake.values("CALL sys.expire_tags('t')") == [("No expired tags.",)]
    lake.sql("CALL sys.create_tag('t', 'brief', 1, '0 ms')")
    lake.sql("INSERT INTO t VALUES (9, 9)")
    age(lake.table_path("t") / "tag")
    assert lake.values("CALL sys.expire_tags('t', '2020-01-01 00:00:00')") == [("plain",)]
    assert tags(lake) == {"long": 1}


def test_each_batch_is_tagged(lake):
    create(lake, 2, **{"tag.automatic-creation": "batch", "tag.num-retained-max": 1})
    time = datetime.datetime.fromtimestamp(
        lake.snapshots("t")[-1]["timeMillis"] / 1000, datetime.UTC
    )
    assert tags(lake) == {f"batch-write-{time:%Y-%m-%d}": 2}
    lake.sql("""CALL sys.create_tag('t', 'mine', 1);
        INSERT INTO t /*+ OPTIONS('tag.batch.customized-name' = 'last') */ VALUES (9, 9);
        CALL sys.compact('t')""")
    assert tags(lake) == {"mine": 1, "last": 3}


def test_partitions_expire_on_request_and_after_commits(lake):
    lake.sql("""CREATE TABLE t (dt STRING, h INT, id INT, PRIMARY KEY (dt, h, id) NOT ENFORCED)
            PARTITIONED BY (dt, h) WITH ('snapshot.clean-empty-directories' = 'true');
        INSERT INTO t VALUES ('20200101', 10, 1), ('20200101', 11, 1), ('20200102', 10, 1),
            ('29990101', 10, 1), ('never', 10, 1)""")
    assert "no 'partition.expiration-time'" in lake.error("CALL sys.expire_partitions('t')")
    assert "MMM" in lake.error("CALL sys.expire_partitions('t', '1 d', 'yyyyMMMdd')")
    call = (
        "CALL sys.expire_partitions('default.t', '1 d', 'yyyyMMdd HH', '$dt $h', 'values-time', 2)"
    )
    assert lake.values(call) == [("dt=20200101, h=10",), ("dt=20200101, h=11",)]
    by_update = "CALL sys.expire_partitions('t', '1 h', '', '', 'update-time')"
    assert lake.values(by_update) == [("No expired partitions.",)]
    lake.sql("""ALTER TABLE t SET ('partition.expiration-time' = '1 d',
            'partition.timestamp-formatter' = 'yyyyMMdd');
        INSERT INTO t VALUES ('20200101', 10, 2)""")
    assert lake.values("SELECT COUNT(*) FROM t") == [(4,)]
    assert (
        "such as dt=never"
        in lake.sql(f"""
        INSERT INTO t /*+ OPTIONS('end-input.check-partition-expire' = 'true') */
        VALUES ('29990101', 10, 2); {EXPIRE}""").stderr
    )
    assert lake.values("SELECT DISTINCT dt FROM t ORDER BY dt") == [("29990101",), ("never",)]
    assert sorted(path.name for path in lake.table_path("t").glob("dt=*")) == [
        "dt=29990101",
        "dt=never",
    ]
    assert_no_orphans(lake)


def test_only_old_orphans_are_removed(lake):
    create(lake)
    root = lake.table_path("t")
    orphans = ["bucket-0/data-x.parquet", "manifest/manifest-x", "snapshot/.snapshot-9.x.tmp"]
    for name in [*orphans, "notes.txt", "silt/checkpoint-1", "snapshot/notes"]:
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text("12345")
    age(root)
    (root / "bucket-0/data-new.parquet").write_text("12345")
    before = files(lake)
    dry_run = "CALL sys.remove_orphan_files(`table` => 'default.*', dry_run => TRUE)"
    assert lake.values(dry_run) == [("3",), ("15",)]
    assert files(lake) == before
    assert lake.values("CALL sys.remove_orphan_files('t', '', FALSE, 5, 'local')")[0] == ("3",)
    assert files(lake) == before - set(orphans)


@pytest.mark.parametrize("damage", ["tag/tag-x", "manifest/*list*", "snapshot/snapshot-*"])
def test_no_orphan_is_removed_from_a_damaged_table(lake, damage):
    create(lake)
    lake.sql("CALL sys.create_tag('t', 'x', 1)")
    for path in lake.table_path("t").glob(damage):
        if damage.startswith("tag"):
            path.write_text("{")
        else:
            path.unlink()
    age(lake.path)
    before = files(lake)
    assert "no file of default.t was removed" in lake.error(ORPHANS)
    assert files(lake) == before


def test_the_files_of_a_running_write_are_no_orphans(lake):
    create(lake, 1, **{"write-buffer-size": "64 kb", "write-only": "true"})
    before = data_files(lake)
    digits = "(VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9))"
    sources = ", ".join(f"{digits} AS d{i} (n)" for i in range(9))
    number = " + ".join(f"d{i}.n * {10**i}" for i in range(9))
    endless = f"INSERT INTO t SELECT {number}, 1 FROM {sources}"
    running = Running("sql", "--warehouse", lake.path, "-e", endless)
    try:
        running.until(lambda: data_files(lake) - before, "a file in flight")
        running.process.send_signal(signal.SIGSTOP)
        os.waitpid(running.process.pid, os.WUNTRACED)
        assert lake.values(ORPHANS_NOW) == [("0",), ("0",)]
    finally:
        running.close()
    lake.sql(ORPHANS_NOW)
    assert data_files(lake) == before


def test_golden_tables_have_no_orphans_and_survive_expiry(golden, tmp_path):
    lake = Lake(tmp_path / "copy")
    shutil.copytree(golden / "1.3.1" / "warehouse", lake.path, copy_function=shutil.copyfile)
    for path in [lake.path, *lake.path.rglob("*")]:
        path.chmod(0o700)
    names = ["changelog_lookup", "deletion_vectors", "pk_partitioned", "schema_evolved", "tagged"]
    select = "".join(f"SELECT * FROM {name};" for name in names)
    expected = sorted(lake.values(select), key=repr)
    age(lake.path)
    everywhere = ORPHANS.replace(".t", ".*")
    assert lake.values(everywhere) == [("0",), ("0",)]
    lake.sql("".join(EXPIRE.replace("default.t", name) for name in names))
    assert lake.values(everywhere) == [("0",), ("0",)]
    assert sorted(lake.values(select), key=repr) == expected


def synced(source):
    source.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 1)")
    assert "copying" in source.sync()
    return f"{source.name}.t"


def test_a_sync_resumes_after_maintenance_and_replays_after_a_rollback(source84, lake):
    table = synced(source84)
    lake.sql(f"CALL sys.create_tag('{table}', 'copied')")
    source84.execute("INSERT INTO t VALUES (2, 2)")
    source84.sync()
    lake.sql(f"CALL sys.compact('{table}');" + (EXPIRE + ORPHANS_NOW).replace("default.t", table))
    source84.execute("UPDATE t SET v = 3 WHERE id = 1")
    assert "copying" not in source84.sync()
    source84.assert_equal()
    lake.sql(f"CALL sys.rollback_to('{table}', 'copied')")
    assert source84.lake_values() == [(1, 1)]
    source84.sync()
    source84.assert_equal()


def test_a_running_sync_goes_on_through_maintenance_and_stops_at_a_rollback(source84, lake):
    table = synced(source84)
    lake.sql(f"CALL sys.create_tag('{table}', 'copied')")
    running = source84.start()
    for n in range(2, 8):
        source84.execute(f"INSERT INTO t VALUES ({n}, 0)", "UPDATE t SET v = v + 1")
        lake.sql(
            f"CALL sys.compact('{table}');" + (EXPIRE + ORPHANS_NOW).replace("default.t", table)
        )
    source84.await_equal(running)
    lake.sql(f"CALL sys.rollback_to('{table}', 'copied')")
    assert "was rolled back" in running.wait(1)
    source84.sync()
    source84.assert_equal()


def test_deleting_a_killed_syncs_consumer_keeps_its_position(source84, lake):
    table = synced(source84)
    running = source84.start()
    source84.execute("INSERT INTO t VALUES (2, 2)")
    source84.await_equal(running)
    running.kill()
    assert "cannot be moved" in lake.error(
        f"CALL sys.reset_consumer('{table}', 'silt-checkpoint', 1)"
    )
    lake.sql(
        f"CALL sys.compact('{table}'); CALL sys.reset_consumer('{table}', 'silt-checkpoint');"
        + EXPIRE.replace("default.t", table)
    )
    assert len(source84.snapshots()) == 1
    source84.execute("INSERT INTO t VALUES (3, 3)")
    assert "copying" not in source84.sync()
    source84.assert_equal()


def test_a_sync_expires_partitions_and_goes_on(source84):
    source84.execute(
        "CREATE TABLE t (dt CHAR(10), id INT, PRIMARY KEY (dt, id))",
        "INSERT INTO t VALUES ('2020-01-01', 1), ('2999-01-01', 1)",
    )
    arguments = ["--partition_keys", "dt", "--table_conf", "partition.expiration-time=1 d"]
    arguments += ["--table_conf", "partition.expiration-check-interval=0 s"]
    source84.action(*arguments)
    source84.execute("INSERT INTO t VALUES ('2020-01-01', 2), ('2999-01-02', 2)")
    assert "copying" not in source84.action(*arguments)
    assert source84.lake_values() == [("2999-01-01", 1), ("2999-01-02", 2)]


def test_an_idle_sync_tags_each_period(source84, lake):
    table = synced(source84)
    periods = {"tag.automatic-creation": "process-time", "tag.creation-period-duration": "200 ms"}
    lake.sql(f"ALTER TABLE {table} SET {options(periods).removeprefix('WITH')}")
    running = source84.start()
    started = source84.snapshots()[-1]["id"]

    def tagged_later():
        found = tags(lake, "t", source84.name)
        later = [name for name, snapshot in found.items() if snapshot > started]
        if found and not later:  # periods within one minute share a name
            lake.sql(f"CALL sys.delete_tag('{table}', '{','.join(found)}')")
        return later

    name = running.until(tagged_later, "the tag of a commit without rows")[0]
    running.stop()
    hint = f"/*+ OPTIONS('scan.tag-name' = '{name}') */"
    assert lake.values(f"SELECT * FROM {table} {hint}") == [(1, 1)]
