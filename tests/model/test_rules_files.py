"""Rules files, and the Faker provider and Hypothesis strategy that rest on them."""

import csv
import io
import json
import random
import re
import sys
import warnings
from copy import deepcopy
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache
from zoneinfo import ZoneInfo

import pandas
import pytest
from faker import Faker
from hypothesis import find, given, settings, strategies
from stdnum import luhn
from support import ROOT, run

import unseen
from unseen import Exhausted, UnseenError, UnseenWarning
from unseen.faker import provider
from unseen.hypothesis import from_examples
from unseen.synthesis.choices import Steering

CURRENCIES = {"DE": "EUR", "FR": "EUR", "GB": "GBP"}
SEEDED = settings(derandomize=True, database=None, deadline=None)


def order(rng, number):
    placed = date(2024, 1, 1) + timedelta(rng.randrange(300))
    country, quantity = rng.choice(list(CURRENCIES)), rng.randint(1, 9)
    price = Decimal(rng.randrange(500, 9000)) / 100
    return {
        "id": number,
        "coupon": f"C{rng.randrange(10**6):06}",
        "size": rng.choice(["S", "M", "L"]),
        "country": country,
        "currency": CURRENCIES[country],
        "placed": placed,
        "sent": placed + timedelta(rng.randint(0, 6)),
        "quantity": quantity,
        "price": price.quantize(Decimal("0.01")),
        "total": (quantity * price).quantize(Decimal("0.01")),
    }


def card(rng):
    start = rng.choice(["4539", "5105"]) + f"{rng.randrange(10**11):011}"
    return start + luhn.calc_check_digit(start)


ORDERS = [order(random.Random(number), number) for number in range(1, 201)]
CARDS = [card(random.Random(number)) for number in range(200)]
SKUS = (ROOT / "examples" / "ids.txt").read_text().split()


def is_order(row):
    return (
        row["total"] == row["quantity"] * row["price"]
        and row["currency"] == CURRENCIES[row["country"]]
        and 0 <= (row["sent"] - row["placed"]).days <= 6
    )


@cache
def learnt(name):
    return unseen.learn(globals()[name], private=False)


@pytest.fixture
def edited(tmp_path):
    """The saved rules, with each regex of the top replaced once."""

    def load(*edits, name="ORDERS"):
        learnt(name).save(path := tmp_path / "rules.toml")
        text = path.read_text()
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            text, count = re.subn(old, new, text, count=1, flags=re.MULTILINE)
            assert count, old
        path.write_text(text)
        return unseen.load_rules(path)

    return load


def test_rows_from_a_file_are_valid_new_and_typed(edited):
    rules = edited()
    rows = rules.generate(2000, seed=1)
    assert all(map(is_order, rows))
    assert [row["id"] for row in rows] == list(range(201, 2201))
    assert len({row["coupon"] for row in rows + ORDERS}) == 2200
    assert {key: type(one) for key, one in rows[0].items()} == {
        key: type(one) for key, one in ORDERS[0].items()
    }
    assert rules.generate(50, seed=1) == learnt("ORDERS").generate(50, seed=1)
    assert all(row in rules for row in ORDERS + rows[:50])
    assert rules.broken(ORDERS[0] | {"total": Decimal("11.11"), "size": "XS"}, strict=True) == [
        "size is L, M or S",
        "total = quantity * price",
    ]
    assert "text" not in rules


def test_a_file_has_no_real_row_or_value_but_the_extremes():
    cards = learnt("CARDS").text
    assert {one for one in CARDS if one in cards} <= {min(CARDS), max(CARDS)}
    assert not [
        row for row in ORDERS if row["coupon"] in learnt("ORDERS").text.split("[learnt]")[-1]
    ]
    assert unseen.learn(CARDS, private=False).text == cards


def test_values_keep_their_check_digit_and_are_never_examples(edited):
    cards = edited(name="CARDS").generate(1000, seed=0)
    assert all(map(luhn.is_valid, cards))
    assert len({*cards, *CARDS}) == 1200
    seats = [f"{row}{seat}" for row in range(1, 10) for seat in "ABCD"]
    rules = unseen.learn(seats[::5] + seats[1::5] + seats[2::5] + seats[-1:])
    with pytest.raises(Exhausted) as shortage:
        rules.generate(36)
    new = rules.generate(shortage.value.available, seed=0)
    assert new
    assert {*new} <= {*seats[3::5], *seats[4::5]}


