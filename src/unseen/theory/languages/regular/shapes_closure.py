"""The closure of `shapes`: a finite regular language, kept as its layouts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import filterfalse

from unseen.theory.budget import Meter
from unseen.theory.languages.regular.language import Regular
from unseen.theory.languages.regular.layouts import Layout, layout_of
from unseen.theory.languages.regular.printing.readable import spelled
from unseen.theory.languages.regular.sampling.ranking import Ranking
from unseen.theory.languages.regular.sampling.word_graph import WordGraph
from unseen.theory.languages.regular.syntax.build import both, either
from unseen.theory.languages.regular.syntax.terms import ANYTHING, Term


class ShapesClosure(Regular):
    """The strings of some layouts that also lie in a language.

    Layouts are disjoint, so each is counted and drawn by itself. One automaton for them all would
    have a state for every set of layouts that share a prefix.
    """

    def __init__(self, layouts: Mapping[str, Layout], within: Regular) -> None:
        self.layouts, self._within = layouts, within
        self._alphabet, self._budget, self._names = within._alphabet, within._budget, within._names
        self._source = None

    @cached_property
    def size(self) -> int:
        shortlex = self._ranking().shortlex(self._ranked)
        return sum(part.size for _, graphs in shortlex for part in graphs)

    @cached_property
    def pattern(self) -> str:
        meter = self._meter()
        kept = {layout: layout.matching(self._ranked, meter).size for layout in self._all}
        cut = any(
            size < language.matching(ANYTHING, meter).size
            for language, size in kept.items()
            if size
        )
        term = either(layout.term() for layout, size in kept.items() if size)
        return spelled(both([term, self._ranked]) if cut else term, self._alphabet, self._budget)

    def size_up_to(self, limit: int) -> int:
        return min(self.size, limit)

    def lacking(self, texts: Sequence[str]) -> list[str]:
        return list(filterfalse(self.__contains__, texts))

    def __contains__(self, item: object) -> bool:
        if not isinstance(item, str) or not (layout := self.layouts.get(layout_of(item))):
            return False
        return not layout.rare_windows(item) and item in self._within

    def __bool__(self) -> bool:
        return any(self._ranking().shortlex(self._ranked))

    def __and__(self, other: Regular) -> Regular:
        if not isinstance(other, Regular):
            return NotImplemented
        return ShapesClosure(self.layouts, Regular.__and__(self._within, other))

    __rand__ = __and__

    def __sub__(self, other: Regular) -> Regular:
        if not isinstance(other, Regular):
            return NotImplemented
        return ShapesClosure(self.layouts, self._within - other)

    @cached_property
    def _term(self) -> Term:  # type: ignore[override]
        """For the operators that have no shorter way."""
        return both([either(layout.term() for layout in self._all), self._ranked])

    @property
    def _ranked(self) -> Term:
        return self._within._term

    @property
    def _all(self) -> list[Layout]:
        return [self.layouts[name] for name in sorted(self.layouts)]

    def _ranking(self) -> Ranking:
        return _LayoutRanking(self._all, self._meter())


class _LayoutRanking(Ranking):
    """Ranks the matches of a term among the strings of the layouts."""

    def __init__(self, layouts: list[Layout], meter: Meter) -> None:
        super().__init__(meter)
        self._by_length: dict[int, list[Layout]] = defaultdict(list)
        for layout in layouts:
            self._by_length[layout.length].append(layout)

    def graphs(self, term: Term, length: int, pool: Term = ANYTHING) -> list[WordGraph]:
        term = both([term, pool])
        graphs = (layout.matching(term, self._meter) for layout in self._by_length.get(length, ()))
        return [part for part in graphs if part.size]

    def lengths(self, term: Term, start: int = 0) -> Iterator[int]:
        return (length for length in sorted(self._by_length) if length >= start)
