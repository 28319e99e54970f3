"""The columns from which a table's rules are learnt: its own, then those of related rows."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from unseen.learning.related.sources import Sources
from unseen.model.related.joins import Join, Source, mark_as_joined, record_cells
from unseen.tables.encoders.column import Column, column_for
from unseen.tables.encoders.fields import Kind
from unseen.tables.table import NULL


def columns_and_cells(
    real: Sources, table: str, own: Sequence[str], joins: Sequence[Join], fixed: Collection[str]
) -> tuple[list[Column], list[list[str]]]:
    """The columns and their real cells."""
    profiles = real.profiles[table]
    cells = record_cells(real.rows, table, own, joins)
    columns = [column_for("", 0, cells[0], 0)]
    for at, name in enumerate(own, 1):
        columns.append(column := profiles[name].column.duplicate(name, at))
        if NULL not in cells[at]:
            column.blanks.remove(NULL)
        if real.refers_elsewhere(profiles[name]):
            column.declared = replace(column.declared, listed=True)
    for join in joins:
        columns.append(column := _joined_column(real, join, len(columns), fixed))
        for field in (field for piece in column.pieces for field in piece.fields):
            field.related &= field.kind is not Kind.PART or field.part == "year"
    return columns, cells


def _joined_column(real: Sources, join: Join, index: int, fixed: Collection[str]) -> Column:
    if isinstance(join, Source) and not join.whole:
        column = join.profile.column.duplicate(join.name, index)
        if join.profile.table not in fixed:
            is_measured = bool(join.profile.quantity) and not join.profile.is_category
            column.declared = replace(column.declared, measured=is_measured)
    else:
        column = column_for(join.name, index, [*join.possible_cells(real.rows), NULL], 0)
    mark_as_joined(column, join)
    return column
