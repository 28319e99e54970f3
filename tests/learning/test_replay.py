"""Output that comes back as input changes nothing. Long runs are a benchmark."""

import csv
import io
import json
import shutil
import sqlite3
import warnings
from contextlib import closing
from datetime import date, timedelta
from functools import partial
from random import Random

import pandas as pd
import pytest
from sample_databases import query, write
from support import ROOT, run, trials

import unseen
from benchmarks import histories
from benchmarks.judges import group_cases
from unseen.tables.watermark import are_marked, fingerprints

explain, generate, guard = (
    partial(job, private=False) for job in (unseen.explain, unseen.generate, unseen.guard)
)
pytestmark = pytest.mark.filterwarnings("ignore:.*(follows|perhaps by chance|usual layout)")


def invoices():
    with (ROOT / "examples" / "invoices.csv").open() as file:
        return list(csv.DictReader(file))


def people():
    rng = Random(0)
    days = rng.sample(range(9000), 80)
    return [
        {"id": at, "born": date(1970, 1, 1) + timedelta(day), "desk": rng.choice("ABC")}
        for at, day in enumerate(days)
    ]


def lines():
    """By chance alone, no order has an item twice."""
    rng = Random(1)
    pairs = rng.sample([(order, item) for order in range(70) for item in "ABCDEFGHIJKL"], 70)
    return [{"order": order, "item": item, "kg": rng.randint(1, 900)} for order, item in pairs]


def readings(seed=0, count=300):
    """Its columns go together loosely, so that output repeats combinations which are no rule."""
    rng = Random(seed)

    def reading():
        wind = 5 * rng.randint(2, 30)
        pressure, site = round(rng.gauss(1010 - wind / 2, 4)), rng.choice("NESW")
        rain = round(rng.expovariate(0.1), 2)
        return {"wind": wind, "pressure": pressure, "site": site, "rain": rain}

    return [reading() for _ in range(count)]


def random_table(rng, count):
    """Some of these columns, in any order. The total has a formula that few rows do not show."""
    names = [
        "units",
        "price",
        "total",
        *rng.sample(["id", "day", "size", "code"], rng.randint(1, 4)),
    ]
    rng.shuffle(names)

    def row(at):
        units, price = rng.randint(1, 30), rng.randint(100, 9999)
        cells = {
            "id": at + 1,
            "day": str(date(2024, 1, 1) + timedelta(rng.randrange(200))),
            "size": rng.choice("SML"),
            "code": f"K-{rng.randrange(10**7):07}",
            "units": units,
            "price": price,
            "total": units * price + 495 * (units < 10),
        }
        return {name: cells[name] for name in names}

    return list(map(row, range(count)))


def marks_of(rows):
    return are_marked(fingerprints([[str(row[name]) for row in rows] for name in rows[0]]))


def rules_of(examples, **options):
    return [rule["rule"] for rule in explain(examples, **options).rules]


@pytest.mark.slow
@pytest.mark.parametrize("seed", trials(6, 40))
def test_the_model_is_that_of_the_unmarked_real_rows_whatever_comes_back(seed):
    rng = Random(seed)
    real, private = random_table(rng, 200), seed % 2 == 1
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        early = [row | {"total": rng.randint(100, 300_000)} for row in real[:6]]
        wrong = generate(early, n=100, seed=seed, reuse=list(real[0]))
        right = generate(real, n=rng.choice([20, 500]), seed=seed, private=private)
    assert any(
        row["total"] != row["units"] * row["price"] + 495 * (row["units"] < 10) for row in wrong
    )
    pool = real + wrong + right
    rng.shuffle(pool)
    unmarked = [row for row, is_marked in zip(real, marks_of(real), strict=True) if not is_marked]
    unmarked.sort(key=lambda row: fingerprints([str(cell)] for cell in row.values())[0])
    found, wanted = (explain(rows, private=private).to_dict() for rows in (pool, unmarked))
    assert abs(found.pop("replayed") - len(wrong + right)) < 20
    assert (wanted.pop("replayed"), found) == (0, wanted)
    assert any(rule["rule"].startswith("total = ") for rule in found["rules"])


