"""The rules worth showing: those that say something which the ones before them do not."""

from copy import copy as copied
from dataclasses import dataclass
from typing import Any

import numpy as np

from unseen.records.copies import Copy
from unseen.records.fields import Array, Field, Kind, Records
from unseen.records.layout import NEAR_MISS, NEAR_MISS_SUPPORT
from unseen.rules.base import Rule, TextRule
from unseen.rules.calendar import ClockFace, RealDate
from unseen.rules.dependencies import Lookup
from unseen.rules.extremes import Between
from unseen.rules.model import Model
from unseen.rules.order import AtMost, Differ, Gap, Ratio
from unseen.rules.plan import Plan
from unseen.rules.replay import TRUSTED
from unseen.rules.scopes import ScopedRange
from unseen.rules.validators import Validator
from unseen.rules.words import Alphabet, Seen

MOST_RELATIONS = 16
_TELLING_SHARE, _TELLING_COUNT = 0.15, 8


@dataclass(frozen=True)
class Statement:
    text: str
    columns: list[str]
    support: int

    def to_dict(self) -> dict[str, Any]:
        return {"rule": self.text, "columns": self.columns, "support": self.support}

    def __str__(self) -> str:
        return self.text + f" (only {self.support} examples)" * (self.support < TRUSTED)


def stated(model: Model, rule: Rule) -> Statement:
    names = (model.schema.columns[index].name for index in rule.columns)
    return Statement(str(rule), [name for name in names if name is not None], rule.support)


def relations(model: Model) -> list[Statement]:
    """Beyond each piece's own range or words, shortest first."""
    count = model.facts.records.count
    statements = [
        Statement(str(copy), _copied(model, column.name, copy), count)
        for column, copy in model.schema.copies
        if column.name
    ]
    kept = (_on_all_examples(model, rule) for rule in _notable(model.early))
    statements += (stated(model, rule) for rule in kept if rule)
    return sorted({one.text: one for one in statements}.values(), key=lambda one: len(one.text))


def _on_all_examples(model: Model, early: Rule) -> Rule | None:
    """A rule of the first examples, as wide as the others need it. None if they refute it."""
    facts = model.facts
    if model.early is model:
        return early
    kept = early.signature in {rule.signature for rule in facts.active + facts.cautions}
    if (kept or early.target) and (~early.holds(facts.records)).sum() <= facts.tolerance:
        rule = copied(early)
        rule.support = int(rule.scope(facts.records).sum())
        return rule
    return next((rule for rule in model.enforced if rule.signature == early.signature), None)


def _notable(model: Model) -> list[Rule]:
    facts = model.facts
    plan = Plan(facts)
    formulas = [
        rule for rule in plan.formulas if rule in model.rules and not isinstance(rule, Lookup)
    ]
    kept: list[Rule] = [*formulas, *checks(model)]
    records = facts.first
    others = [
        rule
        for rule in model.rules
        if rule not in kept and not isinstance(rule, TextRule | Alphabet)
    ]
    probes = _Probes(records, plan, formulas)
    for rule in sorted(others, key=_priority):
        if len(rule.bases) == 1 or len(rule.fields) == 1:
            kept += [rule] * _tells_alone(model, rule, kept)
        elif (
            len(kept) < MOST_RELATIONS
            and not _is_idle(rule, kept, formulas)
            and (_is_calendar(model, rule) or isinstance(rule, Differ) or probes.tell(rule, kept))
        ):
            kept.append(rule)
    return kept


def near_misses(model: Model) -> dict[str, Array]:
    """Rules that one or two examples break, with those examples' places."""
    found = {text: rows for text, _, rows in model.schema.near_misses}
    for column in model.schema.columns:
        for text, odd in (near for layout in column.layouts.values() for near in layout.near_dates):
            places = [at for at, cell in enumerate(model.facts.records[column.text]) if cell in odd]
            found[f"{column.name or 'the value'} is {text}"] = model.readable[places]
    for column in model.schema.columns:
        forms, counts = model.facts.counts(column.form)
        filled = forms < len(column.layouts)
        rare = forms[filled & (counts <= NEAR_MISS)]
        odd_rows = np.flatnonzero(np.isin(model.facts.records[column.form], rare))
        if 0 < len(odd_rows) <= NEAR_MISS and counts[filled].sum() >= NEAR_MISS_SUPPORT:
            found[f"{column.name} has its usual layout"] = model.readable[odd_rows]
    if len(sparse := _sparse_rows(model)):
        found["most cells are filled"] = model.readable[sparse]
    misses = [miss for miss in model.facts.near_misses if _surprises(model, miss[0])]
    covered: set[tuple[frozenset[Field], bytes]] = set()
    for rule, rows in sorted(misses, key=lambda miss: _priority(miss[0])):
        if not any(
            rows.tobytes() == same and not bases.isdisjoint(rule.bases) for bases, same in covered
        ):
            covered.add((rule.bases, rows.tobytes()))
            found[str(rule)] = model.readable[rows]
    return found


def _sparse_rows(model: Model) -> Array:
    """Those that alone leave most columns blank, as a line of units or of totals does."""
    records = model.facts.records
    columns = [column for column in model.schema.own if column.name and column.layouts]
    blanks = (records[column.form] >= len(column.layouts) for column in columns)
    rare = [blank for blank in blanks if blank.sum() <= NEAR_MISS]
    if not rare or records.count < NEAR_MISS_SUPPORT:
        return np.zeros(0, int)
    return np.flatnonzero(np.sum(rare, axis=0) > max(len(columns) / 2, 1))


