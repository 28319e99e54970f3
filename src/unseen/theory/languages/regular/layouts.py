"""Examples of one layout, and the strings that their windows spell."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from operator import contains, itemgetter

from unseen.theory.budget import Meter
from unseen.theory.languages.regular.automata.derivatives import EDGE_STEPS, accepts, derive, fitted
from unseen.theory.languages.regular.sampling.word_graph import DEAD, END, SharedGraphs, WordGraph
from unseen.theory.languages.regular.syntax.build import (
    ahead,
    concat,
    either,
    one_of,
    repeat,
    sequence,
)
from unseen.theory.languages.regular.syntax.charset import CharSet
from unseen.theory.languages.regular.syntax.terms import ANYTHING, EMPTY, NOTHING, Term

_FREE_STATES = 32  # for each context, not charged to the budget, since they grow with the input
_KEPT_GRAPHS = 4

_State = tuple[str, Term]
"""The characters that the next window begins with, and what a constraint still asks for."""


class _Blanks(dict[int, int]):
    def __missing__(self, code: int) -> int:
        blanked = self[code] = ord("0") if chr(code).isalnum() else code
        return blanked


_BLANKS = _Blanks()


def layout_of(text: str) -> str:
    """
    >>> layout_of("INV-42/é")
    '000-00/0'
    """
    return text.translate(_BLANKS)


class Layout:
    """The strings whose window at each position is there in more than `tolerance` examples."""

    def __init__(self, examples: Sequence[str], window: int, tolerance: int) -> None:
        self.examples = examples
        self.length = len(examples[0])
        self._window, self._tolerance = window, tolerance
        self._graphs: dict[Term, WordGraph] = {}

    def rare_windows(self, text: str) -> int:
        """How many windows of a text with this layout are not allowed."""
        return sum([text[span] not in allowed for span, allowed in self._windows])

    def matching(self, wanted: Term, meter: Meter) -> WordGraph:
        """Those of the strings that match a term."""
        term = fitted(wanted, self.length)
        if term not in self._graphs:
            if len(self._graphs) == _KEPT_GRAPHS:
                self._graphs.clear()
            self._graphs[term] = self._walk(term, meter)
        return self._graphs[term]

    def term(self) -> Term:
        """A class for each position, and a lookahead for each window that says more than those.

        Its size is that of the windows. Without lookahead, a pattern can be exponentially larger.
        """
        columns = [{text[-1] for text in allowed} for _, allowed in self._windows]
        checks: dict[int, Term] = {}
        for span, allowed in self._windows:
            usable = [text for text in allowed if all(map(contains, columns[span], text))]
            if len(usable) < math.prod(map(len, columns[span])):
                check = ahead(concat(_spelled(_followers(usable)), ANYTHING))
                checks[span.start] = concat(checks.get(span.start, EMPTY), check)
        return sequence(_runs(columns, checks))

    @cached_property
    def _windows(self) -> list[tuple[slice, frozenset[str]]]:
        spans = (slice(max(stop - self._window, 0), stop) for stop in range(1, self.length + 1))
        return [(span, self._common(map(itemgetter(span), self.examples))) for span in spans]

    def _common(self, windows: Iterable[str]) -> frozenset[str]:
        return frozenset(text for text, n in Counter(windows).items() if n > self._tolerance)

    def _walk(self, term: Term, meter: Meter) -> WordGraph:
        """Find the states layer by layer, then count from the last layer back."""
        layers: list[dict[_State, list[tuple[int, _State]]]] = []
        states = {("", term)}
        for _, allowed in self._windows:
            followers = _followers(allowed)
            if len(states) > _FREE_STATES * len(followers):
                meter.spend(sum(EDGE_STEPS + rest.weight for _, rest in states))
            layers.append({state: self._moves(state, followers) for state in states})
            if not (states := {to for moves in layers[-1].values() for _, to in moves}):
                return DEAD
        graphs = {state: END if accepts(state[1]) else DEAD for state in states}
        shared = SharedGraphs()
        while layers:
            graphs = {
                state: shared.of([(at, at + 1, graphs[to]) for at, to in moves if graphs[to].size])
                for state, moves in layers.pop().items()
            }
        return graphs["", term]

    def _moves(self, state: _State, followers: dict[str, str]) -> list[tuple[int, _State]]:
        context, term = state
        dropped = len(context) + 1 == self._window
        return [
            (ord(char), ((context + char)[dropped:], rest))
            for char in followers.get(context, "")
            if (rest := derive(term, char)) is not NOTHING
        ]


def _followers(windows: Iterable[str]) -> dict[str, str]:
    """The last characters of windows, in order, by what comes before them."""
    followers: dict[str, str] = defaultdict(str)
    for window in sorted(windows):
        followers[window[:-1]] += window[-1]
    return followers


def _spelled(followers: dict[str, str]) -> Term:
    firsts: dict[tuple[str, ...], str] = defaultdict(str)
    for context, lasts in followers.items():
        firsts[*context[1:], lasts] += context[0]
    return either(sequence(map(_any_of, (first, *rest))) for rest, first in firsts.items())


def _runs(columns: list[set[str]], checks: dict[int, Term]) -> Iterator[Term]:
    start = 0
    for stop in range(1, len(columns) + 1):
        if stop == len(columns) or stop in checks or columns[stop] != columns[start]:
            run = repeat(_any_of(columns[start]), stop - start, stop - start)
            yield concat(checks.get(start, EMPTY), run)
            start = stop


def _any_of(chars: Iterable[str]) -> Term:
    return one_of(CharSet.of(*chars))