@pytest.mark.slow
@pytest.mark.parametrize("make", [invoices, people, lines, readings])
def test_output_in_any_order_changes_no_rule_and_passes_guard(make):
    pool, rules = make(), []
    for seed in trials(3, 10):
        new = generate(pool, n=150, seed=seed)
        assert list(guard(pool, new)) == new
        pool += new
        Random(seed).shuffle(pool)
        rules.append(rules_of(pool))
    assert rules == rules[:1] * len(rules)


def test_guard_takes_nearly_as_many_real_rows_after_replay_as_before():
    pool, others = readings(), readings(seed=1)
    before = len(list(guard(pool, others)))
    for seed in range(3):
        pool += generate(pool, n=800, seed=seed)
        Random(seed).shuffle(pool)
    assert len(list(guard(pool, others))) > 0.9 * before > 180


@pytest.mark.parametrize("seed", trials(5, 200))
def test_real_rows_are_all_used(seed):
    found = explain(real := readings(seed, 60))
    assert (found.replayed, found.examples) == (0, len({(*row.values(),) for row in real}))
    assert 0.1 < marks_of(readings(seed, 5000)).mean() < 0.15


def test_the_hash_never_changes():
    """Output of an earlier release must stay marked."""
    cells = [["INV-0000061", ""], ["2025-04-21", "Zo\xeb"], ["43.45", "true"]]
    assert fingerprints(cells).tolist() == [16035053553990500837, 7314925746762509942]


@pytest.mark.parametrize(
    "cells",
    [
        ["10.50", "10.5", "10,5", "$10.50", " 10.5 "],
        ["7", "7.0", "007", "+7"],
        ["1,234.5", "1234.50", "1.234,5", "1'234.5"],
        ["2024-04-23", "23.04.2024", "4/23/2024", "2024-04-23 00:00:00"],
        ["2024-04-23T10:05:00Z", "2024-04-23 10:05:00+00:00", "4/23/2024 10:05"],
        ["0.00001", "1e-05", "1.0E-5"],
        ["0.3", "0.30000000000000004", "0.29999999999999999"],
        ["true", "TRUE", "t", "1"],
        ["", "NaN", "NULL", "NA", "\\N", "False", "f", "0"],
        ["two\nlines", "Two\r\nlines"],
    ],
)
def test_a_cell_that_is_saved_again_keeps_its_fingerprint(cells):
    assert len({*fingerprints([cells]).tolist()}) == 1
    assert len({*fingerprints([[cells[0], "other", "9.25"]]).tolist()}) == 3


@pytest.mark.slow
@pytest.mark.parametrize("way", ["pandas", "workbook", "database"])
def test_the_mark_survives_sorting_other_columns_and_another_program(way, tmp_path):
    text = run("generate", ROOT / "examples" / "invoices.csv", "-n", 300, "--seed", 0).out
    frames = [
        pd.read_csv(own, parse_dates=["due"])
        for own in (io.StringIO(text), ROOT / "examples" / "invoices.csv")
    ]
    pool = pd.concat(frames).sort_values("price").iloc[:, ::-1]
    if way == "database":
        with closing(sqlite3.connect(":memory:")) as database:
            pool.to_sql("t", database, index=False)
            pool = pd.read_sql("select * from t", database)
    if way == "workbook":
        pool.to_excel(path := tmp_path / "a.xlsx", index=False)
    else:
        pool.to_csv(path := tmp_path / "a.csv", index=False, sep=";")
    found = json.loads(run("explain", path, "--json").out)
    assert found["examples"] == (~marks_of(invoices())).sum()
    assert (
        f"about {found['replayed']} rows among the examples look like our own"
        in run("explain", path).out
    )


