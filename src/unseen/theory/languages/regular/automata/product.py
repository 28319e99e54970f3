"""The atoms of many regular languages at once, from one product automaton.

A finite atom's strings pass no cycle, and an infinite atom matters only by its signature. So behind
a loop the product skips each state that can lead to no wider signature than one it has seen.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, filterfalse

from unseen.theory.budget import Meter
from unseen.theory.languages.protocols import Size
from unseen.theory.languages.regular.automata.dfa import Dfa, explore, sizes_by_mark
from unseen.theory.languages.regular.syntax.charset import CharSet, blocks

_DEAD = 0
_STATE_STEPS, _CELLS_PER_STEP = 8, 40

State = tuple[int, ...]


class Product:
    """The automata's states share one numbering, and a product state lists those still alive.

    A finite atom's strings pass no cycle, so they are counted in front of the first loops. Behind
    those all atoms are infinite, and only the ones with the widest signatures matter.
    """

    def __init__(self, dfas: Sequence[Dfa], meter: Meter) -> None:
        self._dfas, self._meter = dfas, meter
        self._starts = tuple(accumulate((len(dfa.edges) for dfa in dfas[:-1]), initial=_DEAD + 1))
        self._bits = [0, *(end << index for index, dfa in enumerate(dfas) for end in dfa.accepting)]
        self._visits: Counter[int] = Counter()
        self._widths: list[int] = []
        self._rows: list[list[int]] = [[]]
        """For each state of each automaton, where each block of the alphabet leads."""

    def atoms(self) -> dict[int, Size]:
        self._fill_rows()
        looping: list[State] = []

        def moves(state: State) -> list[tuple[State, int]]:
            targets = self._successors(state)
            if state not in targets:
                return list(targets.items())
            looping.append(state)
            return [(state, targets[state])]

        states, edges = explore(self._starts, moves)
        sizes = sizes_by_mark(edges, list(map(self._signature, states)), self._meter)
        endless = filter(None, map(self._signature, self._undominated(looping)))
        return sizes | dict.fromkeys(endless, math.inf)

    def busiest(self) -> list[int]:
        """The automata by index, first those that varied most among the product states so far."""

        def variety(index: int) -> tuple[int, int]:
            start, count = self._starts[index], len(self._dfas[index].edges)
            counts = [self._visits[state] for state in range(start, start + count)]
            return sum(counts) - max(counts), count

        return sorted(range(len(self._dfas)), key=variety, reverse=True)

    def _undominated(self, starts: list[State]) -> Iterator[State]:
        """The states from these on, less those that can lead to no wider signature than another.

        An automaton that has come to accept everything is at least as well off as in any other
        state. So n formats like `.*ab.*` add about n states for each, where they would add 2^n.
        """
        whole_of = self._accepting_everything()
        owned = {state for whole in whole_of.values() for state in whole}
        rivals: dict[State, list[set[int]]] = defaultdict(list)
        queue, seen = [(0, state) for state in sorted(starts)], set(starts)
        while queue:
            state = heapq.heappop(queue)[1]
            members = owned.intersection(state)
            covers = rivals[tuple(filterfalse(members.__contains__, state))]
            self._meter.spend(1 + len(covers) // _CELLS_PER_STEP)
            if any(map(members.issubset, reversed(covers))):
                continue
            covers.append(members.union(*(whole_of.get(member, ()) for member in members)))
            yield state
            for target in self._successors(state).keys() - seen:
                seen.add(target)
                heapq.heappush(queue, (-len(whole_of.keys() & target), target))

    def _accepting_everything(self) -> dict[int, range]:
        """Such states, each with all the states of its automaton."""
        wholes = (
            range(start, start + len(dfa.edges))
            for start, dfa in zip(self._starts, self._dfas, strict=True)
        )
        return {
            state: whole
            for whole in wholes
            for state in whole
            if self._bits[state] and set(self._rows[state]) == {state} and len(whole) > 1
        }

    def _successors(self, state: State) -> dict[State, int]:
        """Each with the number of characters that lead to it."""
        self._visits.update(state)
        totals: dict[State, int] = defaultdict(int)
        columns = zip(*[self._rows[member] for member in state], strict=True)
        for target, width in zip(columns, self._widths, strict=True):
            totals[target] += width
        cells = len(self._widths) * (len(state) + 4)
        self._meter.spend(_STATE_STEPS + len(totals) + cells // _CELLS_PER_STEP)
        return {alive: n for target, n in totals.items() if (alive := tuple(filter(None, target)))}

    def _signature(self, state: State) -> int:
        return sum(map(self._bits.__getitem__, state))

    def _fill_rows(self) -> None:
        labels = {chars for dfa in self._dfas for out in dfa.edges for chars in out.values()}
        alphabet = blocks(frozenset(labels))
        self._widths = [block.size for block in alphabet]
        self._meter.spend(len(alphabet) * (len(labels) + len(self._bits)))
        columns: dict[CharSet, list[int]] = {
            chars: [column for column, block in enumerate(alphabet) if block.first in chars]
            for chars in labels
        }
        for start, dfa in zip(self._starts, self._dfas, strict=True):
            for edges in dfa.edges:
                self._rows.append(row := [_DEAD] * len(alphabet))
                for target, chars in edges.items():
                    for column in columns[chars]:
                        row[column] = start + target
