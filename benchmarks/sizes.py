"""Rules on large inputs, through the command, and at a tenth of the size."""

import csv
from datetime import date, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.measure import ROOT, command, copying, table

NAMES = ["id", "day", "due", "kind", "code", "count", "price", "total", "flag", "note"]


def wide_rows(count, groups=5):
    """Groups of ten columns, each with a formula, a gap and a dependency."""
    rng = Random(0)
    yield [f"{name}{group}" for group in range(groups) for name in NAMES]
    for number in range(1, count + 1):
        row = []
        for group in range(groups):
            day, kind = date(2020, 1, 1) + timedelta(rng.randrange(1500)), rng.randrange(20)
            quantity, cents = rng.randint(1, 30), rng.randint(100, 9999)
            row += [
                rng.randrange(5000) if group else number,
                day,
                day + timedelta(rng.randint(0, 40)),
            ]
            row += ["kind" + 2 * chr(97 + kind), f"K{kind % 5}-{rng.randrange(9999):04}", quantity]
            row += [
                f"{cents / 100:.2f}",
                f"{cents * quantity / 100:.2f}",
                rng.choice("YN"),
                rng.choice(["", "ok", "late"]),
            ]
        yield row


def order_numbers(count):
    rng = Random(0)
    for _ in range(count):
        day = date(2012, 1, 1) + timedelta(rng.randrange(5000))
        yield [f"PO-{day:%y%m%d}-{rng.randint(1, 9999):04}"]


def main():
    row = table("work", "a tenth of it", "all of it", "times `csv` reading and writing it")
    with TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")

        def learning(rows):
            with path.open("w", newline="") as file:
                csv.writer(file).writerows(rows)
            return command("generate", path, "-n", 10)

        works = {
            "learn from 100,000 rows of 50 columns": lambda x: learning(wide_rows(10_000 * x)),
            "learn from 1,000,000 values": lambda x: learning(order_numbers(100_000 * x)),
            "write 1,000,000 rows of 8 columns": lambda x: command(
                "generate", ROOT / "examples" / "invoices.csv", "-n", 100_000 * x, "-o", path
            ),
        }
        for name, work in works.items():
            small, large = work(1), work(10)
            row(name, small.cost, large.cost, f"{large.seconds / copying(path):.0f}")
        row = table("columns, of 1,000 rows", "learning, and 10 rows")
        for groups in 1, 2, 5, 10, 20:
            row(groups * len(NAMES), learning(wide_rows(1000, groups)).cost)
