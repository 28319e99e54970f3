"""Where a condition has made some records unlike the others."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.model.rules.rulebook import Rulebook
from unseen.tables.encoders.column import Column
from unseen.tables.encoders.fields import QUANTITIES, Kind, Records

_MARKED = 0.15  # the least change of a share that is worth a word
_STANDARD_ERRORS = 4
_MOST_VALUES, _MOST_NAMED = 8, 4


class Shift(NamedTuple):
    """The share of rows that have some property, such as `price is above 5`."""

    subject: str
    before: float
    after: float


def shifts(
    book: Rulebook, before: Records, after: Records, skipped: Collection[int] = ()
) -> list[Shift]:
    """For the columns that changed most, the share that did. `skipped` has columns by index."""
    if not after.count:
        return []
    found = []
    for column in book.encoder.own:
        # Where one value gains what another loses, the one that gains is named.
        shares = [
            (round(abs(old - new), 9), new, Shift(text, old, new))
            for text, old, new in _shares(column, before, after)
            if abs(old - new)
            >= max(_MARKED, _STANDARD_ERRORS * np.sqrt(old * (1 - old) / after.count))
        ]
        if shares and column.index not in skipped and book.unbounded.isdisjoint(column.bases):
            found.append(max(shares))
    return [shift for *_, shift in sorted(found, reverse=True)[:_MOST_NAMED]]


def _shares(column: Column, before: Records, after: Records) -> Iterator[tuple[str, float, float]]:
    blank: list[Array] = [own[column.form] >= len(column.layouts) for own in (before, after)]
    yield f"{column.name} is blank", blank[0].mean(), blank[1].mean()
    for field in column.bases:
        old, new = before[field], after[field]
        if field.kind not in (*QUANTITIES, Kind.WORD) or not present(old).any():
            continue
        values, counts = np.unique(old[present(old)], return_counts=True)
        for value in values[np.argsort(-counts)[:_MOST_VALUES]]:
            yield (
                f"{field.name} is {field.show(value)}",
                (old == value).mean(),
                (new == value).mean(),
            )
        if field.kind in QUANTITIES:
            middle = values[counts.cumsum().searchsorted(counts.sum() / 2)]
            yield (
                f"{field.name} is above {field.show(middle)}",
                (old > middle).mean(),
                (new > middle).mean(),
            )
