"""A language less the items that fail some tests. It can be listed, but not counted."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import Any, Generic, cast

from unseen.budget import DEFAULT_BUDGET
from unseen.errors import BudgetExceeded
from unseen.languages.base import (
    Algebra,
    Bookmarks,
    Item,
    Language,
    distinct,
    intersection,
    resumed,
)
from unseen.messages import listed

STEPS_PER_TEST = 50
_PATIENCE_PER_PASS = 10  # each item that passes earns back a tenth of the budget

Tests = tuple[tuple[str, Callable[[Any], object]], ...]
"""Functions that say whether an item passes, each with its name."""


class Filtered(Generic[Item]):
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
                passed, patience = passed + 1, min(patience + most // _PATIENCE_PER_PASS, most)
                yield item
            elif (patience := patience - 1) < 0:
                raise BudgetExceeded(
                    f"almost nothing passes {listed([name for name, _ in self.tests])}: "
                    f"{passed:,} of {tried:,} values tried. Give a narrower format to draw from, "
                    "or more examples to rule out a validator that fits by chance, or raise "
                    "--budget (budget= in Python)"
                )

    def __iter__(self) -> Iterator[Item]:
        return self.resume({}, None, [])

    def __contains__(self, item: object) -> bool:
        return item in self.superset and self._passes(item)

    def __and__(self, other: Language[Item]) -> "Filtered[Item]":
        common = meet([self.superset, superset_of(other)])
        sifted = [part for part in (common, self, other) if isinstance(part, Filtered)]
        tests = tuple(test for part in sifted for test in part.tests)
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
    """The part of a language that is known exactly."""
    return language.superset if isinstance(language, Filtered) else language


def meet(languages: Sequence[Language[Item]]) -> Language[Item]:
    """The intersection of languages of any kinds. Where `&` fails, one is sifted by the others."""
    try:
        return intersection(cast(Sequence[Algebra[Item]], languages))
    except TypeError:
        first, *others = sorted(languages, key=lambda language: not isinstance(language, Sized))
        return Filtered(
            first, tuple((type(other).__name__, other.__contains__) for other in others)
        )
