"""The search for formulas, ties and likely rules. SQLite makes each column and judges it."""

import json
import random
import sqlite3
import warnings
from contextlib import closing

import pytest
from formula_tables import UNKNOWN, drawn, share_of_copies, table, wrong_rows
from support import run, saved

import unseen
from unseen import UnseenWarning
from unseen.learning.related import table as related_table


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "text"),
    [
        ("count * price + coalesce(extra, 0)", "count * price + coalesce(extra, 0)"),
        ("price * 0.029 + 0.3", "0.029 * price + 0.3, rounded"),
        ("price * count / 60", "count * price / 60, rounded"),
        ("100 * price / (price + count)", "100 * price / (count + price), rounded"),
        ("sqrt(price * count)", "sqrt(count * price), rounded"),
        ("CAST(ceil(price / count) AS INT)", "ceil(price / count)"),
        ("min(price * count, 2500.0)", "min(count * price, 2500)"),
        ("max(price - count, 0.0)", "max(price - count, 0)"),
        ("count % 7", "count % 7"),
        ("min(max(price * count, 500.0), 4000.0)", "min(max(count * price, 500), 4000)"),
        ("(price - 32) * 5 / 9", "price / 1.8 - 160 / 9.0, rounded"),
        ("coalesce(price / (count - 1), 0.0)", "coalesce(price / (count - 1), 0), rounded"),
        ("date(day, 'start of month', '+1 month', '+14 days')", "month_start(day, 1) + 14"),
        ("date(day, 'start of month', '+2 months', '-1 day')", "month_start(day, 2) - 1"),
        ("date(day, count || ' days')", "count + day"),
        ("iif(price > 3 * count, 'dear', 'fair')", "CASE WHEN "),
        ("CASE kind WHEN 'red' THEN price / 2 ELSE price + count END", "CASE WHEN kind "),
        (
            "iif(price >= 100, 0.0, 1.5 * count)",
            "CASE WHEN price < 100 THEN 1.5 * count ELSE 0 END",
        ),
    ],
)
def test_a_formula_is_found_kept_and_can_be_given_back(formula, text):
    examples = table(formula)
    [rule] = (one for one in unseen.explain(examples).rules if one["rule"].startswith("result ="))
    assert rule["rule"].startswith(f"result = {text}")
    rows = unseen.generate(examples, n=500, seed=0)
    assert wrong_rows(formula, rows) == []
    assert share_of_copies(examples, rows, "count", "price", "day") < 0.2
    assert wrong_rows(formula, unseen.generate(examples, n=50, rules=rule["expression"])) == []


@pytest.mark.parametrize("count", [12, 40, 400])
def test_no_formula_or_tie_is_found_among_idle_columns(count):
    found = unseen.explain([drawn(random.Random(at), at + 1) for at in range(count)])
    assert [one["rule"] for one in found.rules if " = " in one["rule"]] == found.ties == []


def test_a_formula_is_not_taken_in_reverse():
    """`count` is `result` over `price` to within far less than its own rounding."""
    formula = "pow(price, 0.3) * count"
    assert wrong_rows(formula, unseen.generate(table(formula), n=300, seed=0)) == []


def test_dirt_is_counted_and_kept_out_of_the_output_but_guard_passes_it():
    formula = "count * price + 5"
    examples = table(formula)
    for at in 3, 90, 200, 377:
        examples[at]["result"] = examples[at + 1]["result"]
    [rule] = (one for one in unseen.explain(examples).rules if " = " in one["rule"])
    assert (rule["rule"], rule["exceptions"]) == ("result = count * price + 5", 4)
    assert wrong_rows(formula, unseen.generate(examples, n=1000, seed=0)) == []
    assert wrong_rows(formula, unseen.learn(examples).generate(300, seed=0)) == []
    assert len(list(unseen.guard(examples, [examples[3] | {"id": "401"}]))) == 1


