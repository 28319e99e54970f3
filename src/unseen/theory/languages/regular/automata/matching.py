"""Membership, in linear time."""

from collections.abc import Callable, Iterator
from functools import reduce

from unseen.theory.budget import Meter
from unseen.theory.languages.regular.automata.derivatives import EDGE_STEPS, accepts, derive, fitted
from unseen.theory.languages.regular.syntax.terms import NOTHING, Term

MAX_TRANSITIONS = 50_000  # kept at a time
_SHORT = 48  # characters, which are read in one go


class State(dict[str, "State"]):
    """The successors by character. A known one costs a dictionary look-up and no Python."""

    __slots__ = ("matcher", "rejecting", "term")

    def __init__(self, term: Term, matcher: "Matcher") -> None:
        self.term, self.matcher = term, matcher
        self.rejecting = not accepts(term)

    def __missing__(self, char: str) -> "State":
        target = self[char] = self.matcher.follow(self.term, char)
        return target


_follow: Callable[[State, str], State] = dict.__getitem__  # quicker than the subclass's slot


class Matcher:
    """A term's automaton, built as far as the strings that it is asked about lead."""

    def __init__(self, term: Term, meter: Meter) -> None:
        self._meter = meter
        self._start = State(term, self)
        self._states = {term: self._start}
        self._transitions = 0

    def matches(self, text: str) -> bool:
        state = self.begin()
        if len(text) <= _SHORT:
            return not reduce(_follow, text, state).rejecting
        for start, stop in stretches(len(text)):
            if (term := fitted(state.term, len(text) - start)) is NOTHING:
                return False
            state = reduce(_follow, text[start:stop], self._state(term))
        return not state.rejecting

    def begin(self) -> State:
        self._meter.spent = 0  # each string has the whole budget
        return self._start

    def follow(self, term: Term, char: str) -> State:
        # Reading is free while the states stay about as heavy as the first.
        if term.weight > 2 * self._start.term.weight + EDGE_STEPS:
            self._meter.spend(term.weight)
        self._transitions += 1 + term.weight // EDGE_STEPS
        if self._transitions > MAX_TRANSITIONS:
            for state in list(self._states.values()):
                state.clear()
            self._states, self._transitions = {self._start.term: self._start}, 0
        return self._state(derive(term, char))

    def _state(self, term: Term) -> State:
        if term not in self._states:
            self._states[term] = State(term, self)
        return self._states[term]


def stretches(length: int) -> Iterator[tuple[int, int]]:
    """Doubling parts of a long walk. Between them it can stop, or shed counts that it cannot reach,
    each step of which would be a new state."""
    start = 0
    while start < length:
        yield start, (start := 2 * start + 4)
