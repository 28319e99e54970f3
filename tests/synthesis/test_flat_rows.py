"""Whole rows, against the rules by which the examples were made."""

import datetime
import warnings
from collections import Counter
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal
from random import Random

import pytest
from support import run, trials

import unseen
from unseen import Exhausted, UnseenError, UnseenWarning, generate

RATES = {"north": 19, "south": 7, "west": 25}
BEDS = {"single": 1, "double": 2, "family": 5}
GIVEN = [a + b for a in ["Al", "Bren", "Cor", "Dal", "Fen"] for b in ["a", "en", "io", "una"]]
FAMILY = [
    a + b for a in ["Ash", "Crom", "Dunn", "Holt", "Marl"] for b in ["ovar", "wick", "ith", "oby"]
]


def day(rng, first=2022):
    return datetime.date(first, 1, 1) + datetime.timedelta(rng.randrange(900))


def cents(amount):
    return Decimal(amount).quantize(Decimal("0.01"), ROUND_HALF_UP)


def order(rng, number):
    placed, region, count, price = (
        day(rng),
        rng.choice(list(RATES)),
        rng.randint(1, 20),
        cents(rng.uniform(2, 90)),
    )
    tax, sent = cents(count * price * RATES[region] / 100), rng.random() < 0.7
    return {
        "id": number,
        "placed": placed,
        "region": region,
        "count": count,
        "price": price,
        "net": count * price,
        "tax": tax,
        "gross": count * price + tax,
        "state": "sent" if sent else "open",
        "sent": placed + datetime.timedelta(rng.randint(0, 9)) if sent else None,
    }


def is_order(row):
    return (
        row["net"] == row["count"] * row["price"] == row["gross"] - row["tax"]
        and abs(row["tax"] - row["net"] * RATES[row["region"]] / 100) <= Decimal("0.005")
        and (row["state"] == "sent") == (row["sent"] is not None)
        and 0 <= ((row["sent"] or row["placed"]) - row["placed"]).days <= 9
    )


def stay(rng, number):
    room, arrives, nights = rng.choice(list(BEDS)), day(rng), rng.randint(1, 14)
    adults = rng.randint(1, BEDS[room])
    return {
        "year": arrives.year,
        "month": arrives.month,
        "day": arrives.day,
        "room": room,
        "adults": adults,
        "children": rng.randint(0, BEDS[room] - adults),
        "nights": nights,
        "extra": max(nights - 7, 0),
        "rate": rng.randint(50, 90) * BEDS[room],
    }


def is_stay(row):
    datetime.date(row["year"], row["month"], row["day"])
    beds = BEDS[row["room"]]
    return (
        row["adults"] + row["children"] <= beds
        and 50 <= row["rate"] / beds <= 90
        and row["extra"] == max(row["nights"] - 7, 0)
    )


def person(rng, number):
    given, family, born, joined = rng.choice(GIVEN), rng.choice(FAMILY), day(rng, 1980), day(rng)
    height, weight = rng.randint(150, 200), rng.randint(50, 120)
    return {
        "name": f"{given} {family}",
        "mail": f"{given[0]}{family}{number}@example.org".lower(),
        "born": born,
        "joined": joined,
        "age": years(born, joined),
        "height": height,
        "weight": weight,
        "bmi": round(weight / height**2 * 10_000, 1),
    }


def years(start, end):
    return end.year - start.year - ((end.month, end.day) < (start.month, start.day))


def is_person(row):
    given, family = row["name"].lower().split()
    bmi = abs(row["bmi"] - row["weight"] / row["height"] ** 2 * 10_000) < 0.0501
    return (
        row["mail"].startswith(given[0] + family)
        and row["age"] == years(row["born"], row["joined"])
        and bmi
    )


def trip(rng, number):
    planned, late, (start, end) = (
        rng.randrange(1440),
        rng.randint(-10, 200),
        rng.sample(GIVEN[:6], 2),
    )
    return {
        "from": start,
        "to": end,
        "planned": hhmm(planned),
        "late": late,
        "left": hhmm(planned + late),
    }


def hhmm(minutes):
    return minutes % 1440 // 60 * 100 + minutes % 60


