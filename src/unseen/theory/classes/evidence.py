"""The closure of a growing list of examples."""

from typing import Generic

from unseen.theory.classes.base import LanguageClass, checked_tolerance, hypotheses_of
from unseen.theory.classes.findings import Findings
from unseen.theory.languages.base import Item
from unseen.theory.languages.protocols import Language


class Evidence(Generic[Item]):
    """Keeps the examples that lay outside the closure, or all if the class needs them.

    An item of the closure lies in every candidate, so showing it rules out none. Passing over
    such items makes most rounds cost one membership test.
    """

    def __init__(self, formats: LanguageClass[Item], tolerance: int = 0) -> None:
        self._formats, self._tolerance = hypotheses_of(formats), checked_tolerance(tolerance)
        self.examples: dict[Item, None] = {}
        self.findings: Findings[Item] = Findings([])
        self.closure: Language[Item] = frozenset()

    def add(self, example: Item) -> bool:
        """Whether the closure may have changed. On `NoCandidate`, everything stays as it was."""
        formats = self._formats
        if example in self.examples or (
            not formats.needs_every_example and example in self.closure
        ):
            return False
        if self.examples:
            findings = formats.refit(self.findings, [*self.examples, example], self._tolerance)
        else:
            findings = formats.fit([example], self._tolerance)
        earlier, self.closure, self.findings = self.closure, findings.closure, findings
        self.examples[example] = None
        return self.closure is not earlier
