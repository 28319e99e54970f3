"""`Integers`, the languages of the papers' examples."""

import heapq
import math
import operator
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from numbers import Integral
from random import Random
from typing import Any, SupportsIndex, TypeAlias

from unseen.errors import UnseenError
from unseen.messages import quoted
from unseen.theory.languages.integers.periodic import ALL, NONE, Periodic
from unseen.theory.languages.integers.spelling import Stretch, spelled
from unseen.theory.languages.protocols import Size

Operand: TypeAlias = "Integers | set[int] | frozenset[int] | range"

_FIRST_RUN, _LONGEST_RUN = 256, 1 << 16


class Integers:
    """Finite sets, rays and progressions, with all their unions, intersections and differences.

    An immutable set that iterates in the order 0, 1, -1, 2, -2, ... Operators also take Python's
    sets and ranges.

    >>> a, b = Integers.at_least(10) | {1, 2, 3}, Integers.at_most(-10) | {1, 2, 3}
    >>> a & b, (a & b).size, a & Integers.multiples(4)
    (Integers({1, 2, 3}), 3, Integers.at_least(12, step=4))
    """

    _cuts: list[int]
    _between: list[Periodic]

    def __init__(self, items: Iterable[SupportsIndex] = ()) -> None:
        """A finite set. A `range` of any length is kept as such."""
        if isinstance(items, Integers):
            self._cuts, self._between = items._cuts, items._between
        elif isinstance(items, range) and items:
            low, high = sorted((items[0], items[-1]))
            self._settle(NONE, [(low, Periodic.of(abs(items.step), low)), (high + 1, NONE)])
        elif isinstance(items, Iterable):
            numbers = set(map(_integer, items))
            cuts = sorted(numbers | {number + 1 for number in numbers})
            self._settle(NONE, [(cut, ALL if cut in numbers else NONE) for cut in cuts])
        else:
            raise UnseenError(f"Integers takes a collection, such as {{1}}, not {quoted(items)}")

    @staticmethod
    def at_least(first: int, step: int = 1) -> "Integers":
        """first, first + step, first + 2 step, ..."""
        first = _integer(first)
        return _of(NONE, [(first, Periodic.of(_step(step), first))])

    @staticmethod
    def at_most(last: int, step: int = 1) -> "Integers":
        """last, last - step, last - 2 step, ..."""
        return -Integers.at_least(-_integer(last), step)

    @staticmethod
    def multiples(step: int, offset: int = 0) -> "Integers":
        """offset + k step for every integer k, of either sign."""
        return _of(Periodic.of(_step(step), _integer(offset)), [])

    @property
    def size(self) -> Size:
        """The exact number of members, or `math.inf`."""
        total = 0
        for start, stop, periodic in self._stretches():
            if start is None or stop is None:
                return math.inf
            total += periodic.count(start, stop)
        return total

    def __contains__(self, item: Any) -> bool:
        return isinstance(item, int | Integral) and int(item) in self._at(int(item))

    def __iter__(self) -> Iterator[int]:
        return heapq.merge(self._upward(0), map(operator.neg, (-self)._upward(1)), key=abs)

    def sample(self, seed: int | None = None, like: Iterable[int] = ()) -> Iterator[int]:
        """Each member once, in random order.

        Up to 65,536 members are shuffled whole. A larger set is read in its own order, in ever
        longer runs, and each run is shuffled.
        """
        rng, members = Random(None if seed is None else str(seed)), iter(self)
        size = _LONGEST_RUN if self.size <= _LONGEST_RUN else _FIRST_RUN
        while run := list(islice(members, size)):
            yield from sorted(run, key=lambda _: rng.random())  # `shuffle` may vary between Pythons
            size = min(2 * size, _LONGEST_RUN)

    def __bool__(self) -> bool:
        return any(self._between)

    def __neg__(self) -> "Integers":
        """The mirror image."""
        last, *others = map(cache(operator.neg), reversed(self._between))
        return _of(last, list(zip([1 - cut for cut in reversed(self._cuts)], others, strict=True)))

    def __and__(self, other: Operand) -> "Integers":
        return self._joined(other, operator.and_)

    def __or__(self, other: Operand) -> "Integers":
        return self._joined(other, operator.or_)

    def __sub__(self, other: Operand) -> "Integers":
        return self._joined(other, operator.sub)

    def __rsub__(self, other: Operand) -> "Integers":
        return self._joined(other, lambda mine, theirs: theirs - mine)

    __rand__, __ror__ = __and__, __or__

    def __le__(self, other: Operand) -> bool:
        return not self - other

    def __ge__(self, other: Operand) -> bool:
        return not other - self

    def __lt__(self, other: Operand) -> bool:
        return self <= other and not self >= other

    def __gt__(self, other: Operand) -> bool:
        return self >= other and not self <= other

    def __eq__(self, other: object) -> bool:
        return other <= self <= other if isinstance(other, Integers) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.size, next(iter(self), None)))

    def __repr__(self) -> str:
        return spelled(self._stretches())

    def _settle(self, lowest: Periodic, changes: list[tuple[int, Periodic]]) -> None:
        """`lowest` holds below the first cut, and each other set from its cut up to the next."""
        self._cuts, self._between = [], [lowest]
        for index, (cut, periodic) in enumerate(changes, start=1):
            if index < len(changes) and not periodic.count(cut, changes[index][0]):
                periodic = NONE
            if periodic != self._between[-1]:
                self._cuts.append(cut)
                self._between.append(periodic)

    def _at(self, number: int) -> Periodic:
        return self._between[bisect_right(self._cuts, number)]

    def _stretches(self) -> Iterator[Stretch]:
        bounded = zip([None, *self._cuts], [*self._cuts, None], self._between, strict=True)
        return (stretch for stretch in bounded if stretch[2])

    def _upward(self, least: int) -> Iterator[int]:
        for start, stop, periodic in self._stretches():
            number = periodic.first_from(least if start is None else max(start, least))
            while stop is None or number < stop:
                yield number
                number = periodic.first_from(number + 1)

    def _joined(self, other: Operand, join: Callable[[Periodic, Periodic], Periodic]) -> "Integers":
        if not isinstance(other, Integers | set | frozenset | range):
            return NotImplemented
        other, join = other if isinstance(other, Integers) else Integers(other), cache(join)
        cuts = sorted({*self._cuts, *other._cuts})
        changes = [(cut, join(self._at(cut), other._at(cut))) for cut in cuts]
        return _of(join(self._between[0], other._between[0]), changes)


def _of(lowest: Periodic, changes: list[tuple[int, Periodic]]) -> Integers:
    language = object.__new__(Integers)
    language._settle(lowest, changes)
    return language


def _integer(number: SupportsIndex) -> int:
    try:
        return operator.index(number)
    except TypeError:
        raise UnseenError(f"{quoted(number)} is not an integer") from None


def _step(step: int) -> int:
    if _integer(step) < 1:
        raise UnseenError(f"a step is a positive integer, not {quoted(step)}")
    return int(step)