def is_trip(row):
    hour, minute = divmod(row["planned"], 100)
    return (
        row["from"] != row["to"]
        and minute < 60
        and row["left"] == hhmm(60 * hour + minute + row["late"])
    )


TABLES = {
    "orders": (order, is_order),
    "stays": (stay, is_stay),
    "people": (person, is_person),
    "trips": (trip, is_trip),
}


def rows(name, count=500, seed=0):
    rng = Random(f"{name} {seed}")
    return [TABLES[name][0](rng, seed * 10_000 + number) for number in range(1, count + 1)]


def frozen(some):
    return {tuple(row.values()) for row in some}


def distance(some, examples):
    return sum(
        min(sum(row[key] != other[key] for key in row) for other in examples) for row in some
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", TABLES)
def test_rows_are_valid_fresh_and_as_new_as_real_ones(name):
    examples, others = rows(name), rows(name, 100, seed=1)
    new = generate(examples, n=300, seed=0)
    assert [row for row in new if not TABLES[name][1](row)] == []
    assert len(frozen(new) - frozen(examples)) == 300
    assert distance(new[:100], examples) >= 0.85 * distance(others, examples)
    assert len(list(unseen.guard(examples, others))) >= 80
    assert new[:7] == generate(examples, n=7, seed=0)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*by no formula")
@pytest.mark.parametrize("name", TABLES)
def test_replay_never_widens_the_closure(name):
    pool, rng = rows(name, 1000), Random(0)  # the unmarked ones must still show every rule
    probes = rows(name, 200, seed=1)
    probes += [
        row | {key: rng.choice(pool)[key]}
        for row in probes[:60]
        for key in row
        if key not in ("id", "mail")
    ]
    outside = set()
    # The first output goes unnoticed. Once it is noticed, the closure is that of fewer examples.
    for seed, count in enumerate([12, 300, 300, 0]):
        learnt = unseen.explain(pool, private=False).learnt
        table = unseen.connectors.frames.typed_table(pool, None)
        allowed = learnt.learner.allows(list(zip(*map(table.row_of, probes), strict=True)))
        before, outside = outside, set((~allowed).nonzero()[0])
        assert before <= outside or seed == 2
        pool += generate(pool, n=count, seed=seed, private=False)
    assert 0 < len(outside) < len(probes)
    assert all(map(TABLES[name][1], pool))


def test_a_counter_counts_on_and_shares_are_kept():
    examples = rows("orders")
    new = generate(examples, n=3000, seed=0)
    assert [row["id"] for row in new] == list(range(501, 3501))
    for key in "region", "state":
        real, made = (Counter(row[key] for row in some) for some in (examples, new))
        assert all(abs(real[value] / 500 - made[value] / 3000) < 0.03 for value in real)


def test_a_key_of_two_columns_is_never_reused():
    rng = Random(0)
    pairs = rng.sample([(name, year) for name in GIVEN for year in range(1990, 2020)], 300)
    examples = [{"site": site, "year": year, "count": rng.randint(1, 50)} for site, year in pairs]
    new = {(row["site"], row["year"]) for row in generate(examples, n=200)}
    assert len(new - set(pairs)) == 200


def test_a_unique_column_that_cannot_be_new_names_the_way_out():
    examples = [
        {"name": name, "score": len(name) * 7 % 5, "size": at % 9}
        for at, name in enumerate(GIVEN + FAMILY)
    ]
    with pytest.raises(Exhausted, match=r"name is unique.*reuse='name'"):
        generate(examples)
    assert len(generate(examples, reuse=["name"])) == 10


def test_explain_lists_what_a_person_would():
    found = unseen.explain(rows("orders"))
    rules = [rule["rule"] for rule in found.rules if ": " not in rule["rule"]]
    assert rules == [
        "id is unique, and counts on",
        "gross = tax + net",
        "net = count * price",
        "tax = CASE WHEN region = 'north' THEN 0.19 * net WHEN region = 'south' THEN 0.07 * net "
        "WHEN region = 'west' THEN 0.25 * net END, rounded",
        "state fixes whether sent is blank",
        "sent - placed is 0 to 9 days",
    ]
    assert {
        "rule": "gross = tax + net",
        "columns": ["net", "tax", "gross"],
        "support": 500,
        "expression": "gross = tax + net",
        "exceptions": 0,
    } in found.rules
    assert unseen.explain(rows("people")).personal.keys() == {"name", "mail", "born"}


@pytest.mark.slow
def test_one_bad_row_is_named_and_can_be_tolerated():
    examples = rows("orders")
    examples[17]["gross"] += 5
    assert unseen.explain(examples).near_misses == {"gross = tax + net": ["index 17"]}
    assert all(map(is_order, generate(examples, n=200)))
    assert all(row["gross"] == row["net"] + row["tax"] for row in generate(examples[:40], n=200))
    examples[18]["gross"] += 7
    with pytest.warns(UnseenWarning, match="gross = tax . net is lost to index 17 and index 18"):
        generate(examples[:30], free=["gross", "net", "tax"])
    examples[18]["gross"] -= 7
    assert all(map(is_order, generate(examples, n=200, tolerance=1)))


def test_guard_counts_rows_by_the_rule_that_they_break():
    examples, [good, other, third] = rows("orders"), generate(rows("orders"), n=3, seed=1)
    proposals = [
        good,
        good,
        other | {"gross": other["gross"] + 1},
        third | {"id": 7},
        examples[0],
        "?",
    ]
    passed = unseen.guard(examples, proposals)
    assert list(passed) == [good]
    assert passed.dropped == {
        "repeated": 1,
        "break: gross = tax + net": 1,
        "break: id is unique, and counts on": 1,
        "among the examples": 1,
        "not a row of this table": 1,
    }


def test_further_rules():
    examples = [row for row in rows("trips") if (row["late"] + row["planned"]) % 3]
    new = generate(examples, n=200, rules=["(late + planned) % 3 != 0"])
    assert all((row["late"] + row["planned"]) % 3 for row in new)
    with pytest.raises(UnseenError, match="index 0: the example breaks"):
        generate(examples, rules=["late > 500"])
    with pytest.raises(Exhausted, match="almost none meets the rule 'id <= 500'"):
        generate(rows("orders"), rules=["id <= 500"])


@pytest.mark.parametrize(
    "rule",
    ["(select 1)", "random() > 0", "1); drop table rows; --", "1), x as (1", "absent = 1",
     "load_extension('x')", "length(zeroblob(1e9) || late) > 0"],
)  # fmt: skip
def test_a_rule_can_only_read_the_row(rule):
    with pytest.raises(UnseenError, match="no condition on a row"):
        generate(rows("trips", 30), rules=[rule])


def test_with_a_ledger_our_own_rows_are_no_evidence_and_no_key_returns(tmp_path):
    pool = rows("orders", 200)
    with unseen.Ledger(tmp_path / "issued.db") as ledger:
        first = generate(pool, n=50, ledger=ledger)
        second = generate(pool, n=50, ledger=ledger)
        third = generate(pool + first, n=50, ledger=ledger)
        assert list(unseen.guard(pool, second, ledger=ledger)) == []
        with pytest.raises(UnseenError, match="only rows that the ledger issued"):
            generate(third, ledger=ledger)
    assert [row["id"] for row in first + second + third] == list(range(201, 351))


def test_excluded_rows_keep_their_keys():
    examples, taken = rows("orders", 200)[:150], rows("orders", 200)[150:]
    assert generate(examples, n=1, exclude=taken)[0]["id"] == 201


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": None}, "number of them"),
        ({"order": "shortlex"}, "single values"),
        ({"columns": ["absent"]}, "no column 'absent'"),
        ({"examples": [{"a": 1}, 7]}, "index 1"),
        ({"examples": [dict.fromkeys(range(201), 1)]}, "limit is 200"),
        ({"examples": ["a"], "columns": ["a"]}, "for the rows of a table"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(UnseenError, match=message):
        generate(**{"examples": rows("trips", 30), **arguments})


@pytest.mark.parametrize("seed", trials(20, 40))
def test_any_table_lies_in_its_closure_and_so_do_its_new_rows(seed):
    rng = Random(seed)
    kinds = [
        lambda: rng.randint(-5, 40),
        lambda: round(rng.gauss(0, 100), 2),
        rng.random,
        lambda: day(rng),
        lambda: rng.choice(GIVEN),
        lambda: rng.choice([None, 0, 1.5, 7]),
        lambda: rng.random() < 0.5,
        lambda: rng.choice(["", "NA", "1B", "x y", "7"]),
        lambda: 3,
        lambda: None,
        lambda: [rng.randrange(3)],
        lambda: f"{rng.randrange(10**6):06}",
        lambda: rng.getrandbits(70),
        lambda: {"a": rng.randrange(9)},
    ]
    makers = rng.choices(kinds, k=rng.randint(2, 7))
    examples = [
        {f"c{at}": make() for at, make in enumerate(makers)}
        for _ in range(rng.choice([1, 2, 5, 40, 200]))
    ]
    with warnings.catch_warnings(action="ignore", category=UnseenWarning):
        learnt = unseen.explain(examples).learnt
        assert learnt.learner.allows(learnt.table.columns).all()
        assert str(unseen.explain(examples))
        with suppress(Exhausted):
            new = generate(examples, n=20, seed=seed)
            assert list(unseen.guard(examples, new)) == new


def test_a_new_float_may_end_in_zero():
    rng, cents = Random(0), [number for number in range(1000) if number % 10]
    examples = [{"a": rng.randrange(9), "b": rng.choice(cents) / 100} for _ in range(60)]
    new = generate(examples, n=300)
    assert any(round(row["b"], 1) == row["b"] for row in new)
    assert list(unseen.guard(examples, new)) == new


def test_a_gap_for_each_category_and_a_value_between_two_others():
    rng, terms = Random(0), {"cash": (0, 0), "card": (1, 3), "credit": (30, 60)}

    def row():
        way, sold, ends = rng.choice([*terms]), day(rng), rng.sample(range(500), 2)
        paid = sold + datetime.timedelta(rng.randint(*terms[way]))
        numbers = {"a": ends[0], "b": ends[1], "c": rng.randint(*sorted(ends))}
        return {"way": way, "sold": sold, "paid": paid} | numbers

    for new in generate([row() for _ in range(300)], n=300):
        low, high = terms[new["way"]]
        assert low <= (new["paid"] - new["sold"]).days <= high
        assert min(new["a"], new["b"]) <= new["c"] <= max(new["a"], new["b"])


def test_a_total_below_the_rows_is_named(tmp_path):
    path = tmp_path / "sums.csv"
    path.write_text("id,count\n" + "".join(f"A-{n},{n % 7}\n" for n in range(40)) + "Total,115\n")
    assert "left out the totals in line 42" in run("explain", path).err


@pytest.mark.parametrize("seed", range(3))
def test_a_scarce_key_is_used_up_and_the_seed_then_gives_as_many_rows_as_were_found(seed):
    rng = Random(seed)
    pairs = [(name, str(year)) for name in GIVEN for year in range(1900, 1960)]
    rows = [
        {"name": name, "year": year, "sold": str(rng.randrange(9000))}
        for name, year in rng.sample(pairs, 400)
    ]
    with pytest.raises(Exhausted, match="name and year are unique together") as shortage:
        generate(rows, n=5000, seed=seed)
    new = generate(rows, n=shortage.value.available, seed=seed)
    assert sorted((row["name"], row["year"]) for row in rows + new) == sorted(pairs)


@pytest.mark.slow
@pytest.mark.parametrize("name", TABLES)
def test_a_long_run_is_valid_and_marked_to_its_end(name):
    """After its first rows, it marks them by drawing some cells again."""
    examples = [
        {key: row[key] for key in row if key not in ("id", "mail")} for row in rows(name, 1000)
    ]
    new = generate(examples, n=7000, seed=0, private=False)
    assert len(frozen(new) - frozen(examples)) == 7000
    assert unseen.audit(examples, new[-3000:], private=False).passed
    assert unseen.explain(examples + new[-1000:], private=False).replayed > 950
