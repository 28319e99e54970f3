"""The speed of rows and values from examples, each beside a peer in the same run."""

import warnings
from pathlib import Path
from random import Random
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory

import pandas as pd
from faker import Faker

import unseen
from benchmarks import tpch
from benchmarks.histories import cash_book
from benchmarks.judges import database_cases, export_cases, fidelity_cases, table_cases
from benchmarks.measure import ROOT, command, copying, finish, start, table, timed
from benchmarks.release import exported, seconds
from benchmarks.sizes import wide_rows

INVOICES = ROOT / "examples" / "invoices.csv"
VALUES, RELEASE = 200_000, "cd0a759"
PAIRS = 3
_CART = """
import sys, pandas
from benchmarks.judges.cart import cart
examples = pandas.read_csv(sys.argv[1], dtype=str, keep_default_na=False)
cart(examples, int(sys.argv[2])).to_csv(sys.argv[3], index=False)
"""
KINDS = {
    "card": lambda fake: fake.credit_card_number("visa16"),
    "IBAN": lambda fake: fake.iban(),
    "timestamp": lambda fake: fake.iso8601(),
    "UUID": lambda fake: fake.uuid4(),
    "IPv4": lambda fake: fake.ipv4(),
    "MAC address": lambda fake: fake.mac_address(),
}


def whole_commands(case, folder, count):
    """How many times as fast as a script with CART, each from a CSV file to another."""
    examples, new = folder / "examples.csv", folder / "new.csv"
    table_cases.split(case)[0].to_csv(examples, index=False)
    ours = command("generate", examples, "-n", count, "--seed", 0, "-o", new)
    return finish(start("-c", _CART, examples, count, new)).seconds / ours.seconds, ours.megabytes


def against_release(earlier, arguments):
    """How many times as fast as the release."""
    ours, theirs = (seconds(source, arguments(source), "") for source in (ROOT / "src", earlier))
    return theirs / ours


def times_as_long(folder, count, *tables):
    runs = []
    for rows in tables:
        pd.DataFrame(rows).to_csv(
            path := folder / "table.csv", index=False, header=isinstance(rows[0], dict)
        )
        runs.append(command("generate", path, "-n", count, "--seed", 0).seconds)
    return runs[0] / runs[1]


def against_faker(make):
    fake = Faker()
    fake.seed_instance(0)
    examples = [make(fake) for _ in range(200)]

    def ratio():
        # The range that is reserved for invented IP addresses has too few.
        ours, _ = timed(lambda: unseen.generate(examples, n=VALUES, seed=0, private=False))
        return timed(lambda: [make(fake) for _ in range(VALUES)])[0] / ours

    return median(ratio() for _ in range(PAIRS))


def against_csv(path, *arguments, **options):
    pairs = [(command(*arguments, **options).seconds, copying(path)) for _ in range(PAIRS)]
    ratio = median(ours / peer for ours, peer in pairs)
    return f"{ratio:.1f} times as long as `csv`; {median(ours for ours, _ in pairs):.1f} s"


def summary(ratios, mean=median):
    each = ", ".join(f"{name} {ratio:.2f}" for name, ratio in ratios.items())
    return f"{mean(ratios.values()):.2f} times as fast: {each}"


def flat_rows(row, folder):
    for count in VALUES, 10 * VALUES:
        found = {
            name: whole_commands(own, folder, count)
            for name, (own, _) in fidelity_cases.CASES.items()
        }
        ratios, most = (
            {name: own[0] for name, own in found.items()},
            max(own[1] for own in found.values()),
        )
        row(f"{count:,} rows, against CART", f"{summary(ratios)}; at most {most:,.0f} MB")
    making = ["generate", INVOICES, "-o", path := folder / "rows.csv", "-n"]
    row("200,000 rows with a counter", against_csv(path, *making, 200_000))
    row(
        "5,000,000 and 1,000,000 of those",
        "; ".join(command(*making, own).cost for own in (5 * 10**6, 10**6)),
    )
    # Amounts are unique in the examples by chance. With these as no keys, every row passes.
    guarding = ["guard", INVOICES, "--reuse", "price,total"]
    row("`guard` on 1,000,000 rows", against_csv(path, *guarding, stdin=path.read_text()))


def shapes(row, folder):
    wide = [list(wide_rows(1000, groups)) for groups in (20, 2)]
    row("200 columns against 20", f"{times_as_long(folder, 10, *wide):.1f} times as long")
    book = list(cash_book(Random(0), 0))
    plain = [{name: cell for name, cell in own.items() if name != "balance"} for own in book]
    row(
        "2,000 rows with a running balance",
        f"{times_as_long(folder, 2000, book, plain):.1f} times as long",
    )


def beside_the_release(row, folder):
    earlier, ratios = exported(RELEASE, folder), {}
    for name, case in (export_cases.EXPORTS | export_cases.MORE).items():
        export_cases.write(case, path := folder / "export.csv")
        ratios[name] = against_release(
            earlier, lambda _, path=path: ["generate", path, "--seed", 0]
        )
    if ratios:
        row(
            f"10 rows of each export, against `{RELEASE}`",
            f"{summary(ratios)}; least {min(ratios.values()):.2f}",
        )
    cases = database_cases.DATABASES | {"TPC-H": database_cases.Database(tpch.build, [], [])}
    for name in sorted(cases.keys() & {"chinook", "TPC-H"}):
        database_cases.write(cases[name], path := folder / f"{name}.db")

        def filling(source, path=path):
            return [
                "fill",
                path,
                path.with_suffix(f".{source == earlier}.db"),
                "--scale",
                10,
                "--seed",
                0,
            ]

        row(
            f"`fill` of {name}, against `{RELEASE}`",
            f"{against_release(earlier, filling):.2f} times as fast",
        )


def values(row):
    ratios = {kind: against_faker(make) for kind, make in KINDS.items()}
    row("200,000 values, against Faker", summary(ratios, geometric_mean))


def main():
    warnings.simplefilter("ignore")
    row = table("work", "measured")
    with TemporaryDirectory() as folder:
        for measure in flat_rows, shapes, beside_the_release:
            measure(row, Path(folder))
    values(row)
