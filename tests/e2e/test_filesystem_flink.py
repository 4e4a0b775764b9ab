"""CSV and JSON against what Flink read and wrote, as tools/flink/record_files.py recorded it."""

import json
from pathlib import Path

from files import declare, put, read_each, run

CASES = json.loads(Path(__file__).with_name("flink_files.json").read_text())


def test_texts_and_flinks_own_files_read_as_in_flink(tmp_path):
    rows, _ = read_each(tmp_path, [(c["columns"], c["options"], c["text"]) for c in CASES])
    assert rows == [case["rows"] for case in CASES]


def test_files_are_those_that_flink_read_back_to_the_same_values(tmp_path):
    cases = [case for case in CASES if "silt_text" in case]
    run(
        "".join(
            declare(c["columns"], put(tmp_path / f"s{n}", c["source"]), "'format'='json'", f"s{n}")
            + declare(c["columns"], tmp_path / f"t{n}", c["options"], f"t{n}")
            + f"INSERT INTO t{n} SELECT * FROM s{n};"
            for n, c in enumerate(cases)
        )
    )
    written = [file.read_bytes().decode() for file in sorted(tmp_path.glob("t*/*"))]
    assert written == [case["silt_text"] for case in cases]
