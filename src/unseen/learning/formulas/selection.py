"""Forward selection by orthogonal least squares, for many small problems at once."""

from typing import NamedTuple

import numpy as np

from unseen.expressions.arrays import Array

_OUTLIER_PRICE = 1.3
# A term is redundant if the chosen ones leave less than this share of its squared length.
_NEGLIGIBLE = 1e-10
_SPARE_ROWS = 4
_ROWS_TO_GIVE_UP = 60  # among fewer, a true term may gain no more than chance does


class Selection(NamedTuple):
    chosen: Array
    """For each batch and target, the indices of the chosen terms.

    An index past the last term stands for a row that is left out as an outlier.
    """
    excess: Array
    """For each batch and target, the error that is left, where that of rounding is 1."""
    unexplained: Array
    """The same as a share of the error at the start."""

    @property
    def fits(self) -> Array:
        return self.excess <= 1

    def split(self, batch: int, target: int, count: int) -> tuple[list[int], list[int]]:
        """The terms and the outliers of one problem that had `count` terms to choose from."""
        chosen = self.chosen[batch, target].tolist()
        return [at for at in chosen if 0 <= at < count], [
            at - count for at in chosen if at >= count
        ]


def select(
    terms: Array,
    wanted: Array,
    errors: Array,
    prices: Array,
    steps: int,
    banned: Array | None = None,
    persistent: bool = False,
) -> Selection:
    """Add the best term, or leave out the worst row, until rounding explains what is left.

    `terms` has the shape (batches, rows, terms). `wanted` and its rounding `errors` have the shape
    (batches, targets, rows). A constant is always there. A price multiplies the error that is left.
    Unless `persistent`, it gives up once the best step gains no more than chance would.
    """
    batches, rows, count = terms.shape
    # Large rows would otherwise decide everything.
    size = abs(wanted[:, :1] - np.median(wanted[:, :1], axis=2, keepdims=True))
    weights = 1 / np.maximum(size + 3 * np.median(size, axis=2, keepdims=True), errors[:, :1])
    weights = np.minimum(weights, 30 * np.quantile(weights, 0.1, axis=2, keepdims=True))
    constant = weights / np.linalg.norm(weights, axis=2, keepdims=True)
    terms = terms * weights.transpose(0, 2, 1)
    before = np.einsum("bnt,bnt->bt", terms, terms)
    terms -= constant.transpose(0, 2, 1) * (constant @ terms)
    lengths = np.einsum("bnt,bnt->bt", terms, terms)
    varies = lengths > 1e-24 * before
    terms /= np.sqrt(np.where(varies, lengths, np.inf))[:, None]
    left = wanted * weights
    left -= constant * (left * constant).sum(axis=2, keepdims=True)
    total = np.maximum((left**2).sum(axis=2), 1e-300)
    noise = ((errors * weights) ** 2).sum(axis=2)
    # For each term and each row that could be left out, the share that is not yet explained.
    room = np.concatenate([varies, 1 - constant[:, 0] ** 2], axis=1)[:, None].repeat(
        len(wanted[0]), 1
    )
    if banned is not None:
        room[:, :, :count][:, banned] = 0
    prices = np.append(prices, np.full(rows, _OUTLIER_PRICE))
    steps = max(min(steps, rows - _SPARE_ROWS), 0)
    basis = np.zeros((*wanted.shape[:2], steps + 1, rows))
    basis[:, :, 0] = constant
    chosen, going = np.full((*wanted.shape[:2], steps), -1), np.ones(noise.shape, bool)
    by_chance = 1.5 * np.log(count + rows) / rows * (rows >= _ROWS_TO_GIVE_UP and not persistent)
    each = np.arange(batches)[:, None]
    for step in range(steps):
        error = (left**2).sum(axis=2)
        if not (going := going & (error > noise / 2)).any():
            break
        gains = np.concatenate([left @ terms, left], axis=2) ** 2 / np.maximum(room, _NEGLIGIBLE)
        floor = np.maximum(noise / 2, 1e-13 * error)[..., None]
        costs = np.maximum(error[..., None] - gains, floor) * prices
        costs[room <= _NEGLIGIBLE] = np.inf
        best = costs.argmin(axis=2)
        gain, cost = (np.take_along_axis(one, best[..., None], 2)[..., 0] for one in (gains, costs))
        going &= (gain > by_chance * error) & np.isfinite(cost)
        chosen[:, :, step] = np.where(going, best, -1)
        new = np.where(
            (best < count)[..., None],
            terms[each, :, best.clip(max=count - 1)],
            np.arange(rows) == (best - count)[..., None],
        )
        known = basis[:, :, : step + 1]
        for _ in range(2):  # orthogonalise twice, since once is inexact for nearly equal terms
            new = new - ((known @ new[..., None]) * known).sum(axis=2)
        new *= (going / np.maximum(np.linalg.norm(new, axis=2), 1e-300))[..., None]
        basis[:, :, step + 1] = new
        room -= np.concatenate([new @ terms, new], axis=2) ** 2
        left -= new * (new * left).sum(axis=2, keepdims=True)
    error = (left**2).sum(axis=2)
    return Selection(chosen, np.sqrt(error / noise), error / total)
