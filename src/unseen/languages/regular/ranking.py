"""Numbering the strings of each length, so that any of them can be had by its rank."""

from collections.abc import Iterator
from functools import lru_cache

from unseen.budget import Meter
from unseen.languages.regular.build import both, run_of
from unseen.languages.regular.charset import CODE_POINTS, EVERY
from unseen.languages.regular.covering import Coverer
from unseen.languages.regular.derivatives import EDGE_STEPS, accepts, fitted, transitions
from unseen.languages.regular.queries import shortest_length
from unseen.languages.regular.slices import DEAD, END, SharedSlices, Slice
from unseen.languages.regular.terms import ANYTHING, NOTHING, Both, Not, Term
from unseen.languages.regular.writer import write_lookahead

STORED_BITS_PER_STEP = 256
STEPS_PER_CHARACTER = 600  # a slice this cheap is no blow-up, just the cost of a long value
PATIENCE = 8  # empty lengths in a row before it pays to search for the next value
MOST_AT_ONCE = 12  # parts of an intersection

_State = tuple[Slice | None, Term, int]
"""The strings of a slice, or of any kind, that match a term and have a length."""
_Move = tuple[int, int, _State]


class Ranking:
    """Builds slices on demand, only as deep as their length, and shares their common ends."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._slices: dict[_State, Slice] = {}
        self._intervals: dict[Term, list[tuple[int, int, Term]]] = {}
        self._shared = SharedSlices()
        self._coverer = Coverer(meter)

    def slices(self, term: Term, length: int, pool: Term = ANYTHING) -> list[Slice]:
        """Disjoint slices, none empty, that hold the matches of both terms at this length.

        Hundreds of candidates are taken one at a time. Most change nothing and the slice stays
        minimal, whereas their product has a state for every way in which any of them differ.
        """
        whole = fitted(both([term, pool]), length)
        if not isinstance(whole, Both) or len(whole.parts) <= MOST_AT_ONCE:
            strings = self._narrowed((None, whole, length))
            return [strings] if strings.size else []
        strings = self._narrowed((None, fitted(pool, length), length))
        outline = self._coverer.outline(strings)
        for part in _in_order(term):
            if not strings.size:
                break
            spent = self._meter.spent
            if self._coverer.covers(part, outline):
                self._refund(spent, length)
            elif (
                narrowed := self._narrowed((strings, fitted(part, length), length))
            ) is not strings:
                strings, outline = narrowed, self._coverer.outline(narrowed)
        return [strings] if strings.size else []

    def lengths(self, term: Term, start: int = 0) -> Iterator[int]:
        """Ascending lengths, among them every one from `start` up at which the term has a match."""
        length: int | None = max(start, term.shortest)
        misses = 0
        while length is not None and length <= term.longest:
            yield length
            misses = 0 if self.slices(term, length) else misses + 1
            length += 1
            if misses == PATIENCE:
                length = shortest_length(both([term, run_of(EVERY, length)]), self._meter)

    def shortlex(self, term: Term) -> Iterator[tuple[int, list[Slice]]]:
        return ((n, slices) for n in self.lengths(term) if (slices := self.slices(term, n)))

    def size_up_to(self, term: Term, limit: int) -> int:
        total = 0
        for _, slices in self.shortlex(term):
            self._meter.spend(STEPS_PER_CHARACTER)  # no value is drawn to make up for the refund
            total += sum(part.size for part in slices)
            if total >= limit:
                return limit
        return total

    def _narrowed(self, start: _State) -> Slice:
        """Find the missing states layer by layer, then count from the last layer back."""
        spent = self._meter.spent
        layers: list[dict[_State, list[_Move]]] = []
        states = {start}
        while states := {state for state in states if state not in self._slices}:
            if len(layers) == start[2]:
                self._slices.update((state, END if accepts(state[1]) else DEAD) for state in states)
                break
            layers.append({state: self._moves(*state) for state in states})
            states = {target for moves in layers[-1].values() for _, _, target in moves}
        while layers:
            for state, moves in layers.pop().items():
                self._slices[state] = self._joined(moves)
        if self._slices[start].size:
            self._refund(spent, start[2])
        return self._slices[start]

    def _refund(self, spent_before: int, length: int) -> None:
        self._meter.refund(min(self._meter.spent - spent_before, length * STEPS_PER_CHARACTER))

    def _moves(self, strings: Slice | None, term: Term, length: int) -> list[_Move]:
        if term not in self._intervals:
            edges = transitions(term, self._meter)
            self._intervals[term] = sorted(
                [(*span, target) for chars, target in edges for span in chars.intervals()]
            )
        moves = [
            (max(first, start), min(last, stop), (rest, following, length - 1))
            for first, last, rest in (strings.branches if strings else [(0, CODE_POINTS, None)])
            for start, stop, target in self._intervals[term]
            if start < last and first < stop
            if (following := fitted(target, length - 1)) is not NOTHING
        ]
        self._meter.spend(EDGE_STEPS * (1 + len({move[2] for move in moves})) + 3 * len(moves))
        return moves

    def _joined(self, moves: list[_Move]) -> Slice:
        branches = [
            (start, stop, rest) for start, stop, to in moves if (rest := self._slices[to]).size
        ]
        joined = self._shared.of(branches)
        self._meter.spend(len(branches) * joined.size.bit_length() // STORED_BITS_PER_STEP)
        return joined


@lru_cache(maxsize=16)
def _in_order(term: Term) -> list[Term]:
    """The parts of an intersection, light ones first, and the same in every process."""
    parts = term.parts if isinstance(term, Both) else [term]
    return sorted(parts, key=lambda p: (isinstance(p, Not), p.weight, write_lookahead(p, EVERY)))
