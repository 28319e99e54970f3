"""Tables from files of any kind, each with the form in which it was written."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from unseen.connectors.files.delimited import CsvDialect, read_delimited
from unseen.connectors.files.json_rows import read_objects
from unseen.connectors.files.parquet import read_parquet
from unseen.connectors.files.text import decoded, suffix_of
from unseen.connectors.files.workbooks import Sheet, read_sheet
from unseen.connectors.frames import TypedTable, typed_table
from unseen.errors import UnseenError
from unseen.options import Options
from unseen.tables.table import MISSING, NULL, Row, TextTable, chosen

KINDS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
}


@dataclass(frozen=True)
class TableFile:
    kind: str
    text: TextTable
    csv: CsvDialect
    """Its own dialect, or a plain one."""
    typed: TypedTable | None = None
    sheet: Sheet | None = None
    marked: bool = False
    """Whether it began with UTF-8's byte-order mark, which Excel needs."""
    encoding: str = "utf-8"
    schema: bytes | None = None
    """That of Arrow, serialised, where a rules file stands in for a Parquet file."""

    def rows_like(self, other: "TableFile") -> list[Row]:
        """Its rows in the other's columns, with each kind of blank as the other has it."""
        places = chosen(self.text.names, other.text.names, self.text.source)
        blanks = {"": NULL} if self.typed is None else {}
        if other.typed is None:
            blanks = {NULL: "", MISSING: ""}
        return [tuple(blanks.get(row[at], row[at]) for at in places) for row in self.text.rows]


def is_table_file(path: Path) -> bool:
    """Hidden files and the lock files of spreadsheets are none."""
    return suffix_of(path.name) in KINDS and path.name[0] not in ".~" and path.is_file()


def binary_kind(data: bytes) -> str | None:
    if data.startswith(b"PAR1") and data.endswith(b"PAR1") and b"\0" in data:
        return "parquet"
    return "xlsx" if data.startswith(b"PK\x03\x04") and b"xl/workbook.xml" in data else None


def check_reading(data: bytes, source: str, options: Options) -> None:
    """An option that this kind of file has no use for is an error."""
    kind = binary_kind(data)
    unusable = {
        "--sheet": options.sheet is not None and kind != "xlsx",
        "--encoding": options.encoding is not None and kind,
        "--no-header": options.no_header and kind == "parquet",
    }
    for option in (option for option, is_given in unusable.items() if is_given):
        form = {"xlsx": "a workbook", "parquet": "a Parquet file", None: "text"}[kind]
        raise UnseenError(f"{source} is {form}, which takes no {option}; leave it out")


def read_table(data: bytes, source: str, options: Options) -> TableFile:
    wanted = options.columns
    kind, sheet, encoding = binary_kind(data), None, "utf-8"
    if kind == "parquet":
        frame = read_parquet(data, source)
        numbers: Sequence[int] = range(1, len(frame) + 1)
        typed = typed_table(frame, wanted, source=source, numbers=numbers, unit="row")
    elif kind == "xlsx":
        sheet = read_sheet(data, source, options.sheet, not options.no_header, wanted)
        columns = {(name,): values for name, values in sheet.columns.items()}
        typed = TypedTable(columns, None, source, sheet.numbers, "row")
    else:
        text, encoding = decoded(data, source, options.encoding)
        if marked := data.startswith(b"\xef\xbb\xbf"):
            encoding = "utf-8-sig"
        kind = KINDS.get(suffix_of(source))
        start = text[:200].lstrip()[:1]
        if kind in ("csv", "tsv") or (kind not in ("json", "jsonl") and start not in ("[", "{")):
            table, csv = read_delimited(text, source, wanted, not options.no_header, options.raw)
            kind = kind if kind in ("csv", "tsv") else "tsv" if csv.delimiter == "\t" else "csv"
            return TableFile(kind, table, csv, marked=marked, encoding=encoding)
        kind = "json" if start == "[" and kind != "jsonl" else "jsonl"
        records, numbers, unit = read_objects(text, source, as_lines=kind == "jsonl")
        typed = typed_table(records, wanted, source=source, numbers=numbers, unit=unit)
    return typed_file(kind, typed, sheet, encoding)


def typed_file(
    kind: str, typed: TypedTable, sheet: Sheet | None = None, encoding: str = "utf-8"
) -> TableFile:
    csv = CsvDialect(typed.text.names, variants=[cells.variants for cells in typed.cells])
    return TableFile(kind, typed.text, csv, typed, sheet, encoding=encoding)
