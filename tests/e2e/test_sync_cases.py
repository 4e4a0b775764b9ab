"""The ways in which syncs go wrong in the field: see cdc_cases/README.md."""

import re
from pathlib import Path

import pytest

CASES = sorted(path.stem for path in (Path(__file__).parent / "cdc_cases").glob("*.sql"))

# The binlog cannot express these. All the others must get by without the repair, which would
# otherwise hide a fault in decoding or in following DDL.
READ_AGAIN = {
    "foreign-key-cascade",
    "ghost-table-swap",
    "row-image-minimal",
    "truncate",
}


def read_case(name, source):
    text = (Path(__file__).parent / "cdc_cases" / f"{name}.sql").read_text()
    needs = re.search(r"^-- needs: mysql>=(.*)", text, re.MULTILINE)
    if needs and (source.server.is_mariadb or source.server.version < needs[1][:3]):
        pytest.skip(f"needs MySQL {needs[1]}")
    shards = re.search(r"^-- tables: (.*)", text, re.MULTILINE)
    return *text.split("-- @stream\n"), shards and shards[1]


@pytest.mark.parametrize("live", [True, False], ids=["live", "restarted"])
@pytest.mark.parametrize("name", CASES)
def test_the_lake_equals_mysql(source, name, live):
    before, after, shards = read_case(name, source)
    flags = ["--tables", shards, "--into", "t"] if shards else ["--tables", "t"]
    source.script(before)
    if live:
        running = source.start(*flags)
        source.script(after)
        source.await_equal(running, shards=shards)
        log = running.stop()
    else:
        source.sync(*flags)
        source.script(after)
        log = source.sync(*flags)
        source.assert_equal(shards=shards)
    assert bool(re.search("reading .* again", log)) == (name in READ_AGAIN), log
    if name == "zero-dates":
        assert "'required' holds dates that are not on the calendar" in log
    if name == "foreign-key-cascade":
        assert "(t_owner, t_reviewer) are not in the binlog" in log
