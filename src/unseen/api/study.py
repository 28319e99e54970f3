"""The first step of every job on examples: what they establish, with a warning for each doubt."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, cast

from unseen.advice import doubts
from unseen.advice.examples import Examples
from unseen.advice.explanation import Explanation
from unseen.advice.remedies import extended
from unseen.advice.wording import PYTHON, Wording
from unseen.classes.base import Hypotheses, LanguageClass, checked_tolerance, hypotheses_of
from unseen.classes.findings import Findings
from unseen.classes.rules import Rules
from unseen.errors import NoCandidate, TooLarge, warn
from unseen.issuing.issued import Issued, checked_ledger, evidence_among
from unseen.languages.base import Item

if TYPE_CHECKING:
    from unseen.learning.values import ValueRules


@dataclass(frozen=True)
class Study(Generic[Item]):
    examples: Examples[Item]
    formats: Hypotheses[Item]
    explanation: Explanation[Item]
    ledger: Issued[Item] | None
    wording: Wording

    @property
    def notes(self) -> list[str]:
        """What was done as asked, and is still worth knowing."""
        return doubts.set_aside(self.examples, self.explanation)

    @property
    def learnt(self) -> "ValueRules | None":
        return _learnt(self.explanation.findings)


def study(
    examples: Examples[Item],
    formats: LanguageClass[Item] | None,
    tolerance: int = 0,
    ledger: Issued[Item] | None = None,
    wording: Wording = PYTHON,
    extend: bool = False,
    default: Rules = Rules(),  # noqa: B008
) -> Study[Item]:
    """With no `formats` the class is the `default`, in which a counter counts on unasked."""
    given = cast(LanguageClass[Item], default) if formats is None else formats
    hypotheses = hypotheses_of(extended(given) if extend else given)
    examples.check(hypotheses.item_type)
    evidence = evidence_among(examples.values, checked_ledger(ledger))
    try:
        findings = hypotheses.fit(evidence, checked_tolerance(tolerance))
        learnt = _learnt(findings) if formats is None and not extend else None
        if learnt and learnt.counter and not examples.repeat:
            hypotheses = hypotheses_of(extended(given))
            findings = hypotheses.fit(evidence, tolerance)
        explanation = Explanation(examples, evidence, findings, len(hypotheses.names), tolerance)
    except NoCandidate as error:
        raise doubts.located(error, examples, evidence, hypotheses, tolerance, wording) from None
    except TooLarge as error:
        raise TooLarge(f"{error}. Name another class, as in {wording.other_class}") from None
    for doubt in doubts.doubts(examples, hypotheses, explanation, wording):
        warn(doubt)
    return Study(examples, hypotheses, explanation, ledger, wording)


def _learnt(findings: Findings[Any]) -> "ValueRules | None":
    """The rules, where they are a candidate."""
    rules = (candidate for candidate in findings.candidates if candidate.name == "rules")
    return next((getattr(candidate.language, "learnt", None) for candidate in rules), None)
