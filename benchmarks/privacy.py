"""What the default, with no options, gives away and what it costs."""

import csv
import io
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import further_people
from benchmarks.judges import OUTSIDE, export_cases, people_cases
from benchmarks.measure import command, table

NAMES = {"payroll": ["NAME"], "permits": ["applicant_name", "contractor"], "football": ["Referee"]}


def measured(make, path):
    """`in the file` has the columns of which a rules file or an explanation gives values away."""
    rows, personal, _ = case = make()
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    made = command("generate", path, "-n", len(rows), "--seed", 0, statuses=(0, 1, 2))
    found = people_cases.measures(case, list(csv.DictReader(io.StringIO(made.out, newline=""))))
    runs = [command("learn", path, statuses=(0, 1, 2)), command("explain", path, "--json")]
    said = people_cases.leaks(rows, personal, made.err + "".join(run.out + run.err for run in runs))
    telling = {name: len(people_cases.telling(rows, name)) for name in said}
    shown = [name for name, count in said.items() if count > 0.05 * telling[name]]
    return found | {"in the file": shown, "stopped": ["all"] * bool(made.status)}


def people(folder):
    keys = "leaked", "in the file", "spoilt", "stopped"
    row = table("tables", "personal columns", "harmless columns", *keys)
    for title, cases in [("tuned on", people_cases.TABLES), ("further", further_people.TABLES)]:
        found = {name: measured(make, folder / f"{name}.csv") for name, make in cases.items()}
        counts = (sum(len(make()[side]) for make in cases.values()) for side in (1, 2))
        named = ([f"{name}.{own}" for name in found for own in found[name][key]] for key in keys)
        row(f"{len(cases)} {title}", *counts, *(", ".join(own) or "none" for own in named))


def exports(folder):
    judge, totals = export_cases, [0, 0]
    row = table(
        "export",
        "checks kept with --no-private",
        "and without",
        "lost",
        "real cells left among the names",
    )
    for name, case in (judge.EXPORTS | judge.MORE).items():
        judge.write(case, examples := folder / "examples.csv")
        kept, new = [], folder / "new.csv"
        for options in ["--no-private"], []:
            arguments = examples, "-n", 1000, "--seed", 0, *options
            made = command("generate", *arguments, "-o", new, statuses=(0, 1))
            broken = case.checks if made.status else judge.measures(case, new)["broken"]
            kept.append(case.checks.keys() - broken)
        header, real, _ = judge.split(case)
        places = [header.index(column) for column in NAMES.get(name, ())]
        names = [
            {own[at] for own in rows for at in places}
            for rows in (real, judge.parse(case, new.read_bytes()))
        ]
        left = ", ".join(sorted(names[0] & names[1] - {""})) or "none" * bool(places)
        totals = [totals[0] + len(kept[0]), totals[1] + len(kept[0] & kept[1])]
        row(name, len(kept[0]), len(kept[0] & kept[1]), ", ".join(sorted(kept[0] - kept[1])), left)
    row("all", *totals, f"{1 - totals[1] / totals[0]:.1%}", "")


def main():
    with TemporaryDirectory() as folder:
        people(Path(folder))
        if export_cases.EXPORTS:
            exports(Path(folder))
        else:
            print(f"\nThe exports are skipped, since {OUTSIDE} is absent.")
