"""The rules of the game."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Generic, Protocol, cast

from unseen.errors import Exhausted, IllegalExample, UnseenError
from unseen.messages import counted, listed, quoted, rounded
from unseen.theory.budget import positive
from unseen.theory.classes.catalogue import Catalogue
from unseen.theory.classes.indexed import Indexed, Query
from unseen.theory.game.breadth import breadth
from unseen.theory.game.outputs import ProperOutputs, hashable, outputs_for
from unseen.theory.game.transcript import Round, Transcript
from unseen.theory.generators.base import ABSTAIN, Generator, ProperGenerator, checked_generator
from unseen.theory.languages.base import Item
from unseen.theory.languages.protocols import Language

DEFAULT_ROUNDS = 20
MAX_ROUNDS = 1_000_000


Threshold = int | Callable[[Set[Any]], bool]
"""A count of distinct examples, or a test of whether those shown are enough."""


class Adversary(Protocol[Item]):
    """The other player. It may also have some of these:

    - `rounds`, the length that its game needs;
    - `replay`, false if its game has none;
    - `thresholds`, one for each target by name;
    - `proper`, a class from which outputs are to be hypotheses;
    - `named(outputs)`, those of its targets that it names in the end.

    In place of `targets` it may have `chosen(examples, outputs)`, which makes them up after the
    game. That maps each name to a language, or to a `Claim` whose rounds the referee confirms.
    """

    @property
    def targets(self) -> Mapping[str, Language[Item]]:
        """The target by name, or several for an adversary that chooses at the end."""

    def examples(self, outputs: Sequence[Item], /) -> Iterable[Item]:
        """One game's examples, drawn lazily. `outputs` grows by one after each."""


class Choosing(Protocol):
    """An adversary that makes up its targets after the game, as some proofs do."""

    def examples(self, outputs: Sequence[Any], /) -> Iterable[Any]: ...

    def chosen(self, examples: Sequence[Any], outputs: Sequence[Any], /) -> Mapping[str, Any]:
        """By name, languages or claims."""


@dataclass(frozen=True)
class Claim(Generic[Item]):
    """That these rounds, from 1, are mistakes for a target. `verdict` says so in words."""

    target: Language[Item]
    mistakes: Sequence[int] = ()
    verdict: str = ""


