"""All the rules that some examples show."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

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
    zones,
)
from unseen.learning.facts import Facts
from unseen.learning.formulas import search as formulas
from unseen.learning.formulas.screening import depends
from unseen.model.rules.conditions import in_range
from unseen.model.rules.plan import Plan
from unseen.model.rules.rounding import with_round_bounds
from unseen.model.rules.rule import Family, Rule
from unseen.model.trees import ranks
from unseen.tables.encoders.encoder import Encoder
from unseen.tables.encoders.fields import Field, Kind, Records
from unseen.tables.encoders.pieces import Strings

FAMILIES = (
    words,
    calendar,
    zones,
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
    def learn(self, unbounded: Sequence[Field] = (), with_formulas: bool = True) -> "Learner":
        self.unbounded.update(unbounded)
        for at, rule in enumerate(self.active):
            if rule.family is Family.RANGE and (field := rule.fields[0]) in self.unbounded:
                domain = replace(self.domains[field], high=self.ceiling(field), unbounded=True)
                wider = in_range(field, domain.low, domain.high, domain.step)
                self.domains[field], self.active[at] = domain, replace(wider, support=rule.support)
        for family in FAMILIES:
            if family is not formulas or with_formulas:
                family.learn(self)
        if self.is_table and self.tolerance:
            self._drop_rules_that_set_aside_many()
        if self.joined:
            self.active[:] = filter(self._concerns_the_row, self.active)
            self.likely[:] = (rule for rule in self.likely if not rule.bases <= self.joined)
            self._drop_rules_on_joins_alone()
        return self

    def stated(self, private: bool) -> "Learner":
        """As people and files get to see it."""
        return with_round_bounds(self) if private else self

    def in_formulas(self, fields: set[Field]) -> set[Field]:
        """Which of these fields share a formula with other fields, judged on the first examples."""
        first = self.records.rows(np.arange(min(self.records.count, _TRIAL)))
        trial = Learner(self.encoder, first, self.tolerance)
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


def _cell_with(records: Records, whole: Field, text: Field, fingerprint: float) -> str:
    return str(records[text][(records[whole] == fingerprint).argmax()])