def test_a_rare_category_with_its_own_formula_is_no_dirt():
    examples = table("count * price")
    for row in examples[:4]:
        row |= {"kind": "gift", "result": f"{float(row['price']) ** 1.1:.2f}"}
    with warnings.catch_warnings(action="ignore", category=UnseenWarning):
        rows = unseen.generate(examples, n=2000, seed=0, private=False)
    gifts = [row for row in rows if row["kind"] == "gift"]
    assert 5 < len(gifts) < 50
    assert wrong_rows("count * price", [row for row in rows if row not in gifts]) == []


@pytest.mark.slow
def test_what_no_formula_gives_is_tied_and_said_and_can_be_freed(tmp_path):
    examples = table(UNKNOWN)
    path = saved(examples, tmp_path / "a.csv")
    made = run(
        "generate", path, "-n", 300, "-o", tmp_path / "b.jsonl", "--report", tmp_path / "r.html"
    )
    assert "3 columns are tied to real rows" in made.err
    assert "result follows count and price" in run("explain", path).out
    assert "result against price" in (tmp_path / "r.html").read_text()
    assert json.loads(run("explain", path, "--json").out)["ties"] == [
        {"columns": ["count", "price", "result"]}
    ]
    assert "tied" not in run("generate", path, "--free", "result").err

    rows = unseen.generate(examples, n=500, seed=0)
    with pytest.warns(UnseenWarning, match="the file holds real cells of count, price and result"):
        rules = unseen.learn(examples)
    assert wrong_rows(UNKNOWN, rows + rules.generate(100, seed=0)) == []
    assert share_of_copies(examples, rows, "price", "day", "idle") < 0.2
    assert 'together = [["count", "price", "result"]]' in rules.text
    given = unseen.generate(examples, n=500, seed=0, rules=f"result = round({UNKNOWN}, 2)")
    assert wrong_rows(UNKNOWN, given) == []
    assert share_of_copies(examples, given, "count", "price") < 0.2


def test_it_is_said_when_nothing_but_keys_is_left_to_vary():
    examples = [
        {name: row[name] for name in ("id", "count", "price", "result")} for row in table(UNKNOWN)
    ]
    assert "100% near copies" in unseen.explain(examples).assumption
    with pytest.raises(unseen.UnseenError, match=r"whole real rows away.*together=\[\['count'"):
        unseen.learn(examples)
    assert unseen.learn(examples, together=[["count", "price", "result"]]).generate(5)


def test_a_tie_in_a_database(tmp_path):
    (source := tmp_path / "source").mkdir()
    saved(table(UNKNOWN), source / "loans.csv")
    summary = unseen.fill(source, target := tmp_path / "b.db", seed=0)
    assert "Tied to real rows, as explain shows: loans.count" in str(summary)
    with closing(sqlite3.connect(target)) as database:
        query = f"SELECT count(*), max(abs(result - {UNKNOWN})) < 0.00501 FROM loans"
        assert database.execute(query).fetchall() == [(400, 1)]
    assert "Tied" not in str(unseen.fill(source, tmp_path / "c.db", free="loans.result"))


def test_a_city_stays_with_its_postal_code_though_most_come_once():
    rng = random.Random(0)
    names = [
        "".join(rng.choices(["ba", "lo", "mi", "ren", "tu", "ka"], k=4)).title() for _ in range(300)
    ]
    places = [(str(code), rng.choice(names)) for code in rng.sample(range(10000, 99999), 900)]
    examples = [
        dict(zip(["zip", "city"], rng.choice(places), strict=True))
        | {"id": at, "age": rng.randint(1, 90)}
        for at in range(300)
    ]
    rows = unseen.generate(examples, n=500, seed=0, private=False)
    assert {(row["zip"], row["city"]) for row in rows} <= {*places}


