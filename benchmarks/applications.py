"""Application databases at scale 10. PostgreSQL's cases need a server, in UNSEEN_POSTGRES."""

import re
import sqlite3
import subprocess
import warnings
from contextlib import closing
from functools import partial
from importlib import import_module
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import unseen
from benchmarks import frameworks
from benchmarks.judges import app_cases, database_cases
from benchmarks.measure import SERVER, command, empty_postgres, table, timed

SCALE = 10
WAYS = "empty target", "target with the schema", "--no-private", "through a file"


def empty(case, folder, name):
    return Path(folder, f"{name}.db") if case["engine"] == "sqlite" else empty_postgres(name)


def copy_schema(case, source, target):
    if case["engine"] == "sqlite":
        with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
            for (sql,) in old.execute(
                "select sql from sqlite_schema where sql not null and name not like 'sqlite_%'"
            ):
                new.execute(sql)
    else:
        schema = subprocess.check_output(["pg_dump", "--schema-only", source])
        subprocess.run(["psql", "-q", target], input=schema, check=True, stdout=subprocess.DEVNULL)


def filled(way, source, target):
    given = unseen.learn(source) if way == "through a file" else source
    return unseen.fill(given, target, SCALE, seed=0, private=way != "--no-private")


def sources(folder):
    judge = app_cases
    for name, case in judge.APPS.items():
        if SERVER or case["engine"] == "sqlite":
            judge.load(case, source := empty(case, folder, name))
            yield name, case, source
    for name in frameworks.NAMES:
        app = import_module(f"benchmarks.frameworks.{name}")
        with closing(sqlite3.connect(source := empty(app.CASE, folder, name))) as own, own:
            app.seed(own)
        yield name, app.CASE, source


def beside_chinook(folder):
    """Whole commands, in turn. Django's source is still there from `sources`."""
    judge, chinook = database_cases, Path(folder, "chinook.db")
    judge.write(judge.DATABASES["chinook"], chinook)

    def for_each_row(source, target):
        run = command("fill", source, target, "--scale", SCALE, "--seed", 0)
        return run.seconds / int(re.search(r"Added ([\d,]+)", run.err)[1].replace(",", ""))

    ratio = median(
        for_each_row(SERVER.format("unseen_django"), empty_postgres("timed"))
        / for_each_row(chinook, Path(folder, f"chinook_{turn}.db"))
        for turn in range(3)
    )
    table("work", "measured")("Django", f"{ratio:.1f} times as long for each row as Chinook")


def real_applications(folder):
    """With no options, at three scales. *Clones* are what the summary says of real numbers."""
    row = table(
        "application", "way", "scale", "seconds", "growth", "changed", "broken", "leaks", "clones"
    )
    for name, case in app_cases.REAL.items():
        if not (SERVER or case["engine"] == "sqlite"):
            continue
        app_cases.load(case, source := empty(case, folder, name))
        ways = {"directly": source, "through a file": unseen.learn(source)}
        for number, ((way, given), scale) in enumerate(product(ways.items(), (1, 3, 10))):
            target = empty(case, folder, f"{name}_{number}")
            seconds, made = timed(partial(unseen.fill, given, target, scale, seed=0))
            found = app_cases.measures(case, source, target)
            lists = (", ".join(found[key]) or "none" for key in ("changed", "broken", "leaks"))
            clones = (
                note.partition(": ")[2] for note in made.notes if note.startswith("Rows with")
            )
            row(
                name,
                way,
                scale,
                f"{seconds:.0f}",
                f"{found['growth']:.1f}",
                *lists,
                next(clones, ""),
            )


def main(ways=WAYS):
    warnings.simplefilter("ignore")
    row = table("application", "way", "rows", "seconds", "growth", "changed", "broken", "leaks")
    with TemporaryDirectory() as folder:
        for name, case, source in sources(folder):
            for number, way in enumerate(ways):
                target = empty(case, folder, f"{name}_{number}")
                if way == "target with the schema":
                    copy_schema(case, source, target)
                seconds, made = timed(partial(filled, way, source, target))
                found = app_cases.measures(case, source, target)
                lists = (", ".join(found[key]) or "none" for key in ("changed", "broken"))
                rows = sum(made.new.values())
                row(
                    name,
                    way,
                    f"{rows:,}",
                    f"{seconds:.0f}",
                    f"{found['growth']:.1f}",
                    *lists,
                    len(found["leaks"]),
                )
        if SERVER and app_cases.APPS:
            beside_chinook(folder)
        real_applications(folder)
