"""Extremely randomised trees. All the nodes of one depth, in all the trees, are split at once."""

from typing import NamedTuple

import numpy as np

from unseen.expressions.arrays import Array

_CANDIDATES, _DEEPEST = 8, 16


class Forest(NamedTuple):
    predictions: Array
    """For each row and class, the mean over the trees."""
    importance: Array
    """For each feature, the share of the gain that its splits made."""


def grown(
    features: Array, values: Array, classes: Array, known: int, odds: Array, trees: int, least: int
) -> Forest:
    """From the first `known` rows, for all of them. `odds` says how often each feature is tried.
    A node with fewer than `least` known rows is not split.

    A number has its `values` and the one class 0. A label has its `classes` and the value 1.
    """
    rng, (count, width) = np.random.Generator(np.random.PCG64(0)), features.shape
    kinds, flat = int(classes.max()) + 1, features.ravel()
    rows, nodes = np.tile(np.arange(count), trees), np.arange(trees).repeat(count)
    predictions, importance = np.zeros((count, kinds)), np.zeros(width)
    for depth in range(_DEEPEST + 1):
        size, is_known = int(nodes.max()) + 1, rows < known
        own, at = rows[is_known], nodes[is_known]
        counts = np.bincount(at, minlength=size)
        sums = np.bincount(at * kinds + classes[own], values[own], size * kinds).reshape(
            size, kinds
        )
        # Each candidate is a feature, and its value in a random known row of the node.
        tried = rng.choice(width, (size, _CANDIDATES), p=odds / odds.sum())
        members = (counts.cumsum() - counts)[:, None] + rng.random(tried.shape) * counts[:, None]
        thresholds = features[own[np.argsort(at, kind="stable")][members.astype(int)], tried]
        below = flat[own[:, None] * width + tried[at]] < thresholds[at]
        cells = at[:, None] * _CANDIDATES + np.arange(_CANDIDATES)
        lower = np.bincount(cells[below], minlength=tried.size).reshape(tried.shape)
        weights = (below * values[own, None]).ravel()
        parts = np.bincount(
            (cells * kinds + classes[own, None]).ravel(), weights, tried.size * kinds
        )
        parts = parts.reshape(size, _CANDIDATES, kinds)
        gains = (
            (parts**2).sum(axis=2) / np.maximum(lower, 1)
            + ((sums[:, None] - parts) ** 2).sum(axis=2) / (counts[:, None] - lower)
            - ((sums**2).sum(axis=1) / counts)[:, None]
        )
        best = np.arange(size), gains.argmax(axis=1)
        is_split = (gains[best] > 1e-9) & (counts >= least) & (depth < _DEEPEST)
        importance += np.bincount(tried[best], gains[best] * is_split, width)
        going = is_split[nodes]
        np.add.at(predictions, rows[~going], (sums / counts[:, None])[nodes[~going]] / trees)
        rows, nodes = rows[going], nodes[going]
        if not len(rows):
            break
        side = flat[rows * width + tried[best][nodes]] < thresholds[best][nodes]
        nodes = 2 * (is_split.cumsum() - 1)[nodes] + side
    return Forest(predictions, importance / max(importance.sum(), 1e-300))
