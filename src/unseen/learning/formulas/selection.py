"""Forward selection by orthogonal least squares, for many small problems at once."""

from typing import NamedTuple

import numpy as np

from unseen.expressions.arrays import Array, quantile

_OUTLIER_PRICE = 1.3  # leaving out a row must gain this much more than adding a term
# A term is redundant if the chosen ones leave less than this share of its squared length.
_NEGLIGIBLE = 1e-10
_SPARE_ROWS = 4  # keep this many more rows than terms, since n terms can fit any n rows
_MOSTLY_GOING = 0.75  # with a smaller share of the problems unfinished, the arrays are cut down
_ROWS_TO_GIVE_UP = 60  # among fewer, a true term may gain no more than chance does


class TermSelection(NamedTuple):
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
) -> TermSelection:
    """Add the best term, or leave out the worst row, until rounding explains what is left.

    `terms` has the shape (batches, rows, terms). `wanted` and its rounding `errors` have the shape
    (batches, targets, rows). A constant is always there. A price multiplies the error that is left.
    Unless `persistent`, it gives up once the best step gains no more than chance would.
    """
    rows, count = terms.shape[1:]
    weights = _weights(wanted[:, :1], errors[:, :1])
    constant = weights / np.sqrt(_squared(weights))[..., None]
    terms = terms * weights.transpose(0, 2, 1)
    before = np.einsum("bnt,bnt->bt", terms, terms)
    terms -= constant.transpose(0, 2, 1) * (constant @ terms)
    lengths = np.einsum("bnt,bnt->bt", terms, terms)
    varies = lengths > 1e-24 * before
    terms /= np.sqrt(np.where(varies, lengths, np.inf))[:, None]
    left = wanted * weights
    left -= constant * (left @ constant.transpose(0, 2, 1))
    total, rounding = np.maximum(_squared(left), 1e-300), _squared(errors * weights)
    # For each term and each row that could be left out, the share that is not yet explained.
    room = np.concatenate([varies, 1 - constant[:, 0] ** 2], axis=1)[:, None]
    room = room.repeat(len(wanted[0]), 1)
    if banned is not None:
        room[:, :, :count][:, banned] = 0
    prices = np.append(prices, np.full(rows, _OUTLIER_PRICE))
    steps = max(min(steps, rows - _SPARE_ROWS), 0)
    basis = np.zeros((*total.shape, steps + 1, rows))
    basis[:, :, 0] = constant
    chosen, remaining = np.full((*total.shape, steps), -1), total.copy()
    by_chance = 1.5 * np.log(count + rows) / rows * (rows >= _ROWS_TO_GIVE_UP and not persistent)
    batches, targets = _places(total)
    error, noise, going = total, rounding / 2, np.ones(total.shape, bool)
    for step in range(steps):
        if not (going := going & (error > noise)).any():
            break
        if going.mean() < _MOSTLY_GOING:  # leave the finished problems behind
            live = np.ix_(going.any(axis=1), going.any(axis=0))
            batches, targets = batches[live[0][:, 0]], targets[:, live[1][0]]
            terms = terms[live[0][:, 0]] if len(batches) < len(terms) else terms
            left, room, basis = left[live], room[live], basis[live]
            error, noise, going = error[live], noise[live], going[live]
        each, own = _places(going)
        gains = np.concatenate([left @ terms, left], axis=2) ** 2 / np.maximum(room, _NEGLIGIBLE)
        floor = np.maximum(noise, 1e-13 * error)[..., None]
        costs = np.maximum(error[..., None] - gains, floor) * prices
        costs[room <= _NEGLIGIBLE] = np.inf
        best = costs.argmin(axis=2)
        going &= (gains[each, own, best] > by_chance * error) & (costs[each, own, best] < np.inf)
        chosen[batches, targets, step] = np.where(going, best, -1)
        new = np.where(
            (best < count)[..., None],
            terms[each, :, np.minimum(best, count - 1)],
            np.arange(rows) == (best - count)[..., None],
        )[:, :, None]
        known = basis[:, :, : step + 1]
        for _ in range(2):  # orthogonalise twice, since once is inexact for nearly equal terms
            new -= new @ known.swapaxes(2, 3) @ known
        new = new[:, :, 0]
        new *= (going / np.maximum(np.sqrt(_squared(new)), 1e-300))[..., None]
        basis[:, :, step + 1] = new
        room -= np.concatenate([new @ terms, new], axis=2) ** 2
        left -= new * (new * left).sum(axis=2, keepdims=True)
        remaining[batches, targets] = error = _squared(left)
    return TermSelection(chosen, np.sqrt(remaining / rounding), remaining / total)


def _places(problems: Array) -> tuple[Array, Array]:
    """The indices of the batches, as a column, and those of the targets, as a row."""
    return np.arange(len(problems))[:, None], np.arange(problems.shape[1])[None]


def _weights(wanted: Array, errors: Array) -> Array:
    """For each row. Large rows would otherwise decide everything."""
    size = abs(wanted - quantile(wanted, 0.5)[..., None])
    weights = 1 / np.maximum(size + 3 * quantile(size, 0.5)[..., None], errors)
    return np.minimum(weights, 30 * quantile(weights, 0.1)[..., None])


def _squared(vectors: Array) -> Array:
    return np.einsum("...n,...n->...", vectors, vectors)
