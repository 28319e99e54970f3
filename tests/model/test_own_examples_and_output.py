"""A rules file passes its examples and keeps its edits, and `guard` passes what we make."""

import csv
import itertools
import warnings
from math import ceil, prod
from random import Random

import pytest
from formula_tables import UNKNOWN, share_of_copies, table, wrong_rows
from support import ROOT, run, trials

import unseen
from unseen import UnseenWarning
from unseen.model import trees
from unseen.synthesis.groups import making

EXAMPLES = ROOT / "examples"
WORDS = "printer stops after the update and nobody can log in from home today".split()  # noqa: SIM905

pytestmark = pytest.mark.filterwarnings("ignore::unseen.UnseenWarning")


def rows_of(name):
    return list(csv.DictReader((EXAMPLES / name).read_text().splitlines()))


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    ["statement.csv", "invoices.csv", "ids.txt", "payments.csv", "clinic/patients.csv --private"],
)
def test_a_file_passes_its_examples_and_its_output(arguments, tmp_path):
    name, *options = arguments.split()
    path = tmp_path / "a.toml"
    assert run("learn", EXAMPLES / name, *options, "-o", path).status == 0
    examples, new = (EXAMPLES / name).read_text(), run("generate", "-f", path, "-n", 60).out
    assert run("guard", "-f", path, "--strict", stdin=examples).out == examples
    for options in [], ["--strict"]:
        assert run("guard", "-f", path, *options, stdin=new).out == new != ""


def test_a_file_passes_an_example_with_a_layout_of_its_own():
    rules = unseen.learn([*(EXAMPLES / "ids.txt").read_text().split(), "TSH/17"])
    assert ("TSH/17" in rules, "TSH/18" in rules, "TSH/17" in rules.text) == (True, False, False)


def test_guard_lets_a_key_repeat_just_where_generate_does():
    rng = Random(1)
    titles = (" ".join(rng.sample(WORDS, rng.randint(5, 12))) for _ in range(60))
    rows = [
        {"id": at, "title": title, "code": f"{rng.getrandbits(48):012x}"}
        for at, title in enumerate(titles)
    ]
    new = unseen.generate(rows, n=20, seed=0)
    assert list(unseen.guard(rows, new)) == new
    assert list(unseen.guard(rows, [new[0] | {"code": rows[0]["code"]}])) == []
    assert len(unseen.learn(rows).generate(100, seed=0)) == 100


def test_two_runs_with_a_ledger_give_as_many_rows_as_one(tmp_path):
    cents = Random(1).sample(range(650, 8800, 5), 60)
    rows = [
        {"id": at, "qty": at * 7 % 12, "price": f"{own / 100:.2f}"} for at, own in enumerate(cents)
    ]
    with unseen.Ledger(tmp_path / "issued.db") as ledger:
        runs = [unseen.generate(rows, n=2000, ledger=ledger) for _ in range(2)]
    assert len({row["id"] for row in itertools.chain(*runs)}) == 4000


@pytest.mark.slow
@pytest.mark.parametrize("source", ["invoices.csv", "ids.txt", "bakery"])
def test_learn_replaces_only_what_it_wrote(source, tmp_path):
    def learn(*options):
        return run("learn", EXAMPLES / source, "-o", path, *options).status

    path = tmp_path / "rules.toml"
    assert (learn(), learn("--seed", 1)) == (0, 0)
    written = path.read_text()
    path.write_bytes(written.replace("\n", "\r\n").encode())
    assert learn() == 0
    for text in (
        f"# checked\n{written}",
        written.replace("conditions = [", 'conditions = ["1"', 1),
        "a = 1",
    ):
        path.write_text(text)
        assert (learn(), path.read_text()) == (2, text)
    assert (learn("--force", "--seed", 1), path.read_text()) == (0, written)


@pytest.mark.parametrize("release", ["55f6825", "cd0a759"])
def test_learn_tells_whether_a_released_file_was_edited(release, tmp_path):
    text, path = (
        (ROOT / f"tests/released/{release}/rules/sums.toml").read_text(),
        tmp_path / "a.toml",
    )
    for own, status in (text.replace("conditions = [", 'conditions = ["1"', 1), 2), (text, 0):
        path.write_text(own)
        assert run("learn", EXAMPLES / "ids.txt", "-o", path).status == status


@pytest.mark.parametrize("key", ["rules", "conditions", None])
def test_a_formula_that_is_added_lifts_the_tie_that_it_explains(key, tmp_path):
    examples, formula = table(UNKNOWN), f"result = round({UNKNOWN}, 2)"
    text = unseen.learn(examples).text.replace(f"\n{key} = [", f'\n{key} = ["{formula}", ', 1)
    (path := tmp_path / "a.toml").write_text(text)
    new = unseen.load_rules(path).generate(300, seed=0, rules=[] if key else [formula])
    assert wrong_rows(UNKNOWN, new) == []
    assert share_of_copies(examples, new, "count", "price") < 0.2


