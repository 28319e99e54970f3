"""Putting the watermark on rows that stand alone: by sifting them, or by their counters."""

from itertools import islice

import numpy as np

from unseen.expressions.arrays import Array
from unseen.synthesis.counters import Counters
from unseen.synthesis.pairing import paired
from unseen.synthesis.sampling.sampler import Sampler
from unseen.tables.encoders.fields import Records
from unseen.tables.table import Columns
from unseen.tables.watermark import are_marked, fingerprints

SPARE_ROWS = 96  # so that a counter's last values still have some to choose from
_TOLD_APART, _COMPARED = 0.7, 1024


def marked_among(table: Columns) -> Array | None:
    """The places of the marked rows, or None if those would be unlike the others.

    That is so where many rows share a fingerprint, as those do that differ only in which of their
    cells say yes.
    """
    prints, distinct = fingerprints(table), {*islice(zip(*table, strict=True), _COMPARED)}
    if len({*prints[:_COMPARED].tolist()}) < _TOLD_APART * len(distinct):
        return None
    return np.flatnonzero(are_marked(prints))


def order_of_rows(
    counters: Counters, records: Records, table: Columns, are_scarce: bool, rng: np.random.Generator
) -> Array:
    """The places of finished rows, in an order in which the counters' next values mark them.

    A few are left over, unless they are scarce.
    """
    counting = {column.index for column in counters.columns}
    others = [cells for at, cells in enumerate(table) if at not in counting]
    rest = fingerprints(others or [[""] * records.count])

    def marks(places: Array, steps: Array) -> Array:
        numbers = counters.cells(records.rows(places), steps)
        return are_marked(rest[places] + fingerprints(numbers.values()))

    return paired(records.count if are_scarce else _most(records), records.count, marks, rng)


def order_of_records(
    counters: Counters,
    records: Records,
    sampler: Sampler,
    keep_likely: bool,
    rng: np.random.Generator,
) -> Array:
    """The same for counters that other cells follow, so that each pair is written out whole."""

    def marks(places: Array, steps: Array) -> Array:
        some = records.rows(places)
        some = sampler.with_fields(some, counters.values(some, steps))
        return are_marked(fingerprints(sampler.texts(some, keep_likely)))

    return paired(_most(records), records.count, marks, rng)


def _most(records: Records) -> int:
    return records.count - min(SPARE_ROWS, records.count // 2)
