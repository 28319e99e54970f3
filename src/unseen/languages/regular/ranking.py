"""Numbering the strings of each length, so that any of them can be had by its rank."""

from collections.abc import Iterator
from functools import lru_cache

from unseen.budget import Meter
from unseen.languages.regular.build import both, run_of
from unseen.languages.regular.charset import CODE_POINTS, EVERY, CharSet
from unseen.languages.regular.derivatives import EDGE_STEPS, accepts, fitted, transitions
from unseen.languages.regular.queries import shortest_length
from unseen.languages.regular.slices import DEAD, END, SharedSlices, Slice
from unseen.languages.regular.terms import ANYTHING, NOTHING, Both, Chars, Not, Repeat, Term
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

    def slices(self, term: Term, length: int, pool: Term = ANYTHING) -> list[Slice]:
        """Disjoint slices, none empty, that hold the matches of both terms at this length.

        Hundreds of candidates are taken one at a time. Most change nothing and the slice stays
        minimal, whereas their product has a state for every way in which any of them differ.
        """
        whole = fitted(both([term, pool]), length)
        steps = [whole]
        if isinstance(whole, Both) and len(whole.parts) > MOST_AT_ONCE:
            steps = [pool, *_in_order(term)]
        strings = None
        for step in steps:
            if not (strings := self._narrowed((strings, fitted(step, length), length))).size:
                break
        return [strings] if strings and strings.size else []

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
        while states := {state for state in states if not self._settled(state)}:
            layers.append({state: self._moves(*state) for state in states})
            states = {target for moves in layers[-1].values() for _, _, target in moves}
        while layers:
            for state, moves in layers.pop().items():
                self._slices[state] = self._joined(moves)
        if self._slices[start].size:
            self._meter.refund(min(self._meter.spent - spent, start[2] * STEPS_PER_CHARACTER))
        return self._slices[start]

    def _settled(self, state: _State) -> bool:
        """Whether its slice is known, or can be told without reading a character."""
        if state in self._slices:
            return True
        strings, term, length = state
        if not length:
            self._slices[state] = END if accepts(term) else DEAD
        elif strings and (chars := _run_of(term)) and self._shared.alphabet(strings) <= chars:
            self._slices[state] = strings
        return state in self._slices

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


def _run_of(term: Term) -> CharSet | None:
    """Most formats come to a run within a few characters, and a fitted run has no count."""
    return term.body.chars if isinstance(term, Repeat) and isinstance(term.body, Chars) else None
