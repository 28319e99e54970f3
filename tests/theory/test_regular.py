import copy
import json
import math
import pickle
import re
import sys

import pytest
from support import SHARED, fits, needs_shared, strings, take

from unseen import BudgetExceeded, PatternError, Regular, UnseenError, UnsupportedPattern

DEFAULT_ALPHABET_SIZE = 0x110000 - 2048 - 65 - 2  # surrogates, controls, U+2028 and U+2029


@needs_shared
def test_the_cases_that_other_tools_get_wrong():
    cases = list(map(json.loads, (SHARED / "cases" / "patterns.jsonl").read_text().splitlines()))
    refused = []
    for case in cases:
        try:
            language = Regular(case["pattern"], alphabet="[ -~]")
        except UnsupportedPattern:
            refused.append(case)
            continue
        size = case["size_over_printable_ascii"]
        assert language.size == (math.inf if size == "infinite" else int(size)), case["id"]
        assert all(text in language for text in case["members"]), case["id"]
        assert not any(text in language for text in case["non_members"]), case["id"]
        values = take(language, 200)
        assert len(set(values)) == min(200, language.size), case["id"]
        assert all(fits(case["pattern"], value) for value in values), case["id"]
    assert len(cases) > len(refused)
    assert all(case.get("may_refuse") for case in refused)


@pytest.mark.parametrize(
    ("pattern", "alphabet", "size"),
    [
        (".", None, DEFAULT_ALPHABET_SIZE),
        ("[^a]{2}", None, (DEFAULT_ALPHABET_SIZE - 1) ** 2),
        (".", "[ -~]", 95),
        (r"\s", None, 1),
        (r"\w", None, 63),
        (r"\t", None, 0),
        ("(?s).", r"[\s\S]", 0x110000 - 2048),
        ("[\u4e00-\u9fff]{1,2}", None, 20992 + 20992**2),
        (r"(?x) \d {2}  # two digits", None, 100),
        ("a{3,1000000000}", None, 999_999_998),
        ("[ab]*a[ab]{30}", None, math.inf),
        ("a*b(?!.)(?=c)", None, 0),
        ("(?=.{3}$)a*b*", None, 4),
        ("(a{2}){1,2}", None, 2),
        ("(a{2,3}){0,2}", None, 6),
    ],
)
def test_size(pattern, alphabet, size):
    assert Regular(pattern, alphabet).size == size


def test_sizes_outgrow_floats():
    assert Regular(".{1,4096}", "[ -~]").size == sum(95**length for length in range(1, 4097))
    assert Regular(r"x\d{400}|y+").size == math.inf


@pytest.mark.slow
@pytest.mark.parametrize(
    "pattern",
    [
        "(?i)k",
        "(?i)[^k-s]",
        "(?i)[Z-a]",
        "(?i)[\u00e9k]",
        "(?i)[\u0100-\U0010ffff]",
        r"(?u:\w)",
        r"(?u:[^\d\s])",
        "(?iu:k)",
        "(?iu:[^s])",
        r"(?u:(?a:\w))",
        r"(?u:\b).",
    ],
)
def test_case_and_unicode_flags_follow_re(pattern):
    language = Regular(pattern, r"[\s\S]")
    scalars = map(chr, [*range(0xD800), *range(0xE000, sys.maxunicode + 1)])
    expected = list(filter(re.compile(pattern, re.ASCII).fullmatch, scalars))
    assert language.size == len(expected)
    assert take(language, 3000) == expected[:3000]
    assert Regular(language.pattern, r"[\s\S]") == language


