"""A sequential CART, which is the usual baseline. It imports only what it needs."""

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor


def encode(*frames):
    """The frames as arrays, and which columns are words. A blank number is less than any other."""
    columns, words = [], []
    for _, cells in pd.concat(frames, ignore_index=True).items():
        numbers = pd.to_numeric(cells, errors="coerce")
        words.append(numbers[cells != ""].isna().any() or cells.nunique() <= 2)
        columns.append(
            pd.factorize(cells, sort=True)[0] if words[-1] else numbers.fillna(numbers.min() - 1)
        )
    return *np.split(
        np.column_stack(columns).astype(float), np.cumsum([len(frame) for frame in frames[:-1]])
    ), np.array(words)


def cart(examples, count, seed=0):
    """Each column has a tree on those before it, with leaves of 5, and takes the cell of a random example in the leaf."""
    (data, words), rng = encode(examples), np.random.default_rng(seed)
    donors = rng.integers(len(data), size=(count, len(words)))
    for column in range(1, len(words)):
        tree = (DecisionTreeClassifier if words[column] else DecisionTreeRegressor)(
            min_samples_leaf=5, random_state=seed
        )
        homes = tree.fit(data[:, :column], data[:, column]).apply(data[:, :column])
        leaves, sizes = (
            tree.apply(np.take_along_axis(data[:, :column], donors[:, :column], 0)),
            np.bincount(homes),
        )
        donors[:, column] = np.argsort(homes)[
            (np.cumsum(sizes) - sizes)[leaves] + rng.integers(sizes[leaves])
        ]
    return pd.DataFrame(
        np.take_along_axis(examples.to_numpy(), donors, 0), columns=examples.columns
    )
