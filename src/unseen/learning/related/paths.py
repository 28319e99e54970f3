"""Finding the cells that spell out a row's place in a hierarchy."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.related.paths import TreePath, added_to_parents
from unseen.tables.dataset import Dataset, ForeignKey, TableSchema
from unseen.tables.linked import Cells, Rows
from unseen.tables.table import ByColumn

_FEWEST_CHILDREN = 5


def paths_of(rows: Rows, schema: TableSchema) -> list[TreePath]:
    own = (foreign_key for foreign_key in schema.foreign_keys if foreign_key.parent == schema.name)
    return [
        path
        for foreign_key in own
        for path in _paths(foreign_key, rows.cells[foreign_key.child], rows.parents[foreign_key])
    ]


def with_paths(real: Dataset, new: Dataset, paths: Sequence[TreePath]) -> Dataset:
    """The new rows are the real ones with some cells replaced. Their paths get the new parts."""
    before, after, tables = Rows.of(real), Rows.of(new), dict(new.tables)
    for path in paths:
        name = path.foreign_key.child
        after.cells[name][path.column] = path.cells(after, before, np.arange(after.sizes[name]))
        columns: list[Any] = list(after.cells[name].values())
        tables[name] = replace(tables[name], rows=ByColumn(columns))
    return replace(new, tables=tables)


def _paths(foreign_key: ForeignKey, cells: Cells, parents: Array) -> Iterator[TreePath]:
    children = np.flatnonzero(parents >= 0)
    if len(children) < _FEWEST_CHILDREN:
        return
    for name, own in cells.items():
        if name not in (*foreign_key.key, *foreign_key.columns) and all(
            own[at].startswith(own[parents[at]]) for at in children
        ):
            added = added_to_parents(own, parents)
            for part in (cell for cell in cells if cell != name):
                if all(cells[part][at] and cells[part][at] in added[at] for at in children):
                    yield TreePath(foreign_key, name, part)
                    break
