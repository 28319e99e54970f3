"""A user's own SQL: `--rule`, `--where` and `--together`, for rows and for related tables."""

import csv
import io
import json
import random
import shlex
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import date, timedelta
from decimal import ROUND_HALF_EVEN, Decimal

import pytest
from support import ROOT, run, saved

import unseen
from unseen import Exhausted, UnseenError, UnseenWarning

TOTAL = "total = qty * price + ship"


def sale(rng, number):
    qty, price = rng.randint(1, 20), Decimal(rng.randrange(100, 30000)) / 100
    ship, rare = Decimal(rng.choice([0, rng.randrange(300, 2000)])) / 100, rng.random() < 0.02
    return {
        "id": str(number),
        "day": str(date(2024, 1, 1) + timedelta(rng.randrange(300))),
        "route": "web" if rare else rng.choice(["web", "post", "desk"]),
        "status": "fraud" if rare else "fine",
        "qty": str(qty),
        "price": f"{price:.2f}",
        "ship": f"{ship:.2f}",
        "total": f"{qty * price + ship:.2f}",
    }


SALES = [sale(random.Random(number), number) for number in range(1, 601)]


def adds_up(row):
    qty, price, ship, total = (
        Decimal(str(row[name]).lstrip("$").replace(",", ""))
        for name in ("qty", "price", "ship", "total")
    )
    return total == qty * price + ship


@pytest.mark.parametrize(
    "rule", [TOTAL, "qty * price + ship = total", "total - ship = price * qty"]
)
def test_an_equality_computes_and_the_other_columns_keep_their_shares(rule):
    rows = unseen.generate(SALES, n=3000, seed=0, rules=[rule])
    assert all(map(adds_up, rows))
    real = {(row["qty"], row["price"], row["ship"]) for row in SALES}
    assert sum((row["qty"], row["price"], row["ship"]) in real for row in rows) < 300
    old, new = (sum(row["ship"] == "0.00" for row in own) / len(own) for own in (SALES, rows))
    assert new == pytest.approx(old, abs=0.04)


def test_an_amount_with_its_currency_is_a_number_in_arithmetic_and_text_to_like():
    rows = [
        row | {name: f"${Decimal(row[name]):,}" for name in ("price", "total")} for row in SALES
    ]
    new = unseen.generate(rows, n=500, seed=0, rules=[TOTAL, "total LIKE '$%'"])
    assert all(map(adds_up, new))
    assert any("," in row["total"] for row in new)
    with pytest.raises(UnseenError, match="breaks the rule 'total < 1000'"):
        unseen.generate(rows, rules=["total < 1000"])


def test_decimals_are_exact_and_a_half_may_go_either_way():
    rows = [
        {"net": f"{net}", "tax": f"{(net / 10).quantize(Decimal('0.01'), ROUND_HALF_EVEN)}"}
        for net in (
            Decimal(cents).scaleb(-2) for cents in random.Random(0).sample(range(100, 9000), 300)
        )
    ]
    proposals = [{"net": "10.85", "tax": tax} for tax in ("1.07", "1.08", "1.09", "1.10")]
    rules = ["tax = round(net * 0.1, 2)"]
    passed = [row for one in proposals for row in unseen.guard(rows, [one], rules=rules)]
    assert [row["tax"] for row in passed] == ["1.08", "1.09"]
    with pytest.raises(UnseenError, match=r"once it is rounded: .*tax = round\(net \* 0.1, 2\)"):
        unseen.generate(rows, rules=["tax = net * 0.1"])


@pytest.mark.parametrize("name", ["totl", '"totl"', "[totl]", "`totl`"])
@pytest.mark.parametrize("form", ["{} > 0", "hex({}) <> ''"])
def test_a_misspelt_column_is_an_error(name, form):
    with pytest.raises(UnseenError, match=r"no such column: '?totl"):
        unseen.generate(SALES[:50], rules=[form.format(name)])


def test_all_the_examples_that_break_a_rule_are_counted_and_the_advice_works(tmp_path):
    path = saved(SALES, tmp_path / "sales.csv")
    lines = [at + 2 for at, row in enumerate(SALES) if row["route"] == "desk"]
    refused = run("generate", path, "--rule", "route <> 'desk'")
    assert refused.status == 2
    assert f"line {lines[0]}: the example breaks" in refused.err
    assert f"{len(lines)} examples break it, next line {lines[1]}, line {lines[2]}" in refused.err
    made = run("generate", path, "-n", 200, *shlex.split(refused.err.partition(", give ")[2]))
    assert {row["route"] for row in csv.DictReader(io.StringIO(made.out))} == {"web", "post"}


@pytest.mark.parametrize("name", ["invoices.csv", "sales"])
def test_whatever_explain_shows_can_be_given_back(name, tmp_path):
    path = saved(SALES, tmp_path / "a.csv") if name == "sales" else ROOT / "examples" / name
    rules = json.loads(run("explain", path, "--json").out)["rules"]
    assert {rule["exceptions"] for rule in rules} == {0}
    assert [rule["expression"] is None for rule in rules] == [
        "unique" in rule["rule"] for rule in rules
    ]
    counted = [rule["expression"] for rule in rules if rule["expression"]]
    assert len(run("generate", path, "-n", 50, *(f"--rule={one}" for one in counted)).lines) == 51


def test_a_rule_with_exceptions_says_how_many():
    rows = [row | {"ship": str(Decimal(row["total"]) - 1 - (row["id"] == "7"))} for row in SALES]
    [rule] = (one for one in unseen.explain(rows).rules if " = " in one["rule"])
    assert rule["exceptions"] == 1
    new = unseen.generate(rows, n=100, seed=0, where=[rule["expression"]], free="ship")
    assert {Decimal(row["total"]) - Decimal(row["ship"]) for row in new} == {1}


