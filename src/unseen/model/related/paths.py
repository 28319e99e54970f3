"""In a hierarchy, a cell that is its parent's with a part of the row's own added, as 1/4/9 is."""

from dataclasses import dataclass

import numpy as np

from unseen.expressions.arrays import Array
from unseen.tables.dataset import ForeignKey
from unseen.tables.linked import Rows


@dataclass(frozen=True)
class TreePath:
    foreign_key: ForeignKey
    column: str
    part: str

    def cells(self, rows: Rows, real: Rows, templates: Array) -> Array:
        """Each row adds what its template does, with its own part in place of the template's."""
        old, new = real.cells[self.foreign_key.child], rows.cells[self.foreign_key.child]
        added = added_to_parents(old[self.column], real.parents[self.foreign_key])[templates]
        parts = zip(added, old[self.part][templates], new[self.part], strict=True)
        cells = np.array([text.replace(was, now, 1) for text, was, now in parts], object)
        for places in rows.generations(self.foreign_key)[1:]:
            cells[places] = cells[rows.parents[self.foreign_key][places]] + cells[places]
        return cells

    def __str__(self) -> str:
        return f"{self.column} is the parent's {self.column} followed by {self.part}"


def added_to_parents(cells: Array, parents: Array) -> Array:
    above = np.where(parents >= 0, cells[parents], "")
    return np.array(
        [cell.removeprefix(start) for cell, start in zip(cells, above, strict=True)], object
    )
