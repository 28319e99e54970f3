"""Which rules the finished rows of one related table break, as told from their cells alone."""

from collections.abc import Iterable, Iterator

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.related.joins import Source, record_cells
from unseen.model.related.series import LastRows, following
from unseen.model.related.siblings import SiblingRule
from unseen.model.related.table import RelatedTable
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.shapes import Shapes, breaches_by_shape
from unseen.model.rules.written import spans_rows
from unseen.tables.encoders.column import Faults
from unseen.tables.encoders.fields import Records
from unseen.tables.linked import Rows, marks


def new_breaches(
    table: RelatedTable, rows: Rows, last: LastRows, shapes: Shapes
) -> Iterator[tuple[str, Array]]:
    """Each rule of the closure, with the rows that break it. The first row follows `last`."""
    cells = rows.cells[table.name]
    read = _joined(table, rows, np.arange(rows.sizes[table.name]), last)
    yield from breaches_by_shape(table.learnt, read, table.book.active, shapes)
    # New rows repeat a key that has no new values left, so proposals may too.
    binding = {*table.keys.evident} - {*table.keys.given_up}
    for key in (key for key in table.keys.all if key in binding):
        first: dict[str | None, int] = {}
        places = enumerate(marks(cells, key))
        repeats = [mark is not None and first.setdefault(mark, at) != at for at, mark in places]
        yield f"{' and '.join(key)} is unique", np.array(repeats, bool)
    for reference in table.references:
        yield str(reference), reference.broken(cells)
    yield from _of_siblings(table.siblings, rows)


def stated_breaches(table: RelatedTable, rows: Rows) -> Iterator[tuple[str, Array]]:
    """Each stated rule that spans rows, with the rows that break it."""
    written = (rule for rule in table.book.active if rule.family is Family.WRITTEN)
    stated = (rule for rule in table.stated if isinstance(rule, Rule))
    if rules := [*stated, *(rule for rule in written if spans_rows(rule.text))]:
        ranks = table.series.ranks_in(rows) if table.series else np.zeros(0)
        records, _ = _joined(table, rows, ranks, {})
        yield from table.learnt.breaches(records, {}, rules, every=True)
    yield from _of_siblings([rule for rule in table.siblings if rule in table.stated], rows)


def _joined(
    table: RelatedTable, rows: Rows, ranks: Array, last: LastRows
) -> tuple[Records, Faults]:
    if table.series:
        rows.parents[table.series.foreign_key] = table.series.previous(rows, ranks)
    columns = record_cells(rows, table.name, table.own, table.joins)
    for join, column in table.joins.items():
        if last and (series := table.series) and isinstance(join, Source):
            cells = following(last, series, rows.cells[table.name], join.profile.name)
            for at in np.flatnonzero(rows.parents[series.foreign_key] < 0).tolist():
                columns[column.index][at] = cells[at]
    return table.learnt.encoder.read(columns)


def _of_siblings(rules: Iterable[SiblingRule], rows: Rows) -> Iterator[tuple[str, Array]]:
    for rule in rules:
        yield rule.text, np.append(rule.broken(rows), False)[rows.parents[rule.foreign_key]]
