"""The speed of rows and values from examples, each beside a peer in the same run."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory

from faker import Faker

import unseen
from benchmarks import tables
from benchmarks.judges import fidelity_cases, table_cases
from benchmarks.measure import ROOT, command, copying, table, timed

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


def learning(examples):
    """The seconds until the first row, which bound what faster drawing could gain."""
    return timed(lambda: unseen.generate(examples, n=1, seed=0))[0]


def against_sdv(case):
    """Where we find fewer new rows than are asked for, both make only that many."""
    examples, _ = table_cases.split(case)
    try:
        count, (ours, _) = ROWS, timed(lambda: unseen.generate(examples, n=ROWS, seed=0))
    except unseen.Exhausted as shortage:
        count = shortage.available
        ours, _ = timed(lambda: unseen.generate(examples, n=count, seed=0))
    theirs, _ = timed(lambda: tables.sdv_rows(examples, count))
    return theirs / ours, count, theirs / learning(examples)


def against_cart(case, path):
    """From a frame of examples to a CSV file."""
    examples, _ = table_cases.split(case)
    ours, _ = timed(lambda: unseen.generate(examples, n=VALUES, seed=0).to_csv(path, index=False))
    cart = fidelity_cases.cart
    theirs, _ = timed(lambda: cart(examples, VALUES).to_csv(path, index=False))
    return theirs / ours, theirs / learning(examples)


def against_faker(make):
    fake = Faker()
    fake.seed_instance(0)
    examples = [make(fake) for _ in range(200)]

    def ratio():
        # The range that is reserved for invented IP addresses has too few.
        ours, _ = timed(lambda: unseen.generate(examples, n=VALUES, seed=0, private=False))
        return timed(lambda: [make(fake) for _ in range(VALUES)])[0] / ours

    return median(ratio() for _ in range(PAIRS))


def in_two_threads(case):
    """How many times as fast two threads make two sets of rows as one thread does."""
    examples, _ = table_cases.split(case)

    def make(seed):
        return unseen.generate(examples, n=ROWS, seed=seed)

    with ThreadPoolExecutor(2) as pool:
        one, two = (timed(lambda way=way: [*way(make, range(2))])[0] for way in (map, pool.map))
    return one / two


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
        warm = table_cases.split(next(iter(fidelity_cases.CASES.values()))[0])[0]
        fidelity_cases.cart(warm, 1)  # loads scikit-learn
        ratios = {name: against_cart(one, path) for name, (one, _) in fidelity_cases.CASES.items()}
        each = ", ".join(f"{name} {ratio:.2f}" for name, (ratio, _) in ratios.items())
        whole, bound = map(median, zip(*ratios.values(), strict=True))
        row("learn from 1,000 rows, write 200,000", f"{whole:.2f} times as fast as CART: {each}")
        row("the same, if only our first row took time", f"{bound:.2f} times")
    gain = median(in_two_threads(one) for one, _ in fidelity_cases.CASES.values())
    row("two threads", f"{gain:.2f} times as fast as one")
    ratios = {kind: against_faker(make) for kind, make in KINDS.items()}
    each = ", ".join(f"{kind} {ratio:.1f}" for kind, ratio in ratios.items())
    row("200,000 values", f"{geometric_mean(ratios.values()):.1f} times as fast as Faker: {each}")
    cases = table_cases.TABLES
    tables.sdv_rows(table_cases.split(next(iter(cases.values())))[0], 1)  # loads it
    found = {name: against_sdv(case) for name, case in cases.items()}
    each = ", ".join(
        f"{name} {ratio:.1f}" + f" ({count:,} rows)" * (count < ROWS)
        for name, (ratio, count, _) in found.items()
    )
    mean = geometric_mean(ratio for ratio, _, _ in found.values())
    row("learn from 1,000 rows, write 100,000", f"{mean:.1f} times as fast as SDV: {each}")
    bound = geometric_mean(ratio for _, _, ratio in found.values())
    row("the same, if only our first row took time", f"{bound:.1f} times")
