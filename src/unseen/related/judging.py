"""Which rules some finished rows break, as told from their cells and links alone."""

from collections.abc import Iterator, Mapping

import numpy as np

from unseen.expressions.arrays import Array
from unseen.related.joins import Source
from unseen.related.table_rules import TableRules
from unseen.related.tables import Rows, marks
from unseen.text_table import NULL


def breaches(
    table: TableRules, rows: Rows, last: Mapping[str, str] = {}
) -> Iterator[tuple[str, Array]]:
    """Each rule with the rows that break it. They are in order, and the first follows `last`."""
    cells, size = rows.cells[table.name], rows.sizes[table.name]
    if table.series:
        rows.parents[table.series.link] = table.series.previous(rows, np.arange(size))
    columns = [[NULL] * size, *(cells[name].tolist() for name in table.own)]
    for join in table.joins:
        columns.append(join.cells(rows).tolist())
        if last and isinstance(join, Source):
            columns[-1][0] = last[join.profile.name]
    model = table.model
    rules = [rule for rule in model.enforced if rule in table.book.active]
    yield from model.breaches(*model.schema.read(columns), rules)
    for key in (key for key in table.keys.all if table.keys.is_evident(key, model.evidence)):
        first: dict[str | None, int] = {}
        places = enumerate(marks(cells, key))
        repeats = [mark is not None and first.setdefault(mark, at) != at for at, mark in places]
        yield f"{' and '.join(key)} is unique", np.array(repeats, bool)
    for reference in table.references:
        yield str(reference), reference.broken(cells)
    for rule in table.siblings:
        yield rule.text, np.append(rule.broken(rows), False)[rows.parents[rule.link]]
