"""The referee, its transcripts and the adversaries."""

import dataclasses
import json
import random

import pytest
from support import XY_PATTERNS, as_integers, brute_dimension, random_class

from unseen import (
    BurnIn,
    Catalogue,
    ClosureGenerator,
    Echo,
    FromHistory,
    Honest,
    IllegalExample,
    Integers,
    Mix,
    NaiveFilter,
    Regular,
    SafeGenerator,
    Scripted,
    Transcript,
    UnseenError,
    Witness,
    play,
)

AB = Catalogue({"A": Integers.at_least(10) | {1, 2, 3}, "B": Integers.at_most(-10) | {1, 2, 3}})


def reciting(outputs):
    return FromHistory(lambda examples: outputs[len(examples) - 1])


@pytest.mark.parametrize(
    ("generator", "outputs", "invalid", "mistakes", "distinct"),
    [
        (ClosureGenerator(AB), [2, 3, 10, 11, 12, 13], 4, [4, 5, 6], 6),
        (NaiveFilter(ClosureGenerator(AB)), [2, 3, 10, 11, 12, 13], 4, [4, 5, 6], 6),
        (BurnIn(ClosureGenerator(AB), 4), [1] * 6, 0, [], 1),
        (SafeGenerator(AB), [2, 3, 1, 1, 1, 1], 0, [], 3),
    ],
)
def test_why_ignoring_replays_is_not_enough(generator, outputs, invalid, mistakes, distinct):
    game = play(generator, Echo(AB["B"]), 6, threshold=AB.sample_complexity)
    assert (game.threshold, game.examples, game.outputs) == (4, [1, *outputs[:-1]], outputs)
    assert (game.mistakes, game.rounds[-1].distinct) == (mistakes, distinct)
    assert sum(not turn.valid for turn in game.rounds) == invalid


def test_the_naive_filter_shows_the_last_kept_example_again():
    histories = []
    generator = NaiveFilter(FromHistory(lambda xs: histories.append(list(xs)) or len(xs) * 10))
    for example in 1, 10, 2, 20, 30, 3:
        generator.step(example)
    assert histories[-1] == [1, 1, 2, 2, 2, 3]


@pytest.mark.parametrize("seed", range(100))
def test_the_referee_against_the_definitions(seed):
    rng = random.Random(seed)
    target, threshold = set(rng.sample(range(8), 5)), rng.randint(1, 5)
    examples, outputs = rng.choices(range(8), k=8), rng.choices(range(8), k=8)
    illegal = [t for t, x in enumerate(examples) if x not in target and x not in outputs[:t]]
    if illegal:
        with pytest.raises(IllegalExample, match=f"round {illegal[0] + 1}: "):
            play(reciting(outputs), Scripted(target, examples))
        examples = examples[: illegal[0]] or [min(target)]
    game = play(reciting(outputs), Scripted(target, examples), threshold=threshold)
    mistakes = []
    for t, (x, o) in enumerate(zip(examples, outputs, strict=False)):
        shown = set(examples[: t + 1])
        expected = x, x in outputs[:t], len(shown), o, o in target, o not in shown
        assert dataclasses.astuple(game.rounds[t]) == expected
        mistakes += [t + 1] * (len(shown) >= threshold and o not in target - shown)
    assert game.mistakes == mistakes
    assert Transcript.from_json(game.to_json()) == game


def test_the_generator_sees_legal_examples_and_nothing_else():
    calls = []

    class Spy:
        def step(self, *arguments, **options):
            calls.append((arguments, options))
            return 9

    spy = Spy()
    with pytest.raises(IllegalExample, match=r"round 2: the example 9 .* replay is not allowed"):
        play(spy, Scripted({1}, [1, 9]), replay=False)
    assert (calls, vars(spy)) == ([((1,), {})], {})


def test_an_adversary_cannot_forge_an_output():
    class Forger(Echo):
        def examples(self, outputs):
            yield 1
            outputs.append(99)
            yield 99

    with pytest.raises(IllegalExample):
        play(reciting([2, 3]), Forger({1, 2}))


def test_a_transcript_is_immutable():
    game = play(SafeGenerator(AB), Echo(AB["B"]), 3)
    for record, field in (game, "target"), (game.rounds[0], "valid"):
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(record, field, None)
    game.outputs.clear()
    assert game.outputs == [2, 3, 1]
    assert hash(game) == hash(play(SafeGenerator(AB), Echo(AB["B"]), 3))


