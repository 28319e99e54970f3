"""Rows that depend on each other. Plain loops over each group are the judges."""

import json
import random
import sqlite3
import warnings
from contextlib import closing
from datetime import date, datetime, timedelta

import pytest
from grouped_tables import (
    JUDGES,
    account,
    assert_new_groups,
    case,
    examples,
    groups_in,
    is_account,
    order,
    room,
)
from support import run, saved

import unseen


@pytest.mark.parametrize("make", JUDGES)
def test_new_groups_keep_the_rules_between_rows(make):
    rows = unseen.generate(examples(make), n=301, seed=0)
    assert len(rows) == 301
    assert_new_groups(make, rows)
    real = {tuple(row.values())[1:] for row in examples(make)}
    assert sum(tuple(row.values())[1:] in real for row in rows) < (150 if make is room else 15)


def test_the_order_of_the_examples_does_not_matter():
    by_day = sorted(examples(case), key=lambda row: row["day"])
    assert_new_groups(case, unseen.generate(by_day, n=200, seed=0))
    assert_new_groups(account, unseen.generate(examples(account)[::-1], n=200, seed=0))


def test_a_whole_table_in_time_order_goes_on_from_its_last_row():
    real = list(account(random.Random(0), 1, 150))
    rows = unseen.generate(real, n=40, seed=0)
    assert is_account(real + rows)
    assert len({row["paid"] for row in rows} - {row["paid"] for row in real}) > 5
    assert list(unseen.guard(real, [rows[1], rows[0], rows[1]])) == rows[:2]


def test_rows_that_merely_share_words_or_a_formula_are_no_group():
    rng = random.Random(0)
    rows = [
        {"zip": 10_000 + 7 * at, "town": f"{'ABCDEFGH'[at % 8]}ville", "a": a, "b": b, "sum": a + b}
        for at in range(40)
        for a, b in [(rng.randint(1, 900), rng.randint(1, 900)) for _ in range(5)]
    ]
    assert unseen.explain(rows).group is None
    assert unseen.explain(rows, group="zip").group == "zip"


def test_the_command_names_the_group_and_can_be_overruled(tmp_path):
    path = saved(examples(order), tmp_path / "orders.csv")
    assert json.loads(run("explain", path, "--json").out)["group"] == "key"
    assert json.loads(run("explain", path, "--json", "--no-group").out)["group"] is None
    assert "the rows of each key share day and total" in run("explain", path).out
    made = run("generate", path, "-n", 1, "--report", tmp_path / "report.html")
    assert "in groups by key" in made.err
    assert "no whole groups make 1 row, so there are 0" in made.err
    assert "has no column 'nothing'" in run("generate", path, "--group", "nothing").err


def test_conditions_hold_on_groups_and_on_rows():
    where = ["day >= '2024-06-01'", "count <= 4"]
    rows = unseen.generate(examples(order), n=60, seed=0, where=where)
    assert_new_groups(order, rows)
    assert all(row["day"] >= date(2024, 6, 1) and row["count"] <= 4 for row in rows)


def test_guard_passes_whole_groups_only():
    good, wrong, short, *_ = groups_in(unseen.generate(examples(order), n=30, seed=0))
    wrong = [wrong[0] | {"day": wrong[0]["day"] + timedelta(1)}, *wrong[1:]]
    real = groups_in(examples(order))[0]
    guarded = unseen.guard(examples(order), iter([*wrong, *good, *short[:-1], *real, *good]))
    assert list(guarded) == good
    assert guarded.dropped["break: the rows of a group share day"] == len(wrong)
    assert guarded.dropped["in a group that is not new"] == len(real) + len(good)


@pytest.mark.slow
@pytest.mark.parametrize("make", [order, account])
def test_a_ledger_and_replay(make, tmp_path):
    with unseen.Ledger(tmp_path / "issued.db") as ledger:
        rows = [
            row
            for _ in range(3)
            for row in unseen.generate(examples(make), n=60, seed=1, ledger=ledger)
        ]
    assert_new_groups(make, rows)
    again = unseen.generate(examples(make) + rows, n=60, seed=1)
    assert_new_groups(make, rows + again)


