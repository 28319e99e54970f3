"""Algorithm 1 of Racca, Valko and Sanyal: from uniform, to uniform with replay."""

from typing import Generic

from unseen.errors import UnseenError
from unseen.generators.base import Generator, step_silently
from unseen.languages.base import Item
from unseen.phrasing import quoted


class BurnIn(Generic[Item]):
    """Output x_1 until `threshold` distinct examples have been shown, then follow `generator`.

    If `generator` is uniform with that threshold without replay, this is so with replay: nothing
    outside the target is ever output, so nothing outside it can come back.

    >>> from unseen import FromHistory
    >>> safe = BurnIn(FromHistory(lambda examples: max(examples) + 1), threshold=3)
    >>> [safe.step(example) for example in (5, 5, 7, 6, 8)]
    [5, 5, 5, 8, 9]
    """

    def __init__(self, generator: Generator[Item], threshold: int) -> None:
        if not hasattr(generator, "step"):
            raise UnseenError("a generator needs a step method; FromHistory gives a function one")
        if not isinstance(threshold, int) or threshold < 1:
            raise UnseenError(f"the threshold must be a positive integer, not {quoted(threshold)}")
        self.generator = generator
        self.threshold = threshold
        self._distinct: dict[Item, None] = {}  # in order, so x_1 comes first

    def step(self, example: Item) -> Item:
        count = len(self._distinct) + (example not in self._distinct)
        if count >= self.threshold:
            output = self.generator.step(example)
        else:
            step_silently(self.generator, example)
            output = next(iter(self._distinct), example)
        # Counted last, so that an example which the generator refuses leaves no trace.
        if count <= self.threshold:
            self._distinct[example] = None
        return output
