"""Marking rows by their keys: each new value of a key gets a row with which it is marked.

Nearly every row finds some value, so few are wasted, and no kind of row is favoured.
"""

from collections.abc import Callable

import numpy as np

from unseen.expressions.arrays import Array

_PAIRS, _MOST_TRIES = 2048, 128  # tried in one round, and for one value
_IDLE_ROUNDS = 4
_EXCHANGED = 100  # pairs, among which a few more values all but surely find rows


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
    lacking = np.flatnonzero(chosen < 0)
    chosen[lacking] = np.flatnonzero(is_free)[: len(lacking)]
    if 0 < len(lacking) <= _EXCHANGED:
        others = rng.permutation(np.setdiff1d(np.arange(values), lacking))[:_EXCHANGED]
        some = np.r_[others, lacking]
        wanted, offered = np.meshgrid(some, chosen[some], indexing="ij")
        suits = are_marked(offered.ravel(), wanted.ravel()).reshape(wanted.shape)
        chosen[some] = chosen[some][_largest_matching(suits)]
    return chosen


def _largest_matching(suits: Array) -> Array:
    """For each value a row, so that most suit. This is Kuhn's algorithm."""
    holders, options = np.full(len(suits), -1), [np.flatnonzero(own).tolist() for own in suits]
    holders[suits.diagonal()] = np.flatnonzero(suits.diagonal())

    def place(value: int, seen: set[int]) -> bool:
        for row in options[value]:
            if row not in seen:
                seen.add(row)
                if holders[row] < 0 or place(holders[row], seen):
                    holders[row] = value
                    return True
        return False

    left = [
        value for value in np.flatnonzero(~suits.diagonal()).tolist() if not place(value, set())
    ]
    holders[holders < 0] = left
    return np.argsort(holders)
