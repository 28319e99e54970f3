"""How far the clocks of a time zone are ahead of UTC."""

from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import numpy as np

from unseen.expressions.arrays import Array, present

_STEP = 900  # seconds; clocks change only at a full quarter of an hour
_LAST = 200_000_000_000  # seconds from 1970, which is before the year 9999


@cache
def zone_names() -> frozenset[str]:
    """Empty on a system that has no database of zones."""
    return frozenset(available_timezones())


def utc_offsets(zones: Array, seconds: Array) -> Array:
    """In seconds, at so many seconds of UTC from 1970. NaN for an unknown zone."""
    zones, seconds = np.broadcast_arrays(zones, seconds)
    offsets, known = (
        np.full(seconds.shape, np.nan),
        present(seconds) & (seconds >= 0) & (seconds < _LAST),
    )
    for name in {*zones.ravel().tolist()} & zone_names():
        rows, zone = known & (zones == name), ZoneInfo(name)
        steps, places = np.unique(seconds[rows] // _STEP, return_inverse=True)
        moments = (
            datetime.fromtimestamp(step * _STEP, UTC).astimezone(zone) for step in steps.tolist()
        )
        found = [own.total_seconds() if (own := moment.utcoffset()) else 0 for moment in moments]
        offsets[rows] = np.take(found, places)
    return offsets
