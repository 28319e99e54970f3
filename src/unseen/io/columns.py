"""One column of a CSV or TSV file."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from unseen.errors import UnseenError, UnseenWarning
from unseen.io.tables import HEAD, UNDELIMITED, Row, Table, column_name
from unseen.messages import listed, quoted

_MOST_TITLES = 5
_DIGIT = re.compile("[0-9]")
_RUNS = re.compile(r"(\d+)|([A-Z]+)|([^\W\d_]+)")


@dataclass
class Column:
    """Values as they were written, each with its line."""

    values: list[str] = field(default_factory=list)
    lines: Sequence[int] = field(default_factory=list)
    headings: dict[str, int] = field(default_factory=dict)
    """The cells that were taken for a header or a title. They might have been data."""

    def doubtful_heading(self) -> tuple[str, int] | None:
        """One that has a digit and looks like the values below it."""
        outlines = set(map(outline, self.values[:HEAD]))
        numbered = (pair for pair in self.headings.items() if _DIGIT.search(pair[0]))
        return next((pair for pair in numbered if outline(pair[0]) in outlines), None)


def table_column(table: Table, name: str | None, headed: bool) -> Column:
    if not headed:
        return _unheaded(table, name)
    if name is None:
        return _only_column(table)
    header = table.find({column_name(name)}.issubset)
    if header is None:
        cells = _likely_names(table, _first_full_row(table))
        raise UnseenError(
            f"{table.source} has no column {quoted(name)}; "
            + (f"its header seems to be {listed(cells, most=20)}" if cells else "it is empty")
        )
    if header.names.count(column_name(name)) > 1:
        raise UnseenError(
            f"{table.source}, line {header.line}: more than one column is called {quoted(name)}"
        )
    return _below(table, header, header.names.index(column_name(name)))


def _unheaded(table: Table, number: str | None) -> Column:
    first = _first_full_row(table)
    rows = list(table.rows(1, first.delimiter))
    if number is None:
        filled = _filled(rows)
        if len(filled) > 1:
            raise UnseenError(
                f"{table.source} has {len(filled)} columns; choose one by number, as --column 1"
            )
        return _column(table, first, rows, min(filled, default=0))
    width = max(len(first.cells), 1)
    if not re.fullmatch("[0-9]{1,9}", number) or not 1 <= int(number) <= width:
        raise UnseenError(
            f"with --no-header, --column is a number from 1 to {width}, not {quoted(number)}"
        )
    return _column(table, first, rows, int(number) - 1)


def _only_column(table: Table) -> Column:
    header = _first_full_row(table)
    if not header.cells:
        return Column()
    rows = list(table.rows(header.line, header.delimiter))
    if len(filled := _filled(rows)) > 1:
        raise UnseenError(
            f"{table.source} has more than one column, so choose one with --column; "
            f"its header seems to be {listed(_likely_names(table, header), most=20)}"
        )
    index = min(filled, default=0)
    cells = [(line, row[index]) for line, row in rows if row[index:] and row[index].strip()]
    if titles := _count_titles(cells):
        line, name = cells[titles]
        warnings.warn(
            f"{table.source}: took line {line}, {quoted(name)}, for the header, and what is above "
            "it for a title; --column names the header",
            UnseenWarning,
            stacklevel=1,
        )
        header = Row(line, cells[titles + 1][0] - 1, dict(rows)[line], header.delimiter)
    return _below(table, header, index)


def _count_titles(cells: list[tuple[int, str]]) -> int:
    """In one column, a title is set off or has spaces, and its header is a word above codes."""
    for count in range(1, min(_MOST_TITLES, len(cells) - 1)):
        (above, title), (line, header), (_, value) = cells[count - 1 : count + 2]
        if line == above + 1 and " " not in title.strip():
            break
        if not _DIGIT.search(header) and _DIGIT.search(value):
            values = {outline(text) for _, text in cells[count + 1 : HEAD]}
            return (
                count if values.isdisjoint(outline(text) for _, text in cells[: count + 1]) else 0
            )
    return 0


def outline(text: str) -> str:
    """The text with each run of digits, of capitals or of other letters as one mark."""
    return _RUNS.sub(lambda run: str(run.lastindex), text.strip())


def _first_full_row(table: Table) -> Row:
    """The first row with as many cells as most rows have, by the delimiter that fits best."""

    def verdict(delimiter: str) -> tuple[tuple[int, int], Row]:
        rows = [row for row in table.head(delimiter) if any(map(str.strip, row.cells))]
        widths = Counter(len(row.cells) for row in rows)
        width = max(widths, key=lambda width: (widths[width], width), default=0)
        first = next((row for row in rows if len(row.cells) >= width), Row(1, 1, [], delimiter))
        return ((widths[width], width) if width > 1 else (0, 0)), first

    # With no better evidence, the first of equals wins.
    return max(map(verdict, (UNDELIMITED, "\t", ";", ",")), key=lambda pair: pair[0])[1]


def _likely_names(table: Table, first: Row) -> list[str]:
    """A spreadsheet pads its title with empty cells, so the header is the first fullest row."""
    rows = [row.cells for row in table.head(first.delimiter) if row.line >= first.line]
    filled = ([cell.strip() for cell in cells if cell.strip()] for cells in rows[:_MOST_TITLES])
    return max(filled, key=len, default=[])


def _filled(rows: list[tuple[int, list[str]]]) -> set[int]:
    return {index for _, cells in rows for index, cell in enumerate(cells) if cell.strip()}


def _below(table: Table, header: Row, index: int) -> Column:
    if len(header.cells) == 1:
        header = replace(header, delimiter=UNDELIMITED)
    column = _column(table, header, table.below(header), index)
    for row in table.head(header.delimiter):
        if row.line <= header.line and row.cells[index:]:
            column.headings.setdefault(row.cells[index], row.line)
    return column


def _column(table: Table, header: Row, rows: Iterable[tuple[int, list[str]]], index: int) -> Column:
    values, lines, width = [], [], len(header.cells)
    for line, cells in rows:
        if len(cells) > width and any(map(str.strip, cells[width:])):
            raise UnseenError(
                f"{table.source}, line {line}: the row has more cells than line {header.line}; "
                f"a value that contains {quoted(header.delimiter)} needs double quotes around it"
            )
        if index < len(cells):
            values.append(cells[index])
            lines.append(line)
    return Column(values, lines)
