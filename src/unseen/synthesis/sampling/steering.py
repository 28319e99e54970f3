"""Moving the records that output starts from, so that they meet a user's edits and conditions."""

from collections.abc import Sequence

import numpy as np

from unseen.errors import Exhausted
from unseen.expressions.arrays import Array, ignoring_overflow
from unseen.findings import Cause, Finding, Report, unheard
from unseen.messages import quoted
from unseen.model.rules.plan import Plan
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import Rulebook
from unseen.synthesis.sampling.sampler import Sampler, obeying
from unseen.synthesis.sampling.shifts import shifts
from unseen.synthesis.sampling.widths import Widths
from unseen.tables.encoders.fields import Kind, Records

_CARRIED = 2048  # records, among which an edit's new values are spread
_SEARCHED = 16_384  # new records that are drawn when too few examples meet a condition
# Examples that suffice for a condition on a category, and on a range.
_FEW_OF_A_KIND, _FEW_IN_A_RANGE = 5, 30
_TAKING_EFFECT = 0.02  # a wider range that fewer records use gets a warning


@ignoring_overflow
def steered(book: Rulebook, report: Report = unheard) -> Rulebook:
    """The same rules, with records that keep them all."""
    likely = [rule for rule in book.likely if rule.exceptions]
    if not (book.changes or book.tolerance or likely or any(rule.stated for rule in book.active)):
        return book
    rng, plan = np.random.Generator(np.random.PCG64(0)), Plan(book)
    # Counters get their values last, and so does text.
    rules = [
        rule
        for rule in book.active + likely
        if not rule.check and rule.bases.isdisjoint(book.unbounded)
    ]
    count = book.records.count
    places = np.arange(max(count, _CARRIED if book.changes else 0)) % count
    records = _computed(book.records_at(places), plan)
    in_the_way = []
    for change in book.changes:
        proposal = plan.with_fields(records, change.propose(records, rng))
        was_good = obeying(records, rules)
        kept = obeying(proposal, rules) | ~was_good
        if change.former:
            in_the_way.append((change.former, _most_broken(proposal, rules)))
        records = Records(
            len(kept),
            {
                base: np.where(kept, proposal[base], records[base])
                for base in records
                if not base.is_view
            },
        )
    good = obeying(records, rules)
    found = (
        _enlarged(book, records, good, rules, rng)
        if good.sum() < _enough(book)
        else records.rows(np.flatnonzero(good))
    )
    if not found.count:
        cause = _most_broken(records, rules)
        raise Exhausted(
            f"almost none meets the rule {quoted(cause)}. Loosen it, or look for a rule that "
            "contradicts it"
        )
    for former, cause in in_the_way:
        if (~former.holds(found)).mean() < _TAKING_EFFECT:
            report(Finding(Cause.BLOCKED_RANGE, (former.fields[0].name,), (cause,)))
    _report_shifts(book, records, found, report)
    return book.copy(found)


def _report_shifts(book: Rulebook, before: Records, after: Records, report: Report) -> None:
    """Columns that no condition names may have changed their distribution."""
    failing = _failing(book, before)
    named = {at for rule in failing for at in rule.columns}
    if failing and (found := shifts(book, before, after, named)):
        texts = tuple(dict.fromkeys(rule.text for rule in failing))
        report(Finding(Cause.SHIFTED_BY_CONDITION, rules=texts, evidence=tuple(found)))


def _failing(book: Rulebook, records: Records) -> list[Rule]:
    written = [rule for rule in book.active if rule.family is Family.WRITTEN and not rule.target]
    return [rule for rule in written if not rule.holds(records).all()]


def _computed(records: Records, plan: Plan) -> Records:
    """With each written formula applied, and whatever depends on it."""
    for rule in plan.ordered_formulas:
        if rule.family is Family.WRITTEN:
            records = plan.with_fields(records, rule.solved(records))
    return records


def _enough(book: Rulebook) -> int:
    """A few rows show what a rare category is like, but too little of a narrow range."""
    failing = _failing(book, book.records)
    bases = {base for rule in failing for base in rule.bases if base.kind is not Kind.FLAG}
    if not failing:
        return 0
    return (
        _FEW_OF_A_KIND if bases <= {*book.categories, *book.likely_categories} else _FEW_IN_A_RANGE
    )


def _enlarged(
    book: Rulebook, records: Records, good: Array, rules: Sequence[Rule], rng: np.random.Generator
) -> Records:
    """The good records, and those among many new ones that happen to meet the conditions."""
    looser = [rule for rule in rules if rule.family is not Family.WRITTEN or rule.target]
    free = book.copy(records.rows(np.flatnonzero(obeying(records, looser))))
    free.active = looser
    found = [records.rows(np.flatnonzero(good))]
    if free.records.count:
        drawn = Sampler(free).draw(_SEARCHED, rng, Widths(1))
        found.append(drawn.rows(np.flatnonzero(obeying(drawn, rules))[:_CARRIED]))
    arrays = {base: np.concatenate([own[base] for own in found]) for base in found[0]}
    return Records(sum(own.count for own in found), arrays)


def _most_broken(records: Records, rules: Sequence[Rule]) -> str:
    """Of rules that are broken as often, one that a person can see comes first."""
    return (
        max(rules, key=lambda rule: ((~rule.holds(records)).sum(), rule.stated)).text
        if rules
        else ""
    )