def test_a_deleted_rule_no_longer_binds(edited):
    rules = edited(r'^ *"total = quantity \* price",', "", "^.*# country fixes currency", "")
    rows = rules.generate(300, seed=0)
    assert sum(row["total"] != row["quantity"] * row["price"] for row in rows) > 50
    assert sum(row["currency"] != CURRENCIES[row["country"]] for row in rows) > 20
    assert ORDERS[0] | {"total": ORDERS[1]["total"], "country": "DE", "currency": "GBP"} in rules
    cards = edited(r"^.*has_check_digit\(value, 'luhn'.*", "", name="CARDS")
    assert CARDS[0][:-1] + str((int(CARDS[0][-1]) + 1) % 10) in cards


def test_a_changed_range_carries_its_formulas_and_gaps_along(edited):
    rules = edited(
        "^to = 9$", "to = 5000", '^from = "2024.*\nto = .*', "from = 2031-01-01\nto = 2031-01-31"
    )
    rows = rules.generate(500, seed=0)
    assert all(map(is_order, rows))
    assert 4000 < max(row["quantity"] for row in rows) <= 5000
    assert {(row["placed"].year, row["placed"].month) for row in rows} == {(2031, 1)}
    assert rows[0] | {"quantity": 5000, "total": 5000 * rows[0]["price"]} in rules
    assert rows[0] | {"quantity": 5001, "total": 5001 * rows[0]["price"]} not in rules
    refunds = edited("^from = 1\nto = 9$", "from = 3\nto = 4", "^next = 201", "next = 9000")
    assert {row["quantity"] for row in refunds.generate(100, seed=0)} == {3, 4}
    assert refunds.generate(1)[0]["id"] == 9000


def test_any_formula_can_be_changed_or_added(edited):
    rules = edited(
        r"quantity \* price",
        "quantity * price + 1000",
        "WHEN 'FR' THEN 'EUR'",
        "WHEN 'FR' THEN 'GBP'",
    )
    rows = rules.generate(300, seed=0)
    assert all(row["total"] == row["quantity"] * row["price"] + 1000 for row in rows)
    assert {row["currency"] for row in rows if row["country"] == "FR"} == {"GBP"}
    assert rows[0] in rules
    assert rules.broken(ORDERS[0], strict=True)[0] == "total = quantity * price + 1000"
    added = edited(r"^rules = \[", 'rules = ["quantity = 2 * length(size) + (price > 50)",')
    rows = added.generate(300, seed=0)
    assert all(row["quantity"] == 2 + (row["price"] > 50) and is_order(row) for row in rows)


def test_a_rule_that_is_only_spelt_otherwise_is_no_edit(edited):
    respelt = edited(r"total = quantity \* price", "total=(quantity*price)")
    assert respelt.generate(20, seed=0) == learnt("ORDERS").generate(20, seed=0)


def test_loading_learns_nothing(edited, monkeypatch):
    expected = [learnt(name).generate(20, seed=0) for name in ("ORDERS", "CARDS")]
    for name in "learning.learner.Learner.__init__", "tables.encoders.column.layout_for":
        monkeypatch.setattr(f"unseen.{name}", None)
    assert [edited(name=name).generate(20, seed=0) for name in ("ORDERS", "CARDS")] == expected


def test_a_file_gives_the_verdicts_of_its_examples():
    rng = random.Random(0)
    rows = [order(rng, 1000 + at) for at in range(600)]
    rows = list({row["coupon"]: row for row in rows + ORDERS}.values())
    rows = [row for row in rows if row not in ORDERS]
    for row in rows[::2]:
        name = rng.choice(["size", "currency", "sent", "total", "price"])
        row[name] = rng.choice(ORDERS)[name]
    passed = list(unseen.guard(ORDERS, rows, private=False))
    assert 200 < len(passed) < 500
    assert [row for row in rows if row in learnt("ORDERS")] == passed


