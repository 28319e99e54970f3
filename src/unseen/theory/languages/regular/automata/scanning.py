"""Many strings through a matcher's automaton at once, a position at a time."""

from collections.abc import Sequence

import numpy as np

from unseen.theory.languages.regular.automata.matching import Matcher, State
from unseen.theory.languages.regular.sampling.bulk import Array

_UNKNOWN = -1
_FEW = 100  # strings, which are read sooner one by one
_MAX_CELLS = 1 << 22
_MAX_STATES = 2000


def unproven(matcher: Matcher, texts: Sequence[str]) -> list[str]:
    """The strings that are rejected, and those left unfinished: the longest, or in a blow-up."""
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
    order = np.argsort(-lengths, kind="stable")  # so the strings still being read come first
    cursors, lengths = (lengths.cumsum() - lengths)[order], lengths[order]
    table = _Table(matcher.begin(), np.flatnonzero(np.bincount(codes)))
    states = np.zeros(len(texts), np.int32)
    position = 0
    while (reading := len(texts) - int(lengths[::-1].searchsorted(position, "right"))) > _FEW:
        if not table.advance(states[:reading], codes.take(cursors[:reading] + position)):
            break
        position += 1
    doubtful = table.rejecting(states)
    doubtful[:reading] = True
    return list(map(texts.__getitem__, np.sort(order[doubtful]).tolist()))


class _Table:
    """A state is the offset of its row, which has a cell for each character that occurs."""

    def __init__(self, start: State, codes: Array) -> None:
        self._chars = list(map(chr, codes.tolist())) or [""]
        self._columns = np.zeros(codes.max(initial=0) + 1, np.int32)
        self._columns[codes] = np.arange(len(codes))
        self._states, self._rows = [start], {start.term: 0}
        self._most = min(_MAX_STATES, _MAX_CELLS // len(self._chars))
        self._cells = np.full(self._most * len(self._chars), _UNKNOWN, np.int32)

    def advance(self, states: Array, codes: Array) -> bool:
        """In place, unless the table is full."""
        cells, width = states + self._columns.take(codes), len(self._chars)
        targets = self._cells.take(cells)
        if targets.min() == _UNKNOWN:
            for cell in np.flatnonzero(np.bincount(cells[targets == _UNKNOWN])).tolist():
                target = self._states[cell // width][self._chars[cell % width]]
                if target.term not in self._rows:
                    if len(self._states) == self._most:
                        return False
                    self._rows[target.term] = len(self._states) * width
                    self._states.append(target)
                self._cells[cell] = self._rows[target.term]
            targets = self._cells.take(cells)
        states[:] = targets
        return True

    def rejecting(self, states: Array) -> Array:
        verdicts: Array = np.array([state.rejecting for state in self._states])
        return verdicts.take(states // len(self._chars))
