"""The atoms of many regular languages at once, from one product automaton."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from unseen.budget import Meter
from unseen.languages.base import Size
from unseen.languages.regular.charset import blocks
from unseen.languages.regular.derivatives import EDGE_STEPS
from unseen.languages.regular.dfa import Dfa, explore, sizes_by_mark

_DEAD = 0
_CELLS_PER_STEP = 16


def product_atoms(dfas: Sequence[Dfa], meter: Meter) -> dict[int, Size]:
    """A product state lists only the automata still alive, which soon are few."""
    labels = frozenset(chars for dfa in dfas for edges in dfa.edges for chars in edges.values())
    alphabet = blocks(labels)
    widths = [block.size for block in alphabet]
    meter.spend(len(alphabet) * (len(labels) + sum(len(dfa.edges) for dfa in dfas)))
    columns = {
        chars: [column for column, block in enumerate(alphabet) if block.first in chars]
        for chars in labels
    }

    # The states of all automata in one numbering: a row of successors and a signature bit each.
    rows: list[list[int]] = [[]]
    bits, starts = [0], []
    for index, dfa in enumerate(dfas):
        offset = len(rows)
        starts.append(offset)
        bits += (accepting << index for accepting in dfa.accepting)
        for edges in dfa.edges:
            rows.append([_DEAD] * len(alphabet))
            for target, chars in edges.items():
                for column in columns[chars]:
                    rows[-1][column] = offset + target

    def moves(state: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], int]]:
        totals: dict[tuple[int, ...], int] = defaultdict(int)
        successors = zip(*[rows[member] for member in state], strict=True)
        for target, width in zip(successors, widths, strict=True):
            totals[target] += width
        cells = len(alphabet) * (len(state) + 4)
        meter.spend(EDGE_STEPS + 2 * len(totals) + cells // _CELLS_PER_STEP)
        for target, width in totals.items():
            if alive := tuple(filter(None, target)):
                yield alive, width

    states, graph = explore(tuple(starts), moves)
    return sizes_by_mark(graph, [sum(map(bits.__getitem__, state)) for state in states], meter)
