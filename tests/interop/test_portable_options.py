"""Silt stores no options with which Java would not open the table."""

import pytest

from every_type import create
from maintenance import options
from peers import JavaError

LOOKUP = {"changelog-producer": "lookup"}
CASES = [
    (True, {"changelog.num-retained.max": "1"}),
    (True, {"full-compaction.delta-commits": "2"} | LOOKUP),
    (False, {"full-compaction.delta-commits": "2"}),
    (True, {"streaming-read-overwrite": "true"} | LOOKUP),
    (False, {"streaming-read-overwrite": "true"}),
    (True, {"sequence.field": "s,s"}),
    (True, {"record-level.time-field": "s"}),
    (True, {"manifest-sort.enabled": "true"}),
]


@pytest.mark.parametrize(("has_key", "given"), CASES)
def test_both_refuse(lake, current_java, has_key, given):
    with pytest.raises(JavaError):
        create(current_java, lake, "j", {"s": ("STRING", [])}, given, key=["id"] * has_key)
    table = f"CREATE TABLE t (id INT {'PRIMARY KEY NOT ENFORCED' * has_key}, s STRING)"
    clause = options(given)
    for script in (
        f"{table} {clause}",
        f"{table}; ALTER TABLE t SET {clause.removeprefix('WITH')}",
    ):
        message = lake.error(script)
        assert "Java Paimon would not open" in message
        assert next(iter(given)) in message


def test_such_a_table_from_an_older_release_is_still_usable(lake, oldest_java):
    create(oldest_java, lake, "t", {}, CASES[1][1])
    script = "ALTER TABLE t ADD n INT; INSERT INTO t VALUES (1, 2); SELECT * FROM t"
    assert lake.values(script) == [(1, 2)]
