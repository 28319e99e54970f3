"""Take out each threshold and special case, and see whether the benchmarks hold.

    python -m benchmarks.ablation

A first run records which way each switch goes in each case. To take one out is to hold it at its
usual outcome. Each is first taken out alone, on the cases where it matters most. Those that pass
are then taken out together, on every case, and bisection finds the one behind each loss.
"""

import importlib
import multiprocessing
import os
import pkgutil
import resource
import sqlite3
import sys
import time
import warnings
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import switches
from benchmarks.judges import (
    app_cases,
    column_cases,
    database_cases,
    export_cases,
    formula_cases,
    group_cases,
    reported_cases,
    table_cases,
)

switches.install()

import unseen  # noqa: E402
from benchmarks import columns, frameworks, fresh, histories, own_databases, trades  # noqa: E402
from benchmarks.measure import MEMORY_CAP, table  # noqa: E402
from benchmarks.tables import WANTED, ours  # noqa: E402
from unseen.cli.main import main as command  # noqa: E402

LOSSES = {"valid": 0.006, "novelty": 0.1, "fresh": 0.1, "variety": 0.1, "likeness": 0.02}
LOSSES |= {"growth": 0.1, "passed": 0.03, "kept": 0}
"""By how much each measure may fall, as it does with another seed."""
SLOWER = 2
SECONDS_ALONE = 8
SCALE = 2


def of_table(case, examples, rest, given):
    new = ours(given)
    found = table_cases.measures(case, examples, rest, new)
    with suppress(ZeroDivisionError):
        found["fresh"] = min(formula_cases.fresh(case, examples, rest, new), 1)
    return found | {"valid": found["valid"] * len(new) / WANTED}


def of_groups(case, examples, rest):
    new = unseen.generate(examples, n=len(rest), seed=0, private=False)
    return group_cases.measures(case, examples, rest, new)


def of_export(case, examples):
    with TemporaryDirectory() as folder:
        new = Path(folder, "new.csv")
        with suppress(SystemExit):
            command(
                [
                    "generate",
                    str(examples),
                    "-n",
                    "1000",
                    "--seed",
                    "0",
                    "-o",
                    str(new),
                    "--no-private",
                ]
            )
        return export_cases.measures(case, new)


def of_column(judge, values):
    examples, others = values[: columns.EXAMPLES], values[columns.EXAMPLES :]
    passed = len(list(unseen.guard(examples, others, private=False))) / len(others)
    return {"valid": columns.share(columns.ours(examples, None), judge), "passed": passed}


def of_database(judge, case, source):
    with TemporaryDirectory() as folder:
        unseen.fill(source, target := Path(folder, "target.db"), SCALE, seed=0, private=False)
        found = judge.measures(case, source, target)
    faults = len(found["broken"]) + len(found.get("changed", ()))
    return found | {"kept": -faults, "novelty": 1 - found.get("cloned", 0)}


def cases_of_tables(folder):
    tables, formulas, groups, exports = table_cases, formula_cases, group_cases, export_cases
    earlier = tables.TABLES | reported_cases.TABLES | fresh.PRACTICE | fresh.TABLES
    sets = earlier, formulas.TABLES, trades.FIRST, trades.SECOND, trades.THIRD, trades.FOURTH
    for name, case in (pair for cases in sets for pair in cases.items()):
        examples, rest = tables.split(case)
        measure, few = partial(of_table, case), examples[:100]
        yield name, partial(measure, examples, rest[:1000], examples)
        if name in tables.TABLES:
            yield f"{name}, 100 rows", partial(measure, few, rest[:1000], few)
        if name in formulas.TABLES:
            yield f"{name}, dirty", partial(measure, examples, rest[:1000], formulas.soil(examples))
    for name, case in (groups.GROUPS | histories.cases(groups)).items():
        yield name, partial(of_groups, case, *groups.split(case))
    for name, case in exports.EXPORTS.items():
        exports.write(case, path := Path(folder, f"{name}.csv"))
        yield name, partial(of_export, case, path)


