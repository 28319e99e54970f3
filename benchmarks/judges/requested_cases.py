"""Restated public reports on formulas, regions, rare classes and links. As in `reported_cases`, all is random and model-written.

A rule marked "ours" goes beyond its report.
"""

import json
import random
from datetime import date, timedelta

from benchmarks.judges.database_cases import Database, insert
from benchmarks.judges.table_cases import Table, cents, made, near


def day_in(rng, start, span):
    return start + timedelta(rng.randrange(span))


def taking(rng, number):
    plan, sales = (
        rng.choice(["flat", "each", "share"]),
        0 if rng.random() < 0.2 else rng.randint(1, 60),
    )
    income = sum((cents(rng.uniform(3, 40)) for _ in range(sales)), cents(0))
    fee = {"flat": cents(12), "each": sales * cents("0.35"), "share": cents(income * 3 / 100)}[plan]
    return dict(
        id=number,
        day=date(2024, 1, 1) + timedelta(rng.randrange(365)),
        plan=plan,
        sales=sales,
        income=income,
        fee=fee,
    )


def sighting(rng, number):
    """Six districts, parted by two slanting lines and one across them."""
    x, y = rng.randrange(90_000), rng.randrange(60_000)
    district = DISTRICTS[(2 * x + y >= 90_000) + (2 * x + y >= 150_000) + 3 * (3 * y - x >= 45_000)]
    return dict(
        id=number,
        lat=f"{47.2 + y / 1e6:.6f}",
        lon=f"{8.4 + x / 1e6:.6f}",
        district=district,
        birds=rng.randint(1, 30),
    )


def claim(rng, number):
    bogus = rng.random() < 0.012
    return dict(
        id=number, filed=date(2024, 1, 1) + timedelta(rng.randrange(365)), route="web" if bogus else rng.choice(["web", "post", "desk"]),
        policy_days=rng.randint(1, 60) if bogus else rng.randint(1, 3000), amount=cents(rng.uniform(4000, 9000) if bogus else rng.uniform(40, 9000)),
        bogus=int(bogus),
    )  # fmt: skip


def remarks(database):
    rng = random.Random("remarks")
    database.executescript("""
        create table clips (id text primary key, seconds integer not null, posted date not null);
        create table essays (id text primary key, words integer not null, posted date not null);
        create table remarks (id integer primary key, about text not null, target text not null, written date not null, stars integer not null);
    """)
    targets = []
    for table, count, size in (("clips", 90, 600), ("essays", 70, 4000)):
        for _ in range(count):
            targets.append(
                (table[:-1], f"{rng.getrandbits(40):010x}", day_in(rng, date(2023, 1, 1), 500))
            )
            insert(database, table, targets[-1][1], rng.randint(20, size), targets[-1][2])
    for number in range(1, 601):
        about, target, posted = rng.choice(targets)
        insert(
            database, "remarks", number, about, target, day_in(rng, posted, 90), rng.randint(1, 5)
        )


DISTRICTS = ["Aldmoor", "Brayside", "Cinderhill", "Dovecote", "Eastwold", "Foxlea"]
X, Y = "round((lon - 8.4) * 1e6)", "round((lat - 47.2) * 1e6)"
TABLES = {
    # shuttle-hq/synth#237: a field should follow a CASE on another, as income needs a sale. The fee by plan is ours.
    "stall_fees": Table(made(taking), [
        "(income > 0) = (sales > 0)", near("fee", "case plan when 'flat' then 12 when 'each' then sales * 0.35 else income * 0.03 end", 0.00501),
    ], "id"),
    # sdv-dev/SDV#469: coordinates lie outside the district that is named beside them.
    "districts": Table(made(sighting), [
        f"district = json_extract('{json.dumps(DISTRICTS)}', '$[' || ((2 * {X} + {Y} >= 90000) + (2 * {X} + {Y} >= 150000) + 3 * (3 * {Y} - {X} >= 45000)) || ']')",
    ], "id"),
    # sdv-dev/SDV#212: more rows of a rare class are wanted, with `--where "bogus = 1"`. The marks of the class are ours.
    "rare_claims": Table(made(claim), ["not bogus or route = 'web'", "not bogus or policy_days <= 60", "not bogus or amount >= 4000"], "id"),
}  # fmt: skip
DATABASES = {
    # sdv-dev/SDV#2153: one column refers to either of two tables, and another says which. The order of the dates is ours.
    "either_parent": Database(remarks, ["remarks", "clips", "essays"], [
        ("remarks", "case about when 'clip' then target in (select id from clips) else target in (select id from essays) end"),
        ("remarks join (select id, posted from clips union all select id, posted from essays) t on t.id = target", "written >= posted"),
    ]),
}  # fmt: skip
