"""Finding the cells that spell out a row's place in a hierarchy."""

from collections.abc import Iterator

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.related.paths import TreePath, added_to_parents
from unseen.tables.dataset import Link, Outline
from unseen.tables.linked import Cells, Rows

_FEWEST_CHILDREN = 5


def paths_of(rows: Rows, outline: Outline) -> list[TreePath]:
    own = (link for link in outline.links if link.parent == outline.name)
    return [
        path for link in own for path in _paths(link, rows.cells[link.child], rows.parents[link])
    ]


def _paths(link: Link, cells: Cells, parents: Array) -> Iterator[TreePath]:
    children = np.flatnonzero(parents >= 0)
    if len(children) < _FEWEST_CHILDREN:
        return
    for name, own in cells.items():
        if name not in link.key and all(own[at].startswith(own[parents[at]]) for at in children):
            added = added_to_parents(own, parents)
            for part in (one for one in cells if one != name):
                if all(cells[part][at] and cells[part][at] in added[at] for at in children):
                    yield TreePath(link, name, part)
                    break
