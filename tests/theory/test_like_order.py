"""The `like` order."""

import itertools
import re
from collections import Counter

import pytest
from support import fits, take

from unseen import Regular, UnseenError


def shape(text):
    return re.sub("[a-z]", "a", re.sub("[A-Z]", "A", re.sub("[0-9]", "0", text)))


def test_every_value_comes_once_down_to_the_last():
    values = list(Regular(r"\d{5}").sample(3, like=["12345"]))
    assert values != sorted(values)
    assert sorted(values) == [f"{number:05}" for number in range(100_000)]


def test_tiers_come_in_order():
    language = Regular("[01Ab\u00e9]{1,5}")
    examples = ["A0", "1b"]

    def tier(text):
        if shape(text) in map(shape, examples):
            return 0, 0
        if fits("[A01][01b]", text):
            return 1, 0
        return 2 if text.isascii() else 3, abs(len(text) - 2)

    tiers = [tier(text) for text in language.sample(0, like=examples)]
    assert len(tiers) == sum(5**length for length in range(1, 6))
    assert tiers == sorted(tiers)
    assert len(set(tiers)) == 10


def test_other_characters_are_each_their_own_kind():
    values = take(Regular(".+").sample(0, like=["\u00e9-7/x"]), 260)
    assert len(set(values)) == 260
    assert all(fits(r"\u00e9-\d/[a-z]", value) for value in values)


def test_lengths_are_as_frequent_as_among_the_examples():
    examples = ["1000000", "2000000", "3000000", "400000000"]
    lengths = Counter(map(len, take(Regular(r"\d+").sample(0, like=examples), 4000)))
    assert set(lengths) == {7, 9}
    assert 900 < lengths[9] < 1100


def test_many_shapes_of_one_length_are_mixed():
    examples = ["".join(chars) + "-" for chars in itertools.product("a1", repeat=6)][:40]
    values = take(Regular(".+").sample(0, like=examples), 500)
    assert all(fits(r"[a-z\d]{6}-", value) for value in values)
    assert not set(map(shape, values)) <= set(map(shape, examples))


def test_draws_are_uniform_over_values_not_over_branches():
    language = Regular("1[0-8]|20|30|40")
    firsts = Counter(tuple(take(language.sample(seed), 2)) for seed in range(4000))
    expected = 4000 / (12 * 11)
    assert len(firsts) == 12 * 11
    # Chi-squared with 131 degrees of freedom is below 187 in 999 cases of 1,000.
    assert sum((count - expected) ** 2 / expected for count in firsts.values()) < 187


def test_draws_are_uniform_past_machine_integers():
    values = take(Regular("[0-9a-f]{64}").sample(0), 1600)
    for position in 0, 31, 63:
        counts = Counter(value[position] for value in values)
        assert len(counts) == 16
        assert 60 < min(counts.values()) <= max(counts.values()) < 140


def test_the_seed_and_the_language_decide_the_order():
    def draw(pattern, seed):
        return tuple(take(Regular(pattern).sample(seed), 5))

    assert draw(r"\d{9}", 0) == draw("[0-4][0-9]{8}|[5-9][0-9]{8}", 0)
    assert len({draw(r"\d{9}", seed) for seed in (0, 1, -1, None, None)}) == 5


def test_the_rest_is_reached_when_the_printable_part_only_seems_endless():
    language = Regular("a*b|\u00e9+|c") & Regular("a*c|\u00e9+")
    assert take(language.sample(0), 3) == ["c", "\u00e9", "\u00e9\u00e9"]


def test_a_budget_that_can_count_a_language_can_draw_all_of_it():
    words = {f"{number * 7919 % 100_000:05}" for number in range(1, 400)}
    language = Regular("|".join(words), budget=150_000)
    assert language.size == len(words)
    assert set(language.sample(0, like=["12345"])) == words


def test_one_string_is_not_a_list_of_examples():
    with pytest.raises(UnseenError, match="list"):
        Regular("a").sample(0, like="abc")
