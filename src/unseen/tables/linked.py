"""The rows of related tables as arrays, with the place of each row's parents."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from unseen.expressions.arrays import Array
from unseen.tables.dataset import Dataset, Link, Outline
from unseen.tables.table import MISSING, NULL

_FIRST_ROWS = 2000  # which mostly have a repeat if any rows do

Cells = dict[str, Array]
"""An array of text for each column."""


@dataclass
class Rows:
    """The rows of every table: the real ones, or a batch of new ones."""

    cells: dict[str, Cells]
    sizes: dict[str, int]
    parents: dict[Link, Array]
    """For each child row, the place of its parent, or -1 for none."""
    numbers: dict[tuple[str, str], Array] = field(default_factory=dict)
    """By table and column, the quantities in its cells, once they are known."""
    _generations: dict[Link, tuple[Array, list[Array]]] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Dataset) -> "Rows":
        cells = {
            name: {column: np.asarray(own, object) for column, own in data.columns(name).items()}
            for name in data.tables
        }
        sizes = {name: len(table.rows) for name, table in data.tables.items()}
        return cls(cells, sizes, dict(data.parents))

    def child_counts(self, link: Link) -> Array:
        parents = self.parents[link]
        return np.bincount(parents[parents >= 0], minlength=self.sizes[link.parent])

    def reach(self, link: Link, count: int) -> int:
        """How many of the first child rows hold all the children of the first so many parents."""
        parents = self.parents[link]
        return int(np.flatnonzero((parents >= 0) & (parents < count)).max(initial=-1)) + 1

    def of_parent(self, link: Link, column: str) -> Array:
        return np.append(self.cells[link.parent][column], np.array([NULL], object))[
            self.parents[link]
        ]

    def generations(self, link: Link) -> list[Array]:
        """The places of the roots of a self-reference, then of their children, and so on."""
        parents = self.parents[link]
        if link not in self._generations or self._generations[link][0] is not parents:
            self._generations[link] = parents, _by_depth(parents)
        return self._generations[link][1]

    def keeping(self, kept: Mapping[str, Array]) -> "Rows":
        """These places of each table, which must include the parents of all."""
        parents = {}
        for link, old in self.parents.items():
            places = np.full(self.sizes[link.parent] + 1, -1)
            places[kept[link.parent]] = np.arange(len(kept[link.parent]))
            parents[link] = places[old[kept[link.child]]]
        cells = {
            table: {name: column[kept[table]] for name, column in columns.items()}
            for table, columns in self.cells.items()
        }
        return Rows(cells, {table: len(kept[table]) for table in self.sizes}, parents)

    def spread(self, marked: dict[str, Array], up: Iterable[Link], down: Iterable[Link]) -> None:
        """Also mark the parents of marked rows by the links `up`, and the children by `down`."""
        up, down = list(up), list(down)
        for _ in until_settled(marked):
            for link in up:
                parents = self.parents[link][marked[link.child]]
                marked[link.parent][parents[parents >= 0]] = True
            for link in down:
                marked[link.child] |= np.append(marked[link.parent], False)[self.parents[link]]


def until_settled(marked: Mapping[str, Array]) -> Iterator[None]:
    """Repeats a loop's body until it marks no further row."""
    before = -1
    while (count := sum(int(rows.sum()) for rows in marked.values())) > before:
        before = count
        yield


def linked(outlines: Sequence[Outline], cells: dict[str, Cells]) -> tuple[Dataset, dict[Link, int]]:
    """Without the orphans, which show nothing that new rows should keep. Also counts those."""
    sizes, counts = {table: len(next(iter(own.values()))) for table, own in cells.items()}, {}
    rows, orphans = Rows(cells, sizes, {}), {name: np.zeros(sizes[name], bool) for name in sizes}
    caseless = {(one.name, name) for one in outlines for name in one.caseless}
    for link in (link for outline in outlines for link in outline.links):
        keys, wanted = marks(cells[link.parent], link.key), marks(cells[link.child], link.columns)
        if any((link.parent, name) in caseless for name in link.key):
            keys, wanted = ([mark and mark.lower() for mark in own] for own in (keys, wanted))
        places = dict(zip(keys, range(len(keys)), strict=True)) | {None: -1}
        found = np.array([places.get(key, -2) for key in wanted], int)
        if link.when:
            found[cells[link.child][link.when[0]] != link.when[1]] = -1
        if (missing := found == -2).any():
            counts[link] = int(missing.sum())
        rows.parents[link] = np.maximum(found, -1)
        orphans[link.child] |= missing
    rows.spread(orphans, up=(), down=rows.parents)
    rows = rows.keeping({name: np.flatnonzero(~lost) for name, lost in orphans.items()})
    schemas = {outline.name: outline for outline in outlines}
    return replace(Dataset.of_columns(rows.cells), schemas=schemas, parents=rows.parents), counts


def marks(
    cells: Mapping[str, Array], columns: Sequence[str], nulls: bool = False
) -> list[str | None]:
    """For each row, its key as one text. Unless `nulls` count, one with a null has none."""
    rows = zip(*(cells[name].tolist() for name in columns), strict=True)
    return [
        None if (NULL in row or MISSING in row) and not nulls else "\x1f".join(row) for row in rows
    ]


def is_unique(cells: Mapping[str, Array], columns: Sequence[str]) -> bool:
    for count in _FIRST_ROWS, None:
        some = {name: cells[name][:count] for name in columns}
        filled = [mark for mark in marks(some, columns) if mark is not None]
        if len(set(filled)) < len(filled):
            return False
    return bool(filled)


def _by_depth(parents: Array) -> list[Array]:
    above = np.where(parents == np.arange(len(parents)), -1, parents)
    depths = (above >= 0).astype(np.int64)
    for _ in range(len(parents).bit_length()):  # each step looks twice as far up
        places = np.flatnonzero(above >= 0)
        depths[places] += depths[above[places]]
        above[places] = above[above[places]]
    depths[above >= 0] = 0  # in a cycle, no row comes first
    order = np.argsort(depths, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(depths[order])) + 1)
