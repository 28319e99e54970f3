"""Quick tests of which atoms are worth a search. Most columns depend on few others, or on none."""

from collections.abc import Sequence

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.learning.formulas.polynomials import Fit
from unseen.learning.formulas.selection import select
from unseen.model.trees import ranks

_ROWS = 400
_FEW_ROWS = 100  # with fewer rows, dependence is hard to see, and a search is quick anyway
_STANDARD_ERRORS = 3.5
_MOST_ADDENDS, _DIRT = 16, 0.02


def depends(wanted: Array, ranked: Sequence[Array], categories: Sequence[Array] = ()) -> bool:
    """Whether a row of `wanted` correlates with an atom's rank, its distance from the middle, or a
    category.

    Its blanks do not count, and are at the same places in all its rows.
    """
    wanted = np.atleast_2d(wanted)
    if (rows := present(wanted[0])).sum() < _FEW_ROWS:
        return True
    own, placed = ranks(wanted[:, rows].T) - 0.5, np.reshape(ranked, (-1, len(rows)))
    parts = placed, abs(placed - 0.5), np.reshape(categories, (-1, len(rows)))
    columns = np.vstack([part if rows.all() else part[:, rows] for part in parts])
    squares = np.einsum("cn,cn->c", columns, columns) - columns.sum(axis=1) ** 2 / len(own)
    scores = columns @ own / np.sqrt(np.maximum(np.outer(squares, own.var(axis=0)), 1e-12))
    # The more columns there are, the higher the best one scores by chance.
    by_chance = np.sqrt(2 * np.log(len(columns) + 1))
    return bool((abs(scores) > max(_STANDARD_ERRORS, by_chance + 1)).any())


def most_predictive(wanted: Array, atoms: Array, count: int) -> list[int]:
    """The indices of the atoms that best predict `wanted`: as a sum, as a product or by rank."""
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


def addends(wanted: Array, columns: Array, prices: Array, error: float) -> list[int] | None:
    """The indices of the columns whose weighted sum gives `wanted`, to within the error.

    None if there is no such sum. A few rows may be wrong.
    """
    errors, steps = np.full(len(wanted), error), min(_MOST_ADDENDS, (len(wanted) + 1) // 2)
    found = select(columns[None], wanted[None, None], errors[None, None], prices, steps)
    if not found.fits[0, 0]:
        return None
    chosen, outliers = found.split(0, 0, columns.shape[1])
    if len(outliers) > _DIRT * len(wanted):
        return None
    rows = ~np.isin(np.arange(len(wanted)), outliers)
    fit = Fit(np.column_stack([columns[:, chosen], np.ones(len(rows))]), wanted, errors, rows)
    return [chosen[at] for at in fit.kept if at < len(chosen)]
