"""A small decision tree that says which piece of a formula, or which label, a row has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from math import floor, log10

import numpy as np

from unseen.expressions.arrays import Array, least_squares
from unseen.expressions.parsing import as_expr, template
from unseen.expressions.tree import Call, Column, Constant, Expr, Lookup, call, names_in
from unseen.learning.formulas.constants import divided
from unseen.learning.formulas.polynomials import Polynomial
from unseen.learning.formulas.screening import depends
from unseen.learning.formulas.targets import Sample
from unseen.model.rules.conditions import among
from unseen.model.rules.rulebook import FEW_VALUES
from unseen.tables.encoders.fields import Field, Kind

_MOST_DERIVED = 3  # the most thresholds in a tree that may compare several columns at once
_MOST_PAIRED = 10  # with more atoms than this, their pairs are not tried
_MOST_LEAVES, _MOST_LEAVES_WITH_DIRT = 24, 7
_FEWEST_IN_A_LEAF = 3
_LEAST_GAIN = 0.04  # a split must remove this share of the impurity, which noise does not
_MOST_CATEGORIES = 60
_MOST_SCREENED = 3  # how many pieces are screened for any dependence at all
# So many rows pick so many features, which are then tried on all rows.
_SCREENED, _PROMISING = 160, 6


@dataclass(frozen=True)
class FormulaBranches:
    formula: Expr
    rivals: tuple[Expr, ...] = ()
    """The formula with its thresholds as low as the examples allow, and with them as high."""
    has_threshold: bool = False


class Questions:
    """What a tree may ask of a row: is it of a category, or is a quantity below a threshold?"""

    def __init__(self, sample: Sample) -> None:
        self._sample, self._facts = sample, sample.facts

    @cached_property
    def _kinds(self) -> list[Field]:
        facts = self._facts
        parts = (field for field in facts.related(Kind.PART) if field.part in ("weekday", "month"))
        fields = dict.fromkeys([*facts.categories, *facts.likely_categories, *parts])
        # A whole cell says more than its layout does.
        layouts = {column.form for column in facts.encoder.columns if column.whole in fields}
        return [
            field
            for field in fields
            if facts.distinct(field) <= _MOST_CATEGORIES and field not in layouts
        ]

    def categories(self, excluded: frozenset[Field]) -> list[Array]:
        """The rows of each value of the fields that have few."""
        fields = (
            field for field in self._kinds if excluded.isdisjoint(field.bases) and not field.part
        )
        return [
            rows
            for field in sorted(fields, key=self._facts.distinct)
            if self._facts.distinct(field) <= FEW_VALUES
            for rows in self._sample.members(field)
        ]

    def kinds(self, excluded: frozenset[Field]) -> list[Field]:
        return [field for field in self._kinds if excluded.isdisjoint(field.bases)]

    def bear_on(
        self, wanted: Array, excluded: frozenset[Field], origin: Field | None = None
    ) -> bool:
        """Whether `wanted` depends on any atom, any category, or the calendar of its `origin`."""
        sample = self._sample
        parts = [field for field in self._facts.related(Kind.PART) if origin in field.sources]
        atoms = [*sample.atoms(excluded), *map(Column, [origin, *parts] if origin else [])]
        calendar = (
            rows for field in parts if field in self._kinds for rows in sample.members(field)
        )
        return depends(wanted, sample.ranked(atoms), [*self.categories(excluded), *calendar])

    def choosing(
        self, pieces: Sequence[Expr], fits: Array, rows: Array, excluded: frozenset[Field]
    ) -> Iterator[FormulaBranches]:
        """Formulas that choose among the pieces. `fits` says which pieces are right in each row."""
        kinds = self.kinds(excluded)
        places = np.flatnonzero(rows & fits.any(axis=1))
        dirt = self._facts.dirt_among(rows.sum()) - (rows.sum() - len(places))
        for kind in kinds:
            if found := self._by_category(kind, pieces, fits, places, dirt):
                yield FormulaBranches(found)
                return
        atoms = self._sample.atoms(excluded)
        moments = (
            field
            for field in self._facts.related(*Kind)
            if field.kind is Kind.DAY or field.part in ("hour", "day")
        )
        plain = [*atoms, *(Column(field) for field in moments if excluded.isdisjoint(field.bases))]
        # Among many atoms no pairs are tried, so some question must tell something by itself.
        if len(atoms) > _MOST_PAIRED:
            ranked, known = self._sample.ranked(plain), np.where(rows, 0, np.nan)
            members = [own for kind in kinds for own in self._sample.members(kind)]
            if not depends(known + fits.T[:_MOST_SCREENED], ranked, members):
                return
        varying = [piece for piece in pieces if names_in(piece) and not isinstance(piece, Lookup)]
        numbers = [
            piece
            for piece in varying
            if all(field.kind is Kind.NUMBER for field in names_in(piece))
        ]
        derived = [*self._pairs(atoms), *self._directions(atoms, fits, places), *numbers]
        dirts = sorted({0, max(dirt, 0)})
        grower = _Grower(self._sample, kinds, plain, derived, fits)
        if not grower.question(places):
            return
        # Questions on one column at a time may be enough.
        simple = _Grower(self._sample, kinds, plain, [], fits)
        for own in simple, grower:
            if tree := next(filter(None, (own.tree(places, dirt) for dirt in dirts)), None):
                formula, *rivals = (_written(tree, pieces, end) for end in (0, 1, 2))
                others = tuple(expr for expr in dict.fromkeys(rivals) if expr != formula)
                # With so many questions to choose from, a long tree can fit what it does not know.
                if own is simple or own.thresholds <= _MOST_DERIVED:
                    yield FormulaBranches(formula, others, bool(own.thresholds))

    def _by_category(
        self, kind: Field, pieces: Sequence[Expr], fits: Array, rows: Array, dirt: int
    ) -> Expr | None:
        seen = self._facts.counts(kind)[0]
        counts = self._sample.members(kind)[:, rows].astype(float) @ fits[rows]
        if len(rows) - counts.max(axis=1).sum() > dirt:
            return None
        best, shown = counts.argmax(axis=1), counts.max(axis=1) > 0
        parts = [
            part
            for at in dict.fromkeys(best[shown].tolist())
            for part in (among(kind, seen[shown & (best == at)]), pieces[at])
        ]
        return call("case", *parts) if len(parts) > 2 else None

    def _pairs(self, atoms: Sequence[Expr]) -> Iterator[Expr]:
        for one, other in combinations(atoms if len(atoms) <= _MOST_PAIRED else (), 2):
            yield from (call("-", one, other), call("+", one, other), divided(one, other))

    def _directions(self, atoms: Sequence[Expr], fits: Array, rows: Array) -> Iterator[Expr]:
        """Weighted sums of atoms, such as 2 * a - b, that may separate one piece from the rest."""
        values = self._sample.matrix(atoms)[rows]
        if len(atoms) < 2 or len(rows) < 5 * len(atoms) or fits.shape[1] > 4:
            return
        values = np.nan_to_num(values - np.nanmean(values, axis=0))
        found = least_squares(values, fits[rows].astype(float))
        for factors in found.T:
            weight = abs(factors) * values.std(axis=0)
            factors = np.where(weight > 0.1 * weight.max(), factors, 0)
            if np.count_nonzero(factors) > 1:
                for scale in (1, 2, 3):
                    whole = np.round(scale * factors / factors[weight.argmax()])
                    if np.count_nonzero(whole) > 1 and abs(whole).max() < 10:
                        terms = {
                            (at,): Fraction(int(number))
                            for at, number in enumerate(whole)
                            if number
                        }
                        yield Polynomial(dict(terms.items())).expr(atoms)


_Question = tuple[Expr, Expr, Expr]
"""A question in three forms: with its roundest threshold, its lowest and its highest."""


@dataclass(frozen=True)
class _Node:
    questions: _Question
    yes: "_Node | int"
    no: "_Node | int"


class _Grower:
    def __init__(
        self,
        sample: Sample,
        kinds: Sequence[Field],
        plain: Sequence[Expr],
        derived: Sequence[Expr],
        fits: Array,
    ) -> None:
        self._sample, self._kinds, self._fits = sample, kinds, fits
        self._features = list(dict.fromkeys([*plain, *derived]))
        self._values = sample.matrix(self._features).T
        # A question on one column wins against one on several that does no better.
        self._weights = np.where(np.arange(len(self._features)) < len(plain), 0.999, 0.9)
        self._shares = fits / np.maximum(fits.sum(axis=1, keepdims=True), 1)
        self._members = np.vstack([np.zeros((0, sample.count)), *map(sample.members, kinds)])
        self._starts = np.cumsum([0, *map(sample.facts.distinct, kinds)])
        self._questions: dict[bytes, _Question | None] = {}

    def tree(self, rows: Array, dirt: int) -> "_Node | int | None":
        self._dirt, self._leaves = dirt, _MOST_LEAVES_WITH_DIRT if dirt else _MOST_LEAVES
        self.thresholds = 0
        found = self._grown(rows)
        return None if isinstance(found, int) else found

    def _grown(self, rows: Array) -> "_Node | int | None":
        misses = len(rows) - self._fits[rows].sum(axis=0)
        # A few rows that fit no rule are dirt. Many in one leaf are a rule that was missed.
        if misses.min() <= min(self._dirt, len(rows) // 12):
            self._dirt, self._leaves = self._dirt - misses.min(), self._leaves - 1
            is_sound = self._leaves >= 0 and len(rows) >= _FEWEST_IN_A_LEAF
            return int(misses.argmin()) if is_sound else None
        questions = self.question(rows)
        if self._leaves < 2 or not questions:
            return None
        self.thresholds += not isinstance(questions[0], Lookup)
        answers = self._sample.values(questions[0])[rows] == 1
        if answers.all() or not answers.any():
            return None
        self._leaves -= 1  # reserve a leaf for the other branch
        yes = self._grown(rows[answers])
        self._leaves += 1
        no = None if yes is None else self._grown(rows[~answers])
        return None if yes is None or no is None else _Node(questions, yes, no)

    def question(self, rows: Array) -> _Question | None:
        """The question that lowers the Gini impurity most."""
        if (key := rows.tobytes()) not in self._questions:
            self._questions[key] = self._best_question(rows)
        return self._questions[key]

    def _best_question(self, rows: Array) -> _Question | None:
        shares = self._shares[rows]
        shares = shares[:, shares.any(axis=0)]
        total = shares.sum(axis=0)
        base = total @ total / len(rows)
        best = _LEAST_GAIN * ((shares**2).sum() - base)
        found: _Question | None = None
        if self._features:
            features = self._promising_features(rows, shares)
            gains, ranked = self._threshold_gains(features, rows, shares)
            feature, at = np.unravel_index(gains.argmax(), gains.shape)
            if gains[feature, at] > best:
                best, ends = gains[feature, at], ranked[feature, at : at + 2].tolist()
                found = _below(self._features[features[feature]], *ends)
        if not self._kinds:
            return found
        sums = self._members[:, rows] @ shares
        # No split of a category in two gains more than one branch for each value would, so that is
        # an upper bound.
        purities = (sums**2).sum(axis=1) / np.maximum(sums.sum(axis=1), 1e-9)
        bounds = np.add.reduceat(purities, self._starts[:-1]) - base
        for place in np.flatnonzero(bounds > best).tolist():
            own = sums[self._starts[place] : self._starts[place + 1]]
            seen = np.flatnonzero(own.any(axis=1))
            if bounds[place] <= best or len(seen) < 2:
                continue
            # The values are put in order by the share of each piece in turn.
            orders = seen[np.argsort(-own[seen].T / own[seen].sum(axis=1), axis=1, kind="stable")]
            gains = _gains(own[orders[:, :-1]].cumsum(axis=1), total)
            piece, at = np.unravel_index(gains.argmax(), gains.shape)
            if gains[piece, at] > best + 1e-9:
                kind, best = self._kinds[place], gains[piece, at]
                question = among(kind, self._sample.facts.counts(kind)[0][orders[piece, : at + 1]])
                found = question, question, question
        return found

    def _promising_features(self, rows: Array, shares: Array) -> Array:
        """A few rows of each piece are enough to tell which features deserve a look at all rows."""
        every = np.arange(len(self._features))
        if len(every) <= _PROMISING or len(rows) <= _SCREENED:
            return every
        pieces = shares.argmax(axis=1)
        strides = 1 + np.bincount(pieces) * shares.shape[1] // _SCREENED
        order = np.argsort(pieces, kind="stable")
        some = order[np.arange(len(rows)) % strides[pieces[order]] == 0]
        gains = self._threshold_gains(every, rows[some], shares[some])[0].max(axis=1)
        return np.sort(np.argsort(-gains, kind="stable")[:_PROMISING])

    def _threshold_gains(self, features: Array, rows: Array, shares: Array) -> tuple[Array, Array]:
        """For each feature, the gain of a threshold after each value, and the sorted values."""
        values = self._values[np.ix_(features, rows)]
        order = np.argsort(values, axis=1)
        ranked = np.take_along_axis(values, order, axis=1)
        gains = _gains(shares[order[:, :-1]].cumsum(axis=1), shares.sum(axis=0))
        is_gap = ranked[:, 1:] > ranked[:, :-1]
        return np.where(is_gap, gains, 0) * self._weights[features, None], ranked


def _gains(sums: Array, total: Array) -> Array:
    """By how much splits lower the Gini impurity. `sums` has each piece's share of one side."""
    counts, count = sums @ np.ones(len(total)), total.sum()
    ours, theirs = (np.einsum("...p,...p->...", side, side) for side in (sums, total - sums))
    return ours / counts + theirs / np.maximum(count - counts, 1e-9) - total @ total / count


def _below(feature: Expr, low: float, high: float) -> _Question:
    """The threshold is the roundest number from the last value on one side to the first beyond."""
    threshold, power = 0.0, floor(log10(max(abs(low), abs(high)))) + 1
    while not low <= threshold <= high:
        power -= 1
        near = (round(end, -power) for end in ((low + high) / 2, low, high))
        threshold = next((candidate for candidate in near if low <= candidate <= high), np.nan)
    sign, sides = "<=" if threshold == low else "<", (feature, as_expr(threshold))
    if not threshold and isinstance(feature, Call) and feature.name == "-":
        sides = feature.arguments[0], feature.arguments[1]
    ends = template("x <= t", x=feature, t=low), template("x < t", x=feature, t=high)
    return call(sign, *sides), *ends


def _written(tree: _Node | int, pieces: Sequence[Expr], version: int) -> Expr:
    if isinstance(tree, int):
        return pieces[tree]
    yes, no = (_written(side, pieces, version) for side in (tree.yes, tree.no))
    rest = no.arguments if isinstance(no, Call) and no.name == "case" else (no,)
    return call("case", tree.questions[version], yes, *(() if no == Constant(None) else rest))
