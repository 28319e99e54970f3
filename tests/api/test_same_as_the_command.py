"""Python and the command are one product."""

import json
from pathlib import Path

import click
import pytest
from support import ROOT, XY, XY_PATTERNS, run

import unseen
from unseen import Catalogue, Exhausted, UnseenError, UnseenWarning
from unseen.cli.main import main

FORMATS = Catalogue(XY_PATTERNS)
PAYMENTS = (ROOT / "examples" / "payments.csv").read_text().splitlines()[1:]
CARDS = [row.split(";")[2] for row in PAYMENTS]


@pytest.mark.parametrize(
    "job",
    [unseen.generate, unseen.explain, lambda cards, formats: unseen.guard(cards, [], formats)],
)
def test_python_gets_the_commands_warning(job):
    with pytest.warns(UnseenWarning, match="index 22: 'N/A' alone .*'Luhn'.*tolerance=1") as caught:
        job(CARDS, unseen.default_class())
    assert [warning.filename for warning in caught] == [__file__]


def test_explain_is_the_commands_text_and_json():
    found, arguments = unseen.explain(["a", "b"], unseen.load_catalogue(patterns=XY[1::2])), XY
    assert f"{found}\n" == run("explain", "-", *arguments, stdin="a\nb\n").out
    printed = json.loads(run("explain", "-", *arguments, "--json", stdin="a\nb\n").out)
    assert (printed["size"], printed["fresh"]) == ("3", "1")
    assert {key: getattr(found, key) for key in printed} == printed | {"size": 3, "fresh": 1}


def test_guard_takes_no_proposal_before_it_is_wanted():
    proposals = iter(["x1", "y2", None, {}, "y1", "y2", "y3", "y4", "y5"])
    passed = unseen.guard(["y1"], proposals, FORMATS, exclude=["y3"])
    assert (next(passed), next(passed), next(proposals)) == ("y2", "y4", "y5")
    assert (passed.released, passed.dropped.total()) == (2, 6)


def test_a_shortage_has_remedies_that_do_as_they_say():
    examples = list(map(str, range(1, 1001)))
    with pytest.raises(Exhausted, match=r"n=None|remedies\[0\]") as caught:
        unseen.generate(examples, unseen.default_class(), n=100)
    assert [remedy.enough for remedy in caught.value.remedies] == [False, True, True]
    for remedy in caught.value.remedies[1:]:
        assert all(map(str.isdigit, unseen.generate(examples, n=100, **remedy.arguments)))


@pytest.mark.parametrize("formats", [None, FORMATS, unseen.default_class()])
@pytest.mark.parametrize(
    ("examples", "message"),
    [
        (["a", None], "index 1: the example None is of type NoneType"),
        (["a", "b", 7], "index 2: the example 7 is of type int"),
        (["a", {"id": "a"}], "index 1: the example {'id': 'a'} is of type dict"),
        ([Path("a")], "index 0: the example .*Path"),
        (Path("ids.txt"), "ids.txt.*read the file"),
        (7, "list"),
        (["a", "a" * 20_001], "index 1: .*20,001 characters.*20,000"),
    ],
)
def test_an_example_of_the_wrong_kind_is_named(examples, message, formats):
    with pytest.raises(UnseenError, match=message):
        unseen.generate(examples, formats)


@pytest.mark.parametrize("command", [["generate", "-"], ["explain", "-", "-e", "a+"], ["stream"]])
def test_a_long_line_is_refused_by_its_number(command):
    result = run(*command, stdin="a\n" + "a" * 5_000_000)
    assert (result.status, "line 2" in result.err, "20,000" in result.err) == (2, True, True)


def test_patterns_are_not_expanded_as_file_names_on_windows(monkeypatch):
    monkeypatch.setattr(click.Group, "main", lambda self, **options: options)
    assert main() == {"windows_expand_args": False}
