"""The closure of a growing list of examples."""

from typing import Generic

from unseen.classes.base import LanguageClass, closure_of
from unseen.languages.base import Item, Language


class Evidence(Generic[Item]):
    """Keeps only the examples that changed the closure.

    An item of the closure lies in every candidate, so showing it rules out none. In any class,
    then, the kept examples have the same closure as the whole history, and most rounds cost one
    membership test.
    """

    def __init__(self, formats: LanguageClass[Item]) -> None:
        self._formats = formats
        self.examples: list[Item] = []
        self.closure: Language[Item] = frozenset()

    def add(self, example: Item) -> bool:
        """Whether the closure grew. On `NoCandidate`, everything stays as it was."""
        if example in self.closure:
            return False
        self.closure = closure_of(self._formats, [*self.examples, example])
        self.examples.append(example)
        return True
