"""Dependencies: a quantity or a gap has a range and a step for each category, as with cut-offs."""

from dataclasses import dataclass, replace

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.parsing import template
from unseen.expressions.tree import Column, Lookup, joined
from unseen.expressions.values import MOST_PLACES
from unseen.learning.facts import Facts, apart
from unseen.model.rules.conditions import gap_view, in_steps
from unseen.model.rules.rounding import outward
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import FEW_VALUES
from unseen.tables.encoders.fields import Field, Kind
from unseen.tables.encoders.pieces import Domain

# A bound needs this many examples in its category, and as many of other categories beyond it.
SUPPORT = 10
_MARGIN = 8  # how many times the usual gap between its examples a bound must cut off
_MOST_VALUES = 200  # so a code fits a byte
_CHANCE = 1e-4  # a range by category is likely if chance would give it less often than this
_MOST_GAPS = 12
_SHOWN = 5  # the most categories whose ranges are written out in a rule's text
_CLOSE = 0.3  # two numbers are close if their gap stays within this share of their ranges


@dataclass(frozen=True)
class Ranges:
    """Each array has an entry for each category that was `seen`."""

    category: Field
    field: Field
    seen: Array
    lows: Array
    highs: Array
    steps: Array
    starts: Array
    supports: Array
    span: tuple[float, float]

    @property
    def overlap(self) -> float:
        """The mean share of the field's range that a category leaves open."""
        bounds = np.array([self.lows, self.highs])[:, self.supports > 0].clip(*self.span)
        return float(np.diff(bounds, axis=0).mean() / (self.span[1] - self.span[0] or 1))

    def judged(self, facts: Facts) -> Rule:
        """The rule, which also knows how to round its bounds."""

        def ends(bounds: Array, way: int) -> Array:
            return np.array([outward(facts, self.field, bound, way) for bound in bounds.tolist()])

        def rounded() -> Rule:
            return replace(self, lows=ends(self.lows, -1), highs=ends(self.highs, 1)).rule()

        return replace(self.rule(), rounded=rounded)

    def rule(self) -> Rule:
        def table(values: Array, used: Array) -> Lookup:
            return Lookup(
                (Column(self.category),), (self.seen,), np.flatnonzero(used), values[used]
            )

        parts = [
            template(sql, x=self.field, bound=table(bounds, np.isfinite(bounds)))
            for sql, bounds in (("x >= bound", self.lows), ("x <= bound", self.highs))
            if np.isfinite(bounds).any()
        ]
        if self._stepped.any():
            start, step = table(self.starts, self._stepped), table(self.steps, self._stepped)
            parts.append(in_steps(self.field, start, step))
        fields = self.category, self.field
        rule = Rule(Family.RANGE_BY_CATEGORY, joined("and", parts), fields, self._text(), soft=True)
        rule.support, rule.looseness = int(self.supports.sum()), self.overlap
        return rule

    @property
    def _stepped(self) -> Array:
        return self.steps > 1.5 * self.field.unit

    def _text(self) -> str:
        is_zero = self.category.is_view and self.category.kind is Kind.FLAG
        name = (self.category.sources[0] if is_zero else self.category).name
        cases = np.flatnonzero(np.isfinite(self.lows) | np.isfinite(self.highs) | self._stepped)
        if len(cases) > _SHOWN or self.category.kind is Kind.CELL:
            return f"{self.field.name} has a range for each {name}"
        shown = (f"{self._bounds(int(at))} for {self.category.show(self.seen[at])}" for at in cases)
        return f"by {name}, {self.field.name} is {', '.join(shown)}"

    def _bounds(self, at: int) -> str:
        low, high, show = self.lows[at], self.highs[at], self.field.show
        step = f" in steps of {self.steps[at]:g}" if self.steps[at] > 1.5 * self.field.unit else ""
        if np.isfinite(low) and np.isfinite(high):
            return show(low) if low == high else f"{show(low)} to {show(high)}{step}"
        if np.isfinite(low) or np.isfinite(high):
            return (f"at least {show(low)}" if np.isfinite(low) else f"at most {show(high)}") + step
        return step.strip()


def learn(facts: Facts) -> None:
    categories = [
        category
        for category in facts.categories + facts.likely_categories
        if facts.distinct(category) <= _MOST_VALUES
    ]
    # A number with up to 100 values may act as a category, as an age does for a date of birth.
    steps = (field for field in facts.related(Kind.NUMBER) if field not in categories)
    categories += (
        step
        for step in steps
        if facts.distinct(step) <= min(_MOST_VALUES / 2, facts.records.count / 2)
    )
    listed = {*facts.categories}
    codes = {
        category: facts.records[facts.code(category)].astype(np.uint8) for category in categories
    }
    gaps = [gap_view(*rule.fields) for rule in facts.active if _is_span(facts, rule)]
    for view in (view for view in gaps[:_MOST_GAPS] if view.sources[1].kind is Kind.DAY):
        _by_weekday(facts, view)
    for field in [
        *(quantity for quantity in facts.quantities if not quantity.is_view),
        *gaps[:_MOST_GAPS],
    ]:
        order = np.argsort(facts.records[field], kind="stable")[
            : present(facts.records[field]).sum()
        ]
        ranked = facts.records[field][order]
        for category in categories:
            if apart(category, field) and not category.bases | field.bases <= facts.joined:
                own = codes[category].take(order)
                _scoped(facts, category, field, ranked, own, category in listed)


