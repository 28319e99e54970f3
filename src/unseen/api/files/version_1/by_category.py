"""What version 1 meant by "score has a range for each grade": these bounds of the seed rows."""

from collections.abc import Iterator

import numpy as np

from unseen.expressions.arrays import present
from unseen.learning.facts import Facts
from unseen.learning.scopes import Ranges
from unseen.model.rules.rule import Rule
from unseen.tables.encoders.fields import Field, Kind
from unseen.tables.encoders.pieces import Domain

_SUPPORT, _MARGIN, _MOST_CATEGORIES = 10, 8, 200


def ranges_by(facts: Facts, category: Field, field: Field) -> Iterator[Rule]:
    seen, filled = facts.counts(category)[0], present(facts.records[field])
    if len(seen) > _MOST_CATEGORIES:
        return
    values, kinds = facts.records[field][filled], facts.records[category][filled]
    (least, most), overall = facts.span(field), facts.domains.get(field, Domain()).step
    lows, highs = np.full(len(seen), -np.inf), np.full(len(seen), np.inf)
    steps = np.full(len(seen), field.unit)
    starts = np.zeros(len(seen))
    supports = np.zeros(len(seen))
    for at, own in enumerate(values[kinds == kind] for kind in seen):
        if (count := len(own)) < _SUPPORT:
            continue
        low, high, margin = own.min(), own.max(), min(_MARGIN / count, 0.5) * (most - least)
        starts[at], supports[at] = low, count
        if not category.is_view or category.kind is Kind.CELL or low == high:
            if (values < low).sum() >= _SUPPORT and low - least >= margin:
                lows[at] = low
            if (values > high).sum() >= _SUPPORT and most - high >= margin:
                highs[at] = high
        if overall and len(np.unique(own)) > _SUPPORT:
            step = np.gcd.reduce(np.round((own - low) / field.unit).astype(np.int64)) * field.unit
            steps[at] = round(step, field.places) if step > 1.5 * overall else field.unit
    if np.isfinite([lows, highs]).any() or (steps > 1.5 * field.unit).any():
        span = least, most
        yield Ranges(category, field, seen, lows, highs, steps, starts, supports, span).rule()
