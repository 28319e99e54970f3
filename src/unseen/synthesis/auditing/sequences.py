"""Regions across rows: a key that repeats, and a total that falls within its key."""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.model.audit_finding import FEWEST_EXAMPLES, Form
from unseen.synthesis.auditing.columns import ComparedColumn, Quantity, Unit
from unseen.synthesis.auditing.comparison import Comparison, Region
from unseen.synthesis.auditing.significance import DIRT

_MOST_DATES, _MOST_KEYS = 3, 12
_MOVING = 0.2  # of the real steps, which must be more than 0
_SHORTEST_ID = 10_000  # smaller numbers may be counts, which are unique only by chance


def regions(comparison: Comparison) -> Iterator[Region]:
    columns = comparison.columns
    keys = [own for own in columns if not (own.is_measure or own.is_unique) and own.distinct > 1]
    keys = sorted(keys, key=lambda own: not own.is_text)[:_MOST_KEYS]
    dates = [own for own in comparison.quantities if own.unit is Unit.DATE][:_MOST_DATES]
    for column in (own for own in columns if own.is_unique and _may_be_id(comparison, own)):
        yield from _repeating(comparison, column)
    for key, date in product(keys, dates):
        if _would_repeat(comparison, key, dated := comparison.by_name[date.columns[0]]):
            yield from _repeating(comparison, key, dated)
        yield from _falling(comparison, key, date)


def _may_be_id(comparison: Comparison, column: ComparedColumn) -> bool:
    if not column.quantity or column.is_measure:
        texts = column.whole.values[: column.distinct]
        return column.is_text and all(re.search(r"[\d@]", str(text)) for text in texts)
    real = column.quantity.values[: comparison.real_count]
    low, high = np.nanmin(real), np.nanmax(real)
    return bool(high - low < 4 * column.distinct or _SHORTEST_ID <= low > high / 10)


def _would_repeat(comparison: Comparison, *key: ComparedColumn) -> bool:
    """Whether many real rows would share the pair if its columns were independent."""
    counts = (np.bincount(own.whole.codes[: comparison.real_count] + 1)[1:] for own in key)
    pairs = [float(own @ (own - 1)) for own in counts]
    return pairs[0] * pairs[1] / comparison.real_count**2 / 2 >= FEWEST_EXAMPLES


def _repeating(comparison: Comparison, *key: ComparedColumn) -> Iterator[Region]:
    """More rows repeat more often, so as many of each side are looked at."""
    inside, scope = np.zeros((2, comparison.count), bool)
    codes = sum(own.whole.codes * comparison.count**at for at, own in enumerate(key))
    filled = ~np.any([own.is_null for own in key], axis=0)
    sides = [np.flatnonzero(filled & (comparison.is_real == side)) for side in (True, False)]
    for rows in (own[: min(map(len, sides))] for own in sides):
        scope[rows] = inside[rows] = True
        inside[rows[np.unique(np.take(codes, rows), return_index=True)[1]]] = False
    if not inside[: comparison.real_count].any():
        names = tuple(own.name for own in key)
        yield from comparison.if_suspect(Region(Form.UNIQUE, names, inside, scope))


def _falling(comparison: Comparison, key: ComparedColumn, date: Quantity) -> Iterator[Region]:
    numbers = [own for own in comparison.quantities if own.unit is Unit.NUMBER]
    if not numbers:
        return
    values = np.array([own.values for own in numbers])
    steps = _steps(comparison, key.whole.codes, date, values)
    overall = _steps(comparison, np.zeros(comparison.count, int), date, values)
    among_real, among_other = comparison.counts(present(steps))
    for way in 1, -1:
        real, other = comparison.counts(way * steps < 0)
        moves = comparison.counts(way * steps > 0)[0] >= _MOVING * among_real
        # What rises with the date in any case is an id, or the date in another form.
        needs_key = (
            comparison.counts(way * overall < 0)[0]
            > 4 * DIRT * comparison.counts(present(overall))[0]
        )
        # A whole number that falls is mostly the row's place in a file with the newest first.
        moves &= (way > 0) | np.array([own.step < 1 for own in numbers])
        for [at] in comparison.suspects(real, among_real * moves * needs_key, other, among_other):
            columns = key.name, *date.columns, *numbers[at].columns
            yield Region(Form.SEQUENCE, columns, way * steps[at] < 0, present(steps[at]))


def _steps(comparison: Comparison, owners: Array, date: Quantity, values: Array) -> Array:
    """From the row of the same side and owner that has the last earlier date."""
    order = np.lexsort((date.values, owners, comparison.is_real))
    earlier, later = order[:-1], order[1:]
    follows = (owners[earlier] == owners[later]) & (owners[later] >= 0)
    follows &= comparison.is_real[earlier] == comparison.is_real[later]
    follows &= date.values[earlier] < date.values[later]
    steps = np.full(values.shape, np.nan)
    steps[:, later[follows]] = values[:, later[follows]] - values[:, earlier[follows]]
    return steps
