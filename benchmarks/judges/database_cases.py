"""SQLite databases with the rules that their real rows obey across tables, and the measures of a filled copy.

Chinook is Luis Rocha's sample database (MIT licence, in chinook.sql). The shop is random. The rules are model-written
and no schema declares them. Each is a FROM clause and a condition; as in a CHECK constraint, NULL holds.
"""

import random
import sqlite3
from collections.abc import Callable
from contextlib import closing
from datetime import date, timedelta
from typing import NamedTuple

from benchmarks.judges import OUTSIDE


class Database(NamedTuple):
    build: Callable[[sqlite3.Connection], object]
    growing: list[str]  # tables that must grow with the scale; the others may be copied
    rules: list[tuple[str, str]]


def insert(database, table, *cells):
    database.execute(
        f"insert into {table} values ({', '.join('?' * len(cells))})",
        [str(c) if isinstance(c, date) else c for c in cells],
    )


def shop(database):
    rng = random.Random("shop")
    database.executescript("""
        create table customers (id integer primary key, code text not null unique, country text not null, joined date not null);
        create table products (sku text primary key, kind text not null, cents integer not null check (cents > 0));
        create table orders (id integer primary key, customer integer not null references customers, country text not null,
            placed date not null, status text not null check (status in ('open', 'shipped')), shipped date, cents integer not null,
            check (shipped >= placed));
        create table lines (order_id integer not null references orders, line integer not null, sku text not null references products,
            quantity integer not null check (quantity > 0), cents integer not null, primary key (order_id, line), unique (order_id, sku));
    """)
    kinds = {"CAP": (900, 2500), "TEE": (1200, 3900), "JKT": (6900, 24900)}
    products = {
        f"{kind}-{number}": (kind, rng.randrange(*kinds[kind], 100))
        for number in rng.sample(range(1000, 10000), 90)
        for kind in [rng.choice(list(kinds))]
    }
    customers = [
        (rng.choice(["DE", "FR", "NL", "SE"]), date(2021, 1, 1) + timedelta(rng.randrange(900)))
        for _ in range(200)
    ]
    for sku, cells in products.items():
        insert(database, "products", sku, *cells)
    for number, code in enumerate(rng.sample(range(10**6), len(customers))):
        insert(database, "customers", number + 1, f"C{code:06d}", *customers[number])
    for order in range(1, 601):
        country, joined = customers[customer := rng.randrange(len(customers))]
        placed, sent = joined + timedelta(rng.randrange(500)), rng.random() < 0.8
        lines = [
            (sku, quantity := rng.randint(1, 5), quantity * products[sku][1])
            for sku in rng.sample(list(products), rng.randint(1, 4))
        ]
        shipped = placed + timedelta(rng.randint(0, 6)) if sent else None
        insert(
            database,
            "orders",
            order,
            customer + 1,
            country,
            placed,
            "shipped" if sent else "open",
            shipped,
            sum(line[2] for line in lines),
        )
        for number, line in enumerate(lines, 1):
            insert(database, "lines", order, number, *line)


DATABASES = {
    "shop": Database(shop, ["orders", "customers", "lines"], [
        ("orders o join customers c on c.id = customer", "placed >= joined and o.country = c.country"),
        ("orders", "(status = 'shipped') = (shipped is not null)"),
        ("orders o", "cents is (select sum(cents) from lines where order_id = o.id)"),
        ("orders o", "(select count(*) between 1 and 4 and max(line) = count(*) from lines where order_id = o.id)"),
        ("lines l join products p using (sku)", "l.cents = quantity * p.cents"),
        ("products", "substr(sku, 1, 3) = kind"),
    ]),
    "chinook": Database(lambda database: database.executescript((OUTSIDE / "benchmarks" / "chinook.sql").read_text("utf-8")), ["Invoice", "InvoiceLine"], [
        ("Invoice i", "abs(Total - (select total(UnitPrice * Quantity) from InvoiceLine where InvoiceId = i.InvoiceId)) < 0.005"),
        ("InvoiceLine l join Track t using (TrackId)", "l.UnitPrice = t.UnitPrice"),
        ("Invoice join Customer using (CustomerId)", "BillingAddress is Address and BillingCity is City and BillingCountry is Country"),
        ("Customer join Employee on SupportRepId = EmployeeId", "Title = 'Sales Support Agent'"),
        ("Employee", "ReportsTo != EmployeeId"),
    ]),
}  # fmt: skip


if not OUTSIDE.is_dir():
    del DATABASES["chinook"]


def write(case, path):
    with closing(sqlite3.connect(path)) as database, database:
        case.build(database)


def contents(database, table):
    """A table's rows without their primary and foreign keys."""
    query = "select name from pragma_table_info(?1) where not pk and name not in (select `from` from pragma_foreign_key_list(?1))"
    columns = ", ".join(f'"{name}"' for (name,) in database.execute(query, [table]))
    return database.execute(f'select {columns} from "{table}"').fetchall()


def measures(case, source, filled):
    """`growth` is the least ratio of rows among the growing tables, and `valid` the least share that obeys a rule.

    `cloned` is the share of the first growing table's rows that are real rows with other keys.
    """
    with closing(sqlite3.connect(source)) as before, closing(sqlite3.connect(filled)) as after:
        counts = [
            [db.execute(f'select count(*) from "{table}"').fetchone()[0] for db in (before, after)]
            for table in case.growing
        ]
        shares = {
            rule: after.execute(f"select ifnull(avg(({rule}) is not 0), 0) from {rows}").fetchone()[
                0
            ]
            for rows, rule in case.rules
        }
        real, rows = set(contents(before, case.growing[0])), contents(after, case.growing[0])
        return {
            "cloned": sum(row in real for row in rows) / max(len(rows), 1),
            "orphans": len(after.execute("pragma foreign_key_check").fetchall()),
            "intact": after.execute("pragma integrity_check").fetchone() == ("ok",),
            "growth": min(new / old for old, new in counts),
            "valid": min(shares.values()),
            "broken": {rule: round(1 - share, 4) for rule, share in shares.items() if share < 1},
        }
