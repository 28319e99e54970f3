"""A finite class of named languages."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, overload

from unseen.errors import (
    PatternError,
    UnseenError,
    UnsupportedPattern,
    warn,
)
from unseen.messages import counted, listed, quoted
from unseen.progress import Progress, silent
from unseen.theory.budget import DEFAULT_BUDGET, positive
from unseen.theory.classes.dimension import Analysis, analyze
from unseen.theory.classes.findings import Candidate
from unseen.theory.classes.listed import Listed
from unseen.theory.languages.base import Item, all_of_type
from unseen.theory.languages.filtered import by_operator
from unseen.theory.languages.protocols import Algebra
from unseen.theory.languages.regular.deferred import Deferred
from unseen.theory.languages.regular.language import Regular, named
from unseen.theory.languages.regular.syntax.charset import EVERY
from unseen.theory.languages.regular.syntax.parser import parse_alphabet


class Catalogue(Listed[Item], Mapping[str, Algebra[Item]]):
    r"""A read-only mapping from names to languages, given as patterns or as sets of any items.

    `alphabet` applies to the patterns. A language that is given as such keeps its own alphabet and
    budget. `skipped` has the reason for each format that `skip_unsupported` left out. An example
    outside the alphabet raises `NoCandidate`, even from `candidates`.

    >>> formats = Catalogue({"order": r"ORD-\d{6}", "sku": r"[A-Z]{3}-\d+"})
    >>> formats.candidates(["ORD-004217"]), formats.closure(["ORD-004217"])
    (['order', 'sku'], Regular('ORD-\\d{6}'))
    >>> formats.dimension, formats.sample_complexity
    (1000000, 1000001)
    """

    @overload
    def __init__(
        self: "Catalogue[str]",
        formats: Mapping[str, str | Regular],
        *,
        alphabet: str | None = ...,
        skip_unsupported: bool = ...,
        budget: int = ...,
    ) -> None: ...

    @overload
    def __init__(self, formats: Mapping[str, Algebra[Item]], *, budget: int = ...) -> None: ...

    def __init__(
        self,
        formats: Mapping[str, Any],
        *,
        alphabet: str | None = None,
        skip_unsupported: bool = False,
        budget: int = DEFAULT_BUDGET,
    ) -> None:
        if not isinstance(formats, Mapping):
            raise UnseenError(f"a catalogue maps names to formats; this is {quoted(formats)}")
        self._alphabet = letters = parse_alphabet(alphabet)
        if not all(isinstance(given, str) for given in formats.values()):
            self._alphabet = EVERY  # a ready-made language may hold any character
        self._budget = positive(budget, "the budget")
        self._formats: dict[str, Algebra[Item]] = {}
        self._analysis: Analysis | None = None
        self.skipped: dict[str, str] = {}
        """Why each unsupported format was left out, by name."""

        parsed: dict[str, Any] = {}  # names that share a pattern share one language
        for name, given in formats.items():
            try:
                if isinstance(given, str):
                    if given not in parsed:
                        parsed[given] = Deferred(given, name, letters, budget)
                    self._formats[name] = parsed[given]
                else:
                    self._formats[name] = _checked_language(name, given)
            except UnsupportedPattern as error:
                if not skip_unsupported:
                    raise UnsupportedPattern(
                        f"format {quoted(name)}: {error}; rewrite it, or leave it out with "
                        "--skip-unsupported (skip_unsupported= in Python)"
                    ) from None
                self.skipped[name] = str(error)
            except PatternError as error:
                raise PatternError(f"format {quoted(name)}: {error}") from None
        if not self._formats:
            why = f"no supported formats: {listed([*self.skipped])}" if formats else "no formats"
            raise UnseenError(f"the catalogue is empty: it has {why}")
        _check_one_kind(self._formats)
        if all_of_type(self._formats.values(), Regular):
            self.item_type = str
        if self.skipped:
            warn(
                f"skipped {counted(len(self.skipped), 'unsupported format')}: "
                f"{listed([*self.skipped], most=25)}. If the true format was skipped, values may "
                "be invalid; sizes and dimensions describe only the formats that are left"
            )

    @overload
    def closure(
        self: "Catalogue[str]", examples: Iterable[str], tolerance: int = ...
    ) -> Regular: ...

    @overload
    def closure(self, examples: Iterable[Item], tolerance: int = ...) -> Algebra[Item]: ...

    def closure(self, examples: Iterable[Any], tolerance: int = 0) -> Any:
        """The intersection of the candidates. Raises `NoCandidate` where there is none."""
        return super().closure(examples, tolerance)

    @property
    def listed(self) -> "Catalogue[Item]":
        return self

    def analyze(self, progress: Progress = silent) -> Analysis:
        """The closure dimension with its witness, or a lower bound if the budget runs out."""
        if self._analysis is None:
            self._analysis = analyze(self._distinct, self._budget, progress)
        return self._analysis

    @property
    def dimension(self) -> int:
        """Never infinite, since the formats are finitely many."""
        return int(super().dimension)

    @property
    def sample_complexity(self) -> int:
        return self.dimension + 1

    def __getitem__(self, name: str) -> Algebra[Item]:
        return self._formats[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._formats)

    def __len__(self) -> int:
        return len(self._formats)

    def __repr__(self) -> str:
        return f"<Catalogue of {counted(len(self), 'format')}: {listed([*self])}>"

    @cached_property
    def _distinct(self) -> dict[str, Algebra[Item]]:
        """Each shared language once, under its first name."""
        first: dict[int, str] = {}
        for name, language in self.items():
            first.setdefault(id(language), name)
        return {name: self[name] for name in first.values()}

    @cached_property
    def _hypotheses(self) -> list[Candidate[Item]]:
        return [Candidate(name, language, single=True) for name, language in self.items()]


def merged(parts: Sequence[Mapping[str, Algebra[Item]]]) -> Catalogue[Item]:
    """The formats of them all. A name that recurs gets a prime."""
    catalogues = [part if isinstance(part, Catalogue) else Catalogue(part) for part in parts]
    if len(catalogues) == 1:
        return catalogues[0]
    formats: dict[str, Any] = {}
    for name, language in (entry for part in catalogues for entry in part.items()):
        while name in formats:
            name += "'"
        formats[name] = language
    return Catalogue(formats, budget=max(part._budget for part in catalogues))


def _checked_language(name: str, given: object) -> Algebra[Any]:
    if isinstance(given, Regular):
        return named(given, name)
    if not isinstance(given, Algebra):
        raise PatternError(f"{quoted(given)} is neither a pattern nor a set with & and -")
    return given


def _check_one_kind(formats: Mapping[str, Algebra[Any]]) -> None:
    kinds = {type(language): name for name, language in formats.items()}
    for one, other in combinations(kinds.values(), 2):
        if by_operator(formats[one], formats[other]) is NotImplemented:
            raise UnseenError(
                f"formats {listed([one, other])} are different kinds of language, "
                "which cannot be intersected"
            )
