"""The groups and rows that new ones must differ from."""

from collections.abc import Sequence

import numpy as np

from unseen.expressions.arrays import Array
from unseen.grouped.table import GroupedTable
from unseen.issuing.issued import Issued
from unseen.issuing.taken import entries_of
from unseen.languages.protocols import Bookmarks
from unseen.related.tables import Cells
from unseen.text_table import Row, columns_of


class TakenGroups:
    """It is also the `Destination` of new rows, which holds those that were `shown`."""

    def __init__(
        self, groups: GroupedTable, shown: Sequence[Row], ledger: Issued[str] | None
    ) -> None:
        self._groups, self._ledger, self._keys = groups, ledger, groups.keys
        self._shown = groups.split(columns_of(shown, len(groups.table.names))).cells
        self._used = set(self._entries(shown)) if shown else set()
        self.marks: Bookmarks = {}
        """Where each counter stopped in the ledger's last run."""

    def claim(self, rows: Sequence[Row]) -> bool:
        """Whether this group is new. If so, it is taken from now on."""
        entries, known = self._entries(rows), self._groups.flat.known
        if not self._used.isdisjoint(entries) or (known and known(entries)):
            return False
        if self._ledger is not None:
            if self._ledger.among(entries):
                return False
            self._ledger.claim(dict.fromkeys([*entries, *entries_of(rows, [])]))
        self._used.update(entries)
        return True

    def cells(self, table: str, columns: Sequence[str]) -> Cells:
        return {name: self._shown[table][name] for name in columns}

    def last_used(self, table: str, column: str) -> int | None:
        return self.marks.get(mark_of(column))

    def accepts(self, table: str, cells: Cells) -> Array:
        return np.ones(len(next(iter(cells.values()))), bool)

    def meeting(self, table: str, cells: Cells, condition: str) -> Array:
        return self.accepts(table, cells)

    def _entries(self, rows: Sequence[Row]) -> list[str]:
        """A new key makes all the rows of its group new."""
        entries = entries_of(rows, self._keys)
        return list(dict.fromkeys(entries[len(rows) :] or entries))


def mark_of(column: str) -> str:
    return f"groups {column}"
