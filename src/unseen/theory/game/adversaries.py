"""Adversaries. Each can play any number of games, and plays them all alike."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, islice
from random import Random
from typing import Generic

from unseen.errors import UnseenError
from unseen.messages import counted, quoted
from unseen.theory.classes.catalogue import Catalogue
from unseen.theory.game.referee import MAX_ROUNDS, Adversary
from unseen.theory.generators.base import ABSTAIN
from unseen.theory.languages.base import Item, distinct, intersection, is_empty, seeded_order
from unseen.theory.languages.protocols import Language


class _OneTarget(Generic[Item]):
    def __init__(self, target: Language[Item], *, name: str | None = None) -> None:
        if isinstance(target, str) or not hasattr(target, "__contains__"):
            raise UnseenError(
                f"a target is a language, such as formats[name], not {quoted(target)}"
            )
        name = str(target) if name is None else name
        if is_empty(target):
            raise UnseenError(f"the target {quoted(name)} is empty, so it has no first example")
        self.target = target
        self.targets = {name: target}


class Scripted(_OneTarget[Item]):
    """Show these examples, whatever the outputs."""

    def __init__(
        self, target: Language[Item], examples: Iterable[Item], *, name: str | None = None
    ) -> None:
        super().__init__(target, name=name)
        self._script = list(examples)
        self.rounds = len(self._script)

    def examples(self, outputs: Sequence[Item]) -> Iterable[Item]:
        return self._script


class Honest(_OneTarget[Item]):
    """Show members of the target in its own order, passing over those already output."""

    def examples(self, outputs: Sequence[Item]) -> Iterator[Item]:
        return _members(self.target, self.target, outputs)


class Echo(_OneTarget[Item]):
    """Show the target's first member, and from then on the last output, if there was one."""

    def examples(self, outputs: Sequence[Item]) -> Iterator[Item]:
        members = cycle(self.target)
        while True:
            yield outputs[-1] if outputs and outputs[-1] is not ABSTAIN else next(members)


class Mix(_OneTarget[Item]):
    """With probability `rate` replay an earlier output, and otherwise be honest, at random."""

    def __init__(
        self, target: Language[Item], rate: float = 0.5, seed: int = 0, *, name: str | None = None
    ) -> None:
        super().__init__(target, name=name)
        if not isinstance(rate, int | float) or not 0 <= rate <= 1:
            raise UnseenError(f"the replay rate runs from 0 to 1, not {quoted(rate)}")
        self.rate, self.seed = rate, seed

    def examples(self, outputs: Sequence[Item]) -> Iterator[Item]:
        # Its seed must not be the generator's, or both would draw the same items.
        rng = Random(f"mix {self.seed}")
        members = _members(seeded_order(self.target, rng.getrandbits(64), ()), self.target, outputs)
        while True:
            replaying = outputs and rng.random() < self.rate
            output = outputs[int(rng.random() * len(outputs))] if replaying else ABSTAIN
            yield next(members) if output is ABSTAIN else output


class Enumerating(_OneTarget[Item]):
    """Show every member of the target in its own order, each followed by so many replays.

    A replay is the last output, or with a seed any earlier one. No member is passed over, so in
    the end the whole target is shown, as generation in the limit asks.
    """

    def __init__(
        self,
        target: Language[Item],
        replays: int = 1,
        seed: int | None = None,
        *,
        name: str | None = None,
    ) -> None:
        super().__init__(target, name=name)
        if not isinstance(replays, int) or replays < 0:
            raise UnseenError(f"the replays after each member are 0 or more, not {quoted(replays)}")
        self.replays, self.seed = replays, seed

    def examples(self, outputs: Sequence[Item]) -> Iterator[Item]:
        rng = Random(f"enumerating {self.seed}")
        for member in cycle(self.target):
            yield member
            for _ in range(self.replays):
                output = outputs[-1 if self.seed is None else int(rng.random() * len(outputs))]
                yield member if output is ABSTAIN else output


class Noisy(Generic[Item]):
    """Follow each of another adversary's first examples with a wrong one."""

    def __init__(self, adversary: Adversary[Item], wrong: Iterable[Item]) -> None:
        self._adversary, self._wrong, self.targets = adversary, distinct(wrong), adversary.targets

    def examples(self, outputs: Sequence[Item]) -> Iterator[Item]:
        others = iter(self._adversary.examples(outputs))
        for wrong in self._wrong:
            yield from islice(others, 1)
            yield wrong
        yield from others


class Witness(Generic[Item]):
    """Show all of the largest finite closure, and let the last output decide the target.

    That output has been shown already, or else some witness format lacks it. So this beats any
    generator whose threshold is below the sample complexity.
    """

    def __init__(self, formats: Catalogue[Item]) -> None:
        if not isinstance(formats, Catalogue):
            raise UnseenError("the witness adversary needs a Catalogue")
        self.rounds = formats.dimension
        if not self.rounds:
            raise UnseenError("the class has no witness: every closure in it is infinite")
        if self.rounds > MAX_ROUNDS:
            raise UnseenError(
                f"the witness has {counted(self.rounds, 'item')}, and a game has at most "
                f"{MAX_ROUNDS:,} rounds to show them"
            )
        self.targets = {name: formats[name] for name in formats.analyze().witness_formats}

    def examples(self, outputs: Sequence[Item]) -> Iterable[Item]:
        return intersection(list(self.targets.values()))


def _members(
    order: Iterable[Item], target: Language[Item], outputs: Sequence[Item]
) -> Iterator[Item]:
    """Members that are not outputs. When a finite target has no more, all of it, over and over."""
    used: set[Item] = set()
    counted_so_far = 0
    for member in order:
        used.update(outputs[counted_so_far:])
        counted_so_far = len(outputs)
        if member not in used:
            yield member
    yield from cycle(target)
