"""A proper generator for an endless class of positive integers, from membership queries alone."""

from functools import cache

from unseen.theory.classes.indexed import Indexed


class LastCritical:
    """Output the last candidate that seems to lie within all the earlier ones, or else 1.

    In round t it compares the first t languages, on the items up to t past the largest example.
    Were inclusion known and not just seen so far, this would be right in the limit.

    >>> from unseen import Integers
    >>> generator = LastCritical(Indexed(Integers.multiples))
    >>> [generator.step(example) for example in (4, 8, 12, 16)]
    [1, 2, 2, 4]
    """

    def __init__(self, formats: Indexed[int]) -> None:
        self._holds, self._examples = cache(formats.holds), list[int]()

    def step(self, example: int) -> int:
        self._examples.append(example)
        t, holds = len(self._examples), self._holds
        items, output = range(1, max(self._examples) + t + 1), 1
        common = set(items)
        for index in range(1, t + 1):
            if all(holds(index, example) for example in self._examples):
                own = {item for item in items if holds(index, item)}
                output, common = index if own <= common else output, common & own
        return output
