"""The closure of `Rules`: a pattern's strings, filtered by the rules, with a sampler of its own."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, filterfalse, islice
from typing import Any

from unseen.errors import BudgetExceeded
from unseen.languages.base import lacking, resumed
from unseen.languages.filtered import Filtered, meet, superset_of
from unseen.languages.protocols import Bookmarks, Language
from unseen.languages.regular import Regular
from unseen.languages.regular.syntax.parser import parse_alphabet
from unseen.rulebook.values import ValueBook
from unseen.sampling.values import counted_values, drawn_values

_STEPS_PER_TEST = 10
_FIRST_BATCH, _LARGEST_BATCH = 64, 16_384


class RuleClosure(Filtered[str]):
    """`within` has the languages that it was intersected with."""

    def __init__(
        self,
        learnt: ValueBook,
        alphabet: str | None,
        budget: int,
        within: Sequence[Language[str]] = (),
    ) -> None:
        self.learnt, self._alphabet, self._budget, self._within = learnt, alphabet, budget, within
        self.tests = (("rules", self.__contains__),)

    @cached_property
    def superset(self) -> Language[str]:  # type: ignore[override]
        pattern = Regular(self.learnt.pattern(), self._alphabet, self._budget)
        return superset_of(meet([pattern, *map(superset_of, self._within)]))

    @property
    def exact(self) -> bool:  # type: ignore[override]
        return self.learnt.is_exact and all(isinstance(one, Regular) for one in self._within)

    def lacking(self, items: Sequence[Any]) -> list[Any]:
        members = set(self._members([item for item in items if isinstance(item, str)]))
        return [item for item in items if not isinstance(item, str) or item not in members]

    def resume(self, marks: Bookmarks, seed: int | None, like: Sequence[str]) -> Iterator[str]:
        return chain.from_iterable(self._batches(marks, seed, like))

    def __contains__(self, item: object) -> bool:
        return not self.lacking([item])

    def __and__(self, other: Language[str]) -> "RuleClosure":
        return RuleClosure(self.learnt, self._alphabet, self._budget, [*self._within, other])

    __rand__ = __and__

    def __repr__(self) -> str:
        layouts = "; or ".join(statement.text for statement in self.learnt.descriptions())
        return f"<the closure of rules: {layouts}>"

    def _batches(
        self, marks: Bookmarks, seed: int | None, like: Sequence[str]
    ) -> Iterator[Iterable[str]]:
        """First a counter's next values, then the sampler's, what it missed, and the examples."""
        if seed is None:
            yield searched(resumed(self.superset, marks, None, like), self._members, self._budget)
            return
        given = set[str]()
        for batch in counted_values(self.learnt, seed, marks):
            given.update(batch)
            yield self._inside(batch)
        # The seed rows of a rules file may have been among those.
        examples = list(filterfalse(given.__contains__, self.learnt.examples))
        given.update(examples)
        yield from map(self._inside, drawn_values(self.learnt, seed, marks, given))
        rest = resumed(self.superset, {}, seed, like)
        yield searched(filterfalse(given.__contains__, rest), self._members, self._budget)
        yield self._members(examples)

    def _members(self, texts: Sequence[str]) -> list[str]:
        return self._inside(list(compress(texts, self.learnt.allows(texts))))

    def _inside(self, texts: list[str]) -> list[str]:
        if strays := parse_alphabet(self._alphabet).lacking("".join(texts)):
            texts = list(filter(strays.isdisjoint, texts))
        for language in self._within:
            outside = set(lacking(language, texts))
            texts = [text for text in texts if text not in outside] if outside else texts
        return texts


def searched(
    values: Iterable[str], members: Callable[[list[str]], list[str]], budget: int
) -> Iterator[str]:
    """Gives up after a long run of failures, since nothing can tell whether more would pass."""
    rest, size, failures = iter(values), _FIRST_BATCH, 0
    while batch := list(islice(rest, size)):
        found = members(batch)
        yield from found
        failures = max(0, failures + len(batch) - 1000 * len(found))
        if failures > budget // _STEPS_PER_TEST:
            raise BudgetExceeded(
                f"no more values that obey the rules were found in {failures:,} tries; ask for "
                "fewer, in the like order, or raise --budget (budget= in Python)"
            )
        size = min(4 * size, _LARGEST_BATCH)
