"""The one test that every comparison uses: Fisher's, of two counts."""

import math
from functools import cache

import numpy as np

from unseen.expressions.arrays import Array

LEVEL = math.log(1e-6)
_FALSE_ALARMS = 0.001  # the chance that an audit of real rows finds anything
DIRT = 0.015  # up to this share of the real rows may break a rule

Counts = Array | int


def log_chance(real: Counts, among_real: Counts, other: Counts, among_other: Counts) -> Array:
    """That so few of the rows in a region are real ones, if both sides had the same source.

    The tail is bounded by a geometric series, so the true chance is never larger.

    >>> round(float(np.exp(log_chance(0, 10, 10, 10))) * math.comb(20, 10), 6)
    1.0
    """
    k, a, m, b = (np.asarray(count, np.int64) for count in (real, among_real, other, among_other))
    table = _log_factorials(int((a + b).max(initial=0)).bit_length())

    def ways(total: Array, chosen: Array) -> Array:
        found: Array = table[total] - table[chosen] - table[total - chosen]
        return found

    ratio = k * (b - m) / ((a - k + 1) * (m + 1))
    tail = -np.log1p(-np.minimum(ratio, 1 - 1e-9))
    found = ways(a, k) + ways(b, m) - ways(a + b, k + m) + tail
    return np.where(k * b < m * a, np.minimum(found, 0), 0)


def level_among(regions: int) -> float:
    """The level at which chance is ruled out, when so many regions were tested."""
    return min(LEVEL, math.log(_FALSE_ALARMS / max(regions, 1)))


@cache
def _log_factorials(bits: int) -> Array:
    return np.concatenate([[0], np.log(np.arange(1, 2 << bits)).cumsum()])
