"""The pieces of work that are interrupted. Each has a setup, which is safe, and one action."""

from collections import Counter
from dataclasses import dataclass

from power.views import check_changelog, check_whole, run_each, script_for, state
from shell_harness import Piped
from stream_harness import datagen


@dataclass
class Script:
    text: str

    def __call__(self, root, silt):
        """Whether it succeeded."""
        done = silt("sql", stdin=script_for(root, self.text))
        self.log = done.stderr
        return done.returncode == 0


class Statement:
    """One statement in batch mode. `sequels` are what another process may do next."""

    is_job = False
    fails_every = 1  # calls

    def __init__(self, setup, action, *sequels, repeats=False, may_leave_gap=False):
        self.setup, self.act = Script(setup), Script(action)
        self.successors = [Script(sequel) for sequel in sequels]
        self.repeats, self.may_leave_gap = repeats, may_leave_gap

    def prepare(self, root, silt):
        assert not self.setup.text or self.setup(root, silt), self.setup.log

    def check_kept(self, view, outcome):
        """A sequel, like a job, answers only for its rows and its schema."""
        parts = 2 if self.is_job or outcome.also_allowed else None
        ours, promised = (
            {name: each[:parts] for name, each in state(v).items()}
            for v in (view, outcome.promised)
        )
        assert ours == promised, f"{promised} was acknowledged, but there is {ours}"

    def check_midway(self, view, known):
        """Each table is at a commit, and has no tag or consumer that it never had."""
        if state(view) in map(state, known):
            return
        assert any(view.keys() == other.keys() for other in known), "a table has come or gone"
        for name, table in view.items():
            others = [other[name] for other in known if name in other]
            allowed = [rows for each in others for rows in (each.rows, *each.snapshots.values())]
            assert table.rows in allowed, f"{name} has rows that it never had: {table.rows}"
            for tag, rows in table.tags.items():
                assert rows in [each.tags.get(tag) for each in others], f"the tag {tag} is wrong"
            assert table.consumers in [each.consumers for each in others]

    def is_unfinished(self, view, after):
        return self.repeats or state(view) != state(after)

    def resume(self, roots, silt):
        """An error or None for each."""
        answers = run_each([(root, [self.act.text]) for root in roots], silt)
        return [answer if isinstance(answer, str) else None for answer in answers]

    def check_end(self, view, after):
        check_whole(view)
        assert state(view) == state(after), "the end is not the usual one"
        for name, table in after.items():
            if table.changes:
                assert view[name].changelog == table.changelog, "the changelog is not the usual one"
            if self.repeats:
                assert view[name].files.keys() == table.files.keys(), "the snapshots are others"


class Job(Statement):
    """It commits as often as its timing has it, and resumes by itself. The first two columns of its
    key tables are a key and a value."""

    is_job = True

    def is_unfinished(self, view, after):
        return True

    def check_midway(self, view, known):
        for name, table in view.items():
            if table.schema.get("primaryKeys"):
                check_changelog(table)
            else:
                assert not Counter(table.rows) - Counter(known[1][name].rows), "a row is doubled"

    def check_end(self, view, after):
        check_whole(view)
        self.check_midway(view, [None, after])
        assert state(view) == state(after), "the end is not the usual one"


class StreamingJob(Job):
    """Reads 40 numbers. With `was_stopped`, it starts from the state of an earlier run."""

    def __init__(self, setup, inserts, was_stopped=False, fails_every=1):
        def script(rate):
            options = {"fields.x.kind": "sequence", "fields.x.start": 1, "fields.x.end": 40}
            return f"""{datagen("numbers", "x BIGINT", **options, **{"rows-per-second": rate})}
                SET 'execution.runtime-mode' = 'streaming'; SET 'pipeline.name' = 'job';
                SET 'execution.checkpointing.interval' = '10 ms'; SET 'table.dml-sync' = 'true';
                EXECUTE STATEMENT SET BEGIN {inserts}; END;
                DROP TEMPORARY TABLE numbers"""

        super().__init__(setup, script(10**9 if was_stopped else 300))
        self.slow = script(1) if was_stopped else None
        self.fails_every = fails_every
        self.hurried = Script(script(10**9))
        self.successors = [self.hurried]

    def prepare(self, root, silt):
        super().prepare(root, silt)
        if self.slow:
            with Piped("-e", script_for(root, self.slow), env=silt.env) as job:
                job.until(lambda: list(root.glob("lake/*/*/snapshot/snapshot-2")), "a checkpoint")

    def resume(self, roots, silt):
        answers = run_each([(root, [self.hurried.text]) for root in roots], silt)
        return [answer if isinstance(answer, str) else None for answer in answers]


