"""Examples, from plain lines, a table, JSON Lines or a JSON array."""

import re
from dataclasses import replace
from functools import cached_property
from itertools import repeat

from unseen.connectors.cells import TypedCells
from unseen.connectors.examples import Examples
from unseen.connectors.files.columns import FileColumn, table_column
from unseen.connectors.files.csv_reader import CsvReader, column_name
from unseen.connectors.files.headers import named_header
from unseen.connectors.files.json_values import array_column, lines_column
from unseen.connectors.files.row_files import binary_kind, read_table
from unseen.connectors.files.text import decode, lines_of, suffix_of
from unseen.errors import SeveralColumns, UnseenError, warn
from unseen.messages import listed, quoted
from unseen.options import Options
from unseen.tables.table import NULL, OPAQUE

_TRIMMED = " \t"
_TABLES, _RECORDS = (".csv", ".tsv"), (".jsonl", ".ndjson")


class FileExamples(Examples[str]):
    as_lines = True
    typed: TypedCells | None = None
    """Where the file had types of its own."""

    def __init__(self, source: str, column: FileColumn, raw: bool) -> None:
        values = column.values
        super().__init__(values if raw else map(str.strip, values, repeat(_TRIMMED)))
        self.source, self.raw, self._column = source, raw, column

    @cached_property
    def values(self) -> list[str]:
        values = dict.fromkeys(self.given)
        if not self.raw:
            values.pop("", None)
        return list(values)

    @property
    def headings(self) -> set[str]:
        return {form for text in self._column.headings for form in (text, text.strip(_TRIMMED))}

    def place(self, index: int) -> str:
        return f"{self._column.unit} {self._column.numbers[index]}"

    def untrimmed(self) -> dict[str, str]:
        written: dict[str, str] = {}
        if self.given != self._column.values:
            for index, text in enumerate(self._column.values):
                if self.given[index] and text not in written:
                    written[text] = self.place(index)
        return written


def read_examples(data: bytes, source: str, options: Options) -> FileExamples:
    """`source` names the file, and how it ends says what kind it is."""
    if binary_kind(data):
        return _typed_examples(data, source, options)
    column = _column(decode(data, source, options.encoding), source, options)
    examples = FileExamples(source, column, options.raw)
    examples.name = options.column or [examples.name, *column.headings][-1].strip()
    if options.column is None and (heading := column.doubtful_heading()):
        warn(
            f"{source}, line {heading[1]}: {quoted(heading[0])} was taken for a header, but looks "
            "like a value; if it is one, give --no-header"
        )
    if not any(examples.given) and not examples.values:
        warn(f"{source} has no examples, so every format is a candidate")
    return examples


def read_excluded(data: bytes, source: str, options: Options) -> set[str]:
    """Values to exclude. The examples' column is used where this file has it too."""
    if binary_kind(data):
        return set(_typed_examples(data, source, options).values)
    text = decode(data, source, options.encoding)
    try:
        column = _column(text, source, options)
    except UnseenError as error:
        name = options.column
        if name is None or named_header(CsvReader(text, source), {column_name(name)}):
            raise
        try:
            column = _column(text, source, replace(options, column=None))
        except UnseenError:
            raise error from None
    excluded = FileExamples(source, column, options.raw)
    return {*excluded.values, *excluded.headings}


def _typed_examples(data: bytes, source: str, options: Options) -> FileExamples:
    file = read_table(data, source, replace(options, columns=options.column))
    table = file.text
    if len(table.names) != 1 or file.typed is None:
        raise SeveralColumns(
            f"{source} has more than one column, so choose one with --column: "
            f"{listed(table.names, 20)}"
        )
    table = table.keeping(at for at, row in enumerate(table.rows) if row != (NULL,))
    if odd := [at for at, [cell] in enumerate(table.rows) if cell[:1] == OPAQUE]:
        raise UnseenError(
            f"{source}, {table.place(odd[0])}: the value is of another type than the column's "
            "others"
        )
    examples = FileExamples(
        source, FileColumn(list(table.columns[0]), table.numbers, unit=table.unit), options.raw
    )
    [examples.name], [examples.typed] = table.names, file.typed.cells
    return examples


def _column(text: str, source: str, options: Options) -> FileColumn:
    suffix, name = suffix_of(source), options.column
    keyed = name is not None and suffix not in _TABLES
    if suffix in _RECORDS or (keyed and text.startswith("{")):
        return lines_column(lines_of(text), source, name)
    if (
        re.match(r"\s*[\[{]", text)
        if suffix == ".json"
        else keyed and re.match(r"\s*\[\s*\{", text)
    ):
        return array_column(text, source, name)
    if suffix in _TABLES or name is not None:
        return table_column(CsvReader(text, source), name, headed=not options.no_header)
    lines = lines_of(text)
    return FileColumn(lines, range(1, len(lines) + 1))
