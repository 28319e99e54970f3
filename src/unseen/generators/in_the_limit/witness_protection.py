"""Witness Protection, of Racca, Valko and Sanyal: generation in the limit, with replay."""

from itertools import filterfalse

from unseen.budget import DEFAULT_BUDGET
from unseen.generators.in_the_limit.oracles import HypothesisList, positive_item
from unseen.generators.in_the_limit.prefixes import Prefixes


class WitnessProtection:
    """Makes finitely many mistakes on any enumeration of a listed language, under any replay.

    An example that equals an earlier output proves nothing. So the items that tell two languages
    apart are never output, and when one of them is shown it is sure.

    >>> generator = WitnessProtection([lambda x: x % 2 == 0, lambda x: x == 2 or x % 2 and x > 1])
    >>> [generator.step(example) for example in (2, 4, 3, 5, 7, 9)]
    [4, 6, 5, 7, 9, 11]
    """

    def __init__(self, hypotheses: HypothesisList, *, budget: int = DEFAULT_BUDGET) -> None:
        self._outputs: set[int] = set()
        self._prefixes = Prefixes(hypotheses, ignored=self._outputs, budget=budget)

    @property
    def queries(self) -> int:
        """The membership questions asked so far."""
        return self._prefixes.queries

    def step(self, example: int) -> int:
        example, prefixes = positive_item(example), self._prefixes
        prefixes.begin_round(example, sure=example not in self._outputs)
        if prefixes.any_active:
            prefixes.raise_m(example)
            output = next(filterfalse(prefixes.is_witness, prefixes.critical_items()))
        else:
            output = prefixes.least_sure
        self._outputs.add(output)
        return output
