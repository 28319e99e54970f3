"""Output that comes back as input turns no coincidence into a rule. Long runs are a benchmark."""

import csv
import shutil
from datetime import date, timedelta
from functools import partial
from random import Random

import pytest
from sample_databases import write
from support import ROOT, trials

import unseen

explain, generate, guard = (
    partial(job, private=False) for job in (unseen.explain, unseen.generate, unseen.guard)
)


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
        return {
            "wind": wind,
            "pressure": pressure,
            "site": site,
            "rain": round(rng.expovariate(0.1), 2),
        }

    return [reading() for _ in range(count)]


def rules_of(examples):
    return [rule["rule"] for rule in explain(examples).rules]


def keys_of(examples):
    return [rule for rule in rules_of(examples) if "unique" in rule]


@pytest.mark.parametrize("make", [invoices, people, lines, readings])
def test_appended_output_changes_no_rule_and_passes_guard(make):
    pool = make()
    first = rules_of(pool)
    for seed in trials(4, 10):
        new = generate(pool, n=200, seed=seed)
        assert list(guard(pool, new)) == new
        pool += new
    assert rules_of(pool) == first


@pytest.mark.parametrize("make", [invoices, people, lines])
@pytest.mark.parametrize("count", [7, 150])
def test_output_in_any_order_makes_no_key(make, count):
    pool = make()
    first = keys_of(pool)
    for seed in trials(12 if count < 100 else 4, 12):
        pool += generate(pool, n=count, seed=seed)
        Random(seed).shuffle(pool)
        assert keys_of(pool) == first


def test_guard_takes_as_many_real_rows_after_replay_as_before():
    pool, others = readings(), readings(seed=1)
    before = list(guard(pool, others))
    for seed in range(4):
        pool += generate(pool, n=800, seed=seed)
    assert [row for row in before if row not in pool] == list(guard(pool, others))
    assert len(before) > 200


def test_a_column_that_may_be_a_key_is_repeated_once_and_never_with_a_ledger(tmp_path):
    examples = people()
    real = {row["born"] for row in examples}
    assert "born is unique, perhaps by chance" in explain(examples).assumption
    assert real.isdisjoint(row["born"] for row in generate(examples, n=50, seed=0))
    born = [row["born"] for row in generate(examples, n=1000, seed=0)]
    assert (len({*born}), len(real & {*born})) == (1000, 1)
    with unseen.Ledger(tmp_path / "issued.db") as ledger:
        born = [row["born"] for row in generate(examples, n=1000, seed=0, ledger=ledger)]
    assert len(real | {*born}) == 1080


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


@pytest.mark.parametrize("name", ["bakery", "billing"])
def test_a_database_that_fills_itself_gains_no_rule(name, tmp_path):
    if name == "bakery":
        path = shutil.copytree(ROOT / "examples" / name, tmp_path / name)
    else:
        path = write(name, tmp_path / "source.db")
    first = rules_of(path)
    for seed in trials(2, 3):
        unseen.fill(path, path, seed=seed, private=False)
    assert rules_of(path) == first