class Referee(Generic[Item]):
    """Stands between the players, so that the generator sees examples and nothing else.

    During play it follows every target for which the examples have been legal. A transcript is
    judged afresh, against its target as that is in the end.
    """

    def __init__(
        self,
        generator: Generator[Item],
        targets: Mapping[str, Language[Item]],
        threshold: int | Mapping[str, Threshold],
        replay: bool = True,
        proper: Catalogue[Item] | Indexed[Item] | None = None,
        noise: int = 0,
    ) -> None:
        if type(noise) is not int or noise < 0:
            raise UnseenError(f"the noise is 0 or more wrong examples, not {quoted(noise)}")
        self._generator, self._targets = checked_generator(generator), dict(targets)
        self._given, self._replay, self._noise = threshold, replay, noise
        self._thresholds = {name: self._threshold(name) for name in targets}
        self._tally = outputs_for(proper, replay)
        self._tally.asked()  # questions from before the game are no part of it
        self._rounds: list[Round[Item]] = []
        self._wrong: dict[str, set[Item]] = {name: set() for name in targets}
        self._queries: list[tuple[Query, ...]] = []
        self._mistakes = Counter[str]()
        self.outputs: list[Item] = []

    def show(self, example: Item) -> bool:
        """Play one round, and say whether it was a mistake for some target."""
        index, tally = len(self._rounds), self._tally
        self._admit(_in_round(index, hashable, example, "example"), index)
        try:
            output = self._generator.step(example)
        except Exhausted:
            output = ABSTAIN
        if output is not ABSTAIN:
            output = _in_round(index, tally.recorded, output)
        turn = tally.add(example, output, valid=True)
        self._rounds.append(turn)
        self._queries.append(tally.asked())
        self.outputs.append(output)
        owing = [name for name in self._targets if self._owes(name) and not turn.abstained]
        erring = [
            name
            for name in owing
            if not (turn.fresh and tally.is_valid(output, self._targets[name]))
        ]
        self._mistakes.update(erring)
        return bool(erring)

    @property
    def open_targets(self) -> list[str]:
        return list(self._targets)

    @property
    def examples(self) -> list[Item]:
        return [turn.example for turn in self._rounds]

    def transcript(self, generator: str, adversary: str) -> Transcript[Item]:
        """On the first open target with the most mistakes."""
        name = max(self._targets, key=self._mistakes.__getitem__)
        return self._judged(generator, adversary, name, self._targets[name])

    def final(
        self, generator: str, adversary: str, name: str, claim: Claim[Item]
    ) -> Transcript[Item]:
        """On any target, with its breadth and the adversary's claim."""
        self._tally.reconsider(self._queries)
        game = self._judged(generator, adversary, name, claim.target)
        if false := sorted({*claim.mistakes} - {*game.mistakes}):
            raise IllegalExample(
                f"round {false[0]} is no mistake for the target {quoted(name)}, as was claimed"
            )
        share, among = breadth(claim.target, self._tally, len(self._rounds))
        return replace(game, breadth=share, breadth_among=among, verdict=claim.verdict)

    def _judged(
        self, generator: str, adversary: str, name: str, target: Language[Item]
    ) -> Transcript[Item]:
        rounds, wrong, noisy = [], set[Item](), []
        for index, turn in enumerate(self._rounds):
            if not turn.replay and turn.example not in target:
                wrong.add(turn.example)
                noisy.append(index + 1)
                if len(wrong) > self._noise:
                    raise self._illegal(turn.example, index, [name])
            valid = not turn.abstained and self._tally.is_valid(turn.output, target)
            rounds.append(turn if valid else replace(turn, valid=False))
        threshold = self._thresholds.get(name) or self._threshold(name)
        threshold = len(self._tally.shown) + 1 if callable(threshold) else threshold
        proper = isinstance(self._tally, ProperOutputs)
        return Transcript(
            tuple(rounds),
            name,
            threshold,
            generator,
            adversary,
            self._replay,
            proper,
            self._noise,
            tuple(noisy),
            tuple(self._queries) * any(self._queries),
        )

    def _threshold(self, name: str) -> Threshold:
        own = self._given.get(name, 0) if isinstance(self._given, Mapping) else self._given
        return (
            own
            if callable(own) and isinstance(self._given, Mapping)
            else positive(cast(int, own), "the threshold")
        )

    def _owes(self, name: str) -> bool:
        shown, threshold = self._tally.shown, self._thresholds[name]
        if not callable(threshold):
            return len(shown) >= threshold
        if enough := threshold(shown):
            self._thresholds[name] = len(shown)
        return enough

    def _admit(self, example: Item, index: int) -> None:
        if not self._targets or (self._replay and self._tally.is_replay(example)):
            return
        lacking = [name for name, target in self._targets.items() if example not in target]
        for name in lacking:
            self._wrong[name].add(example)
        if closed := {name for name in lacking if len(self._wrong[name]) > self._noise}:
            if len(closed) == len(self._targets):
                raise self._illegal(example, index, [*self._targets])
            self._targets = {
                name: target for name, target in self._targets.items() if name not in closed
            }

    def _illegal(self, example: Item, index: int, names: Sequence[str]) -> IllegalExample:
        rest = "and is no earlier output" if self._replay else "and replay is not allowed"
        noise = f", after {counted(self._noise, 'wrong example')}" if self._noise else ""
        return IllegalExample(
            f"round {index + 1}: the example {quoted(example)} is not in the target "
            f"({listed(names)}) {rest}{noise}"
        )


