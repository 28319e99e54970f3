"""Rows that arrive for `guard`, in the form of the examples' file."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, BinaryIO

from unseen.connectors.files.csv_reader import whole_rows
from unseen.connectors.files.json_rows import DECODER, dumps, read_objects
from unseen.connectors.files.output import json_text
from unseen.connectors.files.pipes import STANDARD_INPUT, arriving_lines
from unseen.connectors.files.row_files import TableFile
from unseen.connectors.files.text import decode
from unseen.errors import UnseenError
from unseen.tables.table import NULL, Columns, Row, chosen, read_singly, told_apart


class ProposedRows:
    """Each proposal is kept as its text, so that one which passes is copied as it came."""

    def __init__(self, stream: BinaryIO, like: TableFile) -> None:
        self._like, self._header = like, ""
        self._places, self._width = list(range(len(like.text.names))), len(like.text.names)
        self._as_they_come = False
        self.batches: Iterable[list[str]]
        if like.kind == "json":
            records, _, _ = read_objects(
                decode(stream.read(), STANDARD_INPUT), STANDARD_INPUT, False
            )
            self.batches = [list(map(dumps, records))]
            return
        lines = map(_decoded, arriving_lines(stream))
        whole = lines if like.kind == "jsonl" else whole_rows(lines, like.csv.delimiter)
        self.batches = (list(filter(str.strip, rows)) for rows in whole)
        if like.kind != "jsonl" and like.csv.header != "":
            self._read_header()
        self._as_they_come = not like.typed and self._places == [*range(self._width)]

    def read(self, texts: Sequence[str]) -> tuple[Sequence[str], Columns]:
        """Those that are rows of the table, and their cells."""
        from unseen.connectors.files.plain_rows import plain_columns  # NumPy takes a while to load

        csv = self._like.csv
        is_plain = self._as_they_come and texts and csv.delimiter.isascii() and csv.are_plain(texts)
        if is_plain and (table := plain_columns(texts, csv.delimiter, self._width)):
            return texts, table
        return read_singly(self.cells, len(self._places), texts)

    def cells(self, text: str) -> Row | None:
        like = self._like
        if like.typed and like.kind in ("json", "jsonl"):
            try:
                record: Any = DECODER.decode(text)
            except (ValueError, RecursionError):
                return None
            return like.typed.row_of(record)
        cells = like.csv.cells(text)
        if cells is None or len(cells) < self._width or any(cells[self._width :]):
            return None
        blank = NULL if like.typed else ""
        return tuple([cells[at] or blank for at in self._places])

    def text(self, passed: Iterable[list[str]]) -> Iterator[str]:
        if self._like.kind in ("json", "jsonl"):
            return json_text(passed, as_array=self._like.kind == "json")
        newline = self._like.csv.newline
        return (
            newline.join([*rows, ""])
            for rows in chain([[self._header] if self._header else []], passed)
        )

    def _read_header(self) -> None:
        if first := next(filter(None, self.batches), None):
            self._header, self.batches = first[0], chain([first[1:]], self.batches)
            cells = self._like.csv.cells(first[0]) or []
            names = told_apart([name or f"column {at + 1}" for at, name in enumerate(cells)])
            try:
                self._places = chosen(names, self._like.text.names, STANDARD_INPUT)
            except UnseenError as error:
                raise UnseenError(
                    f"{error}; proposals begin with the header, in the examples' dialect"
                ) from None
            self._width = max(
                at
                for at, name in enumerate(names, 1)
                if at - 1 in self._places or not name.startswith("column ")
            )


def _decoded(lines: Sequence[bytes]) -> list[str]:
    """A byte-order mark may begin any line, where files were joined."""
    text = b"\n".join(lines).decode(errors="replace")
    return text.removeprefix("\ufeff").replace("\n\ufeff", "\n").split("\n")
