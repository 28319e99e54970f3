"""Formulas: a field is a sum of others, with small coefficients, exactly or to within rounding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.parsing import as_expr, template
from unseen.expressions.tree import Constant, Expr, call
from unseen.expressions.values import places_of
from unseen.learning.facts import Facts, apart, hull
from unseen.records.fields import Field, Kind
from unseen.rulebook.conditions import formula, places_in
from unseen.rulebook.rule import Family, Rule

_SPARE_ROWS = 3  # beyond one for each coefficient that is fitted
_MOST_TERMS = 12
_ON_A_BOUND = 4  # examples
_ROUNDED_WIDTH = 30  # how many times its slack a rounded sum must vary


@dataclass(frozen=True)
class Sum:
    result: Field
    terms: Mapping[Field, Fraction]
    offset: float
    slack: float
    bounds: tuple[float, float] = -np.inf, np.inf
    """A floor or a cap, as on overtime or a fee."""

    def solved_for(self, other: Field) -> "Sum":
        """The same sum, where `other` has the factor 1 or -1."""
        sign = self.terms[other]
        rest = {one: -sign * factor for one, factor in self.terms.items() if one is not other}
        return Sum(other, {self.result: sign, **rest}, -float(sign) * self.offset + 0.0, self.slack)

    def rule(self) -> Rule:
        parts = [(factor, _term(abs(factor), one)) for one, factor in self._ordered]
        parts += [(Fraction(self.offset), as_expr(abs(self.offset)))] * bool(self.offset)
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
        return formula(Family.SUM, self.result, list(self.terms), total, str(self), own)

    @property
    def _ordered(self) -> list[tuple[Field, Fraction]]:
        return sorted(
            self.terms.items(), key=lambda term: (term[1] < 0, term[0].kind is Kind.NUMBER)
        )

    def __str__(self) -> str:
        parts = [(factor, _times(abs(factor), one.name)) for one, factor in self._ordered]
        parts += [(Fraction(self.offset), f"{abs(self.offset):.12g}")] * bool(self.offset)
        parts.sort(key=lambda part: part[0] < 0)
        text = " ".join(f"{'-' if factor < 0 else '+'} {name}" for factor, name in parts)
        give = (
            f", give or take {self.slack:g}" if self.slack > 0.6 * self.result.unit else ", rounded"
        )
        text = text.removeprefix("+ ")
        for bound, name in zip(self.bounds, ("max", "min"), strict=True):
            text = f"{name}({text}, {bound:.12g})" if np.isfinite(bound) else text
        return f"{self.result.name} = {text}" + give * bool(self.slack)


def learn(facts: Facts) -> None:
    """Each field is fitted to the narrower ones, so a total comes out in terms of its parts."""
    parts = [one for one in facts.related(Kind.PART) if one.part == "year"]
    views = [one for one in facts.quantities if one.is_view and len(one.bases) == 1] + parts
    fields = [one for one in facts.quantities if not one.is_view]
    fields.sort(key=lambda one: (one not in facts.given, one.kind != Kind.NUMBER, facts.width(one)))
    free: list[Field] = []
    for result in fields:
        extra = [one for one in views if apart(one, result) and one.kind is Kind.DAY]
        choices = [free, *[free + extra] * bool(extra)]
        found = next(filter(None, (_fit(facts, result, sources) for sources in choices)), None)
        if not found or found.slack or np.isfinite(found.bounds).any():  # so it is no sum of others
            free.append(result)
    for result in list(free) if len(free) > 1 else ():
        _fit_clipped(facts, result, [one for one in free if one is not result])
    for result in free if len(parts) > 1 else ():
        if result.kind is Kind.NUMBER:
            _fit(facts, result, parts)


def _fit_clipped(facts: Facts, result: Field, sources: Sequence[Field]) -> None:
    """Where many examples sit on an end of its range, the others may still be a sum."""
    (low, high), values = facts.span(result), facts.records[result]
    bounds = [
        end if (values == end).sum() >= _ON_A_BOUND else sign * np.inf
        for end, sign in ((low, -1), (high, 1))
    ]
    solved = any(rule.target is result for rule in facts.active)
    if np.isfinite(bounds).any() and facts.distinct(result) >= 2 * _ON_A_BOUND and not solved:
        _fit(facts, result, sources, (bounds[0], bounds[1]))


def _fit(
    facts: Facts,
    result: Field,
    sources: Sequence[Field],
    bounds: tuple[float, float] = (-np.inf, np.inf),
) -> Sum | None:
    data = facts.sample([result, *sources])
    data = data[(bounds[0] < data[:, 0]) & (data[:, 0] < bounds[1])]
    filled: Array = present(data).sum(axis=0) == len(data)
    # First the fields that are never blank where this one is filled, and then all of them.
    for used in [filled, *[np.ones_like(filled)] * (not filled.all())]:
        rows = data[:, used][~np.isnan(data[:, used]).any(axis=1)]
        own = [one for one, kept in zip(sources, used[1:], strict=True) if kept]
        if own and len(rows) >= len(own) + _SPARE_ROWS:
            factors = _factors(rows[:, 1:], rows[:, 0], result.unit, facts.slack)
            terms = {one: factor for one, factor in zip(own, factors, strict=False) if factor}
            found = _sum(facts, result, terms, bounds) if 0 < len(terms) <= _MOST_TERMS else None
            if found and facts.judge(rule := found.rule(), len(terms) + _SPARE_ROWS + 1):
                facts.sums[rule] = found
                return found
    return None


def _factors(sources: Array, results: Array, unit: float, slack: int) -> list[Fraction]:
    """Least squares, leaving out the worst rows one by one, and then the simplest fractions."""
    for _ in range(slack + 1):
        centred, wanted = sources - sources.mean(axis=0), results - results.mean()
        scales = np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
        inverse = np.linalg.pinv(centred / scales, rcond=1e-9)
        factors = inverse @ wanted / scales
        errors = wanted - centred @ factors
        if abs(errors).max() <= max(2 * unit, 1e-9 * abs(results).max()):
            noise = max(errors.std(), 1e-11 * abs(wanted).max())
            margins = 5 * noise * np.linalg.norm(inverse, axis=1) / scales
            found = list(map(_simplest, factors, margins))
            exact = errors.std() < max(1e-3 * unit, 1e-13 * abs(results).max())
            if exact or abs(errors).max() < 4 * errors.std():
                return found
        leverage = np.einsum("ij,ji->i", centred / scales, inverse) + 1 / len(results)
        worst = np.argmax(errors**2 / np.maximum(1 - leverage, 1e-9))
        if (errors**2 / np.maximum(1 - leverage, 1e-9))[worst] < 0.2 * errors @ errors:
            break  # no few rows are to blame
        sources, results = np.delete(sources, worst, axis=0), np.delete(results, worst)
    return []


def _simplest(value: float, margin: float) -> Fraction:
    for most in 1, 2, 4, 10, 60, 100, 1000, 3600, 86_400:
        if abs((fraction := Fraction(round(value * most), most)) - value) <= margin:
            return fraction
    return Fraction(value).limit_denominator(10**6)


def _sum(
    facts: Facts, result: Field, terms: Mapping[Field, Fraction], bounds: tuple[float, float]
) -> Sum | None:
    values = facts.records[result]
    total = sum(float(factor) * facts.records[one] for one, factor in terms.items())
    gaps = (values - total)[(bounds[0] < values) & (values < bounds[1])]
    for ignored in sorted({facts.tolerance, facts.slack}):
        low, high = hull(gaps, ignored)
        unit, noise = result.unit, max(1e-4 * result.unit, 1e-11 * abs(facts.span(result)[1]))
        if high - low <= noise:
            return Sum(result, terms, round(low, result.places + 3) + 0.0, 0, bounds)
        if high - low <= 4 * unit + noise and facts.width(result) >= _ROUNDED_WIDTH * (high - low):
            offset = round((low + high) / 2, result.places) * (low > 0 or high < 0)
            slack = np.ceil(2 * max(high - offset, offset - low) / unit - 1e-4) * unit / 2
            # Past mere rounding, fractional factors would be a fit and no formula.
            whole = slack <= unit / 2 or all(one.denominator == 1 for one in terms.values())
            if whole and (ignored == facts.slack or np.diff(hull(gaps, facts.slack)) > noise):
                return Sum(result, terms, offset + 0.0, round(slack, result.places + 1), bounds)
    return None


def _term(factor: Fraction, field: Field) -> Expr:
    if places_of([float(factor)]) is not None:
        return template("x" if factor == 1 else "n * x", x=field, n=float(factor))
    above = template("x" if factor.numerator == 1 else "n * x", x=field, n=factor.numerator)
    return call("/", above, Constant(float(factor.denominator)))


def _times(factor: Fraction, name: str) -> str:
    if factor.numerator == 1:
        return name if factor == 1 else f"{name} / {factor.denominator}"
    return f"{float(factor):.10g} * {name}"
