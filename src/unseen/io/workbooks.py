"""One sheet of an .xlsx workbook, read and written with its types."""

import math
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from io import BytesIO
from pathlib import Path
from typing import Any

from unseen.errors import UnseenError
from unseen.io.extras import required
from unseen.io.headers import count_titles
from unseen.io.json_rows import as_text
from unseen.io.tables import HEAD, Row
from unseen.messages import listed, quoted, visible
from unseen.text_table import told_apart

MAX_ROWS = 1_048_575  # below the header
_NATIVE = str | int | float | Decimal | date | time | timedelta | None

_Rows = list[tuple[int, list[tuple[Any, str]]]]
"""Each with its number, and the value and the number format of each cell."""


@dataclass(frozen=True)
class Uncomputed:
    """A formula that a program wrote, and that no spreadsheet has yet given a result."""

    place: str


@dataclass(frozen=True)
class Sheet:
    title: str
    names: list[str]
    columns: list[list[Any]]
    numbers: list[int]
    formats: Mapping[str, str]
    """How each column shows its numbers or dates."""
    headings: Mapping[str, str]
    """The header's own text for each column, which two may share."""

    def require_results(self, places: Iterable[int], source: str) -> None:
        for at in places:
            for cell in (one for one in self.columns[at] if isinstance(one, Uncomputed)):
                raise UnseenError(
                    f"{source}, cell {cell.place}: a formula of {quoted(self.names[at])} has no "
                    "stored result; open the workbook in a spreadsheet program and save it"
                )


def read_sheet(data: bytes, source: str, title: str | None, headed: bool) -> Sheet:
    """The named sheet, or the only one that has cells. A formula gives its stored result."""
    openpyxl = required("openpyxl", "excel", "a workbook")
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it drops
            book, formulas = (
                openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=results)
                for results in (True, False)
            )
            wanted = [one for one in book.worksheets if title in (None, one.title)]
            sheets = {
                one.title: rows
                for one in wanted
                if (rows := _filled_rows(one, formulas[one.title]))
            }
    except Exception as error:  # a damaged archive fails in many ways
        raise UnseenError(
            f"{source} cannot be read as a workbook: {visible(str(error))}; save it as CSV"
        ) from None
    if len(sheets) != 1:
        problem = (
            f"has no filled sheet {quoted(title)}" if title else f"has {len(sheets)} filled sheets"
        )
        raise UnseenError(
            f"{source} {problem}; choose one with --sheet: {listed(book.sheetnames, 20)}"
        )
    [(title, rows)] = sheets.items()
    head = [
        Row(n, n, ["" if v is None else str(v) for v, _ in cells], "") for n, cells in rows[:HEAD]
    ]
    rows = rows[count_titles(head) :]
    header, rows = (rows[0][1], rows[1:]) if headed else ([], rows)
    # Where two sheets were pasted together, the header comes again.
    heading = [value for value, _ in header if value is not None]
    rows = [row for row in rows if [value for value, _ in row[1] if value is not None] != heading]
    width = max(len(cells) for cells in [header, *(cells for _, cells in rows)])
    headings, columns, formats = [], [], []
    for at in range(width):
        cells = [own[at] if at < len(own) else (None, "") for _, own in rows]
        name = header[at][0] if at < len(header) else None
        if name is not None or any(value is not None for value, _ in cells):
            number = f"column {at + 1}" if headed else str(at + 1)
            headings.append(number if name is None else str(name).strip())
            columns.append([value for value, _ in cells])
            formats.append(next((shown for value, shown in cells if value is not None), "General"))
    names = told_apart(headings)
    by_name = (dict(zip(names, own, strict=True)) for own in (formats, headings))
    return Sheet(title, names, columns, [number for number, _ in rows], *by_name)


def require_room(rows: int) -> None:
    if rows > MAX_ROWS:
        raise UnseenError(f"a sheet holds at most {MAX_ROWS:,} rows; write CSV or Parquet")


def write_sheet(
    path: Path, names: Sequence[str], rows: Iterable[Sequence[Any]], like: Sheet | None
) -> None:
    openpyxl = required("openpyxl", "excel", "a workbook")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(like.title if like else None)
    formats = [like.formats.get(name) if like else None for name in names]

    def cell(value: Any, shown: str | None = None) -> Any:
        if isinstance(value, datetime) and value.tzinfo:
            value = value.astimezone(UTC).replace(tzinfo=None)
        elif isinstance(value, time) and value.tzinfo:
            value = value.isoformat()
        # A workbook keeps 15 digits of a number, and has no infinity.
        too_long = isinstance(value, int) and abs(value) >= 10**15
        if too_long or not isinstance(value, _NATIVE) or value in (math.inf, -math.inf):
            value = as_text(value)
        made = openpyxl.cell.WriteOnlyCell(sheet, value)
        if isinstance(value, str):
            made.data_type = "s"  # never a formula
        if shown and value is not None:
            made.number_format = shown
        return made

    try:
        sheet.append([cell(like.headings[name] if like else name) for name in names])
        for count, row in enumerate(rows, start=1):
            require_room(count)
            sheet.append(list(map(cell, row, formats)))
    except openpyxl.utils.exceptions.IllegalCharacterError:
        raise UnseenError("a cell has a control character, which a workbook cannot hold") from None
    finally:
        book.save(path)


def _filled_rows(results: Any, formulas: Any) -> _Rows:
    """`results` and `formulas` are the same sheet, as it is read in each way."""
    rows = list(_cells(results))
    # A formula whose result is the empty text has the type of text.
    doubtful = {
        cell.coordinate
        for row in rows
        for cell in row
        if cell.value is None and cell.data_type == "n" and hasattr(cell, "coordinate")
    }
    written = (cell for row in _cells(formulas) for cell in row) if doubtful else ()
    uncomputed = doubtful & {cell.coordinate for cell in written if cell.data_type == "f"}

    def value(cell: Any) -> Any:
        lacking = cell.value is None and getattr(cell, "coordinate", None) in uncomputed
        return Uncomputed(cell.coordinate) if lacking else cell.value

    read = ([(value(cell), cell.number_format) for cell in row] for row in rows)
    return [(n, row) for n, row in enumerate(read, 1) if any(one is not None for one, _ in row)]


def _cells(sheet: Any) -> Iterator[Sequence[Any]]:
    sheet.reset_dimensions()  # some programs store wrong ones
    yield from sheet.iter_rows()