class Sync(Job):
    """`silt sync --once` after MySQL has had `changes`. The binlog stays, so every outcome can
    resume from the one server. Without `changes` it is the first run."""

    SETUP = """CREATE TABLE t (id INT PRIMARY KEY, v INT NOT NULL, w INT);
               INSERT INTO t VALUES (1, 10, 1), (2, 20, 2), (3, 30, 3), (4, 40, 4);"""

    def __init__(self, changes="", *flags, rereads=False, producer="input", fails_every=1):
        super().__init__("", "")
        self.changes, self.rereads, self.fails_every = changes, rereads, fails_every
        self.flags = [*flags, "--table-conf", f"changelog-producer={producer}"]
        self.act, self.successors, self.source = self.sync, [self.sync], None

    def run(self, root, silt):
        url, lake = self.source.url, root / "lake"
        return silt("sync", url, lake, "--once", *self.flags)

    def sync(self, root, silt):
        return self.run(root, silt).returncode == 0

    def prepare(self, root, silt):
        self.source.script(self.SETUP)
        if self.changes:
            assert self.sync(root, silt)
            self.source.script(self.changes)
        if self.rereads:
            assert silt("reread", root / "lake", f"{self.source.name}.t").returncode == 0
        self.expected = sorted(
            (str(a), str(b)) for a, b in self.source.execute("SELECT id, v FROM t")
        )

    def resume(self, roots, silt):
        runs = [self.run(root, silt) for root in roots]
        return [done.stderr if done.returncode else None for done in runs]

    def check_midway(self, view, known):
        for table in view.values():
            if "changelog-producer=input" in self.flags:
                check_changelog(table)

    def check_end(self, view, after):
        check_whole(view)
        self.check_midway(view, None)
        ours, usual = view["t"], after["t"]
        assert sorted((str(row[0][1]), str(row[1][1])) for row in ours.rows) == self.expected
        assert ours.rows == usual.rows
        assert not ours.changelog - usual.changelog, f"{ours.changelog - usual.changelog} is extra"
        # A cut between a new schema and its commit brings a re-read, which skips states between.
        if "ADD x" not in self.changes:
            assert ours.changelog == usual.changelog, "the changelog lacks a change"


class Request(Statement):
    """`silt reread`, whose request waits in the warehouse."""

    def __init__(self, sync):
        super().__init__("", "")
        self.sync, self.act = sync, self.ask

    def prepare(self, root, silt):
        self.sync.source = self.source
        self.sync.prepare(root, silt)
        assert self.sync.act(root, silt)

    def ask(self, root, silt):
        table = f"{self.source.name}.t"
        return silt("reread", root / "lake", table).returncode == 0


def table(options="", partition=""):
    return f"""CREATE TABLE t (id INT, v INT, p INT, PRIMARY KEY (id, p) NOT ENFORCED) {partition}
        WITH ('changelog-producer' = 'input', {options or "'bucket' = '1'"});"""


def insert(*ids, v=0, into="INTO t (id, v, p)"):
    return f"INSERT {into} VALUES {', '.join(f'({n}, {v}, {n % 2})' for n in ids)};"


def to_files(*ids, how="INTO"):
    return f"INSERT {how} files VALUES {', '.join(f'({n}, {n % 2})' for n in ids)};"


def call(procedure, arguments=""):
    return f"CALL sys.{procedure}(`table` => 'default.t'{arguments and ', '}{arguments});"


TWO = table() + insert(1, 2) + insert(2, 3, v=1)
FOUR = TWO + call("compact") + insert(4)
MORE, ORPHANS = insert(9), call("remove_orphan_files")
EXPIRE = call("expire_snapshots", "retain_max => 1, retain_min => 1")
TAG = call("create_tag", "tag => 'old', snapshot_id => 1")
KEEP_TWO = "'bucket' = '1', 'snapshot.num-retained.min' = '1', 'snapshot.num-retained.max' = '2'"
COUNTS = """CREATE TABLE counts (k BIGINT PRIMARY KEY NOT ENFORCED, n BIGINT, size INT)
            WITH ('bucket' = '1', 'changelog-producer' = 'input');"""
