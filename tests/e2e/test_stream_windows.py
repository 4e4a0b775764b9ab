"""Windows of time, and the watermarks that close them."""

import pytest

from stream_harness import STREAMING, datagen

TEN = "INTERVAL '10' SECOND"
COUNTS = """SELECT SECOND(window_start), SECOND(window_end), SUM(n) FROM TABLE({})
            GROUP BY window_start, window_end"""
TUMBLE = COUNTS.format(f"TUMBLE(TABLE events, DESCRIPTOR(t), {TEN})")


def events(name="events", kind="TIMESTAMP(3)"):
    return f"CREATE TABLE {name} (t {kind}, n INT, WATERMARK FOR t AS t - INTERVAL '2' SECOND);"


def add(*seconds, table="events"):
    rows = (f"(TIMESTAMP '2024-01-01 00:00:{second:06.3f}', {int(second)})" for second in seconds)
    return f"INSERT INTO {table} VALUES {', '.join(rows)}"


def test_a_window_is_given_once_when_the_watermark_passes_its_end(streams):
    streams.sql(events() + add(1, 11.998, 9.999))
    query = streams.start("SET 'consumer-id' = 'job';" + TUMBLE)
    streams.until_read(query, "events")
    assert query.changes == []
    streams.sql(add(3, 11.999))
    query.until_changes(("+I", 0, 10, 13))
    streams.sql(add(5, 40))
    query.until_changes(("+I", 0, 10, 13), ("+I", 10, 20, 22))
    assert "1 row so far came after a window had closed" in query.err


def test_open_windows_and_the_watermark_outlive_a_kill(streams):
    streams.sql(events() + "CREATE TABLE sums (a BIGINT, b BIGINT, n INT);" + add(1, 6, 13))
    hop = COUNTS.format(f"HOP(TABLE events, DESCRIPTOR(t), INTERVAL '5' SECOND, {TEN})")
    script = f"SET 'pipeline.name' = 'sums'; INSERT INTO sums {hop}"
    job = streams.start(script)
    streams.until_stored(job, "TABLE sums", (55, 5, 1), (0, 10, 7))
    job.process.kill()
    streams.sql(add(7, 18))
    job = streams.start(script)
    streams.until_stored(job, "TABLE sums", (55, 5, 1), (0, 10, 7), (5, 15, 26))


def test_windows_cascade(streams):
    streams.sql(events() + add(1, 12, 25, 45))
    inner = f"""SELECT window_time AS t, SUM(n) AS n FROM TUMBLE(TABLE events, DESCRIPTOR(t), {TEN})
                GROUP BY window_start, window_end, window_time"""
    outer = COUNTS.format(f"TUMBLE(({inner}), DESCRIPTOR(t), INTERVAL '20' SECOND)")
    streams.start(outer).until_changes(("+I", 0, 20, 13), ("+I", 20, 40, 25))


def test_a_silent_table_holds_windows_open_until_the_idle_timeout(streams):
    streams.sql(events("busy") + events("silent") + add(1, 30, table="busy"))
    view = "CREATE TEMPORARY VIEW events AS SELECT * FROM busy UNION ALL SELECT * FROM silent;"
    waiting = streams.start(view + TUMBLE)
    impatient = streams.start("SET 'table.exec.source.idle-timeout' = '50 ms';" + view + TUMBLE)
    impatient.until_changes(("+I", 0, 10, 1))
    streams.sql(add(2, 30, table="silent"))
    waiting.until_changes(("+I", 0, 10, 3))


def test_a_day_of_instants_is_the_sessions(streams):
    streams.sql(
        events(kind="TIMESTAMP_LTZ(3)")
        + """INSERT INTO events VALUES (TIMESTAMP '2024-01-01 15:59:59', 1),
             (TIMESTAMP '2024-01-01 16:00:02', 2)"""
    )
    query = streams.start("""SET 'table.local-time-zone' = 'Asia/Shanghai';
        SELECT TUMBLE_START(t, INTERVAL '1' DAY), SUM(n) FROM events
        GROUP BY TUMBLE(t, INTERVAL '1' DAY)""")
    query.until_changes(("+I", "2024-01-01 00:00:00.000", 1))


def test_windows_of_the_clock_close_by_themselves(streams):
    streams.sql("CREATE TABLE t (n INT, p AS PROCTIME()); INSERT INTO t VALUES (1), (2)")
    query = streams.start("SELECT SUM(n) FROM t GROUP BY TUMBLE(p, INTERVAL '0.05' SECOND)")
    query.until_changes(("+I", 3))


def test_the_end_of_the_input_closes_every_window(lake):
    columns = "n INT, t AS TO_TIMESTAMP_LTZ(n, 0), WATERMARK FOR t AS t"
    options = {"fields.n.kind": "sequence", "fields.n.start": 0, "fields.n.end": 14}
    rows = lake.values(datagen("events", columns, **options) + STREAMING + TUMBLE)
    assert rows == [("+I", 0, 10, 45), ("+I", 10, 20, 60)]


def test_a_row_without_a_time_is_an_error(lake):
    script = events() + "INSERT INTO events VALUES (CAST(NULL AS TIMESTAMP(3)), 1);"
    assert "a row has no time: its `t` is NULL" in lake.error(script + STREAMING + TUMBLE)


@pytest.mark.parametrize(
    ("window", "message"),
    [
        ("TUMBLE(TABLE events, DESCRIPTOR(t), INTERVAL '1' MONTH)", "interval of days or less"),
        ("TUMBLE(TABLE events, DESCRIPTOR(t), INTERVAL '0' DAY)", "constant, positive interval"),
        (f"TUMBLE(TABLE events, DESCRIPTOR(n), {TEN})", "needs a TIMESTAMP or TIMESTAMP_LTZ"),
        (f"HOP(TABLE events, DESCRIPTOR(t), {TEN})", "a slide or step"),
        (f"HOP(TABLE events, DESCRIPTOR(t), {TEN}, INTERVAL '9' DAY)", "limit of 10000 windows"),
        (f"SESSION(TABLE events, DESCRIPTOR(t), {TEN})", "the table function SESSION"),
    ],
)
def test_a_bad_window_is_explained(lake, window, message):
    assert message in lake.error(events() + COUNTS.format(window))
