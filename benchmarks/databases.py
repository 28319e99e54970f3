"""`fill` at scale 10, judged by SQL, and its cost beside SQLite inserting the same rows."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import own_databases, tpch
from benchmarks.judges import app_cases, database_cases
from benchmarks.measure import SERVER, command, empty_postgres, table, timed

MILLION = 420  # the scale at which the shop gives that many rows


def insertion_seconds(path):
    with closing(sqlite3.connect(path)) as old, closing(sqlite3.connect(f"{path}.copy")) as new:
        tables = old.execute("select name, sql from sqlite_master where type = 'table'").fetchall()
        rows = {name: old.execute(f'select * from "{name}"').fetchall() for name, _ in tables}

        def insert():
            for name, sql in tables:
                new.execute(sql)
                places = ", ".join("?" * len(rows[name][0]))
                new.executemany(f'insert into "{name}" values ({places})', rows[name])
            new.commit()

        return timed(insert)[0], sum(map(len, rows.values()))


def in_postgres(case):
    """The command into an empty database, and the server's COPY of the same rows."""
    judge = app_cases
    source, target, other = (empty_postgres(name) for name in ("source", "target", "other"))
    with TemporaryDirectory() as folder, judge.connect(source) as server:
        database_cases.write(case, path := Path(folder, "source.db"))
        with closing(sqlite3.connect(path)) as database:
            tables = database.execute(
                "select name, sql from sqlite_master where type = 'table'"
            ).fetchall()
            for name, sql in tables:
                server.execute(sql)
                with server.cursor().copy(f"copy {name} from stdin") as copy:
                    for cells in database.execute(f"select * from {name}"):
                        copy.write_row(cells)
    run = command("fill", source, target, "--scale", MILLION, "--seed", 0)
    with judge.connect(target) as old, judge.connect(other) as new:
        rows = {name: old.execute(f"select * from {name}").fetchall() for name, _ in tables}

        def insert():
            for name, sql in tables:
                new.execute(sql)
                with new.cursor().copy(f"copy {name} from stdin") as copy:
                    for cells in rows[name]:
                        copy.write_row(cells)

        return run, timed(insert)[0], sum(map(len, rows.values()))


def main():
    judge = database_cases
    cases = judge.DATABASES | {"TPC-H": judge.Database(tpch.build, tpch.GROWING, tpch.RULES)}
    cases |= {name: judge.Database(*one) for name, one in own_databases.CASES.items()}
    row = table(
        "database", "scale", "rows", "orphans", "growth", "cloned", "worst rule", "cost", "inserts"
    )
    runs = [*((name, 10) for name in cases), ("shop", MILLION // 10), *[("shop", MILLION)] * 3]
    for name, scale in runs:
        with TemporaryDirectory() as folder:
            source, target = Path(folder, "source.db"), Path(folder, "target.db")
            judge.write(cases[name], source)
            run = command("fill", source, target, "--scale", scale, "--seed", 0, "--no-private")
            found = judge.measures(cases[name], source, target)
            plain, rows = insertion_seconds(target)
        shares = f"{found['growth']:.1f}", f"{found['cloned']:.1%}", f"{found['valid']:.1%}"
        cost = run.cost, f"{run.seconds / plain:.1f} times"
        row(
            name,
            scale,
            f"{rows:,}",
            found["orphans"],
            *shares,
            *cost,
        )
    if SERVER:
        run, plain, rows = in_postgres(cases["shop"])
        row(
            "shop, in PostgreSQL",
            MILLION,
            f"{rows:,}",
            *[""] * 4,
            run.cost,
            f"{run.seconds / plain:.1f} times",
        )
