"""Whether other fields all but fix one, by a formula that is not known.

A correlation has a floor of noise, and a formula has none: its error keeps falling with more rows.
"""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np

from unseen.expressions.arrays import Array, least_squares
from unseen.kernels import Growth
from unseen.learning.facts import DIRT
from unseen.learning.formulas.polynomials import prices_of, products, terms_of
from unseen.learning.formulas.screening import most_predictive
from unseen.learning.formulas.selection import select
from unseen.model.trees import TreeTarget, grown

FEWEST_ROWS, _FEWEST_FOR_TREES = 60, 200
# The share of rows that is held out for testing, and the fewest test rows that a verdict needs.
_TESTED, _FEWEST_TESTED = 0.25, 15
# A polynomial's error, as a share of the field's spread, up to which the field is tied, and up to
# which it is reported as a near tie.
_SMOOTH_ERROR, _CLOSE_ERROR = 0.03, 0.15
_SMOOTH_ROWS, _SMOOTH_STEPS, _SMOOTH_ATOMS = 250, 20, 8
# A field must spread over this many steps, or an error of one step would be large.
_FEWEST_STEPS = 3
# The share of the error that trees must remove: to go on testing, to tie a number, and to tie a
# label.
_PROMISING, _ACCURATE, _ACCURATE_LABEL = 0.4, 0.9, 0.7
_CLOSE = 0.96  # if trees remove this share of the error, a noisy prediction is a near tie
_FEWER, _FALL = 8, 1.9  # with 8 times the rows, a formula's error must fall 1.9 times
_SUBSETS = 4  # the error with fewer rows is a mean over so many subsets, since one may be lucky
_NEEDED = 1.2  # an input is needed if the error grows this many times without it
_MOST_INPUTS = 7
_CLUSTERED = 0.3  # if one input alone leaves less of the error, the classes are mere clusters
_LENIENT = 0.85  # the demands above are eased by this factor until needless inputs are removed
# How many trees, and how each is grown. Few are enough to screen. A verdict takes so many that
# their own randomness does not decide it.
_ROUGH, _FINE, _STEADY = (3, Growth(8, 8)), (5, Growth(8, 2)), (32, Growth(8, 2))


class Dependence(NamedTuple):
    inputs: list[int]
    is_formula: bool
    """If not, the inputs predict the field closely, and what is left looks like noise."""


def by_polynomial(wanted: Array, step: float, atoms: Array) -> Dependence | None:
    """Whether a polynomial in the atoms, or in their logarithms, is nearly right.

    It may be off by a `step` of the field, as it is where parts of a formula are rounded.
    """
    places = most_predictive(wanted, atoms, _SMOOTH_ATOMS)
    atoms, spread = atoms[:, places], np.quantile(abs(wanted - np.median(wanted)), 0.9)
    if spread < _FEWEST_STEPS * step or not spread or not places:
        return None
    fits = [_PolynomialFit(wanted, atoms, in_logs=False)]
    if (wanted > 0).all():
        fits.append(_PolynomialFit(wanted, atoms, in_logs=True))
    fit = min(fits, key=lambda fit: fit.error(fit.inputs))
    inputs, least = fit.inputs, fit.error(fit.inputs)
    is_formula = least <= max(_SMOOTH_ERROR * spread, step)
    if not is_formula and least <= _PROMISING * spread and len(wanted) >= _FEWEST_FOR_TREES:
        # Trees could not halve an error that was noise.
        corrected = min(fit.error_with_trees(_FINE) for fit in fits)
        if corrected < least:
            corrected = min(fit.error_with_trees(_STEADY) for fit in fits)
        is_formula = 2 * corrected <= min(_CLOSE_ERROR * spread, least)
    if not is_formula and least > _CLOSE_ERROR * spread:
        return None
    margin = _NEEDED + 20 / fit.tested  # few test rows make the error itself uncertain
    for atom in sorted(inputs):
        if fit.error(inputs - {atom}) <= margin * least + 1e-9 * spread:
            inputs = inputs - {atom}
    return Dependence(sorted(places[at] for at in inputs), is_formula) if inputs else None