def _by_weekday(facts: Facts, gap: Field) -> None:
    """So many working days are more days after some weekdays than after others."""
    weekdays = [
        own for own in facts.fields if own.part == "weekday" and own.sources == gap.sources[1:]
    ]
    order = np.argsort(facts.records[gap], kind="stable")[: present(facts.records[gap]).sum()]
    for weekday in weekdays[:1] if facts.distinct(gap) <= FEW_VALUES else ():
        codes = facts.records[facts.code(weekday)].astype(np.uint8).take(order)
        _scoped(facts, weekday, gap, facts.records[gap][order], codes, is_listed=True)


def _is_span(facts: Facts, rule: Rule) -> bool:
    """Whether it bounds the time between two moments, or the gap between two close numbers."""
    if rule.family is not Family.GAP or not rule.soft:
        return False
    is_close = rule.bounds[1] - rule.bounds[0] <= _CLOSE * min(map(facts.width, rule.fields))
    return is_close or rule.fields[0].kind is not Kind.NUMBER


def _scoped(
    facts: Facts, category: Field, field: Field, ranked: Array, codes: Array, is_listed: bool
) -> None:
    """`ranked` has the values of the quantity in order, and `codes` the category of each.

    Only a category that is listed, and so takes no new value, can have an active rule.
    """
    # A number with many values mostly goes with others by degrees, which trees keep.
    is_scale = category.kind is Kind.NUMBER and facts.distinct(category) > FEW_VALUES
    settled = is_listed and not is_scale
    code, tolerance = facts.code(category), facts.tolerance
    values = ranked[np.argsort(codes, kind="stable")]
    supports = np.bincount(codes, minlength=code.size)
    firsts = supports.cumsum() - supports
    supports[-2:] = 0
    used = supports > 2 * tolerance
    lows = np.where(used, values.take(firsts + tolerance, mode="clip"), -np.inf)
    highs = np.where(used, values.take(firsts + supports - 1 - tolerance, mode="clip"), np.inf)
    below, above = ranked.searchsorted(lows), len(ranked) - ranked.searchsorted(highs, "right")
    steps = _steps(facts, field, values, firsts, supports)

    def ranges(low: Array, high: Array) -> Ranges:
        bounds = np.where(low, lows, -np.inf), np.where(high, highs, np.inf)
        own = (each[:-2] for each in (*bounds, steps, np.where(used, lows, 0), supports))
        lowest, highest, step, start, support = own
        seen = facts.counts(category)[0]
        return Ranges(
            category, field, seen, lowest, highest, step, start, support, facts.span(field)
        )

    least, most = facts.span(field)
    with np.errstate(all="ignore"):
        margin = np.minimum(_MARGIN / supports, 0.5) * (most - least)
    firm = supports >= SUPPORT
    # For an is-zero flag, accept only a constant value.
    may_bound = not category.is_view or category.kind is Kind.CELL or lows == highs
    low = firm & may_bound & (below >= SUPPORT) & (lows - least >= margin)
    high = firm & may_bound & (above >= SUPPORT) & (most - highs >= margin)
    if settled and (low.any() or high.any() or (steps > 1.5 * field.unit).any()):
        facts.active.append(ranges(low, high).judged(facts))
    chance = (1 - np.maximum(below, above) / len(ranked)) ** supports
    if chance.min() < _CHANCE:
        # A unique whole number needs room for new values, so do not bound it in rare categories.
        bounded = used & firm if facts.distinct(field) == len(ranked) and not field.places else used
        whole = ranges(bounded, bounded)
        few = settled or category in facts.likely_categories
        is_apart = whole.overlap * whole.seen.size < 1.05  # its ranges do not overlap
        if bounded.any() and (few or is_apart):
            facts.likely.append(whole.judged(facts))


def _steps(facts: Facts, field: Field, values: Array, firsts: Array, supports: Array) -> Array:
    """For each category, its own step where that is coarser than the field's, and else the unit."""
    steps, overall = np.full(len(supports), field.unit), facts.domains.get(field, Domain()).step
    if not overall or facts.tolerance or field.places > MOST_PLACES:
        return steps
    # Mostly a few values of each category show that it has only the field's own step.
    filled = np.flatnonzero(supports)
    few = firsts[filled] + (supports[filled] - 1) * np.arange(12)[:, None] // 11
    offsets = np.round((values[few] - values[few[0]]) / field.unit).astype(np.int64)
    if (np.gcd.reduce(offsets) != round(overall / field.unit))[supports[filled] > SUPPORT].any():
        gaps = np.round(np.diff(values, prepend=0) / field.unit).astype(np.int64)
        gaps = gaps[: firsts[filled[-1]] + supports[filled[-1]]]
        gaps[firsts[filled]] = 0
        own = np.gcd.reduceat(gaps, firsts[filled]) * field.unit
        own = own.round(field.places)
        varied = np.add.reduceat(gaps > 0, firsts[filled], dtype=int) >= SUPPORT
        steps[filled] = np.where(varied & (own > 1.5 * overall), own, field.unit)
    return steps
