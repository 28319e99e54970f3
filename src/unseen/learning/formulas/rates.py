"""A formula with a factor for each category, as a tax has a rate for each country.

Its form is known from all the rows, so even one example gives a small category its rate.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.parsing import as_expr
from unseen.expressions.tree import Expr, call
from unseen.learning.formulas.branching import FormulaBranches
from unseen.learning.formulas.targets import Target
from unseen.model.rules.conditions import among
from unseen.tables.encoders.fields import Field

_ROWS_FOR_A_RATE = 3  # different ones, on average


def by_rates(
    target: Target, atoms: Sequence[Expr], categories: Sequence[Field]
) -> Iterator[FormulaBranches]:
    sample, facts = target.sample, target.sample.facts
    for atom in atoms:
        values = sample.values(atom)
        rows = np.flatnonzero(target.filled & present(values) & (values != 0))
        ends = (target.values + np.outer([-1, 1], target.errors))[:, rows] / values[rows]
        lows, highs = ends.min(axis=0), ends.max(axis=0)
        for category in categories:
            seen, codes = facts.counts(category)[0], sample.records[facts.code(category)][rows]
            if not len(rows) or codes.max() >= len(seen):
                continue
            least, most = np.full(len(seen), -np.inf), np.full(len(seen), np.inf)
            np.maximum.at(least, codes.astype(int), lows)
            np.minimum.at(most, codes.astype(int), highs)
            if not (least <= most).all() or least.max() <= most.min():
                continue
            # What the category fixes by itself would have such a rate too.
            pairs = {*zip(codes.tolist(), target.values[rows].tolist(), strict=True)}
            if len(pairs) >= _ROWS_FOR_A_RATE * len(seen):
                rates = _roundest(least, most)
                cases = (
                    part
                    for rate in np.unique(rates[present(rates)]).tolist()
                    for part in (among(category, seen[rates == rate]), as_expr(rate))
                )
                yield FormulaBranches(target.whole(call("*", atom, call("case", *cases))))


def _roundest(least: Array, most: Array) -> Array:
    """Within each range, the number with the fewest decimals."""
    rates, middle = np.full(len(least), np.nan), (least + most) / 2
    for places in range(12, -1, -1):
        rounded = middle.round(places)
        rates = np.where((least <= rounded) & (rounded <= most), rounded, rates)
    return rates