@pytest.mark.parametrize("make", [order, account])
def test_a_rules_file_keeps_groups(make, tmp_path):
    unseen.learn(examples(make)).save(tmp_path / "rules.toml")
    rules = unseen.load_rules(tmp_path / "rules.toml")
    assert 'group = "key"' in rules.text
    assert_new_groups(make, rules.generate(100, seed=0))


def test_depths_and_paths_in_a_hierarchy(tmp_path):
    rng, rows = random.Random(0), [(1, None, 0, "/1/", 5)]
    for number in range(2, 120):
        parent, _, depth, path, _ = rng.choice(rows[-6:])
        rows.append((number, parent, depth + 1, f"{path}{number}/", rng.randint(1, 900)))
    with closing(sqlite3.connect(tmp_path / "a.db")) as database, database:
        database.execute(
            "create table t (id integer primary key, up references t, depth, path, size)"
        )
        database.executemany("insert into t values (?, ?, ?, ?, ?)", rows)
    unseen.fill(tmp_path / "a.db", tmp_path / "b.db", 2, seed=0)
    with closing(sqlite3.connect(tmp_path / "b.db")) as database:
        query = """select count(*), sum(c.depth = p.depth + 1 and c.path = p.path || c.id || '/')
            from t c join t p on p.id = c.up"""
        assert database.execute(query).fetchone() == (236, 236)


def test_appended_output_does_not_make_a_group_of_a_tie():
    rng = random.Random(0)
    days = {number: str(date(2020, 1, 1) + timedelta(rng.randrange(900))) for number in range(4000)}
    pool = [
        {
            "ticket": f"T-{number:05}",
            "day": days[number],
            "size": rng.randint(1, 9000),
            "kind": rng.choice("ABC"),
        }
        for number in rng.choices(range(4000), k=600)
    ]
    assert unseen.explain(pool).group is None
    assert unseen.explain(pool).ties == [{"columns": ["ticket", "day"]}]
    pool += unseen.generate(pool, n=600, seed=0)
    assert unseen.explain(pool).group is None


def test_an_id_that_has_its_groups_key_follows_it_also_through_a_file(tmp_path):
    rng = random.Random(0)
    rows = [
        {
            "id": f"{order}-{line}",
            "order_id": order,
            "line": line,
            "day": day,
            "count": rng.randint(1, 30),
        }
        for order in range(1001, 1100)
        for day in [f"2024-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"]
        for line in range(1, rng.randint(2, 5))
    ]
    unseen.learn(rows).save(path := tmp_path / "rules.toml")
    for new in unseen.load_rules(path).generate(60, seed=0), unseen.generate(rows, n=60, seed=0):
        assert [row["id"] for row in new] == [f"{row['order_id']}-{row['line']}" for row in new]
    new[0]["id"] = "7-1"
    list(guarded := unseen.guard(rows, new))
    assert list(guarded.dropped) == ["break: id contains order_id and line"]


def test_a_running_total_is_kept_though_a_few_examples_break_it():
    rows = [dict(row) for row in examples(account)]
    for row in rows[3], rows[200]:
        row["balance"] += 500
    with warnings.catch_warnings(action="ignore", category=unseen.UnseenWarning):
        assert_new_groups(account, unseen.generate(rows, n=200, seed=0))


@pytest.mark.filterwarnings("ignore::unseen.UnseenWarning")
def test_guard_passes_our_own_groups_where_a_name_has_no_new_values():
    rng, sides = random.Random(0), "north south east west upper lower old new"
    places = "park hill lake mill ford wood gate bank moor dale"
    names = [f"{side}_{place}" for side in sides.split() for place in places.split()]
    rng.shuffle(names)
    laps = [
        {"race_id": at + 1, "race": name, "lap": lap + 1, "seconds": rng.randint(50, 900)}
        for at, name in enumerate(names)
        for lap in range(rng.randint(1, 4))
    ]
    new = unseen.generate(laps, n=300, seed=0)
    assert len({row["race"] for row in new}) < len({row["race_id"] for row in new})
    assert list(unseen.guard(laps, new)) == new


def test_short_events_in_no_order_are_no_series():
    rng, rows = random.Random(0), []
    for hour in rng.sample(range(9000), 200):
        start = datetime(2024, 1, 1) + timedelta(hours=hour)
        rows.append({"start": start, "end": start + timedelta(minutes=rng.randint(3, 40))})
    assert not any("previous" in rule["rule"] for rule in unseen.explain(rows).rules)
