"""The commands, each run as a process."""

import json
import os
from decimal import Decimal

import pytest
from support import XY, fits, run

import unseen


@pytest.fixture
def formats(tmp_path):
    path = tmp_path / "formats.csv"
    path.write_text(
        "name,pattern\norder,ORD-\\d{2}\nsku,[A-Z]{3}-\\d+\nlegacy,ORD-[0-9][0-9]\nzip,\\d{5}\n"
    )
    return ["-f", path]


def test_version_and_help():
    assert run("--version").out.startswith(f"unseen {unseen.__version__}, with kernels in ")
    for command in (
        [],
        ["generate"],
        ["guard"],
        ["explain"],
        ["analyze"],
        ["stream"],
        ["check"],
        ["play"],
        ["demo"],
    ):
        result = run(*command, "--help")
        assert (result.status, result.err) == (0, "")
        assert f"Examples:\n    unseen {''.join(command)}" in result.out
    assert r"-e 'ORD-\d{6}' -e '[A-Z]+-\d+'" in run("generate", "-h").out


def test_generate_prints_ten_values_by_default(formats):
    result = run("generate", "-", *formats, stdin="ORD-42\n")
    assert (result.status, result.err, len(set(result.lines) - {"ORD-42"})) == (0, "", 10)
    assert all(fits(r"ORD-\d\d", line) for line in result.lines)


def test_a_seed_gives_the_same_output_in_any_process():
    def outputs(*seed, hashing):
        arguments = ["-", "-e", r"\w+(-\d|\.[a-f])*", "-e", r"[^_]{2,9}", "-e", r"(?!.*00).*"]
        options = {"stdin": "ab-1\nZ9\nq.f\n7x\n", "env": os.environ | {"PYTHONHASHSEED": hashing}}
        generated = run("generate", *arguments, *seed, "-n", 50, **options).lines
        return generated, run("explain", *arguments, **options).out

    first = outputs("--seed", 0, hashing="1")
    assert len(first[0]) == 50
    assert first == outputs("--seed", 0, hashing="2")
    assert outputs(hashing="1")[0] != outputs(hashing="1")[0]


def test_too_few_values_prints_none_and_says_why(formats):
    result = run("generate", "-", *formats, "-n", 100, stdin="ORD-42\n")
    assert (result.status, result.out) == (1, "")
    for part in "has 99 fresh values", r"order  ORD-\d{2}", "'legacy'", "real example", "--all":
        assert part in result.err
    assert "sku" not in result.err


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["-e", r"\d+", "--max-length", 1], "--max-length"),
        (["-e", " ?[12]"], "--raw"),
        (["-e", "a", "-e", "b"], "no examples"),
        (["-e", "a"], "wider pattern"),
    ],
)
def test_a_shortage_names_the_option_that_causes_it(arguments, remedy):
    result = run("generate", *arguments, "-n", 11)
    assert (result.status, result.out) == (1, "")
    assert remedy in result.err


def test_all_in_shortlex_order(formats):
    result = run("generate", "-", *formats, "--all", "--order", "shortlex", stdin="ORD-42\n")
    assert result.lines == [f"ORD-{number:02}" for number in range(100) if number != 42]
    assert run("generate", "-e", "a+", "--all", "--min-length", 2, "--max-length", 3).lines == [
        "aa",
        "aaa",
    ]


@pytest.mark.parametrize(
    "text", ["1\n2\n", "1\n2", "\ufeff1\r\n2\r\n", "1\r2\r", "\n1\n \n\n2\n1\n", " 1\t\n2  \n"]
)
def test_examples_as_people_save_them(tmp_path, text):
    path = tmp_path / "ids.txt"
    path.write_bytes(text.encode())
    for source in path, "-":
        result = run("generate", source, "-e", "[1-3]", "--all", stdin=text)
        assert result.lines == ["3"]
        assert ("trimmed" in result.err) == ("\t" in text)


def test_trimming_warns_only_if_it_changes_the_candidates():
    assert run("generate", "-", "-e", ".+", stdin="a\n b\n").err == ""
    result = run("generate", "-", "-e", ".+", "-e", "[a-z]+", stdin="a\n b\n")
    assert result.status == 0
    assert "' b' on line 2" in result.err


