"""Real Flink, with Paimon's connector, shares tables with Silt."""

import collections
import contextlib
import json
import os
import signal
import types
from concurrent.futures import ThreadPoolExecutor

import pytest

from clusters import (
    assert_equal,
    assert_whole_states,
    assert_written,
    change_schema,
    open_accounts,
    query_during_a_sync,
    start_sync,
    under_load,
    written_types,
)
from harness import wait_for
from tools.flink import Flink
from tools.flink.paimon import paimon_jars

pytestmark = pytest.mark.xdist_group("flink")

QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx1g"]
OPTIONS = {
    "restart-strategy.type": "none",
    "execution.checkpointing.interval": "500ms",
    "table.exec.resource.default-parallelism": "1",
    "taskmanager.memory.network.min": "8mb",
    "taskmanager.memory.network.max": "8mb",
}


class Session(Flink):
    def begin(self, mode, lake):
        """A new session on the lake. Its catalog caches no table, and so sees new columns."""
        options = f"'type' = 'paimon', 'warehouse' = '{lake.path}', 'cache-enabled' = 'false'"
        catalog = [f"CREATE CATALOG lake WITH ({options})", "USE CATALOG lake"]
        self.script([f"SET 'execution.runtime-mode' = '{mode}'", *catalog])

    @contextlib.contextmanager
    def following(self, query, until):
        """Gives the future result of a streaming query."""
        with ThreadPoolExecutor(1) as thread:
            stream = thread.submit(self.run, query, until=until)
            try:
                yield stream
            finally:
                if not stream.done():
                    os.kill(self.pid, signal.SIGKILL)  # nothing else would end it

    @property
    def log(self):
        return self._log.read_text()

    def rows(self, statement):
        [result] = self.script([statement])
        return [dict(zip(result.names, row, strict=True)) for row in result.rows]


@pytest.fixture(scope="module")
def session():
    with Session(OPTIONS, paimon_jars(), [*QUICK_JVM, "-Dlog4j2.level=WARN"]) as session:
        yield session


@pytest.fixture
def flink(session, lake):
    session.begin("batch", lake)
    return session


def test_flink_sees_only_mysqls_states_during_a_sync(flink, source84):
    query_during_a_sync(flink, source84)


def fold(result, producer):
    """The rows that a changelog leaves. Each retraction must name a row that is there, in full."""
    rows, kinds = collections.Counter(), set()
    for kind, (origin, *values) in zip(result.kinds, result.rows, strict=True):
        if origin == producer:
            kinds.add(kind)
            rows[tuple(values)] += 1 if kind.startswith("+") else -1
            assert rows[tuple(values)] in (0, 1), (producer, kind, values)
    assert kinds == {"+I", "-U", "+U", "-D"}
    return [dict(zip(result.names[1:], row, strict=True)) for row in rows.elements()]


def test_the_changelogs_that_flink_follows_add_up_to_mysql(session, source84, lake):
    """One job follows three copies of a table, each with another changelog producer."""
    source, producers = source84, ["none", "input", "lookup"]
    hint = "'consumer-id' = 'flink', 'consumer.expiration-time' = '1 d', "
    hint += "'continuous.discovery-interval' = '200 ms'"
    query = " UNION ALL ".join(
        f"SELECT CAST('{p}' AS STRING) AS origin, * FROM `{p}`.t /*+ OPTIONS({hint}) */"
        for p in producers
    )

    def await_flink():
        latest = {p: lake.snapshots("t", p)[-1]["id"] for p in producers}

        def is_past(producer):
            assert not stream.done(), stream.result().error
            file = lake.table_path("t", producer) / "consumer" / "consumer-flink"
            text = file.exists() and file.read_text()  # Java empties it before it writes
            return text and json.loads(text)["nextSnapshot"] > latest[producer]

        wait_for(lambda: all(map(is_past, producers)), "Flink to catch up", timeout=120)

    open_accounts(source)
    syncs = [start_sync(source, f"changelog-producer={p}", database=p) for p in producers]
    session.begin("streaming", lake)
    with session.following(query, until="the end") as stream:
        await_flink()
        with under_load(source):
            assert_whole_states(lake, "`none`.t", 3)
            change_schema(source)
            assert_whole_states(lake, "`none`.t", 3)
            await_flink()
        source.execute(
            "ALTER TABLE t DROP COLUMN tier",
            "CREATE TABLE _t_gho LIKE t",
            "INSERT INTO _t_gho SELECT * FROM t WHERE id % 7",
            "UPDATE _t_gho SET name = 'swapped' WHERE id % 2",
            "RENAME TABLE t TO _t_del, _t_gho TO t",
        )
        for producer, running in zip(producers, syncs, strict=True):
            running.stop()
            source.sync("--partition-keys", "region", "--database", producer)
        await_flink()
        lake.sql("INSERT INTO `none`.t (id, region, name) VALUES (0, 'e', 'the end')")
        result = stream.result(timeout=60)
    assert result.error is None
    del result.rows[-1], result.kinds[-1]
    for producer in producers:
        assert_equal(types.SimpleNamespace(rows=lambda _, p=producer: fold(result, p)), source)