def play(
    generator: Generator[Item] | ProperGenerator[Item],
    adversary: Adversary[Item] | Choosing,
    rounds: int | None = None,
    *,
    threshold: int | Mapping[str, int] | None = None,
    replay: bool = True,
    proper: Catalogue[Item] | Indexed[Item] | None = None,
    noise: int = 0,
    name: str | None = None,
) -> Transcript[Item]:
    """One refereed game. From `threshold` distinct examples on, an output must be correct.

    Of several targets, the transcript is on the one with the most mistakes.

    `rounds` defaults to the adversary's own or 20, and `threshold` to its `thresholds` or 1. With a
    catalogue as `proper`, outputs are its hypotheses or their names, and with an `Indexed` class
    they are indices. An illegal example raises `IllegalExample` before the generator sees it. With
    `replay=False`, only members of the target are legal, apart from `noise` distinct wrong
    examples. `name` is the generator's name in the transcript.

    >>> from unseen import Echo, FromHistory, Integers
    >>> game = play(FromHistory(lambda xs: xs[-1] + 1), Echo(Integers(range(3))), rounds=4)
    >>> game.outputs, game.mistakes
    ([1, 2, 3, 4], [3, 4])
    """
    games = play_each(
        generator,
        adversary,
        rounds,
        threshold=threshold,
        replay=replay,
        proper=proper,
        noise=noise,
        name=name,
    )
    return max(games, key=lambda game: len(game.mistakes))


def play_each(
    generator: Generator[Item] | ProperGenerator[Item],
    adversary: Adversary[Item] | Choosing,
    rounds: int | None = None,
    *,
    threshold: int | Mapping[str, int] | None = None,
    replay: bool = True,
    proper: Catalogue[Item] | Indexed[Item] | None = None,
    noise: int = 0,
    name: str | None = None,
) -> list[Transcript[Item]]:
    """One game, with a transcript for each target that the adversary names in the end.

    Each example must be legal for some target that is still open. Every transcript is judged when
    the game is over, against its target as that is then. The arguments are those of `play`.
    """

    def setting(key: str, given: Any, default: Any) -> Any:
        return getattr(adversary, key, default) if given is None else given

    player: Any = adversary
    choose = player.chosen if callable(getattr(player, "chosen", None)) else None
    if not (choose or getattr(adversary, "targets", None)):
        raise UnseenError("an adversary needs a target, as in Echo(target)")
    referee = Referee(
        cast(Generator[Item], generator),
        {} if choose else player.targets,
        setting("thresholds", threshold, 1),
        replay and setting("replay", None, True) is not False,
        setting("proper", proper, None),
        noise,
    )
    rounds = checked_rounds(setting("rounds", rounds, DEFAULT_ROUNDS))
    for example in islice(adversary.examples(referee.outputs), rounds):
        referee.show(example)
    if choose:
        final = choose(referee.examples, referee.outputs)
    else:
        named = getattr(adversary, "named", lambda outputs: referee.open_targets)(referee.outputs)
        for stray in (
            target_name for target_name in named if target_name not in referee.open_targets
        ):
            raise IllegalExample(f"the examples were not legal for the target {quoted(stray)}")
        final = {target_name: player.targets[target_name] for target_name in named}
    if not isinstance(final, Mapping) or not final:
        raise UnseenError("an adversary must choose some target, as in {'name': language}")
    players = name or type(generator).__name__, type(adversary).__name__
    return [
        referee.final(*players, own, one if isinstance(one, Claim) else Claim(one))
        for own, one in final.items()
    ]


def checked_rounds(rounds: int) -> int:
    if positive(rounds, "the number of rounds") > MAX_ROUNDS:
        raise UnseenError(f"a game has at most {MAX_ROUNDS:,} rounds, not {rounded(rounds)}")
    return rounds


def _in_round(index: int, rule: Callable[..., Item], *arguments: object) -> Item:
    try:
        return rule(*arguments)
    except UnseenError as error:
        raise UnseenError(f"round {index + 1}: {error}") from None