def test_only_spaces_and_tabs_are_trimmed():
    assert run("generate", "-", "-e", "\u00a0[a,]", "--all", stdin="\u00a0,\n").lines == ["\u00a0a"]


def test_output_reads_back_unchanged():
    arguments = ["-e", "[ a\ufeff\t\r\n]{0,2}", "--alphabet", r"[\s\S]", "--order", "shortlex"]
    assert run("generate", *arguments, "--all").lines == ["a", "aa", "a\ufeff"]
    raw = run("generate", "-", "--raw", *arguments, "--all", stdin="\n \n")
    assert (raw.lines[0], len(raw.lines)) == ("\t", 1 + 4 + 16 - 2)


def test_data_is_utf_8_whatever_the_locale():
    env = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    result = run("generate", "-", "-e", r"[\xe9\u4e00]", "--all", stdin="\u00e9\n", env=env)
    assert result.lines == ["\u4e00"]


def test_explain_as_json(formats):
    result = run("explain", "-", *formats, "--json", stdin="ORD-42\nORD-07\nORD-42\n")
    assert json.loads(result.out) == {
        "examples": 2,
        "candidates": ["order", "sku", "legacy"],
        "size": "100",
        "fresh": "98",
        "pattern": r"ORD-\d{2}",
        "exact": True,
    }
    endless = json.loads(run("explain", "-", *formats, "--json", stdin="ABC-1").out)
    assert endless["size"] == endless["fresh"] == "infinite"


def test_explain_for_a_person(formats):
    assert run("explain", "-", *formats, stdin="ORD-42\n").lines == [
        "Examples    1 distinct",
        "Candidates  3 of 4 formats: 'order', 'sku' and 'legacy'",
        r"Closure     ORD-\d{2}",
        "Size        100 values, 99 of them fresh",
        "",
        "The closure is shaped by:",
        r"  order  ORD-\d{2}",
        "    the same as 'legacy'",
        "It lies within 1 other candidate as well.",
        "",
        "'order' keeps the closure from growing.",
        "Only a real example that rules it out, or fewer formats, can widen the closure.",
    ]


def test_huge_sizes_are_exact_in_json_and_rounded_in_prose():
    arguments = ["-e", ".{1,4096}", "--alphabet", "[ -~]"]
    size = sum(95**length for length in range(1, 4097))
    assert json.loads(run("explain", *arguments, "--json").out)["size"] == str(Decimal(size))
    analysis = json.loads(run("analyze", *arguments, "--json").out)
    assert analysis["sample_complexity"] == str(Decimal(size + 1))
    assert f"about {Decimal(size):.2e} values".replace("+", "") in run("explain", *arguments).out
    assert "about 1.00e20" in run("explain", "-e", r"(?!0{20})\d{20}").out


def test_analyze():
    result = run("analyze", *XY, "-e", ".+", "--json")
    assert json.loads(result.out) == {
        "formats": 3,
        "dimension": "3",
        "sample_complexity": "4",
        "witness_formats": XY[1::2],
        "exact": True,
    }
    assert "These formats share 3 values" in run("analyze", *XY).out
    assert json.loads(run("analyze", "-e", "a+", "--json").out)["witness_formats"] == []


def test_analyze_marks_a_lower_bound():
    arguments = ["analyze", "-e", "[ab]{0,40}a[ab]{30}", "-e", r"\d", "--budget", 10_000]
    result = run(*arguments, "--json")
    answer = json.loads(result.out)
    assert (result.status, answer["exact"], answer["dimension"]) == (1, False, "10")
    assert "'[ab]{0,40}a[ab]{30}'" in result.err
    assert "--budget" in result.err
    assert "at least 10" in run(*arguments).out


def test_stream_says_when_the_closure_is_used_up():
    result = run("stream", "-e", "[ab]", "--json", stdin="a\nb\na\n")
    assert list(map(json.loads, result.lines)) == [
        {"value": "b", "fresh": True},
        {"value": "a", "fresh": False},
        {"value": "a", "fresh": False},
    ]
    assert (result.status, result.err.count("used up")) == (0, 1)


def test_stream_takes_lines_as_they_are():
    assert run("stream", "-e", " ?", stdin=" \r\n\n").lines == ["", " "]


