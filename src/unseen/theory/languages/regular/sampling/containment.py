"""A quick proof that a term matches every string of a graph, as most candidates do."""

from functools import reduce

from unseen.theory.budget import Meter
from unseen.theory.languages.regular.automata.derivatives import accepts, fitted, transitions
from unseen.theory.languages.regular.automata.matching import stretches
from unseen.theory.languages.regular.sampling.word_graph import WordGraph
from unseen.theory.languages.regular.syntax.charset import CharSet, union
from unseen.theory.languages.regular.syntax.terms import NOTHING, Term

MAX_STATES = 24  # at one position; past that, narrowing the graph is no slower


def _columns_of(strings: WordGraph) -> list[CharSet]:
    """The characters that occur at each position."""
    columns, nodes = [], {strings}
    while branches := [branch for node in nodes for branch in node.branches]:
        columns.append(CharSet(branch[:2] for branch in branches))
        nodes = {rest for _, _, rest in branches}
    return columns


class _Front(dict[int, "_Front"]):
    """All the states that some strings lead to, and by a column's number the next such set."""

    __slots__ = ("check", "terms")

    def __init__(self, terms: frozenset[Term], check: "ContainmentCheck") -> None:
        self.terms, self.check = terms, check

    def __missing__(self, column: int) -> "_Front":
        front = self[column] = self.check.after(self.terms, column)
        return front


class ContainmentCheck:
    """Reads sets of characters as a matcher reads characters, so a known step is one look-up."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._numbers: dict[CharSet, int] = {}
        self._columns: list[CharSet] = []
        self._fronts: dict[frozenset[Term], _Front] = {}
        self._edges: dict[Term, list[tuple[CharSet, Term]]] = {}

    def outline(self, strings: WordGraph) -> list[int]:
        """For each position, the number of the set of characters that occur there."""
        numbers = [
            self._numbers.setdefault(key, len(self._numbers)) for key in _columns_of(strings)
        ]
        self._columns = list(self._numbers)
        return numbers

    def holds_all(self, term: Term, outline: list[int]) -> bool:
        """True only if the term matches every string of the outline."""
        terms = frozenset([term])
        for start, stop in stretches(len(outline)):
            front = self._front({fitted(term, len(outline) - start) for term in terms})
            terms = reduce(dict.__getitem__, outline[start:stop], front).terms
        return all(map(accepts, terms))

    def after(self, terms: frozenset[Term], column: int) -> _Front:
        chars, targets = self._columns[column], set()
        for term in terms:
            if term not in self._edges:
                edges = self._edges[term] = transitions(term, self._meter)
                edges.append((~union(block for block, _ in edges), NOTHING))
            targets |= {target for block, target in self._edges[term] if block & chars}
        return self._front(targets)

    def _front(self, terms: set[Term]) -> _Front:
        key = frozenset([NOTHING] if NOTHING in terms or len(terms) > MAX_STATES else terms)
        if key not in self._fronts:
            self._fronts[key] = _Front(key, self)
        return self._fronts[key]
