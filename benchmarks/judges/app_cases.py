"""Application databases as frameworks and their users really make them, and the measures of a filled copy.

`checks.json`, in `apps/` and `real_apps/`, gives each one's origin, the tables that must grow, those that must stay as they are, the cells that are
personal or secret, and model-written checks, each a query for the rows that break it. PostgreSQL needs psql and psycopg.
"""

import gzip
import json
import sqlite3
import subprocess
from contextlib import closing

from benchmarks.judges import OUTSIDE


def apps(folder):
    if not folder.is_dir():
        return {}
    return {
        name: case | {"dump": folder / f"{name}.sql.gz"}
        for name, case in json.loads((folder / "checks.json").read_text()).items()
    }


APPS = apps(OUTSIDE / "benchmarks" / "apps")
REAL = apps(OUTSIDE / "benchmarks" / "real_apps")


def connect(address):
    if "://" not in str(address):
        return closing(sqlite3.connect(address))
    import psycopg

    return psycopg.connect(address, autocommit=True)


def load(case, address):
    script = gzip.decompress(case["dump"].read_bytes())
    if case["engine"] == "postgres":
        subprocess.run(
            ["psql", "-q", "-v", "ON_ERROR_STOP=1", address],
            input=script,
            check=True,
            stdout=subprocess.DEVNULL,
        )
    else:
        with connect(address) as database:
            database.executescript(script.decode())


def text(database):
    """The text of every row of every table."""
    listing = (
        "select name from sqlite_schema where type = 'table'"
        if isinstance(database, sqlite3.Connection)
        else "select tablename from pg_tables where schemaname = 'public'"
    )
    rows = (
        row
        for (table,) in database.execute(listing).fetchall()
        for row in database.execute(f'select * from "{table}"').fetchall()
    )
    return "\n".join(
        " ".join(
            c if isinstance(c, str) else json.dumps(c, ensure_ascii=False)
            for c in row
            if isinstance(c, str | dict | list)
        )
        for row in rows
    )


def personal(case, database):
    """For each personal column, its values of at least 8 characters."""
    cells = lambda table, column: {
        str(cell)
        for (cell,) in database.execute(f"select {column} from {table}").fetchall()
        if cell
    }
    return {
        f"{table}.{column}": {cell for cell in cells(table, column) if len(cell) >= 8}
        for table, columns in case["personal"].items()
        for column in columns
    }


def measures(case, source, filled):
    """`broken` has the checks whose share of offenders rose by over 1%. `leaks` counts real personal values found in any cell."""
    with connect(source) as before, connect(filled) as after:
        count = lambda database, rows: database.execute(f"select count(*) from {rows}").fetchone()[
            0
        ]
        share = lambda database, check: (
            count(database, f"({check['offenders']}) q") / max(count(database, check["table"]), 1)
        )
        whole = lambda database, table: sorted(
            map(repr, database.execute(f"select * from {table}").fetchall())
        )
        rises, cells = (
            {
                name: share(after, check) - share(before, check)
                for name, check in case["checks"].items()
            },
            text(after),
        )
        leaks = {
            column: sum(value in cells for value in values)
            for column, values in personal(case, before).items()
        }
        return {
            "growth": min(count(after, table) / count(before, table) for table in case["growing"]),
            "changed": [
                table for table in case["fixed"] if whole(before, table) != whole(after, table)
            ],
            "broken": {name: round(rise, 3) for name, rise in rises.items() if rise > 0.01},
            "leaks": {column: found for column, found in leaks.items() if found},
        }
