"""Order: one quantity stays below another, or near it, or in proportion to it."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import combinations, pairwise, permutations, product

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.parsing import as_expr, template
from unseen.expressions.tree import Column, Expr, Lookup, call
from unseen.learning.facts import NEVER, Facts, apart, hull
from unseen.learning.ranges import step_of
from unseen.model.rules.conditions import gap
from unseen.model.rules.rule import Family, Rule
from unseen.tables.encoders.codes import repeat_often
from unseen.tables.encoders.fields import Field, Kind, Records
from unseen.tables.encoders.moments import Moment
from unseen.tables.encoders.numbers import Number

# A gap is a rule if its range is at most this share of the wider field's range. Independent fields
# differ by more than all of it.
_NARROW = 0.7
# Examples that make a rule active: an order, a bounded gap, and a constant gap.
_ORDER_SUPPORT, _GAP_SUPPORT, _EQUAL_SUPPORT = 8, 12, 5
_MOST_PARTS = 10  # the most columns tried as parts in a rule such as `a + b <= total`
_BETWEEN_ROWS = 200
_STEP_APART = 2  # two ways to count the day of the year may differ by this much
_UNITS = {
    Kind.DAY: {1: "days", 7: "weeks"},
    Kind.SECOND: {1: "seconds", 60: "minutes", 3600: "hours", 86_400: "days"},
}
_FACTORS = 7, 12, 24, 60, 100, 1000, 1024, 3600  # between common units
_NEAR_BOUND = 0.8  # a bound counts only if several examples come this near it
_MOST_YEARS_APART = 300  # a number whose range is so near a date's years may be a year


def at_most(parts: Sequence[Field], whole: Field, strict: bool = False) -> Rule:
    total = reduce(partial(call, "+"), map(as_expr, parts))
    sign = "<" if strict else "<="
    text = f"{' + '.join(field.name for field in parts)} {sign} {whole.name}"
    return Rule(Family.ORDER, call(sign, total, Column(whole)), (*parts, whole), text)


def lies_between(middle: Field, one: Field, other: Field) -> Rule:
    condition = template("x BETWEEN min(a, b) AND max(a, b)", x=middle, a=one, b=other)
    text = f"{middle.name} lies between {one.name} and {other.name}"
    return Rule(Family.BETWEEN, condition, (middle, one, other), text)


def ratio(above: Field, below: Field, low: float, high: float) -> Rule:
    condition = template("1.0 * a / b BETWEEN low AND high", a=above, b=below, low=low, high=high)
    text = f"{above.name} / {below.name} is about {low:.3g} to {high:.3g}"
    return Rule(Family.RATIO, condition, (above, below), text, soft=True, looseness=high / low)


def differ(facts: Facts, one: Field, other: Field) -> tuple[Rule, int]:
    """The rule that two fields never agree, and the number of values that both can take."""
    ours, theirs = (facts.counts(field)[0] for field in (one, other))
    left: Expr = Column(one)
    shared = len(np.intersect1d(ours, theirs))
    if one.kind is Kind.WORD:  # each numbers its words in its own way
        numbers = {other.show(number): number for number in theirs}
        same = np.array([numbers.get(one.show(number), np.nan) for number in ours])
        left = Lookup((Column(one),), (ours,), np.arange(len(ours)), same)
        shared = int(present(same).sum())
    condition = call("<>", left, Column(other))
    return Rule(Family.DIFFER, condition, (one, other), f"{one.name} != {other.name}"), shared


def unit_factor(ratio: float) -> int | None:
    """The factor between two common units that this ratio stays just below, if any."""
    return next((factor for factor in _FACTORS if _NEAR_BOUND * factor < ratio <= factor), None)


def learn(facts: Facts) -> None:
    for kind in Kind.WORD, Kind.NUMBER:
        for one, other in combinations(facts.related(kind), 2):
            _differ(facts, one, other)
    quantities = facts.quantities
    below: dict[Field, list[Field]] = {field: [] for field in quantities}
    for one, other in combinations(quantities, 2):
        # Two timestamps are compared as they are, and not once more by their dates.
        if one.kind is other.kind and apart(one, other) and not (one.part and other.part):
            for small, large in (one, other), (other, one):
                if _ordered(facts, small, large):
                    below[large].append(small)
            later, earlier = sorted(
                [one, other], key=lambda of: (of.is_view, of in facts.joined, -sum(facts.span(of)))
            )
            _gap(facts, later, earlier)
            _ratio(facts, one, other)
            _in_other_units(facts, one, other)
    _within_a_second(facts)
    parts = facts.related(Kind.PART)
    for number, part in _in_step(facts, facts.related(Kind.NUMBER), parts):
        if apart(number, part) and abs(facts.width(number) - facts.width(part)) <= _STEP_APART:
            _gap(facts, number, part, widest=_STEP_APART if facts.width(part) >= 30 else 0)
    years = [field for field in parts if field.part == "year"]
    for number, year in product(facts.related(Kind.NUMBER), years):
        if (
            apart(number, year)
            and max(facts.width(number), abs(facts.span(number)[1] - facts.span(year)[1]))
            <= _MOST_YEARS_APART
        ):
            _ordered(facts, number, year)
            _ordered(facts, year, number)
    _betweens(facts)
    lengths = [
        field
        for field in facts.related(Kind.NUMBER)
        if not field.places and facts.span(field)[0] >= 0
    ]
    for end, starts in below.items():
        if end.kind in _UNITS:
            for start, length in product(starts, lengths):
                _within(facts, end, start, length)
    for whole, smaller in below.items():
        if whole.kind is Kind.NUMBER:
            _sums(
                facts,
                whole,
                [field for field in smaller if facts.span(field)[0] >= 0][:_MOST_PARTS],
            )


def _in_step(
    facts: Facts, numbers: list[Field], parts: list[Field]
) -> Iterator[tuple[Field, Field]]:
    """The numbers and the parts of dates that nearly keep their gap from a part, in a few rows."""
    fields = [*numbers, *parts]
    values = np.array([facts.head[field] for field in fields])
    for at, part in enumerate(parts, len(numbers)):
        jumps = abs(np.diff(values[:at] - values[at])) > _STEP_APART
        for place in np.flatnonzero(jumps.sum(axis=1) <= 4 * facts.slack).tolist():
            yield fields[place], part


def _betweens(facts: Facts) -> None:
    """A value between two others, of which either may be the larger."""
    quantities = [field for field in facts.quantities if not field.is_view]
    values = facts.sample(quantities, _BETWEEN_ROWS) if len(quantities) > 2 else np.zeros((0, 0))
    for (at, one), (to, other) in combinations(enumerate(quantities) if values.size else (), 2):
        first, second = values[:, at], values[:, to]
        if (
            one.kind is not other.kind
            or min((first > second).sum(), (first < second).sum()) < _EQUAL_SUPPORT
        ):
            continue
        beyond = (values - first[:, None]) * (values - second[:, None])
        within = ((beyond > 0).sum(axis=0) <= facts.slack) & (
            (beyond < 0).sum(axis=0) > 2 * _EQUAL_SUPPORT
        )
        for middle in (quantities[index] for index in np.flatnonzero(within)):
            if apart(middle, one, other):
                facts.judge(lies_between(middle, one, other), 3 * _EQUAL_SUPPORT)


def _within(facts: Facts, moment: Field, start: Field, length: Field) -> None:
    """A moment that comes at most some number of days, or other units, after a start."""
    records = facts.first
    used = _room([start], moment, records) / np.where(records[length] > 0, records[length], np.nan)
    longest = hull(used, facts.dirt_among(len(used)))[1]
    for unit in (unit for unit in _UNITS[moment.kind] if _NARROW * unit < longest <= unit):
        condition = template("x <= a + unit * n", x=moment, a=start, n=length, unit=unit)
        text = (
            f"{moment.name} is at most {length.name} {_UNITS[moment.kind][unit]} after {start.name}"
        )
        rule = Rule(Family.ORDER, condition, (start, length, moment), text)
        if (~rule.holds(facts.shuffled(length))).sum() >= _GAP_SUPPORT:
            facts.judge(rule, 2 * _GAP_SUPPORT)


def _differ(facts: Facts, one: Field, other: Field) -> None:
    """Learn that two fields with the same few values never agree, as the ends of a journey."""
    sides = [facts.counts(field)[0] for field in (one, other)]
    if max(map(len, sides)) > facts.records.count / 2:
        return
    rule, shared = differ(facts, one, other)
    if 2 * shared > max(map(len, sides)) and (~rule.holds(facts.records)).sum() <= facts.tolerance:
        # Replay could raise `shared` unless both fields have a closed list of values. Without one,
        # the rule stays merely likely.
        listed = all(facts.domains[field].values is not None for field in rule.fields)
        facts.judge(rule, 5 * shared if listed else NEVER)


def _ordered(facts: Facts, small: Field, large: Field) -> bool:
    if facts.span(small)[1] < facts.span(large)[0]:
        return True  # their ranges say so already
    if (_room([small], large, facts.first) < 0).sum() > facts.dirt_among(facts.first.count):
        return False
    room = _room([small], large, facts.records)
    if (room < 0).sum() > facts.dirt_among(len(room)) or not (room > 0).any():
        return False
    rule = at_most([small], large, strict=bool((room <= 0).sum() <= facts.tolerance))
    return facts.judge(rule, _ORDER_SUPPORT) and rule in facts.active[-1:]


def _gap(facts: Facts, later: Field, earlier: Field, widest: float | None = None) -> None:
    if widest is None:
        widest = _NARROW * max(facts.width(later), facts.width(earlier))
    low, high = hull(_room([earlier], later, facts.first), facts.slack)
    if high > low + widest:
        return
    gaps = _room([earlier], later, facts.records)
    low, high = hull(gaps, facts.slack)
    if low == high:  # a constant gap, perhaps with a few exceptions
        rule = gap(later, earlier, low, high)
        if facts.judge(rule, _EQUAL_SUPPORT) and rule in facts.active[-1:] + facts.likely[-1:]:
            return
    low, high = hull(gaps, facts.tolerance)
    if not low < high <= low + widest:
        return
    values, counts = np.unique(gaps[present(gaps)], return_counts=True)
    finer = max(later, earlier, key=lambda field: field.places)
    step, support = step_of(finer, values, counts, 0), int(counts.sum())
    often = repeat_often(support, len(values), (high - low) / (step or 1e-9) + 1)
    listed = (
        values[counts > facts.tolerance] if often and (counts == 1).sum() <= support / 100 else None
    )
    rule = gap(later, earlier, low, high, step, listed)
    rule.support = support
    (facts.active if rule.support >= _GAP_SUPPORT else facts.likely).append(rule)


def _ratio(facts: Facts, one: Field, other: Field) -> None:
    spans = facts.span(one), facts.span(other)
    if one.kind is not Kind.NUMBER or min(spans)[0] <= 0:
        return
    above, below = (one, other) if spans[0][1] >= spans[1][1] else (other, one)
    with np.errstate(all="ignore"):  # under tolerance, a few may be 0
        ratios = facts.records[above] / facts.records[below]
    least, most = hull(ratios, facts.tolerance)
    if 0 < least < most < least * max(high / low for low, high in spans) ** _NARROW:
        rule = ratio(above, below, least, most)
        rule.support = int(present(ratios).sum())
        (facts.active if rule.support >= _GAP_SUPPORT else facts.likely).append(rule)


def _in_other_units(facts: Facts, one: Field, other: Field) -> None:
    """An order that shows only once units are converted, as from minutes to seconds."""
    large, small = sorted([one, other], key=lambda field: -facts.span(field)[1])
    if one.kind is not Kind.NUMBER or facts.span(small)[0] <= 0:
        return
    with np.errstate(all="ignore"):
        ratios = facts.first[large] / facts.first[small]
    most = hull(ratios, facts.tolerance)[1]
    if factor := unit_factor(most):
        is_reached = ((ratios > _NEAR_BOUND * factor) & (ratios < factor)).sum() >= _GAP_SUPPORT
        condition = template("x <= factor * y", x=large, y=small, factor=factor)
        text = f"{large.name} <= {factor} * {small.name}"
        rule = Rule(Family.ORDER, condition, (large, small), text)
        if is_reached and (~rule.holds(facts.shuffled(small))).sum() >= _GAP_SUPPORT:
            facts.judge(rule, 2 * _GAP_SUPPORT)


def _sums(facts: Facts, whole: Field, smaller: list[Field]) -> None:
    """Parts that never exceed a whole, and sometimes use it up."""
    for parts in [*combinations(smaller, 2), *combinations(smaller, 3)]:
        low, high = hull(_room(parts, whole, facts.records), facts.tolerance)
        if low == 0 < high:
            facts.judge(at_most(parts, whole), 2 * _GAP_SUPPORT)


def _room(parts: Sequence[Field], whole: Field, records: Records) -> Array:
    room = records[whole] - sum((records[field] for field in parts[1:]), records[parts[0]])
    places = max(field.places for field in (*parts, whole))
    return np.round(room, places) if places else room


def _within_a_second(facts: Facts) -> None:
    """Where two moments can share their second, the fractions keep their order."""
    timed = [
        (moment.field, own.fractions[0], fraction.width)
        for own in facts.encoder.columns
        if len(own.layouts) == 1 and len(own.fractions) == 1
        for moment, fraction in pairwise(piece for piece in own.pieces if piece.fields)
        if isinstance(moment, Moment) and isinstance(fraction, Number) and fraction.width
    ]
    for (early, small, digits), (late, large, others) in permutations(timed, 2):
        if digits == others and (facts.records[early] == facts.records[late]).any():
            condition = template(
                "(b - a) * n >= x - y", a=early, b=late, x=small, y=large, n=10**digits
            )
            first, last = (facts.encoder.columns[own.column].name for own in (early, late))
            rule = Rule(Family.ORDER, condition, (early, small, large, late), f"{first} <= {last}")
            facts.judge(rule, _ORDER_SUPPORT)
