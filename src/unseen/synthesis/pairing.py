"""Marking rows that have a counter. Each of its values gets a row with which it is marked.

Nearly every row finds some value, so few are wasted, and no kind of row is favoured.
"""

from collections.abc import Callable

import numpy as np

from unseen.expressions.arrays import Array

SPARE_ROWS = 96  # so that the last values still have some to choose from
_PAIRS, _MOST_TRIES = 2048, 128  # tried in one round, and for one value
_IDLE_ROUNDS = 4


def paired(
    values: int, rows: int, are_marked: Callable[[Array, Array], Array], rng: np.random.Generator
) -> Array:
    """For each value, the place of its row. `are_marked` takes places of rows and of values.

    A value that no row suits gets any that is left.
    """
    chosen, is_free, idle = np.full(values, -1), np.ones(rows, bool), 0
    while idle < _IDLE_ROUNDS and len(lacking := np.flatnonzero(chosen < 0)):
        wanted = np.tile(lacking, min(max(_PAIRS // len(lacking), 1), _MOST_TRIES))
        offered = rng.choice(np.flatnonzero(is_free), len(wanted))
        good = np.flatnonzero(are_marked(offered, wanted))
        for side in wanted, offered:  # each value takes one row, and each row one value
            good = good[np.unique(side[good], return_index=True)[1]]
        chosen[wanted[good]], is_free[offered[good]] = offered[good], False
        idle = 0 if len(good) else idle + 1
    chosen[chosen < 0] = np.flatnonzero(is_free)[: (chosen < 0).sum()]
    return chosen