def test_a_widened_range_takes_effect_or_the_rule_in_its_way_is_named(edited):
    rules = edited(r"^conditions = \[", 'conditions = ["quantity < 10"', "^to = 9$", "to = 50")
    with pytest.warns(UnseenWarning, match="range of quantity .* 'quantity < 10' is in its way"):
        rules.generate(10)


def test_where_and_together_are_kept_in_the_file(tmp_path):
    rules = unseen.learn(ORDERS, where="size = 'S'", together=["quantity", "price"])
    real = {(row["quantity"], row["price"]) for row in ORDERS}
    rows = rules.generate(200, seed=0)
    assert all(row["size"] == "S" and (row["quantity"], row["price"]) in real for row in rows)
    (path := tmp_path / "a.toml").write_text(rules.text.replace("\"size = 'S'\",", "", 1))
    assert {row["size"] for row in unseen.load_rules(path).generate(200, seed=0)} == {*"SML"}
    with warnings.catch_warnings(action="ignore"):  # it may say that the currencies shift too
        rows = rules.generate(20, seed=0, where="country <> 'DE'")
    assert {row["country"] for row in rows} == {"FR", "GB"}


def test_a_changed_gap(edited):
    rows = edited("BETWEEN 0 AND 6", "BETWEEN 2 AND 30").generate(1000, seed=0)
    assert {(row["sent"] - row["placed"]).days for row in rows} == {*range(2, 31)}


def test_added_and_removed_words(edited):
    rules = edited(
        '"L", "M", "S"', '"L", "M", "XX-L"', '"GB"]', '"GB", "US"]', '"GBP"]', '"GBP", "USD"]'
    )
    rows = rules.generate(500, seed=0)
    assert {row["size"] for row in rows} == {"L", "M", "XX-L"}
    assert {(row["country"], row["currency"]) for row in rows} == {
        *CURRENCIES.items(),
        ("US", "USD"),
    }
    assert ORDERS[0] | {"size": "XX-L"} in rules
    assert ORDERS[0] | {"size": "S"} not in rules
    assert ORDERS[0] | {"size": "any at all"} in edited(r"^\[fields.size]\n.*", "")
    skus = edited('"XL"]', '"XL", "XXL"]', name="SKUS")
    assert any(sku.endswith("-XXL") for sku in skus.generate(100, seed=0))
    assert "TSH-4969-XXL" in skus


def test_conditions_and_contradictions(edited):
    rules = edited(r"^conditions = \[", """conditions = ["country <> 'GB' or total < 100", """)
    with pytest.warns(
        UnseenWarning, match=r"currency is EUR in 9\d% of rows, not (6[5-9]|7[0-4])%"
    ):
        rows = rules.generate(300, seed=0)
    assert all(row["country"] != "GB" or row["total"] < 100 for row in rows)
    large = next(row for row in ORDERS if row["country"] == "GB" and row["total"] > 100)
    assert rules.broken(large) == ["country <> 'GB' or total < 100"]
    skus = edited(r"^conditions = \[", """conditions = ["value like 'TSH%'", """, name="SKUS")
    assert {sku[:3] for sku in skus.generate(50, seed=0)} == {"TSH"}
    with pytest.raises(Exhausted, match="almost none meets the rule 'quantity > 9'"):
        edited(r"^conditions = \[", 'conditions = ["quantity > 9"').generate(5)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("^unseen_rules = 3", "unseen_rules = 4", "version 4, and this unseen reads up to 3"),
        ("^to = 9$", "to = many", "not valid TOML"),
        ("^to = 9$", 'to = "many"', "in 'quantity', to: 'many' is no number"),
        ("^to = 9$", "to = 9.5", "finer than the 0 decimals"),
        ("^to = 9$", "upto = 9", "and not 'upto'"),
        ('^to = "2024.*', 'to = "2024-13-01"', "is no date such as"),
        ("^from = 1\n(?=to = 9)", "from = 10\n", "from is above to"),
        (r"^\[fields.size]", "[fields.sise]", "there is no field 'sise'"),
        ('"L", "M"', '"L", 7', "7 is no word"),
        (r"total = quantity \* price", "total = prise", "no such column: 'prise'"),
        (r"^keys = \[", 'keys = [["ID2"], ', "has no column 'ID2'"),
        ("^keys", 'together = [["size", "price"]]\nkeys', "learn again with --together"),
        (r"^conditions = \[", 'conditions = ["qty > 1"', "no such column: 'qty'"),
        ("^conditions", "condition", "and not 'condition'"),
    ],
)
def test_a_mistake_is_named_with_its_line(edited, old, new, cause):
    text = learnt("ORDERS").text
    line = 1 + text.count("\n", 0, re.search(old, text, re.MULTILINE).start())
    with pytest.raises(UnseenError, match=rf"(?=.*line {line}\b).*{cause}"):
        edited(old, new)


