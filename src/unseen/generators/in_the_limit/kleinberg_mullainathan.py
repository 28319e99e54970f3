"""Kleinberg and Mullainathan's algorithm, which replay can poison."""

from unseen.budget import DEFAULT_BUDGET
from unseen.generators.in_the_limit.oracles import HypothesisList, positive_item
from unseen.generators.in_the_limit.prefixes import Prefixes


class KleinbergMullainathan:
    """Without replay, makes finitely many mistakes on any enumeration of a listed language.

    >>> generator = KleinbergMullainathan(lambda i: lambda x: x % i == 0)
    >>> [generator.step(example) for example in (3, 6, 9, 12)]
    [1, 1, 12, 15]
    """

    def __init__(self, hypotheses: HypothesisList, *, budget: int = DEFAULT_BUDGET) -> None:
        self._prefixes = Prefixes(hypotheses, ignored=(), budget=budget)

    @property
    def queries(self) -> int:
        """The membership questions asked so far."""
        return self._prefixes.queries

    def step(self, example: int) -> int:
        example, prefixes = positive_item(example), self._prefixes
        prefixes.begin_round(example, sure=True)
        prefixes.raise_m(example)
        if not prefixes.any_active:
            return prefixes.least_sure
        return next(prefixes.critical_items())
