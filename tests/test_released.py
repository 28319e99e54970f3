"""What was released keeps working. The files in `released/` were written by release 0.1.0,
and the rules files by the first release with `learn`.
"""

import json
import shutil

import interface
import pytest
from support import ROOT, run

import unseen

RELEASED = ROOT / "tests" / "released"
PINNED = dict(map(json.loads, (RELEASED / "interface.jsonl").read_text().splitlines()))
EXPORTS, FLAGS = interface.exports(), interface.flags()


def assert_takes_the_same_calls(old, new):
    """Positions, names and defaults stay, and whatever is new is optional."""
    if old is None:
        return
    positional = [one for one in old if one[1] != "KEYWORD_ONLY"]
    assert new[: len(positional)] == positional
    assert [one for one in old if one not in new] == []
    assert [one for one in new if one not in old and len(one) < 3] == []


@pytest.mark.parametrize("name", [name for name in PINNED if " " not in name])
def test_exports(name):
    old, new = PINNED[name], EXPORTS[name]
    assert set(old["bases"]) <= set(new["bases"])
    assert_takes_the_same_calls(old["call"], new["call"])
    for member, parameters in old["members"].items():
        assert_takes_the_same_calls(parameters, new["members"][member])


@pytest.mark.parametrize("flag", [name for name in PINNED if " " in name])
def test_flags(flag):
    old, new = PINNED[flag], FLAGS[flag]
    assert set(old["choices"]) <= set(new["choices"])
    assert new | {"choices": None} == old | {"choices": None}


def test_a_released_ledger_opens_whole_and_goes_on(tmp_path):
    path = shutil.copy(RELEASED / "ledger.db", tmp_path)
    issued = (RELEASED / "issued.txt").read_text().split()
    with unseen.Ledger(path) as ledger:
        assert sorted(ledger) == sorted(issued)
    rest = run("generate", "-e", r"[A-C]\d\d", "--ledger", path, "--all").lines
    assert sorted(issued + rest) == [f"{letter}{n:02}" for letter in "ABC" for n in range(100)]


@pytest.mark.parametrize("line", (RELEASED / "transcripts.jsonl").read_text().splitlines())
def test_a_released_transcript_opens_whole(line):
    stored, again = json.loads(line), json.loads(unseen.Transcript.from_json(line).to_json())
    assert {key: again[key] for key in stored} == stored


@pytest.mark.parametrize("name", ["invoices.csv", "ids.txt"])
def test_a_released_rules_file_holds_its_examples_and_gives_new_ones(name):
    path, examples = RELEASED / f"{name}.toml", (ROOT / "examples" / name).read_text()
    strict = run("guard", "-f", path, "--strict", stdin=examples)
    assert (strict.status, strict.out) == (0, examples)
    assert len(unseen.load_rules(path).generate(20, seed=0)) == 20
