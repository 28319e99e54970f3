"""All the rules that some examples show."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from unseen.expressions.arrays import ignoring_overflow
from unseen.learning import (
    calendar,
    dependencies,
    order,
    ranges,
    scopes,
    tails,
    validators,
    weighted_sums,
    words,
)
from unseen.learning.facts import Facts
from unseen.learning.formulas import search as formulas
from unseen.learning.formulas.screening import depends
from unseen.learning.replay import limited_to, rests_on_repeats
from unseen.model.rules.conditions import in_range
from unseen.model.rules.plan import Plan
from unseen.model.rules.rounding import with_round_bounds
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import Rulebook
from unseen.model.trees import ranks
from unseen.tables.encoders.encoder import Encoder
from unseen.tables.encoders.fields import Field, Kind, Records
from unseen.tables.encoders.pieces import Domains, Strings

FAMILIES = (
    words,
    calendar,
    formulas,
    order,
    dependencies,
    scopes,
    tails,
    weighted_sums,
    validators,
)
"""Each has `learn(facts)`, and may build on what those before it found. Ranges come before all."""

_TRIAL = 200  # examples on which `in_formulas` searches


class Learner(Facts):
    """Learning takes two steps, so that a caller can choose which fields go on past their range."""

    def __init__(self, encoder: Encoder, records: Records, tolerance: int) -> None:
        super().__init__(encoder, records, tolerance)
        self.readable = np.arange(records.count)
        """The places of the examples that are records. Under tolerance a few may not be."""
        ranges.learn(self)

    @classmethod
    def of(cls, encoder: Encoder, examples: Sequence[Strings], tolerance: int) -> "Learner":
        records, faults = encoder.read(examples)
        readable = np.flatnonzero(~np.logical_or.reduce(list(faults.values())))
        whole = len(readable) == records.count
        model = cls(encoder, records if whole else records.rows(readable), tolerance)
        model.readable = readable
        for column in encoder.columns:
            if column.whole:
                column.whole.show = partial(_cell_with, model.records, column.whole, column.text)
        return model

    @ignoring_overflow
    def learn(
        self,
        unbounded: Sequence[Field] = (),
        known: "Learner | None" = None,
        with_formulas: bool = True,
    ) -> "Learner":
        """If a `known` model is given, its formulas are taken and not sought again."""
        self.unbounded.update(unbounded)
        for at, rule in enumerate(self.active):
            if rule.family is Family.RANGE and (field := rule.fields[0]) in self.unbounded:
                domain = replace(self.domains[field], high=self.ceiling(field), unbounded=True)
                wider = in_range(field, domain.low, domain.high, domain.step)
                self.domains[field], self.active[at] = domain, replace(wider, support=rule.support)
        for family in FAMILIES:
            if family is formulas and known:
                self.active += filter(_is_sought, known.active)
                self.likely += filter(_is_sought, known.likely)
            elif family is not formulas or with_formulas:
                family.learn(self)
        if self.is_table and self.tolerance:
            self._drop_rules_that_set_aside_many()
        if self.joined:
            self.active[:] = filter(self._concerns_the_row, self.active)
            self.likely[:] = (rule for rule in self.likely if not rule.bases <= self.joined)
            self._drop_rules_on_joins_alone()
        return self

    @cached_property
    def early(self) -> "Learner":
        """The model of those examples that are surely no appended output."""
        if self.evidence is None or self.evidence >= self.records.count:
            return self
        return self._of_first(self.evidence).learn(list(self.unbounded), self)

    @cached_property
    def enforced(self) -> list[Rule]:
        """The active rules, less those that only the repeats in appended output may support."""
        if self.early is self:
            return self.active
        early = {rule.signature: rule for rule in self.early.active}
        return [
            limited_to(rule, early[rule.signature]) if rule.signature in early else rule
            for rule in self.active
            if rule.signature in early or not rests_on_repeats(rule)
        ]

    @cached_property
    def enforced_domains(self) -> Domains:
        domains = dict(self.domains)
        for rule in {*self.active} - {*self.enforced}:
            if len(rule.fields) == 1 and (field := rule.fields[0]).kind is Kind.CELL:
                del domains[field]
            elif len(rule.fields) == 1:
                domains[field] = replace(domains[field], values=None)
        return domains

    def stated(self, private: bool) -> "Learner":
        """As people and files get to see it."""
        if not private:
            return self
        rounded = with_round_bounds(self)
        for name in "enforced", "enforced_domains":
            vars(rounded).pop(name, None)
        vars(rounded)["early"] = rounded if self.early is self else self.early
        return rounded

    def settled(self) -> Rulebook:
        """A plain rulebook. Active rules that `guard` does not enforce become likely ones."""
        book = self.copy()
        book.active = list(self.enforced)
        enforced = set(book.active)
        book.likely += (rule for rule in self.active if rule not in enforced)
        return book

    @property
    def trusted_model(self) -> "Learner":
        """The model of the rows before any that look like appended output."""
        return self if self.real_count is None else self.early

    def without_output(self) -> Rulebook:
        """The rules for new rows, without the lists that only appended output has brought about.

        Output repeats cells, and they would soon count as the only values that a column can have.
        """
        if self.real_count is None:
            return self
        book, early = self.settled(), self.early
        known = {rule.signature for rule in early.active + early.likely}
        book.likely = [
            rule for rule in book.likely if rule.signature in known or not rests_on_repeats(rule)
        ]
        book.domains, book.likely_categories = dict(self.enforced_domains), early.likely_categories
        return book

    def in_formulas(self, fields: set[Field]) -> set[Field]:
        """Which of these fields share a formula with other fields, judged on the first examples."""
        trial = self._of_first(min(self.records.count, _TRIAL))
        kinds = {Kind.NUMBER, *(field.kind for field in fields)}
        others = [field for field in trial.related(*kinds) if field not in fields]
        ranked = [ranks(trial.records[field]) for field in others]
        if others and any(depends(trial.records[field], ranked) for field in fields):
            formulas.learn(trial, thorough=False)
        return {
            field
            for rule in trial.active
            if not rule.bases <= fields
            for field in rule.bases & fields
        }

    def _of_first(self, count: int) -> "Learner":
        return Learner(self.encoder, self.records.rows(np.arange(count)), self.tolerance)

    def _drop_rules_that_set_aside_many(self) -> None:
        """Drop a rule whose bounds together exclude more examples than the tolerance allows.

        Each bound may exclude `tolerance` examples, and a rule by category has many bounds.
        """
        for rules in self.active, self.likely:
            rules[:] = (
                rule
                for rule in rules
                if rule.family not in (Family.RANGE_BY_CATEGORY, Family.GAP)
                or rule.exceptions
                or (~rule.holds(self.records)).sum() <= 2 * self.tolerance
            )

    def _concerns_the_row(self, rule: Rule) -> bool:
        """False for a rule that uses only one parent's columns, since that table keeps it.

        A rule between two parents is kept only if it is exact. A range between them is mostly
        chance.
        """
        origins = {self.encoder.columns[at].origin for at in rule.columns}
        sharp = not rule.soft and all(field.kind is not Kind.FLAG for field in rule.fields)
        return None in origins or (len(origins) > 1 and sharp)

    def _drop_rules_on_joins_alone(self) -> None:
        """Drop bounds on values that joined columns alone decide. Those mostly hold by chance."""
        plan = Plan(self)
        for rules in self.active, self.likely:
            rules[:] = (
                rule
                for rule in rules
                if not (rule.soft and rule.bases & self.joined)
                or plan.needed_for(rule.bases) - plan.solved - self.joined
            )


def _is_sought(rule: Rule) -> bool:
    return rule.family in (Family.FORMULA, Family.LABEL)


def _cell_with(records: Records, whole: Field, text: Field, fingerprint: float) -> str:
    return str(records[text][(records[whole] == fingerprint).argmax()])
