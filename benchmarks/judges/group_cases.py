"""Flat tables whose rows depend on each other: the lines of an order, a history, a log.

All are random, and model-written. A rule is SQL on a row of `t`, where the window `w` is its group in order.
As in a CHECK constraint, NULL holds. It needs pandas.
"""

import random
import sqlite3
from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import NamedTuple

import pandas as pd

from benchmarks.judges.table_cases import cents, distance


class Grouped(NamedTuple):
    make: Callable  # yields the rows of one group, given a random generator and the group's number
    group: str  # the column that a group's rows share
    order: str
    rules: list[str]


def same(*columns):
    return " and ".join(f"{column} is first_value({column}) over w" for column in columns)


GOODS = dict(
    twine=240,
    chalk=180,
    glue=460,
    nails=390,
    putty=720,
    wax=1150,
    wire=830,
    tape=310,
    hooks=560,
    rivets=940,
)


def receipt(rng, number):
    """sdv-dev/SDV#1893: in a flat export, one order has two buyers, or a product twice."""
    head = dict(
        receipt=50_000 + number,
        buyer=f"B{1000 + 37 * rng.randrange(60)}",
        day=date(2024, 1, 1) + timedelta(rng.randrange(400)),
    )
    lines = [(good, rng.randint(1, 9)) for good in rng.sample(list(GOODS), rng.randint(1, 6))]
    for line, (good, units) in enumerate(lines, 1):
        yield head | dict(
            line=line,
            good=good,
            price=cents(GOODS[good] / 100),
            units=units,
            total=cents(sum(GOODS[g] * u for g, u in lines) / 100),
        )


def cabin(rng, number):
    """databrickslabs/dbldatagen#221: two periods of one room overlap."""
    day = date(2023, 1, 1) + timedelta(rng.randrange(30))
    for _ in range(rng.randint(8, 30)):
        start = day + timedelta(rng.choice([0, 0, 1, 2, 5]))
        day = start + timedelta(rng.randint(1, 9))
        yield dict(
            cabin=100 + number,
            state=rng.choices(["taken", "held", "closed"], [7, 2, 1])[0],
            arrives=start,
            leaves=day,
        )


def account(rng, number):
    day, balance, name = (
        date(2024, 1, 1),
        cents(rng.uniform(200, 3000)),
        f"AC{rng.randrange(10**8):08d}",
    )
    for _ in range(rng.randint(4, 25)):
        day, kind = (
            day + timedelta(rng.randint(1, 9)),
            rng.choices(["card", "rent", "pay"], [7, 1, 1])[0],
        )
        amount = cents(
            {
                "card": -rng.uniform(2, 90),
                "rent": -rng.uniform(500, 900),
                "pay": rng.uniform(1200, 2600),
            }[kind]
        )
        yield dict(
            account=name, day=day, kind=kind, amount=amount, balance=(balance := balance + amount)
        )


MOVES = dict(
    enrolled=["verified"],
    verified=["toured", "ordered"],
    toured=["ordered"],
    ordered=["paid", "dropped"],
    paid=["ordered", "left"],
    dropped=["ordered", "left"],
)


def visitor(rng, number):
    """sdv-dev/SDV#2070: events come in an order that the real log never has."""
    kind, moment, source = (
        "enrolled",
        datetime(2024, 1, 1) + timedelta(seconds=rng.randrange(20_000_000)),
        rng.choice(["advert", "friend", "search"]),
    )
    while kind:
        yield dict(visitor=number, source=source, at=moment, kind=kind)
        kind, moment = (
            rng.choice(MOVES[kind]) if kind in MOVES and rng.random() < 0.88 else None,
            moment + timedelta(seconds=rng.randint(30, 400_000)),
        )


def steps(column, moves, first):
    pairs = ", ".join(
        repr(f"{a}>{b}") for a, after in {"": [first], **moves}.items() for b in after
    )
    return f"ifnull(lag({column}) over w, '') || '>' || {column} in ({pairs})"


GROUPS = {
    "receipts": Grouped(receipt, "receipt", "line", [
        same("buyer", "day", "total"), "line = row_number() over w", "count(*) over (partition by receipt, good) = 1",
        "abs(total - sum(price * units) over (partition by receipt)) < 0.005",
    ]),
    "cabins": Grouped(cabin, "cabin", "arrives", ["leaves > arrives", "arrives >= lag(leaves) over w"]),
    "statement": Grouped(account, "account", "day", ["abs(balance - lag(balance) over w - amount) < 0.005", "(kind = 'pay') = (amount > 0)"]),
    "visits": Grouped(visitor, "visitor", "at", [same("source"), steps("kind", MOVES, "enrolled")]),
}  # fmt: skip


def split(case):
    """Whole groups with about 1,000 example rows, and as many other real rows."""
    rng, parts, number = random.Random(case.make.__name__), ([], []), 0
    for rows in parts:
        while len(rows) < 1000:
            rows += case.make(rng, number := number + 1)
    return tuple(pd.DataFrame(rows).astype(str) for rows in parts)


def measures(case, examples, rest, new):
    """`valid` judges the new rows together with the examples. `size` is their mean group size over that of real rows."""
    database = sqlite3.connect(":memory:")
    pd.concat([examples, new]).replace("", None).to_sql("t", database, index=False, dtype="NUMERIC")
    query = f"select {', '.join(f'({rule}) is not 0' for rule in case.rules)} from t window w as (partition by {case.group} order by {case.order}) order by rowid"
    found = pd.DataFrame(database.execute(query), columns=case.rules)[len(examples) :].astype(bool)
    bare = lambda rows: rows.drop(columns=case.group)
    return {
        "valid": found.all(axis=1).mean(),
        "novelty": distance(bare(new), bare(examples)) / distance(bare(rest), bare(examples)),
        "size": len(new) / new[case.group].nunique() / (len(rest) / rest[case.group].nunique()),
        "broken": {rule: int((~holds).sum()) for rule, holds in found.items() if not holds.all()},
    }
