"""Putting the watermark on related rows that are finished.

Rows exchange their keys where nothing depends on which row has which. Otherwise the cells that no
other row reads are drawn again. Either way, every rule between rows still holds.
"""

from collections.abc import Callable, Mapping

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.groups import GROUP, ROWS, Grouping
from unseen.synthesis.pairing import paired
from unseen.synthesis.related.batch import RelatedBatch
from unseen.synthesis.related.draft import Draft
from unseen.tables.linked import Cells
from unseen.tables.watermark import are_marked, fingerprints, sums_by

_TELLING_ROWS = 100  # with so many, a table's marks are sure to be noticed
_MOSTLY, _TURNS = 0.6, 6


def marked_families(
    batch: RelatedBatch, settled: Callable[[], dict[str, Array]], rng: np.random.Generator
) -> tuple[dict[str, Array], dict[str, int]]:
    """The rows that are kept, and how many lack the mark in the tables whose families do.

    In a small table a few rows find no key that marks them. Those are made again, and their
    families settle once more.
    """
    for turns_left in reversed(range(_TURNS)):
        kept = settled()
        unmarked = _mark_rows(batch, kept, rng)
        marked = {
            name for name, own in unmarked.items() if len(own) <= (1 - _MOSTLY) * kept[name].sum()
        }
        again = [name for name in marked if len(unmarked[name]) and batch.drafts[name].exchangeable]
        if not again or not turns_left:
            break
        for name in again:
            batch.drafts[name].pending[unmarked[name]] = True
    if batch.moved_in_time(kept, rng):
        unmarked = _mark_rows(batch, kept, rng)
    links = [{key.child, key.parent} for key in batch.rows.parents if key.parent in batch.drafts]
    while more := {name for link in links if link & marked for name in link} - marked:
        marked |= more
    return kept, {name: len(own) for name, own in unmarked.items() if name not in marked}


def _mark_rows(
    batch: RelatedBatch, kept: Mapping[str, Array], rng: np.random.Generator
) -> dict[str, Array]:
    """By table, the rows that it could not mark. It skips tables below a large, marked one."""
    large, unmarked = set[str](), dict[str, Array]()
    for name, draft in batch.drafts.items():
        places, cells, series = (
            np.flatnonzero(kept[name] & ~draft.are_kept),
            batch.rows.cells[name],
            draft.table.series,
        )
        draft.refill()
        if batch.rows.has_parents_in(name, large):
            large.add(name)
            continue
        # Under replay a few real rows are set aside, which would break a series of the whole table.
        if not series or (series.group and series.group.parent in batch.drafts):
            _exchange_keys(
                draft, cells, places, _of(cells, places), np.ones(len(places), np.uint64), rng
            )
            places = draft.redraw_until(places, is_marked_alone)
        unmarked[name] = places
        if draft.table.size >= _TELLING_ROWS and len(places) <= (1 - _MOSTLY) * kept[name].sum():
            large.add(name)
    for draft in batch.drafts.values():  # in a cycle, some parents come after their children
        draft.refill()
    return unmarked


def mark_groups(
    batch: RelatedBatch, grouping: Grouping, places: Array, rng: np.random.Generator
) -> None:
    """A group is marked whole: by its key, by its own cells, or else by those of its last row.

    `places` has the rows that are kept, group by group and in order.
    """
    assert grouping.foreign_key
    rows, owners = batch.rows, batch.rows.parents[grouping.foreign_key]
    lasts = places[np.flatnonzero(np.diff(owners[places], append=-1))]
    groups = owners[lasts]
    sizes = np.bincount(owners[places], minlength=rows.sizes[GROUP]).astype(np.uint64)

    def sums() -> Array:
        return sums_by(owners[places], fingerprints(grouping.joined(rows, places)))

    def of_heads(at: Array, cells: Cells) -> Array:
        return sizes[at] * _of({name: cells[name] for name in grouping.heads})

    def redraw(
        table: str, chosen: Array, own: Array, part: Callable[[Array, Cells], Array]
    ) -> Array:
        """`own` has the group of each chosen row, and `part` gives its share of the sum."""
        rest = np.zeros(rows.sizes[table], np.uint64)
        cells = {name: column[chosen] for name, column in rows.cells[table].items()}
        rest[chosen] = sums()[own] - part(chosen, cells)
        return batch.drafts[table].redraw_until(
            chosen, lambda at, offered: are_marked(rest[at] + part(at, offered)), are_last=True
        )

    if not batch.drafts[ROWS].table.references:  # those would change with the key
        heads = rows.cells[GROUP]
        _exchange_keys(batch.drafts[GROUP], heads, groups, sums()[groups], sizes[groups], rng)
        batch.drafts[ROWS].refill()
    is_left = np.isin(groups, redraw(GROUP, groups, groups, of_heads))
    if is_left.any():
        redraw(ROWS, lasts[is_left], groups[is_left], lambda _, cells: _of(cells))


def is_marked_alone(places: Array, cells: Cells) -> Array:
    return are_marked(_of(cells))


def _exchange_keys(
    draft: Draft, cells: Cells, places: Array, prints: Array, times: Array, rng: np.random.Generator
) -> None:
    """The key counts so many `times` in each of the fingerprints."""
    if (names := draft.exchangeable) and len(places):
        keys = _of({name: cells[name] for name in names}, places)
        rest = prints - times * keys

        def marks(rows: Array, values: Array) -> Array:
            return are_marked(rest[rows] + times[rows] * keys[values])

        if not are_marked(prints).all():
            draft.deal(names, places[paired(len(places), len(places), marks, rng)], places)


def _of(cells: Cells, places: Array | slice = slice(None)) -> Array:
    return fingerprints(own[places].tolist() for own in cells.values())
