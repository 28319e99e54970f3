"""The rows of a grouped table that new ones go on from."""

from collections.abc import Sequence

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.groups import Grouping
from unseen.tables.linked import Cells
from unseen.tables.table import Row, columns_of
from unseen.theory.languages.protocols import Bookmarks


class ShownGroups:
    """The `Destination` of new groups. It holds the rows that were shown, and accepts any."""

    def __init__(self, grouping: Grouping, shown: Sequence[Row], marks: Bookmarks) -> None:
        self._cells = grouping.split(columns_of(shown, len(grouping.names))).cells
        self._marks = marks

    def cells(self, table: str, columns: Sequence[str]) -> Cells:
        return {name: self._cells[table][name] for name in columns}

    def last_used(self, table: str, column: str) -> int | None:
        return self._marks.get(mark_of(column))

    def accepts(self, table: str, cells: Cells) -> Array:
        return np.ones(len(next(iter(cells.values()))), bool)

    def meeting(self, table: str, cells: Cells, condition: str) -> Array:
        return self.accepts(table, cells)


def mark_of(column: str) -> str:
    """The bookmark of a counter."""
    return f"groups {column}"
