"""All the rules of some records, and what they allow."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from unseen.records.column import Faults
from unseen.records.fields import EXACT_DIGITS, Array, Field, Kind, Records
from unseen.records.moments import YEAR, Moment
from unseen.records.numbers import Number
from unseen.records.pieces import Domains, Texts
from unseen.records.schema import Schema
from unseen.rules import (
    calendar,
    dependencies,
    extremes,
    order,
    products,
    ranges,
    scopes,
    sums,
    validators,
    weighted_sums,
    words,
)
from unseen.rules.base import Facts, Rule
from unseen.rules.plan import Plan
from unseen.rules.replay import rests_on_repeats

FAMILIES = (
    words,
    calendar,
    extremes,
    sums,
    products,
    order,
    dependencies,
    scopes,
    weighted_sums,
    validators,
)
"""Each has `learn(facts)`, and may build on what those before it found. Ranges come before all."""

_EXTENDED_YEARS = 100
_TRIAL = 200  # examples


class Model:
    """Learning takes two steps, so that a caller can choose which fields go on past their range."""

    evidence: int | None = None
    """Where output may have been appended to the examples, how many of the first are real."""
    typical: int | None = None
    """How many of the first examples are fit to start from, if the others only widen the rules."""
    unedited: "Model | None" = None
    """Where a person has edited the rules, the model that was learnt."""
    changes: list[Callable[[Records, np.random.Generator], dict[Field, Array]]]
    """What then carries the records of that model into this one."""

    def __init__(self, schema: Schema, examples: Sequence[Texts], tolerance: int) -> None:
        self.schema = schema
        records, faults = schema.read(examples)
        self.readable = np.flatnonzero(~np.logical_or.reduce(list(faults.values())))
        """The examples that are records. Under tolerance a few may not be."""
        whole = len(self.readable) == records.count
        self.facts = Facts(schema, records if whole else records.rows(self.readable), tolerance)
        ranges.learn(self.facts)

    def learn(self, unbounded: Sequence[Field] = ()) -> "Model":
        facts = self.facts
        facts.unbounded.update(unbounded)
        for rule in facts.active:
            if isinstance(rule, ranges.Range) and rule.field in facts.unbounded:
                rule.high = self.ceiling(rule.field)
                facts.domains[rule.field] = replace(
                    facts.domains[rule.field], high=rule.high, unbounded=True
                )
        for family in FAMILIES:
            family.learn(facts)
        if facts.given:
            facts.active[:] = filter(self._concerns_the_row, facts.active)
            facts.cautions[:] = (one for one in facts.cautions if not one.bases <= facts.given)
            self._drop_idle_rules()
        return self

    @property
    def rules(self) -> list[Rule]:
        return self.facts.active

    @cached_property
    def early(self) -> "Model":
        """The model of those examples that are surely no appended output."""
        facts, count = self.facts, self.evidence
        if count is None or count >= facts.records.count:
            return self
        early = copy(self)
        early.evidence = None
        early.facts = Facts(self.schema, facts.records.rows(np.arange(count)), facts.tolerance)
        ranges.learn(early.facts)
        return early.learn(list(facts.unbounded))

    @cached_property
    def enforced(self) -> list[Rule]:
        """The active rules, less those that only the repeats in appended output may support."""
        if self.early is self:
            return self.rules
        early = {rule.signature: rule for rule in self.early.rules}
        return [
            rule.limited_to(early[rule.signature]) if rule.signature in early else rule
            for rule in self.rules
            if rule.signature in early or not rests_on_repeats(rule)
        ]

    @cached_property
    def domains(self) -> Domains:
        """What the enforced rules leave of each field."""
        domains = dict(self.facts.domains)
        for rule in {*self.rules} - {*self.enforced}:
            if len(rule.fields) == 1 and (field := rule.fields[0]).kind is Kind.CELL:
                del domains[field]
            elif len(rule.fields) == 1:
                domains[field] = replace(domains[field], values=None)
        return domains

    def broken(self, table: Sequence[Texts], soft: bool = True) -> Iterator[tuple[str, Array]]:
        """Each rule that some rows break, with the rows that no earlier rule had rejected."""
        records, faults = self.schema.read(table)
        return self.breaches(
            records, faults, [rule for rule in self.enforced if soft or not rule.soft]
        )

    def breaches(
        self, records: Records, faults: Faults, rules: Sequence[Rule]
    ) -> Iterator[tuple[str, Array]]:
        left = np.ones(records.count, bool)
        for cause, rows in faults.items():
            if (rows := rows & left).any():
                left &= ~rows
                yield cause, rows
        for rule in rules:
            if left.any() and (rows := left & ~self._holds(rule, records)).any():
                left &= ~rows
                yield str(rule), rows

    def allows(self, table: Sequence[Texts], soft: bool = True) -> Array:
        allowed = np.ones(len(table[0]), bool)
        for _, rows in self.broken(table, soft):
            allowed &= ~rows
        return allowed

    def in_formulas(self, fields: set[Field]) -> set[Field]:
        """Those that a formula ties to other fields, as far as the first examples tell."""
        records = self.facts.records
        trial = Facts(
            self.schema, records.rows(np.arange(min(records.count, _TRIAL))), self.facts.tolerance
        )
        for family in ranges, sums, products:
            family.learn(trial)
        return {
            one for rule in trial.active if not rule.bases <= fields for one in rule.bases & fields
        }

    def density(self, one: Field) -> float:
        """The share of its range that the examples fill."""
        step = self.facts.domains[one].step
        return self.facts.distinct(one) / (self.facts.width(one) / step + 1) if step else 0

    def _holds(self, rule: Rule, records: Records) -> Array:
        return rule.holds(records)

    def _concerns_the_row(self, rule: Rule) -> bool:
        """A parent answers for its own fields. Between two parents, only a sharp rule counts."""
        origins = {self.schema.columns[at].origin for at in rule.columns}
        sharp = not rule.soft and all(one.kind is not Kind.FLAG for one in rule.fields)
        return None in origins or (len(origins) > 1 and sharp)

    def _drop_idle_rules(self) -> None:
        """A bound on what the givens alone fix is a bound between givens, and mostly chance."""
        facts, plan = self.facts, Plan(self.facts)
        for rules in facts.active, facts.cautions:
            rules[:] = (
                rule
                for rule in rules
                if not (rule.soft and rule.bases & facts.given)
                or plan.needed_for(rule.bases) - plan.solved - facts.given
            )

    def ceiling(self, one: Field) -> float:
        """As far as it could count on."""
        high = self.facts.span(one)[1]
        for piece in (piece for column in self.schema.columns for piece in column.pieces):
            if not piece.fields or piece.fields[0] is not one:
                continue
            if isinstance(piece, Number):
                digits = piece.spelling.width or EXACT_DIGITS - one.places
                highest = self.schema.columns[one.column].declared.highest
                return max(high, min(10.0**digits - one.unit, highest))
            if isinstance(piece, Moment) and {*piece.reading.roles} & {*"YG"}:
                return high + _EXTENDED_YEARS * YEAR[one.kind]
        return high
