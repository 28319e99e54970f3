"""What the two algorithms share. They work on an item's place in its universe, from 1."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable
from itertools import islice
from typing import Any

from unseen.errors import BudgetExceeded, UnseenError
from unseen.messages import quoted
from unseen.theory.budget import DEFAULT_BUDGET
from unseen.theory.generators.in_the_limit.oracles import HypothesisList, Oracle, numbered
from unseen.theory.generators.in_the_limit.prefixes import ITEM_STEPS, Prefixes


class PositiveIntegers:
    def item(self, place: int) -> Any:
        return place

    def place(self, item: Any) -> int:
        if isinstance(item, bool) or not hasattr(item, "__index__") or item.__index__() < 1:
            raise UnseenError(
                f"items are positive integers here, not {quoted(item)}; give a universe"
            )
        return operator.index(item)

    def by_place(self, holds: Oracle) -> Oracle:
        return holds


class Listed(PositiveIntegers):
    """Any other universe, listed as far as it is needed."""

    def __init__(self, universe: Iterable[Any], budget: int) -> None:
        if isinstance(universe, str) or not isinstance(universe, Iterable):
            raise UnseenError(f"a universe is a language or an iterable, not {quoted(universe)}")
        self._universe, self._rest, self._most = universe, iter(universe), budget // ITEM_STEPS
        self._items: list[Any] = []
        self._places: dict[Any, int] = {}

    def item(self, place: int) -> Any:
        while len(self._items) < place:
            if not self._list_more():
                raise UnseenError(
                    "the universe has run out, and the algorithm needs infinite languages"
                )
        return self._items[place - 1]

    def place(self, item: Any) -> int:
        possible = not isinstance(self._universe, Container) or item in self._universe
        while item not in self._places:
            if not possible or not self._list_more():
                raise UnseenError(f"the example {quoted(item)} is not in the universe")
            if len(self._items) > self._most:
                raise BudgetExceeded(
                    f"the example {quoted(item)} is not among the first {self._most:,} items of "
                    "the universe; raise budget=, at a cost in time and memory"
                )
        return self._places[item]

    def by_place(self, holds: Oracle) -> Oracle:
        return lambda place: holds(self.item(place))

    def _list_more(self) -> bool:
        for item in islice(self._rest, 1):
            if self._places.setdefault(item, len(self._items) + 1) > len(self._items):
                self._items.append(item)
            return True
        return False


class InTheLimit(ABC):
    def __init__(
        self,
        hypotheses: HypothesisList,
        *,
        universe: Iterable[Any] | None = None,
        budget: int = DEFAULT_BUDGET,
    ) -> None:
        """`hypotheses` has predicates or languages: in an iterable, in a mapping, or as a function
        from i = 1, 2, ... to one.

        Items come in the order of `universe`, any language or iterable, which is by default the
        positive integers. No membership question is asked twice.
        """
        self._universe = PositiveIntegers() if universe is None else Listed(universe, budget)
        self._ignored: set[int] = set()
        listed = numbered(hypotheses)

        def hypothesis(index: int) -> Oracle | None:
            return None if (holds := listed(index)) is None else self._universe.by_place(holds)

        self._prefixes = Prefixes(hypothesis, self._ignored, budget)

    @property
    def queries(self) -> int:
        """The membership questions asked so far."""
        return self._prefixes.queries

    @property
    def sure(self) -> frozenset[Any]:
        """The examples that are taken for members of the target."""
        return frozenset(map(self._universe.item, self._prefixes.sure))

    @property
    def active(self) -> frozenset[int]:
        """The indices, from 1 and up to the round, of the languages that hold all of those."""
        return frozenset(self._prefixes.active)

    @property
    def protected(self) -> frozenset[Any]:
        return frozenset()

    def step(self, example: Any) -> Any:
        return self._universe.item(self._step(self._universe.place(example)))

    @abstractmethod
    def _step(self, example: int) -> int: ...
