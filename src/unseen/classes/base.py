"""What generators ask of a class, whatever its items are."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, runtime_checkable

from unseen.classes.dimension import Analysis, Progress, silent
from unseen.classes.survey import Survey
from unseen.errors import BudgetExceeded, NoCandidate, OutsideAlphabet, UnseenError
from unseen.languages.base import Item, Language, Size, distinct
from unseen.messages import quoted


class LanguageClass(Protocol[Item]):
    """A family of languages, finite or not, known by its closure alone."""

    def closure(self, examples: Iterable[Item], /) -> Language[Item] | None:
        """The items common to every hypothesis that holds the examples.

        Where none holds them, raise `NoCandidate` or return None.
        """


@runtime_checkable
class NamedClass(Protocol[Item]):
    """The extra that a guess needs: candidates that can be looked up by name."""

    def candidates(self, examples: Iterable[Item], /) -> list[str]: ...

    def __getitem__(self, name: str, /) -> Language[Item]: ...


class Hypotheses(ABC, Generic[Item]):
    """What the library's own classes offer. A candidate may lack `tolerance` distinct examples."""

    def candidates(self, examples: Iterable[Item], tolerance: int = 0) -> list[str]:
        """The names of the hypotheses that hold the examples, in order."""
        try:
            return survey_of(self, tolerance).extended(distinct(examples)).names
        except OutsideAlphabet:
            raise
        except NoCandidate:
            return []

    def closure(self, examples: Iterable[Item], tolerance: int = 0) -> Language[Item]:
        """The intersection of the candidates. Raises `NoCandidate` where there is none."""
        return closure_of(self, distinct(examples), tolerance)

    @abstractmethod
    def analyze(self, progress: Progress = silent) -> Analysis:
        """The closure dimension, or a lower bound."""

    @property
    def dimension(self) -> Size:
        """The size of the largest finite closure. Exact, or else it raises `BudgetExceeded`."""
        analysis = self.analyze()
        if analysis.obstacle:
            raise BudgetExceeded(f"the dimension is unknown: {analysis.obstacle}")
        return analysis.dimension

    @property
    def sample_complexity(self) -> Size:
        """The least threshold of any uniform generator, with or without replay."""
        return self.dimension + 1

    @abstractmethod
    def _survey(self, tolerance: int) -> Survey[Item]: ...


@dataclass(frozen=True)
class _Opaque(Generic[Item]):
    """A class that has only `closure`, as a family."""

    formats: LanguageClass[Item]
    examples: tuple[Item, ...] = ()
    closure: Language[Item] = frozenset()

    @property
    def name(self) -> str:
        return type(self.formats).__name__

    def extended(self, examples: Sequence[Item]) -> "_Opaque[Item]":
        closure = self.formats.closure([*self.examples, *examples])
        if closure is None:
            raise NoCandidate
        return _Opaque(self.formats, (*self.examples, *examples), closure)


def survey_of(formats: LanguageClass[Item], tolerance: int = 0) -> Survey[Item]:
    """Any class, before its first example."""
    if not isinstance(tolerance, int) or tolerance < 0:
        raise UnseenError(f"the tolerance is a number of examples from 0, not {quoted(tolerance)}")
    if isinstance(formats, type):
        raise UnseenError(f"{formats.__name__} is a kind of class; call it to make one")
    if isinstance(formats, Hypotheses):
        return formats._survey(tolerance)
    if not hasattr(formats, "closure"):
        raise UnseenError(
            f"a class needs a closure method, and {type(formats).__name__} has none; "
            "unseen.Catalogue makes a class of patterns, and unseen.load_catalogue of a file"
        )
    if tolerance:
        raise UnseenError(
            f"{type(formats).__name__} is known by its closure alone, which cannot tell "
            "how many examples a hypothesis lacks, so it takes no tolerance"
        )
    return Survey(families=(_Opaque(formats),))


def closure_of(
    formats: LanguageClass[Item], examples: Sequence[Item], tolerance: int = 0
) -> Language[Item]:
    return survey_of(formats, tolerance).extended(examples).closure
