"""The first step of every job on examples: what they establish, with a warning for each doubt."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING, Any, Generic, cast

from unseen.api.advice import doubts
from unseen.api.advice.explanation import Explanation
from unseen.api.advice.privacy import privacy_notes_for_values
from unseen.api.advice.remedies import extended
from unseen.api.advice.wording import PYTHON, Wording
from unseen.api.options import Subject, check_options
from unseen.api.rules_class import Rules
from unseen.connectors.examples import Examples
from unseen.errors import NoCandidate, TooLarge, warn
from unseen.options import Options
from unseen.tables.dataset import Dataset
from unseen.tables.table import ByColumn, TextTable
from unseen.theory.classes.base import Hypotheses, LanguageClass, checked_tolerance, hypotheses_of
from unseen.theory.classes.findings import Findings
from unseen.theory.issuing.issued import Issued, checked_ledger, evidence_among
from unseen.theory.languages.base import Item

if TYPE_CHECKING:
    from unseen.learning.values import ColumnLearner


@dataclass(frozen=True)
class Study(Generic[Item]):
    examples: Examples[Item]
    formats: Hypotheses[Item]
    explanation: Explanation[Item]
    ledger: Issued[Item] | None
    wording: Wording
    real: Collection[Item] = ()
    """The examples that anonymising changed, as they were."""
    private: bool = False

    @property
    def shown(self) -> set[Item]:
        """No new value is one of these."""
        return {*self.real, *self.examples.values, *self.examples.headings}

    @property
    def notes(self) -> list[str]:
        """What was done as asked, and is still worth knowing."""
        return doubts.set_aside(self.examples, self.explanation)

    @property
    def learnt(self) -> "ColumnLearner | None":
        return _learnt(self.explanation.findings)


def study(
    examples: Examples[Item],
    formats: LanguageClass[Item] | None,
    options: Options,
    ledger: Issued[Item] | None = None,
    wording: Wording = PYTHON,
    default: Rules = Rules(),  # noqa: B008
) -> Study[Item]:
    """With no `formats` the class is the `default`, in which a counter counts on unasked."""
    check_options(options, Subject.VALUES, wording)
    tolerance, extend = options.tolerance, options.extend
    given = cast(LanguageClass[Item], default) if formats is None else formats
    hypotheses = hypotheses_of(extended(given) if extend else given)
    examples.check(hypotheses.item_type)
    evidence = evidence_among(examples.values, checked_ledger(ledger))
    replaced: dict[Any, Any] = {}
    replayed = len(examples.values) - len(evidence)
    if isinstance(given, Rules):
        evidence, marked = _without_output(evidence, checked_tolerance(tolerance))
        replayed += marked
        evidence, replaced = _anonymised(cast(Examples[str], examples), evidence, options)
        examples = examples.changed(replaced) if replaced else examples
        given = given.stating_round_bounds(options.private)
        hypotheses = hypotheses_of(extended(given) if extend else given)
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
    explanation.replayed = replayed
    explanation.privacy_notes = list(privacy_notes_for_values(bool(replaced), wording))
    return Study(examples, hypotheses, explanation, ledger, wording, replaced, options.private)


def _without_output(values: Sequence[Any], tolerance: int) -> tuple[Sequence[Any], int]:
    """Also gives about how many were output."""
    from unseen.learning.replay import output_among  # NumPy takes a while to load

    marked, count = output_among(TextTable.of([""], ByColumn([values])), tolerance)
    return list(compress(values, ~marked)), count


def _anonymised(
    examples: Examples[str], evidence: Sequence[Any], options: Options
) -> tuple[Sequence[Any], dict[str, str]]:
    """The evidence to learn from, and what has taken the place of each real value."""
    from unseen.learning.values import checks_of  # NumPy takes a while to load
    from unseen.privacy.anonymising import anonymise

    rows = [(value,) for value in filter({*evidence}.__contains__, examples.given)]
    table = replace(TextTable.of([examples.name], rows), source=examples.source)
    private = anonymise(Dataset.of(table), options, checks_of)
    pairs = zip(rows, private.data.table.rows, strict=True)
    replaced = {old: new for (old,), (new,) in pairs if old != new}
    return list(dict.fromkeys(replaced.get(value, value) for value in evidence)), replaced


def _learnt(findings: Findings[Any]) -> "ColumnLearner | None":
    """The rules, where they are a candidate."""
    rules = (candidate for candidate in findings.candidates if candidate.name == "rules")
    return next((getattr(candidate.language, "learner", None) for candidate in rules), None)
