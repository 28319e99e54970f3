"""In a hierarchy, a cell that is its parent's with a part of the row's own added, as 1/4/9 is."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from unseen.expressions.arrays import Array
from unseen.related.tables import Cells, Link, Outline, Rows

_FEWEST_CHILDREN = 5


@dataclass(frozen=True)
class Path:
    link: Link
    column: str
    part: str

    def cells(self, rows: Rows, real: Rows, templates: Array) -> Array:
        """Each row adds what its template does, with its own part in place of the template's."""
        old, new = real.cells[self.link.child], rows.cells[self.link.child]
        added = _added(old[self.column], real.parents[self.link])[templates]
        parts = zip(added, old[self.part][templates], new[self.part], strict=True)
        cells = np.array([text.replace(was, now, 1) for text, was, now in parts], object)
        for places in rows.generations(self.link)[1:]:
            cells[places] = cells[rows.parents[self.link][places]] + cells[places]
        return cells

    def __str__(self) -> str:
        return f"{self.column} is the parent's {self.column} followed by {self.part}"


def paths_of(rows: Rows, outline: Outline) -> list[Path]:
    own = (link for link in outline.links if link.parent == outline.name)
    return [
        path for link in own for path in _paths(link, rows.cells[link.child], rows.parents[link])
    ]


def _paths(link: Link, cells: Cells, parents: Array) -> Iterator[Path]:
    children = np.flatnonzero(parents >= 0)
    if len(children) < _FEWEST_CHILDREN:
        return
    for name, own in cells.items():
        if name not in link.key and all(own[at].startswith(own[parents[at]]) for at in children):
            added = _added(own, parents)
            for part in (one for one in cells if one != name):
                if all(cells[part][at] and cells[part][at] in added[at] for at in children):
                    yield Path(link, name, part)
                    break


def _added(cells: Array, parents: Array) -> Array:
    above = np.where(parents >= 0, cells[parents], "")
    return np.array(
        [one.removeprefix(start) for one, start in zip(cells, above, strict=True)], object
    )