def test_a_column_that_is_merely_unique_repeats_while_another_key_keeps_rows_apart():
    names = [a + b + c for a in ["Al", "Bren", "Cor", "Dal"] for b in "aeiou" for c in ["na", "mo"]]
    examples = [{"id": at, "county": name, "size": at * 7 % 11} for at, name in enumerate(names)]
    with pytest.warns(
        UnseenWarning, match="county is unique in the examples, .* still differ in id"
    ):
        rows = unseen.generate(examples, n=100, seed=0)
    assert [row["id"] for row in rows] == list(range(40, 140))


def test_sparse_amounts_keep_their_share_and_their_place_in_a_sum():
    rng, names = random.Random(0), ["pay", "overtime", "bonus"]

    def row(number):
        cents = [
            rng.randrange(10**6, 10**7),
            *(rng.randrange(10**4, 10**6) * (rng.random() < 0.03) for _ in "ab"),
        ]
        cells = [f"${one / 100:,.2f}" if one else "NA" for one in [*cents, sum(cents)]]
        return {"id": number, **dict(zip([*names, "total"], cells, strict=True))}

    def cents(cell):
        return 0 if cell == "NA" else int(cell.translate(str.maketrans("", "", "$,.")))

    rows = unseen.generate(list(map(row, range(1000))), n=2000, seed=0)
    assert all(cents(one["total"]) == sum(cents(one[name]) for name in names) for one in rows)
    assert all(30 < sum(one[name] != "NA" for one in rows) < 100 for name in names[1:])


def test_tolerance_is_for_each_rule_and_not_for_each_rare_word():
    rng = random.Random(0)
    names = [
        "".join(rng.choices(["ba", "lo", "mi", "ren", "tu", "ka"], k=4)).title() for _ in range(200)
    ]
    examples = [
        {"id": at, "name": rng.choice(names), "age": rng.randint(1, 90)} for at in range(300)
    ]
    rows = unseen.generate(examples, n=600, seed=0, tolerance=2)
    assert len({row["name"] for row in rows}) > 0.9 * len({row["name"] for row in examples})


def test_a_close_but_noisy_column_is_not_tied(tmp_path):
    rng, examples = random.Random(1), table("3 * price + 10 * count")
    for row in examples:
        row["result"] = f"{float(row['result']) + rng.gauss(0, 22):.2f}"
    path, page = saved(examples, tmp_path / "a.csv"), tmp_path / "r.html"
    made = run("generate", path, "-n", 300, "-o", tmp_path / "b.csv", "--report", page)
    assert "tied" not in made.err
    assert "warning" not in made.err
    found = json.loads(run("explain", path, "--json").out)
    assert (found["ties"], found["near_ties"]) == ([], [{"columns": ["count", "price", "result"]}])


@pytest.mark.parametrize(
    "formula",
    [
        "CAST(ceil(price / 7) + ceil(count / 3.0) + ceil(idle / 5.0) AS INT)",
        "price * CASE kind WHEN 'red' THEN 1.5 WHEN 'green' THEN 2.25 ELSE 4 END"
        " * iif(count > 20, 0.8, 1) * iif(idle > 50, 1.3, 1)",
    ],
)
def test_steps_and_factors_that_no_formula_gives_are_tied(formula):
    with warnings.catch_warnings(action="ignore", category=UnseenWarning):
        rows = unseen.generate(table(formula, 1000), n=500, seed=0)
    assert wrong_rows(formula, rows) == []


def savings_in(source):
    source.mkdir()
    rng = random.Random(0)
    plans = [
        {"id": at + 1, "years": rng.randint(1, 40), "size": rng.randint(1, 500)}
        for at in range(100)
    ]
    savings = []
    for at in range(500):
        plan, paid = rng.choice(plans), round(rng.uniform(1, 200), 2)
        worth = f"{paid * 1.07 ** plan['years']:.2f}"
        savings.append({"id": at + 1, "plan_id": plan["id"], "paid": f"{paid:.2f}", "worth": worth})
    saved(plans, source / "plans.csv")
    saved(savings, source / "savings.csv")
    return source


