"""Sharded tables into one, from the secret to the stop, with the files of examples/shards."""

import pytest

from console_harness import expect
from walkthroughs import example, fresh_source, run_in_mysql


@pytest.fixture
def shop(mysql84):
    yield from fresh_source(mysql84, "shop", "shards/source.sql")


def test_shards_into_one_table(console, service, shop, tmp_path):
    console.excuse("400")

    def until_rows(first_line, last_line, expected):
        console.open("Editor")
        expect(console.role("heading", "questions")).to_be_visible()
        console.select_lines(first_line, last_line)
        service.until(lambda: sorted(console.run("Run selection")) == expected, f"{expected}")

    def until_totals(*totals):
        until_rows(1, 2, [[key, total] for key, total in zip(keys, totals, strict=True)])

    def open_job():
        console.open("Jobs", "sales")
        expect(console.role("heading", "sales")).to_be_visible()

    def stop():
        open_job()
        console.submit("Stop", "Stop")
        console.sees_state("Stopped")

    def start(how):
        console.submit("Start", "Start", {how: True})
        console.sees_state("Running")

    keys = ["10", "20", "30"]
    console.sees("No jobs yet")
    console.open("Secrets")
    console.submit("Add secret", "Add", {"Name": "shop_pw", "Value": "not yet right"})
    console.open("Catalogs")
    console.submit("New catalog", "Create", {"Name": "test", "Warehouse": tmp_path / "test"})
    console.sees("filesystem")

    console.open("Editor")
    console.write(example("shards/sync.sql", shop))
    console.submit("Save", "Save", {"Name": "sales"})
    console.click("Validate")
    expect(console.role("alert")).to_contain_text("denied")
    console.open("Secrets")
    console.submit("Replace shop_pw", "Replace", {"Value": shop.password})
    console.open("Editor")
    console.click("Validate")
    console.sees("It has 5 statements and makes 1 job")
    assert not (tmp_path / "test/default.db/sales").exists()

    console.submit("Deploy", "Deploy", {"Start now": False})
    console.open("Open the job")
    console.sees_state("Stopped")
    console.sees("Checkpoint interval10 sMinimum pause10 s")
    console.ask("Checkpoints", "Save", {"Checkpoint interval": "soon"})
    expect(console.role("alert")).to_contain_text("soon")
    console.click("Cancel")
    timing = {"Checkpoint interval": "200 ms", "Minimum pause": "100 ms"}
    console.submit("Checkpoints", "Save", timing)
    console.sees("Checkpoint interval200 msMinimum pause100 ms")
    start("With saved state")
    expect(console.cells("Tables").first).to_contain_text("sales")

    console.open("Editor")
    console.click("New draft")
    expect(console.role("heading", "Untitled 2")).to_be_visible()
    quantities = example("shards/quantities.sql").replace("*", "orderkey, quantity")
    console.write(example("shards/totals.sql") + quantities + "DROP TABLE sales;")
    console.submit("Save", "Save", {"Name": "questions"})
    until_totals("107.75", "40.0", "12.0")
    run_in_mysql(shop, "shards/alter_source.sql")
    until_rows(3, 5, [["1", "5"], ["4", "8"]])
    expect(console.field("Catalog")).to_have_value("test")

    open_job()
    console.tab("Schema changes")
    expect(console.role("table", "Schema changes")).to_contain_text("quantity")
    expect(console.page.get_by_role("img", name="Throughput over time")).to_be_visible()
    console.tab("Script")
    console.sees("${secret_values.shop_pw}")
    console.open("Catalogs", "test")
    console.role("list", "databases").get_by_role("link", name="default").click()
    console.open("sales")
    expect(console.role("table", "Columns")).to_contain_text("quantity BIGINTYes")
    console.tab("Schema history")
    expect(console.cells("Schema history").nth(2)).to_have_text("Added quantity BIGINT")
    for name, text in {"Snapshots": "APPEND", "Files": ".parquet", "Sample rows": "gift"}.items():
        console.tab(name)
        expect(console.role("table", name)).to_contain_text(text)

    # A row that the binlog lacks tells the two starts apart: only reading MySQL again finds it.
    stop()
    shop.execute(
        "SET sql_log_bin = 0",
        "UPDATE shop.sales_1 SET total_price = 41 WHERE orderkey = 3",
        "SET sql_log_bin = 1",
        "UPDATE shop.sales_2 SET total_price = 13 WHERE orderkey = 4",
    )
    start("With saved state")
    until_totals("107.75", "40.0", "13.0")
    stop()
    start("Without saved state")
    until_totals("107.75", "41.0", "13.0")

    console.open("Secrets")
    expect(console.role("table", "Secrets")).to_contain_text("job sales")
    assert shop.password not in console.page.content()
    stop()
    console.submit("Delete", "Delete")
    console.sees("No jobs yet")
    console.open("Secrets")
    console.submit("Delete shop_pw", "Delete")
    console.sees("No secrets yet")
