"""The first step of every job on examples: what they establish, with a warning for each doubt."""

from dataclasses import dataclass
from typing import Any, Generic, cast

from unseen.advice import doubts
from unseen.advice.examples import Examples
from unseen.advice.explanation import Explanation
from unseen.advice.remedies import extended
from unseen.advice.wording import PYTHON, Wording
from unseen.api.default import Default
from unseen.classes.base import Hypotheses, LanguageClass, checked_tolerance, hypotheses_of
from unseen.errors import NoCandidate, TooLarge, warn
from unseen.issuing.issued import Issued, checked_ledger, evidence_among
from unseen.languages.base import Item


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


def study(
    examples: Examples[Item],
    formats: LanguageClass[Item] | None,
    tolerance: int = 0,
    ledger: Issued[Item] | None = None,
    wording: Wording = PYTHON,
    extend: bool = False,
) -> Study[Item]:
    given = cast(LanguageClass[Item], Default()) if formats is None else formats
    hypotheses = hypotheses_of(extended(given) if extend else given)
    examples.check(hypotheses.item_type)
    evidence = evidence_among(examples.values, checked_ledger(ledger))
    try:
        findings = hypotheses.fit(evidence, checked_tolerance(tolerance))
        explanation = Explanation(examples, evidence, findings, len(hypotheses.names), tolerance)
    except NoCandidate as error:
        raise doubts.located(error, examples, evidence, hypotheses, tolerance, wording) from None
    except TooLarge as error:
        if not isinstance(hypotheses, Default):
            raise
        warn(f"{error}, so the class is shapes, common and checks, which know fewer rules")
        return study(examples, cast(Any, hypotheses.former), tolerance, ledger, wording)
    for doubt in doubts.doubts(examples, hypotheses, explanation, wording):
        warn(doubt)
    return Study(examples, hypotheses, explanation, ledger, wording)
