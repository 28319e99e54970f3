"""The speed of rows and values from examples, each beside a peer in the same run."""

import warnings
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory

from faker import Faker

import unseen
from benchmarks import tables
from benchmarks.measure import ROOT, command, copying, shared, table, timed

INVOICES = ROOT / "examples" / "invoices.csv"
ROWS, VALUES = 100_000, 200_000
PAIRS = 3
KINDS = {
    "card": lambda fake: fake.credit_card_number("visa16"),
    "IBAN": lambda fake: fake.iban(),
    "timestamp": lambda fake: fake.iso8601(),
    "UUID": lambda fake: fake.uuid4(),
    "IPv4": lambda fake: fake.ipv4(),
    "MAC address": lambda fake: fake.mac_address(),
}


def against_sdv(case):
    """Where we find fewer new rows than are asked for, both make only that many."""
    examples, _ = shared("tables").split(case)
    try:
        count, (ours, _) = ROWS, timed(lambda: unseen.generate(examples, n=ROWS, seed=0))
    except unseen.Exhausted as shortage:
        count = shortage.available
        ours, _ = timed(lambda: unseen.generate(examples, n=count, seed=0))
    return timed(lambda: tables.sdv_rows(examples, count))[0] / ours, count


def against_cart(case, path):
    """From a frame of examples to a CSV file."""
    examples, _ = shared("tables").split(case)
    ours, _ = timed(lambda: unseen.generate(examples, n=VALUES, seed=0).to_csv(path, index=False))
    cart = shared("fidelity").cart
    return timed(lambda: cart(examples, VALUES).to_csv(path, index=False))[0] / ours


def against_faker(make):
    fake = Faker()
    fake.seed_instance(0)
    examples = [make(fake) for _ in range(200)]

    def ratio():
        ours, _ = timed(lambda: unseen.generate(examples, n=VALUES, seed=0))
        return timed(lambda: [make(fake) for _ in range(VALUES)])[0] / ours

    return median(ratio() for _ in range(PAIRS))


def against_csv(path, *arguments, **options):
    pairs = [(command(*arguments, **options).seconds, copying(path)) for _ in range(PAIRS)]
    ratio = median(ours / peer for ours, peer in pairs)
    return f"{ratio:.1f} times as long as `csv`; {median(ours for ours, _ in pairs):.1f} s"


def main():
    warnings.simplefilter("ignore")
    row = table("work", "measured")
    with TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        making = ["generate", INVOICES, "-o", path, "-n"]
        row("200,000 rows through the command", against_csv(path, *making, 200_000))
        command(*making, 10**6)
        # Amounts are unique in the examples by chance. With these as no keys, every row passes.
        guarding = ["guard", INVOICES, "--reuse", "price,total"]
        row("`guard` on 1,000,000 rows", against_csv(path, *guarding, stdin=path.read_text()))
        warm = shared("tables").split(next(iter(shared("fidelity").CASES.values()))[0])[0]
        shared("fidelity").cart(warm, 1)  # loads scikit-learn
        ratios = {
            name: against_cart(one, path) for name, (one, _) in shared("fidelity").CASES.items()
        }
        each = ", ".join(f"{name} {ratio:.2f}" for name, ratio in ratios.items())
        row(
            "learn from 1,000 rows, write 200,000",
            f"{median(ratios.values()):.2f} times as fast as CART: {each}",
        )
    ratios = {kind: against_faker(make) for kind, make in KINDS.items()}
    each = ", ".join(f"{kind} {ratio:.1f}" for kind, ratio in ratios.items())
    row("200,000 values", f"{geometric_mean(ratios.values()):.1f} times as fast as Faker: {each}")
    cases = shared("tables").TABLES
    tables.sdv_rows(shared("tables").split(next(iter(cases.values())))[0], 1)  # loads it
    found = {name: against_sdv(case) for name, case in cases.items()}
    each = ", ".join(
        f"{name} {ratio:.1f}" + f" ({count:,} rows)" * (count < ROWS)
        for name, (ratio, count) in found.items()
    )
    mean = geometric_mean(ratio for ratio, _ in found.values())
    row("learn from 1,000 rows, write 100,000", f"{mean:.1f} times as fast as SDV: {each}")
