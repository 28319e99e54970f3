"""How well new rows stand in for real ones, beside a sequential CART."""

import warnings

import numpy as np

import unseen
from benchmarks import replay
from benchmarks.judges import fidelity_cases, table_cases
from benchmarks.judges.cart import cart
from benchmarks.measure import table
from benchmarks.tables import ours

FRESH = {  # the R package, its table, and the column that a model is to predict
    "jobs": ("modeldata", "hpc_data", "class"),
    "wages": ("ISLR", "Wage", "health_ins"),
    "computers": ("Ecdat", "Computers", "price"),
    "mortgages": ("AER", "HMDA", "deny"),
    "programmers": ("modeldata", "stackoverflow", "Salary"),
}
MEASURES = "utility", "detection", "nearer"
ROWS, SEEDS = 1000, 3


def measured(case, target):
    """For each measure, ours and then CART's."""
    judge = fidelity_cases
    examples, rest = table_cases.split(case)
    tools = (
        lambda seed: unseen.generate(examples, n=ROWS, seed=seed),
        lambda seed: cart(examples, ROWS, seed),
    )
    runs = [
        [judge.measures(target, examples, rest, make(seed)) for seed in range(SEEDS)]
        for make in tools
    ]
    return [np.mean([run[name] for run in own]) for name in MEASURES for own in runs]


def likeness_lost(case):
    """From the first 3 of 20 generations to the last 3, without a ledger and with one."""
    runs = list(replay.history(case, ours)), replay.with_ledger(case)
    likenesses = np.array(runs)[:, :, 1]
    return likenesses[:, :3].mean(axis=1) - likenesses[:, -3:].mean(axis=1)


def main():
    warnings.simplefilter("ignore")
    tables = table_cases
    fresh = {
        name: (tables.Table(tables.real(package, data), []), target)
        for name, (package, data, target) in FRESH.items()
    }
    row = table(
        "table",
        *(title for name in MEASURES for title in (name, "CART")),
        "likeness lost",
        "with a ledger",
    )
    for cases in fidelity_cases.CASES, fresh:
        figures = {
            name: [*measured(*case), *likeness_lost(case[0])] for name, case in cases.items()
        }
        figures[f"mean of these {len(cases)}"] = np.mean(list(figures.values()), axis=0)
        for name, own in figures.items():
            row(name, *(f"{one:.3f}" for one in own))
