"""One sheet of an .xlsx workbook, read and written with its types."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from typing import Any

from unseen.errors import UnseenError
from unseen.io.extras import required
from unseen.io.headers import count_titles
from unseen.io.json_rows import dumps
from unseen.io.tables import HEAD, Row
from unseen.messages import listed, quoted, visible

MAX_ROWS = 1_048_575  # below the header


@dataclass(frozen=True)
class Sheet:
    title: str
    names: list[str]
    columns: list[list[Any]]
    numbers: list[int]
    formats: Mapping[str, str]
    """How each column shows its numbers or dates."""


def read_sheet(data: bytes, source: str, title: str | None, headed: bool) -> Sheet:
    """The named sheet, or the only one that has cells. A formula gives its stored result."""
    openpyxl = required("openpyxl", "excel", "a workbook")
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it drops
            book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)
            wanted = [one for one in book.worksheets if title in (None, one.title)]
            sheets = {one.title: rows for one in wanted if (rows := _filled_rows(one))}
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
    width = max(len(cells) for cells in [header, *(cells for _, cells in rows)])
    names, columns, formats = [], [], {}
    for at in range(width):
        cells = [own[at] if at < len(own) else (None, "") for _, own in rows]
        name = header[at][0] if at < len(header) else None
        if name is not None or any(value is not None for value, _ in cells):
            names.append(str(name).strip() if name is not None else f"{'column ' * headed}{at + 1}")
            columns.append([value for value, _ in cells])
            formats[names[-1]] = next(
                (shown for value, shown in cells if value is not None), "General"
            )
    return Sheet(title, names, columns, [number for number, _ in rows], formats)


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
        # A workbook keeps 15 digits of a number.
        if isinstance(value, list | dict) or (isinstance(value, int) and abs(value) >= 10**15):
            value = dumps(value)
        made = openpyxl.cell.WriteOnlyCell(sheet, value)
        if isinstance(value, str):
            made.data_type = "s"  # never a formula
        if shown and value is not None:
            made.number_format = shown
        return made

    try:
        sheet.append(list(map(cell, names)))
        for count, row in enumerate(rows, start=1):
            if count > MAX_ROWS:
                raise UnseenError(f"a sheet holds at most {MAX_ROWS:,} rows; write CSV or Parquet")
            sheet.append(list(map(cell, row, formats)))
    except openpyxl.utils.exceptions.IllegalCharacterError:
        raise UnseenError("a cell has a control character, which a workbook cannot hold") from None
    finally:
        book.save(path)


def _filled_rows(sheet: Any) -> list[tuple[int, list[tuple[Any, str]]]]:
    sheet.reset_dimensions()  # some programs store wrong ones
    rows = ([(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows())
    return [(n, row) for n, row in enumerate(rows, 1) if any(value is not None for value, _ in row)]
