"""What a class makes of some examples."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic

from unseen.errors import NoCandidate
from unseen.theory.languages.base import Item
from unseen.theory.languages.filtered import meet
from unseen.theory.languages.protocols import Language


@dataclass(frozen=True, eq=False)
class Candidate(Generic[Item]):
    """A hypothesis that holds the examples, or what many such hypotheses have in common."""

    name: str
    language: Language[Item]
    description: str = ""
    """For `explain`. Without one, it shows the language itself."""
    assumption: str = ""
    """What the true format must do for the language to lie in it, as in "has no gaps"."""
    single: bool = False
    """Whether it is one hypothesis. Otherwise further examples can widen the language."""


class Findings(Generic[Item]):
    """The candidates that some examples leave. Where there is none, `refusal` may say why.

    `near_misses` names hypotheses that are ruled out by very few examples, with those examples.
    """

    rules: Sequence[Any] = ()
    """The notable ones, for a class that has any, each with its `text`, `columns` and `support`."""
    caveats: Sequence[str] = ()
    """Where the class's assumption is in doubt."""

    def __init__(
        self,
        candidates: Iterable[Candidate[Item]],
        near_misses: Mapping[str, Sequence[Item]] | None = None,
        refusal: NoCandidate | None = None,
    ) -> None:
        self.candidates = list(candidates)
        self.near_misses = near_misses or {}
        self.refusal = refusal

    @property
    def names(self) -> list[str]:
        return [candidate.name for candidate in self.candidates]

    @cached_property
    def closure(self) -> Language[Item]:
        """The items common to the candidates. Raises `NoCandidate` where there is none."""
        if not self.candidates:
            raise self.refusal or NoCandidate()
        return meet(languages(self.candidates))

    def suspicion(self, example: Item) -> float:
        """Among the examples that tolerance sets aside, those with more are named first."""
        return 0

    def broken_by(self, example: Item) -> list[str]:
        """The rules that keep it out of the closure, for a class that has any."""
        return []


def languages(candidates: Iterable[Candidate[Item]]) -> list[Language[Item]]:
    """Each once, however many names it has."""
    return list({id(candidate.language): candidate.language for candidate in candidates}.values())
