"""Algorithm 1 of Racca, Valko and Sanyal: from uniform, to uniform with replay."""

from typing import Generic

from unseen.errors import UnseenError
from unseen.theory.budget import positive
from unseen.theory.generators.base import Generator, checked_generator, step_silently
from unseen.theory.generators.safe import SafeGenerator
from unseen.theory.languages.base import Item


class BurnIn(Generic[Item]):
    """Output x_1 until `threshold` distinct examples have been shown, then follow `generator`.

    If `generator` is uniform with that threshold without replay, this is so with replay: nothing
    outside the target is ever output, so nothing outside it can come back.

    During the burn-in, `generator` sees each example and its output is dropped. If it has
    `step_silently`, that is called in place of `step`. So the function of a `FromHistory` first
    runs at the threshold, as in the paper, and no item is spent unseen. A generator with a
    tolerance is refused.

    >>> from unseen import FromHistory
    >>> safe = BurnIn(FromHistory(lambda examples: max(examples) + 1), threshold=3)
    >>> [safe.step(example) for example in (5, 5, 7, 6, 8)]
    [5, 5, 5, 8, 9]
    """

    def __init__(self, generator: Generator[Item], threshold: int) -> None:
        if isinstance(generator, SafeGenerator) and generator.tolerance:
            raise UnseenError("burn-in takes no tolerance: it echoes x_1, which might be wrong")
        self.generator = checked_generator(generator)
        self.threshold = positive(threshold, "the threshold")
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
