"""The real personal values that no new row may have, even by chance."""

from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass

import numpy as np

from unseen.expressions.arrays import Array


@dataclass(frozen=True)
class Withheld:
    columns: Collection[str] = ()
    """Those that have such values, in any table."""
    values: Set[str] = frozenset()

    def are_in(self, cells: Mapping[str, Collection[str]], count: int) -> Array:
        """Which of these `count` rows have one."""
        found = np.zeros(count, bool)
        for name in cells.keys() & {*self.columns}:
            found |= np.fromiter(map(self.values.__contains__, cells[name]), bool, count)
        return found
