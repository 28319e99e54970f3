"""Random tables with one more column, which SQLite computes and judges."""

import random
import sqlite3
from contextlib import closing
from datetime import date, timedelta

UNKNOWN = "price * pow(1.07, count)"
"""A formula that the search does not find."""


def drawn(rng, number):
    return {
        "id": number,
        "kind": rng.choice(["red", "green", "blue"]),
        "count": rng.randint(1, 40),
        "price": f"{rng.uniform(1, 200):.2f}",
        "extra": f"{rng.uniform(1, 30):.2f}" if rng.random() < 0.7 else "",
        "day": str(date(2023, 1, 1) + timedelta(rng.randrange(700))),
        "idle": rng.randint(1, 99),
    }


def values_of(formula, rows):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(
            "CREATE TABLE t (id, kind, count INT, price REAL, extra REAL, day, idle INT)"
        )
        cells = [[row[name] or None for name in drawn(random.Random(), 0)] for row in rows]
        database.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?, ?)", cells)
        return [cell for (cell,) in database.execute(f"SELECT {formula} FROM t")]


def table(formula, count=400):
    rng = random.Random(0)
    rows = [{name: str(cell) for name, cell in drawn(rng, at + 1).items()} for at in range(count)]
    results = (
        f"{one:.2f}" if isinstance(one, float) else str(one) for one in values_of(formula, rows)
    )
    return [row | {"result": result} for row, result in zip(rows, results, strict=True)]


def wrong_rows(formula, rows):
    return [
        row
        for row, true in zip(rows, values_of(formula, rows), strict=True)
        if (
            abs(float(row["result"]) - true) > 0.00501
            if isinstance(true, float)
            else row["result"] != str(true)
        )
    ]


def share_of_copies(examples, rows, *names):
    real = {tuple(row[name] for name in names) for row in examples}
    return sum(tuple(row[name] for name in names) in real for row in rows) / len(rows)
