"""What a class is. The built-in ones subclass `Hypotheses` as a user's would."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Generic, Protocol, runtime_checkable

from unseen.errors import BudgetExceeded, NoCandidate, UnseenError
from unseen.messages import quoted
from unseen.progress import Progress, silent
from unseen.theory.classes.dimension import Analysis
from unseen.theory.classes.findings import Candidate, Findings
from unseen.theory.languages.base import Item, distinct
from unseen.theory.languages.protocols import Algebra, Language, Size


@runtime_checkable
class LanguageClass(Protocol[Item]):
    """A set of hypotheses, finite or not. Its closure is all that a generator needs.

    Where there is no candidate, `closure` raises `NoCandidate` or returns None. If the class also
    has `candidates(examples)` and `[name]`, a `ClosureGenerator` can guess.
    """

    def closure(self, examples: Iterable[Item], /) -> Language[Item] | None:
        """The items common to every hypothesis that holds the examples.

        Where none holds them, raise `NoCandidate` or return None.
        """


class Hypotheses(ABC, Generic[Item]):
    """Write `fit`, and the class has a closure, tolerance, `explain` and `Union`."""

    item_type: type | tuple[type, ...] = object
    """An example of any other type is an error."""
    needs_every_example = False
    """Whether examples within the closure matter too. Generators pass over them otherwise."""

    @abstractmethod
    def fit(self, examples: Sequence[Item], tolerance: int) -> Findings[Item]:
        """The hypotheses that lack at most `tolerance` of the examples, which are distinct."""

    def refit(
        self, earlier: Findings[Item], examples: Sequence[Item], tolerance: int
    ) -> Findings[Item]:
        """`fit`, given the findings for all but the last example. Override it to save time.

        It must leave `earlier` as it is, and may return it where the last example changes nothing.
        """
        return self.fit(examples, tolerance)

    @property
    def names(self) -> list[str]:
        """Those that its candidates can have."""
        return [type(self).__name__]

    @property
    def listed(self) -> Mapping[str, Algebra[Item]]:
        """All its hypotheses by name, if they are finitely many and have a set algebra."""
        return {}

    def analyze(self, progress: Progress = silent) -> Analysis:
        """The closure dimension, or a lower bound."""
        return Analysis(obstacle=f"{self.names[0]} does not say how large its closures can be")

    def candidates(self, examples: Iterable[Item], tolerance: int = 0) -> list[str]:
        """The names of the hypotheses that hold the examples, in order."""
        return self.fit(distinct(examples), checked_tolerance(tolerance)).names

    def closure(self, examples: Iterable[Item], tolerance: int = 0) -> Language[Item]:
        """The intersection of the candidates. Raises `NoCandidate` where there is none."""
        return self.fit(distinct(examples), checked_tolerance(tolerance)).closure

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


class _ByClosure(Hypotheses[Item]):
    """An object that has only `closure`."""

    def __init__(self, formats: LanguageClass[Item]) -> None:
        self._formats = formats

    @property
    def names(self) -> list[str]:
        return [type(self._formats).__name__]

    def fit(self, examples: Sequence[Item], tolerance: int) -> Findings[Item]:
        [name] = self.names
        if tolerance:
            raise UnseenError(
                f"{name} is known by its closure alone, which cannot tell how many examples a "
                "hypothesis lacks, so it takes no tolerance; a subclass of unseen.Hypotheses does"
            )
        try:
            closure = self._formats.closure(list(examples))
        except NoCandidate as error:
            return Findings([], refusal=error)
        return Findings([] if closure is None else [Candidate(name, closure)])


def hypotheses_of(formats: LanguageClass[Item]) -> Hypotheses[Item]:
    """Any class that a user may give, with the whole interface."""
    if isinstance(formats, type):
        raise UnseenError(f"{formats.__name__} is a kind of class; call it to make one")
    if isinstance(formats, Hypotheses):
        return formats
    if not isinstance(formats, LanguageClass):
        raise UnseenError(
            f"a class needs a closure method, and {type(formats).__name__} has none; "
            "unseen.Catalogue makes a class of patterns, and unseen.load_catalogue of a file"
        )
    return _ByClosure(formats)


def checked_tolerance(tolerance: int) -> int:
    if not isinstance(tolerance, int) or tolerance < 0:
        raise UnseenError(f"the tolerance is a number of examples from 0, not {quoted(tolerance)}")
    return tolerance
