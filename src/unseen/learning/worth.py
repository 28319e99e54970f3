"""Which true rules a person who knows the table would name.

A rule must be likely to hold on further examples. That is judged as if each example were left out
in turn: one that alone gives a key or a bound would then break the rule, or not be covered by it.
"""

import math
from collections.abc import Collection, Sequence
from typing import TypeVar

import numpy as np

from unseen.expressions.arrays import present
from unseen.expressions.evaluating import evaluate
from unseen.expressions.tree import Call, Column, is_call, walk
from unseen.learning.learner import Learner
from unseen.learning.plain_words import stands_for_its_cell
from unseen.learning.words import WordTally
from unseen.model.rules.plan import Plan
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import FEW_VALUES
from unseen.tables.encoders.fields import Field, Kind
from unseen.tables.encoders.moments import YEAR

# A gap is shown if it spans at most this share of the range, and a ratio if its ends differ at most
# this many times.
_TIGHT, _TIGHT_RATIO = 0.1, 1.5
_TAILS = 2  # times the spread of nearly all its values, which a gap may span
_FEW_STEPS = 62  # a gap or a quantity with no more values has bounds that many examples reach
_CUT_OFF = 0.7  # ranges by category are shown if the average one is at most this share
# How many times the ranges of a few categories, and of many, may cover the whole range together.
_APART, _OVERLAPPING = 1.1, 2.5
_FEW_COMBINATIONS = 30
_UNCONFIRMED = 0.25  # of the examples, whose key no other example has
_NEAR, _REACHED = 0.9, 0.01  # an order is no chance if this share of the rows come so near it
_REACHED_BY_A_FACTOR = 0.2  # among the many factors that are tried, one comes near by chance
_SURPRISING = 0.3  # of shuffled examples, which must break a look-up that has exceptions
_FEWEST_VALUES = 4  # among fewer, some formula gives any number from any other

Node = TypeVar("Node")


def is_worth_showing(model: Learner, rule: Rule) -> bool:
    if rule.family is Family.FORMULA:
        return bool(rule.target) and not _is_a_lookup_in_disguise(model, rule)
    if model.is_table and any(is_on_a_layout(model, field) for field in rule.fields):
        return False
    match rule.family:
        case Family.GAP:
            return _is_tight(model, rule)
        case Family.RATIO:
            return rule.looseness <= _TIGHT_RATIO
        case Family.ORDER:
            return _is_reached(model, rule)
        case Family.RANGE_BY_CATEGORY:
            return _has_cut_offs(model, rule)
        case Family.COMBINATIONS:
            is_few = len(rule.fields) == 2 and rule.looseness <= _FEW_COMBINATIONS
            return is_few and (not model.is_table or _are_firm(model, rule))
        case Family.SEEN:  # not of the characters within one cell
            return not model.is_table or len(rule.fields) == 1
        case Family.LOOKUP:
            return not model.is_table or _is_confirmed(model, rule)
    return True


def is_implied(model: Learner, plan: Plan, rule: Rule, kept: Sequence[Rule]) -> bool:
    """By the others that are shown. Of two that say the same, the earlier stays."""
    others = [other for other in kept if other is not rule and other.family is rule.family]
    if rule.family is Family.ORDER:
        return _is_implied_order(plan, rule, others)
    if rule.family is not Family.LOOKUP or not model.is_table:
        return False
    *keys, result = (field.column for field in rule.fields)
    earlier = kept[: kept.index(rule)]
    links = {
        (other.fields[0].column, other.fields[1].column)
        for other in others
        if len(other.fields) == 2 and (other in earlier or other.columns != rule.columns)
        if (other.fields[1].kind is Kind.FLAG) <= (rule.fields[-1].kind is Kind.FLAG)
    }
    # A step back to a column that fixes this key in turn would leave neither rule standing.
    links = {(start, end) for start, end in links if (end, start) not in links or start < end}
    return result in _reached({*keys}, links)


def _is_implied_order(plan: Plan, rule: Rule, others: Sequence[Rule]) -> bool:
    small, large = rule.fields[0], rule.fields[-1]
    if small.kind is Kind.NUMBER:
        if not plan.needed_for(small.bases).isdisjoint(plan.needed_for(large.bases)):
            return True
        # A bound with a factor mostly restates the range of a third column of some formula.
        is_shared = any(plan.needed_for(own.bases) >= rule.bases for own in plan.formulas)
        if is_shared and any(is_call(node, "*") for node in walk(rule.condition)):
            return True
    if any(other.bases > rule.bases and other.fields[-1] is large for other in others):
        return True
    links = {
        (own.fields[0], own.fields[1])
        for own in others
        if len(own.fields) == 2 and not own.exceptions
    }
    return len(rule.fields) == 2 and large in _reached({small}, links)


