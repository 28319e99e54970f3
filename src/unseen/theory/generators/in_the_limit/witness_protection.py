"""Witness Protection, of Racca, Valko and Sanyal: generation in the limit, with replay."""

from itertools import filterfalse
from typing import Any

from unseen.theory.generators.in_the_limit.base import InTheLimit


class WitnessProtection(InTheLimit):
    """Makes finitely many mistakes on any enumeration of a listed language, under any replay.

    An example that equals an earlier output proves nothing. So the items that tell two languages
    apart are never output, and when one of them is shown it is sure.

    >>> generator = WitnessProtection([lambda x: x % 2 == 0, lambda x: x == 2 or x % 2 and x > 1])
    >>> [generator.step(example) for example in (2, 4, 3, 5, 7, 9)]
    [4, 6, 5, 7, 9, 11]
    """

    @property
    def protected(self) -> frozenset[Any]:
        """The witnesses of the pairs that are active."""
        return frozenset(map(self._universe.item, self._prefixes.witnesses))

    def _step(self, example: int) -> int:
        prefixes = self._prefixes
        prefixes.begin_round(example, sure=example not in self._ignored)
        if prefixes.any_active:
            prefixes.raise_m(example)
            output = next(filterfalse(prefixes.is_witness, prefixes.critical_items()))
        else:
            output = prefixes.least_sure
        self._ignored.add(output)  # O
        return output
