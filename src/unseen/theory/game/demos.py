"""The worked examples of the theory, as real games."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from unseen.theory.classes.catalogue import Catalogue
from unseen.theory.game.adversaries import Echo, Enumerating
from unseen.theory.game.impossibilities import NonUniform, Proper
from unseen.theory.game.lineup import LINEUP
from unseen.theory.game.queries import Queries
from unseen.theory.game.referee import Adversary, play, play_each
from unseen.theory.game.transcript import Transcript
from unseen.theory.game.uncountable import Uncountable
from unseen.theory.generators.base import Generator
from unseen.theory.generators.from_history import FromHistory
from unseen.theory.generators.in_the_limit.kleinberg_mullainathan import KleinbergMullainathan
from unseen.theory.generators.in_the_limit.witness_protection import WitnessProtection
from unseen.theory.generators.last_critical import LastCritical
from unseen.theory.generators.marker_switch import MarkerSwitch
from unseen.theory.generators.sign_switch import SignSwitch
from unseen.theory.generators.smallest_candidate import SmallestCandidate
from unseen.theory.languages.integers import Integers


@dataclass(frozen=True)
class Demo:
    title: str
    story: str
    games: list[Transcript[Any]]


def burn_in() -> Demo:
    shared = Integers({1, 2, 3})
    formats = Catalogue({"A": shared | Integers.at_least(10), "B": shared | Integers.at_most(-10)})
    threshold, target = formats.sample_complexity, formats["B"]
    adversaries: dict[Adversary[int], int] = {
        Echo(target, name="B"): 8,
        Enumerating(target, name="B"): 14,
    }
    return Demo(
        "Why ignoring replays is not enough",
        "A holds 1, 2, 3 and every integer from 10 up. B holds 1, 2, 3 and every integer from -10 "
        f"down. The sample complexity is {threshold}, and the target is B. Echo shows 1, "
        "and from then on the previous output. The closure generator guesses 10 and takes its own "
        "guess for evidence. The naive filter learns nothing while the replays carry it past the "
        "threshold. Burn-in and the safe generator never let a guess out, so none can come back. "
        "Enumerating goes on showing real examples between the replays. The closure generator is "
        "then poisoned for good, while burn-in reaches the threshold and is from there on fresh "
        "and valid in every round.",
        [
            play(make(formats, threshold, None), adversary, rounds, threshold=threshold, name=name)
            for adversary, rounds in adversaries.items()
            for name, make in LINEUP.items()
        ],
    )


def limit() -> Demo:
    target = Integers.at_least(3, step=2) | {2}
    hypotheses = [Integers.at_least(2, step=2), target]
    players: dict[str, Callable[[list[Integers]], Generator[int]]] = {
        "Kleinberg-Mullainathan": KleinbergMullainathan,
        "Witness Protection": WitnessProtection,
    }
    return Demo(
        "In the limit, replay needs another algorithm",
        "The class is the even numbers, and then 2 with the odd numbers from 3, which is the "
        "target. The adversary shows the target in order, and with replay follows each member with "
        "the last output. Kleinberg-Mullainathan takes its own 4 for evidence, which rules out the "
        "target. Witness Protection trusts only the examples that it has not output. Every round "
        "counts here. A finite game shows the last mistake so far, and not that mistakes have "
        "ended.",
        [
            play(
                make(hypotheses),
                Enumerating(target, replays=int(replay), name="2 and odds"),
                rounds=10,
                replay=replay,
                name=name,
            )
            for name, make in players.items()
            for replay in (False, True)
        ],
    )


def non_uniform() -> Demo:
    adversary = NonUniform(lambda n: 2 * SignSwitch.threshold(n) + 1)
    (_, d), (finite, own) = adversary.thresholds.items()
    honest = (
        play(
            SignSwitch(), Enumerating(target, 0, name=name), own, threshold=threshold, replay=False
        )
        for (name, target), threshold in zip(adversary.targets.items(), (d, own), strict=True)
    )
    return Demo(
        "Replay defeats a threshold for each target",
        "h_inf is the positive integers, and h_n is 1 to n with the negative integers. The "
        "generator outputs positive numbers until it is shown a negative one. It claims the "
        f"thresholds {d} for h_inf and {own} for {finite}, more than it needs without replay. "
        f"With replay the adversary shows 1 to {d} and then each output. That is legal for both "
        "targets, and an output that is right for one is wrong for the other.",
        [*honest, play(SignSwitch(), adversary)],
    )


def proper() -> Demo:
    formats, rounds = Proper.formats, 8
    refuted = play_each(SmallestCandidate(formats), Proper(), rounds)
    honest = (
        play(
            SmallestCandidate(formats),
            Enumerating(formats[game.target], 0, name=game.target),
            rounds,
            replay=False,
            proper=formats,
        )
        for game in refuted
    )
    return Demo(
        "Replay defeats proper generation",
        "'down and 1' is 1 with the integers from 0 down, 'up and -1' is -1 with those from 0 up, "
        "and likewise for 2. An output is one of these four, and must lie within the target. "
        "Without replay the examples soon leave only the target. With replay, -1 and -2 may both "
        "be shown as items of the first output. One sequence is then legal for two targets and "
        "shows all of each, and no hypothesis lies within both.",
        [*honest, *refuted],
    )


def uncountable() -> Demo:
    rounds, target = 10, Uncountable.up(2, {-5}, 6)
    honest = Enumerating(target, replays=0, name="Up(2, {-5}, 6)")
    counting = FromHistory(_counting_up)
    return Demo(
        "Replay defeats an uncountable class",
        "Items are the integers and the markers m1, m2 and so on. All is every marker. Up(b, A, j) "
        "is the first b markers, b, any set A and the integers above j. Down(b, A) is the first b "
        "markers, the integers below b, and any set A without b. Without replay the markers give "
        "away b, and b itself is shown only for Up, so the marker switch is right in the end. With "
        "replay its own marker comes back, and it takes b for one too many. A generator that "
        "counts up instead ends phase after phase, each time with a mistake for Down. A finite "
        "game shows these mistakes, and not that they never end.",
        [
            play(MarkerSwitch(), honest, rounds, replay=False, name="marker switch"),
            *play_each(MarkerSwitch(), Uncountable(), rounds, name="marker switch"),
            *play_each(counting, Uncountable(), rounds, name="counting up"),
        ],
    )


def _counting_up(examples: Sequence[str | int]) -> str | int:
    integers = [example for example in examples if isinstance(example, int)]
    return max(integers) + 1 if integers else f"m{len(set(examples)) + 1}"


def queries() -> Demo:
    adversary, rounds = Queries(), 10
    players: dict[str, Any] = {
        "always the first": FromHistory(lambda examples: 1),
        "last critical": LastCritical(adversary.proper),
    }
    return Demo(
        "Membership queries are not enough for proper generation",
        "There is no replay. The generator may ask whether any item is in any of L_1, L_2 and so "
        "on, and outputs an index, whose language must lie within the target. The class is built "
        "during play, true to every answer. An output other than 1 gets an item that no other "
        "language has. An output of 1 is wrong for the one language that lacks an item which is "
        "held back. This is a reconstruction of the paper's proof from an outline, so details may "
        "differ. A finite game shows these mistakes, and not that they never end.",
        [
            game
            for name, player in players.items()
            for game in play_each(player, adversary, rounds, name=name)
        ],
    )


DEMOS: Mapping[str, Callable[[], Demo]] = {
    "burn-in": burn_in,
    "limit": limit,
    "non-uniform": non_uniform,
    "uncountable": uncountable,
    "proper": proper,
    "queries": queries,
}