class _PolynomialFit:
    """A cubic polynomial that is fitted to the first rows and tested on the others."""

    def __init__(self, wanted: Array, atoms: Array, in_logs: bool) -> None:
        self._wanted, self._in_logs = wanted, in_logs
        self._values = values = np.log(wanted) if in_logs else wanted
        atoms = np.where((atoms > 0).all(axis=0), np.log(atoms), atoms) if in_logs else atoms
        atoms = (atoms - atoms.mean(axis=0)) / np.maximum(atoms.std(axis=0), 1e-300)
        terms, count = terms_of(atoms.shape[1], 3), min(len(wanted) * 3 // 4, _SMOOTH_ROWS)
        errors = np.full((1, 1, count), 1e-9 * abs(values).max())
        columns, fitted = products(atoms[None, :count], terms), values[None, None, :count]
        found = select(columns, fitted, errors, prices_of(terms), _SMOOTH_STEPS)
        chosen, outliers = found.split(0, 0, len(terms))
        self._atoms = atoms
        self._terms = [terms[at] for at in chosen]
        self._rows = np.delete(np.arange(count), outliers)
        self._columns = products(atoms, [*self._terms, ()])
        self.inputs = {atom for term in self._terms for atom in term}
        self.tested = len(wanted) - count

    def error(self, inputs: set[int]) -> float:
        """The 90th percentile of the test error, using only the terms made of these atoms."""
        return self._missed_by(self._predicted(inputs)[-self.tested :])

    def error_with_trees(self, size: tuple[int, Growth]) -> float:
        """The test error after trees have corrected the fit, as they can for a threshold."""
        guess, known = self._predicted(self.inputs), int(len(self._values) * (1 - _TESTED))
        left = TreeTarget(self._values - guess, np.zeros(len(guess), int))
        corrections, _ = _predictions(self._atoms, left, known, np.ones(len(self._atoms.T)), size)
        return self._missed_by(guess[known:] + corrections[:, 0])

    def _predicted(self, inputs: set[int]) -> Array:
        columns = self._columns[:, [inputs >= {*term} for term in [*self._terms, ()]]]
        factors = least_squares(columns[self._rows], self._values[self._rows])
        return columns @ factors

    def _missed_by(self, guess: Array) -> float:
        """The 90th percentile of the error of `guess`, which predicts the last rows."""
        guess = np.exp(guess.clip(-700, 700)) if self._in_logs else guess
        return float(np.quantile(abs(guess - self._wanted[-len(guess) :]), 0.9))


class TreeTest:
    """Tests whether trees predict a field as well as they would if it followed a formula.

    `features` has one column for each feature, and `owners` says which input each is made of.
    """

    def __init__(
        self,
        wanted: Array,
        is_label: bool,
        features: Array,
        owners: Sequence[int],
        amounts: Sequence[int],
    ) -> None:
        """`amounts` are the places of the features whose differences and ratios may matter."""
        self._is_label, self._known = is_label, int(len(wanted) * (1 - _TESTED))
        self._values, self._classes = self._target = TreeTarget.of(wanted, is_label)
        self._features, self._owners, self._amounts = features, np.array(owners), amounts
        self._size = _FINE

    def dependence(self) -> Dependence | None:
        if self._known < _FEWEST_FOR_TREES * (1 - _TESTED) or not (plain := self._plain_error()):
            return None
        odds = np.ones(len(self._owners))
        # The second forest tries the features that the first found useful.
        for needed in _PROMISING / 2, _PROMISING:
            error, importance = self._error(self._features, np.arange(self._known), odds, _ROUGH)
            odds = importance + 0.1 / len(odds)
            if 1 - error / plain < needed:
                return None
        weights = np.bincount(self._owners, importance)
        # Where one input explains nearly all, the others are measured against what it leaves.
        lightest = min(0.01, 0.1 * (weights.sum() - weights.max()))
        inputs = [int(at) for at in np.argsort(-weights)[:_MOST_INPUTS] if weights[at] > lightest]
        least = self._error_with(inputs)
        is_close = 1 - least / plain >= (_ACCURATE if self._is_label else _CLOSE)
        if not is_close and not self._is_formula(inputs, least, plain, _LENIENT):
            return None
        self._size = _STEADY
        least = self._error_with(inputs)
        for dropped in reversed(inputs[1:]):
            fewer = [other for other in inputs if other != dropped]
            if (error := self._error_with(fewer)) <= self._squared(_NEEDED) * least + 0.002 * plain:
                inputs, least = fewer, min(least, error)
        # Classes that one column mostly tells apart are clusters, which their ranges keep.
        alone = (
            self._error_with([source]) for source in inputs if self._is_label and len(inputs) > 1
        )
        if any(error < _CLUSTERED * plain for error in alone):
            return None
        is_formula = self._is_formula(inputs, least, plain)
        return Dependence(inputs, is_formula) if is_formula or is_close else None

    def _is_formula(
        self, inputs: Sequence[int], error: float, plain: float, ease: float = 1
    ) -> bool:
        if 1 - error / plain < ease * (_ACCURATE_LABEL if self._is_label else _ACCURATE):
            return False
        if self._is_label:  # a count of few mistakes is uncertain, and a needless tie is the safer
            error -= (error / (len(self._values) - self._known)) ** 0.5
        return self._error_with(inputs, _FEWER) >= self._squared(ease * _FALL) * error

    def _squared(self, ratio: float) -> float:
        """The error of a number is a mean square, and that of a label a share."""
        return ratio if self._is_label else ratio**2

    def _plain_error(self) -> float:
        known = self._known
        if self._is_label:
            wrong = self._classes[known:] != np.bincount(self._classes[:known]).argmax()
            return float(wrong.mean()) if wrong.sum() >= _FEWEST_TESTED else 0.0
        return _trimmed((self._values[known:] - self._values[:known].mean()) ** 2)

    def _error_with(self, inputs: Sequence[int], fewer: int = 1) -> float:
        places = np.flatnonzero(np.isin(self._owners, inputs)).tolist()
        columns = [self._features[:, at] for at in places]
        scaled = [self._features[:, at] for at in places if at in self._amounts]
        odds = [1.0] * len(columns)
        for one, other in combinations(scaled, 2):
            first, second = (own / (own.std() or 1) for own in (one, other))
            columns += first - second, first + second, np.nan_to_num(one / other)
        odds += [len(places) / max(len(columns) - len(places), 1)] * (len(columns) - len(places))
        features, subsets = np.column_stack(columns), np.array_split(np.arange(self._known), fewer)
        return fmean(
            self._error(features, rows, np.array(odds), self._size)[0]
            for rows in subsets[:_SUBSETS]
        )

    def _error(
        self, features: Array, known: Array, odds: Array, size: tuple[int, Growth]
    ) -> tuple[float, Array]:
        predictions, importance = _predictions(
            features, self._target, self._known, odds, size, known
        )
        if self._is_label:
            wrong = predictions.argmax(axis=1) != self._classes[self._known :]
            return float(wrong.mean()), importance
        return _trimmed((predictions[:, 0] - self._values[self._known :]) ** 2), importance


def is_function(wanted: Array, inputs: Array) -> bool | None:
    """Whether rows with equal inputs also have equal `wanted` values.

    None if too few rows share their inputs, or if the result is unclear.
    """
    order = np.lexsort(inputs.T)
    is_pair = (inputs[order[1:]] == inputs[order[:-1]]).all(axis=1)
    # Skip rows that have the commonest value, such as 0, since those agree in any case.
    values, counts = np.unique(wanted, return_counts=True)
    is_pair &= wanted[order[1:]] != values[counts.argmax()]
    agreeing = np.diff(wanted[order])[is_pair] == 0
    if len(agreeing) < _FEWEST_TESTED or _PROMISING < agreeing.mean() < _CLOSE:
        return None
    return bool(agreeing.mean() >= _CLOSE)


def _predictions(
    features: Array,
    target: TreeTarget,
    first_tested: int,
    odds: Array,
    size: tuple[int, Growth],
    known: Array | None = None,
) -> tuple[Array, Array]:
    """Train on the first rows, or those `known`, and predict the last. Also gives importances."""
    (trees, growth), tested = size, np.arange(first_tested, len(features))
    samples = np.tile(np.arange(first_tested) if known is None else known, (trees, 1))
    forest = grown(features, target, samples, odds, growth)
    leaves = forest.leaves(
        list(features.T), np.tile(tested, trees), np.arange(trees).repeat(len(tested))
    )
    means = forest.means[leaves].reshape(trees, len(tested), -1).mean(axis=0)
    return means, forest.importance(features.shape[1])


def _trimmed(squares: Array) -> float:
    """The mean without the worst few, which may be dirt."""
    return float(np.sort(squares)[: int((1 - DIRT) * len(squares))].mean())
