"""`Rules`, the class that holds what real values obey."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

from unseen.errors import NoCandidate
from unseen.messages import counted, quoted
from unseen.progress import Progress, silent
from unseen.theory.budget import DEFAULT_BUDGET, positive
from unseen.theory.classes.alphabet import check_alphabet
from unseen.theory.classes.base import Hypotheses
from unseen.theory.classes.dimension import Analysis
from unseen.theory.classes.findings import Candidate, Findings
from unseen.theory.languages.regular.syntax.parser import parse_alphabet

if TYPE_CHECKING:
    from unseen.learning.values import ColumnLearner
    from unseen.model.rules.statements import Statement

_ASSUMPTION = "has no rule that the examples do not show"


class Rules(Hypotheses[str]):
    """Values are split into words, numbers, dates and codes, and keep every rule that those obey.

    With `extend`, the field that is most like a counter may go on past its largest example.

    >>> closure = Rules().closure(["Mon 2024-02-26", "Fri 2024-03-01", "Wed 2024-02-28"])
    >>> list(closure)[-2:], "Thu 2024-02-30" in closure
    (['Tue 2024-02-27', 'Wed 2024-02-28'], False)
    """

    item_type = str
    needs_every_example = True  # a rule is active only once enough examples support it
    states_round_bounds = False

    def __init__(
        self, *, extend: bool = False, alphabet: str | None = None, budget: int = DEFAULT_BUDGET
    ) -> None:
        self.extend, self.alphabet, self.budget = extend, alphabet, positive(budget, "the budget")
        self._letters = parse_alphabet(alphabet)

    def stating_round_bounds(self, is_wanted: bool) -> "Rules":
        other = copy(self)
        other.states_round_bounds = is_wanted
        return other

    @property
    def names(self) -> list[str]:
        return ["rules"]

    def fit(self, examples: Sequence[str], tolerance: int) -> Findings[str]:
        from unseen.learning.values import ColumnLearner  # NumPy takes a while to load

        check_alphabet(examples, self._letters, self.names)
        for example in examples:
            if not isinstance(example, str):
                problem = f"rules hold only strings, not {quoted(example)}"
                return Findings([], refusal=NoCandidate(problem, example))
        return RuleFindings(
            ColumnLearner(examples, tolerance, self.extend, private=self.states_round_bounds), self
        )

    def analyze(self, progress: Progress = silent) -> Analysis:
        """Any examples have a candidate and a finite closure."""
        return Analysis(float("inf"))

    def __repr__(self) -> str:
        return "Rules(extend=True)" if self.extend else "Rules()"


class RuleFindings(Findings[str]):
    def __init__(self, learnt: "ColumnLearner", formats: Rules) -> None:
        from unseen.api.rule_closure import RuleClosure
        from unseen.model.model import Model

        self.learnt, self._layouts = learnt, learnt.stated.descriptions()
        closure = RuleClosure(Model(learnt.model), formats.alphabet, formats.budget, (), learnt)
        self.is_rounded = learnt.stated is not learnt.model
        self.stated_closure = (
            RuleClosure(Model(learnt.stated), formats.alphabet, formats.budget)
            if self.is_rounded
            else closure
        )
        candidate = Candidate("rules", closure, self._description(), _ASSUMPTION)
        super().__init__([candidate], learnt.near_misses())

    @cached_property
    def rules(self) -> "list[Statement]":  # type: ignore[override]
        return [*self._layouts, *self.learnt.relations()]

    @property
    def caveats(self) -> list[str]:  # type: ignore[override]
        from unseen.model.rules.statements import TRUSTED

        count = len(self.learnt.examples)
        thin = sum(layout.support < TRUSTED for layout in self._layouts)
        caveats = [
            f"the examples do not tell whether a date is {ways}, so values are real dates "
            "either way"
            for ways in self.learnt.ambiguities()
        ]
        if self.learnt.free_text:
            caveats.append("free text has no format, so no new value is made of it")
        if 0 < count < TRUSTED:
            caveats.append(
                f"{counted(count, 'example')} {'is' if count == 1 else 'are'} too few to trust "
                "a rule, and a true one may be missed"
            )
        elif thin:
            caveats.append(
                f"{counted(thin, 'layout')} {'has' if thin == 1 else 'have'} too few examples "
                "to trust a rule"
            )
        return caveats

    def suspicion(self, example: str) -> float:
        return float(not self.learnt.model.allows([example], soft=False)[0])

    def broken_by(self, example: str) -> list[str]:
        return list(self.learnt.broken([example]))

    def _description(self) -> str:
        if not self._layouts:
            return "free text" if self.learnt.free_text else "no two examples of one layout"
        others = [counted(len(self._layouts) - 1, "other layout")] if len(self._layouts) > 1 else []
        return ", and ".join([self._layouts[0].text, *self.learnt.checks(), *others])