def _reached(starts: set[Node], links: Collection[tuple[Node, Node]]) -> set[Node]:
    while more := {end for start, end in links if start in starts} - starts:
        starts = starts | more
    return starts


def is_on_a_layout(model: Learner, field: Field) -> bool:
    """Whether it tells the punctuation of a cell, and not just whether that is blank."""
    column = model.encoder.columns[field.column]
    return model.is_table and field is column.form and len(column.layouts) > 1


def _is_a_lookup_in_disguise(model: Learner, rule: Rule) -> bool:
    is_few = all(model.distinct(field) <= _FEWEST_VALUES for field in rule.fields)
    is_rounded = any(is_call(node, "round") for own in rule.formulas.values() for node in walk(own))
    return is_few and is_rounded and len(rule.fields) == 2


def _is_tight(model: Learner, rule: Rule) -> bool:
    (low, high), kinds = rule.bounds, {field.kind for field in rule.fields}
    if low == high or Kind.PART in kinds:
        return low == high and kinds != {Kind.PART}
    is_narrow = high - low <= _TIGHT * min(map(model.width, rule.fields))
    if Kind.NUMBER in kinds or not model.is_table:
        return is_narrow or Kind.NUMBER not in kinds
    # The far end of a long tail is one example's own, and the order of the two says the rest.
    gaps = model.records[rule.fields[0]] - model.records[rule.fields[1]]
    has_ends = high - low <= _TAILS * np.ptp(np.nanquantile(gaps, [0.02, 0.98]))
    return bool(has_ends and (is_narrow or high - low <= 3 * YEAR[rule.fields[0].kind]))


def _is_reached(model: Learner, rule: Rule) -> bool:
    """One amount may be below another just because it is of a smaller kind."""
    kinds = {field.kind for field in rule.fields}
    if Kind.NUMBER not in kinds or not model.is_table:
        return Kind.PART not in kinds or not rule.exceptions
    match rule.condition:
        case Call(_, (Column(), Column() | Call("*", _)) as sides) if not rule.exceptions:
            below, above = (evaluate(side, model.records).as_numbers().values for side in sides)
            least = _REACHED if isinstance(sides[1], Column) else _REACHED_BY_A_FACTOR
            rows = present(below + above) & (above != 0)
            return rule.support < 100 or bool((below[rows] / above[rows] >= _NEAR).mean() >= least)
    return not rule.exceptions


def _has_cut_offs(model: Learner, rule: Rule) -> bool:
    """Bounds that lie between the categories, or that many examples reach."""
    category, field = rule.fields
    count = model.distinct(category)
    if category.kind is Kind.FLAG and model.is_table:
        return False
    if count > FEW_VALUES:  # as postal codes lie within their states
        return rule.looseness * count <= _OVERLAPPING
    is_reached = model.distinct(field) <= _FEW_STEPS or field.is_view
    return rule.looseness <= _CUT_OFF and (is_reached or rule.looseness * count <= _APART)


def _are_firm(model: Learner, rule: Rule) -> bool:
    """No combination rests on one example, and many are missing."""
    tally = WordTally(model, rule.fields, least=0)
    possible = math.prod(len({*codes}) for codes in tally.combinations())
    is_on_flags = all(field.kind is Kind.FLAG for field in rule.fields)
    return (
        len(rule.columns) > 1
        and not is_on_flags
        and not tally.lone
        and len(tally.allowed) <= 0.75 * possible
    )


def _is_confirmed(model: Learner, rule: Rule) -> bool:
    *keys, result = rule.fields
    names = [model.encoder.columns[field.column].name or "" for field in rule.fields]
    is_own_part = len(rule.columns) < len(rule.fields) or any(
        name.startswith("letters of") for name in names
    )
    if is_own_part and not all(field.kind is Kind.NUMBER for field in rule.fields):
        return False
    # A part of a cell is worth a line only beside a whole one.
    is_whole = [
        field.name == name and field.kind is not Kind.FLAG
        for field, name in zip(rule.fields, names, strict=True)
    ]
    is_part = [
        field.kind in (Kind.WORD, Kind.NUMBER) and not whole
        for field, whole in zip(rule.fields, is_whole, strict=True)
    ]
    if any(is_part) and not any(is_whole) and not stands_for_its_cell(model, result, rule):
        return False
    if WordTally(model, keys, least=0).lone > _UNCONFIRMED * rule.support:
        return False
    if len(keys) > 1 and (rule.exceptions or any(key.kind is Kind.FLAG for key in keys)):
        return False
    if result.kind is Kind.FLAG:  # among many keys, a rare blank is fixed by chance
        return not rule.exceptions and model.distinct(keys[0]) <= FEW_VALUES
    is_plain = len(keys) == 1 and not rule.exceptions
    return is_plain or (~rule.holds(model.shuffled(result))).mean() >= _SURPRISING
