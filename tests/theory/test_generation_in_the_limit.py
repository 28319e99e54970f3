"""Kleinberg-Mullainathan and Witness Protection."""

import itertools
from collections import Counter
from functools import reduce
from random import Random

import pytest

from benchmarks.judges.transcriptions import PlainKleinbergMullainathan, PlainWitnessProtection
from unseen import (
    BudgetExceeded,
    Catalogue,
    Enumerating,
    FromHistory,
    Integers,
    KleinbergMullainathan,
    UnseenError,
    WitnessProtection,
    play,
)

BOTH = pytest.mark.parametrize("make", [KleinbergMullainathan, WitnessProtection])
POSITIVE = Integers.at_least(1)
EVENS_OR_ODDS = [Integers.at_least(2, step=2), Integers.at_least(3, step=2) | {2}]


def multiples(i):
    return lambda x: x % i == 0


@pytest.mark.parametrize(
    ("make", "hypotheses", "examples", "outputs"),
    [
        (KleinbergMullainathan, EVENS_OR_ODDS, [2, 4, 3, 2, 5, 2], [4, 6, 2, 2, 2, 2]),
        (WitnessProtection, EVENS_OR_ODDS, [2, 4, 3, 5, 7, 9], [4, 6, 5, 7, 9, 11]),
        (
            WitnessProtection,
            [POSITIVE - {5}, POSITIVE, Integers.at_least(4)],
            [1, 4, 5, 3, 6, 7],
            [2, 3, 6, 7, 8, 9],
        ),
    ],
)
def test_the_worked_examples(make, hypotheses, examples, outputs):
    named = Catalogue(dict(zip("abc", hypotheses, strict=False)))
    predicates = [language.__contains__ for language in hypotheses]
    for given in hypotheses, predicates, iter(hypotheses), named:
        assert list(map(make(given).step, examples)) == outputs


def eventually_periodic(rng, density=0.6):
    start, period = rng.randint(3, 8), rng.randint(1, 4)
    head = Integers({x for x in range(1, start) if rng.random() < density})
    offsets = rng.sample(range(period), rng.randint(1, period))
    return reduce(
        Integers.__or__, (Integers.at_least(start + k, step=period) for k in offsets), head
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "plain"),
    [
        (KleinbergMullainathan, PlainKleinbergMullainathan),
        (WitnessProtection, PlainWitnessProtection),
    ],
)
@pytest.mark.parametrize("chunk", range(4))
def test_outputs_are_those_of_the_steps_and_no_question_is_asked_twice(make, plain, chunk):
    for seed in range(60):
        rng, asked = Random(f"{chunk} {seed}"), Counter()
        languages = [eventually_periodic(rng, 0.85) for _ in range(rng.randint(1, 14))]
        sets = [frozenset(itertools.islice(language, 400)) for language in languages]

        def counting(i, asked=asked, sets=sets):
            return lambda x: asked.update([(i, x)]) or x in sets[i]

        generator = make(map(counting, range(len(sets))))
        reference = plain(lambda i, sets=sets: sets[i - 1].__contains__, len(sets))
        members, outputs = sorted(rng.choice(sets))[: rng.choice([3, 25])], []
        for _ in range(25):
            # Now and then the example is not even legal, which leaves rounds with no active index.
            pools = [members] * 12 + [outputs or members] * 7 + [range(1, 40)]
            example = rng.choice(rng.choice(pools))
            outputs.append(generator.step(example))
            assert outputs[-1] == reference.step(example), seed
        assert (max(asked.values()), asked.total()) == (1, generator.queries)


def late_mistakes(make, replays):
    """On how many of 300 classes of six there is a mistake after round 60 of 80."""
    count = 0
    for seed in range(300):
        rng = Random(seed)
        languages = [eventually_periodic(rng) for _ in range(6)]
        game = play(make(languages), Enumerating(rng.choice(languages), replays, seed), 80)
        assert all(turn.replay for turn in game.rounds[1::2]) or not replays
        count += (game.last_mistake or 0) > 60
    return count


def test_with_replay_only_witness_protection_stops_making_mistakes():
    assert late_mistakes(WitnessProtection, replays=1) == 0
    assert late_mistakes(KleinbergMullainathan, replays=1) >= 30


@BOTH
def test_without_replay_both_stop(make):
    assert late_mistakes(make, replays=0) == 0


def test_an_endless_class():
    adversary = Enumerating(Integers.at_least(12, step=12), seed=0)
    game = play(WitnessProtection(multiples), adversary, 400)
    assert game.last_mistake == 11  # L_12 is first considered in round 12
    assert game.outputs[:60] == play(PlainWitnessProtection(multiples), adversary, 60).outputs
    assert play(KleinbergMullainathan(multiples), adversary, 400).last_mistake == 400
    endless = map(multiples, itertools.count(1))
    assert play(WitnessProtection(endless), adversary, 400) == game


def test_the_adversary_shows_the_whole_target_even_what_was_output():
    game = play(FromHistory(lambda examples: max(examples) + 1), Enumerating(POSITIVE, 2), 9)
    assert game.examples == [1, 2, 3, 2, 4, 5, 3, 6, 7]
    assert game.last_mistake is None


@BOTH
@pytest.mark.parametrize("item", [0, -3, 2.0, "2", True, None])
def test_an_item_that_is_no_positive_integer_is_refused(make, item):
    with pytest.raises(UnseenError, match="positive integers"):
        make(EVENS_OR_ODDS).step(item)


@BOTH
def test_a_huge_example_is_refused_at_once_and_leaves_no_trace(make):
    generator = make(EVENS_OR_ODDS)
    with pytest.raises(BudgetExceeded, match=r"too large.*budget="):
        generator.step(10**5000)
    assert (generator.queries, generator.step(2)) == (0, 4)


@BOTH
def test_a_finite_language_ends_in_an_error(make):
    with pytest.raises(BudgetExceeded, match=r"L_1 .* may be finite"):
        make([Integers({7})], budget=10_000).step(7)


@BOTH
@pytest.mark.parametrize("hypotheses", [[], "evens", 7, [7], POSITIVE, lambda x: x % 2 == 0])
def test_what_is_no_list_of_languages_is_refused(make, hypotheses):
    with pytest.raises(UnseenError, match="language"):
        make(hypotheses).step(2)
