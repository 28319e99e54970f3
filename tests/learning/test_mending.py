"""The audit as a part of learning. Each table has a rule that learning alone misses."""

import random
import sqlite3
from contextlib import closing

import pytest
from support import run

import unseen
from unseen.synthesis.sampling.junctions import junction_tree


def loans(count=800):
    """The parts add up, but for one kind of loan in six."""
    rng, rows = random.Random(0), []
    for at in range(count):
        kind, paid, owed = rng.choice("AABCDE"), rng.randint(1, 90_000), rng.randint(1, 60_000)
        total = paid + owed + (rng.randint(1, 40_000) if kind == "E" else 0)
        rows.append({"id": at + 1, "kind": kind, "paid": paid, "owed": owed, "total": total})
    return rows


def share_adding_up(rows):
    bound = [row for row in rows if row["kind"] != "E"]
    return sum(int(row["total"]) == int(row["paid"]) + int(row["owed"]) for row in bound) / len(
        bound
    )


def staff(count=900):
    """Every title with one word in it is of one department, and most titles come once or twice."""
    rng, rows = random.Random(0), []
    words = [
        a + b
        for a in ["Clerk", "Aide", "Chief", "Agent", "Lead"]
        for b in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    ]
    for at in range(count):
        is_harbour = rng.random() < 0.3
        first = "Harbour" if is_harbour else rng.choice(["Town", "Deputy", "Field", "Night"])
        title = f"{first} {rng.choice(words)}" + " of the Second Shift" * rng.randrange(2)
        unit = "port" if is_harbour else rng.choice(["parks", "roads", "schools", "port"])
        rows.append({"id": at + 1, "title": title, "unit": unit, "pay": rng.randint(1, 99_999)})
    return rows


def share_in_port(rows):
    harbour = [row for row in rows if "Harbour" in row["title"]]
    return sum(row["unit"] == "port" for row in harbour) / len(harbour)


def copies(rows, examples, *names):
    real = {tuple(row[name] for name in names) for row in examples}
    return sum(tuple(row[name] for name in names) in real for row in rows) / len(rows)


@pytest.mark.parametrize(("table", "share"), [(loans, share_adding_up), (staff, share_in_port)])
def test_a_finding_steers_new_rows_also_through_a_file(table, share):
    examples = table()
    assert share(unseen.generate(examples, n=1000, seed=0, private=False, audit=False)) < 0.95
    assert share(unseen.generate(examples, n=1000, seed=0, private=False)) == 1
    rules = unseen.learn(examples, private=False)
    assert "audited = [" in rules.text
    assert share(rules.generate(1000, seed=0)) == 1


def test_steering_keeps_the_shares_and_copies_nothing():
    rows = unseen.generate(examples := loans(), n=3000, seed=0)
    assert sum(row["kind"] == "E" for row in rows) / 3000 == pytest.approx(1 / 6, abs=0.04)
    assert copies(rows, examples, "paid", "owed") < 0.02


def test_a_mend_is_no_part_of_the_closure_and_gives_way_to_a_condition():
    examples = staff()
    odd = next(row for row in examples if "Harbour" in row["title"]) | {"id": 901, "unit": "parks"}
    assert odd in unseen.learn(examples, private=False)
    rows = unseen.generate(loans(), n=50, seed=0, where="total = paid * 2")
    assert all(row["total"] == 2 * row["paid"] for row in rows)


def test_a_mend_in_a_database_and_its_rules_file(tmp_path):
    with closing(sqlite3.connect(source := tmp_path / "a.db")) as database, database:
        database.execute(
            "CREATE TABLE loans (id INTEGER PRIMARY KEY, kind, paid INT, owed INT, total INT)"
        )
        database.executemany(
            "INSERT INTO loans VALUES (?, ?, ?, ?, ?)", [[*row.values()] for row in loans()]
        )

    def filled(source, name, **options):
        unseen.fill(source, tmp_path / name, seed=0, **options)
        with closing(sqlite3.connect(tmp_path / name)) as database:
            database.row_factory = sqlite3.Row
            return share_adding_up(database.execute("SELECT * FROM loans").fetchall())

    assert filled(source, "b.db", audit=False) < 0.5
    assert filled(source, "c.db") > 0.99
    assert filled(unseen.learn(source), "d.db") > 0.99