def test_stream_burns_in_until_the_sample_complexity():
    result = run("stream", *XY, "--strategy", "burn-in", stdin="a\nb\nb\nc\ny7\na\n")
    assert result.lines[:4] == ["a"] * 4
    assert [fits(r"y\d", line) for line in result.lines[4:]] == [True, True]
    assert "until 4 distinct examples" in result.err


def test_stream_plays_on_when_its_own_guess_misleads_it():
    arguments = ["stream", "-e", "a|x", "-e", "a|y", "--strategy", "burn-in", "--threshold", 1]
    result = run(*arguments, stdin="a\nx\ny\n")
    assert (result.status, result.lines) == (0, ["x", "a", "a"])
    assert "guesses" in result.err


def test_skip_unsupported_warns():
    result = run("generate", "-e", r"(a)\1", "-e", "[ab]", "--skip-unsupported", "-n", 2)
    assert (result.status, sorted(result.lines)) == (0, ["a", "b"])
    assert r"warning: skipped 1 unsupported format: '(a)\1'" in result.err


HEAVY = ["-e", "[ab]{0,40}a[ab]{30}", "--budget", 1000]


@pytest.mark.parametrize(
    ("arguments", "stdin", "parts"),
    [
        (["generate", "-e", "a("], "", ["format 'a('", "missing )"]),
        (
            ["analyze", "-e", "(?<=a)b"],
            "",
            ["format '(?<=a)b'", "lookbehind", "--skip-unsupported"],
        ),
        (["generate", "-", *XY], "a\n\nx1\nx1\ny2\n", ["line 5", "'y2'", r"left '[abc]|x\d+'"]),
        (["explain", "-", *XY], "q\n", ["line 1", "fits no format"]),
        (["generate", "-", "-e", ".+", "--alphabet", "[a-z]"], "a\nB\n", ["line 2", "alphabet"]),
        (["generate", "-", "--encoding", "UTF-8"], b"a\n\xe9\n", ["line 2", "UTF-8"]),
        (["generate", "-", "--encoding", "klingon"], b"a\n", ["'klingon'"]),
        (["stream", "-e", ".+"], b"\xe9\n", ["line 1", "UTF-8"]),
        (["stream", *XY], "q\n", ["line 1", "fits no format"]),
        (["stream", *XY, "--strategy", "burn-in"], "q\n", ["line 1", "fits no format"]),
        (["generate", "absent.txt", *XY], "", ["absent.txt", "No such file"]),
        (["analyze", "-f", "absent.csv"], "", ["absent.csv", "No such file"]),
        (["analyze", "-f", os.devnull], "", ["empty"]),
        (["stream", "--strategy", "burn-in"], "", ["--threshold", "infinite"]),
        (["play", "-f", "shapes", "--target", "a"], "", ["named format"]),
        (["generate", "-e", "a+", "--all"], "", ["infinite"]),
        (["generate", "-e", "a", "--alphabet", "abc"], "", ["one character class"]),
        (["stream", "-e", "a", "--alphabet", "[^,]"], "", ["--alphabet"]),
        (["generate", *HEAVY], "", [HEAVY[1], "--budget"]),
        (["explain", *HEAVY], "", [HEAVY[1], "--budget"]),
        (["stream", *HEAVY, "--strategy", "burn-in"], "", [HEAVY[1], "--budget", "--threshold"]),
    ],
)
def test_bad_input_gets_one_message_and_status_2(arguments, stdin, parts):
    result = run(*arguments, stdin=stdin)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert [part for part in parts if part not in result.err] == []


@pytest.mark.parametrize(
    "arguments",
    [["generate", "-n", 1, "--all"], ["generate", "-n", -1], ["stream", "--threshold", 2]],
)
def test_bad_usage_has_status_2(arguments):
    result = run(*arguments, "-e", "a")
    assert (result.status, result.out) == (2, "")


def test_users_text_stays_text(tmp_path):
    path = tmp_path / "formats.json"
    path.write_text(json.dumps({"[red]\x1b[2J\nname": "[a-z]|\x1b", "other": "[a-z0-9]"}))
    for arguments, stdin in [(["explain"], "a"), (["generate", "-n", 99], "a"), (["explain"], "!")]:
        result = run(*arguments, "-", "-f", path, stdin=stdin)
        assert r"[red]\x1b[2J\nname" in result.out + result.err
        assert "\x1b" not in result.out + result.err
