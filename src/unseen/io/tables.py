"""Delimited text as people save it, with any delimiter and a title above the header."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO

from unseen.errors import UnseenError
from unseen.messages import visible

DELIMITERS = (",", "\t", ";")
UNDELIMITED = "\x1f"  # for a table of one column, whose values may hold any of the three
HEAD = 100  # the lines in which a header is looked for
# Excel's line that names the delimiter, and the fences of a table pasted from Markdown.
_WRAPPING = re.compile(r"\A(?:sep=[,;\t]|```\w*)(?=[\r\n])|(?<=[\r\n])```\s*\Z")


@dataclass(frozen=True)
class Row:
    line: int
    last_line: int
    cells: list[str]
    delimiter: str

    @property
    def names(self) -> list[str]:
        return list(map(column_name, self.cells))


class Table:
    def __init__(self, text: str, source: str) -> None:
        self.source = source
        self._lines = list(StringIO(_WRAPPING.sub("", text), newline=""))

    def head(self, delimiter: str) -> Iterator[Row]:
        """A row from each of the first lines, so that a stray quote in a title harms no other."""
        for start in range(min(HEAD, len(self._lines))):
            with suppress(csv.Error):  # a cell too long to be a name
                reader = csv.reader(self._lines[start : start + HEAD], delimiter=delimiter)
                cells = next(reader)
                yield Row(start + 1, start + reader.line_num, cells, delimiter)

    def find(self, wanted: Callable[[list[str]], bool]) -> Row | None:
        """The header: of the rows whose names are as wanted, the first with more than one."""
        rows = [row for mark in DELIMITERS for row in self.head(mark) if wanted(row.names)]
        return min(
            rows, key=lambda row: (len(row.cells) < 2, row.line, -len(row.cells)), default=None
        )

    def rows(
        self, line: int, delimiter: str, spaced: bool = False
    ) -> Iterator[tuple[int, list[str]]]:
        """From a line on, the cells of each row with the line on which it begins."""
        reader = csv.reader(
            self._lines[line - 1 :], delimiter=delimiter, skipinitialspace=spaced, strict=True
        )
        start = line
        try:
            for cells in reader:
                yield start, cells
                start = line + reader.line_num
        except csv.Error as error:
            problem = visible(str(error).replace(f"'{UNDELIMITED}'", "the end of the line"))
            raise UnseenError(
                f"{self.source}, line {start}: {problem}; check the row's quotes"
            ) from None

    def below(self, header: Row) -> Iterator[tuple[int, list[str]]]:
        """The rows under a header, less its repeats, where two files were pasted together."""
        # A file typed as "name, pattern" has a space in front of every cell.
        spaced = len(header.cells) > 1 and all(cell.startswith(" ") for cell in header.cells[1:])
        names = header.names
        for line, cells in self.rows(header.last_line + 1, header.delimiter, spaced):
            if (
                not cells
                or column_name(cells[0]) != names[0]
                or list(map(column_name, cells)) != names
            ):
                yield line, cells


def column_name(cell: str) -> str:
    return cell.strip().strip('"\ufeff').strip().casefold()