# Large values soon outdate the files of state, which are then replaced.
COUNT = """INSERT INTO counts SELECT x % 2, COUNT(*),
           CHAR_LENGTH(MAX(LPAD(CAST(x AS STRING), 9000, '0'))) FROM numbers GROUP BY x % 2"""
DML = """INSERT INTO t (id, v) VALUES (5, 50); UPDATE t SET v = v + 1 WHERE id < 3;
         DELETE FROM t WHERE id = 3;"""

# A story whose calls are mostly those of another fails only every fifth of them.
STATEMENTS = {
    "create": Statement("", table(), MORE),
    "first write": Statement(table(partition="PARTITIONED BY (p)"), insert(1, 2), MORE),
    "commit": Statement(TWO, insert(3, 4, v=2), MORE, EXPIRE),
    "dynamic buckets": Statement(table("'bucket' = '-1'"), insert(1, 2), MORE),
    "deletion vectors": Statement(
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v INT, p INT)"
        " WITH ('bucket' = '1', 'deletion-vectors.enabled' = 'true');" + insert(1, 2, 3),
        "DELETE FROM t WHERE id = 2;",
        MORE,
    ),
    "overwrite": Statement(TWO, insert(7, into="OVERWRITE t"), MORE),
    "compaction": Statement(TWO, call("compact"), EXPIRE, repeats=True),
    "schema change": Statement(TWO, "ALTER TABLE t ADD w INT", MORE, "ALTER TABLE t ADD x INT"),
    "rename": Statement(TWO, "ALTER TABLE t RENAME TO u", insert(9, into="INTO u")),
    "drop": Statement(table() + insert(1), "DROP TABLE t", table()),
    "expiry": Statement(FOUR, EXPIRE, MORE, EXPIRE, ORPHANS, repeats=True),
    "expiry with a commit": Statement(
        table(KEEP_TWO + ", 'changelog.num-retained.max' = '3', 'changelog.num-retained.min' = '1'")
        + insert(1)
        + insert(2)
        + insert(3),
        insert(4),
        MORE,
        ORPHANS,
    ),
    "tag": Statement(TWO + call("compact"), TAG, EXPIRE),
    "tag removal": Statement(FOUR + TAG + EXPIRE, call("delete_tag", "tag => 'old'"), ORPHANS),
    "consumer": Statement(TWO, call("reset_consumer", "consumer_id => 'c', next_snapshot_id => 1")),
    "consumer removal": Statement(
        TWO + call("reset_consumer", "consumer_id => 'c', next_snapshot_id => 1"),
        call("reset_consumer", "consumer_id => 'c'"),
    ),
    "rollback": Statement(
        FOUR + call("create_tag", "tag => 'new'"),
        call("rollback_to", "snapshot_id => 1"),
        MORE,
        ORPHANS,
        repeats=True,
    ),
    "rollback to a tag": Statement(
        FOUR.replace("'input'", "'none'") + TAG + EXPIRE + insert(5),
        call("rollback_to", "tag => 'old'"),
        MORE,
        repeats=True,
        may_leave_gap=True,
    ),
    "files": Statement(to_files(1), to_files(2, 3)),
    "files overwritten": Statement(to_files(1, 2), to_files(3, 4, how="OVERWRITE")),
    "job with state": StreamingJob(COUNTS, COUNT, fails_every=5),
    "job that resumes": StreamingJob(COUNTS, COUNT, was_stopped=True),
    "job that appends": StreamingJob(
        "CREATE TABLE t (x BIGINT)", "INSERT INTO t TABLE numbers", fails_every=5
    ),
    "job into files": StreamingJob(
        "", "INSERT INTO files SELECT x, CAST(x % 2 AS INT) FROM numbers"
    ),
}

SYNCS = {
    "first copy": Sync(fails_every=5),
    "saved copy": Sync(
        "", "--interval=2ms", "--copy-rate=40", "--copy-threads=1", producer="none", fails_every=5
    ),
    "checkpoint": Sync(DML),
    "request": Request(Sync()),
    "new column": Sync(
        DML + "ALTER TABLE t ADD x INT DEFAULT 7; UPDATE t SET v = 0 WHERE id = 4;", fails_every=5
    ),
    "re-read": Sync("SET sql_log_bin = 0;" + DML, rereads=True),
    "truncate": Sync("TRUNCATE t; INSERT INTO t VALUES (1, 11, 1), (6, 60, 6);", fails_every=5),
    "key change": Sync("ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (id, v);", fails_every=5),
}