@pytest.mark.parametrize("n", [1, 10, 3000])
@pytest.mark.parametrize("is_quoted", [False, True])
def test_a_counter_never_skips_and_every_row_is_marked(n, is_quoted):
    rows = [
        {"id": at, **row} | ({"link": f"/r/{at}"} if is_quoted else {})
        for at, row in enumerate(readings(), 1)
    ]
    new = generate(rows, n=n, seed=0)
    assert [row["id"] for row in new] == list(range(301, 301 + n))
    assert marks_of(new).all()


def test_values_are_marked_also_from_a_file(tmp_path):
    rng = Random(0)
    real = [f"ORD-{rng.randrange(10**7):07}" for _ in range(200)]
    for new in generate(real, n=500, seed=0), unseen.learn(real).generate(500, seed=0):
        found = explain(rng.sample(real + new, 700))
        assert abs(found.replayed - 500) < 15
        assert found.examples == (~are_marked(fingerprints([real]))).sum()
    assert marks_of(unseen.learn(invoices()).generate(50, seed=0)).all()


@pytest.mark.filterwarnings("error")
def test_what_comes_in_order_is_unmarked_and_nothing_is_said():
    ids = [f"N-{at:04}" for at in range(1, 51)]
    assert generate(ids, n=20) == [f"N-{at:04}" for at in range(51, 71)]
    assert (
        generate([ids[at] for at in (0, 4, 9, 30, 49)], unseen.Rules(), 3, order="shortlex")
        == ids[1:4]
    )
    assert len(generate(ids[:9:2] + ids[3:4], unseen.Rules(), None)) == 3


@pytest.mark.parametrize("as_rows", [False, True])
def test_where_marks_run_out_it_goes_on_and_says_so(as_rows, tmp_path):
    rng = Random(0)
    seats = [f"{row}{seat}" for row in range(11, 99) for seat in "ABCDEF"]
    real = [*rng.sample(seats[6:-6], 98), seats[0], seats[-1]]
    real = [{"row": own[:2], "seat": own[2]} for own in real] if as_rows else real
    with pytest.warns(unseen.UnseenWarning) as said:
        new = generate(real, n=400, seed=0)
    assert sum("bear the watermark" in str(one.message) for one in said) == 1
    assert len({*map(str, real + new)}) == 500


def test_a_key_that_is_unique_by_chance_never_repeats_a_real_cell_or_stops_a_run():
    pool = people()
    real = {row["born"] for row in pool}
    for seed in range(3):
        new = generate(pool, n=4000, seed=seed)
        pool += new
        assert not any("born is unique" in rule for rule in rules_of(pool))
        if not seed:
            assert real.isdisjoint(row["born"] for row in new)
    assert len(pool) == 12_080


def test_guard_passes_a_long_run_in_which_prices_repeat():
    with pytest.warns(unseen.UnseenWarning, match="perhaps by chance"):
        new = generate(invoices(), n=3000, seed=0)
    assert list(guard(invoices(), new)) == new


def test_a_real_key_is_still_enforced():
    rng = Random(0)
    examples = [
        {"day": date(2020, 1, 1) + timedelta(day), "sold": rng.randint(1, 50)}
        for day in rng.sample(range(1000), 200)
    ]
    passed = guard(examples, [examples[0] | {"sold": examples[0]["sold"] % 40 + 2}])
    assert (list(passed), passed.dropped) == ([], {"break: day is unique": 1})


@pytest.mark.slow
@pytest.mark.parametrize("name", ["receipts", "statement"])
def test_groups_are_marked_whole(name):
    case = group_cases.GROUPS[name]
    pool, _ = group_cases.split(case)
    found = []
    for seed in range(2):
        new = generate(pool, n=1000, seed=seed)
        keys = new[case.group].drop_duplicates().tolist()
        assert name != "receipts" or keys == sorted(keys)  # accounts do not count on
        pool = pd.concat([new, pool])
        found.append(explain(pool))
        assert abs(found[-1].replayed - 1000 * (seed + 1)) < 120
    assert (found[0].group, found[0].rules) == (case.group, found[1].rules)


