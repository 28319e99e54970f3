"""Random tables whose rows depend on each other. Plain loops over each group are the judges."""

import random
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from itertools import groupby, pairwise

PRICES = {"ink": 240, "pen": 180, "pad": 460, "tape": 390, "clip": 70, "file": 1150}
MOVES = {"new": ["open"], "open": ["held", "done"], "held": ["open"], "done": []}


def order(rng, number):
    lines = [(item, rng.randint(1, 9)) for item in rng.sample(sorted(PRICES), rng.randint(2, 4))]
    day, total = date(2024, 1, 1) + timedelta(rng.randrange(300)), 0
    total = sum(PRICES[item] * count for item, count in lines)
    for line, (item, count) in enumerate(lines, 1):
        yield {
            "key": 7000 + number,
            "day": day,
            "total": total,
            "line": line,
            "item": item,
            "price": PRICES[item],
            "count": count,
        }


def is_order(rows):
    return (
        len({(row["day"], row["total"]) for row in rows}) == 1
        and [row["line"] for row in rows] == [*range(1, len(rows) + 1)]
        and len({row["item"] for row in rows}) == len(rows)
        and rows[0]["total"] == sum(PRICES[row["item"]] * row["count"] for row in rows)
    )


def account(rng, number, count=None):
    day, balance = date(2024, 1, 1), Decimal(rng.randint(50_000, 90_000)) / 100
    for _ in range(count or rng.randint(3, 9)):
        day, pence = day + timedelta(rng.randint(1, 9)), rng.randint(100, 9000)
        paid = Decimal(pence).scaleb(-2) if rng.random() < (0.7 if balance > 700 else 0.3) else None
        received = None if paid else Decimal(pence).scaleb(-2)
        balance += (received or 0) - (paid or 0)
        yield {
            "key": f"AC{number * 7919 % 100_000:05}",
            "day": day,
            "received": received,
            "paid": paid,
            "balance": balance.quantize(Decimal("0.01")),
        }


def is_account(rows):
    return all(
        row["balance"] == before["balance"] + (row["received"] or 0) - (row["paid"] or 0)
        and row["day"] > before["day"]
        for before, row in pairwise(rows)
    )


def case(rng, number):
    state, day = "new", date(2024, 1, 1) + timedelta(rng.randrange(200))
    while state:
        yield {"key": 100 + number, "day": day, "state": state, "cost": rng.randint(1, 500)}
        state, day = rng.choice(MOVES[state] or [None]), day + timedelta(rng.randint(1, 5))


def is_case(rows):
    states = [row["state"] for row in rows]
    moves = all(after in MOVES[before] for before, after in pairwise(states))
    return moves and (states[0], states[-1]) == ("new", "done")


def room(rng, number):
    end = date(2024, 1, 1) + timedelta(rng.randrange(20))
    for _ in range(rng.randint(3, 9)):
        start = end + timedelta(rng.randint(0, 6))
        yield {
            "key": 200 + number,
            "start": start,
            "end": (end := start + timedelta(rng.randint(1, 9))),
        }


def is_room(rows):
    days = [day for row in rows for day in (row["start"], row["end"])]
    return days == sorted(days)


JUDGES = {order: is_order, account: is_account, case: is_case, room: is_room}


@cache
def examples(make):
    rng = random.Random(0)
    return [row for number in range(80) for row in make(rng, number)]


def groups_in(rows):
    return [list(group) for _, group in groupby(rows, lambda row: row["key"])]


def assert_new_groups(make, rows):
    keys = [group[0]["key"] for group in groups_in(rows)]
    assert len({*keys} - {row["key"] for row in examples(make)}) == len(keys)
    assert [group for group in groups_in(rows) if not JUDGES[make](group)] == []
