"""Putting the watermark on related rows that are finished.

Only cells on which no other row depends are drawn again, so every rule between rows still holds.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.groups import GROUP, ROWS, Grouping
from unseen.synthesis.related.batch import RelatedBatch
from unseen.tables.linked import Cells
from unseen.tables.watermark import are_marked, fingerprints, sums_by

_TELLING_ROWS = 100  # with so many, a table's marks are sure to be noticed
_NEARLY_ALL = 0.9


def mark_families(batch: RelatedBatch, kept: Mapping[str, Array]) -> Iterator[tuple[str, int]]:
    """Each row is marked, unless an ancestor in a large table bears the mark for its family.

    It gives the tables whose families lack it, each with the number of such rows.
    """
    large, marked, lacking = set[str](), set[str](), dict[str, int]()
    for name, draft in batch.drafts.items():
        places, series = np.flatnonzero(kept[name]), draft.table.series
        if batch.rows.has_parents_in(name, large):
            large.add(name)
            continue
        # Under replay a few real rows are set aside, which would break a series of the whole table.
        if not series or (series.group and series.group.parent in batch.drafts):
            places = draft.redraw_until(places, lambda _, cells: are_marked(_of(cells)))
        if len(places) <= (1 - _NEARLY_ALL) * kept[name].sum():
            marked.add(name)
            large.update([name] if draft.table.size >= _TELLING_ROWS else [])
        else:
            lacking[name] = len(places)
    related = marked | large
    links = [{key.child, key.parent} for key in batch.rows.parents if key.parent in batch.drafts]
    while more := {name for link in links if link & related for name in link} - related:
        related |= more
    return ((name, count) for name, count in lacking.items() if name not in related)


def mark_groups(batch: RelatedBatch, grouping: Grouping, places: Array) -> None:
    """A group is marked whole, by its own cells or else by those of its last row.

    `places` has the rows that are kept, group by group and in order.
    """
    assert grouping.foreign_key
    rows, owners = batch.rows, batch.rows.parents[grouping.foreign_key]
    lasts = places[np.flatnonzero(np.diff(owners[places], append=-1))]
    sizes = np.bincount(owners[places], minlength=rows.sizes[GROUP]).astype(np.uint64)

    def of_heads(at: Array, cells: Cells) -> Array:
        return sizes[at] * _of({name: cells[name] for name in grouping.heads})

    def redraw(table: str, chosen: Array) -> Array:
        def part(at: Array, cells: Cells) -> Array:
            return of_heads(at, cells) if table == GROUP else _of(cells)

        sums = sums_by(owners[places], fingerprints(grouping.joined(rows, places)))
        rest = np.zeros(rows.sizes[table], np.uint64)
        before = part(chosen, {name: own[chosen] for name, own in rows.cells[table].items()})
        rest[chosen] = sums[chosen if table == GROUP else owners[chosen]] - before
        return batch.drafts[table].redraw_until(
            chosen, lambda at, cells: are_marked(rest[at] + part(at, cells)), are_last=True
        )

    unmarked = redraw(GROUP, owners[lasts])
    if len(unmarked):
        redraw(ROWS, lasts[np.isin(owners[lasts], unmarked)])


def _of(cells: Cells) -> Array:
    return fingerprints(own.tolist() for own in cells.values())
