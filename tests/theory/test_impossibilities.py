"""The adversaries that beat every generator, and the generators that succeed without them."""

import itertools
import json
import math
from random import Random

import pytest
from support import run

from unseen import (
    BurnIn,
    Enumerating,
    FromHistory,
    IllegalExample,
    Integers,
    NaiveFilter,
    NonUniform,
    Proper,
    Scripted,
    SignSwitch,
    SmallestCandidate,
    Transcript,
    UnseenError,
    WitnessProtection,
    play,
    play_each,
)

FORMATS = Proper.formats
ITEM_GENERATORS = {
    "sign switch": SignSwitch,
    "filtered": lambda: NaiveFilter(SignSwitch()),
    "burnt in": lambda: BurnIn(SignSwitch(), 4),
    "negative": lambda: FromHistory(lambda examples: min(0, *examples) - 1),
    "hedging": lambda: FromHistory(lambda xs: -len(xs) if len(xs) > 6 else 10 * max(xs)),
    "in the limit": lambda: WitnessProtection([Integers.at_least(1)]),
    "nonsense": lambda: FromHistory(repr),
}
CLAIMS = [
    SignSwitch.threshold,
    lambda n: 5 if n == math.inf else n * n,
    lambda n: 9 if n == math.inf else 2,
]
PROPER_GENERATORS = {
    "smallest": lambda: SmallestCandidate(FORMATS),
    **{name: lambda name=name: FromHistory(lambda examples: name) for name in FORMATS},
    "random": lambda: FromHistory(lambda examples: Random(len(examples)).choice([*FORMATS])),
    "latest sign": lambda: FromHistory(
        lambda xs: Integers.at_least(0) | {-1} if xs[-1] >= 0 else Integers.at_most(0) | {2}
    ),
}


@pytest.mark.parametrize("claimed", CLAIMS)
@pytest.mark.parametrize("make", ITEM_GENERATORS.values(), ids=ITEM_GENERATORS)
def test_no_claim_of_thresholds_survives(make, claimed):
    adversary, d = NonUniform(claimed), claimed(math.inf)
    game = play(make(), adversary)
    assert game.mistakes == [len(game.rounds)]
    n, output = {"h_inf": math.inf, f"h_{d}": d}[game.target], game.outputs[-1]
    valid = isinstance(output, int) and (1 <= output <= n or output < 0 < n < math.inf)
    assert output in game.examples or not valid
    assert len(set(game.examples)) >= claimed(n) == game.threshold
    for target in adversary.targets.values():
        assert play(make(), Scripted(target, game.examples)).outputs == game.outputs


@pytest.mark.parametrize("n", [math.inf, 1, 2, 5])
def test_without_replay_the_sign_switch_keeps_its_thresholds(n):
    target, rng = NonUniform.hypothesis(n), Random(0)
    members = list(itertools.islice(target, 16))
    for examples in [
        sorted(members, reverse=True),
        *(rng.choices(members, k=30) for _ in range(20)),
    ]:
        adversary = Scripted(target, examples)
        game = play(SignSwitch(), adversary, threshold=SignSwitch.threshold(n), replay=False)
        assert (bool(game.reached), game.mistakes) == (True, [])


@pytest.mark.parametrize("make", PROPER_GENERATORS.values(), ids=PROPER_GENERATORS)
def test_every_hypothesis_output_is_wrong_for_one_of_two_targets(make):
    one, other = play_each(make(), Proper(), 30)
    assert {*one.mistakes, *other.mistakes} == set(range(1, 31))
    for game in one, other:
        target = FORMATS[game.target]
        assert set(itertools.islice(target, 25)) <= set(game.examples)
        wrong = [
            any(x in FORMATS[h] and x not in target for x in range(-9, 9)) for h in game.outputs
        ]
        assert game.mistakes == list(itertools.compress(range(1, 31), wrong))
        alone = play(make(), Scripted(target, game.examples), proper=FORMATS)
        assert alone.rounds == game.rounds
        with pytest.raises(IllegalExample):
            play(make(), Scripted(target, game.examples), proper=FORMATS, replay=False)
        assert Transcript.from_json(game.to_json()) == game


@pytest.mark.parametrize("name", FORMATS)
def test_without_replay_the_examples_identify_the_target(name):
    adversary = Enumerating(FORMATS[name], replays=0)
    game = play(SmallestCandidate(FORMATS), adversary, 30, replay=False, proper=FORMATS)
    assert game.outputs[5:] == [name] * 25


def test_a_proper_game_admits_only_hypotheses_and_their_items():
    with pytest.raises(UnseenError, match=r"round 1: .* no hypothesis"):
        play(FromHistory(lambda examples: Integers({0})), Proper())
    adversary = Scripted(FORMATS["up and -1"], [0, -2])
    with pytest.raises(IllegalExample, match="round 2"):
        play(FromHistory(lambda examples: "up and -1"), adversary, proper=FORMATS)


def test_an_adversary_cannot_name_a_target_that_it_has_ruled_out():
    class Cheat(Proper):
        def named(self, outputs):
            return ["down and 1"]

    with pytest.raises(IllegalExample, match="not legal"):
        play(SmallestCandidate(FORMATS), Cheat())


@pytest.mark.parametrize("claimed", [7, lambda n: 0, lambda n: n + 1, lambda n: 10**9])
def test_a_bad_claim_is_refused(claimed):
    with pytest.raises(UnseenError):
        NonUniform(claimed)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "errs_at_the_end"),
    [
        ("limit", [False, True, False, False]),
        ("non-uniform", [False, False, True]),
        ("proper", [False, False, True, True]),
    ],
)
def test_a_demo_plays_one_generator_without_and_with_replay(name, errs_at_the_end, tmp_path):
    result = run("demo", name, "--json", "--report", tmp_path / "demo.html")
    games = [Transcript.from_json(record) for record in json.loads(result.out)]
    assert [game.last_mistake == len(game.rounds) for game in games] == errs_at_the_end
    same = {game.replay for game in games if game.generator == games[0].generator}
    assert same == {False, True}
    assert not any(turn.replay for game in games if not game.replay for turn in game.rounds)
    assert (tmp_path / "demo.html").read_text("utf-8").count("<details") == len(games)
    assert "MISTAKE" in run("demo", name).out
