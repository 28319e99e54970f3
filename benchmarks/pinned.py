"""What is lost by generating from a rules file in place of the examples, and what Faker pays."""

import warnings
from statistics import median

from faker import Faker

import unseen
from benchmarks import columns, tables
from benchmarks.judges import column_cases, reported_cases, table_cases
from benchmarks.measure import table, timed
from unseen.faker import provider

CALLS = 100_000


def generated(rules, count):
    try:
        return rules.generate(count, seed=0)
    except unseen.Exhausted as shortage:
        return rules.generate(shortage.available, seed=0)


def of_table(case):
    judge = table_cases
    examples, rest = judge.split(case)
    rules, rest = unseen.learn(examples, private=False), rest[: tables.COMPARED]
    direct = judge.measures(case, examples, rest, tables.ours(examples))
    pinned = judge.measures(case, examples, rest, new := generated(rules, tables.WANTED))
    valid = pinned["valid"] * len(new) / tables.WANTED
    return direct["valid"], valid, direct["likeness"] - pinned["likeness"]


def of_column(name, cases):
    examples = column_cases.examples(name, columns.EXAMPLES, columns=cases)
    made = (
        columns.ours(examples, None),
        generated(unseen.learn(examples, private=False), columns.WANTED),
    )
    return *(columns.share(values, cases[name].valid) for values in made), None


def main():
    warnings.simplefilter("ignore")
    both = table_cases, reported_cases
    results = {"tables": {name: of_table(one) for own in both for name, one in own.TABLES.items()}}
    results["columns"] = {
        name: of_column(name, own.COLUMNS)
        for own in (column_cases, reported_cases)
        for name in own.COLUMNS
    }
    row = table("cases", "99% valid", "from the file", "likeness lost: median", "most", "missed")
    for kind, found in results.items():
        direct, pinned, lost = zip(*found.values(), strict=True)
        counts = (sum(share >= 0.99 for share in shares) for shares in (direct, pinned))
        losses = ["", ""] if None in lost else [f"{median(lost):.3f}", f"{max(lost):.3f}"]
        missed = (f"{name} {one[1]:.0%}" for name, one in found.items() if one[1] < 0.99)
        row(f"{len(found)} {kind}", *counts, *losses, ", ".join(missed) or "none")
    fake = Faker()
    fake.add_provider(provider(address=[fake.ipv4() for _ in range(columns.EXAMPLES)]))
    ours, theirs = (
        timed(lambda call=call: [call() for _ in range(CALLS)])[0]
        for call in (fake.address, fake.ipv4)
    )
    print(f"\nAn IPv4 address: {1e6 * ours / CALLS:.0f} µs, {ours / theirs:.2f} times Faker's own")
