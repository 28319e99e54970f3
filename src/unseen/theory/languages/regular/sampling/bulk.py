"""Many strings of one length at once: a level of table look-ups for each character."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from unseen.theory.languages.regular.sampling.word_graph import WordGraph
from unseen.theory.languages.regular.syntax.charset import EVERY, CharSet

MAX_RANKS = 1 << 62  # ranks are machine integers
_MAX_LOOKUP = 4096  # slots, past which a search is cheaper to set up
_WEIGHT_BITS = 48

Array: TypeAlias = NDArray[Any]
Weigh = Callable[[WordGraph, int], list[int]]
"""The places that one character of each branch of a graph takes, among so many graphs."""


class _Level:
    """The graphs at one depth, laid end to end on a line of places.

    A place picks a character and a graph of the next level, and leaves a remainder.
    """

    def __init__(self, graphs: Sequence[WordGraph], weigh: Weigh) -> None:
        self.following: dict[WordGraph, int] = {}
        rows: list[tuple[int, int, int, int, int]] = []
        self.spans: list[int] = []
        place = 0
        for node in graphs:
            begun = place
            units = weigh(node, len(graphs))
            for (first, stop, rest), unit in zip(node.branches, units, strict=True):
                if unit:
                    target = self.following.setdefault(rest, len(self.following))
                    rows.append((place, unit, first, stop - first, target))
                    place += unit * (stop - first)
            self.spans.append(place - begun)
        # Most levels of most formats are one fixed character, which needs no table.
        self._fixed = rows[0][2] if len(graphs) == len(rows) == rows[0][3] == 1 else None
        if self._fixed is not None:
            return
        self._starts, self._units, self._firsts, widths, self._targets = np.array(rows, np.int64).T
        self.bases = np.array([0, *accumulate(self.spans[:-1])], np.int64)
        self._unit = rows[0][1]
        self._slots = place // self._unit
        self._even = self._slots <= _MAX_LOOKUP and all(row[1] == self._unit for row in rows)
        if self._even:
            offsets = np.repeat(self._firsts - self._starts // self._unit, widths)
            codes = offsets + np.arange(self._slots)
            self._firsts = codes.astype(np.min_scalar_type(codes.max()))
            self._targets = np.repeat(self._targets, widths)

    def read(self, places: Array, chars: Array) -> tuple[Array | int, Array]:
        """Fill in the characters, and give the next graphs and the remainders."""
        if self._fixed is not None:
            chars[:] = self._fixed
            return 0, places
        if self._even:
            rows = places // self._unit if self._unit > 1 else places
            chars[:] = self._firsts.take(rows, mode="clip")
            left = places - rows * self._unit if self._unit > 1 else np.zeros(len(rows), np.int64)
        else:
            rows = self._starts.searchsorted(places, "right") - 1
            offsets, left = np.divmod(places - self._starts.take(rows), self._units.take(rows))
            chars[:] = self._firsts.take(rows) + offsets
        return self._targets.take(rows) if len(self.following) > 1 else 0, left


class _Table:
    def __init__(self, graphs: Sequence[WordGraph], weigh: Weigh) -> None:
        # A first level of its own chooses among the graphs, and its character is dropped.
        self._levels = [_Level([WordGraph(tuple((0, 1, part) for part in graphs))], weigh)]
        intervals: set[tuple[int, int]] = set()
        while (nodes := list(self._levels[-1].following))[0].branches:
            intervals.update(branch[:2] for node in nodes for branch in node.branches)
            self._levels.append(_Level(nodes, weigh))
        self._separator = (EVERY - CharSet(intervals)).first  # no language holds a surrogate
        self._narrow = max((stop for _, stop in intervals), default=0) < 256

    def _matrix(self, count: int) -> Array:
        """A row for each level, and a column for each string."""
        return np.empty((len(self._levels), count), np.uint8 if self._narrow else "<u4")

    def strings(self, matrix: Array) -> list[str]:
        matrix[0] = ord(self._separator)
        codec = "latin-1" if self._narrow else "utf-32-le"
        text = np.empty(matrix.shape[::-1], matrix.dtype)
        for place, chars in enumerate(matrix):  # for short strings, faster than transposing
            text[:, place] = chars
        strings = str(text.data, codec, "surrogatepass").split(self._separator)
        del strings[0]
        return strings


class RankTable(_Table):
    """Strings by their exact rank, from graphs that have at most `MAX_RANKS` in all."""

    def __init__(self, graphs: Sequence[WordGraph]) -> None:
        super().__init__(graphs, lambda node, peers: [rest.size for _, _, rest in node.branches])

    def at(self, ranks: Array) -> list[str]:
        matrix = self._matrix(len(ranks))
        nodes: Array | int = 0
        for level, chars in zip(self._levels, matrix, strict=True):
            places = ranks if isinstance(nodes, int) else ranks + level.bases.take(nodes)
            nodes, ranks = level.read(places, chars)
        return self.strings(matrix)


class ChanceTable(_Table):
    """Strings at random, a character at a time, from graphs too large to rank."""

    def __init__(self, graphs: Sequence[WordGraph]) -> None:
        super().__init__(graphs, _chances)
        self._spans = [np.array(level.spans, np.float64) for level in self._levels]

    def random(self, count: int, rng: np.random.Generator) -> Array:
        matrix = self._matrix(count)
        nodes: Array | int = 0
        zeros = np.zeros(count, np.int64)
        for level, spans, chars in zip(self._levels, self._spans, matrix, strict=True):
            places = zeros
            if level.spans != [1]:
                lots = rng.random(count)
                places = np.multiply(lots, spans[nodes], out=lots).astype(np.int64)
                if not isinstance(nodes, int):
                    places += level.bases.take(nodes)
            nodes, _ = level.read(places, chars)
        return matrix


def _chances(node: WordGraph, peers: int) -> list[int]:
    """In proportion to the sizes that follow, exactly where those are equal."""
    sizes = [rest.size for _, _, rest in node.branches]
    if len(set(sizes)) == 1:
        return [1] * len(sizes)
    bits = min(_WEIGHT_BITS, 62 - peers.bit_length())
    return [(size << bits) // node.size for size in sizes]
