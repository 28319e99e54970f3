"""Several classes as one, and the default class."""

import math
from functools import cached_property, reduce
from typing import Any

from unseen.budget import DEFAULT_BUDGET
from unseen.classes.base import Hypotheses, LanguageClass, survey_of
from unseen.classes.catalogue import Catalogue
from unseen.classes.checks import Checks
from unseen.classes.common import common_formats
from unseen.classes.dimension import Analysis, Progress, silent
from unseen.classes.shapes import DEFAULT_WINDOW, Shapes
from unseen.classes.survey import Survey
from unseen.errors import UnseenError
from unseen.languages.base import Item
from unseen.languages.regular.syntax.charset import CharSet


class Union(Hypotheses[Item]):
    r"""All the hypotheses of some classes: a weaker assumption, and a smaller closure.

    >>> formats = Union(Shapes(window=1), Catalogue({"month": "0[1-9]|1[0-2]", "word": "[a-z]+"}))
    >>> formats.candidates(["09", "12"]), list(formats.closure(["09", "12"]))
    (['shapes', 'month'], ['02', '09', '12'])
    """

    def __init__(self, *classes: LanguageClass[Item]) -> None:
        if not classes:
            raise UnseenError("a union needs at least one class")
        self.classes: list[LanguageClass[Item]] = []
        for part in classes:
            survey_of(part)  # refuses what is no class
            self.classes += part.classes if isinstance(part, Union) else [part]

    @cached_property
    def catalogue(self) -> Catalogue[Item] | None:
        """The formats of the catalogues among the classes. A name that recurs gets a prime."""
        parts = [part for part in self.classes if isinstance(part, Catalogue)]
        if len(parts) <= 1:
            return next(iter(parts), None)
        formats: dict[str, Any] = {}
        for name, language in (entry for part in parts for entry in part.items()):
            while name in formats:
                name += "'"
            formats[name] = language
        return Catalogue(formats, budget=max(part._budget for part in parts))

    def analyze(self, progress: Progress = silent) -> Analysis:
        """More hypotheses only shrink closures, so the dimension of any part is a lower bound."""
        if any(isinstance(part, Shapes) for part in self.classes):
            return Analysis(math.inf)
        known = self.catalogue.analyze(progress) if self.catalogue else Analysis()
        obstacles = [
            part.analyze().obstacle
            if isinstance(part, Checks)
            else f"{type(part).__name__} is known by its closure alone"
            for part in self.classes
            if not isinstance(part, Catalogue)
        ]
        return Analysis(known.dimension, known.witness_formats, [*obstacles, known.obstacle][0])

    def __repr__(self) -> str:
        return f"Union({', '.join(map(repr, self.classes))})"

    def _survey(self, tolerance: int) -> Survey[Item]:
        parts = [survey_of(part, tolerance) for part in self.classes]
        return Survey(
            tuple(fit for part in parts for fit in part.fits),
            tuple(family for part in parts for family in part.families),
            reduce(CharSet.__and__, {part.alphabet for part in parts}),
            tolerance,
        )


def default_class(
    window: int = DEFAULT_WINDOW, *, alphabet: str | None = None, budget: int = DEFAULT_BUDGET
) -> Union[str]:
    """`shapes`, `common` and `checks` together."""
    return Union(
        Shapes(window, alphabet=alphabet, budget=budget),
        common_formats(alphabet=alphabet, budget=budget),
        Checks(alphabet=alphabet, budget=budget),
    )
