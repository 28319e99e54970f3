"""Many rows of one long series at once: draw all their steps, and then add those up.

This serves a series whose columns are a date and running totals. All the steps of a stride are
drawn at the level where it begins, so it is only as long as that level changes little.
"""

from collections.abc import Callable

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.related.table import RelatedTable
from unseen.synthesis.sampling.sampler import Sampler
from unseen.tables.encoders.fields import Field, Records
from unseen.tables.profile import quantity_of

_SHORTEST, _LONGEST = 4, 64


class Strides:
    def __init__(self, sampler: Sampler, previous: dict[Field, Field], length: int) -> None:
        """`previous` has, for each field of the series, that of the row before."""
        self._sampler, self._previous, self.length = sampler, previous, length

    @classmethod
    def of(cls, table: RelatedTable, sampler: Sampler) -> "Strides | None":
        if not (series := table.series) or series.group or series.within or table.steered:
            return None
        previous, length = {}, _LONGEST
        for profile in series.columns:
            column, before = (
                table.own.get(profile.name),
                table.joins.get(series.previous_of(profile)),
            )
            field, earlier = (own and own.scalar and quantity_of(own) for own in (column, before))
            if not (field and earlier) or np.isnan(levels := table.book.records[field]).any():
                return None
            if profile is not series.order:
                if field not in table.plan.solved:
                    return None
                steps = np.nanvar(levels - table.book.records[earlier])
                length = min(length, int(levels.var() / (2 * steps or 1)))
            previous[field] = earlier
        return cls(sampler, previous, length) if previous and length >= _SHORTEST else None

    def added_up(
        self, drawn: Records, count: int, suits: Callable[[Records], Array] | None
    ) -> Records:
        """From so many sets of candidates, a row each, until a set has none that suits."""
        levels = {field: drawn[earlier][0] for field, earlier in self._previous.items()}
        steps = {field: drawn[field] - drawn[earlier] for field, earlier in self._previous.items()}
        chosen: list[Records] = []
        for places in np.arange(drawn.count).reshape(count, -1):
            changes = {}
            for field, earlier in self._previous.items():
                changes[field] = field.rounded(levels[field] + steps[field][places])
                changes[earlier] = np.full(len(places), levels[field])
            candidates = self._sampler.with_fields(drawn.rows(places), changes)
            if not len(good := np.flatnonzero(suits(candidates)) if suits else places * 0):
                break
            chosen.append(candidates.rows(good[:1]))
            levels = {field: chosen[-1][field][0] for field in levels}
        bases = chosen[0] if chosen else ()
        return Records(
            len(chosen), {base: np.concatenate([own[base] for own in chosen]) for base in bases}
        )
