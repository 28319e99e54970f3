"""The rules of the game."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Generic, Protocol, cast

from unseen.budget import positive
from unseen.classes.catalogue import Catalogue
from unseen.errors import IllegalExample, UnseenError
from unseen.game.outputs import ItemOutputs, ProperOutputs, hashable
from unseen.game.transcript import Round, Transcript
from unseen.generators.base import Generator, ProperGenerator, checked_generator
from unseen.languages.base import Item
from unseen.languages.protocols import Language
from unseen.messages import listed, quoted, rounded

DEFAULT_ROUNDS = 20
MAX_ROUNDS = 1_000_000


class Adversary(Protocol[Item]):
    """The other player. It may also have some of these:

    - `rounds`, the length that its game needs;
    - `thresholds`, one for each target by name;
    - `proper`, a catalogue from which outputs are to be hypotheses;
    - `named(outputs)`, the targets that it names in the end.
    """

    @property
    def targets(self) -> Mapping[str, Language[Item]]:
        """The target by name, or several for an adversary that chooses at the end."""

    def examples(self, outputs: Sequence[Item], /) -> Iterable[Item]:
        """One game's examples, drawn lazily. `outputs` grows by one after each."""


class Referee(Generic[Item]):
    """Stands between the players, so that the generator sees examples and nothing else.

    A game is judged against every target for which its examples have been legal.
    """

    def __init__(
        self,
        generator: Generator[Item],
        targets: Mapping[str, Language[Item]],
        threshold: int | Mapping[str, int],
        replay: bool = True,
        proper: Catalogue[Item] | None = None,
    ) -> None:
        self._generator = checked_generator(generator)
        self._targets = dict(targets)
        given = threshold if isinstance(threshold, Mapping) else dict.fromkeys(targets, threshold)
        self._thresholds = {name: positive(given.get(name, 0), "the threshold") for name in targets}
        self._replay = replay
        self._tally = ItemOutputs(replay) if proper is None else ProperOutputs(proper, replay)
        self._rounds: list[Round[Item]] = []
        self._invalid: dict[str, set[int]] = {name: set() for name in targets}
        self.outputs: list[Item] = []

    def show(self, example: Item) -> bool:
        """Play one round, and say whether it was a mistake for some target."""
        index, tally = len(self._rounds), self._tally
        self._admit(_in_round(index, hashable, example, "example"), index)
        output = _in_round(index, tally.recorded, self._generator.step(example))
        missing = [name for name, one in self._targets.items() if not tally.is_valid(output, one)]
        for name in missing:
            self._invalid[name].add(index)
        self._rounds.append(turn := tally.add(example, output, valid=not missing))
        self.outputs.append(output)
        return any(map(self._owes, missing if turn.fresh else self._targets))

    @property
    def open_targets(self) -> list[str]:
        return list(self._targets)

    def _worst_target(self) -> str:
        """The first with the most mistakes. A search has too many for a transcript of each."""
        stale = [turn.distinct for turn in self._rounds if not turn.fresh]

        def mistakes(name: str) -> int:
            invalid = (self._rounds[index] for index in self._invalid[name])
            counts = stale + [turn.distinct for turn in invalid if turn.fresh]
            return sum(count >= self._thresholds[name] for count in counts)

        return max(self._targets, key=mistakes)

    def transcript(
        self, generator: str, adversary: str, target: str | None = None
    ) -> Transcript[Item]:
        target = self._worst_target() if target is None else target
        if target not in self._targets:
            raise IllegalExample(f"the examples were not legal for the target {quoted(target)}")
        rounds = tuple(
            replace(turn, valid=index not in self._invalid[target])
            for index, turn in enumerate(self._rounds)
        )
        proper = isinstance(self._tally, ProperOutputs)
        return Transcript(
            rounds, target, self._thresholds[target], generator, adversary, self._replay, proper
        )

    def _owes(self, name: str) -> bool:
        return len(self._tally.shown) >= self._thresholds[name]

    def _admit(self, example: Item, index: int) -> None:
        if self._replay and self._tally.is_replay(example):
            return
        holding = {name: target for name, target in self._targets.items() if example in target}
        if not holding:
            rest = "and is no earlier output" if self._replay else "and replay is not allowed"
            raise IllegalExample(
                f"round {index + 1}: the example {quoted(example)} is not in the target "
                f"({listed([*self._targets])}) {rest}"
            )
        self._targets = holding


def play(
    generator: Generator[Item] | ProperGenerator[Item],
    adversary: Adversary[Item],
    rounds: int | None = None,
    *,
    threshold: int | None = None,
    replay: bool = True,
    proper: Catalogue[Item] | None = None,
    name: str | None = None,
) -> Transcript[Item]:
    """One refereed game. From `threshold` distinct examples on, an output must be correct.

    Of several targets, the transcript is on the one with the most mistakes.

    >>> from unseen import Echo, FromHistory, Integers
    >>> game = play(FromHistory(lambda xs: xs[-1] + 1), Echo(Integers(range(3))), rounds=4)
    >>> game.outputs, game.mistakes
    ([1, 2, 3, 4], [3, 4])
    """
    games = play_each(
        generator, adversary, rounds, threshold=threshold, replay=replay, proper=proper, name=name
    )
    return max(games, key=lambda game: len(game.mistakes))


def play_each(
    generator: Generator[Item] | ProperGenerator[Item],
    adversary: Adversary[Item],
    rounds: int | None = None,
    *,
    threshold: int | None = None,
    replay: bool = True,
    proper: Catalogue[Item] | None = None,
    name: str | None = None,
) -> list[Transcript[Item]]:
    """One game, with a transcript for each target that the adversary names in the end."""
    if not hasattr(adversary, "targets") or not adversary.targets:
        raise UnseenError("an adversary needs a target, as in Echo(target)")
    if rounds is None:
        rounds = getattr(adversary, "rounds", DEFAULT_ROUNDS)
    thresholds = getattr(adversary, "thresholds", 1) if threshold is None else threshold
    proper = getattr(adversary, "proper", None) if proper is None else proper
    player = cast(Generator[Item], generator)
    referee = Referee(player, adversary.targets, thresholds, replay, proper)
    for example in islice(adversary.examples(referee.outputs), checked_rounds(rounds)):
        referee.show(example)
    named = getattr(adversary, "named", lambda outputs: referee.open_targets)(referee.outputs)
    players = name or type(generator).__name__, type(adversary).__name__
    return [referee.transcript(*players, target) for target in named]


def checked_rounds(rounds: int) -> int:
    if positive(rounds, "the number of rounds") > MAX_ROUNDS:
        raise UnseenError(f"a game has at most {MAX_ROUNDS:,} rounds, not {rounded(rounds)}")
    return rounds


def _in_round(index: int, rule: Callable[..., Item], *arguments: object) -> Item:
    try:
        return rule(*arguments)
    except UnseenError as error:
        raise UnseenError(f"round {index + 1}: {error}") from None
