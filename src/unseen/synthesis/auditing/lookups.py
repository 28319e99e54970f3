"""Regions that the real rows define by what they list: values, formats and pairs of values."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.tree import Expr, call
from unseen.model.audit_finding import Form
from unseen.synthesis.auditing.columns import ComparedColumn, Label
from unseen.synthesis.auditing.comparison import BY_A_PART, Comparison, Region
from unseen.synthesis.auditing.significance import DIRT

_MOST_LISTED, _MOST_CASES = 50, 300  # values in a list, and keys in a look-up that SQL states
_MOST_PAIRED, _MOST_KEYS = 40, 120
_FEWEST_REPEATS = 10


def regions(comparison: Comparison) -> Iterator[Region]:
    for column in comparison.columns:
        yield from _unlisted(comparison, column)
    yield from _unseen_pairs(comparison)
    labels = comparison.labels
    codes = np.array([label.codes for label in labels], np.int16)
    codes += np.array([not label.is_part for label in labels])[:, None]  # a blank is a value too
    codes[[comparison.by_name[label.column].goes_on for label in labels]] = -1
    keys = [own for own in labels if own.is_part or not comparison.by_name[own.column].is_measure]
    for key in sorted(keys, key=lambda own: own.is_part)[:_MOST_KEYS]:
        yield from _disagreeing(comparison, key, codes)


def _unseen(comparison: Comparison, codes: Array, scope: Array) -> Array:
    """The rows whose code no real row has but for themselves."""
    counts = np.bincount(codes[scope & comparison.is_real], minlength=codes.max() + 1)
    return scope & (counts.take(codes, mode="clip") == comparison.is_real)


def _unlisted(comparison: Comparison, column: ComparedColumn) -> Iterator[Region]:
    names, whole, scope = (column.name,), column.whole, ~column.is_null
    if not scope.any():
        return
    # Ids may be new however few the real ones are, so only their shapes are tested.
    is_key = column.is_text and any(char.isdigit() for char in str(whole.values[0]))
    if 0 < column.distinct <= _MOST_LISTED and not (column.is_measure or column.goes_on or is_key):
        known = scope & column.is_within_range
        listed = call("in", whole.expr, *map(whole.constant, whole.values[: column.distinct]))
        inside = _unseen(comparison, whole.codes, known)
        yield from comparison.if_suspect(
            Region(Form.CONDITION, names, inside, known, lambda: listed)
        )
    inside = _unseen(comparison, column.shape.codes, scope)
    yield from comparison.if_suspect(Region(Form.FORMAT, names, inside, scope))


def _unseen_pairs(comparison: Comparison) -> Iterator[Region]:
    few = [
        column
        for column in comparison.columns
        if 2 < column.distinct <= _MOST_CASES and not column.is_measure
    ]
    few.sort(key=lambda column: not column.is_text)
    known = {own: (own.whole.codes >= 0) & (own.whole.codes < own.distinct) for own in few}
    for one, other in combinations(few[:_MOST_PAIRED], 2):
        if (scope := known[one] & known[other]).any():
            codes = (one.whole.codes * other.distinct + other.whole.codes) * scope
            inside = _unseen(comparison, codes, scope)
            yield from comparison.if_suspect(
                Region(Form.COMBINATION, (one.name, other.name), inside, scope)
            )


def _disagreeing(comparison: Comparison, key: Label, codes: Array) -> Iterator[Region]:
    """Each row is compared with one that has its key."""
    partners = _partners(comparison, key)
    scope = partners >= 0
    among_real, among_other = comparison.counts(scope)
    if among_real < _FEWEST_REPEATS or key.codes[scope & comparison.is_real].max() < 1:
        return
    theirs = codes[:, partners]
    scopes = scope & (codes >= 0) & (theirs >= 0)
    differing = scopes & (codes != theirs)
    (real, other), (among_real, among_other) = map(comparison.counts, (differing, scopes))
    # One dirty row disagrees with its partner, and the row whose partner it is with it.
    for [at] in comparison.suspects(real, among_real, other, among_other, 2 * DIRT):
        if (result := comparison.labels[at]).column != key.column:
            condition = partial(_case, comparison, key, result)
            columns = key.column, result.column
            weight = BY_A_PART if result.is_part else 1
            yield Region(Form.LOOKUP, columns, differing[at], scopes[at], condition, weight)


def _partners(comparison: Comparison, key: Label) -> Array:
    """Another real row with the same key. A new key has only the other rows that share it."""
    codes, rng = key.codes, np.random.Generator(np.random.PCG64(0))
    if not comparison.is_family_key(key.column):
        codes = np.where(comparison.once_a_family(codes >= 0, [key.column]), codes, -1)
    order = np.lexsort((rng.random(len(codes)), ~comparison.is_real, codes))
    ordered = codes[order]
    starts, ends = ordered.searchsorted(ordered), ordered.searchsorted(ordered, "right")
    reals = np.r_[0, comparison.is_real[order].cumsum()]
    among = reals[ends] - reals[starts]
    among = among if key.is_part else np.where(among, among, ends - starts)
    own = np.arange(len(codes))
    places = starts + (own - starts + 1) % np.maximum(among, 1)
    partners = np.empty(len(codes), int)
    partners[order] = np.where((ordered >= 0) & (among > 0) & (places != own), order[places], -1)
    return partners


def _case(comparison: Comparison, key: Label, result: Label) -> Expr | None:
    """The commonest real result for each key. Amounts and dates are left untold."""
    rows = comparison.is_real & (key.codes >= 0) & (result.codes >= 0)
    pairs, counts = np.unique([key.codes[rows], result.codes[rows]], axis=1, return_counts=True)
    table = dict(pairs.T[np.argsort(counts, kind="stable")].tolist())
    if len(table) > _MOST_CASES or (
        comparison.by_name[result.column].is_measure and not result.is_part
    ):
        return None
    cases = (
        label.constant(label.values[code])
        for pair in sorted(table.items())
        for label, code in zip((key, result), pair, strict=True)
    )
    return call("=", result.expr, call("case of", key.expr, *cases))
