"""Numbering the strings of each length, so that any of them can be had by its rank."""

from collections.abc import Iterator
from functools import lru_cache

from unseen.theory.budget import Meter
from unseen.theory.languages.regular.automata.derivatives import (
    EDGE_STEPS,
    accepts,
    fitted,
    transitions,
)
from unseen.theory.languages.regular.automata.queries import shortest_length
from unseen.theory.languages.regular.printing.writer import write_lookahead
from unseen.theory.languages.regular.sampling.containment import ContainmentCheck
from unseen.theory.languages.regular.sampling.word_graph import DEAD, END, SharedGraphs, WordGraph
from unseen.theory.languages.regular.syntax.build import both, run_of
from unseen.theory.languages.regular.syntax.charset import CODE_POINTS, EVERY
from unseen.theory.languages.regular.syntax.terms import ANYTHING, NOTHING, Both, Not, Term

STORED_BITS_PER_STEP = 256
STEPS_PER_CHARACTER = 600  # free of charge: the budget is for blow-ups, not for long values
PATIENCE = 8  # empty lengths in a row before it pays to search for the next value
MOST_AT_ONCE = 12  # parts of an intersection

_State = tuple[WordGraph | None, Term, int]
"""The strings of a graph, or of any kind, that match a term and have a length."""
_Move = tuple[int, int, _State]


class Ranking:
    """Builds graphs on demand, only as deep as their length, and shares their common ends."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._graphs: dict[_State, WordGraph] = {}
        self._intervals: dict[Term, list[tuple[int, int, Term]]] = {}
        self._shared = SharedGraphs()
        self._containment = ContainmentCheck(meter)

    def graphs(self, term: Term, length: int, pool: Term = ANYTHING) -> list[WordGraph]:
        """Disjoint graphs, none empty, that hold the matches of both terms at this length.

        Hundreds of candidates are taken one at a time. Most change nothing and the graph stays
        minimal, whereas their product has a state for every way in which any of them differ.
        """
        whole = fitted(both([term, pool]), length)
        if not isinstance(whole, Both) or len(whole.parts) <= MOST_AT_ONCE:
            strings = self._narrowed((None, whole, length))
            return [strings] if strings.size else []
        strings = self._narrowed((None, fitted(pool, length), length))
        outline = self._containment.outline(strings)
        for part in _in_order(term):
            if not strings.size:
                break
            spent = self._meter.spent
            if self._containment.holds_all(part, outline):
                self._refund(spent, length)
            elif (
                narrowed := self._narrowed((strings, fitted(part, length), length))
            ) is not strings:
                strings, outline = narrowed, self._containment.outline(narrowed)
        return [strings] if strings.size else []

    def lengths(self, term: Term, start: int = 0) -> Iterator[int]:
        """Ascending lengths, among them every one from `start` up at which the term has a match."""
        length: int | None = max(start, term.shortest)
        misses = 0
        while length is not None and length <= term.longest:
            yield length
            misses = 0 if self.graphs(term, length) else misses + 1
            length += 1
            if misses == PATIENCE:
                length = shortest_length(both([term, run_of(EVERY, length)]), self._meter)

    def shortlex(self, term: Term) -> Iterator[tuple[int, list[WordGraph]]]:
        return ((n, graphs) for n in self.lengths(term) if (graphs := self.graphs(term, n)))

    def size_up_to(self, term: Term, most: int) -> int:
        total = 0
        for _, graphs in self.shortlex(term):
            # Cheap graphs are free, so without this charge counting could go on for ever.
            self._meter.spend(STEPS_PER_CHARACTER)
            total += sum(part.size for part in graphs)
            if total >= most:
                return most
        return total

    def _narrowed(self, start: _State) -> WordGraph:
        """Find the missing states layer by layer, then count from the last layer back."""
        spent = self._meter.spent
        layers: list[dict[_State, list[_Move]]] = []
        states = {start}
        while states := {state for state in states if state not in self._graphs}:
            if len(layers) == start[2]:
                self._graphs.update((state, END if accepts(state[1]) else DEAD) for state in states)
                break
            layers.append({state: self._moves(*state) for state in states})
            states = {target for moves in layers[-1].values() for _, _, target in moves}
        while layers:
            for state, moves in layers.pop().items():
                self._graphs[state] = self._joined(moves)
        if self._graphs[start].size:
            self._refund(spent, start[2])
        return self._graphs[start]

    def _refund(self, spent_before: int, length: int) -> None:
        """Give back the steps that any strings of this length would have taken."""
        self._meter.refund(min(self._meter.spent - spent_before, length * STEPS_PER_CHARACTER))

    def _moves(self, strings: WordGraph | None, term: Term, length: int) -> list[_Move]:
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

    def _joined(self, moves: list[_Move]) -> WordGraph:
        branches = [
            (start, stop, rest) for start, stop, to in moves if (rest := self._graphs[to]).size
        ]
        joined = self._shared.of(branches)
        self._meter.spend(len(branches) * joined.size.bit_length() // STORED_BITS_PER_STEP)
        return joined


@lru_cache(maxsize=16)
def _in_order(term: Term) -> list[Term]:
    """The parts of an intersection, light ones first, and the same in every process."""
    parts = term.parts if isinstance(term, Both) else [term]
    return sorted(parts, key=lambda p: (isinstance(p, Not), p.weight, write_lookahead(p, EVERY)))
