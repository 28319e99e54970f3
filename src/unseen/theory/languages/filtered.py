"""A language less the items that fail some tests. It can be listed, but not counted."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import Any, Generic, cast

from unseen.errors import BudgetExceeded
from unseen.messages import listed
from unseen.theory.budget import DEFAULT_BUDGET
from unseen.theory.languages.base import Item, distinct, lacking, resumed
from unseen.theory.languages.protocols import Bookmarks, Language

STEPS_PER_TEST = 50
_PASSES_PER_BUDGET = 10  # each item that passes allows a tenth of the budget's failures more

Tests = tuple[tuple[str, Callable[[Any], object]], ...]
"""Functions that say whether an item passes, each with its name."""


class Filtered(Generic[Item]):
    exact = False
    """Whether the tests are known to pass all of the superset."""

    def __init__(
        self, superset: Language[Item], tests: Tests, budget: int = DEFAULT_BUDGET
    ) -> None:
        self.superset, self.tests, self._budget = superset, tests, budget

    def sample(self, seed: int | None = None, like: Iterable[Item] = ()) -> Iterator[Item]:
        return self.resume({}, secrets.randbits(128) if seed is None else seed, distinct(like))

    def resume(self, marks: Bookmarks, seed: int | None, like: Sequence[Item]) -> Iterator[Item]:
        """Gives up where next to nothing passes, since nothing can tell whether more would."""
        most = patience = self._budget // STEPS_PER_TEST
        passed = 0
        for tried, item in enumerate(resumed(self.superset, marks, seed, like), start=1):
            if self._passes(item):
                passed, patience = passed + 1, min(patience + most // _PASSES_PER_BUDGET, most)
                yield item
            elif (patience := patience - 1) < 0:
                raise BudgetExceeded(
                    f"almost nothing passes {listed([name for name, _ in self.tests])}: "
                    f"{passed:,} of {tried:,} values tried. Give a narrower format to draw from, "
                    "or more examples to rule out a validator that fits by chance, or raise "
                    "--budget (budget= in Python)"
                )

    def lacking(self, items: Sequence[Item]) -> list[Item]:
        outside = set(lacking(self.superset, items))
        return [item for item in items if item in outside or not self._passes(item)]

    def __iter__(self) -> Iterator[Item]:
        return self.resume({}, None, [])

    def __contains__(self, item: object) -> bool:
        return item in self.superset and self._passes(item)

    def __bool__(self) -> bool:
        return any(True for _ in self)

    def __and__(self, other: Language[Item]) -> "Filtered[Item]":
        if isinstance(other, Filtered) and type(other) is not Filtered:
            return other & self  # it has an order of its own, which must be kept
        common = meet([self.superset, superset_of(other)])
        filtered = [part for part in (common, self, other) if isinstance(part, Filtered)]
        tests = tuple(test for part in filtered for test in part.tests)
        budget = max(part._budget for part in (self, other) if isinstance(part, Filtered))
        return Filtered(superset_of(common), tests, budget)

    __rand__ = __and__

    def __repr__(self) -> str:
        return f"<{self.superset!r}, filtered by {listed([name for name, _ in self.tests])}>"

    def _passes(self, item: object) -> bool:
        try:
            for _, test in self.tests:
                if not test(item):
                    return False
        except ValueError:  # as from int("N/A")
            return False
        return True


def superset_of(language: Language[Item]) -> Language[Item]:
    """The language before any tests filter it."""
    return language.superset if isinstance(language, Filtered) else language


def is_exact(language: Language[Item]) -> bool:
    """Whether it is known to be all of its superset."""
    return not isinstance(language, Filtered) or language.exact


def meet(languages: Sequence[Language[Item]]) -> Language[Item]:
    """The intersection of languages of any kinds. Halving keeps the operands small."""
    if len(languages) == 1:
        return languages[0]
    half = len(languages) // 2
    one, other = meet(languages[:half]), meet(languages[half:])
    common = by_operator(one, other)
    if common is not NotImplemented:
        return cast(Language[Item], common)
    listed, tested = sorted([one, other], key=lambda language: not isinstance(language, Sized))
    return Filtered(listed, ((type(tested).__name__, tested.__contains__),))


def by_operator(one: object, other: object) -> Any:
    """`one & other`, but `NotImplemented` in place of Python's `TypeError` where neither takes it.

    So a `TypeError` that does come out is a fault inside an operator.
    """
    attempts = [(one, "__and__", other), (other, "__rand__", one)]
    if type(other) is not type(one) and isinstance(other, type(one)):
        attempts.reverse()  # as in Python, a subclass goes first
    results = (getattr(own, name)(rest) for own, name, rest in attempts if hasattr(own, name))
    return next((result for result in results if result is not NotImplemented), NotImplemented)
