"""How well new rows stand in for real ones, beside a sequential CART in the manner of the R package synthpop.

The tables are from Rdatasets, as in `table_cases`, and hold only numbers and words. It needs scikit-learn.
"""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier as Classifier
from sklearn.ensemble import HistGradientBoostingRegressor as Regressor
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.judges.table_cases import TABLES, Table, near, real

CASES = {  # a table, and the column that a model is to predict
    "credit": (
        Table(
            real("modeldata", "credit_data"), ["Amount <= Price", "Time % 6 = 0", "Seniority < Age"]
        ),
        "Status",
    ),
    "diamonds": (
        Table(real("ggplot2", "diamonds"), [near("depth", "200.0 * z / (x + y)", 0.5)]),
        "price",
    ),  # 99.6% of real rows pass
    "subscribers": (TABLES["subscribers"], "churn"),
    "storms": (TABLES["storms"], "pressure"),
}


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


def measures(target, examples, rest, new):
    """`detection` is the AUC of a model that tells new rows from other real ones, and 0.5 is best.

    `utility` is the score on real rows of a model trained on new ones: AUC for a word, and R squared of ranks for a number.
    `nearer` is the share of new rows that are nearer to an example than to as many other real rows, and 0.5 is best.
    """
    column, count = list(examples).index(target), min(len(new), len(rest), len(examples))
    known, other, made, words = encode(examples, rest[:3000], new[examples.columns])
    both, folds = (
        np.vstack([made[:count], other[:count]]),
        StratifiedKFold(4, shuffle=True, random_state=0),
    )
    detector = Classifier(
        categorical_features=words, max_iter=50, learning_rate=0.2, max_leaf_nodes=16
    )

    options = dict(categorical_features=np.delete(words, column), max_iter=50, max_depth=4)
    train, test = np.delete(made, column, 1), np.delete(other, column, 1)
    if words[column]:
        usual = np.bincount(other[:, column].astype(int)).argmax()
        utility = roc_auc_score(
            other[:, column] == usual,
            Classifier(**options).fit(train, made[:, column] == usual).predict_proba(test)[:, 1],
        )
    else:
        rank = np.sort(other[:, column]).searchsorted
        utility = r2_score(
            rank(other[:, column]),
            Regressor(**options).fit(train, rank(made[:, column])).predict(test),
        )

    spans = np.where(words, 1, np.ptp(np.vstack([known, other]), axis=0))
    a, b = (
        np.array(
            [np.minimum(abs(rows[:count] - row) / spans, 1).sum(1).min() for row in made[:count]]
        )
        for rows in (known, other)
    )
    return {
        "detection": cross_val_score(
            detector, both, np.repeat([1, 0], count), cv=folds, scoring="roc_auc"
        ).mean(),
        "utility": utility,
        "nearer": np.where(np.isclose(a, b), 0.5, a < b).mean(),
    }
