"""Text that is made of other cells. Python makes each column and judges it."""

import random
import re
import sqlite3
from contextlib import closing

import pytest
from support import saved

import unseen

SYLLABLES = ["ba", "lo", "mir", "ren", "tu", "ka", "sol", "vin"]


def word(rng):
    return "".join(rng.choices(SYLLABLES, k=3)).title()


def slug(text):
    return re.sub("[ -]", "-", re.sub("[',]", "", text.lower()))


def table(make, count=200):
    rng = random.Random(0)
    surnames = ["{}"] * 6 + ["O'{}", "{}-{}", "{} {}", "{}, {}"]
    rows = [
        {
            "id": str(at + 1),
            "first": word(rng),
            "last": rng.choice(surnames).format(word(rng), word(rng)),
            "age": str(rng.randint(18, 90)),
        }
        for at in range(count)
    ]
    return [row | {"text": make(row, rng)} for row in rows]


def host(rng):
    return rng.choice(["one.example", "two-more.example", "a.b.example"])


CASES = {
    "slug": (lambda row: slug(f"{row['first']} {row['last']}"), lambda rng: "", ""),
    "url": (lambda row: f"https://x.example/{slug(row['last'])}/{row['id']}", lambda rng: "", ""),
    "address": (
        lambda row: slug(f"{row['first']}.{row['last']}"),
        lambda rng: f"@{host(rng)}",
        "@.+",
    ),
    "login": (
        lambda row: slug(row["first"][0] + row["last"]),
        lambda rng: str(rng.randint(1, 99)),
        r"\d+",
    ),
}


def examples_of(case):
    made, rest, _ = CASES[case]
    return table(lambda row, rng: made(row) + rest(rng))


def wrong_rows(case, rows):
    made, _, rest = CASES[case]
    return [row for row in rows if not re.fullmatch(re.escape(made(row)) + rest, row["text"])]


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_it_is_kept_with_new_names_and_shown_and_guarded(case):
    examples = examples_of(case)
    rows = unseen.generate(examples, n=300, seed=0)
    assert wrong_rows(case, rows) == []
    assert len({row["text"] for row in rows} - {row["text"] for row in examples}) > 270
    assert any(one["rule"].startswith("text = ") for one in unseen.explain(examples).rules)
    mixed = rows[0] | {"text": rows[1]["text"]}
    assert list(unseen.guard(examples, [mixed, *rows[2:]])) == rows[2:]


def test_dirt_a_rules_file_and_replay():
    examples = examples_of("address")
    examples[7]["text"] = "info@one.example"
    [rule] = (one for one in unseen.explain(examples).rules if one["rule"].startswith("text = "))
    assert rule["exceptions"] == 1
    rows = unseen.learn(examples).generate(100, seed=0)
    rows += unseen.generate(examples + rows, n=100, seed=0)
    assert wrong_rows("address", rows) == []


def test_in_a_database(tmp_path):
    (source := tmp_path / "source").mkdir()
    saved(examples_of("url"), source / "people.csv")
    unseen.fill(source, target := tmp_path / "new.db", 2, seed=0)
    with closing(sqlite3.connect(target)) as database:
        database.row_factory = sqlite3.Row
        rows = database.execute("SELECT * FROM people").fetchall()
    assert (len(rows), wrong_rows("url", rows)) == (400, [])


def test_a_cell_may_follow_a_head_of_the_text():
    examples = table(lambda row, rng: f"{rng.randint(100, 999)}/{slug(row['last'])}")
    for row in unseen.generate(examples, n=200, seed=0):
        assert row["text"][3:] == f"/{slug(row['last'])}"


def test_a_key_that_no_formula_makes_of_another_cell_stops_the_job():
    examples = table(
        lambda row, rng: f"{rng.randint(1, 9999)}{slug(row['last'])}{rng.randint(1, 99)}"
    )
    with pytest.raises(unseen.AuditFailed, match=r"text is made of last.*free=\['text'\]"):
        unseen.generate(examples, n=50, seed=0)
    assert len(unseen.generate(examples, n=50, seed=0, free=["text"])) == 50


def test_names_that_differ_only_in_case_are_no_error():
    examples = [
        {"id": row["id"], "Last": row["last"], "last": row["text"], "age": row["age"]}
        for row in table(lambda row, rng: slug(row["last"]))
    ]
    assert unseen.explain(examples).examples == 200


def test_a_title_gets_the_number_that_its_slug_needs(tmp_path):
    rng = random.Random(0)
    titles = [" ".join(word(rng) for _ in range(rng.randint(5, 7))) for _ in range(60)]
    rows = [(title, slug(title), rng.randint(1, 99)) for title in titles]
    with closing(sqlite3.connect(source := tmp_path / "a.db")) as database, database:
        database.execute("CREATE TABLE posts (id INTEGER PRIMARY KEY, title, slug UNIQUE, likes)")
        database.executemany("INSERT INTO posts VALUES (NULL, ?, ?, ?)", rows)
    unseen.fill(source, target := tmp_path / "b.db", 3, seed=0)
    with closing(sqlite3.connect(target)) as database:
        new = database.execute("SELECT title, slug FROM posts").fetchall()
    assert len(new) == 180
    assert [own for _, own in new] == [slug(title) for title, _ in new]
