"""Extremely randomised trees. They are our own, since scikit-learn would outweigh all the rest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unseen import kernels
from unseen.expressions.arrays import Array
from unseen.kernels import Growth, Nodes

_SEED = 0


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


class Forest(Nodes):
    def leaves(self, columns: Sequence[Array], rows: Array, trees: Array) -> Array:
        """Where each of these rows ends in each of these trees."""
        return kernels.leaves(self, columns, rows, trees)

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
    thresholds = odds.cumsum()[:-1] / odds.sum()
    return Forest(
        *kernels.grow(
            features, *target, samples, thresholds, are_words, growth._replace(seed=_SEED)
        )
    )


def ranks(values: Array) -> Array:
    """From 0 to 1 in each column, with equal values alike and blanks last."""
    columns = np.ascontiguousarray(values.reshape(len(values), -1).T)
    order, count = columns.argsort(), len(values)
    ordered = np.take_along_axis(columns, order, 1)
    is_first = np.ones(columns.shape, bool)
    is_first[:, 1:] = (ordered[:, 1:] != ordered[:, :-1]) & (ordered[:, :-1] == ordered[:, :-1])
    starts = np.flatnonzero(is_first)
    counts, found = np.diff(starts, append=columns.size), np.empty(columns.shape)
    middles = (starts % count + counts / 2) / count
    np.put_along_axis(found, order, middles.repeat(counts).reshape(columns.shape), 1)
    return found.T.reshape(values.shape)
