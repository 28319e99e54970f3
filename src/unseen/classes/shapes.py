"""The class that needs no catalogue: formats in which only neighbouring characters interact."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from unseen.budget import DEFAULT_BUDGET, positive
from unseen.classes.base import Hypotheses
from unseen.classes.dimension import Analysis, Progress, silent
from unseen.classes.survey import Survey
from unseen.errors import NoCandidate
from unseen.languages.regular.language import Regular, universe
from unseen.languages.regular.layouts import Layout, layout_of
from unseen.languages.regular.shapes_closure import ShapesClosure
from unseen.languages.regular.syntax.parser import parse_alphabet
from unseen.messages import quoted

DEFAULT_WINDOW = 2


class Shapes(Hypotheses[str]):
    """The closure has the layouts of the examples, and at each position their windows.

    A layout is a value with its letters and digits blanked. A window is the characters that end
    at a position.

    >>> list(Shapes().closure(["A12", "B13", "B24"]))
    ['A12', 'A13', 'B12', 'B13', 'B24']
    >>> Shapes(window=1).closure(["A12", "B13", "B24"])
    Regular('[AB][12][234]')
    """

    def __init__(
        self,
        window: int = DEFAULT_WINDOW,
        *,
        alphabet: str | None = None,
        budget: int = DEFAULT_BUDGET,
    ) -> None:
        self.window = positive(window, "the window")
        self._alphabet = parse_alphabet(alphabet)
        self._universe = universe(alphabet, budget)

    def analyze(self, progress: Progress = silent) -> Analysis:
        """Any examples have a candidate and a finite closure."""
        return Analysis(math.inf)

    def __repr__(self) -> str:
        return f"Shapes(window={self.window})"

    def _survey(self, tolerance: int) -> Survey[str]:
        family = Features({}, self.window, tolerance, self._universe)
        return Survey(families=(family,), alphabet=self._alphabet, tolerance=tolerance)


@dataclass(frozen=True)
class Features:
    """The examples by layout."""

    layouts: Mapping[str, Layout]
    window: int
    tolerance: int
    universe: Regular
    name = "shapes"

    @cached_property
    def closure(self) -> ShapesClosure:
        layouts = self.layouts.items()
        common = {name: one for name, one in layouts if len(one.examples) > self.tolerance}
        return ShapesClosure(common, self.universe)

    def extended(self, examples: Sequence[str]) -> "Features":
        groups: dict[str, list[str]] = defaultdict(list)
        for example in examples:
            if not isinstance(example, str):
                raise NoCandidate(f"shapes holds only strings, not {quoted(example)}", example)
            groups[layout_of(example)].append(example)
        layouts = dict(self.layouts)
        for name, group in groups.items():
            earlier = layouts[name].examples if name in layouts else ()
            layouts[name] = Layout([*earlier, *group], self.window, self.tolerance)
        return replace(self, layouts=layouts)

    def rarity(self, example: str) -> float:
        """The share of an example's features that too few others have."""
        layout = self.layouts[layout_of(example)]
        rare = layout.rare_windows(example) + (len(layout.examples) <= self.tolerance)
        return rare / (len(example) + 1)
