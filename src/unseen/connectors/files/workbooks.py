"""One sheet of an .xlsx workbook, read and written with its types."""

import math
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from io import BytesIO
from itertools import chain, islice
from operator import is_not
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from unseen.connectors.extras import required
from unseen.connectors.files.csv_reader import HEAD, CsvRow
from unseen.connectors.files.headers import count_titles
from unseen.connectors.files.json_rows import as_text
from unseen.connectors.files.text import check_expansion
from unseen.errors import TooLarge, UnseenError
from unseen.messages import listed, quoted, visible
from unseen.tables.table import chosen, told_apart

MAX_ROWS = 1_048_575  # below the header
_NATIVE = str | int | float | Decimal | date | time | timedelta | None

_Rows = dict[int, dict[int, tuple[Any, str]]]
"""By the numbers of its row and its column, the value and the number format of each filled cell."""


@dataclass(frozen=True)
class Uncomputed:
    """A formula that a program wrote, and that no spreadsheet has yet given a result."""

    place: str


@dataclass(frozen=True)
class Sheet:
    title: str
    columns: dict[str, list[Any]]
    numbers: list[int]
    formats: dict[str, str]
    """How each column shows its numbers or dates."""
    headings: Mapping[str, str]
    """The header's own text for each column, which two may share."""


def read_sheet(
    data: bytes, source: str, title: str | None, headed: bool, wanted: Sequence[str] | None
) -> Sheet:
    """The `wanted` columns of the named sheet, or of the only one that has cells."""
    title, rows = _only_sheet(data, source, title)
    places = sorted({at for cells in rows.values() for at in cells})
    head = [
        CsvRow(number, number, [str(cells[at][0]) if at in cells else "" for at in places], "")
        for number, cells in islice(rows.items(), HEAD)
    ]
    numbers = list(rows)[count_titles(head) :]
    header = {at: value for at, (value, _) in rows[numbers.pop(0)].items()} if headed else {}
    # Where two sheets were pasted together, the header comes again.
    heading = list(header.values())
    numbers = [n for n in numbers if [value for value, _ in rows[n].values()] != heading]
    places = sorted({*header, *(at for number in numbers for at in rows[number])})
    headings = [str(header.get(at, f"column {at}" if headed else at)).strip() for at in places]
    names = told_apart(headings)
    sheet = Sheet(title, {}, numbers, {}, dict(zip(names, headings, strict=True)))
    for at in chosen(names, wanted, source):
        cells = [rows[number].get(places[at], (None, "")) for number in numbers]
        for cell in (value for value, _ in cells if isinstance(value, Uncomputed)):
            raise UnseenError(
                f"{source}, cell {cell.place}: a formula of {quoted(names[at])} has no "
                "stored result; open the workbook in a spreadsheet program and save it"
            )
        sheet.columns[names[at]] = [value for value, _ in cells]
        sheet.formats[names[at]] = next((shown for _, shown in cells if shown), "General")
    return sheet


def _only_sheet(data: bytes, source: str, title: str | None) -> tuple[str, _Rows]:
    """A formula gives its stored result."""
    openpyxl = required("openpyxl", "excel", "a workbook")
    try:
        check_expansion(
            data, sum(part.file_size for part in ZipFile(BytesIO(data)).filelist), source
        )
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it drops
            book, formulas = (
                openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=results)
                for results in (True, False)
            )
            wanted = [sheet for sheet in book.worksheets if title in (None, sheet.title)]
            sheets = {
                sheet.title: rows
                for sheet in wanted
                if (rows := _filled_rows(sheet, formulas[sheet.title]))
            }
    except TooLarge:
        raise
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
    return sheets.popitem()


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
    rows: _Rows = {}
    doubtful = set[str]()
    for cell in _cells(results):
        if cell.value is not None:
            rows.setdefault(cell.row, {})[cell.column] = cell.value, cell.number_format
        elif cell.data_type == "n":  # a formula whose result is the empty text has the type of text
            doubtful.add(cell.coordinate)
    for cell in _cells(formulas) if doubtful else ():
        if cell.data_type == "f" and cell.coordinate in doubtful:
            rows.setdefault(cell.row, {})[cell.column] = Uncomputed(cell.coordinate), ""
    return dict(sorted(rows.items()))


def _cells(sheet: Any) -> Iterator[Any]:
    """Those that the file has. The library pads each row up to its last, however far that is."""
    padding = required("openpyxl.cell.read_only", "excel", "a workbook").EMPTY_CELL
    sheet.reset_dimensions()  # some programs store wrong ones
    return filter(partial(is_not, padding), chain.from_iterable(sheet.iter_rows()))
