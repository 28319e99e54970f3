"""A model under the stated rules. Where those were edited, they override the minor ones.

Records are drawn as they were learnt, and then carried into whatever an edit has opened.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from unseen.messages import listed_plainly, quoted
from unseen.pinned.stated import Limits, Mistake, Stated, limits_of
from unseen.records.column import Faults
from unseen.records.fields import QUANTITIES, Array, Field, Kind, Records, present
from unseen.records.pieces import Domain, Piece, Texts
from unseen.rules.base import Rule, TextRule
from unseen.rules.model import Model
from unseen.rules.moves import Changes
from unseen.rules.order import Gap
from unseen.rules.plan import Plan
from unseen.rules.ranges import Range
from unseen.rules.words import Alphabet, Seen

_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
_UNIT = "(?: (?:month|day|second)s?)?"
_SPAN = re.compile(rf"(.+) - (.+) is ({_NUMBER}(?: to {_NUMBER}|(?:(?:,| or) {_NUMBER})*)){_UNIT}")
_OFFSET = re.compile(rf"(.+) = (.+) ([-+] {_NUMBER}){_UNIT}")
_OPENED = 0.5  # of the records that could go where an edit lets them, so many do


@dataclass(eq=False)
class OneOf(Rule):
    field: Field
    values: Sequence[float]

    def __post_init__(self) -> None:
        self.fields = (self.field,)

    def holds(self, records: Records) -> Array:
        return np.isin(records[self.field], self.values) | ~present(records[self.field])

    def __str__(self) -> str:
        if len(self.values) > 8:
            return f"{self.field.name} is one of the {len(self.values):,} listed"
        return f"{self.field.name} is {listed_plainly([*map(self.field.show, self.values)], 'or')}"


class EditedModel(Model):
    """`learnt` is the top of the file as it was written, and `stated` as it is now."""

    def __init__(
        self, model: Model, pieces: Mapping[str, Piece], learnt: Stated, stated: Stated
    ) -> None:
        self.unedited, self.schema, self.readable = model, model.schema, model.readable
        self.facts = copy(model.facts)
        self.facts.domains = dict(model.facts.domains)
        self._plan, self.changes = Plan(model.facts), []
        self._minor = [*model.facts.active, *model.facts.cautions]
        self.stated: list[Rule] = []
        self.understood: set[str] = set()
        """The texts, learnt or stated, that speak of this model."""
        self.limits: dict[Field, Limits] = {}
        self._known: dict[Field, Sequence[float]] = {}
        """For fields that may now have others, the values that the rules know of."""
        self._waived: set[str] = set()
        self._edit_rules(learnt.rules, stated.rules)
        for name, piece in sorted(
            pieces.items(), key=lambda pair: pair[1].fields[0] in self._plan.solved
        ):
            if name in learnt.fields or name in stated.fields:
                before = limits_of(name, learnt.fields.get(name, {}), piece)
                self._edit_field(
                    name, piece, before, limits_of(name, stated.fields.get(name, {}), piece)
                )
        active = {
            id(one)
            for one in model.facts.active
            if not learnt.refuted or str(one) not in learnt.refuted
        }
        cautions = set(map(id, model.facts.cautions))
        self.facts.active = [*self.stated, *(one for one in self._minor if id(one) in active)]
        self.facts.cautions = [one for one in self._minor if id(one) in cautions]

    @property
    def strict_rules(self) -> list[Rule]:
        """The stated ones, and the characters and lengths of codes, which are their spelling."""
        codes = (one for one in self._minor if isinstance(one, Alphabet) or _is_length(one))
        return [*self.stated, *codes]

    def breaches(
        self, records: Records, faults: Faults, rules: Sequence[Rule]
    ) -> Iterator[tuple[str, Array]]:
        faults = {cause: rows for cause, rows in faults.items() if cause not in self._waived}
        return super().breaches(records, faults, rules)

    def every_breach(self, table: Sequence[Texts], strict: bool) -> dict[str, list[int]]:
        """By rule, all the rows that break it."""
        records, faults = self.schema.read(table)
        found = dict(self.breaches(records, faults, ()))
        readable = ~np.any([np.zeros(records.count, bool), *found.values()], axis=0)
        for rule in self.strict_rules if strict else self.rules:
            if (broken := readable & ~self._holds(rule, records)).any():
                found[str(rule)] = broken
        return {rule: np.flatnonzero(rows).tolist() for rule, rows in found.items()}

    def _holds(self, rule: Rule, records: Records) -> Array:
        """A word that was added is outside every rule that goes by the words seen."""
        holds = rule.holds(records)
        if isinstance(rule, Seen) or (rule.soft and not isinstance(rule, Range | Gap)):
            for one in self._known.keys() & rule.bases:
                holds = holds | (present(records[one]) & ~np.isin(records[one], self._known[one]))
        return holds

    def _edit_rules(self, learnt: Sequence[str], stated: Sequence[str]) -> None:
        by_text = {str(rule): rule for rule in reversed(self._minor)}
        copies = {str(copy) for _, copy in self.schema.copies}
        rules = {
            text: rule
            for text in [*learnt, *stated]
            if (rule := self._gap(text) or by_text.get(text))
        }
        self.understood, self._waived = {*rules, *copies}, copies & {*learnt} - {*stated}
        self.stated += (rules[text] for text in dict.fromkeys(stated) if text in rules)
        self._minor = [
            one
            for one in self._minor
            if not any(
                one is rule
                or (isinstance(one, Gap) and isinstance(rule, Gap) and one.bases == rule.bases)
                for rule in rules.values()
            )
        ]
        for text, rule in rules.items():
            if (text in learnt) != (text in stated):
                self._drop_relations(rule)
            if text not in learnt and isinstance(rule, Gap):
                self._free(rule.later)
                self.changes.append(partial(_regapped, rule))
            elif (
                text not in stated
                and not isinstance(rule, TextRule)
                and len(rule.bases) > 1
                and not any(one.bases == rule.bases for one in self.stated)
            ):
                self.changes.append(partial(_shuffled, rule.target or rule.fields[-1], self))

    def _gap(self, text: str) -> Gap | None:
        """The one kind of rule whose numbers can be edited, so it is read from its text."""
        named = {one.name: one for one in self.facts.related(*QUANTITIES, Kind.PART)}
        match = _SPAN.fullmatch(text) or _OFFSET.fullmatch(text)
        if not match or not named.keys() >= {match[1], match[2]}:
            return None
        numbers = [float(one) for one in re.findall(_NUMBER, match[3].replace("- ", "-"))]
        if " to " in match[3] and numbers[0] > numbers[1]:
            raise Mistake(f"the rule {quoted(text)} runs from more to less", text)
        gap = Gap(named[match[1]], named[match[2]], min(numbers), max(numbers))
        gap.values = None if " to " in match[3] or not numbers[1:] else np.array(numbers)
        gap.support = self.facts.records.count
        return gap

    def _edit_field(self, name: str, piece: Piece, before: Limits, now: Limits) -> None:
        own, facts = piece.fields[0], self.facts
        self.limits[own], domain = now, facts.domains.get(own, Domain())
        self._minor = [
            one for one in self._minor if one.fields != (own,) or not isinstance(one, Range | Seen)
        ]
        if now.values is not None:
            self.stated.insert(0, OneOf(own, now.values))
            facts.domains[own] = replace(domain, values=sorted({*now.values}))
        elif own.kind in QUANTITIES:
            low, high = (
                end if np.isfinite(end) else seen
                for end, seen in (
                    (now.low, min(domain.low, now.high)),
                    (now.high, max(domain.high, now.low)),
                )
            )
            if np.isfinite([now.low, now.high]).any():
                step = now.step if np.isfinite(now.low) else 0
                self.stated.insert(0, Range(own, now.low, now.high, step))
            facts.domains[own] = replace(
                domain, low=low, high=high, step=now.step or (domain.step and own.unit), values=None
            )
        if now == Limits() != before:
            column = self.schema.columns[own.column]
            self._waived |= column.read([]).faults.keys() if len(column.pieces) == 1 else set()
        if replace(now, next=before.next) == before:
            return
        self._check_spelling(name, own, now)
        if before.values is not None:
            self._known[own] = before.values
            for one in self._plan.after([own])[1] - {own} if own.kind is not Kind.WORD else ():
                self._free(one)
        else:
            self._free(own)
        if now.values is not None:
            self._change_values(own, before, now)
        elif own.kind in QUANTITIES and own not in facts.unbounded:
            self.changes.append(partial(_ranged, own, domain, facts.domains[own]))

    def _change_values(self, own: Field, before: Limits, now: Limits) -> None:
        """New words take the place of one that is there, so that they keep to its dependencies."""
        added = [one for one in now.values or () if one not in (before.values or ())]
        kept = present(self.facts.records[own]) & np.isin(self.facts.records[own], now.values or ())
        like = self.facts.records[own][kept.argmax()] if kept.any() else None
        follows = [
            one for one in self._known if one is not own and own in self._plan.after([one])[1]
        ]
        self.changes.append(
            partial(
                _worded,
                own,
                added,
                now.values or (),
                like,
                {one: self._known[one] for one in follows},
            )
        )

    def _free(self, field: Field) -> None:
        """Minor rules give way on this field and on what follows it. Formulas and checks stay."""
        touched = self._plan.after(field.bases)[1]
        self._minor = [
            one
            for one in self._minor
            if one.bases.isdisjoint(touched)
            or isinstance(one, TextRule)
            or (one.target and not isinstance(one, Seen))
        ]

    def _drop_relations(self, rule: Rule) -> None:
        """The minor rules that would still say much of what this one did."""

        def repeats(other: Rule) -> bool:
            if isinstance(rule, TextRule) or isinstance(other, TextRule):
                return other.fields == rule.fields
            if len(rule.bases) == 1:
                return (
                    other.bases >= rule.bases and not isinstance(other, Range) and not other.target
                )
            return len(other.bases & rule.bases) > 1 or (
                rule.target in other.bases and len(other.bases) > 1 and not other.target
            )

        self._minor = [one for one in self._minor if not repeats(one)]

    def _check_spelling(self, name: str, own: Field, now: Limits) -> None:
        values = np.array([one for one in now.values or (now.low, now.high) if np.isfinite(one)])
        row = present(self.facts.records[own]).argmax()
        records = self.facts.records.rows(np.full(len(values), row)).changed({own: values})
        table: Sequence[Texts] = self.schema.spell(records) if len(values) else ()
        for value in values[self.schema.read(table)[0][own] != values] if table else ():
            raise Mistake(
                f"in {quoted(name)}, {quoted(own.show(value))} cannot be spelt as the examples are",
                name,
            )


def _is_length(rule: Rule) -> bool:
    return len(rule.fields) == 1 and rule.fields[0].kind is Kind.FLAG and not rule.fields[0].related


def _uniform(
    low: float, high: float, step: float, records: Records, rng: np.random.Generator
) -> Array:
    if not step:
        return rng.uniform(low, high, records.count)
    return low + step * rng.integers(int((high - low) / step + 1e-9) + 1, size=records.count)


def _ranged(
    own: Field, old: Domain, new: Domain, records: Records, rng: np.random.Generator
) -> Changes:
    """Into the part of the range that is new, and out of the part that has gone."""
    values, drawn = records[own], own.rounded(_uniform(new.low, new.high, new.step, records, rng))
    opened = ~Range(own, old.low, old.high, old.step).holds(Records(records.count, {own: drawn}))
    opened &= rng.random(records.count) < _OPENED
    gone = ~Range(own, new.low, new.high, new.step).holds(records)
    return {own: np.where((opened | gone) & present(values), drawn, values)}


def _worded(
    own: Field,
    added: Sequence[float],
    allowed: Sequence[float],
    like: float | None,
    leaders: Mapping[Field, Sequence[float]],
    records: Records,
    rng: np.random.Generator,
) -> Changes:
    values = records[own]
    chosen = (values == like) & (rng.random(records.count) < _OPENED)
    if leaders:  # a new currency is for the new country
        chosen = np.any([~np.isin(records[one], known) for one, known in leaders.items()], axis=0)
    if like is None:
        chosen, added = np.ones(records.count, bool), allowed
    return (
        {own: np.where(chosen & present(values), rng.choice(added, records.count), values)}
        if added
        else {}
    )


def _regapped(gap: Gap, records: Records, rng: np.random.Generator) -> Changes:
    if gap.later.is_view:
        return {}
    gaps = _uniform(gap.low, gap.high, gap.later.unit, records, rng)
    gaps = gaps if gap.values is None else rng.choice(gap.values, records.count)
    later = gap.later.rounded(records[gap.earlier] + gaps)
    chosen = ~gap.holds(records) | (rng.random(records.count) < _OPENED)
    return {gap.later: np.where(chosen & gap.scope(records), later, records[gap.later])}


def _shuffled(field: Field, model: Model, records: Records, rng: np.random.Generator) -> Changes:
    """The sampler keeps related fields together, and so would keep a rule that was deleted."""
    columns = [model.schema.columns[at] for at in sorted({base.column for base in field.bases})]
    order = np.where(
        rng.random(records.count) < _OPENED,
        rng.permutation(records.count),
        np.arange(records.count),
    )
    moved = (
        [base for column in columns for base in column.bases]
        if columns[0].name
        else sorted(field.bases, key=str)
    )
    return {base: records[base][order] for base in moved}
