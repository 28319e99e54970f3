"""Which numbers of rows whole groups can make."""

import math

import numpy as np

from unseen.expressions.arrays import Array


class GroupSizes:
    def __init__(self, sizes: Array, wanted: int) -> None:
        """`sizes` has that of each real group. No total above `wanted` is asked about."""
        self._sizes, distinct = sizes, np.unique(sizes).tolist()
        self._divisor = math.gcd(*distinct)
        # Only small totals need a table. Above the least size times the greatest, groups can add
        # up to any multiple of the sizes' greatest common divisor.
        self._is_sum = np.zeros(min(wanted, distinct[0] * distinct[-1]) + 1, bool)
        self._is_sum[0] = True
        for step in distinct:
            while step < len(self._is_sum):
                self._is_sum[step:] |= self._is_sum[:-step].copy()
                step *= 2

    def make(self, total: int) -> bool:
        """Whether some groups have just so many rows."""
        if total >= len(self._is_sum):
            return total % self._divisor == 0
        return total >= 0 and bool(self._is_sum[total])

    def most_within(self, wanted: int) -> int:
        return next(filter(self.make, range(wanted, -1, -1)))

    def chosen(self, total: int, enough: int, rng: np.random.Generator) -> list[int]:
        """Random groups that make the total, or `enough` of it with a rest that others can make."""
        found, left = list[int](), total
        while left and total - left < enough:
            for group in rng.permutation(len(self._sizes)).tolist():
                if self.make(left - int(self._sizes[group])):
                    found.append(group)
                    left -= int(self._sizes[group])
        return found
