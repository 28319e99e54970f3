"""What was released keeps working. Each folder in `released/` was written by that commit."""

import csv
import json
import shutil

import interface
import pinning
import pytest
from sample_databases import query
from support import ROOT, run

import unseen

RELEASED = ROOT / "tests" / "released"
FIRST, SECOND, THIRD = RELEASED / "ff1251c", RELEASED / "55f6825", RELEASED / "cd0a759"
PRIVATE_WAS_OFF = ["private", "KEYWORD_ONLY", "False"]  # the changelog has the upgrade step


def stored(name):
    """The JSON lines of every release's file of this name."""
    paths = sorted(RELEASED.glob(f"*/{name}"))
    return [json.loads(line) for path in paths for line in path.read_text().splitlines()]


PYTHON = [
    pytest.param(*pair, id=pair[0]) for pair in stored("interface.jsonl") if " " not in pair[0]
]
FLAGS = [pytest.param(*pair, id=pair[0]) for pair in stored("interface.jsonl") if " " in pair[0]]


def pinned(name):
    """As `stored`, each with the folder that has its rules file."""
    return [
        pytest.param(path.with_name("rules"), entry, id=f"{path.parent.name}-{entry['case']}")
        for path in sorted(RELEASED.glob(f"*/{name}"))
        for entry in map(json.loads, path.read_text().splitlines())
    ]


@pytest.fixture(scope="module")
def today():
    return interface.python() | interface.flags()


def assert_takes_the_same_calls(old, new):
    """Positions, names and defaults stay, and whatever is new is optional."""
    if old is None:
        return
    positional = [one for one in old if one[1] != "KEYWORD_ONLY"]
    assert new[: len(positional)] == positional
    assert [one for one in old if one not in new and one != PRIVATE_WAS_OFF] == []
    assert [one for one in new if one not in old and len(one) < 3] == []


@pytest.mark.parametrize(("name", "old"), PYTHON)
def test_exports(today, name, old):
    new = today[name]
    assert set(old["bases"]) <= set(new["bases"])
    assert_takes_the_same_calls(old["call"], new["call"])
    for member, parameters in old["members"].items():
        assert_takes_the_same_calls(parameters, new["members"][member])


@pytest.mark.parametrize(("flag", "old"), FLAGS)
def test_flags(today, flag, old):
    new = today[flag]
    assert set(old["choices"]) <= set(new["choices"])
    assert new | {"choices": None} == old | {"choices": None}


def test_a_released_ledger_opens_whole_and_goes_on(tmp_path):
    path = shutil.copy(FIRST / "ledger.db", tmp_path)
    issued = (FIRST / "issued.txt").read_text().split()
    with unseen.Ledger(path) as ledger:
        assert sorted(ledger) == sorted(issued)
    rest = run("generate", "-e", r"[A-C]\d\d", "--ledger", path, "--all").lines
    assert sorted(issued + rest) == [f"{letter}{n:02}" for letter in "ABC" for n in range(100)]


@pytest.mark.parametrize("folder", [SECOND, THIRD], ids=lambda folder: folder.name)
def test_the_counters_and_keys_of_a_released_ledger_go_on(folder, tmp_path):
    path, examples = shutil.copy(folder / "counters.db", tmp_path), folder / "counters.csv"
    issued = (folder / "counters-issued.csv").read_text()
    before = list(csv.DictReader(issued.splitlines()))
    assert run("guard", examples, "--ledger", path, stdin=issued).lines[1:] == []
    with unseen.Ledger(path) as ledger, ledger.transaction() as bookmarks:
        names = set(bookmarks)

    new = list(csv.DictReader(run("generate", examples, "-n", 25, "--ledger", path).lines))
    for count in lambda row: int(row["id"]), lambda row: row["ref"][3:], lambda row: row["day"]:
        assert min(map(count, new)) > max(map(count, before))
    assert {row["code"] for row in new}.isdisjoint(row["code"] for row in before)
    with unseen.Ledger(path) as ledger, ledger.transaction() as bookmarks:
        assert set(bookmarks) == names


def test_the_groups_of_a_released_ledger_go_on(tmp_path):
    path, examples = shutil.copy(THIRD / "groups.db", tmp_path), ROOT / "examples/statement.csv"
    issued = (THIRD / "groups-issued.csv").read_text()
    assert run("guard", examples, stdin=issued).out == issued
    assert run("guard", examples, "--ledger", path, stdin=issued).lines[1:] == []
    new = run("generate", examples, "-n", 40, "--ledger", path).lines
    before, after = (
        [int(row["account"]) for row in csv.DictReader(own)] for own in (issued.splitlines(), new)
    )
    assert min(after) == max(before) + 1


@pytest.mark.parametrize("old", stored("transcripts.jsonl"))
def test_a_released_transcript_opens_whole(old):
    again = json.loads(unseen.Transcript.from_json(json.dumps(old)).to_json())
    assert {key: again[key] for key in old} == old


@pytest.mark.parametrize("name", ["invoices.csv", "ids.txt"])
def test_a_released_rules_file_holds_its_examples_and_gives_new_ones(name):
    path, examples = SECOND / f"{name}.toml", (ROOT / "examples" / name).read_text()
    strict = run("guard", "-f", path, "--strict", stdin=examples)
    assert (strict.status, strict.out) == (0, examples)
    assert len(unseen.load_rules(path).generate(20, seed=0)) == 20


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "old"), pinned("verdicts.jsonl"))
def test_a_released_rules_file_gives_the_same_verdicts_and_output_that_passes(
    folder, old, tmp_path
):
    text = (folder / f"{old['case']}.toml").read_text()
    (path := tmp_path / "rules.toml").write_text(pinning.edited(text, old["edit"]))
    proposals = (folder / f"{old['case']}.proposals").read_text()
    if old["case"] != "people":  # that release dropped every row, even the file's own output
        released = {mode: old[mode] for mode in ("guard", "strict")}
        assert pinning.verdicts(path, proposals) == released
    if old["case"] != "words" or old["edit"]:  # every word of the unedited file is an example
        rules = unseen.load_rules(path)
        new = rules.generate(1 if old["case"] == "words" else 30, seed=0)
        assert [rules.broken(item) for item in new if item not in rules] == []


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "old"), pinned("databases.jsonl"))
def test_a_released_file_of_a_database_has_its_tables_and_fills_them(folder, old, tmp_path):
    text = (folder / f"{old['case']}.toml").read_text()
    (path := tmp_path / "rules.toml").write_text(pinning.edited(text, old["edit"]))
    assert pinning.outline(path) == {key: old[key] for key in ("tables", "links")}
    filled = unseen.fill(path, tmp_path / "target.db", seed=0)
    assert query(tmp_path / "target.db", old["offenders"]) == [(0,)]
    for table in (table for table in old["tables"] if not table["copied"]):
        assert filled.new[table["table"]] >= 0.9 * table["rows"]
