"""An option that a job cannot use is an error, in Python and in the command alike."""

import pytest
from support import ROOT, run

import unseen
from unseen import UnseenError

EXAMPLES = ROOT / "examples"
VALUES = ["A-17", "A-25", "A-93"]
ROWS = [{"id": number, "size": number * 7 % 11} for number in range(40)]
BAKERY = EXAMPLES / "bakery"


@pytest.mark.parametrize(
    ("job", "examples", "option", "value"),
    [
        (unseen.learn, ROWS, "link", ["nope"]),
        (unseen.learn, ROWS, "copy", ["nope"]),
        (unseen.explain, ROWS, "skip", ["nope"]),
        (unseen.explain, VALUES, "no_link", ["nope"]),
        (unseen.generate, ROWS, "order", "shortlex"),
        (unseen.generate, ROWS, "max_length", 3),
        (unseen.generate, VALUES, "no_group", True),
        (unseen.generate, VALUES, "where", ["value > 1"]),
        (unseen.learn, VALUES, "reuse", ["value"]),
        (unseen.learn, BAKERY, "tolerance", 1),
        (unseen.learn, BAKERY, "extend", True),
        (unseen.learn, BAKERY, "columns", ["id"]),
        (unseen.explain, BAKERY, "group", "id"),
    ],
)
def test_python_names_the_keyword(job, examples, option, value):
    with pytest.raises(UnseenError, match=f"^{option}= "):
        job(examples, **{option: value})


@pytest.mark.parametrize(
    ("command", "source", "option"),
    [
        ("learn", "invoices.csv", "--link a.b=c.d"),
        ("explain", "ids.txt", "--skip orders"),
        ("explain", "bakery", "--tolerate 1"),
        ("explain", "bakery", "--sheet first"),
        ("generate", "invoices.csv", "--sheet first"),
        ("generate", "invoices.csv", "--alphabet [a-z]"),
        ("generate", "invoices.csv", "--min-length 2"),
        ("generate", "ids.txt", "--no-group"),
    ],
)
def test_the_command_names_the_flag(command, source, option):
    result = run(command, EXAMPLES / source, *option.split())
    assert (result.status, result.out) == (2, "")
    assert option.split()[0] in result.err


@pytest.mark.parametrize("option", ["--tolerate 1", "--extend", "--free size", "--columns id"])
def test_a_rules_file_takes_no_option_for_learning(option, tmp_path):
    unseen.learn(ROWS).save(path := tmp_path / "rules.toml")
    result = run("generate", "-f", path, *option.split())
    assert (result.status, result.out) == (2, "")
    assert f"{option.split()[0]} is for examples" in result.err
