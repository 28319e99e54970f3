"""Random patterns against `re`, by brute force over a small alphabet."""

import math
import random
import re

import pytest
from support import COUNTS, fits, random_pattern, strings, take, trials

from unseen import Regular

LETTERS = "abB-\n"
ALPHABET = r"[abB\-\n]"
LONGEST = 4
STRINGS = strings(LETTERS, LONGEST)
SHORT = Regular(f"(?s).{{0,{LONGEST}}}", ALPHABET)


def accepted(pattern):
    return list(filter(re.compile(pattern, re.ASCII).fullmatch, STRINGS))


def check(language, expected):
    """Membership, order, size, sampling and the pattern written back."""
    assert [text for text in STRINGS if text in language] == expected
    first = take(language, len(expected) + 1)
    assert first[: len(expected)] == expected
    assert all(len(text) > LONGEST for text in first[len(expected) :])
    assert bool(language) == bool(first)
    assert (language & SHORT).size == len(expected)
    assert sorted((language & SHORT).sample(0, like=expected[::7])) == sorted(expected)
    assert accepted(language.pattern) == expected
    again = Regular(language.pattern, ALPHABET)
    assert again == language
    assert hash(again) == hash(language)


@pytest.mark.parametrize("seed", trials(150, 400))
def test_a_pattern_means_what_re_says(seed):
    pattern = random_pattern(random.Random(seed))
    language = Regular(pattern, ALPHABET)
    check(language, accepted(pattern))
    assert all(fits(pattern, text) for text in take(language.sample(seed), 10))


@pytest.mark.parametrize("seed", trials(50, 120))
def test_operators_are_those_of_sets(seed):
    rng = random.Random(f"operators {seed}")
    patterns = [random_pattern(rng, 3) + rng.choice(["", ".*", "[ab]?"]) for _ in range(3)]
    a, b, c = (Regular(pattern, ALPHABET) for pattern in patterns)
    x, y, z = (set(accepted(pattern)) for pattern in patterns)
    for language, members in [
        (a & b, x & y),
        (a - b, x - y),
        ((a | b) - (c - a), (x | y) - (z - x)),
    ]:
        check(language, [text for text in STRINGS if text in members])
    a, b = a & SHORT, b & SHORT
    assert (a <= b, a < b, a == b, a >= b, a > b) == (x <= y, x < y, x == y, x >= y, x > y)


@pytest.mark.parametrize("seed", range(150))
def test_size_is_finite_exactly_when_the_strings_end(seed):
    rng = random.Random(f"size {seed}")
    pattern = random_pattern(rng, 3) if seed % 2 else random_pattern(rng, 3, COUNTS)
    language = Regular(pattern, "[ab]")
    # The least string past 54 characters, which no bounded pattern of this depth reaches.
    long = take(language & Regular(".{55,}", "[ab]"), 1)
    assert (language.size == math.inf) == bool(long)
    assert all(fits(pattern, text) for text in long)
    if not language & Regular(".{10,}", "[ab]"):
        assert language.size == sum(fits(pattern, text) for text in strings("ab", 9))
