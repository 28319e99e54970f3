"""Which candidates make a closure what it is, and which examples look wrong."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

from unseen.classes.base import LanguageClass, survey_of
from unseen.classes.shapes import Features
from unseen.classes.survey import Fit, languages
from unseen.languages.base import Algebra, Size, essential, intersection, is_empty
from unseen.languages.filtered import Filtered, superset_of
from unseen.languages.regular import Regular

MANY_EXAMPLES = 10  # among fewer, a real example often rules a format out alone


@dataclass(frozen=True)
class Bound:
    """A language that shapes the closure, with the names of all the candidates equal to it."""

    language: Algebra[str]
    names: list[str]


class Explanation:
    """What distinct strings establish. Each part is worked out only when it is asked for."""

    def __init__(
        self, examples: Sequence[str], formats: LanguageClass[str], tolerance: int = 0
    ) -> None:
        self.examples, self.formats, self.tolerance = examples, formats, tolerance
        whole = survey_of(formats, tolerance)
        self.hypotheses = len(whole.names)
        watchful = not tolerance and len(examples) >= MANY_EXAMPLES
        self._survey = survey = replace(whole, slack=int(watchful)).extended(examples)
        self.closure, self.candidates = survey.closure, survey.names
        self.superset = cast(Regular, superset_of(self.closure))
        """The closure before validators filter it."""
        self.validators = [fit.name for fit in survey.candidates if _is_validator(fit)]
        self.named = [fit for fit in survey.candidates if not _is_validator(fit)]
        self.shapes = next((one for one in survey.families if isinstance(one, Features)), None)

    @property
    def size(self) -> Size:
        return self.superset.size

    @property
    def fresh(self) -> Size:
        if not self.tolerance:
            return self.size - len(self.examples)
        return self.size - sum(map(self.superset.__contains__, self.examples))

    @property
    def outliers(self) -> dict[str, list[str]]:
        """The examples that candidates and near misses lack, with the names of those."""
        names: dict[str, list[str]] = defaultdict(list)
        for fit in sorted(self._survey.fits, key=_is_validator, reverse=True):  # they say most
            for example in fit.misses:
                names[example].append(fit.name)
        return names

    @property
    def set_aside(self) -> list[str]:
        """The examples that tolerance leaves outside the closure, the most suspect first."""
        if not self.tolerance:
            return []
        outliers = self.outliers
        rarity = self.shapes.rarity if self.shapes else lambda example: 0.0
        suspicion = {one: (len(outliers.get(one, ())), rarity(one)) for one in self.examples}
        suspects = [example for example, signs in suspicion.items() if any(signs)]
        return sorted(suspects, key=suspicion.__getitem__, reverse=True)

    @cached_property
    def bounds(self) -> list[Bound]:
        """Formats that, with any shapes, give the superset. None of them is superfluous."""
        formats = cast(list[Algebra[str]], languages(self.named))
        if self.shapes:
            needed = _cutting(self.shapes.closure, formats)
        else:
            needed = essential(formats) if formats else []
        bounds = []
        for language in needed:
            twins = {id(other) for other in formats if _equal(language, other)}
            names = [fit.name for fit in self.named if id(fit.language) in twins]
            bounds.append(Bound(language, names))
        return bounds

    @property
    def can_grow(self) -> bool:
        """Whether some further example could enlarge the closure."""
        return len(self.bounds[0].names if self.bounds else [None]) < len(self.candidates)


def _is_validator(fit: Fit[str]) -> bool:
    return isinstance(fit.language, Filtered)


def _cutting(base: Algebra[str], formats: list[Algebra[str]]) -> list[Algebra[str]]:
    kept = list(formats)
    for language in reversed(formats):
        others = [other for other in kept if other is not language]
        if is_empty(intersection([base, *others]) - language):
            kept = others
    return kept


def _equal(one: Algebra[str], other: Algebra[str]) -> bool:
    return one is other or (is_empty(other - one) and is_empty(one - other))
