"""Which atoms are worth a search. Most columns depend on few others, and many on none."""

from collections.abc import Sequence

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.learning.formulas.selection import select
from unseen.trees import ranks

_ROWS = 400
_FEW_ROWS = 100  # among fewer, dependence is hard to see, and a search is quick anyway
_STANDARD_ERRORS = 3.5


def depends(wanted: Array, atoms: Array, categories: Sequence[Array]) -> bool:
    """Whether some atom, its distance from the middle, or a category tells anything of it."""
    if len(wanted) < _FEW_ROWS:
        return True
    placed, own = ranks(atoms), ranks(wanted) - 0.5
    columns = np.column_stack([placed, abs(placed - 0.5), *categories]).astype(float)
    columns -= columns.mean(axis=0)
    scores = own @ columns / np.maximum(np.linalg.norm(columns, axis=0) * own.std(), 1e-12)
    return bool((abs(scores) > _STANDARD_ERRORS).any())


def most_telling(wanted: Array, atoms: Array, count: int) -> list[int]:
    """The places of those that are first chosen for a sum, for a product and for the ranks."""
    if atoms.shape[1] <= count:
        return list(range(atoms.shape[1]))
    data = np.column_stack([wanted, atoms])[:_ROWS]
    sizes = np.where(data != 0, abs(data), np.nan)
    logs = np.log(np.where(present(sizes), sizes, np.fmin.reduce(sizes, initial=1e300) / 2))
    views = np.stack([data, logs, ranks(data)])
    targets, prices = views[:, None, :, 0], np.ones(atoms.shape[1])
    errors = 1e-9 * (1 + abs(targets))
    found = select(views[:, :, 1:], targets, errors, prices, count, persistent=True)
    chosen = found.chosen[:, 0].T.ravel().tolist()
    return sorted(list(dict.fromkeys(at for at in chosen if 0 <= at < atoms.shape[1]))[:count])
