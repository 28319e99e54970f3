"""Several classes as one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, cast

from unseen.errors import NoCandidate, UnseenError
from unseen.progress import Progress, silent
from unseen.theory.budget import DEFAULT_BUDGET
from unseen.theory.classes.base import Hypotheses, LanguageClass, hypotheses_of
from unseen.theory.classes.catalogue import Catalogue, merged
from unseen.theory.classes.checks import Checks
from unseen.theory.classes.common import common_formats
from unseen.theory.classes.dimension import Analysis
from unseen.theory.classes.findings import Findings
from unseen.theory.classes.listed import refusal
from unseen.theory.classes.shapes import DEFAULT_WINDOW, Shapes
from unseen.theory.languages.base import Item


class Union(Hypotheses[Item]):
    r"""All the hypotheses of some classes: a weaker assumption, and a smaller closure.

    >>> formats = Union(Shapes(window=1), Catalogue({"month": "0[1-9]|1[0-2]", "word": "[a-z]+"}))
    >>> formats.candidates(["09", "12"]), list(formats.closure(["09", "12"]))
    (['shapes', 'month'], ['02', '09', '12'])
    """

    def __init__(self, *classes: LanguageClass[Item]) -> None:
        if not classes:
            raise UnseenError("a union needs at least one class")
        self.classes = [part for given in classes for part in parts_of(given)]
        self._parts = list(map(hypotheses_of, self.classes))
        self.item_type = cast(tuple[type, ...], tuple(part.item_type for part in self._parts))
        self.needs_every_example = any(part.needs_every_example for part in self._parts)

    @property
    def names(self) -> list[str]:
        return [name for part in self._parts for name in part.names]

    @cached_property
    def catalogue(self) -> Catalogue[Item] | None:
        """The hypotheses of the classes that list theirs. A name that recurs gets a prime."""
        listed = [part.listed for part in self._parts if part.listed]
        return merged(listed) if listed else None

    def fit(self, examples: Sequence[Item], tolerance: int) -> Findings[Item]:
        found = {index: part.fit(examples, tolerance) for index, part in enumerate(self._parts)}
        return self._joined(found, examples, tolerance)

    def refit(
        self, earlier: Findings[Item], examples: Sequence[Item], tolerance: int
    ) -> Findings[Item]:
        before = cast(_Joined[Item], earlier).parts
        found = {i: self._parts[i].refit(other, examples, tolerance) for i, other in before.items()}
        return earlier if found == before else self._joined(found, examples, tolerance)

    def analyze(self, progress: Progress = silent) -> Analysis:
        """More hypotheses only shrink closures, so the dimension of any part is a lower bound."""
        analyses = [part.analyze(progress) for part in self._parts if not part.listed]
        if any(analysis.dimension == math.inf for analysis in analyses):
            return Analysis(math.inf)
        analyses += [self.catalogue.analyze(progress)] if self.catalogue else []
        largest = max(reversed(analyses), key=lambda analysis: analysis.dimension)
        if len(analyses) == 1:
            return largest
        obstacles = (analysis.obstacle for analysis in analyses if analysis.obstacle)
        return replace(largest, obstacle=next(obstacles, "what its classes share is not counted"))

    def __repr__(self) -> str:
        return f"Union({', '.join(map(repr, self.classes))})"

    def _joined(
        self, parts: Mapping[int, Findings[Item]], examples: Sequence[Item], tolerance: int
    ) -> Findings[Item]:
        joined = _Joined(parts)
        if not joined.candidates:
            refusals = [part.refusal or NoCandidate() for part in parts.values()]
            # The class that lasted longest was the last hope, so its example is the one to name.
            order: dict[object, int] = {example: index for index, example in enumerate(examples)}
            joined.refusal = last = max(refusals, key=lambda error: order.get(error.example, -1))
            if left := [
                n
                for refusal in refusals
                if refusal.example == last.example
                for n in refusal.remaining
            ]:
                joined.refusal = refusal(last.example, left, len(self.names), tolerance)
        return joined


class _Joined(Findings[Item]):
    def __init__(self, parts: Mapping[int, Findings[Item]]) -> None:
        candidates = (candidate for part in parts.values() for candidate in part.candidates)
        super().__init__(
            sorted(candidates, key=lambda candidate: candidate.single),
            # In reverse, so that a validator is named before the catch-all formats of a catalogue.
            {n: few for part in reversed([*parts.values()]) for n, few in part.near_misses.items()},
        )
        self.parts = {index: part for index, part in parts.items() if part.candidates}
        """The findings of the classes that still have a candidate, by their place in the union."""

    @property
    def rules(self) -> list[Any]:  # type: ignore[override]
        return [rule for part in self.parts.values() for rule in part.rules]

    @property
    def caveats(self) -> list[str]:  # type: ignore[override]
        return [caveat for part in self.parts.values() for caveat in part.caveats]

    def suspicion(self, example: Item) -> float:
        return sum(part.suspicion(example) for part in self.parts.values())

    def broken_by(self, example: Item) -> list[str]:
        return [rule for part in self.parts.values() for rule in part.broken_by(example)]


def parts_of(formats: LanguageClass[Item]) -> list[LanguageClass[Item]]:
    return formats.classes if isinstance(formats, Union) else [formats]


def default_class(
    window: int = DEFAULT_WINDOW, *, alphabet: str | None = None, budget: int = DEFAULT_BUDGET
) -> Union[str]:
    """`shapes`, `common` and `checks` together: the class of `stream` when none is named."""
    return Union(
        Shapes(window, alphabet=alphabet, budget=budget),
        common_formats(alphabet=alphabet, budget=budget),
        Checks(alphabet=alphabet, budget=budget),
    )
