"""Kinds of rule on which learning alone, with no audit, must give only valid rows."""

import datetime as dt
import random
import uuid
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

import unseen

START = dt.datetime(2024, 1, 1)
COUNTRIES = ["de"] * 50 + ["fr"] * 30 + list("abcdefghijklm")
RATES = {name: (at * 7 % 13 + 2) / 100 for at, name in enumerate(sorted({*COUNTRIES}))}
ZONES = "Europe/Oslo", "America/Denver", "Australia/Sydney"


def bare(number):
    return f"{number:.2f}".replace("0.", ".") if abs(number) < 1 else f"{number:.2f}"


def margins(rng):
    won, lost = rng.randint(0, 300) / 100, rng.randint(0, 300) / 100
    return {"won": bare(won), "lost": bare(lost), "margin": bare(won - lost)}


def margin_is_right(row):
    return row["margin"] == bare(float(row["won"]) - float(row["lost"]))


def shifts(rng):
    start = START + dt.timedelta(minutes=rng.randrange(400_000))
    end = start + dt.timedelta(minutes=rng.randint(20, 900))
    return {"in": f"{start:%F}", "at": f"{start:%H:%M}", "out": f"{end:%F}", "till": f"{end:%H:%M}"}


def shift_is_right(row):
    start, end = (
        dt.datetime.fromisoformat(f"{row[a]} {row[b]}") for a, b in [("in", "at"), ("out", "till")]
    )
    return 20 <= (end - start).total_seconds() / 60 <= 900


def taxes(rng):
    country, net = rng.choice(COUNTRIES), rng.randint(2000, 90_000) / 100
    return {"country": country, "net": f"{net:.2f}", "tax": f"{net * RATES[country] + 1e-9:.2f}"}


def tax_is_right(row):
    return abs(float(row["tax"]) - float(row["net"]) * RATES[row["country"]]) < 0.0051


def reviews(rng):
    count, price, age = rng.randint(1, 20), rng.randint(200, 9000) / 100, rng.randint(0, 30)
    row = {"count": count, "price": price, "total": round(count * price, 2), "age": age}
    return row | {"review": review_of(row)}


def review_of(row):
    return "manual" if float(row["total"]) > 600 and int(row["age"]) < 10 else "auto"


def charge(units):
    return (
        8
        + 0.12 * min(units, 100)
        + 0.18 * max(min(units, 300) - 100, 0)
        + 0.27 * max(units - 300, 0)
    )


def meters(rng):
    before, units = rng.randint(1000, 90_000), rng.randint(5, 600)
    return {"before": before, "after": before + units, "charge": f"{charge(units):.2f}"}


def charge_is_right(row):
    return row["charge"] == f"{charge(int(row['after']) - int(row['before'])):.2f}"


def visits(rng, zones=ZONES):
    zone = rng.choice(zones)
    moment = dt.datetime.fromtimestamp(1704067200 + rng.randrange(700 * 86400), ZoneInfo(zone))
    return {"zone": zone, "seen": moment.isoformat(), "clicks": rng.randint(1, 40)}


def offset_is_right(row):
    return (
        dt.datetime.fromisoformat(row["seen"]).astimezone(ZoneInfo(row["zone"])).isoformat()
        == row["seen"]
    )


def stamp_of(key):
    if len(key) == 26:
        return (
            sum(
                "0123456789ABCDEFGHJKMNPQRSTVWXYZ".index(char) << 5 * at
                for at, char in enumerate(key[9::-1])
            )
            // 1000
        )
    return int(key[:8], 16) if len(key) == 24 else (uuid.UUID(key).int >> 80) // 1000


