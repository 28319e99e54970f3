"""A panel: one row for each category and date, with totals that only rise within a category.

Rows may be missing, so the totals need follow no formula. New rows go on from each category's last.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.learning.facts import DIRT
from unseen.model.related.series import Series, neighbours
from unseen.tables.profile import Profile

_FEWEST_PAIRS, _DATES_OF_A_MEMBER = 30, 5
_MOVING = 0.2  # of the steps, which must be more than 0
_CLOSE = 0.2  # a number goes on from the previous one if its steps are this share of its spread
_MOST_COLUMNS = 24


def panel_of(table: str, own: Sequence[Profile]) -> Series | None:
    dates = [profile for profile in own if profile.is_date and present(profile.real).all()]
    numbers = [profile for profile in own if profile.is_number and profile.distinct > 1]
    for date, member in product(dates, sorted(own, key=lambda profile: profile.is_number)):
        size = len(date.cells)
        # The members share their dates, or the rows would be events that happen to have a label.
        if (
            member.is_date
            or not 1 < member.distinct <= size / _DATES_OF_A_MEMBER
            or 2 * date.distinct > size
        ):
            continue
        earlier, later = neighbours(member.numbered, date.real)
        if len(later) < _FEWEST_PAIRS or (date.real[earlier] == date.real[later]).any():
            continue
        overall = neighbours(np.zeros(size, int), date.real)
        rising = [
            profile
            for profile in numbers
            if _rises(profile.real[earlier], profile.real[later])
            and not _rises(profile.real[overall[0]], profile.real[overall[1]], 0)
            and not _counts_rows(profile.real[later] - profile.real[earlier], profile)
        ]
        if rising:
            close = (own for own in numbers if _is_close(own.real, earlier, later))
            columns = list(dict.fromkeys([date, *rising, *close]))[:_MOST_COLUMNS]
            ranks = np.argsort(np.argsort(date.real, kind="stable"))
            return Series(table, None, date, ranks, columns, True, [date], member)
    return None


def _rises(before: Array, after: Array, moving: float = _MOVING) -> bool:
    """But for a few corrections."""
    steps = (after - before)[present(after - before)]
    return bool(len(steps) and (steps < 0).mean() <= DIRT and (steps > 0).mean() >= moving)


def _counts_rows(steps: Array, profile: Profile) -> bool:
    return profile.is_dense and float(np.nanmedian(steps)) <= 2


def _is_close(values: Array, earlier: Array, later: Array) -> bool:
    steps = abs(values[later] - values[earlier])
    steps = steps[present(steps)]
    return bool(
        len(steps) and (steps > 0).mean() >= _MOVING and steps.mean() <= _CLOSE * np.nanstd(values)
    )