@pytest.mark.parametrize("seed", trials(3, 12))
def test_a_tie_does_not_depend_on_the_seed_of_the_trees(seed, monkeypatch):
    monkeypatch.setattr(trees, "_SEED", seed + 1)
    factors = "iif(kind = 'red', 1.5, iif(kind = 'green', 2.25, 4)) * iif(count > 20, 0.8, 1)"
    exact = table(f"price * {factors} * iif(idle > 50, 1.3, 1)", 1000)
    assert unseen.explain(exact).ties == [{"columns": ["kind", "count", "price", "idle", "result"]}]
    rng, noisy = Random(1), table("3 * price + 10 * count")
    for row in noisy:
        row["result"] = f"{float(row['result']) + rng.gauss(0, 22):.2f}"
    assert unseen.explain(noisy).ties == []


@pytest.mark.parametrize("seed", trials(3, 6))
def test_an_input_that_explains_nearly_all_hides_no_other(seed):
    rng, rows = Random(seed), []
    for _ in range(1000):
        sides = {name: rng.randint(10, 110) for name in ("long", "wide", "high")}
        kg = rng.randint(20, 3000) / 10
        rows.append({"kg": kg, **sides, "charged": ceil(max(kg, prod(sides.values()) / 5000))})
    assert unseen.explain(rows).ties == [{"columns": ["kg", "long", "wide", "high", "charged"]}]
    for row in rows:
        row["charged"] = ceil(row["kg"]) + rng.randint(1, 60) * (rng.random() < 0.12)
    assert unseen.explain(rows).ties == []


def test_cells_that_repeat_another_column_in_one_layout_still_do():
    rng, rows = Random(0), []
    for at in range(300):
        note = f"See DN-{rng.randint(1, 9000)} (line {rng.randint(1, 90)})" * (rng.random() < 0.3)
        rows.append(
            {
                "id": at,
                "kg": note or f"{rng.randint(1, 900)}",
                "cost": note or f"{rng.uniform(1, 900):.2f}",
                "size": rng.randint(1, 500),
            }
        )
    notes = [row for row in unseen.generate(rows, n=300, seed=0) if "See" in row["kg"]]
    assert [row["kg"] for row in notes] == [row["cost"] for row in notes] != []


def orders(sizes):
    rng = Random(0)
    for order in range(1001, 1061):
        amounts, day = [rng.randint(1, 900) for _ in range(rng.choice(sizes))], rng.randint(10, 28)
        for line, amount in enumerate(amounts, 1):
            yield {
                "order": order,
                "day": f"2025-03-{day}",
                "line": line,
                "amount": amount,
                "total": sum(amounts),
            }


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [(2, 4), (3, 5), (4, 7, 9)])
def test_a_count_gives_the_most_rows_that_whole_groups_allow(sizes):
    rows, sums = list(orders(sizes)), {0}
    for _ in range(20):
        sums |= {total + size for total in sums for size in sizes}
    for n in 1, 7, 10, 11, 37:
        with warnings.catch_warnings(record=True, action="always") as said:
            new = unseen.generate(rows, n=n, seed=n)
        assert len(new) == max(total for total in sums if total <= n)
        assert any("no whole groups make" in str(one.message) for one in said) == (n not in sums)
        for _, [*lines] in itertools.groupby(new, lambda row: row["order"]):
            assert sum(row["amount"] for row in lines) == lines[0]["total"]


def test_a_guessed_group_that_gives_no_rows_is_given_up(monkeypatch):
    monkeypatch.setattr(making.GroupMaker, "_made", lambda *_: [])
    rows = rows_of("statement.csv")
    with pytest.warns(UnseenWarning, match="no new group keeps their rules"):
        new = unseen.generate(rows, n=20, seed=0)
    assert list(unseen.guard(rows, new)) == new
    with pytest.raises(unseen.Exhausted):
        unseen.generate(rows, group="account")


def test_the_number_of_an_hour_is_no_group_and_follows_its_time():
    rng = Random(0)
    hours = sorted(rng.sample([(day, hour) for day in range(1, 29) for hour in range(24)], 200))
    rows = [
        {
            "start": f"2024-02-{day:02} {hour:02}:00",
            "Hour Number": hour + 1,
            "load": rng.randint(1, 900),
        }
        for day, hour in hours
    ]
    new = unseen.generate(rows, n=100, seed=0)
    assert [row["Hour Number"] - int(row["start"][11:13]) for row in new] == [1] * 100