def test_silt_reads_what_flink_writes(flink, lake):
    columns, values, nulls = written_types("flink")
    nested = {"numbers": "ARRAY<INT>", "counts": "MAP<STRING, INT>", "pair": "ROW<a INT, b STRING>"}
    columns += "".join(f", {name} {kind}" for name, kind in nested.items())
    values += ", ARRAY[1, CAST(NULL AS INT)], MAP['a', 1], ROW(1, 'x')"
    nulls += "".join(f", CAST(NULL AS {kind})" for kind in nested.values())
    key = "PRIMARY KEY (p, id) NOT ENFORCED"
    shapes = {
        "growing": f", {key}) PARTITIONED BY (p)",
        "fixed": f", {key}) PARTITIONED BY (p) WITH ('bucket' = '2', 'file.format' = 'orc')",
        "appended": ") PARTITIONED BY (p)",
    }
    rows = [(("a/b", "北")[i % 2], i, i) for i in range(20)]
    listed = ", ".join(map(str, rows))
    inserts = "".join(f"INSERT INTO {table} VALUES {listed};" for table in shapes)
    flink.script(
        [
            f"CREATE TABLE typed (id INT, {columns})",
            *(f"CREATE TABLE {t} (p STRING, id INT, n INT{rest}" for t, rest in shapes.items()),
            f"""EXECUTE STATEMENT SET BEGIN {inserts}
                INSERT INTO typed VALUES (1, {values}), (2, {nulls}); END""",
            "UPDATE growing SET n = -n WHERE id < 5",
            "DELETE FROM fixed WHERE n > 14",
            "INSERT OVERWRITE appended PARTITION (p = '北') VALUES (99, 0)",
        ]
    )
    assert_written(lake, "typed")
    assert lake.values("SELECT * FROM growing ORDER BY id") == [
        (p, i, -n if i < 5 else n) for p, i, n in rows
    ]
    assert lake.values("SELECT * FROM fixed ORDER BY id") == rows[:15]
    assert lake.values("SELECT * FROM appended ORDER BY id") == [*rows[::2], ("北", 99, 0)]


def test_a_flink_job_compacts_a_write_only_table_during_its_sync(session, source84, lake):
    source = source84

    def compactions():
        return [snapshot for snapshot in source.snapshots() if snapshot["commitKind"] == "COMPACT"]

    def await_compaction():
        count = len(compactions())
        try:
            running.until(lambda: len(compactions()) > count, "Flink's compaction")
        except AssertionError as error:
            raise AssertionError(f"{error}\n{session.log}") from None

    def submit_job():
        options = "continuous.discovery-interval=200ms,sink.parallelism=1,commit.max-retries=100"
        session.rows(f"CALL sys.compact(`table` => '{source.name}.t', options => '{options}')")

    def await_job_end(schema):
        """Paimon 2.0 fails the job at a file of a newer schema, whose columns it would lose."""
        message = f"larger than the base schema id {schema}"
        running.until(lambda: message in session.log, "the job to fail")

    open_accounts(source)
    session.begin("streaming", lake)
    with under_load(source):
        running = start_sync(source, "write-only=true")
        submit_job()
        await_compaction()
        running.kill()
        running = start_sync(source, "write-only=true")
        await_compaction()
        assert_whole_states(lake, source.lake_name("t"), 2)
        change_schema(source)
        await_job_end(schema=0)
        submit_job()
        await_compaction()
        await_compaction()
        source.verify()
        source.execute("ALTER TABLE t DROP COLUMN tier")
        await_job_end(schema=1)
    source.await_equal(running)
    assert "copying" not in running.log and "again" not in running.stop()
    assert source.verify()[0].startswith("t: equal")
    session.begin("batch", lake)
    assert_equal(session, source)
    assert not any(snapshot.get("properties") for snapshot in compactions())  # none is Silt's
