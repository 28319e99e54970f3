"""The one reader of delimited text: for values, rows, catalogues and proposals.

`headers` finds where its table begins.
"""

import csv
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from typing import Any

from unseen.connectors.files.footers import without_totals
from unseen.errors import UnseenError
from unseen.messages import quoted, visible

UNDELIMITED = "\x1f"  # for a table of one column, whose values may hold any delimiter
_LONGEST_CELL = 50  # lines, of a cell that arrives on a pipe
HEAD = 100  # the lines in which a header is looked for
# Excel's line that names the delimiter, and the fences and ruler of a table pasted from Markdown.
_OPENING = re.compile(r"(?:(?:sep=[,;\t|]|```\w*)(?=[\r\n]))?")
_RULER = re.compile(r"[ :|]*---[ :|-]*")


@dataclass(frozen=True)
class CsvRow:
    line: int
    last_line: int
    cells: list[str]
    delimiter: str

    @property
    def names(self) -> list[str]:
        return list(map(column_name, self.cells))

    @property
    def reach(self) -> int:
        """Its cells up to the last that is filled. Spreadsheets pad rows with empty ones."""
        return max((at for at, cell in enumerate(self.cells, 1) if cell.strip()), default=0)


class CsvReader:
    def __init__(self, text: str, source: str) -> None:
        self.source = source
        text = _OPENING.sub("", text[:20], count=1) + text[20:]
        if text[-100:].rstrip().endswith(("\n```", "\r```")):
            text = text[: text.rindex("```")]
        self._lines = list(StringIO(text, newline=""))

    def line(self, number: int) -> str:
        return "".join(self._lines[number - 1 : number])

    def head(self, delimiter: str) -> list[CsvRow]:
        """The filled rows among the first lines. A line with a stray quote is a row by itself."""
        rows, start = [], 0
        with _cells_of_any_length():
            while start < min(HEAD, len(self._lines)):
                reader = _reader(islice(self._lines, start, None), delimiter)
                try:
                    cells, count = next(reader), reader.line_num
                except csv.Error:
                    cells, count = next(_reader([self._lines[start]], delimiter, strict=False)), 1
                rows.append(CsvRow(start + 1, start := start + count, cells, delimiter))
        return [row for row in rows if row.reach]

    def rows(
        self, first: CsvRow, line: int, spaced: bool = False
    ) -> Iterator[tuple[int, list[str]]]:
        """From a line on, each row's line and cells. None may be fuller than the `first`."""
        reader = _reader(self._lines[line - 1 :], first.delimiter, spaced)
        start, width = line, len(first.cells)
        try:
            with _cells_of_any_length():
                for cells in reader:
                    if len(cells) > width and any(map(str.strip, cells[width:])):
                        raise self.overfull(start, first)
                    yield start, cells
                    start = line + reader.line_num
        except csv.Error as error:
            problem = visible(str(error).replace(f"'{UNDELIMITED}'", "the end of the line"))
            raise UnseenError(
                f"{self.source}, line {start}: {problem}; check the row's quotes"
            ) from None

    def below(self, header: CsvRow) -> Iterable[tuple[int, list[str]]]:
        """The rows under a header, less any lines of totals."""
        if len(header.cells) < 2:
            return self._below(header)
        rows = [(line, cells) for line, cells in self._below(header) if any(cells)]
        kept = without_totals(
            [cells for _, cells in rows], self.source, lambda at: f"line {rows[at][0]}"
        )
        return map(rows.__getitem__, kept)

    def _below(self, header: CsvRow) -> Iterator[tuple[int, list[str]]]:
        """Less the repeats of the header, where two files were pasted together."""
        # A file typed as "name, pattern" has a space in front of every cell.
        spaced = len(header.cells) > 1 and all(cell.startswith(" ") for cell in header.cells[1:])
        names, start = header.names, header.last_line + 1
        if header.delimiter == "|" and _RULER.fullmatch(self.line(start).strip()):
            start += 1
        for line, cells in self.rows(header, start, spaced):
            if (
                not cells
                or column_name(cells[0]) != names[0]
                or list(map(column_name, cells)) != names
            ):
                yield line, cells

    def overfull(self, line: int, header: CsvRow) -> UnseenError:
        return UnseenError(
            f"{self.source}, line {line}: the row has more cells than line {header.line}; "
            f"a value that contains {quoted(header.delimiter)} needs double quotes around it"
        )


def cells_of(line: str, delimiter: str, spaced: bool) -> list[str] | None:
    """Those of one whole row. None if its quotes do not pair up."""
    try:
        return list(next(_reader([line], delimiter, spaced)))
    except csv.Error:
        return None


def whole_rows(lines: Iterable[list[str]], delimiter: str) -> Iterator[list[str]]:
    """Batches of lines, with those joined that a quoted cell spans."""
    begun = r' *"(?:[^"]|"")*+'
    whole = f'(?:{begun}"|[^"{delimiter}][^{delimiter}]*+)?{re.escape(delimiter)}'
    opened = re.compile(f"(?:{whole})*+{begun}")
    pending: list[str] = []
    for batch in lines:
        if not pending and '"' not in "".join(batch):
            yield batch
            continue
        rows: list[str] = []
        for line in batch:
            pending.append(line)
            # A stray quote must not swallow all that follows.
            if len(pending) == _LONGEST_CELL:
                rows, pending = rows + pending, []
            elif not opened.fullmatch(row := "\n".join(pending)):
                rows.append(row)
                pending = []
        yield rows
    yield pending


def cells_as_written(line: str, delimiter: str) -> list[str]:
    cell = rf'( *"(?:[^"]|"")*" *|[^{delimiter}]*){re.escape(delimiter)}'
    return re.findall(cell, line.rstrip("\r\n") + delimiter)


def column_name(cell: str) -> str:
    return cell.strip().strip('"\ufeff').strip().casefold()


def _reader(lines: Iterable[str], delimiter: str, spaced: bool = False, strict: bool = True) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=strict)


@contextmanager
def _cells_of_any_length() -> Iterator[None]:
    """The module's own limit is a global, so the caller's setting is put back."""
    earlier = csv.field_size_limit(min(sys.maxsize, 2**31 - 1))
    try:
        yield
    finally:
        csv.field_size_limit(earlier)