def test_where_draws_a_rare_class_as_it_is_and_says_what_shifts():
    with pytest.warns(UnseenWarning, match=r"route is web in 100% of rows, not 3\d%"):
        rows = unseen.generate(SALES, n=3000, seed=0, where="status = 'fraud'", rules=TOTAL)
    assert {(row["status"], row["route"]) for row in rows} == {("fraud", "web")}
    assert all(map(adds_up, rows))


@pytest.mark.filterwarnings("ignore::unseen.UnseenWarning")
@pytest.mark.parametrize(
    ("condition", "meets"),
    [
        ("price BETWEEN 100 AND 101", lambda row: 100 <= float(row["price"]) <= 101),
        ("day = '2024-03-05'", lambda row: row["day"] == "2024-03-05"),
        ("day >= '2031-01-01'", lambda row: row["day"] >= "2031"),
        ("route = 'phone'", lambda row: row["route"] == "phone"),
        ("total = qty * 1000", lambda row: row["total"] == f"{row['qty']}000.00"),
        ("hex(route) = '776562'", lambda row: row["route"] == "web"),
    ],
)
def test_where_is_met_however_few_examples_meet_it(condition, meets):
    rows = unseen.generate(SALES, n=2000, seed=0, where=[condition])
    assert len(rows) == 2000
    assert all(map(meets, rows))


def test_a_filter_that_only_sqlite_reads_names_what_it_shifts():
    with pytest.warns(UnseenWarning, match="can only drop rows.* route is web in 100% of rows"):
        unseen.generate(SALES, n=100, seed=0, where="hex(route) = '776562'")


def test_a_condition_that_nothing_meets_is_named():
    with pytest.raises(Exhausted, match="almost none meets the rule 'qty > qty'"):
        unseen.generate(SALES, where="qty > qty")


@pytest.mark.parametrize("together", ["day, price", ["day", "price"], [["price", "day"]]])
def test_cells_that_are_kept_together_come_from_one_real_row(together):
    rows = unseen.generate(SALES, n=2000, seed=0, together=together, rules=TOTAL)
    pairs = Counter((row["day"], row["price"]) for row in rows)
    assert pairs.keys() <= {(row["day"], row["price"]) for row in SALES}
    assert len(pairs) > 500
    assert all(map(adds_up, rows))


def shop(path, check=""):
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(f"""
            CREATE TABLE clerks (id INTEGER PRIMARY KEY, age INTEGER);
            CREATE TABLE sales (id INTEGER PRIMARY KEY, day TEXT, route TEXT, status TEXT,
                qty INTEGER, price INTEGER, ship INTEGER, total INTEGER {check},
                clerk INTEGER REFERENCES clerks);""")
        database.executemany(
            "INSERT INTO clerks VALUES (?, ?)", [(n, 20 + n * 7 % 41) for n in range(40)]
        )
        rows = [[cell.replace(".", "") for cell in row.values()] for row in SALES]
        database.executemany(f"INSERT INTO sales VALUES ({'?, ' * 8} abs(?1) % 40)", rows)
    return path


def asked(path, query):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchall()


@pytest.mark.parametrize("declared", [True, False])
def test_a_check_or_a_rule_computes_in_a_database(declared, tmp_path):
    source = shop(tmp_path / "a.db", f"CHECK ({TOTAL})" * declared)
    rules = [] if declared else ["--rule", f"sales: {TOTAL}"]
    target = tmp_path / "b.db"
    assert run("fill", source, target, "--scale", 3, "--seed", 0, *rules).status == 0
    assert asked(target, f"SELECT count(*), min({TOTAL}) FROM sales") == [(1800, 1)]
    amounts = [set(asked(one, "SELECT qty, price, ship FROM sales")) for one in (source, target)]
    assert len(amounts[1] - amounts[0]) > 1500


@pytest.mark.filterwarnings("ignore::unseen.UnseenWarning")
def test_where_and_together_in_a_database(tmp_path):
    source, target = shop(tmp_path / "a.db"), tmp_path / "b.db"
    where = ["Sales: status = 'fraud'", "sales: clerk <> 45"]
    unseen.fill(source, target, seed=0, where=where, together="sales.day,sales.qty")
    assert asked(target, "SELECT DISTINCT status, route FROM sales") == [("fraud", "web")]
    assert asked(target, "SELECT count(*) > 500, max(clerk = 45) FROM sales") == [(1, 0)]
    real, new = (set(asked(one, "SELECT day, qty FROM sales")) for one in (source, target))
    assert new <= real


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--rule", "qty > 0"], "must name its table"),
        (["--rule", "sale: qty > 0"], "has no table 'sale'"),
        (["--rule", "sales: qyt > 0"], "no such column: 'qyt'"),
        (["--rule", "sales: qty > 5"], "give --where 'sales: qty > 5'"),
        (["--rule", "sales: clerk > 5"], "give --where 'sales: clerk > 5'"),
        (["--together", "sales.day,clerks.age"], "their tables differ"),
        (["--where", "clerks: age > 30", "--copy", "clerks"], "clerks would get real rows"),
    ],
)
def test_a_condition_that_cannot_be_kept_writes_nothing(options, cause, tmp_path):
    refused = run("fill", shop(tmp_path / "a.db"), target := tmp_path / "b.db", *options)
    assert (refused.status, target.exists()) == (2, False)
    assert cause in refused.err


def test_a_step_holds_for_numbers_with_significant_digits():
    rng = random.Random(0)
    rows = [
        {"kind": kind, "size": f"{rng.uniform(1, 9) * 10**power:.10g}"}
        for kind, power in [("a", 2), ("b", 3), ("c", 4)] * 100
    ]
    rules = unseen.learn(rows)
    assert all(row in rules for row in rows)