def test_a_rule_that_no_mend_keeps_stops_the_job_with_a_step_that_works(tmp_path):
    rng = random.Random(0)
    parts = ["ba", "lo", "mir", "ren", "tu", "ka", "sol", "vin"]
    words = ["".join(rng.choices(parts, k=3)) for _ in range(300)]
    forms = ["{}"] * 6 + ["O'{}", "{}-{}", "{} {}"]
    words = [rng.choice(forms).format(word.title(), rng.choice(words).title()) for word in words]
    slugs = (word.lower().replace(" ", "-").replace("'", "") for word in words)
    lines = [
        f"{rng.randint(1, 9999)}{slug}{rng.randint(1, 99)},{word}"
        for slug, word in zip(slugs, words, strict=True)
    ]
    for count, status in (300, 1), (29, 0):
        (path := tmp_path / "a.csv").write_text("\n".join(["code,word", *lines[:count]]))
        done = run("generate", path, "--no-private", "-o", output := tmp_path / f"{count}.csv")
        assert (done.status, output.exists()) == (status, not status)
        if status:
            assert "code is made of word" in done.err
            assert run("learn", path, "--no-private").status == 1
            assert "Broken rules:" in run("explain", path, "--no-private").out
            assert run("generate", path, "--no-private", *done.err.split()[-2:]).status == 0
            assert run("generate", path, "--no-private", "--no-audit").status == 0


def test_ties_that_share_a_column_come_apart_where_rows_would_be_copies():
    rng, zones = random.Random(0), "NESW"
    clerks = [(f"C{at:04}", rng.choice(zones), f"desk {rng.randrange(10**5)}") for at in range(700)]
    sites = [(f"S{at:04}", rng.choice(zones), f"lot {rng.randrange(10**5)}") for at in range(700)]
    examples = []
    for at in range(600):
        clerk = rng.choice(clerks)
        site = rng.choice([site for site in sites if site[1] == clerk[1]])
        cells = at + 1, clerk[0], clerk[2], site[0], site[2], site[1]
        examples.append(
            dict(zip(["id", "clerk", "desk", "site", "lot", "zone"], cells, strict=True))
        )
    plain = unseen.generate(examples, n=500, seed=0, private=False, audit=False)
    rows = unseen.generate(examples, n=500, seed=0, private=False)
    assert (
        copies(plain, examples, "clerk", "site"),
        copies(rows, examples, "clerk", "site") < 0.1,
    ) == (1, True)
    assert (
        copies(rows, examples, "clerk", "desk", "zone")
        == copies(rows, examples, "site", "lot", "zone")
        == 1
    )


@pytest.mark.parametrize("seed", range(30))
def test_a_junction_tree_has_every_tie_in_one_part_and_every_column_once(seed):
    rng, columns = random.Random(seed), list(range(9))
    ties = [{*rng.sample(columns, rng.randint(2, 3))} for _ in range(rng.randint(2, 9))]
    parts = junction_tree(columns, ties)
    cliques = [{*part.columns, *part.shared} for part in parts]
    assert sorted(column for part in parts for column in part.columns) == columns
    assert all(any(tie <= clique for clique in cliques) for tie in ties)
    assert all({*part.shared} <= cliques[part.parent] for part in parts)


def test_a_sum_of_long_decimals_holds_though_a_third_column_is_nearer_than_its_parts():
    rng, examples = random.Random(0), []
    for _ in range(400):
        home, away = rng.gauss(0, 3), rng.gauss(0, 3)
        cells = {"home": home, "away": away, "net": home + away}
        cells["forecast"] = cells["net"] + rng.gauss(0, 0.2)
        examples.append({name: f"{value:.10g}" for name, value in cells.items()})
    for row in unseen.generate(examples, n=300, seed=0):
        assert float(row["net"]) == pytest.approx(float(row["home"]) + float(row["away"]), abs=1e-6)


def test_each_row_ticks_one_of_several_boxes():
    rng, boxes, examples = random.Random(0), ["web", "shop", "phone", "post"], []
    while len(examples) < 600:
        ticks = {box: rng.choice(["yes", "no", "no"]) for box in boxes}
        if "yes" in ticks.values():
            examples.append({"amount": str(rng.randrange(10**5)), **ticks})
    none = [row | dict.fromkeys(boxes, "no") for row in examples[:60]]
    [finding] = unseen.audit(examples, examples[60:] + none).to_dict()["findings"][:1]
    assert (finding["kind"], {*finding["columns"]}) == ("rule", {*boxes})
    assert all("yes" in row.values() for row in unseen.generate(examples, n=500, seed=0))
