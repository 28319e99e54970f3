"""For 50 rounds, 200 new rows are appended to the examples, with no ledger. What changes?"""

import warnings
from pathlib import Path

import pandas as pd

import unseen
from benchmarks.judges import table_cases
from benchmarks.measure import table

ROUNDS, ROWS, HELD_OUT = 50, 200, 1000
WITHOUT_ROOM = "births", "countries"  # their real keys have fewer than 10,000 values left
INVOICES = Path(__file__).parent.parent / "examples" / "invoices.csv"


def rules_of(rows):
    return {rule["rule"] for rule in unseen.explain(rows).rules}


def allowed(examples, others):
    """How many real rows break no rule. That they reuse a key is no fault of the rules."""
    passed = unseen.guard(examples, others)
    list(passed)
    return len(others) - sum(
        count
        for cause, count in passed.dropped.items()
        if "break" in cause and "unique" not in cause
    )


def replayed(examples, others, shuffled):
    pool, dropped, changed, first = examples, 0, set(), rules_of(examples)
    for seed in range(ROUNDS):
        new = unseen.generate(pool, n=ROWS, seed=seed)
        dropped += ROWS - len(list(unseen.guard(pool, new)))
        pool = pd.concat([pool, new], ignore_index=True)
        pool = pool.sample(frac=1, random_state=seed) if shuffled else pool
        changed |= rules_of(pool) ^ first if seed % 10 == 9 else set()
    keys = {rule for rule in changed if "unique" in rule}
    real = (allowed(rows, others) / max(len(others), 1) for rows in (examples, pool))
    return dropped, len(keys), len(changed - keys), *real


def main(orders=("appended", "shuffled")):
    warnings.simplefilter("ignore")
    judge = table_cases
    cases = {"examples/invoices.csv": (invoices := judge.read(INVOICES), invoices[:0])}
    for name, case in judge.TABLES.items():
        if name not in WITHOUT_ROOM:
            examples, rest = judge.split(case)
            cases[name] = examples, rest[:HELD_OUT]
    row = table(
        "table", "output is", "own rows that `guard` drops", "keys changed", "other rules changed",
        "real rows allowed: first", "last",
    )  # fmt: skip
    for order in orders:
        for name, (examples, others) in cases.items():
            *counts, before, after = replayed(examples, others, order == "shuffled")
            row(
                name,
                order,
                *counts,
                *(f"{one:.0%}" if len(others) else "" for one in (before, after)),
            )
