"""The last two separations, and what the bench offers a researcher."""

import json
import random
from itertools import islice

import pytest
from support import XY_PATTERNS, run, take

import unseen
from unseen import (
    ABSTAIN,
    Catalogue,
    Claim,
    Counterexample,
    Echo,
    Enumerating,
    FromHistory,
    IllegalExample,
    Indexed,
    Integers,
    KleinbergMullainathan,
    MarkerSwitch,
    Noisy,
    Proper,
    Queries,
    Regular,
    SafeGenerator,
    Scripted,
    SmallestCandidate,
    Transcript,
    Uncountable,
    UnseenError,
    WitnessProtection,
    check,
    play,
    play_each,
)

XY = Catalogue(XY_PATTERNS)


def reciting(outputs):
    return FromHistory(lambda examples: outputs[len(examples) - 1])


def test_burn_in_wins_where_real_examples_keep_coming():
    records = json.loads(run("demo", "burn-in", "--json").out)
    games = {(one["generator"], one["adversary"]): Transcript.from_json(one) for one in records}
    poisoned, saved = games["closure", "Enumerating"], games["burn-in", "Enumerating"]
    assert poisoned.mistakes == list(range(poisoned.reached, 15))
    assert saved.reached == 7
    assert all(turn.correct for turn in saved.rounds[6:])
    assert any(turn.replay for turn in saved.rounds[6:])


def test_the_worked_games_on_the_uncountable_class():
    [game] = play_each(MarkerSwitch(), Uncountable(), 5)
    assert (game.examples, game.outputs) == (["m1", "m2", 1, 3, 4], ["m2", "m3", -4, -6, -7])
    assert "Phase 1 has not ended" in game.verdict
    [game] = play_each(reciting(["m2", "m3", 2, 4, 4, 6]), Uncountable(), 6)
    assert (game.examples, game.target) == (["m1", "m2", 1, 3, 0, 5], "Down(2, S)")
    assert "2 phases ended, the latest with 4 and 6" in game.verdict
    [game] = play_each(FromHistory(lambda examples: 7), Uncountable(), 4)
    assert (game.target, game.mistakes) == ("All", [1, 2, 3, 4])


@pytest.mark.parametrize("seed", range(60))
def test_any_generator_errs_in_every_round_of_an_open_phase_or_once_for_each_that_ended(seed):
    rng = random.Random(seed)
    choices = [*range(-9, 60), *(f"m{number}" for number in range(1, 9)), "other", ABSTAIN]
    outputs = [rng.choice(choices) for _ in range(rng.randint(1, 40))]
    for game in play_each(reciting(outputs), Uncountable(), len(outputs)):
        shown = {one for one in game.examples if isinstance(one, int)}
        markers = len({*game.examples} - shown)
        if game.target.startswith("Down"):
            skipped = {one for one in outputs if isinstance(one, int) and one > markers} - shown
            assert markers not in shown
            assert skipped
            assert {at for at, one in enumerate(outputs, 1) if one in skipped} <= {*game.mistakes}
        elif game.target.startswith("Up"):
            assert len(outputs) in game.mistakes + game.abstentions
        assert Transcript.from_json(game.to_json()) == game


@pytest.mark.parametrize(
    "target", [Uncountable.all, Uncountable.up(3, {-7, 0}, 20), Uncountable.down(2, {9, 40})]
)
def test_without_replay_the_marker_switch_is_right_in_the_end(target):
    game = play(MarkerSwitch(), Enumerating(target, replays=0), 150, replay=False)
    assert (game.last_mistake or 0) < 10


def test_the_side_conditions_are_checked():
    with pytest.raises(UnseenError, match="b < j"):
        Uncountable.up(3, (), 3)
    with pytest.raises(UnseenError, match="not in A"):
        Uncountable.down(3, {3})


def test_the_worked_game_of_queries():
    adversary = Queries()

    def generator(examples):
        if len(examples) == 2:
            assert adversary.proper.holds(2, 5)
        return [1, 2, 1, 1][len(examples) - 1]

    for _ in range(2):  # it starts afresh
        first, trapped = play_each(FromHistory(generator), adversary, 4)
        assert (first.examples, first.mistakes, trapped.target) == ([1, 3, 2, 4], [2], "L_3")
        assert first.queries == ((), ((2, 5, True),), (), ())
        assert "ends with 2 outputs of 1" in trapped.verdict
        lacking = [Integers.at_least(1) - adversary.proper.language(i) for i in (1, 2, 3)]
        assert lacking == [Integers({6}), Integers({2}), Integers({6, 7})]
    assert Transcript.from_json(first.to_json()) == first
    assert not first.replay


