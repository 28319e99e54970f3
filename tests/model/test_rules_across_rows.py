"""A parent's cell, the previous row's and an aggregate of children, in rules and in files."""

import csv
import random
import sqlite3
from contextlib import closing
from datetime import date
from decimal import Decimal
from functools import cache
from itertools import pairwise

import pytest
from grouped_tables import account, assert_new_groups, examples, groups_in, order
from sample_databases import query
from support import run, saved

import unseen
from unseen import UnseenError
from unseen.expressions.parsing import parse
from unseen.expressions.printing import sql


@pytest.mark.parametrize(
    "text",
    [
        "balance = previous(balance) + amount",
        'day >= "shop orders".customers.joined',
        "total = sum(round(lines.count * lines.price * (1 - lines.off / 100), 2)) + max(a, b)",
        "count(*) <= 4 AND min(day) > opened",
        "paid = sum(entries.amount) FILTER (WHERE entries.kind = 'it''s')",
    ],
)
def test_an_expression_prints_as_it_was_written(text):
    assert sql(parse(text)) == text


@cache
def file_text(make):
    return unseen.learn(examples(make)).text


def edited(text, path, old="", new=""):
    top, _, rest = text.partition("[learnt]\nchecksum")
    assert old in top
    path.write_text(f"{top.replace(old, new, 1)}[learnt]\nchecksum{rest}")
    return path


def without_line(text, path, part):
    return edited(text, path, next(line for line in text.splitlines(True) if part in line))


def strict(path, rows):
    return run(
        "guard", "-f", path, "--strict", stdin=saved(rows, path.with_suffix(".csv")).read_text()
    )


@pytest.mark.parametrize(
    ("make", "column", "rule"),
    [(account, "balance", "previous(balance)"), (order, "total", "total = sum(")],
)
def test_strict_passes_the_examples_and_own_output_and_no_wrong_group(make, column, rule, tmp_path):
    path, real = edited(file_text(make), tmp_path / "rules.toml"), examples(make)
    assert strict(path, real).status == 0
    assert strict(path, unseen.load_rules(path).generate(100, seed=0)).status == 0

    wrong = [[dict(row) for row in group] for group in groups_in(real)[:40]]
    for group in wrong:
        for row in group if make is order else group[-1:]:
            row[column] += 10
    result = strict(path, [row for group in wrong for row in group])
    assert result.status == 1
    assert rule in result.err
    passed = {(row["key"], row[column]) for row in csv.DictReader(result.lines)}
    assert passed.isdisjoint((str(group[-1]["key"]), str(group[-1][column])) for group in wrong)

    assert rule not in strict(without_line(file_text(make), path, rule), wrong[0]).err


@pytest.mark.parametrize("way", ["by day", "newest first"])
def test_strict_takes_rows_in_the_order_of_the_examples(way, tmp_path):
    rows = sorted(examples(account), key=lambda row: row["day"], reverse=way == "newest first")
    unseen.learn(rows).save(path := tmp_path / "rules.toml")
    assert strict(path, rows).status == 0
    middle = len(rows) // 2
    rows[middle] = rows[middle] | {"balance": rows[middle]["balance"] + Decimal("0.01")}
    assert "previous(balance)" in strict(path, rows).err


def test_an_edited_gap_between_rows_binds_output_and_strict(tmp_path):
    path = edited(file_text(account), tmp_path / "rules.toml", "BETWEEN 1 AND 9", "BETWEEN 2 AND 6")
    rows = unseen.load_rules(path).generate(200, seed=0)
    assert_new_groups(account, rows)
    gaps = {(b["day"] - a["day"]).days for group in groups_in(rows) for a, b in pairwise(group)}
    assert gaps == {2, 3, 4, 5, 6}
    assert "BETWEEN 2 AND 6" in strict(path, examples(account)).err


