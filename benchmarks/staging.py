"""Large sources, and Sakila in other systems. MariaDB's cases need a server, in UNSEEN_MYSQL."""

import os
import sqlite3
import warnings
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import unseen
from benchmarks.judges import app_cases
from benchmarks.measure import command, table
from unseen.connectors.databases.opening import opened

MYSQL = os.environ.get("UNSEEN_MYSQL")
"""A URL with {} for the database. Its user must be able to make databases."""
WANTED = 10_000
# For each user there are 4 orders and 15 lines, on average.
SHOP = """
    create table products (id integer primary key, cents int not null, grams int not null);
    create table users (id integer primary key, email text not null unique, joined date not null);
    create table orders (id integer primary key, user_id int not null references users,
        day date not null, cents int not null);
    create table lines (id integer primary key, order_id int not null references orders,
        product_id int not null references products, count int not null, cents int not null);
    create temp view n as with recursive n(i) as (select 1 union all select i + 1 from n) select i from n;
    insert into products select i, 100 + abs(random()) % 9000, abs(random()) % 4000 from n limit 300;
    insert into users select i, lower(hex(randomblob(8))) || '@example.com',
        date('2022-01-01', (abs(random()) % 700) || ' days') from n limit {users};
    insert into orders select null, id, date(joined, (abs(random()) % 300) || ' days'), 0
        from users cross join (select i from n limit 7) where i <= 1 + id * 2654435761 / 128 % 7;
    insert into lines select null, id, 1 + abs(random()) % 300, 1 + abs(random()) % 5, 0
        from orders cross join (select i from n limit 7) where i <= 1 + id * 2654435761 / 64 % 13 / 2;
    update lines set cents = count * (select cents from products where id = product_id);
    create index of_order on lines (order_id);
    update orders set cents = (select sum(cents) from lines where order_id = orders.id);
"""
BROKEN = """
    select (select count(*) from orders o join users u on u.id = user_id
            where day < joined or cents is not (select sum(cents) from lines where order_id = o.id))
        + (select count(*) from lines l join products p on p.id = product_id where l.cents <> count * p.cents)
"""


def rows_in(database):
    names = "products", "users", "orders", "lines"
    return sum(database.execute(f"select count(*) from {name}").fetchone()[0] for name in names)


def large_sources(folder, sizes=(100_000, 1_000_000)):
    row = table("rows of the source", "new rows", "the whole command", "broken", "keys in common")
    for users in sizes:
        source, target = (folder / f"{name}_{users}.db" for name in ("source", "target"))
        with closing(sqlite3.connect(source)) as real:
            if not real.execute("select 1 from sqlite_master").fetchall():
                real.executescript(SHOP.format(users=users))
            size = rows_in(real)
        run = command("fill", source, target, "--scale", WANTED / size, "--seed", 0)
        with closing(sqlite3.connect(target)) as new:
            new.execute("attach ? as real", [str(source)])
            keys = ("users", "id"), ("users", "email"), ("orders", "id"), ("lines", "id")
            queries = (
                f"select count(*) from main.{own} join real.{own} using ({key})"
                for own, key in keys
            )
            common = sum(new.execute(query).fetchone()[0] for query in queries)
            row(
                f"{size:,}",
                f"{rows_in(new):,}",
                run.cost,
                new.execute(BROKEN).fetchone()[0],
                common,
            )


def copied(source, target):
    """Row for row, with the connectors alone, so that the checks for SQLite can judge any system."""
    with opened(source) as reading, opened(target, writing=True) as writing:
        writing.begin(())
        writing.add(
            {name: reading.read(name, own.columns) for name, own in reading.definitions.items()}
        )
        writing.finish()


def empty_mysql(name):
    with opened(MYSQL.format("mysql"), writing=True) as server:
        server._all(f"drop database if exists unseen_{name}")
        server._all(f"create database unseen_{name}")
    return MYSQL.format(f"unseen_{name}")


def sakila(folder):
    """The source in MariaDB has Sakila's real rows, in the tables that a fill makes for them."""
    case, row = (
        app_cases.APPS["sakila"],
        table("Sakila, from MariaDB to", "growth", "checks", "broken", "leaks"),
    )
    app_cases.load(case, real := folder / "sakila.db")
    unseen.fill(real, source := empty_mysql("sakila"), 0.01, seed=0, audit=False)
    with opened(source, writing=True) as store:
        store.empty(list(store.definitions))
    copied(real, source)
    for name, target in ("MariaDB", empty_mysql("staging")), ("DuckDB", folder / "staging.duckdb"):
        unseen.fill(source, target, 3, seed=0)
        with (
            closing(sqlite3.connect(real)) as old,
            closing(sqlite3.connect(judged := folder / f"{name}.db")) as new,
        ):
            for (sql,) in old.execute(
                "select sql from sqlite_schema where type in ('table', 'index') and sql not null and name not like 'sqlite_%'"
            ):
                new.execute(sql)
        copied(target, judged)
        found = app_cases.measures(case, real, judged)
        lists = (", ".join(found[key]) or "none" for key in ("broken", "leaks"))
        row(name, f"{found['growth']:.1f}", len(case["checks"]), *lists)


def main():
    warnings.simplefilter("ignore")
    with TemporaryDirectory() as folder:
        large_sources(Path(folder))
        if MYSQL and app_cases.APPS:
            sakila(Path(folder))
