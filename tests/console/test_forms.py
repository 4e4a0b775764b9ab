"""A sync and catalogs from their forms, with names that are neither plain SQL nor plain HTML."""

import re

from console_harness import expect
from mysql_sql import login
from sync_harness import quote

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_sync_is_checked_created_and_shown_as_text(console, source84):
    server, database = source84.server, source84.name
    table, column = f"it's `{MARKUP}", f"<b>{MARKUP}"
    server.execute(
        f"CREATE TABLE {quote(table)} (id INT PRIMARY KEY, {quote(column)} TEXT)",
        f"INSERT INTO {quote(table)} VALUES (1, '{MARKUP}'), (2, NULL)",
        database=database,
    )
    account = {"Host": server.host, "Port": server.port, "User": server.user}
    console.excuse("400")
    console.click("New sync")
    console.fill(account | {"Password": "wrong", "Database": database, "Job name": MARKUP})
    console.click("Check connection")
    expect(console.role("alert")).to_contain_text("denied")
    console.fill({"Password": server.password})
    console.click("Check connection")
    console.sees("1 table to sync")
    console.click("Create sync")
    expect(console.role("heading", MARKUP)).to_be_visible()
    console.sees("Rows written2")
    expect(console.cells("Tables").nth(1)).to_have_text("following")
    expect(console.cells("Tables").nth(3)).not_to_have_text("0")
    console.tab("Script")
    console.sees("${secret_values.")
    assert server.password not in console.page.content()

    def browse():
        console.open(database, table)
        console.tab("Sample rows")
        expect(console.cells("Sample rows")).to_have_text(["1", MARKUP, "2", "NULL"])
        expect(console.role("columnheader", column)).to_be_visible()
        expect(console.page.locator("main img, main b")).to_have_count(0)

    console.open("Catalogs")
    browse()
    console.tab("Schema history")
    console.sees(f"Created id INT NOT NULL, {column} STRING")
    catalog = f"my's `{MARKUP}"
    fields = {"Name": catalog, "Type": "MySQL"} | account | {"Password": server.password}
    console.submit("New catalog", "Create", fields)
    expect(console.role("heading", catalog)).to_be_visible()
    console.click("Contents of paimon")
    browse()
    console.open(catalog)
    console.submit("Drop", "Drop")
    expect(console.role("link", catalog)).to_have_count(0)


def test_a_first_copy_shows_its_progress(console, service, source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    source84.fill("t", 20000, "n")
    source84.execute("ANALYZE TABLE t")
    form = {key: str(value) for key, value in login(source84.server).items()}
    slow = {"scan.snapshot.rows-per-second": "200"}
    service.api("POST", "syncs", name="slow", database=source84.name, mysql_options=slow, **form)
    console.open("slow")
    console.sees("Copying 1 table")
    progress = re.compile(r"[1-9][\d,]* of about [\d,]+ rows copied")
    expect(console.page.get_by_text(progress).first).to_be_visible()


def test_a_failing_job_shows_why(console, service, tmp_path):
    folder = tmp_path / "input"
    folder.mkdir()
    (folder / "bad.csv").write_text("many\n")
    service.deploy(
        "numbers",
        f"""CREATE TEMPORARY TABLE feed (n INT)
            WITH ('connector' = 'filesystem', 'path' = '{folder}', 'format' = 'csv');
            CREATE TABLE numbers (n INT);
            INSERT INTO numbers SELECT * FROM feed;""",
    )
    expect(console.role("table", "Jobs")).to_contain_text("many")
    console.open("numbers")
    expect(console.role("alert")).to_contain_text("bad.csv")
    console.sees("It tries again in")
    (folder / "bad.csv").write_text("7\n")
    console.sees_state("Finished")
