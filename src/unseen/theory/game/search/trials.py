"""Games against a black box, each from a fresh start."""

import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import Generic

from unseen.errors import GeneratorFailed, UnseenError
from unseen.messages import quoted
from unseen.theory.classes.catalogue import Catalogue
from unseen.theory.game.referee import Referee, Threshold
from unseen.theory.game.transcript import Transcript
from unseen.theory.generators.base import ABSTAIN, Generator
from unseen.theory.languages.base import Item
from unseen.theory.languages.protocols import Language

TrialPlan = Callable[[Sequence[Item]], Iterable[Item]]
"""From the growing list of outputs to the examples, as `Adversary.examples` is."""

EXAMPLES_QUOTED = 8
_REPLAYED = 8  # of a hypothesis's first items


class Trials(Generic[Item]):
    """Remembers the answer to every sequence, so a generator that changes its mind is noticed."""

    def __init__(
        self,
        make: Callable[[], Generator[Item]],
        targets: Mapping[str, Language[Item]],
        thresholds: Mapping[str, Threshold],
        replay: bool,
        proper: Catalogue[Item] | None,
        noise: int,
    ) -> None:
        self.targets, self._thresholds, self.replay = targets, thresholds, replay
        self.proper, self.noise = proper, noise
        self._make = make
        self._last: Generator[Item] | None = None
        self._answers: dict[tuple[int, Item], tuple[int, Item]] = {}  # a tree of histories

    def threshold(self, target: str) -> int:
        """1 where it is no count of examples."""
        return own if isinstance(own := self._thresholds[target], int) else 1

    def replays(self, output: Item) -> list[Item]:
        """Some of what an output lets the adversary show."""
        if output is ABSTAIN:
            return []
        return (
            [output] if self.proper is None else list(islice(self.proper[str(output)], _REPLAYED))
        )

    def run(self, plan: TrialPlan[Item], deadline: float = math.inf) -> Transcript[Item]:
        """Play until the first mistake, the end of the plan, or the deadline."""
        generator = self._new_generator()
        referee = Referee(
            generator, self.targets, self._thresholds, self.replay, self.proper, self.noise
        )
        shown: list[Item] = []
        node = 0
        with generator if isinstance(generator, AbstractContextManager) else nullcontext():
            for example in plan(referee.outputs):
                shown.append(example)
                try:
                    mistake = referee.show(example)
                    node = self._remember(node, example, referee.outputs)
                except Exception as error:
                    error.add_note(_history(shown))
                    raise
                if mistake or time.monotonic() > deadline:
                    break
        return referee.transcript(type(generator).__name__, "check")

    def _new_generator(self) -> Generator[Item]:
        generator = self._make()
        if generator is self._last:
            raise UnseenError("the function gave the same generator twice; it must make a new one")
        self._last = generator
        return generator

    def _remember(self, node: int, example: Item, outputs: list[Item]) -> int:
        answer = len(self._answers) + 1, outputs[-1]
        node, earlier = self._answers.setdefault((node, example), answer)
        if earlier != outputs[-1]:
            raise GeneratorFailed(
                f"round {len(outputs)}: the generator answered differently on a rerun, "
                f"{quoted(earlier)} and then {quoted(outputs[-1])}; give it a fixed seed, and "
                "let it keep nothing between runs"
            )
        return node


def _history(examples: list[Item]) -> str:
    earlier = ["..."] if len(examples) > EXAMPLES_QUOTED else []
    latest = map(quoted, examples[-EXAMPLES_QUOTED:])
    return f"The examples up to round {len(examples)} were: {', '.join([*earlier, *latest])}"
