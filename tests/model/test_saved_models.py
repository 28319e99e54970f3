"""Every kind of data has one form of rules file. Loading learns nothing, and sampling changes nothing."""

import json

import pytest
from grouped_tables import JUDGES, assert_new_groups, examples, order
from sample_databases import DATABASES, broken, query, write
from support import ROOT, run

import unseen
from unseen.api.advice.wording import PYTHON
from unseen.api.databases import DatabaseJob
from unseen.connectors.databases.opening import opened
from unseen.model.files.related import stored_database
from unseen.options import Options
from unseen.progress import silent

pytestmark = pytest.mark.filterwarnings("ignore::unseen.UnseenWarning")
EXAMPLES = ROOT / "examples"


@pytest.fixture
def no_learning(monkeypatch):
    def forbid():
        for name in [
            "learning.learner.Learner.__init__",
            "learning.related.foreign_keys._score",
            "learning.groups._Columns.__init__",
            "tables.profile.column_for",
        ]:
            monkeypatch.setattr(f"unseen.{name}", None)

    return forbid


@pytest.mark.parametrize("source", ["ids.txt", "invoices.csv", "statement.csv", "bakery"])
def test_each_kind_is_version_3_and_loads(source, tmp_path):
    assert run("learn", EXAMPLES / source, "-o", path := tmp_path / "rules.toml").status == 0
    assert {"unseen_rules = 3", "conditions = []"} <= {*path.read_text().splitlines()}
    assert run("explain", "-f", path).out == f"{unseen.load_rules(path)}\n"


@pytest.mark.slow
@pytest.mark.parametrize("make", JUDGES)
def test_loading_groups_learns_nothing(make, no_learning, tmp_path):
    unseen.learn(examples(make)).save(path := tmp_path / "rules.toml")
    no_learning()
    assert_new_groups(make, unseen.load_rules(path).generate(100, seed=0))


@pytest.mark.slow
@pytest.mark.parametrize("name", DATABASES)
def test_loading_a_database_learns_nothing(name, no_learning, tmp_path):
    write(name, source := tmp_path / "source.db")
    unseen.learn(source).save(path := tmp_path / "rules.toml")
    no_learning()
    for seed in 0, 1:  # the second fill meets the schema that the first one made
        filled = unseen.fill(unseen.load_rules(path), target := tmp_path / "target.db", seed=seed)
        assert sum(filled.new.values()) > 0
    assert broken(name, target) == {}


def test_other_options_have_the_rules_learnt_again_from_the_seed_rows(tmp_path):
    rules = unseen.learn(EXAMPLES / "bakery")
    filled = unseen.fill(rules, target := tmp_path / "new.db", 2, seed=0, copy="cafes")
    assert (filled.copied["cafes"], filled.new["orders"]) == (20, 140)
    wrong = "SELECT count(*) FROM orders WHERE pence != (SELECT sum(pence) FROM lines WHERE order_id = id)"
    assert query(target, wrong) == [(0,)]


def test_a_deleted_rule_of_a_database_no_longer_binds(tmp_path):
    text = unseen.learn(EXAMPLES / "bakery").text
    line = next(line for line in text.splitlines(True) if "sum(lines.pence)" in line)
    (path := tmp_path / "rules.toml").write_text(text.replace(line, ""))
    unseen.fill(path, target := tmp_path / "new.db", seed=0)
    wrong = "SELECT count(*) FROM orders WHERE pence != (SELECT sum(pence) FROM lines WHERE order_id = id)"
    assert query(target, wrong)[0][0] > 20
    assert "sum(lines.pence)" not in str(unseen.load_rules(path))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "alike"),
    [
        ("town = cafes.town", "orders.town = cafes.town"),
        ("town = upper(cafes.town)", "orders.town = upper(cafes.town)"),
        (None, "orders.town = cafes.town"),
    ],
)
def test_a_cell_that_repeats_a_parents_is_stated_and_can_be_edited(edit, alike, tmp_path):
    text, line = unseen.learn(EXAMPLES / "bakery").text, '    "orders: town = cafes.town",\n'
    assert line in text
    edited = text.replace(line, f'    "orders: {edit}",\n' if edit else "")
    (path := tmp_path / "rules.toml").write_text(edited)
    unseen.fill(path, target := tmp_path / "new.db", 3, seed=0)
    [(share,)] = query(target, f"SELECT avg({alike}) FROM orders JOIN cafes ON cafes.id = cafe_id")
    assert share == 1 if edit else share < 0.7


def test_the_rules_of_a_database_make_no_single_rows():
    with pytest.raises(unseen.UnseenError, match="rules of a database; use unseen fill"):
        unseen.learn(EXAMPLES / "bakery").generate(3)


def test_filling_leaves_the_model_as_it_was(tmp_path):
    """The addresses of this clinic run out, and its ids count on."""
    with opened(EXAMPLES / "clinic") as reading, opened(tmp_path / "new.db", True) as writing:
        job = DatabaseJob(None, reading, writing, Options(), 30, PYTHON, silent)
        before = json.dumps(stored_database(job.rules), default=float)
        assert "Too few values are new" in str(job.fill(0))
        assert json.dumps(stored_database(job.rules), default=float) == before


def test_a_run_of_groups_does_not_depend_on_the_runs_before_it():
    rules = unseen.learn(examples(order))
    first = rules.generate(50, seed=0)
    rules.generate(500, seed=1)
    assert rules.generate(50, seed=0) == first


@pytest.mark.parametrize("name", ["ids.txt", "invoices.csv", "statement.csv"])
def test_a_rules_file_is_never_read_as_examples(name, tmp_path):
    run("learn", ROOT / "examples" / name, "-o", path := tmp_path / "r.toml")
    made = run("generate", "-f", path, "--seed", 0)
    assert made.out
    assert run("generate", path, "--seed", 0) == made
    assert run("guard", path, "--strict", stdin=made.out).out == made.out
    for refused in run("learn", path), run("generate", path, "-f", "shapes"):
        assert refused.status == 2
        assert "holds rules or formats, and this needs examples" in refused.err
