"""One file of a folder. Rows are added in its own form, and those that it has stay as they are."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

from unseen.connectors.cells import Missing, is_null
from unseen.connectors.databases.csv_values import CsvValues
from unseen.connectors.databases.store import Values
from unseen.connectors.files.delimited import CsvDialect
from unseen.connectors.files.output import json_lines, write_rows
from unseen.connectors.files.row_files import TableFile, read_table
from unseen.connectors.files.text import open_text, read_bytes, stem_of, unpacked
from unseen.errors import UnseenError
from unseen.messages import quoted, visible
from unseen.options import Options
from unseen.tables.table import Declared, Row, TextTable


class FolderFile:
    def __init__(self, path: Path, like: TableFile) -> None:
        self.path, self._like, self._label = path, like, visible(str(path))
        self.table, self.columns = stem_of(path.name), list(like.text.names)
        self.is_delimited = like.typed is None
        self._is_new = not path.exists()
        self._staged: Path | None = None
        self._text: TextIO | None = None
        self._held: list[Row] = []
        """New rows for Parquet or a workbook, which are written in one go."""
        self._separator = "," if like.text.rows else ""  # in front of the next item of a JSON array

    @classmethod
    def read(cls, path: Path) -> "FolderFile":
        label = visible(str(path))
        return cls(path, read_table(unpacked(read_bytes(path), label), label, Options()))

    @classmethod
    def new_csv(cls, path: Path, columns: Sequence[str]) -> "FolderFile":
        return cls(path, TableFile("csv", TextTable(columns, [], "", []), CsvDialect(columns)))

    def emptied(self, folder: Path) -> "FolderFile":
        """A file like it, in another folder, with no rows. Any text is UTF-8."""
        like = self._like
        encoding, csv = "utf-8-sig" if like.marked else "utf-8", replace(like.csv, gaps=())
        empty = replace(like, text=like.text.keeping([]), csv=csv, encoding=encoding)
        file = FolderFile(folder / self.path.name, empty)
        file._is_new = True
        file.format_like(self)
        return file

    def format_like(self, other: "FolderFile") -> None:
        """With no rows of its own to go by, it writes numbers and blanks as the other does."""
        alike = self.is_delimited and other.is_delimited
        if alike and not self._like.text.rows:
            self._notation.update(other._notation)

    def values(self, column: str) -> list[Any]:
        at, like = self.columns.index(column), self._like
        if like.typed:
            values = like.typed.cells[at].values(self._cells[at])
            return [None if value is Missing or is_null(value) else value for value in values]
        return self._notation[column].read(like.csv.as_written(at, self._cells[at]))

    def begin(self, folder: Path, open_files: ExitStack) -> None:
        """Start its new version in that folder, unless that is done."""
        if self._staged:
            return
        self._staged, like = folder / self.path.name, self._like
        if like.kind == "xlsx" and not self._is_new:
            raise UnseenError(f"{self._label}: a workbook cannot be added to; save it as CSV")
        if like.kind not in ("xlsx", "parquet"):
            self._text = open_files.enter_context(open_text(self._staged, "w", like.encoding))
            self._text.write(self._opening())

    def add(self, values: Values) -> None:
        like, count = self._like, len(next(iter(values.values())))
        columns = [values.get(name, [None] * count) for name in self.columns]
        if like.typed:
            pairs = zip(like.typed.cells, columns, strict=True)
            texts = [[cells.text(value, True) for value in own] for cells, own in pairs]
        else:
            named = zip(self.columns, columns, strict=True)
            texts = [self._notation[name].written(own) for name, own in named]
        rows = list(zip(*texts, strict=True))
        if not self._text:
            self._held += rows
            return
        try:
            self._text.write(self._lines(rows))
        except UnicodeEncodeError as error:
            raise UnseenError(
                f"{self._label} is in {like.encoding}, which has no "
                f"{quoted(error.object[error.start])}, so nothing was written; save it as UTF-8"
            ) from None

    def finish(self) -> None:
        like = self._like
        if self._text:
            self._text.write("\n]\n" if like.kind == "json" else "")
        elif self._staged:
            kept = like.typed.frame if like.typed and like.text.rows else None
            write_rows(self._staged, [self._held], like, like.kind, lambda columns: [], kept)

    @cached_property
    def _cells(self) -> Sequence[Sequence[str]]:
        return self._like.text.columns

    @cached_property
    def _notation(self) -> dict[str, CsvValues]:
        like = self._like
        return {
            name: CsvValues.of(cells, like.csv.delimiter, like.text.declared.get(name, Declared()))
            for name, cells in zip(self.columns, self._cells, strict=True)
        }

    def _opening(self) -> str:
        """What comes before the new rows."""
        like = self._like
        if self._is_new:
            return {"json": "[", "jsonl": ""}.get(like.kind, like.csv.head())
        with open_text(self.path, "r", like.encoding) as file:
            text = file.read()
        if like.kind == "json":
            return text.rstrip().removesuffix("]").rstrip()
        return text if text.endswith(("\r", "\n")) else text + like.csv.newline

    def _lines(self, rows: Sequence[Row]) -> str:
        like = self._like
        if self.is_delimited:
            return like.csv.lines_in_place(rows)
        items = json_lines(rows, like, lambda columns: [])
        if like.kind == "jsonl":
            return "".join(f"{item}\n" for item in items)
        text, self._separator = self._separator + ",".join(f"\n  {item}" for item in items), ","
        return text
