"""ALTER TABLE."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Lake


def schemas(lake, table="t"):
    files = (lake.table_path(table) / "schema").glob("schema-*")
    return sorted((json.loads(file.read_text()) for file in files), key=lambda s: s["id"])


def test_old_rows_follow_their_columns(lake):
    assert lake.rows("""
        CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, a INT NOT NULL, b STRING, c STRING);
        INSERT INTO t VALUES (1, 10, 'b', 'c');
        ALTER TABLE t ADD (x INT FIRST, y DATE COMMENT 'why' AFTER x);
        ALTER TABLE t DROP (b, x); ALTER TABLE t RENAME c TO b; ALTER TABLE t ADD COLUMN c STRING;
        ALTER TABLE t MODIFY (a BIGINT AFTER c, id INT COMMENT 'the key' FIRST, y TIMESTAMP(0));
        INSERT INTO t VALUES (2, '2024-01-01 01:02:03', 'b2', 'c2', NULL);
        SELECT * FROM t ORDER BY id
    """) == [
        {"id": 1, "y": None, "b": "c", "c": None, "a": 10},
        {"id": 2, "y": "2024-01-01 01:02:03", "b": "b2", "c": "c2", "a": None},
    ]
    assert len(schemas(lake)) == 6
    assert schemas(lake)[-1]["fields"] == [
        {"id": 0, "name": "id", "type": "INT NOT NULL", "description": "the key"},
        {"id": 5, "name": "y", "type": "TIMESTAMP(0)", "description": "why"},
        {"id": 3, "name": "b", "type": "STRING"},
        {"id": 6, "name": "c", "type": "STRING"},
        {"id": 1, "name": "a", "type": "BIGINT"},
    ]


def test_options_and_the_comment_are_set_and_reset(lake):
    lake.sql("""CREATE TABLE t (a INT) WITH ('write-only' = 'true', 'file.compression' = 'lz4');
        ALTER TABLE t SET ('comment' = 'hello', 'write-only' = 'false', 'bucket' = '2',
            'bucket-key' = 'a');
        ALTER TABLE t RESET ('file.compression', 'comment')""")
    _, first, second = schemas(lake)
    assert (first["comment"], second.get("comment")) == ("hello", None)
    assert second["options"] == {"write-only": "false", "bucket": "2", "bucket-key": "a"}


def test_options_follow_a_renamed_column(lake):
    lake.sql("""CREATE TABLE t (k INT PRIMARY KEY NOT ENFORCED, s INT, ss INT) WITH (
            'bucket' = '2', 'bucket-key' = 'k', 'sequence.field' = 'ss, s',
            'fields.s.stats-mode' = 'none', 'fields.ss.stats-mode' = 'full');
        ALTER TABLE t RENAME k TO id; ALTER TABLE t RENAME s TO `the version`""")
    assert schemas(lake)[-1]["primaryKeys"] == ["id"]
    assert schemas(lake)[-1]["options"] == {
        "bucket": "2",
        "bucket-key": "id",
        "sequence.field": "ss,the version",
        "fields.the version.stats-mode": "none",
        "fields.ss.stats-mode": "full",
    }


def test_a_table_without_data_takes_any_type_and_engine(lake):
    assert lake.values("""
        CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, a BIGINT, at TIME(0));
        ALTER TABLE t MODIFY (a TINYINT, at TIME(3));
        ALTER TABLE t SET ('merge-engine' = 'partial-update', 'bucket' = '2');
        INSERT INTO t VALUES (1, 1, '01:02:03.456'); SELECT * FROM t
    """) == [(1, 1, "01:02:03.456")]


def test_a_misspelt_option_gets_a_suggestion_wherever_it_is_given(lake):
    warnings = lake.sql("""
        CREATE TABLE t (a INT) WITH ('write-onyl' = 'true');
        ALTER TABLE t SET ('snapshot.time-retain' = '1 d', 'file.compression' = 'lz4');
        ALTER TABLE t RESET ('file.compresion');
        INSERT INTO t /*+ OPTIONS('target-filesize' = '1 mb') */ VALUES (1)""").stderr
    for right in ["write-only", "snapshot.time-retained", "file.compression", "target-file-size"]:
        assert warnings.count(f"did you mean '{right}'?") == 1


def test_if_exists_excuses_only_a_missing_table(lake):
    lake.sql("""ALTER TABLE IF EXISTS t ADD a INT; ALTER TABLE IF EXISTS no.t RENAME TO u;
        ALTER TABLE IF EXISTS t DROP PARTITION (a = 1); CREATE TABLE t (a INT)""")
    assert "no column 'b'" in lake.error("ALTER TABLE IF EXISTS t DROP b")


def test_no_change_is_lost_when_processes_alter_at_once(lake):
    lake.sql("CREATE TABLE t (a INT)")
    scripts = [";".join(f"ALTER TABLE t ADD c{i}_{j} INT" for j in range(5)) for i in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lake.sql, scripts))
    assert [field["id"] for field in schemas(lake)[-1]["fields"]] == list(range(16))


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("filled"))
    lake.sql("""
        CREATE TABLE t (p INT, id INT, seq INT, n BIGINT, d DECIMAL(5, 2), c CHAR(2), v VARCHAR(2),
            at TIMESTAMP(3), r ROW<name VARCHAR(1), b INT>, m MAP<INT, INT>,
            PRIMARY KEY (p, id) NOT ENFORCED
        ) PARTITIONED BY (p) WITH ('bucket' = '2', 'sequence.field' = 'seq',
            'ignore-delete' = 'true', 'fields.n.stats-mode' = 'full');
        INSERT INTO t (p, id, v, r) VALUES (1, 1, 'too long', ('too long', 1));
        CREATE TABLE log (k INT, p INT) PARTITIONED BY (p)
            WITH ('bucket' = '2', 'bucket-key' = 'k');
        INSERT INTO log VALUES (1, 1);
        CREATE TABLE one (a INT); INSERT INTO one VALUES (1)""")
    return lake


LOSES = "could lose or alter stored values"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("t ADD (x INT, n INT)", "there is already a column 'n'"),
        ("t ADD x INT NOT NULL", "must be nullable"),
        ("t ADD x INT AFTER sqe", "did you mean 'seq'?"),
        ("t ADD _VALUE_KIND INT", "reserves the column name"),
        ("t DROP id", "cannot drop the primary key column"),
        ("t DROP seq", "the option 'sequence.field' names it"),
        ("t DROP n", "the option 'fields.n.stats-mode' names it"),
        ("log DROP k", "the option 'bucket-key' names it"),
        ("one DROP a", "at least one column"),
        ("t RENAME p TO q", "cannot rename the partition column"),
        ("t RENAME c TO v", "there is already a column 'v'"),
        ("t RENAME seq TO `a,b`", "'sequence.field' could not name the column 'a,b'"),
        ("t RENAME n TO `a.b`", "'fields.n.stats-mode' could not name the column 'a.b'"),
        ("t MODIFY id BIGINT", "change the type of the primary key column"),
        ("log MODIFY p BIGINT", "change the type of the partition column"),
        ("log MODIFY k BIGINT", "'bucket-key' depends on its type"),
        ("t MODIFY seq STRING", "'sequence.field' depends on its type"),
        ("t MODIFY n BIGINT NOT NULL", "cannot become NOT NULL"),
        ("t MODIFY n BIGINT AFTER n", "cannot follow itself"),
        ("t MODIFY n DATE", "BIGINT cannot change to DATE"),
        ("t MODIFY n INT", LOSES),
        ("t MODIFY n DOUBLE", LOSES),
        ("t MODIFY n DECIMAL(18, 0)", LOSES),
        ("one MODIFY a FLOAT", LOSES),
        ("t MODIFY d DECIMAL(5, 3)", LOSES),
        ("t MODIFY c CHAR(3)", "use VARCHAR"),
        ("t MODIFY v VARCHAR(1)", LOSES),
        ("t MODIFY v INT", LOSES),
        ("t MODIFY v VARCHAR(7)", "holds a value that VARCHAR(7) would cut short"),
        ("t MODIFY at TIMESTAMP(0)", LOSES),
        ("t MODIFY at TIMESTAMP_LTZ(3)", LOSES),
        ("t MODIFY r ROW<name VARCHAR(7), b INT>", "would cut short"),
        ("t MODIFY r ROW<nmae VARCHAR(1), b INT>", "'name' would be dropped with its values"),
        ("t MODIFY r ROW<b INT, name VARCHAR(1)>", "cannot change places"),
        ("t MODIFY r ROW<name STRING, b SMALLINT>", "field 'b': INT cannot change to SMALLINT"),
        ("t MODIFY m MAP<BIGINT, INT>", "keys of a MAP"),
        ("t SET ('bucket' = '-1')", "from 2 to -1"),
        ("t RESET ('bucket')", "from 2 to -1"),
        ("one SET ('bucket' = '2', 'bucket-key' = 'a')", "from -1 to 2"),
        ("t SET ('merge-engine' = 'first-row')", "'merge-engine' cannot change"),
        ("t SET ('deletion-vectors.enabled' = 'true')", "cannot change"),
        ("t SET ('rowkind.field' = 'v')", "cannot change"),
        ("t SET ('ignore-delete' = 'false')", "from true to false"),
        ("t SET ('primary-key' = 'id')", "cannot change"),
        ("t SET ('path' = '/elsewhere')", "RENAME TO"),
        ("t SET ('sequence.field' = 'sqe')", "did you mean 'seq'?"),
        ("t SET ('fields.x.stats-mode' = 'none')", "there is no column 'x'"),
        ("t SET ('write-only' = 'perhaps')", "perhaps"),
        ("t SET ('write-only' = 'true', 'write-only' = 'false')", "given twice"),
        ("`t$files` ADD x INT", "system table"),
    ],
)
def test_a_refused_change_says_why_and_stores_nothing(filled, change, message):
    assert message in filled.error(f"ALTER TABLE {change}")
    assert {file.name for file in filled.path.glob("*/*/schema/*")} == {"schema-0"}


def test_what_borders_on_those_changes_is_allowed(filled, lake):
    shutil.copytree(filled.path, lake.path)
    assert lake.values("""
        ALTER TABLE t MODIFY (v VARCHAR(8), seq BIGINT, r ROW<name VARCHAR(8)>);
        ALTER TABLE t SET ('bucket' = '4', 'deletion-vectors.enabled' = 'false');
        ALTER TABLE t RESET ('sequence.field'); ALTER TABLE t DROP seq;
        ALTER TABLE log MODIFY (p INT COMMENT 'a partition' FIRST);
        SELECT v, r FROM t; SELECT * FROM log
    """) == [("too long", {"name": "too long"}), (1, 1)]


def test_flinks_computed_columns_and_watermark_stay_usable(lake):
    """In Flink the table is (a, twice AS b * 2, b, c, ts, seen AS my_clock()).

    Silt cannot compute `seen`, so it changes nothing of the declarations but their places.
    """
    stored = {
        "schema.1.name": "twice",
        "schema.1.expr": "`b` * 2",
        "schema.5.name": "seen",
        "schema.5.expr": "`my_clock`()",
        "schema.watermark.0.rowtime": "ts",
    }
    settings = ", ".join(f"'{key}' = '{value}'" for key, value in stored.items())
    lake.sql(f"CREATE TABLE t (a INT, b INT, c INT, ts TIMESTAMP(3)) WITH ({settings})")
    for change in ["DROP b", "RENAME ts TO t2", "RENAME a TO twice"]:
        assert "Flink's computed columns or watermarks" in lake.error(f"ALTER TABLE t {change}")
    assert "a column `seen` already" in lake.error("ALTER TABLE t ADD seen INT")
    for column, places in [("c", (1, 4)), ("a", (0, 3))]:
        lake.sql(f"ALTER TABLE t DROP {column}")
        options = schemas(lake)[-1]["options"]
        assert [options[f"schema.{place}.name"] for place in places] == ["twice", "seen"]
        assert sorted(options.values()) == sorted(stored.values())


@pytest.mark.parametrize(
    "option", ["'sequence.field' = 'n'", "'orc.timestamp-ltz.legacy.type' = 'false'"]
)
def test_an_option_that_reaches_stored_rows_gets_a_warning(lake, option):
    create, alter = "(id INT PRIMARY KEY NOT ENFORCED, n INT)", f"SET ({option})"
    assert lake.sql(f"CREATE TABLE fresh {create}; ALTER TABLE fresh {alter}").stderr == ""
    script = f"CREATE TABLE t {create}; INSERT INTO t VALUES (1, 1); ALTER TABLE t {alter}"
    assert "stored" in lake.sql(script).stderr