@pytest.mark.parametrize(
    ("pattern", "construct"),
    [
        (r"(a)\1", "backreference"),
        ("(?P<x>a)(?P=x)", "backreference"),
        ("(a)?(?(1)b|c)", "conditional"),
        ("a(?<=a)", "lookbehind"),
        ("a(?<!b)", "lookbehind"),
        ("(?>a*)b", "atomic group"),
        ("a*+b", "possessive repeat"),
        ("(a" * 300 + ")*b" * 300, "nesting"),
        ("(" * 5000 + ")" * 5000, "nesting"),
        ("((a{4000000000}b){4000000000})", "length past"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_exact_is_refused_by_name(pattern, construct):
    with pytest.raises(UnsupportedPattern, match=construct):
        Regular(pattern)


@pytest.mark.parametrize("pattern", ["(", "[b-a]", r"\p{L}", "a**", "(?u)a", "a{99999999999}", 7])
def test_a_bad_pattern_is_an_error(pattern):
    with pytest.raises(PatternError) as caught:
        Regular(pattern)
    assert not isinstance(caught.value, UnsupportedPattern)


@pytest.mark.parametrize("alphabet", ["", "abc", "[a-z]+", "[", r"[^\s\S]"])
def test_an_alphabet_is_one_class(alphabet):
    with pytest.raises(PatternError, match="one character class"):
        Regular("a", alphabet)


def test_the_deepest_nesting_allowed_can_be_used():
    language = Regular("(?:a" * 58 + ")?b" * 58)
    assert language.size == 59
    assert "a" * 58 + "b" * 58 in language
    assert Regular(language.pattern) == language


@pytest.mark.parametrize(
    ("language", "pattern"),
    [
        (Regular(r"^\d+$") & Regular(r"^\w{7}$"), r"\d{7}"),
        (Regular(r"[0-9]\d\d\d\d\d\d"), r"\d{7}"),
        (Regular(r"[A-Z]{3}-\d+") & Regular(r"ORD.{7}"), r"ORD-\d{6}"),
        (Regular(r"\d{1,4}") - Regular(r"0.*"), r"[1-9]\d{0,3}"),
        (Regular("north|south|east|west") - Regular("e.*"), "north|south|west"),
        (Regular(".+") - Regular(".*:.*"), "[^:]+"),
        (Regular("a|a*"), "a*"),
        (Regular("a") & Regular("b"), "(?!)"),
        (Regular(""), ""),
        (Regular(".{1,4096}"), ".{1,4096}"),
        (Regular("[ab]*a[ab]{30}", budget=100_000), "[ab]*a[ab]{30}"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_patterns_are_written_as_a_person_would(language, pattern):
    assert language.pattern == pattern


@pytest.mark.slow
def test_special_characters_are_written_as_themselves():
    specials = r"\.^$*+?{}[]()|-&~ #" + "\u00a0\u200b"
    for text in strings(specials, 2)[1:]:
        for source in re.escape(text), f"[{re.escape(text)}]{{60}}":
            language = Regular(source)
            assert fits(language.pattern, next(iter(language)))
            assert Regular(language.pattern) == language


def test_languages_over_different_alphabets_combine_as_sets():
    joined = Regular(".", "[ab]") | Regular(".", "[bc]")
    assert list(joined) == ["a", "b", "c"]
    assert Regular(".", "[ab]") == Regular("a|b")
    assert len({Regular(".", "[ab]"), Regular("a|b"), Regular("a|c")}) == 2


def test_a_language_is_a_value():
    language = Regular(".{2}", "[ -~]") - Regular("a.")
    assert pickle.loads(pickle.dumps(language)) == copy.deepcopy(language) == language
    assert eval(repr(language)) == language
    assert language != "anything else"
    assert 12 not in language
    with pytest.raises(TypeError):
        len(language)


def test_matching_does_not_backtrack():
    assert "a" * 10_000 not in Regular("(a+)+b")
    assert "a" * 10_000 + "b" in Regular("(a|aa)+(a*)*b")


def test_a_long_literal_does_not_exhaust_the_stack():
    text = "abc" * 2000
    language = Regular(f"({text})?" + "x?y?" * 20)
    assert text + "y" in language
    assert list(Regular(text)) == [text]
    assert fits(Regular(text).pattern, text)


@pytest.mark.parametrize(
    "pattern", [r"^\w{3,15}[-_]\w[\w.-]{3,128}$", ".{1,100000}", "[ab]*a[ab]{30}", "(a{20})+"]
)
def test_drawing_needs_only_part_of_an_automaton(pattern):
    values = take(Regular(pattern).sample(0), 20)
    assert len(set(values)) == 20
    assert all(fits(pattern, value) for value in values)


@pytest.mark.parametrize(
    "question",
    [
        lambda language: language.size,
        lambda language: language <= Regular("[ab]{0,70}[ab]", budget=1),
        lambda language: take(language, 1),
        lambda language: take(language.sample(0), 1),
        lambda language: "ab" * 35 in language,
    ],
)
def test_every_question_has_a_budget(question):
    language = Regular("[ab]{0,40}a[ab]{30}", budget=2000)
    with pytest.raises(BudgetExceeded, match=r"\[ab\]\{0,40\}.*2,000 steps.*--budget"):
        question(language)


def test_a_larger_budget_lifts_a_refusal():
    pattern = "[ab]{0,8}a[ab]{6}"
    with pytest.raises(BudgetExceeded):
        _ = Regular(pattern, budget=2000).size
    assert Regular(pattern).size == sum(fits(pattern, text) for text in strings("ab", 15))
    with pytest.raises(UnseenError, match="positive integer"):
        Regular(pattern, budget=0)


def test_a_nested_count_stays_cheap_on_a_long_string():
    language = Regular(r"(\w+/?){3,1016}", budget=100_000)
    assert "ab/" * 1000 in language
    assert "a/" * 1016 in language
    assert "a/" * 1017 not in language


@pytest.mark.parametrize(
    "pattern", [r"(a+b?){3,9}", r"(a+b?a?){8,10}b", r"((a{1,2}b?){2,4}a){2,5}"]
)
def test_nested_counts_mean_what_re_says(pattern):
    expected = [text for text in strings("ab", 11) if fits(pattern, text)]
    assert list(Regular(pattern) & Regular(".{0,11}")) == expected
    assert list(filter(Regular(pattern).__contains__, strings("ab", 11))) == expected
