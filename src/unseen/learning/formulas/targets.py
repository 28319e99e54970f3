"""The field that a formula is sought for, and the atoms that a formula may be made of.

An *atom* is an input of the search: a number, or the gap between two dates or numbers.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from unseen.expressions.arrays import Array, present, quantile
from unseen.expressions.evaluating import evaluate
from unseen.expressions.parsing import template
from unseen.expressions.tree import Call, Column, Constant, Expr, Lookup, call, names_in, walk
from unseen.learning.facts import Facts, apart
from unseen.learning.formulas.constants import digits_in
from unseen.model.rules.conditions import formula
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.wording import shown
from unseen.model.trees import ranks
from unseen.tables.encoders.fields import Field, Kind, Records, bases_of

ROWS = 1000  # the first examples, on which formulas are sought. All then test them
_MOST_GAPS = 10
# A gap is of use if it varies by less than this share of its ends' spread. The first is for dates,
# and the second for numbers.
_NARROW, _CLOSE = 0.7, 0.1
_FEWEST_MISSES = 10
_COARSE = 50  # a field with at most so many distinct values is tested for bunching
# Bunching is judged from 100 values on, where chance gives about 0.1. An excess of 0.3 counts.
_FEWEST_FRACTIONS, _BUNCHED = 100, 0.3
_SUPPORT = 4  # examples, beyond one for each field, from which a formula is active
_MARGIN = 12  # the bits that a formula must save to be believed
_DAY_MINUTES, _EARLY_MINUTES = 1440, 180


class Sample:
    """The first examples, with each expression evaluated just once."""

    def __init__(self, facts: Facts) -> None:
        self.facts, self.count = facts, min(facts.records.count, ROWS)
        self.records: Records = facts.records.rows(np.arange(self.count))
        self._values: dict[Expr, Array] = {}
        self._ranks: dict[Expr, Array] = {}
        self._members: dict[Field, Array] = {}
        self.order = np.random.Generator(np.random.PCG64(0)).permutation(ROWS)
        self.order = self.order[self.order < self.count]
        """Its rows at random, since a file is often sorted."""
        self.clocks = [
            rule.fields[0] for rule in facts.active + facts.likely if rule.family is Family.CLOCK
        ]
        """Numbers such as 1345, which are times of day."""
        moments = facts.related(Kind.SECOND)
        self.clocks += (
            field
            for field in moments
            if 0 <= facts.span(field)[0] <= facts.span(field)[1] <= 86_400
        )

    def values(self, expr: Expr) -> Array:
        if expr not in self._values:
            with np.errstate(all="ignore"):
                values = evaluate(expr, self.records).as_numbers().exact
            self._values[expr] = np.broadcast_to(
                np.where(np.isfinite(values), values, np.nan), self.count
            )
        return self._values[expr]

    def members(self, kind: Field) -> Array:
        """For each value of a field that has few, which rows have it."""
        if kind not in self._members:
            self._members[kind] = self.records[kind] == self.facts.counts(kind)[0][:, None]
        return self._members[kind]

    def ranked(self, atoms: Sequence[Expr]) -> list[Array]:
        for atom in atoms:
            if atom not in self._ranks:
                self._ranks[atom] = ranks(self.values(atom))
        return [self._ranks[atom] for atom in atoms]

    def matrix(self, atoms: Sequence[Expr]) -> Array:
        return (
            np.stack([self.values(atom) for atom in atoms], axis=1)
            if atoms
            else np.zeros((self.count, 0))
        )

    def atoms(self, excluded: frozenset[Field]) -> list[Expr]:
        """Numbers, and the gaps between moments or between numbers that lie close."""
        numbers: list[Expr] = [Column(field) for field in self.facts.related(Kind.NUMBER)]
        atoms = numbers + self._durations[:_MOST_GAPS] + self.differences[:_MOST_GAPS]
        return [atom for atom in atoms if excluded.isdisjoint(bases_of(names_in(atom)))]

    @cached_property
    def differences(self) -> list[Expr]:
        """Differences of numbers that lie close together, as two readings of a meter do."""
        numbers = [
            field for field in self.facts.related(Kind.NUMBER) if present(self.records[field]).all()
        ]
        values = self.matrix(list(map(Column, numbers)))
        spreads = np.atleast_2d(np.cov(values.T)) if numbers else values
        return [
            template(
                "a - b" if values[:, at].sum() >= values[:, to].sum() else "b - a",
                a=numbers[at],
                b=numbers[to],
            )
            for at, to in combinations(range(len(numbers)), 2)
            if 0
            < spreads[at, at] + spreads[to, to] - 2 * spreads[at, to]
            < _CLOSE**2 * spreads[at, at]
        ]

    @cached_property
    def _durations(self) -> list[Expr]:
        moments = self.facts.related(Kind.DAY, Kind.SECOND, Kind.MONTH)
        pairs = [
            pair if np.nansum(self.records[pair[0]] - self.records[pair[1]]) >= 0 else pair[::-1]
            for pair in combinations(moments, 2)
            if pair[0].kind is pair[1].kind and apart(*pair)
        ]
        gaps = [template("a - b", a=later, b=earlier) for later, earlier in pairs]
        # Moments that always come in one order are the likeliest to be a start and an end.
        return sorted(gaps, key=lambda gap: (self.values(gap) < 0).mean())


class Target:
    """A field to explain. For a date or time, the search explains its distance from an `origin`."""

    def __init__(self, sample: Sample, field: Field, origin: Field | None = None) -> None:
        self.sample, self.field, self.origin = sample, field, origin
        self.own = self.values = sample.records[field]
        self.by_clock = origin is not None and field in sample.clocks
        self.step = (
            max(sample.facts.domains[field].step, field.unit)
            if field in sample.facts.domains
            else 1
        )
        if origin and self.by_clock:
            gaps = sample.values(minutes_of(field)) - sample.values(minutes_of(origin))
            self.values, self.step = (gaps + _EARLY_MINUTES) % _DAY_MINUTES - _EARLY_MINUTES, 1
        elif origin:
            self.values = self.own - sample.records[origin]
        self.filled = present(self.values)
        self.errors = field.error(np.nan_to_num(self.own))
        """How far rounding can have moved each value."""

    @property
    def coarse_errors(self) -> Array:
        """The same, if it is rounded to its step."""
        return np.maximum(self.errors, self.step / 2)

    def whole(self, expr: Expr) -> Expr:
        """The formula of the field, from that of its `values`."""
        if not self.origin:
            return expr
        if not self.by_clock:
            return _plus(Column(self.origin), expr)
        of_day = template("mod(mod(t, 1440) + 1440, 1440)", t=_plus(minutes_of(self.origin), expr))
        is_number = self.field.kind is Kind.NUMBER
        return template("m + 40 * floor(m / 60.0)" if is_number else "60 * m", m=of_day)

    def fitting(self, formula: Expr) -> Array:
        """The rows in which a formula of the field is right."""
        misses = abs(self.sample.values(formula) - self.own)
        if self.by_clock:  # midnight is 0 or 2400
            return (misses == 0) | (misses == 2400)
        return misses <= self.errors

    def is_reversed(self, formula: Expr) -> bool:
        """Whether it is the true formula solved for an input, which would leave the result free.

        It then misses by less than rounding would. Shuffled inputs show how much that is.
        """
        field, records = self.field, self.sample.records
        rows = self.fitting(formula)
        if field.digits or self.by_clock or rows.sum() < _FEWEST_MISSES:
            return False
        bases = sorted(bases_of(names_in(formula)), key=lambda field: (field.column, field.name))
        mixed = {field: np.roll(records[field][rows], at) for at, field in enumerate(bases)}
        shuffled = Records(int(rows.sum()), mixed)
        values = evaluate(formula, shuffled).as_numbers().exact
        by_chance = np.nan_to_num(abs(values - field.rounded(values))).mean()
        misses = abs(self.sample.values(formula) - self.own)[rows]
        if by_chance > 0.05 * field.unit and misses.mean() < by_chance / 3:
            return True
        if self.sample.facts.distinct(field) > _COARSE:
            return False
        # Even a rough inverse stays within the rounding of a field that has few values. But its
        # unrounded results bunch around those values, as a true formula's do not.
        inner = formula
        if isinstance(formula, Call) and formula.name in ("floor", "ceil"):
            inner = formula.arguments[0]
        ours, theirs = self.sample.values(inner)[rows], evaluate(inner, shuffled).as_numbers().exact
        return _bunching(ours / field.unit) > _bunching(theirs / field.unit) + _BUNCHED

    def is_evident(self, formula: Expr, rows: Array) -> bool:
        """Whether it takes fewer bits to write than the values that it gives in these rows."""
        values = self.values[self.filled]
        distinct, places, counts = np.unique(values, return_inverse=True, return_counts=True)
        spread = 2 * float(quantile(abs(distinct - quantile(distinct, 0.5)), 0.5))
        rare = min(self.step / (spread or self.step), 1 / len(distinct))
        odds = np.where(counts > 1, counts / len(values), rare)[places]
        return bool(-np.log2(odds[rows[self.filled]]).sum() >= bits_in(formula) + _MARGIN)

    def rule(self, expr: Expr, slack: float | None = None) -> Rule:
        """The rule that the field equals this expression."""
        field, sample = self.field, self.sample
        inputs = list(dict.fromkeys(names_in(expr)))
        text = f"{field.name} = {shown(expr)}"
        if slack:
            text += f", give or take {slack:g}"
        elif (abs(sample.values(expr) - self.own) > 1e-3 * self.errors)[self.fitting(expr)].any():
            text += ", rounded"
        return formula(Family.FORMULA, field, inputs, expr, text, slack)

    def clock_rule(self, minutes: Expr) -> Rule:
        """The rule that a time of day is so many `minutes` after its origin."""
        assert self.origin
        end, start = map(minutes_of, (self.field, self.origin))
        rule = self.rule(self.whole(minutes))
        rule.condition = template("mod(a - b, 1440) = 0", a=end, b=_plus(start, minutes))
        sum_text = shown(_plus(Column(self.origin), minutes))
        rule.text = f"{self.field.name} = {sum_text} minutes, by the clock"
        return rule


def targets_of(sample: Sample, field: Field, excluded: frozenset[Field]) -> Iterator[Target]:
    """The ways to explain a field. A date or time counts from the other one that is nearest."""
    if field.kind is Kind.NUMBER:
        yield Target(sample, field)
        if field not in sample.clocks:
            return
    is_clock = field in sample.clocks
    peers = sample.clocks if is_clock else sample.facts.related(field.kind)
    others = (other for other in peers if excluded.isdisjoint(other.bases))
    targets = [
        target for origin in others if (target := Target(sample, field, origin)).filled.any()
    ]
    near = [
        target
        for target in sorted(targets, key=lambda candidate: float(np.nanstd(candidate.values)))
        if is_clock
        or np.nanstd(target.values) < _NARROW * np.nanstd(target.own)
        or np.nanmin(target.values) >= 0
    ]
    yield from near[: 1 + is_clock]


def judge(facts: Facts, rule: Rule) -> bool:
    return facts.judge(rule, len(rule.fields) + _SUPPORT)


def bits_in(expr: Expr) -> float:
    """The description length of a formula, in bits."""

    def bits(node: Expr) -> float:
        match node:
            case Constant(int() | float() as number):
                return 3.3 * digits_in(number)
            case Lookup():
                return 2 * len(node.entries) if node.results is None else 1
        return 3 if isinstance(node, Column) else 1

    return sum(map(bits, walk(expr)))


def _bunching(values: Array) -> float:
    """How alike the fractional parts are, from 0 (spread evenly) to 1 (all the same).

    Whole numbers are left out.
    """
    values = np.atleast_1d(values)
    values = values[abs(values - np.round(values)) > 1e-6]
    if len(values) < _FEWEST_FRACTIONS:
        return 0.0
    return float(abs(np.exp(2j * np.pi * values).mean()))


def _plus(start: Expr, expr: Expr) -> Expr:
    """Without needless brackets or signs."""
    match expr:
        case Constant(0):
            return start
        case Constant(int() | float() as number) if number < 0:
            return call("-", start, Constant(-number))
        case Call("negative of", (inner,)):
            return call("-", start, inner)
    return call("+", start, expr)


def minutes_of(clock: Field) -> Expr:
    return template("x / 100 * 60 + x % 100" if clock.kind is Kind.NUMBER else "x / 60.0", x=clock)