@pytest.mark.slow
@pytest.mark.parametrize("through_a_file", [False, True])
@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("sum(count) <= 16", lambda rows: sum(row["count"] for row in rows) <= 16),
        (
            "count >= previous(count)",
            lambda rows: all(a["count"] <= b["count"] for a, b in pairwise(rows)),
        ),
        (
            "price * count * 5 <= total * 4",
            lambda rows: all(r["price"] * r["count"] * 5 <= r["total"] * 4 for r in rows),
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::unseen.UnseenWarning")
def test_a_condition_across_rows_is_met(condition, holds, through_a_file, tmp_path):
    assert not all(map(holds, groups_in(examples(order))))
    if through_a_file:
        path = edited(
            file_text(order),
            tmp_path / "rules.toml",
            "conditions = [",
            f'where = ["{condition}"]\nconditions = [',
        )
        rows = unseen.load_rules(path).generate(90, seed=0)
        assert condition in strict(path, examples(order)).err
    else:
        rows = unseen.generate(examples(order), n=90, seed=0, where=[condition])
    assert_new_groups(order, rows)
    assert all(map(holds, groups_in(rows)))


@pytest.mark.slow
@pytest.mark.parametrize("make", [account, order])
def test_whatever_explain_shows_of_groups_can_be_given_back(make):
    rules = [rule["expression"] for rule in unseen.explain(examples(make)).rules]
    across = [text for text in rules if text and ("previous(" in text or "sum(" in text)]
    assert len(across) >= 2
    assert_new_groups(make, unseen.generate(examples(make), n=60, seed=0, rules=across))


@pytest.mark.filterwarnings("ignore::unseen.UnseenWarning")
def test_a_rule_gives_a_table_the_order_that_learning_missed():
    rng, rows = random.Random(0), [{"step": 3, "state": 7}]
    for _ in range(300):
        step = rng.randrange(1000)
        rows.append({"step": step, "state": (rows[-1]["state"] * 31 + step) % 1009})
    new = unseen.generate(rows, n=400, seed=0, rules="state = (previous(state) * 31 + step) % 1009")
    assert all(b["state"] == (a["state"] * 31 + b["step"]) % 1009 for a, b in pairwise(rows + new))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": "balance = previous(balance)"}, "index 1: the example breaks"),
        ({"rules": "sum(paid) < 0"}, "index 0: the example breaks"),
        ({"where": "paid < previous(nope)"}, "no such column: 'nope'"),
        ({"where": "sum(paid - received) < 9"}, "a column, or a product"),
        ({"where": "sum(day) < 9"}, "'day' is no number"),
        ({"where": "paid < previous(paid)", "no_group": True}, "every row stands alone"),
    ],
)
def test_a_rule_that_cannot_be_used_says_why(options, message):
    with pytest.raises(UnseenError, match=message):
        unseen.generate(examples(account), **options)


def test_a_mistake_across_rows_in_a_file_has_its_line(tmp_path):
    path = edited(file_text(account), tmp_path / "rules.toml", "previous(day)", "previous(dya)")
    with pytest.raises(UnseenError, match=r"rules.toml, line \d+: .* no such column: 'dya'"):
        unseen.load_rules(path)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Its points follow a formula that the search does not find."""
    rng, path = random.Random(0), tmp_path_factory.mktemp("shop") / "shop.db"
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("""
            CREATE TABLE orders (id INTEGER PRIMARY KEY, day DATE, most INT, points INT);
            CREATE TABLE lines (id INTEGER PRIMARY KEY, order_id INT REFERENCES orders, kind TEXT, count INT, price INT);
        """)
        for number in range(1, 151):
            lines = [
                (number, rng.choice(["food", "drink"]), rng.randint(1, 9), rng.randint(50, 900))
                for _ in range(rng.randint(1, 4))
            ]
            food = sum(count * price for _, kind, count, price in lines if kind == "food")
            day = date.fromordinal(738_000 + rng.randrange(300))
            row = number, str(day), rng.randint(3, 12), food % 97
            database.execute("INSERT INTO orders VALUES (?, ?, ?, ?)", row)
            database.executemany("INSERT INTO lines VALUES (NULL, ?, ?, ?, ?)", lines)
    return path


POINTS = "orders: points = sum(lines.count * lines.price) FILTER (WHERE lines.kind = 'food') % 97"
WRONG_POINTS = """SELECT count(*), sum(points != (
    SELECT total(count * price) FROM lines WHERE order_id = orders.id AND kind = 'food') % 97) FROM orders"""
TOO_MANY = "SELECT count(*), sum(count > most) FROM lines JOIN orders o ON o.id = order_id"


@pytest.mark.parametrize("through_a_file", [False, True])
@pytest.mark.filterwarnings("ignore::unseen.UnseenWarning")
def test_a_database_keeps_an_aggregate_and_a_parents_cell(shop, through_a_file, tmp_path):
    target, where = tmp_path / "new.db", "lines: count <= orders.most"
    if through_a_file:
        unseen.fill(unseen.learn(shop, rules=POINTS), target, 2, seed=0, where=where)
    else:
        unseen.fill(shop, target, 2, seed=0, rules=POINTS, where=where)
    [(orders, wrong)], [(lines, too_many)] = query(target, WRONG_POINTS), query(target, TOO_MANY)
    assert (wrong, too_many) == (0, 0)
    assert lines > orders > 250
    assert query(shop, TOO_MANY)[0][1] > 20
