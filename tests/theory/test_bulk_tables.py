"""The bulk tables, against a plain reference that takes one character at a time."""

import itertools
import math
from collections import Counter
from random import Random

import numpy as np
import pytest
from support import fits, random_pattern, strings, take

from unseen import Catalogue, Regular
from unseen.theory.languages.regular.automata import matching
from unseen.theory.languages.regular.sampling import draws
from unseen.theory.languages.regular.sampling.bulk import MAX_RANKS, RankTable


def unrank(node, rank):
    text = ""
    while node.branches:
        for start, stop, rest in node.branches:
            offset, remainder = divmod(rank, rest.size)
            if offset < stop - start:
                text, node, rank = text + chr(start + offset), rest, remainder
                break
            rank -= (stop - start) * rest.size
    return text


@pytest.mark.parametrize("alphabet", ["[ab-]", "[ -~]", r"[\0-\xff]", r"[\s\S]"])
def test_tables_agree_with_the_reference(alphabet):
    rng, compared = Random(alphabet), 0
    for _ in range(60):
        pattern = random_pattern(rng)
        language = Regular(pattern, alphabet)
        for _, [part] in take(language._ranking().shortlex(language._term), 3):
            if part.size <= MAX_RANKS:
                ranks = [0, part.size - 1, *(rng.randrange(part.size) for _ in range(20))]
                values = RankTable([part]).at(np.array(ranks))
                assert values == [unrank(part, rank) for rank in ranks], pattern
                assert all(fits(pattern, value) for value in values), pattern
                compared += 1
    assert compared > 50


def test_shortlex_goes_on_past_machine_integers():
    expected = (f"{number:064x}" for number in range(5000))
    assert take(Regular("[0-9a-f]{64}"), 5000) == list(expected)


@pytest.mark.parametrize("size", [1, 2, 4096, 4097, 8193, 65_536])
def test_a_shuffle_is_a_permutation_at_every_size(size):
    language = Regular(f"[\U00010000-{chr(0x10000 + size - 1)}]")
    assert sorted(map(ord, language.sample(size))) == list(range(0x10000, 0x10000 + size))


def test_neighbouring_draws_are_unrelated():
    values = take(Regular(r"\d{7}").sample(0), 20_001)
    for position in 0, 3, 6:
        pairs = Counter((a[position], b[position]) for a, b in itertools.pairwise(values))
        # Chi-squared with 99 degrees of freedom is below 149 in 999 cases of 1,000.
        assert sum((count - 200) ** 2 / 200 for count in pairs.values()) < 149


def test_unequal_branches_keep_their_odds_past_machine_integers():
    values = take(Regular(r"a\d{30}|b[0-2]\d{29}").sample(0), 13_000)
    assert math.isclose(sum(value[0] == "b" for value in values), 3000, abs_tol=200)


def test_a_longer_run_begins_as_a_shorter_one():
    language = Regular(r"\w+")
    like = ["ab1", "Q", "x" * 40]
    assert take(language.sample(5, like), 3000)[:70] == take(language.sample(5, like), 70)


@pytest.mark.parametrize("seed", [None, 0])
def test_an_order_resumes_near_its_bookmarks_and_loses_nothing(seed):
    language, bookmarks = Regular(r"\d{4}|[a-z]{3}"), {}
    first = take(language.resume(bookmarks, seed, ["1234", "abc"]), 6000)
    rest = list(language.resume(bookmarks, seed, ["1234", "abc"]))
    assert len(set(first + rest)) == language.size
    assert len(set(first) & set(rest)) < 1000


def test_matching_is_right_when_its_cache_overflows(monkeypatch):
    monkeypatch.setattr(matching, "MAX_TRANSITIONS", 5)
    rng, pattern = Random(0), "[ab]*a[ab]{6}"
    language = Regular(pattern)
    for text in ("".join(rng.choices("ab", k=30)) for _ in range(200)):
        assert (text in language) == fits(pattern, text)


@pytest.mark.parametrize("seed", range(12))
def test_many_strings_at_once_get_the_verdicts_of_re(seed):
    rng = Random(seed)
    pattern = "[ab]*a[ab]{12}" if seed == 0 else f"(?:{random_pattern(rng, 3)})|[ab-]*"
    letters, lengths = ("ab", [30]) if seed == 0 else ("aaabb-B\u4e00", [0, 1, 2, 3, 5, 6])
    texts = ["".join(rng.choices(letters, k=rng.choice(lengths))) for _ in range(5000)]
    texts[7:9] = "b" * 9, "b" * 8 + "!"
    assert Regular(pattern).lacking(texts) == [text for text in texts if not fits(pattern, text)]


def test_one_stray_among_many_examples_is_found_wherever_it_stands():
    formats = Catalogue({"five": r"\d{5}", "digits": r"\d+", "any": ".*"})
    numbers = [f"{number:05}" for number in range(30_000)]
    for at in 0, 2, 40, 2400, 18_000, 30_000:
        examples = [*numbers[:at], "7" * 3000, *numbers[at:]]
        assert formats.candidates(examples) == ["digits", "any"]
        assert formats.candidates([*examples, "N/A"], tolerance=1) == ["digits", "any"]


@pytest.mark.parametrize("seed", range(15))
def test_many_formats_taken_one_at_a_time_give_their_intersection(seed):
    rng = Random(seed)
    patterns = [
        f"(?!{''.join(rng.choices('ab-.', k=4))}).{{1,{rng.randint(5, 9)}}}" for _ in range(9)
    ]
    patterns += [
        f"[ab-]{{{rng.randrange(3)}}}{rng.choice(['.*', '[abB-]+', '.+[^B]'])}" for _ in range(9)
    ]
    patterns += [f"(?:{random_pattern(rng, 3)})|.{{0,2}}[ab].*" for _ in range(3)]
    closure = Catalogue({one: one for one in patterns}, alphabet="[abB-]").closure([])
    closure &= Regular(".{0,5}")
    expected = [text for text in strings("abB-", 5) if all(fits(one, text) for one in patterns)]
    assert list(closure) == expected != []
    assert sorted(closure.sample(seed, expected[-3:])) == sorted(expected)


@pytest.mark.parametrize(
    "pattern", [".{50,99}", "a{0,70}b.{0,70}", r"(?=.*b)[ab]{40,60}$", r".*\ba{3,}.+"]
)
def test_long_strings_read_in_stretches_get_the_verdicts_of_re(pattern):
    rng, language = Random(0), Regular(pattern)
    texts = [
        "".join(rng.choices(["a"] * 60 + ["ab", "ab", " "], k=rng.randrange(40, 130)))
        for _ in range(300)
    ]
    verdicts = [fits(pattern, text) for text in texts]
    assert [text in language for text in texts] == verdicts
    assert set(verdicts) == {True, False}


def test_independent_draws_never_repeat(monkeypatch):
    monkeypatch.setattr(draws, "MAX_RANKS", 1000)  # so that collisions are common
    values = take(Regular(r"\d{5}").sample(0), 40_000)
    assert len(set(values)) == 40_000
