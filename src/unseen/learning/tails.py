"""Likely rules that keep output out of the far tails of a gap or a ratio.

The widest bounds of the examples are set by their dirt. Output that spread over all of that room
would have far more odd rows than the examples do.
"""

from itertools import combinations

import numpy as np

from unseen.learning.facts import Facts, apart, hull
from unseen.learning.order import ratio
from unseen.model.rules.conditions import gap_view, in_range
from unseen.model.rules.rule import Family
from unseen.model.trees import ranks
from unseen.tables.encoders.fields import Kind

_TAIL = 0.005  # the share of examples that is cut off at each end
_CORRELATED = 0.75  # the rank correlation from which two amounts get a bound on their ratio
_MOST_RATIOS = 12
_MOSTLY = 0.9  # the share of an amount's values that must be positive


def learn(facts: Facts) -> None:
    records = facts.first
    if not facts.is_table or not (outside := int(_TAIL * records.count)):
        return
    gaps = [
        gap_view(*rule.fields)
        for rule in facts.active
        if rule.family is Family.GAP and rule.soft and rule.fields[0].kind is Kind.SECOND
    ]
    for gap in gaps:
        low, high = hull(records[gap], outside)
        if low < high and np.ptp(hull(records[gap], 0)) > 2 * (high - low):
            facts.likely.append(in_range(gap, low, high))
    computed = {rule.target for rule in facts.active if rule.family is Family.FORMULA}
    amounts = [
        field
        for field in [*facts.related(Kind.NUMBER), *gaps]
        if field not in computed and field.bases.isdisjoint(facts.joined)
        if (records[field] > 0).mean() >= _MOSTLY and facts.distinct(field) > 2 * _MOST_RATIOS
    ]
    if len(amounts) < 2:
        return
    alike = np.corrcoef(ranks(facts.sample(amounts)).T)
    pairs = [pair for pair in combinations(range(len(amounts)), 2) if alike[pair] >= _CORRELATED]
    for at, to in sorted(pairs, key=lambda pair: -alike[pair])[:_MOST_RATIOS]:
        above, below = records[amounts[at]], records[amounts[to]]
        rows = (above > 0) & (below > 0)
        low, high = hull(above[rows] / below[rows], outside)
        if apart(amounts[at], amounts[to]) and low < high:
            facts.likely.append(ratio(amounts[at], amounts[to], low, high))