def with_key(key_of):
    def draw(rng):
        ticks = 1735689600_000 + rng.randrange(200 * 86400_000)
        made = dt.datetime.fromtimestamp(ticks // 1000, dt.UTC)
        return {"id": key_of(ticks, rng), "made": f"{made:%FT%TZ}", "plan": rng.choice("abc")}

    return draw


def uuid7(ticks, rng):
    return str(
        uuid.UUID(
            int=ticks << 80 | 7 << 76 | rng.getrandbits(12) << 64 | 2 << 62 | rng.getrandbits(62)
        )
    )


def ulid(ticks, rng):
    number = ticks << 80 | rng.getrandbits(80)
    return "".join(
        "0123456789ABCDEFGHJKMNPQRSTVWXYZ"[number >> 5 * at & 31] for at in range(25, -1, -1)
    )


def stamp_is_right(row):
    return stamp_of(row["id"]) == dt.datetime.fromisoformat(row["made"]).timestamp()


KINDS = {
    "no zero before the point": (margins, margin_is_right),
    "a date and a time": (shifts, shift_is_right),
    "a rate for each category": (taxes, tax_is_right),
    "a label on a computed column": (reviews, lambda row: row["review"] == review_of(row)),
    "bands over a difference": (meters, charge_is_right),
    "a zone in the row": (visits, offset_is_right),
    "a zone that no cell names": (
        lambda rng: visits(rng, ZONES[:1]) | {"zone": "home"},
        lambda row: offset_is_right(row | {"zone": ZONES[0]}),
    ),
    "uuid 7": (with_key(uuid7), stamp_is_right),
    "ulid": (with_key(ulid), stamp_is_right),
    "object id": (
        with_key(lambda ticks, rng: f"{ticks // 1000:08x}{rng.getrandbits(64):016x}"),
        stamp_is_right,
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_new_rows_keep_it_also_through_a_file(kind):
    (draw, is_right), rng = KINDS[kind], random.Random(1)
    examples = [{name: str(cell) for name, cell in draw(rng).items()} for _ in range(400)]
    assert all(map(is_right, examples))
    rules = unseen.learn(examples, private=False, audit=False)
    rows = unseen.generate(examples, n=500, seed=0, private=False, audit=False)
    assert [row for row in rows + rules.generate(300, seed=0) if not is_right(row)] == []
    assert rules.explanation.ties == []


def test_a_series_steps_in_working_days():
    def following(day):
        return day + dt.timedelta(3 if day.weekday() == 4 else 1)

    rng, examples = random.Random(0), []
    for fund in range(101, 131):
        day = dt.date(2025, 1, 6) + dt.timedelta(7 * rng.randrange(30) + rng.randrange(5))
        for _ in range(15):
            examples.append({"fund": f"F{fund}", "day": day, "price": rng.randint(2000, 9000)})
            day = following(day)
    rows = unseen.generate(examples, n=450, seed=0, group="fund", audit=False)
    steps = [(a["day"], b["day"]) for a, b in pairwise(rows) if a["fund"] == b["fund"]]
    assert len(steps) == 420
    assert all(later == following(earlier) for earlier, later in steps)


def panel():
    """A quarter of its rows are missing, so no total follows a formula."""
    rng, totals, rows = (
        random.Random(0),
        dict.fromkeys(["north", "south", "east", "west", "isles"], 0),
        [],
    )
    for day in range(80):
        for size, region in enumerate(totals, 1):
            totals[region] += (new := rng.randint(0, 40 * size))
            date = dt.date(2024, 1, 1) + dt.timedelta(day)
            if rng.random() < 0.75:
                rows.append({"day": date, "region": region, "new": new, "total": totals[region]})
    return rows


def goes_on(rows):
    by_region = sorted(rows, key=lambda row: (row["region"], row["day"]))
    pairs = [(a, b) for a, b in pairwise(by_region) if a["region"] == b["region"]]
    return all(a["day"] < b["day"] and a["total"] <= b["total"] for a, b in pairs)


@pytest.mark.slow
def test_a_panel_goes_on_from_the_last_row_of_each_category():
    rows = unseen.generate(examples := panel(), n=600, seed=0)
    assert goes_on(examples + rows)
    assert {row["region"] for row in rows} == {row["region"] for row in examples}
    assert goes_on(examples + unseen.learn(examples).generate(100, seed=0))
    assert len(list(unseen.guard(examples, rows[:60]))) == 60
    assert not list(unseen.guard(examples, [rows[0] | {"total": 0}]))


def test_only_rules_that_would_hold_on_further_rows_are_shown():
    rng, examples = random.Random(0), []
    for at in range(600):
        town, cancelled = rng.randrange(30), rng.random() < 0.1
        left = None if cancelled else rng.randint(1, 999)
        examples.append(
            {
                "id": f"{rng.choice(['CA', 'US'])}-{at * 7919 % 99991:05}",
                "town": f"Town {chr(65 + town // 5)}{chr(65 + town % 5)}",
                "county": ["Kent", "Fife", "Cork", "Avon", "Down", "Mayo"][town // 5],
                "state": "NE" if town < 10 else "SW",
                "cancelled": int(cancelled),
                "left": left,
                "landed": left and rng.randint(1, 999),
                "tip": rng.randint(1, 500),
                "salary": rng.randint(400, 90_000) if at else 400,
                "note": f"n{rng.randrange(2000)}",
            }
        )
    shown = [said.text for said in unseen.explain(examples, private=False).statements]
    assert {"county fixes state", "town fixes county"} <= {*shown}
    assert not [text for text in shown if "%" in text or "note" in text or "salary" in text]
    assert "town fixes state" not in shown
    assert any(text.endswith("are blank together") for text in shown)
