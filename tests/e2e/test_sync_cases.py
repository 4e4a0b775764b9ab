"""The ways in which syncs go wrong in the field: see cdc_cases/README.md."""

import re
from pathlib import Path

import pytest

CASES = sorted(path.stem for path in (Path(__file__).parent / "cdc_cases").glob("*.sql"))

# These end differently from MySQL, as their `expect:` lines allow, and have tests of their own.
NOT_EQUAL = {"foreign-key-cascade", "no-primary-key"}

# The binlog cannot express these. All the others must get by without the repair, which would
# otherwise hide a fault in decoding or in following DDL.
READ_AGAIN = {"add-column-default", "ghost-table-swap", "row-image-minimal", "truncate"}


def halves(name, source):
    text = (Path(__file__).parent / "cdc_cases" / f"{name}.sql").read_text()
    if re.search(r"^-- needs: mysql>=8", text, re.MULTILINE) and source.server.version == "5.7":
        pytest.skip("needs MySQL 8")
    return text.split("-- @stream\n")


@pytest.mark.parametrize("live", [True, False], ids=["live", "restarted"])
@pytest.mark.parametrize("name", [name for name in CASES if name not in NOT_EQUAL])
def test_the_lake_equals_mysql(source, name, live):
    before, after = halves(name, source)
    source.script(before)
    if live:
        running = source.start("--tables", "t")
        source.script(after)
        source.await_equal(running)
        log = running.stop()
    else:
        source.sync("--tables", "t")
        source.script(after)
        log = source.sync("--tables", "t")
        source.assert_equal()
    assert ("again" in log) == (name in READ_AGAIN), log
    if name == "zero-dates":
        assert "'required' holds dates that are not on the calendar" in log


def test_cascades_are_warned_of_by_name(source):
    source.script(halves("foreign-key-cascade", source)[0])
    assert "(t_owner, t_reviewer) are not in the binlog" in source.sync()


def test_a_table_without_a_key_is_refused_before_anything_is_written(source):
    source.script(halves("no-primary-key", source)[0])
    assert f"{source.name}.t: it has no primary key" in source.sync(status=1)
    assert not source.lake.path.exists()
