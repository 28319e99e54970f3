"""A class of one's own, infinite or not, given by its closure."""

from collections.abc import Callable, Iterable
from typing import Generic

from unseen.errors import NoCandidate, UnseenError
from unseen.messages import quoted
from unseen.theory.languages.base import Item, distinct
from unseen.theory.languages.protocols import Language


class FromClosure(Generic[Item]):
    """`function` maps a list of examples to their closure, or to None if they have no candidate.

    Nothing can compute the `dimension` of such a class, so it is taken on trust if it is given.

    A closure that lacks one of its examples is refused.

    >>> from unseen import Integers
    >>> supersets = FromClosure(lambda examples: Integers.at_most(0) | set(examples), dimension=0)
    >>> supersets.closure([5]), supersets.sample_complexity
    (Integers({5}) | Integers.at_most(0), 1)
    """

    def __init__(
        self, function: Callable[[list[Item]], Language[Item] | None], dimension: int | None = None
    ) -> None:
        if dimension is not None and (not isinstance(dimension, int) or dimension < 0):
            raise UnseenError(f"a dimension is an integer from 0, not {quoted(dimension)}")
        self._function = function
        self._dimension = dimension

    def closure(self, examples: Iterable[Item]) -> Language[Item]:
        shown = distinct(examples)
        closure = self._function(list(shown))
        if closure is None:
            raise NoCandidate
        for example in shown:
            if example not in closure:
                raise UnseenError(
                    f"a closure holds its own examples, but the function's lacks {quoted(example)}"
                )
        return closure

    @property
    def dimension(self) -> int:
        if self._dimension is None:
            raise UnseenError(
                "the dimension is unknown: give it to FromClosure, or set a threshold"
            )
        return self._dimension

    @property
    def sample_complexity(self) -> int:
        return self.dimension + 1