@pytest.mark.slow
def test_a_series_stays_whole_and_its_output_is_set_aside():
    real = group_cases.split(histories.cases(group_cases)["cash_book"])[0][:200]
    pool = pd.concat([real, generate(real, n=80, seed=0)]).sample(frac=1, random_state=0)
    found = explain(pool)
    assert (found.replayed + found.examples, 80 <= found.replayed <= 83) == (280, True)
    assert any("previous(balance)" in rule["rule"] for rule in found.rules)


def test_days_that_never_repeat_are_not_taken_from_real_rows():
    rng, level, rows = Random(0), 100.0, []
    for day in sorted(rng.sample(range(30_000), 400)):
        level *= 1.01 + rng.gauss(0, 0.01)
        rows.append({"day": date(1940, 1, 1) + timedelta(day), "level": round(level, 2)})
    assert {row["day"] for row in generate(rows, n=200, seed=0)}.isdisjoint(
        row["day"] for row in rows
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bakery", "billing"])
def test_a_database_that_fills_itself_keeps_its_rules(name, tmp_path):
    if name == "bakery":
        path = shutil.copytree(ROOT / "examples" / name, tmp_path / name)
    else:
        path = write(name, tmp_path / "source.db")
    assert explain(path).replayed == 0
    added = sum(unseen.fill(path, path, seed=0).new.values())
    first = rules_of(path)
    for seed in trials(2, 4):
        added += sum(unseen.fill(path, path, seed=seed + 1).new.values())
    assert rules_of(path) == first
    assert 0.9 < explain(path).replayed / added < 1.1


def test_a_fill_from_a_file_is_noticed_in_production_and_no_key_of_it_comes_again(tmp_path):
    source, rng = tmp_path / "a.db", Random(0)
    with closing(sqlite3.connect(source)) as own, own:
        own.executescript("""create table shops (id integer primary key, area int);
            create table sales (id integer primary key, shop_id int not null references shops, pence int)""")
        own.executemany(
            "insert into shops values (?, ?)", [(at, rng.randint(20, 900)) for at in range(1, 151)]
        )
        own.executemany(
            "insert into sales values (?, ?, ?)",
            [(at, rng.randint(1, 150), rng.randint(50, 9000)) for at in range(1, 401)],
        )
    unseen.fill(unseen.learn(source), source, seed=0)
    assert abs(explain(source).replayed - 550) < 80
    filled = unseen.fill(source, target := tmp_path / "b.db", seed=0)
    assert any("look like our own output" in note for note in filled.notes)
    [(first, count)] = query(target, "select min(id), count(*) from shops")
    assert [(first - 1,)] == query(source, "select max(id) from shops")
    assert abs(count - 300) < 30
    unseen.fill(source, copied := tmp_path / "c.db", seed=0, copy="shops")
    assert query(copied, "select count(*) from shops") == [(300,)]


def test_where_real_rows_refer_to_ours_all_rows_are_used(tmp_path):
    source, rng = tmp_path / "a.db", Random(0)
    with closing(sqlite3.connect(source)) as own, own:
        own.executescript("""create table shops (id integer primary key, area int); create table buyers (id integer primary key, age int);
            create table sales (id integer primary key, shop_id int not null references shops, buyer_id int not null references buyers, pence int)""")
        for name in "shops", "buyers":
            own.executemany(
                f"insert into {name} values (?, ?)",
                [(at, rng.randint(20, 900)) for at in range(1, 101)],
            )
        own.executemany(
            "insert into sales values (?, ?, ?, ?)",
            [
                (at, rng.randint(1, 60), rng.randint(1, 60), rng.randint(50, 9000))
                for at in range(1, 501)
            ],
        )
    unseen.fill(source, source, seed=0)
    assert explain(source).replayed > 600
    with closing(sqlite3.connect(source)) as own, own:
        own.execute(
            "update sales set buyer_id = (select buyer_id from sales where id = 1000) where id = 1"
        )
    assert unseen.fill(source, tmp_path / "b.db", seed=0).new["sales"] == 1000