def test_json_keeps_every_kind_of_item():
    items = ["1", 1, -(10**40), 0.5, None, ("a", (2, 3)), "\x1b\U0001f600\ud800"]
    game = play(reciting(items[::-1]), Scripted(items, items), threshold=10**5000)
    for source in game.to_json(), game.to_json().encode(), json.loads(game.to_json()):
        assert Transcript.from_json(source) == game
    with pytest.raises(UnseenError, match="no form in JSON"):
        play(reciting([b"x"]), Scripted({1}, [1])).to_json()


STORED = (
    '{"format": "unseen-transcript", "version": 1, "generator": "g", "adversary": "a", '
    '"target": "B", "threshold": "1", "rounds": [{"example": 1, "replay": false, "distinct": 1, '
    '"output": 2, "valid": false, "fresh": true}]}'
)


def test_a_stored_transcript_of_version_1_opens():
    game = Transcript.from_json(STORED)
    assert (game.target, game.examples, game.outputs, game.mistakes) == ("B", [1], [2], [1])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 99', "upgrade"),
        ("unseen-transcript", "other", "format"),
        ('"distinct": 1', '"distinct": 2', "round 1 is at odds"),
        ('"valid": false', '"valid": "no"', "round 1 is at odds"),
        ('"output": 2', '"output": {}', "cannot be an item"),
        ('"target": "B", ', "", "lacks the key 'target'"),
        ('"threshold": "1"', '"threshold": "0"', "positive"),
        ('"rounds": [', '"rounds": [3, ', "not a transcript"),
        ("}]}", "", "not a transcript"),
        (STORED, "[]", "each game"),
    ],
)
def test_a_damaged_transcript_is_refused(old, new, message):
    with pytest.raises(UnseenError, match=message):
        Transcript.from_json(STORED.replace(old, new))


def test_the_honest_adversary_never_replays():
    game = play(ClosureGenerator(AB), Honest(AB["B"]), 6, replay=False)
    assert game.examples == [1, 3, -10, -12, -14, -16]
    assert not any(turn.replay for turn in game.rounds)
    assert play(reciting([9] * 5), Honest(Integers({1, 2})), 5).examples == [1, 2, 1, 2, 1]


@pytest.mark.parametrize("rate", [0, 0.25, 0.8, 1])
def test_a_mix_replays_at_its_rate(rate):
    def game(seed):
        formats = Catalogue({"id": r"\d{9}"})
        return play(SafeGenerator(formats, seed), Mix(formats["id"], rate, seed), 1001)

    replays = sum(turn.replay for turn in game(0).rounds)
    assert replays / 1000 == pytest.approx(rate, abs=0.05 * (0 < rate < 1))
    assert game(0) == game(0) != game(1)


@pytest.mark.parametrize("seed", range(100))
def test_the_witness_beats_any_generator_below_the_sample_complexity(seed):
    rng = random.Random(seed)
    languages = random_class(rng, finite=seed % 2)
    dimension = brute_dimension(list(languages.values()))
    formats = Catalogue({name: as_integers(it) for name, it in languages.items()})
    if not dimension:
        with pytest.raises(UnseenError, match="no witness"):
            Witness(formats)
        return
    wild = FromHistory(lambda examples: rng.randrange(12))
    for generator in wild, SafeGenerator(formats), ClosureGenerator(formats):
        game = play(generator, Witness(formats), threshold=dimension, replay=False)
        target = languages[game.target]
        assert game.mistakes == [dimension] == [len(set(game.examples))]
        assert all(x in target for x in game.examples)
        assert game.outputs[-1] not in target or game.outputs[-1] in game.examples


@pytest.mark.parametrize(("guess", "target"), [("x1", "y"), ("y1", "x")])
def test_the_witness_names_the_target_that_the_guess_misses(guess, target):
    game = play(reciting(["a", "a", guess]), Witness(Catalogue(XY_PATTERNS)), threshold=3)
    assert (game.target, game.mistakes) == (target, [3])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Echo("B"), "a target is a language"),
        (lambda: Echo(Regular("(?!)")), "empty"),
        (lambda: Mix(AB["B"], 1.5), "from 0 to 1"),
        (lambda: Witness(Catalogue({"id": r"\d{9}"})), "1,000,000,000 items"),
        (lambda: play(SafeGenerator, Echo(AB["B"])), "call it"),
        (lambda: play(SafeGenerator(AB), Echo), "needs a target"),
        (lambda: play(SafeGenerator(AB), Echo(AB["B"]), 10**9), "at most"),
        (lambda: play(reciting([[1]]), Echo(AB["B"])), r"round 1: the output \[1\] is not hash"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(UnseenError, match=message):
        call()
