"""Formats in which only neighbouring characters interact."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import cast

from unseen.errors import NoCandidate
from unseen.messages import counted, quoted
from unseen.progress import Progress, silent
from unseen.theory.budget import DEFAULT_BUDGET, positive
from unseen.theory.classes.alphabet import check_alphabet
from unseen.theory.classes.base import Hypotheses
from unseen.theory.classes.dimension import Analysis
from unseen.theory.classes.findings import Candidate, Findings
from unseen.theory.languages.regular.language import universe
from unseen.theory.languages.regular.layouts import Layout, layout_of
from unseen.theory.languages.regular.shapes_closure import ShapesClosure
from unseen.theory.languages.regular.syntax.parser import parse_alphabet

DEFAULT_WINDOW = 2
_NEIGHBOURS = {1: "each position by itself", 2: "pairs of neighbouring characters"}


class Shapes(Hypotheses[str]):
    """The closure has the layouts of the examples, and at each position their windows.

    A layout is a value with its letters and digits blanked. A window is the characters that end
    at a position.

    >>> list(Shapes().closure(["A12", "B13", "B24"]))
    ['A12', 'A13', 'B12', 'B13', 'B24']
    >>> Shapes(window=1).closure(["A12", "B13", "B24"])
    Regular('[AB][12][234]')
    """

    item_type = str

    def __init__(
        self,
        window: int = DEFAULT_WINDOW,
        *,
        alphabet: str | None = None,
        budget: int = DEFAULT_BUDGET,
    ) -> None:
        self.window = positive(window, "the window")
        self.alphabet, self.budget = alphabet, budget
        self._universe = universe(alphabet, budget)

    @property
    def names(self) -> list[str]:
        return ["shapes"]

    def fit(self, examples: Sequence[str], tolerance: int) -> Findings[str]:
        return self._adding(examples, {}, tolerance)

    def refit(
        self, earlier: Findings[str], examples: Sequence[str], tolerance: int
    ) -> Findings[str]:
        return self._adding(examples[-1:], cast(_Layouts, earlier).layouts, tolerance)

    def analyze(self, progress: Progress = silent) -> Analysis:
        """Any examples have a candidate and a finite closure."""
        return Analysis(math.inf)

    def __repr__(self) -> str:
        return f"Shapes(window={self.window})"

    def _adding(
        self, examples: Sequence[str], earlier: Mapping[str, Layout], tolerance: int
    ) -> Findings[str]:
        check_alphabet(examples, parse_alphabet(self.alphabet), self.names)
        groups: dict[str, list[str]] = defaultdict(list)
        for example in examples:
            if not isinstance(example, str):
                problem = f"shapes holds only strings, not {quoted(example)}"
                return Findings([], refusal=NoCandidate(problem, example))
            groups[layout_of(example)].append(example)
        layouts = dict(earlier)
        for name, group in groups.items():
            known = layouts[name].examples if name in layouts else ()
            layouts[name] = Layout([*known, *group], self.window, tolerance)
        common = {
            name: layout for name, layout in layouts.items() if len(layout.examples) > tolerance
        }
        neighbours = _NEIGHBOURS.get(self.window, f"{self.window} characters in a row")
        candidate = Candidate(
            "shapes",
            ShapesClosure(common, self._universe),
            description=counted(len(common), "layout"),
            assumption=f"constrains only {neighbours}",
        )
        return _Layouts(candidate, layouts, tolerance)


class _Layouts(Findings[str]):
    def __init__(
        self, candidate: Candidate[str], layouts: Mapping[str, Layout], tolerance: int
    ) -> None:
        super().__init__([candidate])
        self.layouts, self._tolerance = layouts, tolerance

    def suspicion(self, example: str) -> float:
        """The share of an example's features that too few others have."""
        layout = self.layouts[layout_of(example)]
        rare = layout.rare_windows(example) + (len(layout.examples) <= self._tolerance)
        return rare / (len(example) + 1)