@pytest.mark.parametrize("seed", range(40))
def test_every_output_of_any_generator_is_wrong_for_one_of_two_targets(seed):
    rng, adversary = random.Random(seed), Queries()

    def generator(examples):
        answers = [adversary.proper.holds(rng.randint(1, 9), rng.randint(1, 40)) for _ in range(3)]
        return 1 if all(answers) and rng.random() < 0.7 else rng.randint(1, 12)

    first, trapped = play_each(FromHistory(generator), adversary, 25)
    assert first.mistakes == [at for at, one in enumerate(first.outputs, 1) if one != 1]
    assert {*first.mistakes, *trapped.mistakes} == {*range(1, 26)}
    top = max(first.examples)
    unshown = {*filter(adversary.proper.language(1).__contains__, range(1, top))} - {
        *first.examples
    }
    assert len(unshown) <= 1  # but for the live trap, all of L_1 comes in the end


def test_questions_without_end_give_no_output_and_no_mistake():
    adversary = Queries(budget=50)

    def endless(examples):
        while adversary.proper.holds(1, 1):
            pass

    for game in play_each(FromHistory(endless), adversary, 3):
        assert (game.abstentions, game.mistakes, len(game.queries[0])) == ([1, 2, 3], [], 50)


def test_a_proper_game_on_an_endless_class_logs_its_questions():
    formats = Indexed(lambda i: Integers.at_least(i, step=i))
    adversary = Enumerating(Integers.at_least(6, step=6), replays=0)
    game = play(unseen.LastCritical(formats), adversary, 10, replay=False, proper=formats)
    assert (game.outputs[-1], game.last_mistake) == (6, 5)
    asked = [query for some in game.queries for query in some]
    assert asked
    assert all(answer == (item % index == 0) for index, item, answer in asked)


class Late:
    def __init__(self, choose):
        self.chosen = choose

    def examples(self, outputs):
        return [1, 2, 3]


def test_a_target_chosen_afterwards_is_checked_against_the_whole_game():
    def played(choose):
        return play(reciting([5, 6, 7]), Late(choose))

    assert played(lambda xs, os: {"t": {*xs, os[1]}}).mistakes == [1, 3]
    with pytest.raises(IllegalExample, match="round 2: the example 2"):
        played(lambda xs, os: {"t": {1, 3}})
    with pytest.raises(IllegalExample, match="round 2 is no mistake"):
        played(lambda xs, os: {"t": Claim({1, 2, 3, 6}, [1, 2])})


def test_a_target_that_grows_is_judged_as_it_ends():
    class Growing:
        def __init__(self):
            self.targets = {"t": {1}}

        def examples(self, outputs):
            yield 1
            self.targets["t"].add(outputs[0])
            yield 1

    assert play(reciting([5, 6]), Growing()).mistakes == [2]


def test_check_knows_a_proper_generator():
    def smallest():
        return SmallestCandidate(Proper.formats)

    found = check(smallest, Proper.formats, replay=False, games=40)
    assert found.rounds_tested > 0
    assert "singles out the target" in str(found)
    with pytest.raises(Counterexample, match="is not within the target") as replayed:
        check(smallest, Proper.formats)
    assert any(turn.replay for turn in replayed.value.transcript.rounds)
    with pytest.raises(Counterexample) as stubborn:
        check(lambda: reciting(["down and 1"] * 999), Proper.formats, proper=True, replay=False)
    game = stubborn.value.transcript
    assert not Proper.formats["down and 1"] <= Proper.formats[game.target]


def test_check_takes_a_threshold_for_each_target():
    targets = {f"h_{n}": unseen.NonUniform.hypothesis(n) for n in (2, 5)}
    thresholds = {f"h_{n}": unseen.SignSwitch.threshold(n) for n in (2, 5)}

    def checked(own):
        return check(unseen.SignSwitch, Catalogue(targets), threshold=own, replay=False, games=30)

    assert checked(thresholds).targets_tested == 2
    with pytest.raises(Counterexample, match="on the target 'h_5'"):
        checked(thresholds | {"h_5": thresholds["h_2"]})
    with pytest.raises(UnseenError, match="none for the target 'h_5'"):
        checked({"h_2": 3})


