"""Sums of products of atoms: fitted to rows, given short constants, and written as SQL."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.tree import Constant, Expr, call
from unseen.learning.formulas.constants import multiplied, simplest, times

Monomial = tuple[int, ...]
"""The places of the atoms that it multiplies. The empty term is the constant 1."""

# How far a factor may be from its estimate: so many standard errors, plus this share of the error
# of rounding.
_STANDARD_ERRORS, _BIAS = 4.5, 0.4


@dataclass(frozen=True)
class Polynomial:
    factors: dict[Monomial, Fraction]

    def values(self, atoms: Array) -> Array:
        """`atoms` has a column for each."""
        factors = np.array(list(self.factors.values()), float)
        return products(atoms, list(self.factors)) @ factors

    def expr(self, atoms: Sequence[Expr]) -> Expr:
        parts = sorted(self._parts(atoms), key=lambda part: part[0] < 0) or [(1, Constant(0))]
        [(sign, total), *others] = parts
        total = call("negative of", total) if sign < 0 else total
        for sign, part in others:
            total = call("+" if sign > 0 else "-", total, part)
        return total

    def _parts(self, atoms: Sequence[Expr]) -> list[tuple[int, Expr]]:
        """The addends, each with its sign. An atom that several terms share is factored out."""
        factors = {term: factor for term, factor in self.factors.items() if factor}
        counts = Counter(atom for term in factors for atom in dict.fromkeys(term))
        if max(counts.values(), default=0) < 2:
            ordered = sorted(factors, key=lambda term: (not term, -len(term), term))
            if len(ordered) == 2 and factors.get(()) == 1:  # as in 1 + rate
                ordered.reverse()
            return [
                (1 if factors[term] > 0 else -1, times(abs(factors[term]), _product(term, atoms)))
                for term in ordered
            ]
        [(shared, _)] = counts.most_common(1)
        inner = {_without(term, shared): own for term, own in factors.items() if shared in term}
        sign = 1 if max(inner.values()) > 0 else -1
        within = Polynomial({term: sign * factor for term, factor in inner.items()}).expr(atoms)
        rest = Polynomial({term: own for term, own in factors.items() if shared not in term})
        return [(sign, multiplied(atoms[shared], within)), *rest._parts(atoms)]


@lru_cache(maxsize=64)
def terms_of(count: int, degree: int) -> list[Monomial]:
    """Each atom is at most squared, or else cubed alone."""
    return [
        term
        for size in range(1, degree + 1)
        for term in combinations_with_replacement(range(count), size)
        if max(Counter(term).values()) <= 2 or size == 3
    ]


def products(atoms: Array, terms: Sequence[Monomial]) -> Array:
    """The last axis of `atoms` has one place for each, and that of the result one for each term."""
    padded = np.concatenate([atoms, np.ones((*atoms.shape[:-1], 1))], axis=-1)
    degree = max(map(len, terms), default=0)
    places = np.array([(*term, *[-1] * (degree - len(term))) for term in terms], int).T
    values = np.ones((*atoms.shape[:-1], len(terms)))
    if degree:
        for own in places:
            values *= padded.take(own, axis=-1)
    return values


def prices_of(terms: Sequence[Monomial]) -> Array:
    return np.array([1.06 ** len(term) for term in terms])


class Fit:
    """Least squares on the rows that fit, starting from some that are known to."""

    def __init__(self, columns: Array, wanted: Array, errors: Array, rows: Array) -> None:
        self._columns, self._wanted = columns / errors[:, None], wanted / errors
        usable = np.isfinite(self._columns).all(axis=1) & np.isfinite(self._wanted)
        self.rows, self.kept = rows & usable, list(range(columns.shape[1]))
        for _ in range(4):
            if self.rows.sum() <= len(self.kept):
                self.rows[:] = False
                return
            self._drop_insignificant_columns()
            factors, _, spread = self._solved(self.kept, self._wanted)
            misses = abs(self._wanted - self._columns[:, self.kept] @ factors)
            rows = usable & (misses <= min(5 * spread + 1e-3, 4))
            if (rows == self.rows).all():
                break
            self.rows = rows

    def factors(self) -> dict[int, Fraction]:
        """The factors by column, as short constants.

        The best-determined one is rounded first, and the others are then fitted again.
        """
        found, free, wanted = dict[int, Fraction](), list(self.kept), self._wanted
        while free and self.rows.sum() > len(free):
            factors, margins, _ = self._solved(free, wanted)
            at = int(np.argmax(abs(factors) / margins))
            factor = simplest(factors[at] - margins[at], factors[at] + margins[at])
            found[column := free.pop(at)] = factor
            wanted = wanted - float(factor) * self._columns[:, column]
        return found

    def _drop_insignificant_columns(self) -> None:
        while len(self.kept) > 1:
            factors, margins, _ = self._solved(self.kept, self._wanted)
            if (sureness := abs(factors) / margins).min() > 1:
                return
            del self.kept[int(sureness.argmin())]

    def _solved(self, places: Sequence[int], wanted: Array) -> tuple[Array, Array, float]:
        """The factors, how far each may be off, and the spread of what is left."""
        columns, wanted = self._columns[self.rows][:, places], wanted[self.rows]
        scales = np.maximum(np.linalg.norm(columns, axis=0), 1e-300)
        left, sizes, right = np.linalg.svd(columns / scales, full_matrices=False)
        inverse = right.T / np.maximum(sizes, 1e-13) / scales[:, None]
        factors = inverse @ (wanted @ left)
        spread = np.sqrt(
            ((wanted - columns @ factors) ** 2).sum() / max(len(wanted) - len(places), 1)
        )
        noise = max(
            float(spread), 1e-14 * float(abs(wanted).max(initial=0)) * len(wanted) ** 0.5, 1e-9
        )
        # Rounding is no random noise: where halves are common, it pulls every factor one way.
        bias = _BIAS * min(noise, 1) * len(wanted) ** 0.5 / scales
        return factors, _STANDARD_ERRORS * noise * np.linalg.norm(inverse, axis=1) + bias, noise


def _product(term: Monomial, atoms: Sequence[Expr]) -> Expr | None:
    product = None
    for place, count in Counter(term).items():
        factor = atoms[place] if count == 1 else call("pow", atoms[place], Constant(count))
        product = factor if product is None else call("*", product, factor)
    return product


def cancelled(
    above: Sequence[Monomial], below: Sequence[Monomial]
) -> tuple[list[Monomial], list[Monomial]]:
    """Without the atoms that every term has."""
    for atom in below[0]:
        if all(atom in term for term in [*above, *below]):
            above, below = ([_without(term, atom) for term in own] for own in (above, below))
    return list(above), list(below)


def _without(term: Monomial, atom: int) -> Monomial:
    at = term.index(atom)
    return term[:at] + term[at + 1 :]
