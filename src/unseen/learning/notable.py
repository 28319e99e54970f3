"""The rules worth showing: those that say something which the ones before them do not."""

import numpy as np

from unseen.expressions.arrays import Array, ignoring_overflow
from unseen.learning.learner import Learner
from unseen.learning.plain_words import plainly
from unseen.learning.worth import is_implied, is_worth_showing
from unseen.model.rules.plan import Plan
from unseen.model.rules.rule import LISTS, Family, Rule
from unseen.model.rules.rulebook import Rulebook
from unseen.model.rules.statements import TRUSTED, Statement, statement_of_copy
from unseen.tables.encoders.fields import Field, Kind, Records

MOST_RELATIONS = 16
# A rule is shown if it rejects this share, and this many, of the shuffled rows that the rules
# before it allow.
_TELLING_SHARE, _TELLING_COUNT = 0.15, 8
_CHECKED = 6  # examples, from which a check digit is shown
# Exact rules are shown before ranges. Formulas are not listed here, and come first.
_PRIORITY = {
    Family.LOOKUP: 1,
    Family.ORDER: 3,
    Family.BETWEEN: 3,
    Family.SEEN: 5,
    Family.COMBINATIONS: 5,
    Family.RANGE_BY_CATEGORY: 6,
    Family.RATIO: 7,
    Family.DIFFER: 7,
}


@ignoring_overflow
def relations(model: Learner) -> list[Statement]:
    """The rules between fields that are worth showing, the most important first."""
    copies = model.encoder.copies
    statements = [statement_of_copy(model, column, copy) for column, copy in copies if column.name]
    statements += (plainly(model, rule) for rule in _notable(model))

    def rank(said: Statement) -> tuple[int, int]:
        return priority(said.rules[0])[0] if said.rules else 0, len(said.text)

    return sorted({statement.text: statement for statement in statements}.values(), key=rank)


def _notable(model: Learner) -> list[Rule]:
    plan = Plan(model)
    sure = model.active + [rule for rule in model.likely if rule.exceptions]
    formulas = [
        formula
        for formula in plan.formulas
        if formula in sure and formula.family is not Family.LOOKUP
    ]
    kept: list[Rule] = [
        *(rule for rule in formulas if is_worth_showing(model, rule)),
        *checks(model),
    ]
    others = [
        rule
        for rule in sure
        if rule not in kept and not rule.check and rule.family is not Family.ALPHABET
        if is_worth_showing(model, rule)
    ]
    probes = _Probes(model.first, plan, formulas)
    for rule in sorted(others, key=priority):
        if len(rule.bases) == 1 or len(rule.fields) == 1:
            if _tells_alone(model, rule, kept):
                kept.append(rule)
        elif (
            len(kept) < MOST_RELATIONS
            and not _is_redundant(rule, kept, formulas)
            and (
                is_calendar(model, rule) or rule.family is Family.DIFFER or probes.tell(rule, kept)
            )
        ):
            kept.append(rule)
    return [rule for rule in kept if not is_implied(model, plan, rule, kept)]


class _Probes:
    """The examples with one field shuffled, and the formulas recomputed."""

    def __init__(self, records: Records, plan: Plan, formulas: list[Rule]) -> None:
        self._records, self._plan, self._formulas = records, plan, formulas
        self._order = np.random.Generator(np.random.PCG64(0)).permutation(records.count)
        self._made: dict[frozenset[Field], tuple[Records, Array, int]] = {}

    def tell(self, rule: Rule, kept: list[Rule]) -> bool:
        """Whether a rule adds to those kept so far, by rejecting shuffled rows that they allow."""
        shares = []
        for field in rule.fields:
            probe, allowed = self._shuffled(field, kept)
            allowed = allowed & rule.scope(probe)
            if allowed.sum() >= _TELLING_COUNT and not self._is_computed(field):
                rejected = (allowed & ~rule.holds(probe)).sum()
                shares.append(rejected / allowed.sum() if rejected >= _TELLING_COUNT else 0)
        sharp = rule.family in (Family.ORDER, *LISTS)
        return (max if sharp else min)(shares, default=0) >= _TELLING_SHARE

    def _is_computed(self, field: Field) -> bool:
        return any(rule.target in field.bases for rule in self._formulas)

    def _shuffled(self, field: Field, kept: list[Rule]) -> tuple[Records, Array]:
        if field.bases not in self._made:
            records, bases = self._records, set(field.bases)
            if field.kind is Kind.FLAG and not field.is_view:  # a blank takes its value along
                bases |= {
                    other for other in records if other.column == field.column and not other.is_view
                }
            probe = records.changed({base: records[base][self._order] for base in bases})
            for step in self._plan.after(bases)[0]:
                if step.rule in self._formulas:
                    probe = probe.changed(step.applied(records, probe))
            self._made[field.bases] = probe, np.ones(records.count, bool), 0
        probe, allowed, checked = self._made[field.bases]
        for rule in kept[checked:]:
            allowed &= rule.holds(probe)
        self._made[field.bases] = probe, allowed, len(kept)
        return probe, allowed


