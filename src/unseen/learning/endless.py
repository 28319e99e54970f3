"""A table in time order goes on after its last row, so what only rises has no upper end."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from unseen.expressions.arrays import present
from unseen.learning.learner import Learner
from unseen.model.rules.conditions import gap
from unseen.model.rules.plan import Plan
from unseen.model.rules.rule import LISTS, Family, Rule
from unseen.tables.encoders.fields import Field


def lift_ends(model: Learner, rising: Collection[Field]) -> None:
    """Remove the upper bounds of these fields. Formulas, orders and gaps among them remain."""
    plan = Plan(model)
    endless = {
        *rising,
        *(follower for follower, anchor in plan.anchors.items() if anchor in rising),
    }
    for rule in plan.ordered_formulas:  # such as a year, or a total of two of them
        if rule.family not in LISTS and rule.target and rule.bases & endless:
            values = model.records[rule.target]
            steps = np.diff(values)
            if not (steps < 0).any() or not (steps > 0).any():
                endless.add(rule.target)

    def is_kept(rule: Rule) -> bool:
        fields = [field for field in rule.fields if field.bases & endless]
        if not fields or rule.family in (Family.FORMULA, Family.ORDER, Family.LABEL):
            return True
        if all(field.part and field.part != "year" for field in fields):  # as working days are
            return bool(rule.target) or all(field.part in ("weekday", "hour") for field in fields)
        return rule.family is Family.GAP and (len(fields) == 2 or bool(rule.target))

    for rules in model.active, model.likely:
        rules[:] = filter(is_kept, rules)
    for field in endless & model.domains.keys():
        model.domains[field] = replace(model.domains[field], high=np.inf, values=None)
    model.endless = endless


def keep_own_steps(model: Learner, pairs: Collection[tuple[Field, Field]]) -> None:
    """In a panel, each quantity keeps its gap from its own previous value, and from no other.

    Other bounds on the previous row would make dead ends, as rows drift from the real ones.
    """
    walking = {field for pair in pairs for field in pair}
    for rules in model.active, model.likely:
        rules[:] = (
            rule
            for rule in rules
            if not (rule.family is Family.GAP and rule.soft and rule.bases & walking)
            if rule.bases.isdisjoint(model.joined)
            or rule.family is Family.FORMULA
            or (rule.family is Family.ORDER and rule.fields[::-1] in pairs)
        )
    for own, last in pairs:
        steps = own.rounded(model.records[own] - model.records[last])
        if present(steps).any():
            model.active.append(rule := gap(own, last, np.nanmin(steps), np.nanmax(steps)))
            rule.support = int(present(steps).sum())
