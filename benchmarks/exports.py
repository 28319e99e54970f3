"""Public exports with all their dirt, through the command with `--no-private` alone."""

import random
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd

import unseen
from benchmarks.judges import export_cases, public_cases
from benchmarks.measure import command, table

EVERY = export_cases.EXPORTS | export_cases.MORE


def frames(case):
    """The examples, and the other real rows."""
    header, *sides = export_cases.split(case)
    return [pd.DataFrame(rows, columns=[name or "_c0" for name in header]) for rows in sides]


def measured(case):
    """None if the job stopped."""
    with TemporaryDirectory() as folder:
        examples, new = Path(folder, "examples.csv"), Path(folder, "new.csv")
        export_cases.write(case, examples)
        arguments = "-n", 1000, "--seed", 1, "-o", new, "--no-private"
        done = command("generate", examples, *arguments, statuses=(0, 1))
        return None if done.status else export_cases.measures(case, new)


def validity(cases):
    row, made = table("table", "valid", "real rows", "novelty", "variety", "checks broken"), []
    with ThreadPoolExecutor(2) as pool:
        for name, found in zip(cases, pool.map(measured, cases.values()), strict=True):
            if not found:
                row(name, "stopped", *[""] * 4)
                continue
            made.append(found)
            shares = (f"{found[key]:.1%}" for key in ("valid", "real"))
            ratios = (f"{found[key]:.2f}" for key in ("novelty", "variety"))
            row(name, *shares, *ratios, ", ".join(found["broken"]) or "none")
    below = [found["real"] - found["valid"] for found in made]
    print(f"\nwithin a point of the real rows: {sum(gap <= 0.01 for gap in below)} of {len(cases)}")
    print(f"over 5 points below them, with status 0: {sum(gap > 0.05 for gap in below)}")
    for key in "novelty", "variety":
        figures = [found[key] for found in made]
        print(f"{key}: median {median(figures):.2f}, least {min(figures):.2f}")


def shown_rules():
    """For a reader to judge."""
    warnings.simplefilter("ignore")
    shown = [
        f"{name}: {rule['rule']}"
        for name, case in EVERY.items()
        for rule in unseen.explain(frames(case)[0], private=False).to_dict()["rules"]
        if not rule["rule"].startswith(f"{rule['columns'][0]}: ")  # a column's own description
    ]
    print(f"\n100 of the {len(shown)} rules that are shown:\n")
    print(*sorted(random.Random(0).sample(shown, 100)), sep="\n")


def further_tables():
    with TemporaryDirectory() as scratch:
        if cases := public_cases.cases(scratch):
            validity(cases)
        else:
            print("\nThe ten further tables are skipped, since UNSEEN_PUBLIC is not set.")


def main():
    validity(EVERY)
    further_tables()
    shown_rules()
