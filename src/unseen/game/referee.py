"""The rules of the game."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Generic, Protocol

from unseen.budget import positive
from unseen.errors import IllegalExample, UnseenError
from unseen.game.transcript import Round, Tally, Transcript
from unseen.generators.base import Generator, checked_generator
from unseen.languages.base import Item, Language
from unseen.phrasing import listed, quoted, rounded

DEFAULT_ROUNDS = 20
MAX_ROUNDS = 1_000_000


class Adversary(Protocol[Item]):
    """The other player. It may also have `rounds`, the length that its game needs."""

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
        threshold: int,
        replay: bool = True,
    ) -> None:
        self._generator = checked_generator(generator)
        self._targets = dict(targets)
        self._threshold = positive(threshold, "the threshold")
        self._replay = replay
        self._tally: Tally[Item] = Tally()
        self._rounds: list[Round[Item]] = []
        self._invalid: dict[str, set[int]] = {name: set() for name in targets}
        self.outputs: list[Item] = []

    @property
    def owing(self) -> bool:
        """Whether the threshold has been reached."""
        return len(self._tally.shown) >= self._threshold

    def show(self, example: Item) -> bool:
        """Play one round, and say whether it was a mistake for some target."""
        index = len(self._rounds)
        self._admit(_hashable(example, "example", index), index)
        output = _hashable(self._generator.step(example), "output", index)
        missing = [name for name, target in self._targets.items() if output not in target]
        for name in missing:
            self._invalid[name].add(index)
        self._rounds.append(self._tally.add(example, output, valid=not missing))
        self.outputs.append(output)
        return self.owing and not self._rounds[-1].correct

    def transcript(self, generator: str, adversary: str) -> Transcript[Item]:
        """The game on the first of the targets with the most mistakes."""
        owed = {
            index
            for index, turn in enumerate(self._rounds)
            if turn.fresh and turn.distinct >= self._threshold
        }
        target = max(self._targets, key=lambda name: len(self._invalid[name] & owed))
        rounds = tuple(
            replace(turn, valid=index not in self._invalid[target])
            for index, turn in enumerate(self._rounds)
        )
        return Transcript(rounds, target, self._threshold, generator, adversary)

    def _admit(self, example: Item, index: int) -> None:
        if self._replay and example in self._tally.output:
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
    generator: Generator[Item],
    adversary: Adversary[Item],
    rounds: int | None = None,
    *,
    threshold: int = 1,
    replay: bool = True,
    name: str | None = None,
) -> Transcript[Item]:
    """One refereed game. From `threshold` distinct examples on, an output must be correct.

    >>> from unseen import Echo, FromHistory, Integers
    >>> game = play(FromHistory(lambda xs: xs[-1] + 1), Echo(Integers(range(3))), rounds=4)
    >>> game.outputs, game.mistakes
    ([1, 2, 3, 4], [3, 4])
    """
    if not hasattr(adversary, "targets") or not adversary.targets:
        raise UnseenError("an adversary needs a target, as in Echo(target)")
    if rounds is None:
        rounds = getattr(adversary, "rounds", DEFAULT_ROUNDS)
    referee = Referee(generator, adversary.targets, threshold, replay)
    for example in islice(adversary.examples(referee.outputs), checked_rounds(rounds)):
        referee.show(example)
    return referee.transcript(name or type(generator).__name__, type(adversary).__name__)


def checked_rounds(rounds: int) -> int:
    if positive(rounds, "the number of rounds") > MAX_ROUNDS:
        raise UnseenError(f"a game has at most {MAX_ROUNDS:,} rounds, not {rounded(rounds)}")
    return rounds


def _hashable(item: Item, role: str, index: int) -> Item:
    try:
        hash(item)
    except TypeError:
        raise UnseenError(f"round {index + 1}: the {role} {quoted(item)} is not hashable") from None
    return item