def test_the_bottom_may_be_saved_again_but_not_changed(edited, tmp_path):
    with pytest.raises(UnseenError, match=r"\[learnt\] table is missing or was changed"):
        edited(r'^\["201"', '["202"')
    path = tmp_path / "windows.toml"
    path.write_bytes(learnt("SKUS").text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert unseen.load_rules(path).generate(5, seed=0) == learnt("SKUS").generate(5, seed=0)
    with pytest.raises(UnseenError, match="is a rules file"):
        unseen.load_catalogue(path)


def test_words_and_a_full_counter_can_be_pinned(tmp_path):
    cities = unseen.learn(["Oslo", "Lyon", "Porto", "Graz"], private=False)
    assert ("Oslo" in cities, "Osla" in cities) == (True, False)
    (path := tmp_path / "a.toml").write_text(cities.text.replace('"Graz", ', '"Graz", "Bern", ', 1))
    assert unseen.load_rules(path).generate(1) == ["Bern"]
    counter = unseen.learn([f"N{number:04}" for number in range(1, 51)])
    assert ("N0050" in counter, "N0051" in counter, "N0000" in counter) == (True, True, False)
    path.write_text(counter.text.replace("to = 50", "to = 53", 1))
    assert sorted(unseen.load_rules(path).generate(3)) == ["N0051", "N0052", "N0053"]


def test_types_nesting_and_frames_survive(tmp_path):
    rng, zone = random.Random(0), ZoneInfo("Asia/Tokyo")
    start = datetime(2024, 1, 1, tzinfo=zone)
    rows = [
        {"at": start + timedelta(seconds=rng.randrange(10**7)), "on": rng.random() < 0.5}
        | {"deep": {"x": rng.choice([None, round(rng.random(), 2)]), "l": [rng.randrange(3)]}}
        for _ in range(80)
    ]
    unseen.learn(rows).save(tmp_path / "a.toml")
    new = unseen.load_rules(tmp_path / "a.toml").generate(100, seed=0)
    assert {(row["at"].tzinfo, type(row["on"]), *row["deep"]["l"]) for row in new} == {
        (zone, bool, number) for number in range(3)
    }
    assert {type(row["deep"]["x"]) for row in new} == {float, type(None)}
    frame = pandas.DataFrame({"a": range(0, 400, 5), "b": [rng.random() for _ in range(80)]})
    assert unseen.learn(frame).generate(3).dtypes.equals(frame.dtypes)


def test_the_commands(tmp_path):
    path, examples = tmp_path / "r.toml", ROOT / "examples" / "invoices.csv"
    assert run("learn", examples, "-o", path).status == 0
    made = run("generate", "-f", path, "-n", 40, "--seed", 3).out
    rows = list(csv.DictReader(io.StringIO(made)))
    assert rows == unseen.load_rules(path).generate(40, seed=3)
    explained = json.loads(run("explain", "-f", path, "--json").out)
    assert "total = quantity * price" in [one["rule"] for one in explained["rules"]]
    real = examples.read_text()
    both = real + made.partition("\n")[2]
    assert run("guard", "-f", path, stdin=both).out == made
    strict = run("guard", "-f", path, "--strict", stdin=both)
    assert (strict.status, strict.out) == (0, both)
    faulty = run(
        "guard",
        "-f",
        path,
        "--strict",
        stdin=real.replace("540.60", "540.65") + made.split("\n")[1] + "\n" + made.split("\n")[1],
    )
    assert faulty.status == 1
    assert "1 break: total = quantity * price" in faulty.err
    assert "1 break: invoice is unique" in faulty.err
    assert (
        run("generate", examples, "-f", path).status
        == run("guard", examples, "--strict").status
        == 2
    )


def test_the_commands_on_values(tmp_path):
    learnt("CARDS").save(path := tmp_path / "r.toml")
    made = run("generate", "-f", path, "-n", 3, "--ledger", tmp_path / "l.db").lines
    lines = "\n".join([*made, CARDS[0], "1234"])
    assert run("guard", "-f", path, stdin=lines).lines == made
    strict = run("guard", "-f", path, "--strict", stdin=lines)
    assert (strict.status, strict.lines) == (1, [*made, CARDS[0]])


def test_faker_follows_its_seed_and_never_repeats():
    own = provider(card=learnt("CARDS"), order=learnt("ORDERS"))

    def seeded(seed):
        fake = Faker()
        fake.add_provider(own)
        fake.seed_instance(seed)
        return fake

    fake = seeded(1)
    cards = [fake.card() for _ in range(5000)]
    assert len({*cards, *CARDS}) == 5200
    assert all(map(luhn.is_valid, cards))
    assert seeded(1).card() == cards[0] != seeded(2).card()
    fake.seed_instance(1)
    assert [fake.card() for _ in range(3)] == cards[:3]
    assert is_order(fake.order())


def test_faker_depends_only_on_its_last_seed_and_can_be_copied():
    own, cards = provider(card=learnt("CARDS")), []
    for earlier in None, 2, 1:
        fake = Faker()
        fake.add_provider(own)
        if earlier:
            fake.seed_instance(earlier)
            fake.card()
        fake.seed_instance(1)
        cards.append([fake.card() for _ in range(3)])
    assert cards[0] == cards[1] == cards[2]

    twin, reseeded = deepcopy(fake), deepcopy(fake)
    reseeded.seed_instance(1)
    assert reseeded.card() == cards[0][0]
    following = [twin.card() for _ in range(3)]
    assert following == [fake.card() for _ in range(3)]
    assert {*following}.isdisjoint(cards[0])


def test_faker_says_when_it_runs_out():
    fake = Faker()
    fake.add_provider(provider(seat=["A1", "A2", "B3", "A4", "B1"]))
    given = []
    with pytest.raises(Exhausted, match=r"seat\(\) has given all"):
        given.extend(fake.seat() for _ in range(9))
    assert len({*given}) == len(given) > 0
    assert {*given} <= {"A3", "B2", "B4"}


@pytest.mark.slow
def test_the_strategy_stays_in_the_closure_and_reaches_its_edges():
    rows = []

    @settings(SEEDED, max_examples=300)
    @given(from_examples(learnt("ORDERS")), from_examples(learnt("CARDS")))
    def check(row, number):
        assert is_order(row)
        assert luhn.is_valid(number)
        rows.append(row)

    check()
    for key in "price", "placed":
        real, drawn = ([row[key] for row in some] for some in (ORDERS, rows))
        assert min(drawn.count(min(real)), drawn.count(max(real))) >= 9
    assert len({row["price"] for row in rows}) > 10


def test_a_field_reaches_its_edge_from_any_start_though_another_keeps_a_gap_from_it():
    rules = learnt("ORDERS")
    steering = Steering(rules.model)
    rows = [rules.value(steering.steered(start, lambda last: last)) for start in range(40)]
    assert {row["placed"] for row in rows} == {max(row["placed"] for row in ORDERS)}


def test_the_strategy_shrinks_within_the_closure():
    row = find(from_examples(learnt("ORDERS")), lambda row: row["quantity"] >= 4, settings=SEEDED)
    assert (row["quantity"], row["price"]) == (4, min(one["price"] for one in ORDERS))
    assert is_order(row)


def test_a_missing_extra_gives_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "hypothesis.strategies", None)
    with pytest.raises(UnseenError, match=r"\.\[hypothesis\]"):
        from_examples(SKUS)


def test_long_lists_of_rows_can_be_drawn():
    @settings(SEEDED, max_examples=10)
    @given(strategies.lists(from_examples(learnt("ORDERS")), min_size=20))
    def check(rows):
        assert all(map(is_order, rows))

    check()
