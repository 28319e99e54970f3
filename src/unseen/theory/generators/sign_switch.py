"""A non-uniform generator, for the class on which replay makes that impossible."""

import math


class SignSwitch:
    """Output fresh positive integers until a negative one is shown, and then fresh negative ones.

    Without replay it is correct on every target of `NonUniform`, from `threshold(n)` on.

    >>> generator = SignSwitch()
    >>> [generator.step(example) for example in (1, 2, -1, 3)]
    [2, 3, -2, -2]
    """

    def __init__(self) -> None:
        self._highest = self._lowest = 0

    @staticmethod
    def threshold(n: float) -> int:
        """Among n + 1 distinct items of h_n, one is negative."""
        return 1 if n == math.inf else int(n) + 1

    def step(self, example: int) -> int:
        self._highest, self._lowest = max(self._highest, example), min(self._lowest, example)
        return self._lowest - 1 if self._lowest else self._highest + 1