def priority(rule: Rule) -> tuple[int, int, float]:
    if rule.family is Family.GAP:
        low, high = rule.bounds
        loose = low < 0 < high or rule.fields[0].kind is Kind.NUMBER
        return 0 if low == high else 4 if loose else 2, 0, high - low
    if rule.family not in _PRIORITY:
        return 0, bool(rule.check) and not rule.is_published, 0
    return _PRIORITY[rule.family], len(rule.fields), rule.looseness


def checks(book: Rulebook) -> list[Rule]:
    """One check digit rule for each part, since many national schemes are just Luhn's."""
    found = [rule for rule in book.active if rule.check and rule.support >= _CHECKED]
    named: dict[tuple[tuple[Field, ...], str], tuple[bool, Rule]] = {}
    for rule in found:
        if rule.check and rule.is_published:
            module, _, part = rule.check[1].partition(" ")
            is_general = "." not in module
            if is_general or not named.get((rule.fields, part), [False])[0]:
                named[rule.fields, part] = is_general, rule
    known = {fields for fields, _ in named}
    return [
        *(rule for _, rule in named.values()),
        *(rule for rule in found if rule.fields not in known),
    ]


def _tells_alone(model: Learner, rule: Rule, kept: list[Rule]) -> bool:
    """Whether a rule on one piece adds to that piece's description."""
    view = rule.fields[0]
    if rule.family is Family.CLOCK:
        return bool((model.records[view] % 100 > 31).any())  # or it may be a date
    if rule.family not in LISTS or view.kind is not Kind.PART or len(view.sources) > 1:
        return False
    prefix = (
        view.part == "first 2 digits"
        and not model.is_table
        and view.sources[0].related
        and model.domains[view.sources[0]].values is None
    )
    if model.is_table and not _is_a_habit(model, view):
        return False
    return (
        (view.related or prefix)
        and rule.looseness <= 8
        and rule.support >= TRUSTED
        and not any(other.bases == rule.bases or other.target in rule.bases for other in kept)
    )


def _is_a_habit(model: Learner, part: Field) -> bool:
    """Whether a date keeps to working days, or to a few days or months that each come often."""
    values, counts = model.counts(part)
    is_even = counts.min() >= max(counts.sum() / (4 * len(values)), 3)
    return bool(is_even and (len(values) <= 4 or part.part in ("weekday", "hour", "minute")))


def _is_redundant(rule: Rule, kept: list[Rule], formulas: list[Rule]) -> bool:
    """Whether it only bounds a computed amount, or amounts that a kept rule relates already."""
    if any(other.bases == rule.bases for other in kept):
        is_bound = rule.family in (Family.RANGE_BY_CATEGORY, Family.GAP)
        return not is_bound or rule.fields[0].kind is Kind.NUMBER
    computed = any(formula.target in rule.fields for formula in formulas)
    amounts = all(field.kind is Kind.NUMBER for field in rule.fields)
    ordered = any(other.family is Family.ORDER and other.bases & rule.bases for other in kept)
    return rule.soft and (computed or (amounts and ordered))


def is_calendar(model: Learner, rule: Rule) -> bool:
    """Whether it is a date with a year, and months enough to be sure."""
    with_year = rule.family is Family.REAL_DATE and len(rule.fields) == 3
    return with_year and model.span(rule.fields[1])[1] > 9
