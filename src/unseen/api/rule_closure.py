"""The closure of `Rules`: a pattern's strings, filtered by the rules, with a sampler of its own."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, filterfalse, islice
from typing import Any

from unseen.api.advice.findings import warn_of
from unseen.errors import BudgetExceeded
from unseen.learning.values import ColumnLearner
from unseen.model.model import Model
from unseen.synthesis.run import Run
from unseen.synthesis.sample import sample
from unseen.synthesis.used_keys import UsedKeys
from unseen.tables.table import ByColumn
from unseen.theory.budget import DEFAULT_BUDGET
from unseen.theory.languages.base import lacking, resumed
from unseen.theory.languages.filtered import Filtered, meet, superset_of
from unseen.theory.languages.protocols import Bookmarks, Language
from unseen.theory.languages.regular import Regular
from unseen.theory.languages.regular.syntax.parser import parse_alphabet

_STEPS_PER_TEST = 10
_FIRST_BATCH, _LARGEST_BATCH = 64, 16_384


class RuleClosure(Filtered[str]):
    """`within` has the languages that it was intersected with.

    That of a rules file has no `learner`, and leaves out the examples by their hashes.
    """

    def __init__(
        self,
        model: Model,
        alphabet: str | None = None,
        budget: int = DEFAULT_BUDGET,
        within: Sequence[Language[str]] = (),
        learner: ColumnLearner | None = None,
    ) -> None:
        assert model.column
        self._model, self._column, self.learner = model, model.column, learner
        self._alphabet, self._budget, self._within = alphabet, budget, within
        self.tests = (("rules", self.__contains__),)

    @cached_property
    def superset(self) -> Language[str]:  # type: ignore[override]
        pattern = Regular(self._column.pattern(), self._alphabet, self._budget)
        return superset_of(meet([pattern, *map(superset_of, self._within)]))

    @property
    def exact(self) -> bool:  # type: ignore[override]
        return (
            self._model.known is None
            and self._column.is_exact
            and all(isinstance(language, Regular) for language in self._within)
        )

    def lacking(self, items: Sequence[Any]) -> list[Any]:
        members = set(self._members([item for item in items if isinstance(item, str)]))
        return [item for item in items if not isinstance(item, str) or item not in members]

    def resume(self, marks: Bookmarks, seed: int | None, like: Sequence[str]) -> Iterator[str]:
        return chain.from_iterable(self._batches(marks, seed, like))

    def __contains__(self, item: object) -> bool:
        return not self.lacking([item])

    def __and__(self, other: Language[str]) -> "RuleClosure":
        within = [*self._within, other]
        return RuleClosure(self._model, self._alphabet, self._budget, within, self.learner)

    __rand__ = __and__

    def __repr__(self) -> str:
        layouts = "; or ".join(statement.text for statement in self._column.descriptions())
        return f"<the closure of rules: {layouts}>"

    def _batches(
        self, marks: Bookmarks, seed: int | None, like: Sequence[str]
    ) -> Iterator[Iterable[str]]:
        """First the sampler's values, then what it missed, and last the examples."""
        if seed is None:
            yield searched(resumed(self.superset, marks, None, like), self._members, self._budget)
            return
        examples = self._column.examples if self._model.known is None else ()
        used = UsedKeys(self._model, ByColumn([examples]))
        for batch in sample(self._model, math.inf, seed, Run(used, marks, warn_of, watermark=True)):
            yield self._inside(list(batch.table.columns[0]))
        rest = (text for text in resumed(self.superset, {}, seed, like) if (text,) not in used)
        yield searched(rest, self._members, self._budget)
        yield self._members(examples)

    def _members(self, texts: Sequence[str]) -> list[str]:
        return self._inside(list(compress(texts, self._column.allows(texts))))

    def _inside(self, texts: list[str]) -> list[str]:
        if strays := parse_alphabet(self._alphabet).lacking("".join(texts)):
            texts = list(filter(strays.isdisjoint, texts))
        for language in self._within:
            outside = set(lacking(language, texts))
            texts = [text for text in texts if text not in outside] if outside else texts
        known = self._model.known
        return texts if known is None else list(filterfalse(known.__contains__, texts))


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
