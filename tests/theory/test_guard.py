"""`Guard` and `unseen guard`."""

import subprocess
from random import Random

import pytest
from support import COMMAND, XY, XY_PATTERNS, fits, run

from unseen import (
    BurnIn,
    Catalogue,
    ClosureGenerator,
    FromHistory,
    Guard,
    Integers,
    Ledger,
    UnseenError,
    check,
)

FORMATS = Catalogue(XY_PATTERNS)


def babbler():
    rng = Random(0)
    return lambda: rng.choice([rng.choice("abcxy") + "7" * rng.randrange(4), None, ["a"], 7])


@pytest.mark.parametrize(
    "source",
    [babbler, lambda: ClosureGenerator(FORMATS), lambda: FromHistory(max), lambda: ["x1", "y1"]],
)
def test_any_source_gets_the_safe_generators_promises(source):
    assert check(lambda: Guard(source(), FORMATS, tries=3), FORMATS, games=30).targets_tested == 2
    guard, shown = Guard(source(), FORMATS), ["a"]
    for _ in range(10):
        shown.append(guard.step(shown[-1]))
    assert set(shown) == set("abc")
    assert (guard.exhausted, guard.released + guard.fallbacks) == (True, 10)


def test_it_falls_back_after_so_many_tries():
    proposals = iter(["x1", "y0", "oops", "y7", "y8"])
    guard = Guard(proposals, FORMATS, tries=3, exclude=["y1", "y7"])
    assert [guard.step("y0"), guard.step("y0")] == ["a", "y8"]
    assert (guard.released, guard.fallbacks, guard.dropped.total()) == (1, 1, 4)


def test_a_source_sees_the_examples_of_a_burn_in():
    guard = Guard(FromHistory(sum), Catalogue({"positive": Integers.at_least(1)}))
    assert list(map(BurnIn(guard, 3).step, [10, 20, 30])) == [10, 10, 60]


def test_a_range_is_an_iterable():
    assert Guard(range(5, 9), Catalogue({"even": Integers.multiples(2)})).step(0) == 6


def test_a_ledger_outlives_the_guard(tmp_path):
    outputs = []
    for _ in range(2):
        with Ledger(tmp_path / "issued.db") as ledger:
            guard = Guard(["y5", "y6"], FORMATS, ledger=ledger)
            outputs.append(guard.step("y0"))
    assert (outputs, dict(guard.dropped)) == (["y5", "y6"], {"already issued": 1})


@pytest.mark.parametrize(("source", "tries"), [("abc", 1), (7, 1), ([], 0)])
def test_bad_arguments(source, tries):
    with pytest.raises(UnseenError):
        Guard(source, FORMATS, tries)


@pytest.fixture
def examples(tmp_path):
    (tmp_path / "ids.txt").write_text("y1\n")
    return tmp_path / "ids.txt"


def test_the_command_counts_what_it_drops_by_cause(examples):
    (examples.parent / "taken.txt").write_text("y4\n")
    arguments = ["guard", examples, *XY, "--exclude", "taken.txt", "--ledger", "issued.db"]
    assert run(*arguments, stdin="y9", cwd=examples.parent).lines == ["y9"]
    proposals = b"\xef\xbb\xbfy2\r\nx1\nx2\ny1\ny2\n y3\n\xff\ny4\ny9\na"
    result = run(*arguments, stdin=proposals, cwd=examples.parent)
    assert (result.status, result.lines) == (0, ["y2", "a"])
    summary, _, causes = result.err.strip().partition("; dropped ")
    assert summary == "unseen: released 2 of 10 proposals"
    assert set(causes.split(", ")) == {
        "2 outside the closure",
        "1 among the examples",
        "1 repeated",
        "1 empty or with outer spaces",
        "1 not UTF-8 text",
        "1 excluded",
        "1 already issued",
    }


def test_lines_that_straddle_reads_stay_whole(examples):
    proposals = [f"y{number}" for number in range(2, 40_000)] + ["y" + "7" * 200_000]
    assert run("guard", examples, *XY, stdin="\n".join(proposals)).lines == proposals


def test_the_command_answers_before_its_input_ends(examples):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "guard", examples, *XY], bufsize=0, **pipes) as child:
        child.stdin.write(b"x1\ny2\n")
        assert child.stdout.readline() == b"y2\n"


def test_examples_cannot_share_standard_input():
    result = run("guard", "-", *XY)
    assert (result.status, fits("(?s).*carries the proposals.*", result.err)) == (2, True)