def test_noise_is_counted_and_a_tolerant_generator_abstains():
    adversary = Scripted(XY["y"], ["x0", "a", "x0", "b", "c", "y1", "y2", "y3"])
    game = play(SafeGenerator(XY, tolerance=1), adversary, noise=1)
    assert game.wrong == (1, 3)
    assert game.abstentions
    assert not any(turn.invalid for turn in game.rounds)
    assert game.rounds[-1].correct
    assert Transcript.from_json(game.to_json()) == game
    assert json.loads(game.to_json())["version"] == 2
    with pytest.raises(IllegalExample, match=r"round 4: .*'x1'.* after 1 wrong example"):
        play(reciting("abcd"), Noisy(Echo(XY["y"]), ["x0", "x1"]), noise=1)


@pytest.mark.parametrize("make", [Echo, Enumerating, unseen.Mix, unseen.Honest])
def test_no_adversary_replays_an_abstention(make):
    game = play(FromHistory(lambda examples: ABSTAIN), make(XY["y"]), 6)
    assert (len(game.abstentions), game.mistakes) == (6, [])
    assert all(one in XY["y"] for one in game.examples)


def test_check_with_noise():
    assert check(lambda: SafeGenerator(XY, tolerance=1), XY, noise=1, games=40).abstentions
    with pytest.raises(Counterexample) as found:
        check(lambda: unseen.BurnIn(unseen.ClosureGenerator(XY), 4), XY, noise=1)
    game = found.value.transcript
    assert len({game.examples[number - 1] for number in game.wrong}) == 1
    with pytest.raises(unseen.NothingTested, match="always abstained"):
        check(lambda: FromHistory(lambda examples: ABSTAIN), XY, games=5)


@pytest.mark.parametrize("kind", [WitnessProtection, KleinbergMullainathan])
@pytest.mark.parametrize(
    ("universe", "languages"),
    [
        (Regular("[ab]*"), [Regular("[ab]*"), Regular("(b|ab)*"), Regular("[ab]*b|")]),
        (
            Integers.multiples(1),
            [Integers.multiples(1), Integers.at_most(3), Integers.multiples(2)],
        ),
    ],
)
def test_any_universe_plays_as_its_numbering_does(kind, universe, languages):
    items = [None, *take(universe, 4000)]
    numbered = kind([lambda place, one=one: items[place] in one for one in languages])
    own = kind(languages, universe=universe)
    game = play(own, Enumerating(languages[-1]), 20)
    assert game.outputs == [items[numbered.step(items.index(one))] for one in game.examples]
    assert own.sure == {items[place] for place in numbered.sure}
    with pytest.raises(UnseenError, match="not in the universe"):
        own.step("c")


def test_the_sure_active_and_protected_sets():
    generator = WitnessProtection(
        [Integers.at_least(2, step=2), Integers.at_least(3, step=2) | {2}]
    )
    assert [generator.step(2), generator.step(4)] == [4, 6]
    assert (generator.sure, generator.active, generator.protected) == ({2}, {1, 2}, {3})
    generator.step(3)
    assert (generator.sure, generator.active, generator.protected) == ({2, 3}, {2}, set())


def test_integers_have_a_seeded_order():
    finite, endless = Integers(range(-500, 500)), Integers.multiples(3)
    assert sorted(finite.sample(1)) == sorted(finite) != list(finite.sample(1))
    assert take(endless.sample(1), 50) == take(endless.sample(1), 50) != take(endless.sample(2), 50)
    assert sorted(islice(endless.sample(1), 768)) == sorted(islice(endless, 768))


def test_breadth():
    game = play(reciting([1, 2, 2, 99]), Scripted(Integers(range(8)), [0, 0, 0, 0]))
    assert (game.breadth, game.breadth_among) == (0.25, None)
    game = play(reciting([1, 2, 2, 99]), Scripted(Integers.at_least(0), [0, 0, 0, 0]))
    assert (game.breadth, game.breadth_among) == (0.5, 4)


@pytest.mark.parametrize("name", ["uncountable", "queries"])
def test_the_demos_and_their_reports(name, tmp_path):
    text = run("demo", name, "--report", tmp_path / "demo.html").out
    page = (tmp_path / "demo.html").read_text("utf-8")
    assert "not that they never end" in " ".join(text.split())
    assert ("reconstruction" in page) == (name == "queries")
    assert ("has not ended" if name == "uncountable" else "item of its own") in page
