"""Rows that follow one another. Each has a foreign key of no columns, to its previous row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.related.joins import Join, Later, Source
from unseen.tables.dataset import ForeignKey
from unseen.tables.linked import Rows
from unseen.tables.profile import Profile

Pairs = tuple[Array, Array]
"""The places of some rows, and of the rows that follow those."""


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
        return bool(self.group and {*self.group.columns} <= {*key} and columns & {*key})

    def ranks_in(self, rows: Rows) -> Array:
        """For rows that stand as the examples did, or in order."""
        stored = np.arange(rows.sizes[self.table])
        if not (keys := [Source(profile).values(rows) for profile in self.sorted_by]):
            return stored
        earlier, later = neighbours(rows.parents[self.group] if self.group else 0 * stored, stored)
        is_newest_first = not (keys[-1][later] > keys[-1][earlier]).any()
        return np.argsort(np.lexsort([-stored if is_newest_first else stored, *keys]))

    def previous(self, rows: Rows, ranks: Array) -> Array:
        """For each row the place of the previous one, or -1."""
        owners = rows.parents[self.group] if self.group else np.zeros(len(ranks), int)
        earlier, later = neighbours(owners, ranks)
        places = np.full(len(ranks), -1)
        places[later] = earlier
        return places


def neighbours(owners: Array, by: Array) -> Pairs:
    order = np.lexsort((by, owners))
    same = (np.diff(owners[order]) == 0) & (owners[order[1:]] >= 0)
    return order[:-1][same], order[1:][same]
