"""The safe generator's rule for a batch: so many new values of a closure, or none."""

import math
import secrets
import sys
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse, islice
from typing import Generic, Literal

from unseen.errors import Exhausted, UnseenError
from unseen.messages import counted, quoted
from unseen.parts import Part
from unseen.theory.issuing.issued import Issued
from unseen.theory.issuing.wanted import Wanted
from unseen.theory.languages.base import Item, resumed, size_of
from unseen.theory.languages.filtered import Filtered, is_exact, superset_of
from unseen.theory.languages.protocols import Bookmarks, Counted, Language

Order = Literal["like", "shortlex"]

MAX_HELD = 100_000_000  # values in memory at once
_DRAWN_BEFORE_COUNTING = 20_000  # up to here, drawing values is the cheapest proof that they exist
_TRIED_FOR_ADVICE = 100
_CLAIMED_AT_ONCE = 1_000_000
_FILTERED_TO_COUNT = 1_000_000  # past this, a shortage is reported by its upper bound


@dataclass(frozen=True)
class Batch(Generic[Item]):
    closure: Language[Item]
    wanted: Wanted
    like: Sequence[Item]
    used: Set[Item]
    order: Order = "like"
    seed: int | None = None
    ledger: Issued[Item] | None = None
    part: Part = Part()  # noqa: RUF009

    def __post_init__(self) -> None:
        if self.order not in ("like", "shortlex"):
            raise UnseenError(f"the order is 'like' or 'shortlex', not {quoted(self.order)}")

    @cached_property
    def language(self) -> Language[Item]:
        return self.wanted.of(self.closure)

    def values(self, n: int | None, held: bool = False) -> Iterable[Item]:
        """`n` values, or all. A shortage is raised by this call, before any value is given.

        They are drawn as they are used where that is safe, unless they are to be `held` anyway.
        """
        if n is None:
            self._require_finite()
        elif not isinstance(n, int) or n < 0:
            raise UnseenError(f"the number of values must be 0 or more, not {quoted(n)}")
        certain = n is None or (n > _DRAWN_BEFORE_COUNTING and self._count_first(n))
        if held or not certain or self.ledger is not None:
            self._require_room(n)
        most = sys.maxsize if n is None else min(n, sys.maxsize)
        if self.ledger is None:
            values = islice(self._drawn({}), most)
            return values if certain else _enough(list(values), n)
        with self.ledger.transaction() as bookmarks:
            claimed = self._claimed(self.ledger, self._drawn(bookmarks), most)
            # Start again from the top: an earlier run may have skipped values that it excluded.
            claimed += self._claimed(self.ledger, self._drawn({}), most - len(claimed))
            return _enough(claimed, n)

    def can_give(self, n: int) -> bool:
        """Whether `n` values exist, or seem to where validators would take long to tell."""
        trial = replace(self, used=self._used(), ledger=None)
        try:
            if not trial._count_first(n):
                replace(trial, closure=superset_of(self.closure), order="shortlex").values(n)
                trial.values(min(n, _TRIED_FOR_ADVICE))
        except Exhausted:
            return False
        return True

    def count_up_to(self, most: int) -> int:
        """How many values are left, by drawing them."""
        trial = replace(self, used=self._used(), ledger=None)
        return sum(1 for _ in islice(trial._drawn({}), most))

    def _used(self) -> Set[Item]:
        """Reads the whole ledger, so it is only for a shortage."""
        return self.used if self.ledger is None else {*self.used, *self.ledger}

    def _drawn(self, bookmarks: Bookmarks) -> Iterator[Item]:
        seed = self.seed
        if seed is None:
            seed = secrets.randbits(128) if self.ledger is None else self.ledger.seed
        items = resumed(self.language, bookmarks, seed if self.order == "like" else None, self.like)
        items = filter(self.part.has, items) if self.part.total > 1 else items
        return filterfalse(self.used.__contains__, items) if self.used else items

    @staticmethod
    def _claimed(ledger: Issued[Item], values: Iterator[Item], most: int) -> list[Item]:
        claimed: list[Item] = []
        while batch := list(islice(values, min(most - len(claimed), _CLAIMED_AT_ONCE))):
            claimed += ledger.claim(batch)
        return claimed

    def _require_finite(self) -> None:
        if size_of(superset_of(self.language)) == math.inf:
            state = "may be" if isinstance(self.language, Filtered) else "is"
            raise UnseenError(
                f"the closure {state} infinite, so there is no end to all of its values; "
                "ask for a number of them, or set a maximum length"
            )

    def _require_room(self, n: int | None) -> None:
        count = size_of(superset_of(self.language)) - len(self.used) if n is None else n
        if count > MAX_HELD:
            raise UnseenError(
                f"{counted(count, 'value')} would have to be held in memory, as they are for a "
                f"ledger, a validator or a list, and the limit is {MAX_HELD:,}; ask for fewer at a "
                "time"
            )

    def _count_first(self, n: int) -> bool:
        """Whether `n` values certainly exist. Raises `Exhausted` if they certainly do not."""
        superset = superset_of(self.language)
        if not isinstance(superset, Counted):
            return False
        exact = is_exact(self.language) and self.part.total == 1
        size = superset.size_up_to(n + len(self.used))
        if size == n + len(self.used) or (not exact and size <= _FILTERED_TO_COUNT):
            return exact
        if size - sum(map(superset.__contains__, self.used)) >= n:
            return exact
        raise _shortage(n, size - sum(map(superset.__contains__, self._used())), exact)


def _enough(values: list[Item], n: int | None) -> list[Item]:
    if n is not None and len(values) < n:
        raise _shortage(n, len(values), exact=True)
    return values


def _shortage(n: int, available: int, exact: bool) -> Exhausted:
    amount = ("" if exact else "at most ") + counted(available, "fresh value")
    return Exhausted(
        f"asked for {counted(n, 'value')}, but the closure has "
        + (amount if available else "no fresh value"),
        available,
    )
