"""Kleinberg and Mullainathan's algorithm, which replay can poison."""

from unseen.theory.generators.in_the_limit.base import InTheLimit


class KleinbergMullainathan(InTheLimit):
    """Without replay, makes finitely many mistakes on any enumeration of a listed language.

    >>> generator = KleinbergMullainathan(lambda i: lambda x: x % i == 0)
    >>> [generator.step(example) for example in (3, 6, 9, 12)]
    [1, 1, 12, 15]
    """

    def _step(self, example: int) -> int:
        prefixes = self._prefixes
        prefixes.begin_round(example, sure=True)
        prefixes.raise_m(example)
        if not prefixes.any_active:
            return prefixes.least_sure
        return next(prefixes.critical_items())
