"""Output comes back for 8 rounds: shuffled in, among arriving real rows, or saved again."""

import shutil
import subprocess
import sys
import warnings
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import unseen
from benchmarks.applications import sources
from benchmarks.judges import replay_cases, table_cases
from benchmarks.measure import ROOT, table

# Their keys have fewer than 9,000 values left.
WITHOUT_ROOM = "births", "countries", "invoices", "bookings"
FILLS = 5


def run(*arguments, lines=()):
    command = [sys.executable, "-m", "unseen", *map(str, arguments)]
    given = "".join(f"{line}\n" for line in lines)
    return subprocess.run(command, input=given, capture_output=True, text=True)


def tables(names, options=("--no-private",)):
    row = table("table", "way", "valid", "breadth", "variety", "lost", "rules that changed")
    for name in names:
        for way in replay_cases.WAYS:
            with TemporaryDirectory() as folder, chdir(folder):
                found = replay_cases.measures(table_cases.TABLES[name], way, run, options)
            ratios = (f"{found[key]:.3f}" for key in ("breadth", "variety", "lost"))
            row(name, way, f"{found['valid']:.1%}", *ratios, len(found["changed"]))


def rules_of(database):
    return {(rule["table"], rule["rule"]) for rule in unseen.explain(database).rules}


def databases():
    """Each is filled into itself, with no options, and so doubles five times."""
    row = table("database", "rules after the first fill", "changed by the fifth")
    with TemporaryDirectory() as folder:
        paths = {name: path for name, _, path in sources(folder) if isinstance(path, Path)}
        paths.pop("sakila", None)  # it would grow to 1.5 million rows
        for name in "bakery", "clinic":
            paths[name] = shutil.copytree(ROOT / "examples" / name, Path(folder, name))
        for name, path in paths.items():
            unseen.fill(path, path, seed=0)
            first = rules_of(path)
            for seed in range(1, FILLS):
                unseen.fill(path, path, seed=seed)
            row(name, len(first), len(first ^ rules_of(path)))


def main():
    warnings.simplefilter("ignore")
    tables([name for name in table_cases.TABLES if name not in WITHOUT_ROOM])
    databases()