def other_cases(folder):
    every = column_cases.COLUMNS | reported_cases.COLUMNS | fresh.COLUMNS
    for name, column in every.items():
        values = column_cases.examples(name, 500, columns=every)
        yield name, partial(of_column, column.valid, values)
    judge, apps = database_cases, app_cases
    own = {name: judge.Database(*one) for name, one in own_databases.CASES.items()}
    for name, case in (judge.DATABASES | own).items():
        judge.write(case, source := Path(folder, f"{name}.db"))
        yield name, partial(of_database, judge, case, source)
    apps.load(apps.APPS["sakila"], source := Path(folder, "sakila.db"))
    yield "sakila", partial(of_database, apps, apps.APPS["sakila"], source)
    for name in frameworks.NAMES:
        app = importlib.import_module(f"benchmarks.frameworks.{name}")
        with closing(sqlite3.connect(source := Path(folder, f"{name}.db"))) as database, database:
            app.seed(database)
        yield name, partial(of_database, apps, app.CASE, source)


def measured(case, forced, limit=600):
    """In a process of its own, since a missing limit may hang it. None if it fails."""

    def run():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        switches.forced.update(forced)
        switches.outcomes.clear()
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
        with warnings.catch_warnings(record=True) as messages:
            warnings.simplefilter("always")
            found = case()
        found["warnings"] = sum(one.category is unseen.UnseenWarning for one in messages)
        sender.send(found | {"seconds": time.process_time(), "outcomes": +switches.outcomes})

    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(limit) else None
    except EOFError:
        return None
    finally:
        child.kill()
        child.join()


def loss(before, after):
    if after is None:
        return "fails or hangs"
    for name, allowed in LOSSES.items():
        if name in before and min(before[name], 1) - after.get(name, 0) > allowed:
            return f"{name} {before[name]:.3g} to {after.get(name, 0):.3g}"
    if before["warnings"] != after["warnings"]:
        return f"warnings {before['warnings']} to {after['warnings']}"
    return "slower" if after["seconds"] > SLOWER * before["seconds"] + 0.5 else None


class Ablation:
    def __init__(self, cases, first):
        """`first` has each case's measures with nothing taken out."""
        self.cases, self.first, self.losses = cases, first, {}
        self.held = {number: self._usual(number) for number in range(len(switches.places))}

    def affected(self, number):
        """The cases in which the switch went the other way, those where it mostly did first."""

        def promise(at):
            counts = [self.first[at]["outcomes"][number, way] for way in (False, True)]
            return counts[not self.held[number]] / sum(counts) / (1 + self.first[at]["seconds"])

        return sorted(self._reached(number, not self.held[number]), key=promise, reverse=True)

    def alone(self, number):
        end = time.monotonic() + SECONDS_ALONE
        for at in self.affected(number):
            if found := self._loss(at, [number]):
                self.losses[number] = found
            if found or time.monotonic() > end:
                return

    def together(self, at):
        outcomes = self.first[at]["outcomes"]
        involved = [number for number, way in self.held.items() if outcomes[number, not way]]
        while numbers := [number for number in involved if number not in self.losses]:
            if not (found := self._loss(at, numbers)):
                return
            holds, fails = 0, len(numbers)
            while fails - holds > 1:
                middle = (holds + fails) // 2
                if closer := self._loss(at, numbers[:middle]):
                    fails, found = middle, closer
                else:
                    holds = middle
            self.losses[numbers[holds]] = found

    def verdict(self, number):
        if number in self.losses:
            return f"needed for {self.losses[number]}"
        return "the cases hold without it" if self.affected(number) else "it decides in no case"

    def _loss(self, at, numbers):
        (name, case), before = self.cases[at], self.first[at]
        forced = {number: self.held[number] for number in numbers}
        found = loss(before, measured(case, forced, 3 + 4 * before["seconds"]))
        return found and f"{name}: {found}"

    def _reached(self, number, way):
        return [at for at, run in enumerate(self.first) if run["outcomes"][number, way]]

    def _usual(self, number):
        is_mostly_true = len(self._reached(number, True)) > len(self._reached(number, False))
        return is_mostly_true and not switches.is_statement(number)


def main():
    for module in pkgutil.walk_packages(unseen.__path__, "unseen."):
        if module.name.split(".")[1] in switches.PARTS:
            importlib.import_module(module.name)
    with TemporaryDirectory() as folder:
        cases = [*cases_of_tables(folder), *other_cases(folder)]
        ablation = Ablation(cases, [measured(case, {}) for _, case in cases])
        for number in ablation.held:
            ablation.alone(number)
        for at in range(len(cases)):
            ablation.together(at)
    row = table("place", "code", "held at", "verdict")
    for number, (module, line, code) in enumerate(switches.places):
        row(f"{module}:{line}", code, ablation.held[number], ablation.verdict(number))


if __name__ == "__main__":
    main()
