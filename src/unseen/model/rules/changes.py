"""After an edit allows new values, these functions move some records to them."""

from collections.abc import Mapping, Sequence

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.tree import Lookup, walk
from unseen.model.rules.rule import Rule
from unseen.tables.encoders.encoder import Encoder
from unseen.tables.encoders.fields import Field, Records
from unseen.tables.encoders.pieces import Domain

NewValues = dict[Field, Array]

_OPENED = 0.5  # the share of eligible records that is moved to the new values


def ranged(
    old: Rule, new: Rule, domain: Domain, records: Records, rng: np.random.Generator
) -> NewValues:
    """Move records into the part of a range that is new, and out of the part that has gone."""
    [own] = new.fields
    values = records[own]
    drawn = own.rounded(_uniform(domain.low, domain.high, domain.step, records, rng))
    opened = ~old.holds(Records(records.count, {own: drawn})) & (
        rng.random(records.count) < _OPENED
    )
    return {own: np.where((opened | ~new.holds(records)) & present(values), drawn, values)}


def worded(
    own: Field,
    added: Sequence[float],
    allowed: Sequence[float],
    like: float | None,
    leaders: Mapping[Field, Sequence[float]],
    records: Records,
    rng: np.random.Generator,
) -> NewValues:
    """New words take the place of one that is there, so that they keep to its dependencies."""
    values = records[own]
    chosen = (values == like) & (rng.random(records.count) < _OPENED)
    if leaders:  # a new currency is for the new country
        chosen = np.any(
            [~np.isin(records[field], known) for field, known in leaders.items()], axis=0
        )
    if like is None:
        chosen, added = np.ones(records.count, bool), allowed
    return (
        {own: np.where(chosen & present(values), rng.choice(added, records.count), values)}
        if added
        else {}
    )


def regapped(gap: Rule, records: Records, rng: np.random.Generator) -> NewValues:
    later, earlier = gap.fields
    values = next((node.axes[0] for node in walk(gap.condition) if isinstance(node, Lookup)), None)
    if later.is_view:
        return {}
    gaps = (
        _uniform(*gap.bounds, later.unit, records, rng)
        if values is None
        else rng.choice(values, records.count)
    )
    chosen = ~gap.holds(records) | (rng.random(records.count) < _OPENED)
    moved = later.rounded(records[earlier] + gaps)
    return {later: np.where(chosen & gap.scope(records), moved, records[later])}


def shuffled(
    field: Field, encoder: Encoder, records: Records, rng: np.random.Generator
) -> NewValues:
    """The sampler keeps related fields together, and so would keep a rule that was deleted."""
    columns = [encoder.columns[at] for at in sorted({base.column for base in field.bases})]
    order = np.where(
        rng.random(records.count) < _OPENED,
        rng.permutation(records.count),
        np.arange(records.count),
    )
    moved = (
        [base for column in columns for base in column.bases]
        if columns[0].name
        else sorted(field.bases, key=str)
    )
    return {base: records[base][order] for base in moved}


def _uniform(
    low: float, high: float, step: float, records: Records, rng: np.random.Generator
) -> Array:
    if not step:
        return rng.uniform(low, high, records.count)
    return low + step * rng.integers(int((high - low) / step + 1e-9) + 1, size=records.count)
