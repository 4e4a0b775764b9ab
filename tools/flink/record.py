"""Records real Flink's answers to the cases of the differential test.

scripts/run.sh build python -m tools.flink.record [--new] [FILE.sql]...
"""

import argparse
import json
import tempfile
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

from tools.flink import Flink, Result
from tools.flink.cases import (
    DIRECTORY,
    Answer,
    Case,
    batches,
    read_answers,
    read_cases,
    select,
    setup_statements,
)

BATCH_SIZE = 24


def create_tables(flink: Flink, directory: Path) -> None:
    """As files, since the planner would fold a VALUES into the expressions over it."""
    for create, insert in batched(setup_statements(), 2):
        name = create.split()[2]
        path = (directory / name).as_uri()
        options = f"'connector' = 'filesystem', 'format' = 'json', 'path' = '{path}'"
        _, columns = flink.script([f"{create} WITH ({options})", f"DESCRIBE {name}"])
        casts = ", ".join(f"CAST(EXPR${i} AS {row[1]})" for i, row in enumerate(columns.rows))
        values = insert[insert.index("VALUES") :]
        flink.script([f"INSERT INTO {name} SELECT {casts} FROM ({values})"])


def failure(result: Result) -> Answer:
    return {"error": str(result.error).split("\n")[0][:160]}


def ask(flink: Flink, batch: Sequence[Case]) -> list[Answer]:
    table = batch[0].table
    if table is None:
        result = flink.run(batch[0].text)
        if result.error:
            return [failure(result)]
        return [{"names": result.names, "types": result.types, "rows": result.rows}]
    result = flink.run(select([case.text for case in batch], table))
    if result.error and len(batch) > 1:
        middle = len(batch) // 2
        return ask(flink, batch[:middle]) + ask(flink, batch[middle:])
    if result.error:
        return [failure(result)]
    rows = sorted(result.rows, key=lambda row: row[0])
    return [
        {"type": result.types[i], "values": [row[i] for row in rows]}
        for i in range(1, len(batch) + 1)
    ]


def record(flink: Flink, path: Path, only_new: bool) -> None:
    settings, cases = read_cases(path)
    recording = path.with_suffix(".jsonl")
    answers = read_answers(path) if only_new and recording.exists() else {}
    flink.script(settings)
    wanted = []
    for case in cases:
        if case.key in answers:
            continue
        # A job is slow to start, so what cannot even be planned is kept out of the batches.
        text = case.text if case.table is None else select([case.text], case.table)
        planned = flink.run(f"EXPLAIN {text}")
        if planned.error:
            answers[case.key] = failure(planned)
        else:
            wanted.append(case)
    for batch in batches(wanted, BATCH_SIZE):
        answers.update(zip((case.key for case in batch), ask(flink, batch), strict=True))
    lines = (json.dumps({"case": c.key, **answers[c.key]}, ensure_ascii=False) for c in cases)
    recording.write_text("".join(f"{line}\n" for line in lines))
    print(f"{recording.name}: {len(cases)} answers", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--new", action="store_true", help="keep the answers that are recorded")
    parser.add_argument("files", nargs="*", type=Path, default=sorted(DIRECTORY.glob("*.sql")))
    arguments = parser.parse_args()
    options = {
        "execution.runtime-mode": "batch",
        "execution.batch-shuffle-mode": "ALL_EXCHANGES_PIPELINED",
        "jobmanager.scheduler": "Default",
    }
    quick_start = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms1g"]
    with tempfile.TemporaryDirectory() as tables, Flink(options, (), quick_start) as flink:
        create_tables(flink, Path(tables))
        for path in arguments.files:
            record(flink, path, arguments.new)


if __name__ == "__main__":
    main()
