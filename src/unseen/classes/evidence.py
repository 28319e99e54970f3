"""The closure of a growing list of examples."""

from typing import Generic

from unseen.classes.base import LanguageClass, survey_of
from unseen.languages.base import Item, Language


class Evidence(Generic[Item]):
    """Keeps only the examples that lay outside the closure.

    An item of the closure lies in every candidate, so showing it rules out none. In any class,
    then, the kept examples have the same closure as the whole history, and most rounds cost one
    membership test.
    """

    def __init__(self, formats: LanguageClass[Item], tolerance: int = 0) -> None:
        self.survey = survey_of(formats, tolerance)
        self.examples: dict[Item, None] = {}
        self.closure: Language[Item] = frozenset()

    def add(self, example: Item) -> bool:
        """Whether the closure may have grown. On `NoCandidate`, everything stays as it was."""
        if example in self.examples or example in self.closure:
            return False
        survey = self.survey.extended([example])
        self.survey, self.closure = survey, survey.closure
        self.examples[example] = None
        return True
