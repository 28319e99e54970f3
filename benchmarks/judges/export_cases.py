"""Public business exports with all their columns and their dirt, and the checks that their users would run.

`checks.json`, in `exports/` and `more_exports/`, gives each file's source, licence and checks. The checks are model-written SQL on a row of `t`, and
`real` is the whole sample. Real rows break some of them now and then. A check that comes out NULL fails.
"""

import csv
import gzip
import io
import json
import random
import sqlite3
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.judges import OUTSIDE


class Export(NamedTuple):
    path: Path
    delimiter: str
    encoding: str
    checks: dict[str, str]


def exports(folder):
    if not folder.is_dir():
        return {}
    cases = json.loads((folder / "checks.json").read_text())
    return {
        name: Export(folder / f"{name}.csv.gz", c["delimiter"], c["encoding"], c["checks"])
        for name, c in cases.items()
    }


EXPORTS = exports(OUTSIDE / "benchmarks" / "exports")
MORE = exports(OUTSIDE / "benchmarks" / "more_exports")


def parse(case, data):
    """The header and the rows. Output may be in UTF-8 or in the export's own encoding."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode(case.encoding)
    return [
        row for row in csv.reader(io.StringIO(text, newline=""), delimiter=case.delimiter) if row
    ]


def split(case):
    """The header, up to 1,500 examples in the file's order, and the other rows."""
    header, *rows = parse(case, gzip.decompress(case.path.read_bytes()))
    chosen = set(random.Random(0).sample(range(len(rows)), min(1500, len(rows) * 3 // 4)))
    return (
        header,
        [row for i, row in enumerate(rows) if i in chosen],
        [row for i, row in enumerate(rows) if i not in chosen],
    )


def write(case, path):
    header, examples, _ = split(case)
    with Path(path).open("w", encoding=case.encoding, newline="") as file:
        csv.writer(file, delimiter=case.delimiter).writerows([header, *examples])


def verdicts(case, header, real, rows):
    database = sqlite3.connect(":memory:")
    columns = ", ".join(f'"{name or "_c0"}" numeric' for name in header)
    for table, content in (("real", real), ("t", rows)):
        database.execute(f"create table {table} ({columns})")
        database.executemany(
            f"insert into {table} values ({', '.join('?' * len(header))})",
            [[c if c.strip() else None for c in row] for row in content],
        )
    return np.array(
        database.execute(
            f"select {', '.join(f'coalesce(({check}), 0)' for check in case.checks.values())} from t"
        ).fetchall(),
        bool,
    )


def distance(rows, examples):
    """The mean number of cells in which a row differs from the example that is most like it."""
    rows = rows[:: max(1, len(rows) // 300)]
    codes = np.array(
        [
            np.unique([cell.strip() for cell in cells], return_inverse=True)[1]
            for cells in zip(*rows, *examples)
        ]
    ).T
    return np.mean([(codes[len(rows) :] != row).sum(1).min() for row in codes[: len(rows)]])


def measures(case, path):
    """`valid` and `real` are the shares of new and of real rows that pass every check. `novelty` is as in `table_cases`.

    `variety` is, for the worst column, the new rows' count of distinct cells over that of as many examples.
    """
    (header, examples, rest), new = split(case), parse(case, Path(path).read_bytes())[1:]
    found, real = (verdicts(case, header, examples + rest, rows) for rows in (new, examples + rest))
    count = min(len(new), len(examples))
    distinct = [
        np.array([len(set(cells)) for cells in zip(*random.Random(0).sample(rows, count))])
        for rows in (new, examples)
    ]
    return {
        "valid": found.all(1).mean(),
        "real": real.all(1).mean(),
        "novelty": distance(new, examples) / distance(rest, examples),
        "variety": (distinct[0] / distinct[1])[distinct[1] >= 20].min(),
        "broken": {
            name: round(float(share), 3)
            for name, share, limit in zip(case.checks, found.mean(0), real.mean(0))
            if share < limit - 0.005
        },
    }
