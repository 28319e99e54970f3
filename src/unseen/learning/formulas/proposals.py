"""Formulas that may give a target, in all of its rows or in some of them."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from unseen.expressions.arrays import Array, least_squares, misses_of_fit, present, quantile
from unseen.expressions.parsing import as_expr, template
from unseen.expressions.tree import Column, Expr, call, names_in
from unseen.learning.facts import hull
from unseen.learning.formulas.constants import digits_in, divided, simplest
from unseen.learning.formulas.polynomials import (
    Fit,
    Monomial,
    Polynomial,
    cancelled,
    prices_of,
    products,
    terms_of,
)
from unseen.learning.formulas.selection import select
from unseen.learning.formulas.targets import Target
from unseen.tables.encoders.fields import bases_of

_ROWS_OF_A_SUM, _ROWS_OF_A_PRODUCT, ROWS_OF_A_CASE = 400, 96, 24
_STEPS_OF_A_SUM, _STEPS_OF_A_PRODUCT, _STEPS_OF_A_CASE = 24, 16, 7
_FEWEST_UNDEFINED, _FEWEST_ROUNDED = 3, 12  # the fewest rows that show a default or a rounding
_MOST_TRIED = 4  # only this many of the shortest fits are turned into formulas
_FEWEST_BEYOND = 8  # a formula found on a few rows must also fit about this many other rows
# If all terms together leave less of the variance, select among them at length.
_WORTH_ALL_TERMS = 0.08
FEWEST_ROWS = 5
_MOSTLY, _NEAR = 0.85, 4  # a share of the rows, and a multiple of the error of rounding
# A target must vary over this many steps within a case, or almost any formula would fit.
_FEWEST_STEPS = 3


class Problem:
    """A target, the atoms that may give it, and the rows that have them all."""

    def __init__(self, target: Target, atoms: Sequence[Expr], among: Array | bool = True) -> None:
        self.target, self.atoms = target, list(atoms)
        self.values = target.sample.matrix(self.atoms)
        self.usable = target.filled & present(self.values).all(axis=1) & among
        self.rows = target.sample.order[self.usable[target.sample.order]]
        self.unexplained = 0.0
        """The share of the target's variance that the last search left."""

    def sum(self) -> Polynomial | None:
        """A sum of atoms with factors. It may be off by a little more than rounding."""
        terms, rows = terms_of(len(self.atoms), 1), self.rows[:_ROWS_OF_A_SUM]
        for errors in 1e-3 * self.target.errors, 3 * self.target.errors:
            wanted, own = (array[None, None, rows] for array in (self.target.values, errors))
            found = select(self.values[None, rows], wanted, own, prices_of(terms), _STEPS_OF_A_SUM)
            chosen, outliers = found.split(0, 0, len(terms))
            self.unexplained = float(found.unexplained[0, 0])
            if found.fits[0, 0] and chosen:
                own_terms, inliers = [terms[at] for at in chosen], np.delete(rows, outliers)
                return self._fitted(own_terms, inliers, self.target.values, errors)
            if found.excess[0, 0] > 3e3:
                return None
        return None

    def formulas(self, degree: int, share: float = _MOSTLY) -> Iterator[Expr]:
        """Sums of products, also over a product or a sum of atoms, and their square roots.

        For y = p / q it fits y * q = p, with terms y * atom for any further parts of q. A fit
        must be nearly right in this `share` of all the rows.
        """
        count, rows, target = len(self.atoms), self.rows[:_ROWS_OF_A_PRODUCT], self.target
        logs = [at for at in range(count) if (self.values[self.rows, at] > 0).all()]
        atoms = self.atoms + [call("log10", self.atoms[at]) for at in logs]
        plain = terms_of(count, degree) + [(count + at,) for at in range(len(logs))]
        # With an atom that is all but constant, y * atom would be fitted by y.
        varied = self.values[rows].std(axis=0) > 0.02 * abs(self.values[rows].mean(axis=0))
        nonzero = [
            at for at in range(count) if varied[at] and (self.values[rows, at] != 0).mean() > 0.3
        ]
        divisors: list[Monomial] = [(), *(t for t in terms_of(count, 2) if {*t} <= {*nonzero})]
        addends: list[Monomial] = [(), *((at,) for at in range(count) if varied[at])]
        wide = Problem(target, atoms, self.usable)
        values, wanted, errors = wide.values[rows], target.values[rows], target.coarse_errors[rows]
        # Each pass has the first term of its divisor, and says whether that may have others.
        passes = [(divisor, False) for divisor in divisors] + [
            (divisor, True) for divisor in divisors if len(divisor) <= 1
        ]
        below = products(values, [divisor for divisor, _ in passes]).T
        columns = np.hstack([products(values, plain), wanted[:, None] * products(values, addends)])
        banned = np.zeros((len(passes) + 1, columns.shape[1]), bool)
        banned[:, len(plain) :] = [
            [not is_sum or divisor == addend for addend in addends]
            for divisor, is_sum in [*passes, ((), False)]
        ]
        selected = partial(
            select,
            columns[None],
            np.vstack([wanted * below, wanted**2])[None],
            np.vstack([errors * abs(below), errors * (2 * abs(wanted) + errors)])[None] * 1.5,
            np.append(prices_of(plain), 1.2 * prices_of(addends)),
            banned=banned,
        )
        found = selected(steps=_STEPS_OF_A_PRODUCT)
        if (
            degree == 2
            and not found.fits.any()
            and _is_nearly_spanned(wanted, columns[:, : len(plain)])
        ):
            # Some terms help only in combination, so take many now and drop the unused ones later.
            found = selected(steps=len(rows) // 2, persistent=True)
        self.unexplained = float(found.unexplained[0, 0])
        fitting = np.flatnonzero(found.fits[0]).tolist()
        lengths = (found.chosen[0] >= 0).sum(axis=1)
        lengths += [*(len(divisor) for divisor, _ in passes), 1]
        for at in sorted(fitting, key=lengths.__getitem__)[:_MOST_TRIED]:
            chosen, outliers = found.split(0, at, columns.shape[1])
            above = [plain[place] for place in chosen if place < len(plain)]
            others = [addends[place - len(plain)] for place in chosen if place >= len(plain)]
            inliers = np.delete(rows, outliers)
            if at == len(passes):
                yield from wide._root(above, inliers)
            elif above or passes[at][0]:
                divisor = [passes[at][0], *others]
                if wide._share_near(above, divisor, inliers) >= share:
                    yield from wide._quotient(above, divisor, inliers)

    def cases(self, seeds: Sequence[Array], degree: int, known: Array) -> Iterator[Expr]:
        """Sums of products that fit one of these sets of rows.

        A set is passed over once it is among the `known` rows, which the caller may add to.
        """
        target, terms = self.target, terms_of(len(self.atoms), degree)
        varied = [
            rows
            for rows in seeds
            if np.ptp(target.values[rows]) >= _FEWEST_STEPS * target.field.unit
        ]
        for size in sorted({*map(len, varied)}, reverse=True):
            rows = np.array([term for term in varied if len(term) == size])
            wanted, errors = target.values[rows][:, None], 1.5 * target.errors[rows][:, None]
            steps = min(_STEPS_OF_A_CASE, size // 3)
            found = select(
                products(self.values[rows], terms), wanted, errors, prices_of(terms), steps
            )
            lengths = (found.chosen[:, 0] >= 0).sum(axis=1)
            for at in sorted(np.flatnonzero(found.fits[:, 0]).tolist(), key=lengths.__getitem__):
                chosen, outliers = found.split(at, 0, len(terms))
                own, inliers = [terms[term] for term in chosen], np.delete(rows[at], outliers)
                if own and not known[inliers].all() and self._holds_beyond(own, inliers, known):
                    yield from self._quotient(own, [()], inliers)

    def _share_near(self, above: list[Monomial], below: list[Monomial], seed: Array) -> float:
        """The share of the rows that lie near a rough fit to some of them."""
        target, divisors = self.target, products(self.values, below)
        wanted = target.values[:, None] * divisors
        columns = np.hstack([-wanted[:, 1:], products(self.values, [*above, *below[:1], ()])])
        errors = target.coarse_errors * abs(divisors).sum(axis=1)
        is_far = misses_of_fit(columns, wanted[:, 0], seed) > _NEAR * np.where(
            errors, errors, np.inf
        )
        return float(1 - is_far[self.rows].mean())

    def _holds_beyond(self, terms: list[Monomial], seed: Array, known: Array) -> bool:
        """Whether a fit to a few rows holds beyond them: far more rows lie on it than beside it."""
        columns, target = products(self.values, [*terms, ()]), self.target
        misses = misses_of_fit(columns, target.values, seed) / target.errors
        rest = self.usable & ~known & ~self._mask(seed)
        on, beside = (misses[rest] <= 1.5).sum(), (abs(misses[rest] - 3) < 1.5).sum()
        return bool(on >= 1.5 * beside + min(_FEWEST_BEYOND, rest.sum() / 4))

    def _quotient(
        self, above: list[Monomial], below: list[Monomial], rows: Array
    ) -> Iterator[Expr]:
        target, divisor = self.target, Polynomial({below[0]: Fraction(1)})
        if len(below) > 1:
            wanted = target.values[:, None] * products(self.values, below)
            columns = np.hstack([-wanted[:, 1:], products(self.values, [*above, ()])])
            sizes = abs(products(self.values, below)).sum(axis=1) + 1e-9
            found = Fit(
                columns, wanted[:, 0], target.coarse_errors * sizes, self._mask(rows)
            ).factors()
            factors = {term: found.get(at, Fraction(0)) for at, term in enumerate(below[1:])}
            divisor = Polynomial(
                divisor.factors | {term: own for term, own in factors.items() if own}
            )
            below = list(divisor.factors)
        sizes = divisor.values(self.values)
        if len(below) > 1 and (sizes[rows] < 0).any() and (sizes[rows] > 0).any():
            return  # a sum that passes through zero can explain away any one row
        is_plain = divisor.factors.keys() == {()}
        # The divisor's own terms give a constant, which takes up the bias of rounding down or up.
        terms = list(dict.fromkeys([*above, *([] if len(below) > 1 else below)]))
        errors = target.coarse_errors * abs(sizes)
        fitted = self._fitted(
            terms, rows, target.values * sizes, np.where(errors > 0, errors, np.nan)
        )
        if not fitted:
            return
        if (simpler := cancelled(list(fitted.factors), below))[1] != below:
            yield from self._quotient(simpler[0], simpler[1], rows)
            return
        misses = (abs(fitted.values(self.values) / sizes - target.values) / target.errors)[rows]
        worst = quantile(misses[present(misses)], 0.95) if present(misses).any() else np.inf
        # A fit that is much closer than rounding, yet not exact, is the true formula solved for one
        # of its inputs. Refuse it.
        if 1e-3 < worst < 0.5 and len(rows) >= _FEWEST_ROUNDED and not target.field.digits:
            return
        for own in self._variants(fitted, sizes):
            constant = own.factors.get(below[0], 0) if len(below) <= 1 and not is_plain else 0
            rest = Polynomial(own.factors | {below[0]: Fraction(0)}) if constant else own
            sign = -1 if constant and max(rest.factors.values()) <= 0 else 1
            expr = Polynomial(
                {term: sign * chosen_term for term, chosen_term in rest.factors.items()}
            ).expr(self.atoms)
            expr = expr if is_plain else divided(expr, divisor.expr(self.atoms))
            if constant:
                expr = Polynomial({(0,): Fraction(sign), (): Fraction(constant)}).expr([expr])
            yield from self._roundings(expr)

    def _root(self, terms: list[Monomial], rows: Array) -> Iterator[Expr]:
        values, errors = self.target.values, self.target.coarse_errors
        if fitted := self._fitted(terms, rows, values**2, errors * (2 * abs(values) + errors)):
            yield from self._roundings(call("sqrt", fitted.expr(self.atoms)))

    def _fitted(
        self, terms: list[Monomial], rows: Array, wanted: Array, errors: Array
    ) -> Polynomial | None:
        terms = list(dict.fromkeys([*terms, ()]))
        found = Fit(products(self.values, terms), wanted, errors, self._mask(rows)).factors()
        factors = {terms[at]: factor for at, factor in sorted(found.items()) if factor}
        return Polynomial(factors) if factors else None

    def _variants(self, fitted: Polynomial, sizes: Array) -> Iterator[Polynomial]:
        """Ways to write a fit: without tiny terms, as it is, and with a more exact constant.

        Tiny terms only imitate rounding. Even an exact fit may have one, if all its rows fall on a
        half.
        """
        target, rows = self.target, self.rows
        parts = products(self.values[rows], list(fitted.factors)) / sizes[rows, None]
        reach = quantile(abs(np.where(np.isfinite(parts), parts, 0)).T, 0.98)
        major = Polynomial(
            {
                term: factor
                for (term, factor), size in zip(fitted.factors.items(), reach, strict=True)
                if abs(factor) * size > 0.7 * target.step
            }
        )
        if major.factors:
            yield major
        if major != fitted:
            yield fitted
        if major.factors:
            # Each rounded value confines a constant to an interval, and those have a small overlap.
            term = max(
                major.factors, key=lambda term: (digits_in(float(major.factors[term])), len(term))
            )
            rest = Polynomial(major.factors | {term: Fraction(0)}).values(self.values) / sizes
            own = products(self.values, [term])[:, 0] / sizes
            near = abs(target.values - rest - float(major.factors[term]) * own) <= 4 * target.errors
            for shift in 0, 1, -1:
                ends = (
                    target.values - rest + np.outer([shift - 1, shift + 1], target.errors)
                ) / own
                ends = np.sort(ends[:, near & (own != 0)], axis=0)
                low, high = hull(ends[0], 0)[1], hull(ends[1], 0)[0]
                is_bounded = -np.inf < low <= high < np.inf
                if is_bounded and (factor := simplest(low, high)) != major.factors[term]:
                    yield Polynomial(major.factors | {term: factor})

    def _roundings(self, expr: Expr) -> Iterator[Expr]:
        """As it is, with a constant where it divides by zero, and rounded in other ways."""
        target = self.target
        undefined = target.values[self.usable & ~present(target.sample.values(expr))]
        if len(undefined) >= _FEWEST_UNDEFINED and not np.ptp(undefined):
            expr = call("coalesce", expr, as_expr(float(undefined[0])))
        yield expr
        misses = abs(target.sample.values(expr) - target.values)
        if not ((misses > target.errors) & (misses <= target.step * 1.001)).any():
            return
        for step in dict.fromkeys([target.field.unit, target.step]):
            if not (near := misses[misses <= step]).size or near.mean() < step / 10:
                continue  # it would be further off if it had been rounded to that
            for name in ["floor", "ceil", *(["round"] if step > target.field.unit else [])]:
                yield rounded_to(step, name, expr)

    def _mask(self, rows: Array) -> Array:
        mask = np.zeros(len(self.usable), bool)
        mask[rows] = True
        return mask


def problems_of(target: Target, atoms: Sequence[Expr]) -> Iterator[Problem]:
    """The ways to treat blanks: first as zero, and then by using only the rows that have none."""
    sample, rows = target.sample, target.filled
    shares = (
        {atom: present(sample.values(atom)[rows]).mean() for atom in atoms} if rows.any() else {}
    )
    zeroed = [_as_zero_if_blank(atom, sample.values(atom), rows) for atom in shares if shares[atom]]
    choices = [[atom for atom in zeroed if present(sample.values(atom)[rows]).all()]]
    # A first row has no previous one, and a root no parent. That need not count as zero.
    lacking = [
        expr
        for expr in shares
        if 0.5 < shares[expr] < 1 and bases_of(names_in(expr)) <= sample.facts.joined
    ]
    is_rare = all(
        shares[expr] * rows.sum() >= rows.sum() - sample.facts.dirt_among(rows.sum())
        for expr in lacking
    )
    if lacking and (is_rare or any(0 < shares[expr] < 1 for expr in shares if expr not in lacking)):
        blanks = {_as_zero_if_blank(expr, sample.values(expr), rows) for expr in lacking}
        others = [expr for expr in choices[0] if expr not in blanks]
        choices.insert(0 if is_rare else 1, [*others, *lacking])
    if any(0 < share < 1 for share in shares.values()):
        kept, complete = set(), rows
        for atom in sorted(shares, key=lambda atom: -shares[atom]):
            if (both := complete & present(sample.values(atom))).sum() >= 0.2 * rows.sum():
                kept.add(atom)
                complete = both
        choices.append([atom for atom in atoms if atom in kept])
    problems = (Problem(target, own) for own in choices if own)
    return (problem for problem in problems if len(problem.rows) >= FEWEST_ROWS)


def _is_nearly_spanned(wanted: Array, columns: Array) -> bool:
    if columns.shape[1] > 0.6 * len(wanted):
        return False
    columns = (columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-300)
    left = wanted - columns @ least_squares(columns, wanted - wanted.mean())
    return bool(left.var() < _WORTH_ALL_TERMS * wanted.var())


def rounded_to(step: float, name: str, expr: Expr) -> Expr:
    if step == 1:
        return call(name, expr)
    if step < 1 and abs(1 / step - round(1 / step)) < 1e-9:
        scale = round(1 / step)
        return template(f"{name}({scale} * x) / {scale}.0", x=expr)
    return call("*", as_expr(step), call(name, divided(expr, as_expr(step))))


def _as_zero_if_blank(atom: Expr, values: Array, rows: Array) -> Expr:
    """A missing amount often means none. A missing date does not mean the year 0."""
    if isinstance(atom, Column) and atom.name.part != "year" and not present(values[rows]).all():
        return template("coalesce(x, 0)", x=atom)
    return atom
