"""Extremely randomised trees. All the nodes of one depth, in all the trees, are split at once.

They are written in NumPy, since scikit-learn and SciPy would weigh more than all the rest.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from unseen.expressions.arrays import Array

_SEED = 0
_DEEPEST = 16
_USUAL_DEPTH = 7  # from here on, so many rows have reached a leaf that it pays to leave them behind


class TreeTarget(NamedTuple):
    """A number has its `values` and the one class 0. A label has its `classes` and the value 1."""

    values: Array
    classes: Array

    @classmethod
    def of(cls, cells: Array, is_label: bool) -> "TreeTarget":
        if is_label:
            return cls(np.ones(len(cells)), np.unique(cells, return_inverse=True)[1])
        return cls(ranks(cells), np.zeros(len(cells), int))

    def rows(self, places: Array) -> "TreeTarget":
        return TreeTarget(self.values[places], self.classes[places])


class Growth(NamedTuple):
    candidates: int
    """How many random splits are tried at each node."""
    least_split: int
    least_leaf: int = 1


@dataclass(frozen=True)
class Forest:
    """Each array has an entry for each node. The first nodes are the roots."""

    features: Array
    lows: Array
    highs: Array
    children: Array
    """A row goes to this node, or to the next if its feature is from `low` to below `high`.
    A leaf is its own child."""
    means: Array
    """For each class, over the rows that grew it."""
    gains: Array
    depth: int

    def leaves(self, features: Array, rows: Array, trees: Array) -> Array:
        """Where each of these rows ends in each of these trees."""
        nodes, flat = trees, features.ravel("F")
        offsets, has_lows = self.features * len(features), np.isfinite(self.lows).any()
        ends, going = nodes.copy(), np.arange(len(rows))
        for depth in range(1, self.depth + 1):
            values = flat.take(rows + offsets.take(nodes))
            inside = values < self.highs.take(nodes)
            if has_lows:
                inside &= values >= self.lows.take(nodes)
            nodes = self.children.take(nodes) + inside
            if depth == self.depth or (depth >= _USUAL_DEPTH and depth % 2):
                ends[going] = nodes
                left = np.flatnonzero(self.children.take(nodes) != nodes)
                going, rows, nodes = going.take(left), rows.take(left), nodes.take(left)
        return ends

    def importance(self, width: int) -> Array:
        """For each feature, the share of the gain that its splits made."""
        gains = np.bincount(self.features, self.gains, width)
        return gains / max(gains.sum(), 1e-300)


def grown(
    features: Array,
    target: TreeTarget,
    samples: Array,
    odds: Array,
    growth: Growth,
    are_words: Array | None = None,
) -> Forest:
    """A tree from each row of `samples`. `odds` says how often each feature is tried.

    A feature that numbers words has no order, so a split may also take one word alone.
    """
    rng, width = np.random.Generator(np.random.PCG64(_SEED)), features.shape[1]
    (values, classes), flat = target, features.ravel()
    kinds, tries = int(classes.max()) + 1, growth.candidates
    rows, nodes = samples.ravel(), np.arange(len(samples)).repeat(samples.shape[1])
    levels: list[tuple[Array, ...]] = []
    first, thresholds = 0, odds.cumsum()[:-1] / odds.sum()
    while len(rows):  # the rows are kept in the order of their nodes
        counts = np.bincount(nodes)
        size = len(counts)
        sums = np.bincount(nodes * kinds + classes[rows], values[rows], size * kinds)
        sums = sums.reshape(size, kinds)
        # Each candidate is a feature, and its value in a random row of the node.
        tried = thresholds.searchsorted(rng.random((size, tries)))
        members = (counts.cumsum() - counts)[:, None] + rng.random(tried.shape) * counts[:, None]
        highs = features[rows[members.astype(int)], tried]
        lows = np.full(tried.shape, -np.inf)
        if are_words is not None:
            # Every other split takes in the value itself. Otherwise a feature that is nearly
            # always 0 would seldom be split at all.
            lows[:, ::2] = np.where(are_words[tried[:, ::2]], highs[:, ::2], -np.inf)
            highs[:, ::2] = np.nextafter(highs[:, ::2], np.inf)
        may_split = (counts >= growth.least_split) & (len(levels) < _DEEPEST)
        may_split &= np.count_nonzero(sums, axis=1) >= min(kinds, 2)
        rows, nodes, used = rows[may_split[nodes]], nodes[may_split[nodes]], counts * may_split
        cells = flat.take(rows[:, None] * width + tried.repeat(used, axis=0))
        inside = cells < highs.repeat(used, axis=0)
        if are_words is not None and are_words.any():
            inside &= cells >= lows.repeat(used, axis=0)
        places, ways = np.divmod(np.flatnonzero(inside), tries)
        splits = (nodes * tries).take(places) + ways
        within = np.bincount(splits, minlength=tried.size).reshape(tried.shape)
        parts = np.bincount(
            splits * kinds + classes[rows].take(places) if kinds > 1 else splits,
            values[rows].take(places),
            tried.size * kinds,
        ).reshape(size, tries, kinds)
        rest, without = sums[:, None] - parts, counts[:, None] - within
        gains = (
            np.einsum("ntk,ntk->nt", parts, parts) / np.maximum(within, 1)
            + np.einsum("ntk,ntk->nt", rest, rest) / np.maximum(without, 1)
            - ((sums**2).sum(axis=1) / counts)[:, None]
        ) * (np.minimum(within, without) >= growth.least_leaf)
        best = np.arange(size), gains.argmax(axis=1)
        is_split = gains[best] > 1e-9
        below = 2 * (is_split.cumsum() - 1)
        levels.append(
            (
                tried[best],
                np.where(is_split, lows[best], -np.inf),
                np.where(is_split, highs[best], -np.inf),
                first + np.where(is_split, size + below, np.arange(size)),
                sums / counts[:, None],
                gains[best] * is_split,
            )
        )
        going, sides = is_split[nodes], inside[np.arange(len(rows)), best[1][nodes]]
        children = (below[nodes] + sides)[going]
        order = np.argsort(children, kind="stable")
        rows, nodes, first = rows[going][order], children[order], first + size
    return Forest(*map(np.concatenate, zip(*levels, strict=True)), depth=len(levels) - 1)  # type: ignore[arg-type, misc]


def ranks(values: Array) -> Array:
    """From 0 to 1 in each column, with equal values alike and blanks last."""
    columns = values.reshape(len(values), -1).T
    found = np.empty(columns.shape)
    for column, own in zip(columns, found, strict=True):
        _, places, counts = np.unique(column, return_inverse=True, return_counts=True)
        own[:] = ((counts.cumsum() - counts / 2) / len(values))[places]
    return found.T.reshape(values.shape)
