"""The rows of related tables as arrays, with the place of each row's parents."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from unseen.expressions.arrays import Array
from unseen.tables.dataset import Dataset, ForeignKey, TableSchema
from unseen.tables.table import MISSING, NULL

NO_PARENT = "0"
"""Where no schema declares a foreign key, many applications write this in place of a null."""
_FIRST_ROWS = 2000  # which mostly have a repeat if any rows do

Cells = dict[str, Array]
"""An array of text for each column."""


@dataclass
class Rows:
    """The rows of every table: the real ones, or a batch of new ones."""

    cells: dict[str, Cells]
    sizes: dict[str, int]
    parents: dict[ForeignKey, Array]
    """For each child row, the place of its parent, or -1 for none."""
    numbers: dict[tuple[str, str], Array] = field(default_factory=dict)
    """By table and column, the quantities in its cells, once they are known."""
    _generations: dict[ForeignKey, tuple[Array, list[Array]]] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Dataset) -> "Rows":
        cells = {
            name: {column: np.asarray(own, object) for column, own in data.columns(name).items()}
            for name in data.tables
        }
        sizes = {name: len(table.rows) for name, table in data.tables.items()}
        return cls(cells, sizes, dict(data.parents))

    def child_counts(self, foreign_key: ForeignKey) -> Array:
        parents = self.parents[foreign_key]
        return np.bincount(parents[parents >= 0], minlength=self.sizes[foreign_key.parent])

    def has_parents_in(self, table: str, others: Collection[str]) -> bool:
        """Whether each row of the table has a parent in one of the others."""
        links = [key for key in self.parents if key.child == table and key.parent in others]
        return bool(links) and np.any([self.parents[key] >= 0 for key in links], axis=0).all()

    def of_parent(self, foreign_key: ForeignKey, column: str) -> Array:
        return np.append(self.cells[foreign_key.parent][column], np.array([NULL], object))[
            self.parents[foreign_key]
        ]

    def generations(self, foreign_key: ForeignKey) -> list[Array]:
        """The places of the roots of a self-reference, then of their children, and so on."""
        parents = self.parents[foreign_key]
        if foreign_key not in self._generations or self._generations[foreign_key][0] is not parents:
            self._generations[foreign_key] = parents, by_depth(parents)
        return self._generations[foreign_key][1]

    def keeping(self, kept: Mapping[str, Array]) -> "Rows":
        """These places of each table, which must include the parents of all."""
        parents = {}
        for foreign_key, old in self.parents.items():
            places = np.full(self.sizes[foreign_key.parent] + 1, -1)
            places[kept[foreign_key.parent]] = np.arange(len(kept[foreign_key.parent]))
            parents[foreign_key] = places[old[kept[foreign_key.child]]]
        cells = {
            table: {name: column[kept[table]] for name, column in columns.items()}
            for table, columns in self.cells.items()
        }
        return Rows(cells, {table: len(kept[table]) for table in self.sizes}, parents)

    def spread(
        self, marked: dict[str, Array], up: Iterable[ForeignKey], down: Iterable[ForeignKey]
    ) -> None:
        """Also mark the parents of marked rows by the keys `up`, and the children by `down`."""
        up, down = list(up), list(down)
        for _ in until_settled(marked):
            for foreign_key in up:
                parents = self.parents[foreign_key][marked[foreign_key.child]]
                marked[foreign_key.parent][parents[parents >= 0]] = True
            for foreign_key in down:
                marked[foreign_key.child] |= np.append(marked[foreign_key.parent], False)[
                    self.parents[foreign_key]
                ]


def until_settled(marked: Mapping[str, Array]) -> Iterator[None]:
    """Repeats a loop's body until it marks no further row."""
    before = -1
    while (count := sum(int(rows.sum()) for rows in marked.values())) > before:
        before = count
        yield


def linked(
    schemas: Sequence[TableSchema], cells: dict[str, Cells], undeclared: Collection[ForeignKey] = ()
) -> tuple[Dataset, dict[ForeignKey, int]]:
    """Without the orphans, which show nothing that new rows should keep. Also counts those."""
    sizes, counts = {table: len(next(iter(own.values()))) for table, own in cells.items()}, {}
    rows, orphans = Rows(cells, sizes, {}), {name: np.zeros(sizes[name], bool) for name in sizes}
    caseless = {(schema.name, name) for schema in schemas for name in schema.caseless}
    for foreign_key in (foreign_key for schema in schemas for foreign_key in schema.foreign_keys):
        keys, wanted = (
            marks(cells[foreign_key.parent], foreign_key.key),
            marks(cells[foreign_key.child], foreign_key.columns),
        )
        if any((foreign_key.parent, name) in caseless for name in foreign_key.key):
            keys, wanted = ([mark and mark.lower() for mark in own] for own in (keys, wanted))
        places = dict(zip(keys, range(len(keys)), strict=True)) | {None: -1}
        if foreign_key in undeclared:
            places.setdefault(NO_PARENT, -1)
        found = np.array([places.get(key, -2) for key in wanted], int)
        if foreign_key.when:
            found[cells[foreign_key.child][foreign_key.when[0]] != foreign_key.when[1]] = -1
        if (missing := found == -2).any():
            counts[foreign_key] = int(missing.sum())
        rows.parents[foreign_key] = np.maximum(found, -1)
        orphans[foreign_key.child] |= missing
    rows.spread(orphans, up=(), down=rows.parents)
    rows = rows.keeping({name: np.flatnonzero(~lost) for name, lost in orphans.items()})
    by_name = {schema.name: schema for schema in schemas}
    return replace(Dataset.of_columns(rows.cells), schemas=by_name, parents=rows.parents), counts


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


def by_depth(parents: Array | Sequence[int]) -> list[Array]:
    parents = np.asarray(parents, np.int64)
    above = np.where(parents == np.arange(len(parents)), -1, parents)
    depths = (above >= 0).astype(np.int64)
    for _ in range(len(parents).bit_length()):  # each step looks twice as far up
        places = np.flatnonzero(above >= 0)
        depths[places] += depths[above[places]]
        above[places] = above[above[places]]
    depths[above >= 0] = 0  # in a cycle, no row comes first
    order = np.argsort(depths, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(depths[order])) + 1)