def right_savings(target):
    with closing(sqlite3.connect(target)) as database:
        query = """SELECT count(*), sum(abs(worth - paid * pow(1.07, years)) < 0.00501)
            FROM savings JOIN plans ON plans.id = plan_id"""
        return database.execute(query).fetchone()


def test_a_tie_with_a_column_of_the_parent(tmp_path):
    summary = unseen.fill(savings_in(tmp_path / "source"), target := tmp_path / "b.db", seed=0)
    assert "savings.worth" in str(summary)
    assert right_savings(target) == (500, 500)


def test_a_rules_file_keeps_a_tie_that_only_the_source_shows(tmp_path, monkeypatch):
    found, searched = related_table.ties_of, []

    def in_the_source_alone(learner, *rest):
        searched.append(learner)
        return found(learner, *rest) if len(searched) <= 2 else ([], [])

    monkeypatch.setattr(related_table, "ties_of", in_the_source_alone)
    unseen.learn(savings_in(tmp_path / "source")).save(path := tmp_path / "rules.toml")
    assert len(searched) == 4
    unseen.fill(path, target := tmp_path / "b.db", seed=0)
    assert right_savings(target) == (500, 500)


@pytest.mark.filterwarnings("ignore::unseen.UnseenWarning")
@pytest.mark.parametrize("seed", range(4))
def test_small_steps_along_a_slope_are_not_taken_for_noise(seed):
    rng, examples = random.Random(seed), []
    for at in range(350):
        grams, (base, rate) = rng.randrange(300, 20_000), rng.choice([(450, 120), (700, 60)])
        cents = base + rate * -(-grams // 1000)
        examples.append({"id": at, "rate": rate, "grams": grams, "cents": cents})
    for row in unseen.generate(examples, n=200, seed=0):
        assert row["cents"] - row["rate"] * -(-row["grams"] // 1000) in (450, 700)


def test_a_rough_inverse_does_not_pass_for_the_formula_of_a_small_count():
    rng, examples = random.Random(0), []
    for at in range(1000):
        amount, percent, years = (
            rng.randrange(500, 9000),
            rng.randint(50, 600) / 100,
            rng.randint(1, 10),
        )
        worth = f"{amount * (1 + percent / 100) ** years:.2f}"
        examples.append(
            {"id": at, "amount": amount, "percent": percent, "years": years, "worth": worth}
        )
    rows = unseen.generate(examples, n=300, seed=0)
    true = (row["amount"] * (1 + row["percent"] / 100) ** row["years"] for row in rows)
    assert [row["worth"] for row in rows] == [f"{one:.2f}" for one in true]


def test_a_column_that_counts_the_day_of_the_year_follows_the_date():
    formula = "CAST(strftime('%j', day) AS INT)"
    examples = table(formula, 150)
    rows = unseen.generate(examples, n=300, seed=0)
    assert wrong_rows(formula, rows) == []
    assert share_of_copies(examples, rows, "day") < 0.8


def test_a_tie_stays_a_tie_however_often_its_cells_come_back():
    pool = table(UNKNOWN, 200)
    pool += unseen.generate(pool, n=3000, seed=0)
    assert unseen.explain(pool).ties == [{"columns": ["count", "price", "result"]}]


@pytest.mark.parametrize(("unit", "days_less"), [("months", 0), ("months", 1), ("years", 0)])
def test_the_end_of_a_term_is_computed_from_its_length_and_not_the_reverse(unit, days_less):
    # SQLite runs past the end of a short month, so the terms start early in theirs.
    formula = f"date(day, count || ' {unit}', '-{days_less} days')"
    examples = [row for row in table(formula) if row["day"][-2:] <= "28"]
    rows = unseen.generate(examples, n=300, seed=0)
    assert wrong_rows(formula, [row for row in rows if row["day"][-2:] <= "28"]) == []
    assert share_of_copies(examples, rows, "count", "day") < 0.2
