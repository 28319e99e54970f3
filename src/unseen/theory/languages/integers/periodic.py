"""Periodic sets of integers, as progressions added and taken away.

Inclusion and exclusion keeps "all but the multiples of a billion" at two terms, where a list of
remainders would need a billion.
"""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from unseen.errors import BudgetExceeded

MAX_PAIRS = 250_000


class Progression(NamedTuple):
    """The integers that leave `offset` when divided by `step`."""

    step: int
    offset: int

    def holds(self, number: int) -> bool:
        return number % self.step == self.offset

    def first_from(self, start: int) -> int:
        return start + (self.offset - start) % self.step

    def between(self, start: int, stop: int) -> int:
        return (self.first_from(stop) - self.first_from(start)) // self.step

    def meet(self, other: "Progression") -> "Progression | None":
        """By the Chinese remainder theorem."""
        shared = math.gcd(self.step, other.step)
        gap, clash = divmod(other.offset - self.offset, shared)
        if clash:
            return None
        rest = other.step // shared
        strides = gap * pow(self.step // shared, -1, rest) % rest
        return Progression(self.step * rest, self.offset + self.step * strides)


@dataclass(frozen=True)
class Periodic:
    """The weights of the terms that hold a number add up to 1 for a member, and to 0 otherwise."""

    terms: frozenset[tuple[Progression, int]]

    @classmethod
    def of(cls, step: int, member: int) -> "Periodic":
        return cls(frozenset({(Progression(step, member % step), 1)}))

    @property
    def period(self) -> int:
        return math.lcm(*(term.step for term, _ in self.terms))

    def count(self, start: int, stop: int) -> int:
        return sum(weight * term.between(start, stop) for term, weight in self.terms)

    def first_from(self, start: int) -> int:
        """The least member from `start` up, of a set that is not empty."""
        start = min(term.first_from(start) for term, weight in self.terms if weight > 0)
        width = 1
        while not self.count(start, start + width):  # gallop, since a gap can be long
            width *= 2
        while width := width // 2:
            if not self.count(start, start + width):
                start += width
        return start

    def __contains__(self, number: int) -> bool:
        return sum(weight for term, weight in self.terms if term.holds(number)) == 1

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __neg__(self) -> "Periodic":
        return _sum((Progression(step, -offset % step), w) for (step, offset), w in self.terms)

    def __and__(self, other: "Periodic") -> "Periodic":
        if len(self.terms) * len(other.terms) > MAX_PAIRS:
            raise BudgetExceeded(
                f"combining these integer sets takes more than {MAX_PAIRS:,} pairs of "
                "progressions; use fewer steps that share no factor"
            )
        return _sum(
            (common, weight * other_weight)
            for term, weight in self.terms
            for other_term, other_weight in other.terms
            if (common := term.meet(other_term))
        )

    def __sub__(self, other: "Periodic") -> "Periodic":
        return _sum(chain(self.terms, ((term, -w) for term, w in (self & other).terms)))

    def __or__(self, other: "Periodic") -> "Periodic":
        return _sum(chain(other.terms, (self - other).terms))


NONE = Periodic(frozenset())
ALL = Periodic.of(1, 0)


def _sum(terms: Iterable[tuple[Progression, int]]) -> Periodic:
    """Terms can cancel unseen, as evens and odds do against all. A count over a period tells."""
    weights: Counter[Progression] = Counter()
    for term, weight in terms:
        weights[term] += weight
    total = Periodic(frozenset(pair for pair in weights.items() if pair[1]))
    period = total.period
    return {0: NONE, period: ALL}.get(total.count(0, period), total)
