"""The obvious defence against replay, which does not work."""

from typing import Generic

from unseen.theory.generators.base import Generator, checked_generator
from unseen.theory.languages.base import Item


class NaiveFilter(Generic[Item]):
    """Hide from `generator` each example that equals an earlier output. A cautionary baseline.

    In such a round it sees the last example kept once more. Replays count toward the threshold
    all the same, so the generator can owe correct outputs when it has learnt nothing but x_1.

    >>> from unseen import FromHistory
    >>> filtered = NaiveFilter(FromHistory(sum))
    >>> [filtered.step(example) for example in (1, 5, 6)]
    [1, 6, 11]
    """

    def __init__(self, generator: Generator[Item]) -> None:
        self.generator = checked_generator(generator)
        self._outputs: set[Item] = set()
        self._kept: Item

    def step(self, example: Item) -> Item:
        kept = self._kept if example in self._outputs else example
        output = self.generator.step(kept)
        self._kept = kept
        self._outputs.add(output)
        return output
