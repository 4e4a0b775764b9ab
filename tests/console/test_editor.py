from console_harness import expect


def test_errors_are_marked_where_they_are(console):
    console.excuse("400")
    console.open("Editor")
    console.write("SELECT 1;\nSELECT 2; -- 😀\nSELECT '😀', nothing;\nSELECT 4;")
    mark = console.page.locator(".cm-lintRange-error")
    console.script.press("Control+Shift+Enter")
    expect(mark).to_have_text("nothing")
    console.click("Line 3, column 13")
    console.sees("Ln 3, Col 13")
    console.select_lines(4, 4)
    assert console.run("Run selection") == [["4"]]
    expect(mark).to_have_count(0)
    console.select_lines(2, 4)
    console.run("Run selection")
    expect(mark).to_have_text("nothing")
    expect(console.button("Line 3, column 13")).to_be_visible()
    expect(console.role("alert")).not_to_contain_text("line 2")
    console.tab("Result 1")
    expect(console.cells("Result")).to_have_text(["2"])


def test_a_stream_is_folded_until_it_is_stopped(console, lake):
    lake.sql("CREATE TABLE t (k INT PRIMARY KEY NOT ENFORCED, v STRING)")
    lake.sql("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'b')")
    console.open("Editor")
    console.write("SELECT v FROM t; DROP TABLE t;")
    console.script.press("Control+Enter")
    expect(console.cells("Result")).to_have_text(["a", "b", "b"])
    lake.sql("UPDATE t SET v = 'z' WHERE k = 1; DELETE FROM t WHERE k = 2")
    expect(console.cells("Result")).to_have_text(["z", "b"])
    console.open("Jobs", "Editor")
    console.sees("Live")
    console.fill({"Show the changes": True})
    expect(console.cells("Result")).to_contain_text(["-D", "b", "+U", "z", "-U", "a"])
    console.click("Stop")
    console.sees("Stopped")
    expect(console.button("Run")).to_be_enabled()
    assert (lake.path / "default.db/t").exists()


def test_results_are_bounded(console):
    console.open("Editor")
    console.write(
        "CREATE TEMPORARY TABLE s (n INT) WITH ('connector' = 'datagen', 'fields.n.kind' = "
        "'sequence', 'fields.n.start' = '1', 'fields.n.end' = '5200', 'rows-per-second' = "
        "'1000000');\nSELECT * FROM s; EXIT; SELECT 0;"
    )
    assert console.run()[0] == ["201"]
    console.sees("Only the newest 5,000 are kept")
    console.fill({"Mode": "Batch"})
    assert console.run()[0] == ["1"]
    console.sees("Only the first 5,000 are kept")
    console.click("Next page")
    expect(console.cells("Result").first).to_have_text("101")


def test_completion_and_the_keyboard(console, lake):
    lake.sql("CREATE DATABASE depot; CREATE TABLE depot.`in stock` (shelf_mark INT)")
    console.open("Editor")
    keyboard = console.page.keyboard

    def complete(typed, choice):
        keyboard.type(typed)
        console.role("listbox", "Completions").get_by_role("option").filter(
            has_text=choice
        ).first.click()

    console.script.focus()
    complete("sele", "SELECT")
    complete(" 1 FROM dep", "depot")
    complete(".", "in stock")
    complete(" s WHERE char_len", "CHAR_LENGTH")
    complete("(s.", "shelf_mark")
    expect(console.script).to_have_text(
        "SELECT 1 FROM depot.`in stock` s WHERE CHAR_LENGTH(s.shelf_mark)"
    )
    keyboard.press("Escape")
    keyboard.press("Tab")
    expect(console.role("separator", "Height of the editor")).to_be_focused()


def test_a_draft_keeps_its_place_but_no_password(console, service):
    console.open("Editor")
    console.write("CREATE TEMPORARY TABLE t (a INT) WITH ('password' = 'hunter2');")
    console.fill({"Mode": "Batch"})
    console.open("Jobs", "Editor")
    expect(console.script).to_contain_text("hunter2")
    assert console.page.evaluate("localStorage.length + sessionStorage.length") == 0
    console.script.press("Control+s")
    console.role("textbox", "Name").fill("first")
    console.page.keyboard.press("Enter")
    console.sees("Passwords are not kept in drafts")
    expect(console.script).to_contain_text("${secret_values.")
    expect(console.page.get_by_text("Unsaved")).to_have_count(0)
    console.page.reload()
    expect(console.script).to_contain_text("${secret_values.")
    expect(console.field("Mode")).to_have_value("batch")
    console.submit("Rename", "Save", {"Name": "second"})
    expect(console.role("link", "second")).to_be_visible()
    console.submit("Delete draft", "Delete")
    assert service.api("GET", "drafts") == {"drafts": []}
