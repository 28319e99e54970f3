"""The atoms of many regular languages at once, from one product automaton."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain

from unseen.budget import Meter
from unseen.languages.base import Size
from unseen.languages.regular.charset import CharSet, blocks
from unseen.languages.regular.derivatives import EDGE_STEPS
from unseen.languages.regular.dfa import Dfa, explore, sizes_by_mark

_DEAD = 0
_CELLS_PER_STEP = 8

State = tuple[int, ...]


class Product:
    """The automata's states share one numbering, and a product state lists those still alive."""

    def __init__(self, dfas: Sequence[Dfa]) -> None:
        self._dfas = dfas
        self._starts = tuple(accumulate((len(dfa.edges) for dfa in dfas[:-1]), initial=_DEAD + 1))
        self._visited: list[State] = []

    def atoms(self, meter: Meter) -> dict[int, Size]:
        labels = {chars for dfa in self._dfas for out in dfa.edges for chars in out.values()}
        alphabet = blocks(frozenset(labels))
        widths = [block.size for block in alphabet]
        meter.spend(len(alphabet) * (len(labels) + sum(len(dfa.edges) for dfa in self._dfas)))
        rows = self._successors(labels, alphabet)

        def moves(state: State) -> Iterator[tuple[State, int]]:
            self._visited.append(state)
            totals: dict[State, int] = defaultdict(int)
            successors = zip(*[rows[member] for member in state], strict=True)
            for target, width in zip(successors, widths, strict=True):
                totals[target] += width
            cells = len(alphabet) * (len(state) + 4)
            meter.spend(EDGE_STEPS + 4 * len(totals) + cells // _CELLS_PER_STEP)
            for target, width in totals.items():
                if alive := tuple(filter(None, target)):
                    yield alive, width

        states, edges = explore(self._starts, moves)
        bits = [0, *(end << index for index, dfa in enumerate(self._dfas) for end in dfa.accepting)]
        return sizes_by_mark(edges, [sum(map(bits.__getitem__, state)) for state in states], meter)

    def busiest(self) -> list[int]:
        """The automata by index, first those that varied most among the product states so far."""
        visits = Counter(chain.from_iterable(self._visited))

        def variety(index: int) -> tuple[int, int]:
            start, count = self._starts[index], len(self._dfas[index].edges)
            counts = [visits[state] for state in range(start, start + count)]
            return sum(counts) - max(counts), count

        return sorted(range(len(self._dfas)), key=variety, reverse=True)

    def _successors(self, labels: set[CharSet], alphabet: Sequence[CharSet]) -> list[list[int]]:
        """For each state, where each block of the alphabet leads."""
        columns = {
            chars: [column for column, block in enumerate(alphabet) if block.first in chars]
            for chars in labels
        }
        rows: list[list[int]] = [[]]
        for start, dfa in zip(self._starts, self._dfas, strict=True):
            for edges in dfa.edges:
                rows.append([_DEAD] * len(alphabet))
                for target, chars in edges.items():
                    for column in columns[chars]:
                        rows[-1][column] = start + target
        return rows