class _Probes:
    """The examples with one field shuffled, and the formulas recomputed."""

    def __init__(self, records: Records, plan: Plan, formulas: list[Rule]) -> None:
        self._records, self._plan, self._formulas = records, plan, formulas
        self._order = np.random.Generator(np.random.PCG64(0)).permutation(records.count)
        self._made: dict[frozenset[Field], tuple[Records, Array, int]] = {}

    def tell(self, rule: Rule, kept: list[Rule]) -> bool:
        """Whether it rejects many that the kept rules allow, when its fields are shuffled."""
        shares = []
        for field in rule.fields:
            probe, allowed = self._shuffled(field, kept)
            allowed = allowed & rule.scope(probe)
            if allowed.sum() >= _TELLING_COUNT and not self._is_computed(field):
                rejected = (allowed & ~rule.holds(probe)).sum()
                shares.append(rejected / allowed.sum() * (rejected >= _TELLING_COUNT))
        sharp = isinstance(rule, AtMost | Seen)
        return (max if sharp else min)(shares, default=0) >= _TELLING_SHARE

    def _is_computed(self, field: Field) -> bool:
        return any(rule.target in field.bases for rule in self._formulas)

    def _shuffled(self, field: Field, kept: list[Rule]) -> tuple[Records, Array]:
        if field.bases not in self._made:
            records, bases = self._records, set(field.bases)
            if field.kind is Kind.FLAG and not field.is_view:  # a blank takes its value along
                bases |= {one for one in records if one.column == field.column and not one.is_view}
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


def _priority(rule: Rule) -> tuple[int, int, float]:
    """Sharp rules come before those that are a matter of degree."""
    if isinstance(rule, Lookup):
        return 1, len(rule.fields), len(rule.allowed)
    if isinstance(rule, Gap):
        loose = rule.low < 0 < rule.high or rule.later.kind is Kind.NUMBER
        return 0 if rule.low == rule.high else 4 if loose else 2, 0, rule.high - rule.low
    if isinstance(rule, AtMost | Between):
        return 3, len(rule.fields), 0
    if isinstance(rule, Seen):
        return 5, len(rule.fields), len(rule.allowed)
    if isinstance(rule, ScopedRange):
        return 6, 0, rule.overlap
    if isinstance(rule, Ratio | Differ):
        return 7, 0, 0
    return 0, isinstance(rule, TextRule) and not isinstance(rule, Validator), 0


def checks(model: Model) -> list[Rule]:
    """One for each part: many national numbers are Luhn's check and no more."""
    found = [rule for rule in model.rules if isinstance(rule, TextRule) and rule.support >= 6]
    named = {(rule.fields, rule.part): rule for rule in found if isinstance(rule, Validator)}
    for rule in found:
        if (
            isinstance(rule, Validator)
            and "." not in rule.module
            and "." in named[rule.fields, rule.part].module
        ):
            named[rule.fields, rule.part] = rule
    known = {fields for fields, _ in named}
    return [*named.values(), *(rule for rule in found if rule.fields not in known)]


def _tells_alone(model: Model, rule: Rule, kept: list[Rule]) -> bool:
    """Whether a rule on one piece adds to that piece's description."""
    if isinstance(rule, ClockFace):
        return bool((model.facts.records[rule.field] % 100 > 31).any())  # or it may be a date
    view = rule.fields[0]
    if not isinstance(rule, Seen) or view.kind is not Kind.PART or len(view.sources) > 1:
        return False
    prefix = (
        view.name.startswith("first 2")
        and view.sources[0].related
        and model.facts.domains[view.sources[0]].values is None
    )
    return (
        (view.related or prefix)
        and len(rule.allowed) <= 8
        and rule.support >= TRUSTED
        and not any(one.bases == rule.bases or one.target in rule.bases for one in kept)
    )


def _is_idle(rule: Rule, kept: list[Rule], formulas: list[Rule]) -> bool:
    """Bounds between amounts that a kept rule relates already, or on what a formula computes."""
    if any(one.bases == rule.bases for one in kept):
        return (not isinstance(rule, ScopedRange) and not isinstance(rule, Gap)) or rule.fields[
            0
        ].kind is Kind.NUMBER
    computed = any(one.target in rule.fields for one in formulas)
    amounts = all(one.kind is Kind.NUMBER for one in rule.fields)
    return rule.soft and (
        computed
        or (amounts and any(isinstance(one, AtMost) and one.bases & rule.bases for one in kept))
    )


def _is_calendar(model: Model, rule: Rule) -> bool:
    return (
        isinstance(rule, RealDate) and model.facts.span(rule.month)[1] > 9 and rule.year is not None
    )


def _surprises(model: Model, rule: Rule) -> bool:
    """Whether so few examples would not break it by chance."""
    if isinstance(rule, ClockFace):
        return bool(np.nanmedian(model.facts.records[rule.field]) >= 100)
    if isinstance(rule, TextRule | RealDate):
        return not isinstance(rule, RealDate) or _is_calendar(model, rule)
    if all(one.kind is Kind.PART for one in rule.fields):
        return False  # as the months of two dates often agree
    records = model.facts.first
    order = np.random.Generator(np.random.PCG64(0)).permutation(records.count)
    probe = records.changed({base: records[base][order] for base in rule.fields[-1].bases})
    return bool((~rule.holds(probe)).sum() >= max(0.3 * rule.scope(probe).sum(), 15))


def _copied(model: Model, name: str, copy: Copy) -> list[str]:
    sources = {part.source for part in copy.parts}
    return [
        one.name
        for one in model.schema.columns
        if one.name and (one.name == name or sources & {*one.pieces})
    ]
