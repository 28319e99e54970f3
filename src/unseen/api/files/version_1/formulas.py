"""The formulas that the sentences of version 1 speak of, as rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from unseen.expressions.evaluating import evaluate
from unseen.expressions.parsing import as_expr, template
from unseen.expressions.tree import Column, Constant, Expr, Lookup, call
from unseen.expressions.values import places_of
from unseen.learning.facts import Facts, hull
from unseen.learning.formulas.constants import simplest
from unseen.learning.formulas.targets import minutes_of
from unseen.learning.words import WordTally
from unseen.model.rules.conditions import formula, places_in
from unseen.model.rules.rule import Family, Rule
from unseen.tables.encoders.fields import Field, Kind, defined

_SQL = {
    "{}^2": "pow({}, 2)",
    "(1 + {} / 100)": "(1 + 0.01 * {})",
    "(1 - {} / 100)": "(1 - 0.01 * {})",
}

Factor = tuple[Field, str]


@dataclass(frozen=True)
class WrittenSum:
    result: Field
    terms: Mapping[Field, Fraction]
    offset: float
    slack: float
    bounds: tuple[float, float] = -np.inf, np.inf
    """A floor or a cap, as on overtime or a fee."""

    def rule(self) -> Rule:
        parts = [(factor, _term(abs(factor), field)) for field, factor in self._ordered]
        if self.offset:
            parts.append((Fraction(self.offset), as_expr(abs(self.offset))))
        [(factor, total), *others] = sorted(parts, key=lambda part: part[0] < 0)
        total = template("-x", x=total) if factor < 0 else total
        for factor, part in others:
            total = call("-" if factor < 0 else "+", total, part)
        for bound, name in zip(self.bounds, ("max", "min"), strict=True):
            total = call(name, total, as_expr(bound)) if np.isfinite(bound) else total
        # An exact sum is no equality of decimals if it has a float or a third in it.
        exact = not self.slack and (self.result.digits or places_in(total) < np.inf)
        slack = 0 if exact else self.slack + 2e-6 * self.result.unit * (places_in(total) == np.inf)
        is_rounding = 0 < self.slack < 0.6 * self.result.unit
        own = None if is_rounding else slack
        return formula(Family.FORMULA, self.result, list(self.terms), total, "", own)

    @property
    def _ordered(self) -> list[tuple[Field, Fraction]]:
        return sorted(
            self.terms.items(), key=lambda term: (term[1] < 0, term[0].kind is Kind.NUMBER)
        )


def _term(factor: Fraction, field: Field) -> Expr:
    if places_of([float(factor)]) is not None:
        return template("x" if factor == 1 else "n * x", x=field, n=float(factor))
    above = template("x" if factor.numerator == 1 else "n * x", x=field, n=factor.numerator)
    return call("/", above, Constant(float(factor.denominator)))


def product_of(result: Field, factors: Sequence[Factor], constant: float, rounding: str) -> Rule:
    """Where it divides by zero it is NULL, and so holds."""
    ordered = sorted(factors, key=lambda factor: (factor[1][0], len(factor[1])))
    parts = {f"x{at}": field for at, (field, _) in enumerate(ordered)}
    above, below = (
        [
            _SQL.get(form[2:], form[2:]).format(f"x{at}")
            for at, (_, form) in enumerate(ordered)
            if form[0] == sign
        ]
        for sign in "*/"
    )
    if constant != 1:
        inverse = 1 / constant
        if abs(inverse - round(inverse)) < 1e-9:
            below.append(f"{inverse:.1f}")
        else:
            above.append("c")
    # Dividing last gives the float that a program would have, and 1.0 keeps it from being whole.
    real = ["1.0"] if not above or any(term[0] == "x" for term in below[:1]) else []
    expr = template(" / ".join([" * ".join(real + above), *below]), c=constant, **parts)
    if rounding != "rounded":
        cut = "floor" if rounding == "rounded down" else "ceil"
        sql = (
            f"{cut}(x * {10**result.places}) / {10.0**result.places}"
            if result.places
            else f"{cut}(x)"
        )
        expr = template(sql, x=expr)
    return formula(Family.FORMULA, result, [field for field, _ in factors], expr, "")


def duration(start: Field, end: Field, extra: int) -> Field:
    sql = "b - a" + " + 1" * extra
    name = f"({end.name} - {start.name}{' + 1' * extra})"
    return defined(name, Kind.NUMBER, end.column, template(sql, a=start, b=end))


def rated(facts: Facts, result: Field, factors: Sequence[Factor], kind: Field) -> Rule:
    """With a constant for each category: the shortest that the seed rows allow."""
    records, axis = facts.records, facts.counts(kind)[0]
    product = evaluate(product_of(result, factors, 1, "rounded").formulas[result], records)
    values, errors = records[result], result.error(records[result])
    ends = np.sort(
        np.array([values - errors, values + errors]) / product.as_numbers().values, axis=0
    )
    rates = []
    for lows, highs in (ends[:, records[kind] == value] for value in axis):
        low, high = hull(lows, 0)[1], hull(highs, 0)[0]
        rates.append(float(simplest(low, high)) if -np.inf < low <= high < np.inf else 0.0)
    table = Lookup((Column(kind),), (axis,), np.arange(len(axis)), np.array(rates, float))
    places = places_of(rates)
    name, digits = f"a rate for each {kind.name}", 17 * (places is None)
    rate = defined(name, Kind.NUMBER, kind.column, table, places=places or 0, digits=digits)
    return product_of(result, [*factors, (rate, "* {}")], 1, "rounded")


def extreme(result: Field, one: Field, other: Field, way: str) -> Rule:
    text = f"{result.name} = {way.format(a=one.name, b=other.name)}"
    expr = template(way.format(a="a", b="b"), a=one, b=other)
    return formula(Family.FORMULA, result, [one, other], expr, text)


def outcome_of(facts: Facts, one: Field, other: Field, outcome: Field) -> Rule:
    name = f"whether {one.name} exceeds {other.name}"
    order = defined(name, Kind.PART, one.column, template("sign(a - b)", a=one, b=other))
    return WordTally(facts, [order, outcome]).rule(
        Family.COMBINATIONS, f"{name} fixes {outcome.name}"
    )


def clock_sum(end: Field, start: Field, minutes: Field) -> Rule:
    total = template("a + b", a=minutes_of(start), b=minutes)
    condition = template("mod(a - b, 1440) = 0", a=minutes_of(end), b=total)
    of_day = template("t - 1440 * floor(t / 1440.0)", t=total)
    clock = template("m + 40 * floor(m / 60.0)" if end.kind is Kind.NUMBER else "60 * m", m=of_day)
    text = f"{end.name} = {start.name} + {minutes.name} minutes, by the clock"
    return Rule(Family.FORMULA, condition, (end, start, minutes), text, end, {end: clock})
