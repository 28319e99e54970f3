"""A proper generator: it outputs hypotheses, not items."""

from typing import Generic

from unseen.errors import UnseenError
from unseen.theory.classes.catalogue import Catalogue
from unseen.theory.languages.base import Item, is_empty
from unseen.theory.languages.protocols import Algebra


class SmallestCandidate(Generic[Item]):
    """Output the first candidate with no other strictly inside it. With none, output as before.

    Without replay, the candidates come to be the supersets of the target, the least of which is
    the target.

    >>> generator = SmallestCandidate(Catalogue({"all": {1, 2, 3}, "odd": {1, 3}}))
    >>> generator.step(1), generator.step(2)
    ({1, 3}, {1, 2, 3})
    """

    def __init__(self, formats: Catalogue[Item]) -> None:
        if not isinstance(formats, Catalogue):
            raise UnseenError("a proper generator needs a Catalogue to take its outputs from")
        self._candidates = list(formats.values())
        self._output = self._smallest()

    def step(self, example: Item) -> Algebra[Item]:
        holding = [language for language in self._candidates if example in language]
        if len(holding) < len(self._candidates):
            self._candidates = holding
            self._output = self._smallest() if holding else self._output
        return self._output

    def _smallest(self) -> Algebra[Item]:
        return next(
            language
            for language in self._candidates
            if not any(
                is_empty(other - language) and not is_empty(language - other)
                for other in self._candidates
            )
        )
