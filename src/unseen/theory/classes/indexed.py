"""An endless class that a generator knows only by asking."""

from collections.abc import Callable
from functools import partial
from typing import Any, Generic

from unseen.errors import Exhausted, UnseenError
from unseen.theory.budget import positive
from unseen.theory.languages.base import Item
from unseen.theory.languages.protocols import Language

DEFAULT_QUESTIONS = 100_000

Query = tuple[int, Any, bool]
"""An index, an item, and whether that language holds it."""


class Indexed(Generic[Item]):
    """L_i is `language(i)`, for i = 1, 2, ... In a game, a round may ask `budget` questions.

    A generator asks `holds(i, item)`, or takes the class as its `hypotheses`, and each question is
    logged. A round with too many has no output. To judge an output, its language needs `-`.

    >>> from unseen import Integers
    >>> multiples = Indexed(Integers.multiples)
    >>> multiples.holds(3, 12), multiples(5)(12), multiples.take_log()
    (True, False, ((3, 12, True), (5, 12, False)))
    """

    def __init__(
        self, language: Callable[[int], Language[Item]], budget: int = DEFAULT_QUESTIONS
    ) -> None:
        if not callable(language):
            raise UnseenError("an indexed class is a function from i = 1, 2, ... to a language")
        self.language, self.budget = language, positive(budget, "the budget")
        self._log: list[Query] = []

    def holds(self, index: int, item: Item) -> bool:
        """Past the budget it raises `Exhausted`, and so the round has no output."""
        if len(self._log) == self.budget:
            raise Exhausted(f"a round may ask at most {self.budget:,} questions")
        answer = self._answer(positive(index, "an index"), item)
        self._log.append((index, item, answer))
        return answer

    def __call__(self, index: int) -> Callable[[Item], bool]:
        """L_i as a predicate, which is how the generators in the limit take it."""
        return partial(self.holds, index)

    def take_log(self) -> tuple[Query, ...]:
        """The questions since the last call."""
        log, self._log = tuple(self._log), []
        return log

    def _answer(self, index: int, item: Item) -> bool:
        return item in self.language(index)
