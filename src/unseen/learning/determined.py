"""Whether other fields all but fix one, by a formula that is not known.

A correlation has a floor of noise, and a formula has none: its error keeps falling with more rows.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from unseen.expressions.arrays import Array
from unseen.learning.formulas.polynomials import prices_of, products, terms_of
from unseen.learning.formulas.screening import most_telling
from unseen.learning.formulas.selection import select
from unseen.trees import Growth, Target, grown

FEWEST_ROWS, _FEWEST_FOR_TREES = 60, 200
_TESTED, _FEWEST_TESTED = 0.25, 15  # of the rows, and rows beside those of the commonest class
_SMOOTH_ERROR = 0.03  # of the field's spread
_SMOOTH_ROWS, _SMOOTH_STEPS, _SMOOTH_ATOMS = 250, 20, 8
_PROMISING, _ACCURATE, _ACCURATE_LABEL = 0.4, 0.9, 0.7  # shares of the error that trees save
_FEWER, _FALL = 8, 1.9  # with so many times the rows, the error must fall so many times
_NEEDED = 1.2  # how many times the error grows without a true input
_MOST_INPUTS = 7
_CLUSTERED = 0.3  # of the error, which one input alone leaves
_LENIENT = 0.85  # of those demands, before the idle inputs are gone
_ROUGH, _FINE = (3, Growth(8, 8)), (5, Growth(8, 2))  # each with its count of trees


def smooth_inputs(wanted: Array, atoms: Array) -> list[int]:
    """The places of the atoms, if a polynomial in them or in their logarithms is nearly right."""
    places = most_telling(wanted, atoms, _SMOOTH_ATOMS)
    atoms, terms = atoms[:, places], terms_of(len(places), 3)
    spread = np.quantile(abs(wanted - np.median(wanted)), 0.9)
    if not spread or not places:
        return []
    is_positive, fitted = (atoms > 0).all(axis=0), min(len(wanted) * 3 // 4, _SMOOTH_ROWS)
    logs = np.where(is_positive, np.log(np.where(is_positive, atoms, 1)), atoms)
    ways = [(wanted, atoms)] + ([(np.log(wanted), logs)] if (wanted > 0).all() else [])
    found = []
    for values, own in ways:
        columns = products((own - own.mean(axis=0)) / np.maximum(own.std(axis=0), 1e-300), terms)
        errors = np.full((1, 1, fitted), 1e-9 * abs(values).max())
        chosen, outliers = select(
            columns[None, :fitted],
            values[None, None, :fitted],
            errors,
            prices_of(terms),
            _SMOOTH_STEPS,
        ).split(0, 0, len(terms))
        rows = np.delete(np.arange(fitted), outliers)

        def error(
            inputs: set[int],
            values: Array = values,
            columns: Array = columns,
            chosen: list[int] = chosen,
            rows: Array = rows,
        ) -> float:
            kept = columns[:, [at for at in chosen if inputs >= {*terms[at]}]]
            kept = np.column_stack([kept, np.ones(len(values))])
            guess = kept[fitted:] @ np.linalg.lstsq(kept[rows], values[rows], rcond=None)[0]
            guess = guess if values is wanted else np.exp(guess.clip(-700, 700))
            return float(np.quantile(abs(guess - wanted[fitted:]), 0.9))

        inputs = {atom for at in chosen for atom in terms[at]}
        if (least := error(inputs)) <= _SMOOTH_ERROR * spread:
            for atom in sorted(inputs):  # few test rows make the error itself uncertain
                if (
                    error(inputs - {atom})
                    <= (_NEEDED + 20 / (len(wanted) - fitted)) * least + 1e-9 * spread
                ):
                    inputs.remove(atom)
            found.append((least, sorted(places[at] for at in inputs)))
    return min(found)[1] if found else []


class TreeTest:
    """`features` has a column for each, and `owners` the input that each is made of."""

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
        self._values, self._classes = self._target = Target.of(wanted, is_label)
        self._features, self._owners, self._amounts = features, np.array(owners), amounts

    def inputs(self) -> list[int]:
        if self._known < _FEWEST_FOR_TREES * (1 - _TESTED) or not (plain := self._plain_error()):
            return []
        odds = np.ones(len(self._owners))
        # The second forest tries the features that the first found useful.
        for needed in _PROMISING / 2, _PROMISING:
            error, importance = self._error(self._features, self._known, odds, _ROUGH)
            odds = importance + 0.1 / len(odds)
            if 1 - error / plain < needed:
                return []
        weights = np.bincount(self._owners, importance)
        inputs = [int(at) for at in np.argsort(-weights)[:_MOST_INPUTS] if weights[at] > 0.01]
        least = self._error_with(inputs)
        if not self._is_formula(inputs, least, plain, _LENIENT):
            return []
        for one in reversed(inputs[1:]):
            fewer = [other for other in inputs if other != one]
            if (error := self._error_with(fewer)) <= self._squared(_NEEDED) * least + 0.002 * plain:
                inputs, least = fewer, min(least, error)
        # Classes that one column mostly tells apart are clusters, which their ranges keep.
        alone = (self._error_with([one]) for one in inputs if self._is_label and inputs[1:])
        if not self._is_formula(inputs, least, plain) or any(
            one < _CLUSTERED * plain for one in alone
        ):
            return []
        return inputs

    def _is_formula(
        self, inputs: Sequence[int], error: float, plain: float, ease: float = 1
    ) -> bool:
        if 1 - error / plain < ease * (_ACCURATE_LABEL if self._is_label else _ACCURATE):
            return False
        return self._error_with(inputs, _FEWER) >= self._squared(ease * _FALL) * error

    def _squared(self, ratio: float) -> float:
        """The error of a number is a mean square, and that of a label a share."""
        return ratio if self._is_label else ratio**2

    def _plain_error(self) -> float:
        known = self._known
        if self._is_label:
            wrong = self._classes[known:] != np.bincount(self._classes[:known]).argmax()
            return float(wrong.mean()) * (wrong.sum() >= _FEWEST_TESTED)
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
        return self._error(np.column_stack(columns), self._known // fewer, np.array(odds), _FINE)[0]

    def _error(
        self, features: Array, known: int, odds: Array, size: tuple[int, Growth]
    ) -> tuple[float, Array]:
        (trees, growth), tested = size, np.arange(self._known, len(features))
        forest = grown(features, self._target, np.tile(np.arange(known), (trees, 1)), odds, growth)
        leaves = forest.leaves(
            features, np.tile(tested, trees), np.arange(trees).repeat(len(tested))
        )
        predictions = forest.means[leaves].reshape(trees, len(tested), -1).mean(axis=0)
        importance = forest.importance(features.shape[1])
        if self._is_label:
            return float((predictions.argmax(axis=1) != self._classes[tested]).mean()), importance
        return _trimmed((predictions[:, 0] - self._values[tested]) ** 2), importance


def _trimmed(squares: Array) -> float:
    """The mean without the worst few, which may be dirt."""
    return float(np.sort(squares)[: int(0.985 * len(squares))].mean())
