"""The speed of rows and values from examples, each beside a peer in the same run."""

import csv
import warnings
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from faker import Faker

import unseen
from benchmarks import tables
from benchmarks.measure import ROOT, command, shared, table, timed

INVOICES = ROOT / "examples" / "invoices.csv"
ROWS, VALUES = 100_000, 200_000
KINDS = {
    "card": lambda fake: fake.credit_card_number("visa16"),
    "IBAN": lambda fake: fake.iban(),
    "timestamp": lambda fake: fake.iso8601(),
    "UUID": lambda fake: fake.uuid4(),
    "IPv4": lambda fake: fake.ipv4(),
}


def against_sdv(case):
    """Rows a second, since a table may have fewer new ones than are asked for."""
    examples, _ = shared("tables").split(case)
    try:
        count, (ours, _) = ROWS, timed(lambda: unseen.generate(examples, n=ROWS, seed=0))
    except unseen.Exhausted as shortage:
        count = shortage.available
        ours, _ = timed(lambda: unseen.generate(examples, n=count, seed=0))
    return timed(lambda: tables.sdv_rows(examples, count))[0] / ours, count


def against_faker(make):
    fake = Faker()
    fake.seed_instance(0)
    examples = [make(fake) for _ in range(200)]
    ours, _ = timed(lambda: unseen.generate(examples, n=VALUES, seed=0))
    return timed(lambda: [make(fake) for _ in range(VALUES)])[0] / ours


def against_csv(path, seconds):
    def copy():
        with path.open(newline="") as file, path.with_suffix(".copy").open("w") as other:
            csv.writer(other).writerows(csv.reader(file))

    return f"{seconds / timed(copy)[0]:.1f} times as long as `csv`; {seconds:.1f} s"


def main():
    warnings.simplefilter("ignore")
    row = table("work", "measured")
    with TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        seconds = command("generate", INVOICES, "-n", 200_000, "-o", path).seconds
        row("200,000 rows through the command", against_csv(path, seconds))
        command("generate", INVOICES, "-n", 10**6, "-o", path)
        seconds = command("guard", INVOICES, stdin=path.read_text()).seconds
        row("`guard` on 1,000,000 rows", against_csv(path, seconds))
    ratios = {kind: against_faker(make) for kind, make in KINDS.items()}
    each = ", ".join(f"{kind} {ratio:.1f}" for kind, ratio in ratios.items())
    row("200,000 values", f"{geometric_mean(ratios.values()):.1f} times as fast as Faker: {each}")
    tables.sdv_rows(shared("tables").split(next(iter(shared("tables").TABLES.values())))[0], 1)
    found = {name: against_sdv(case) for name, case in shared("tables").TABLES.items()}
    each = ", ".join(f"{name} {ratio:.1f} ({count:,})" for name, (ratio, count) in found.items())
    mean = geometric_mean(ratio for ratio, _ in found.values())
    row("learn from 1,000 rows, write 100,000", f"{mean:.1f} times as fast as SDV: {each}")
