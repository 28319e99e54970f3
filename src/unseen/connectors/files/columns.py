"""One column of a CSV or TSV file."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from unseen.connectors.files.csv_reader import HEAD, UNDELIMITED, CsvReader, CsvRow, column_name
from unseen.connectors.files.headers import (
    header_of,
    outline,
)
from unseen.errors import SeveralColumns, UnseenError, warn
from unseen.messages import listed, quoted


@dataclass
class FileColumn:
    """Values as they were written, each with the number of its line."""

    values: list[str] = field(default_factory=list)
    numbers: Sequence[int] = field(default_factory=list)
    headings: dict[str, int] = field(default_factory=dict)
    """The cells that were taken for a header or a title. They might have been data."""
    unit: str = "line"

    def doubtful_heading(self) -> tuple[str, int] | None:
        """One that has a digit and looks like the values below it."""
        numbered = (pair for pair in self.headings.items() if re.search("[0-9]", pair[0]))
        return next(
            (pair for pair in numbered if outline(pair[0]) in map(outline, self.values[:HEAD])),
            None,
        )


def table_column(table: CsvReader, name: str | None, headed: bool) -> FileColumn:
    header = header_of(table, None if name is None else [name], headed)
    if not headed:
        return _unheaded(table, header, name)
    if name is not None and column_name(name) not in header.names:
        names = _names(header)
        raise UnseenError(
            f"{table.source} has no column {quoted(name)}; "
            + (f"its header seems to be {names}" if names else "it is empty")
        )
    if name is None:
        index = _only_index(table, header)
    elif header.names.count(column_name(name)) > 1:
        raise UnseenError(
            f"{table.source}, line {header.line}: more than one column is called {quoted(name)}"
        )
    else:
        index = header.names.index(column_name(name))
    column = _column(table.below(header) if header.cells else (), index)
    for row in table.head(header.delimiter):
        if row.line <= header.line and row.cells[index:]:
            column.headings.setdefault(row.cells[index], row.line)
    return column


def _only_index(table: CsvReader, header: CsvRow) -> int:
    several = header.reach > 1 and sum(map(bool, header.names)) > 1
    filled = set() if several else _filled(table.rows(header, header.line))
    if several or len(filled) > 1:
        raise SeveralColumns(
            f"{table.source} has more than one column, so choose one with --column; "
            f"its header seems to be {_names(header)}"
        )
    if header.delimiter == UNDELIMITED and "|" in "".join(header.cells):
        warn(
            f"{table.source} was read as one column; if | separates several, give --column or "
            "--columns"
        )
    return min(filled, default=0)


def _unheaded(table: CsvReader, first: CsvRow, number: str | None) -> FileColumn:
    rows = list(table.rows(first, 1))
    if number is None:
        if len(filled := _filled(rows)) > 1:
            raise SeveralColumns(
                f"{table.source} has {len(filled)} columns; choose one by number, as --column 1"
            )
        return _column(rows, min(filled, default=0))
    width = max(len(first.cells), 1)
    if not re.fullmatch("[0-9]{1,9}", number) or not 1 <= int(number) <= width:
        raise UnseenError(
            f"with --no-header, --column is a number from 1 to {width}, not {quoted(number)}"
        )
    return _column(rows, int(number) - 1)


def _names(header: CsvRow) -> str:
    return listed([cell.strip() for cell in header.cells if cell.strip()], most=20)


def _filled(rows: Iterable[tuple[int, list[str]]]) -> set[int]:
    return {index for _, cells in rows for index, cell in enumerate(cells) if cell.strip()}


def _column(rows: Iterable[tuple[int, list[str]]], index: int) -> FileColumn:
    values, lines = [], []
    for line, cells in rows:
        if index < len(cells):
            values.append(cells[index])
            lines.append(line)
    return FileColumn(values, lines)
