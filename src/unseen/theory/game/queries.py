"""Theorem 7.1 as a player: membership queries are not enough for proper generation.

It is reconstructed from an outline of the proof, so details may differ from the paper's.
"""

from collections.abc import Iterator, Sequence
from itertools import count, takewhile

from unseen.messages import counted
from unseen.theory.budget import positive
from unseen.theory.classes.indexed import DEFAULT_QUESTIONS, Indexed
from unseen.theory.game.referee import Claim
from unseen.theory.generators.base import ABSTAIN
from unseen.theory.languages.integers import Integers


class _Diagonal(Indexed[int]):
    """An item is *private* to one language, a *trap* in all but one, or else in all of them."""

    def __init__(self, budget: int) -> None:
        super().__init__(self._language, budget)
        self.restart()

    def restart(self) -> None:
        self.private: dict[int, int] = {}
        self.traps, self.live = {2: 2}, 2
        self._last_item = self._last_index = 2  # J and I
        self.rounds = 0

    def end_round(self, output: int) -> None:
        if output is not ABSTAIN and output != 1:
            self._last_index = max(self._last_index, output) + 1
            self.private[self._last_item + 1] = output
            self.live = self._last_item = self._last_item + 2
            self.traps[self.live] = self._last_index
        self._last_item, self.rounds = self._last_item + 1, self.rounds + 1

    def _answer(self, index: int, item: int) -> bool:
        # Counting the questions keeps the class defined even if they never stop.
        self._last_item = max(self._last_item, positive(item, "an item"), len(self._log) + 1)
        self._last_index = max(self._last_index, index)
        return self.private.get(item, index) == index != self.traps.get(item)

    def _language(self, index: int) -> Integers:
        lacking = {item for item, owner in self.private.items() if owner != index}
        return Integers.at_least(1) - lacking - {x for x, i in self.traps.items() if i == index}


class Queries:
    """Builds its class, `proper`, during play. Give that to the generator, which outputs indices.

    The class is true to every answer, and starts afresh for each game. An output i other than 1
    gives L_i a new item of its own, so L_i is not within L_1. One further item is always held back,
    which L_1 has and just one language T lacks, so L_1 is not within T. Each output other than 1
    releases that item, and starts a new one for a new T.

    If such outputs never stop, all of L_1 is shown, and otherwise all of T. A finite game reports
    their count for L_1, and the final run of 1s for T.

    >>> from unseen import FromHistory, play_each
    >>> {game.target: game.mistakes for game in play_each(FromHistory(len), Queries(), 3)}
    {'L_1': [2, 3], 'L_4': [1, 2, 3]}
    """

    replay = False

    def __init__(self, budget: int = DEFAULT_QUESTIONS) -> None:
        self.proper = _Diagonal(budget)

    def examples(self, outputs: Sequence[int]) -> Iterator[int]:
        built, waiting = self.proper, list[int]()
        built.restart()
        for item in count(1):
            waiting.append(item)
            while due := [waiting_item for waiting_item in waiting if waiting_item != built.live]:
                waiting.remove(due[0])
                if due[0] not in built.private:
                    yield due[0]
                    built.end_round(outputs[-1])

    def chosen(self, examples: Sequence[int], outputs: Sequence[int]) -> dict[str, Claim[int]]:
        built = self.proper
        for output in outputs[built.rounds :]:
            built.end_round(output)
        given = [(at, item) for at, item in enumerate(outputs, start=1) if item is not ABSTAIN]
        others = [at for at, item in given if item != 1]
        streak = [at for at, _ in takewhile(lambda pair: pair[1] == 1, reversed(given))]
        trapped = built.traps[built.live]
        return {
            "L_1": Claim(
                built.language(1),
                others,
                f"Outputs other than 1: {len(others):,}. Each has an item of its own, so is not "
                "within L_1.",
            ),
            f"L_{trapped}": Claim(
                built.language(trapped),
                streak,
                f"The game ends with {counted(len(streak), 'output')} of 1. L_1 has "
                f"{built.live:,}, which L_{trapped} lacks and which stays unshown while "
                "only 1 is output.",
            ),
        }
