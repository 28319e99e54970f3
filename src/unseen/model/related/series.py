"""Rows that follow one another. Each has a foreign key of no columns, to its previous row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from unseen.expressions.arrays import Array, numbered_cells
from unseen.model.related.joins import Join, Later, Source
from unseen.tables.dataset import ForeignKey
from unseen.tables.linked import Rows
from unseen.tables.profile import Profile
from unseen.tables.table import NULL

Pairs = tuple[Array, Array]
"""The places of some rows, and of the rows that follow those."""

LastRows = dict[str, dict[str, str]]
"""For each member of a panel, the cells that its next row follows."""


@dataclass(frozen=True)
class Series:
    table: str
    group: ForeignKey | None
    """Its children by this foreign key follow one another. If None, all its rows do."""
    order: Profile | None
    """A column that never falls from one row to the next."""
    ranks: Array
    """Each real row's place in that order."""
    columns: list[Profile]
    is_strict: bool
    """Whether the rows do more than rise or count on."""
    sorted_by: Sequence[Profile] = ()
    """Where the examples do not stand in its order, the columns that give it, the decisive last."""
    within: Profile | None = None
    """In a panel, the category whose rows follow one another, such as a region."""

    @property
    def foreign_key(self) -> ForeignKey:
        """From a row to the previous one."""
        return ForeignKey(self.table, (), self.table, ())

    @property
    def joins(self) -> list[Join]:
        before = map(self.previous_of, self.columns)
        return [*before, *([Later(self.foreign_key, ())] if self.group else [])]

    def previous_of(self, profile: Profile) -> Source:
        """The same column in the previous row."""
        return Source(profile, (self.foreign_key,))

    def keeps_unique(self, key: Sequence[str]) -> bool:
        """Whether the key has the group and a quantity that goes on from the previous row's."""
        columns = {profile.name for profile in self.columns if profile.quantity}
        owner = self.group.columns if self.group else [self.within.name] if self.within else []
        return bool(owner and {*owner} <= {*key} and columns & {*key})

    def members(self, cells: Mapping[str, Array]) -> Array:
        """For each row, its category in a panel. Any other table is a panel of one."""
        if self.within:
            return cells[self.within.name]
        return np.full(len(next(iter(cells.values()))), "", object)

    def ranks_in(self, rows: Rows) -> Array:
        """For rows that stand as the examples did, or in order."""
        stored = np.arange(rows.sizes[self.table])
        if not (keys := [Source(profile).values(rows) for profile in self.sorted_by]):
            return stored
        earlier, later = neighbours(self._owners(rows), stored)
        is_newest_first = not (keys[-1][later] > keys[-1][earlier]).any()
        return np.argsort(np.lexsort([-stored if is_newest_first else stored, *keys]))

    def previous(self, rows: Rows, ranks: Array) -> Array:
        """For each row the place of the previous one, or -1."""
        earlier, later = neighbours(self._owners(rows), ranks)
        places = np.full(len(ranks), -1)
        places[later] = earlier
        return places

    def _owners(self, rows: Rows) -> Array:
        if self.group:
            return rows.parents[self.group]
        return numbered_cells(self.members(rows.cells[self.table]))


def neighbours(owners: Array, by: Array) -> Pairs:
    order = np.lexsort((by, owners))
    same = (np.diff(owners[order]) == 0) & (owners[order[1:]] >= 0)
    return order[:-1][same], order[1:][same]


def advanced(last: LastRows, series: Series, cells: Mapping[str, Array]) -> LastRows:
    """After these rows, which stand in their order."""
    places = {member: at for at, member in enumerate(series.members(cells).tolist())}
    names = next(iter(last.values()))
    return last | {own: {name: cells[name][at] for name in names} for own, at in places.items()}


def following(last: LastRows, series: Series, cells: Mapping[str, Array], name: str) -> list[str]:
    """For each of these rows, the cell of that column in the last row of its member."""
    return [last.get(member, {}).get(name, NULL) for member in series.members(cells).tolist()]
