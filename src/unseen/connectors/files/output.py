"""New rows in the form of their examples, or of a file's extension."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from unseen.connectors.cells import Missing, TypedCells, is_nan, is_null
from unseen.connectors.connector import Connector
from unseen.connectors.extras import required
from unseen.connectors.files.delimited import CsvDialect
from unseen.connectors.files.json_rows import dumps
from unseen.connectors.files.parquet import write_parquet
from unseen.connectors.files.row_files import KINDS, TableFile
from unseen.connectors.files.text import open_text, suffix_of
from unseen.connectors.files.workbooks import require_room, write_sheet
from unseen.connectors.frames import nested
from unseen.errors import UnseenError
from unseen.messages import visible
from unseen.tables.dataset import Dataset
from unseen.tables.table import Row, TextTable, columns_of

Typing = Callable[[Sequence[Sequence[str]]], list[list[Any]]]
"""From columns of text to values, for a file that had no types of its own."""


_LIBRARIES = {
    "parquet": ("pyarrow", "parquet", "a Parquet file"),
    "xlsx": ("openpyxl", "excel", "a workbook"),
}


@dataclass(frozen=True)
class FileConnector(Connector):
    file: TableFile
    kind: str
    target: Path | Callable[[Iterable[str]], None]
    """A scratch file, or what takes the text of a pipe."""
    typing: Typing = lambda columns: list(map(list, columns))

    def read(self) -> Dataset:
        return Dataset.of(self.file.text)

    def write(self, batches: Iterable[Dataset]) -> None:
        rows = (batch.table.rows for batch in batches)
        if isinstance(self.target, Path):
            write_rows(self.target, rows, self.file, self.kind, self.typing)
        else:
            self.target(text_of(rows, self.file, self.kind, self.typing))


def kind_of(path: Path, default: str | None, count: int | None) -> str | None:
    """The format that a name asks for. It is checked now, before rows are made and recorded.

    Rows have a `default` for a name that asks for none. Values have none, and are then lines.
    """
    suffix, label = suffix_of(path.name), visible(str(path))
    kind = KINDS.get(suffix, default if suffix in ("", ".txt") else None)
    if kind is None and default:
        raise UnseenError(f"{label}: rows are written as {', '.join(KINDS)}")
    if kind in _LIBRARIES and path.suffix.lower() == ".gz":
        raise UnseenError(f"{label}: that format is compressed already, so leave out .gz")
    if kind == "xlsx":
        require_room(count or 0)
    if kind in _LIBRARIES:
        required(*_LIBRARIES[kind])
    return kind


def text_of(
    batches: Iterable[Sequence[Row]], like: TableFile, kind: str, typing: Typing
) -> Iterator[str]:
    """As JSON, or else as CSV or TSV."""
    if kind not in ("json", "jsonl"):
        dialect = like.csv
        if kind != like.kind:
            dialect = replace(
                dialect, delimiter="\t" if kind == "tsv" else ",", header=None, styles=()
            )
        yield dialect.head()
        yield from map(dialect.lines, batches)
        return
    lines = (json_lines(rows, like, typing) for rows in batches)
    yield from json_text(lines, as_array=kind == "json")


def json_lines(rows: Sequence[Row], like: TableFile, typing: Typing) -> list[str]:
    paths = like.typed.paths if like.typed else [(name,) for name in like.text.names]
    return [dumps(nested(paths, row)) for row in zip(*_values(rows, like, typing), strict=True)]


def json_text(batches: Iterable[Sequence[str]], as_array: bool) -> Iterator[str]:
    opening = "[\n  "
    for lines in filter(None, batches):
        yield opening + ",\n  ".join(lines) if as_array else "\n".join(lines) + "\n"
        opening = ",\n  "
    if as_array:
        yield "[]\n" if opening[0] == "[" else "\n]\n"


def write_rows(
    path: Path,
    batches: Iterable[Sequence[Row]],
    like: TableFile,
    kind: str,
    typing: Typing,
    kept: Any = None,
) -> None:
    """For Parquet, `kept` is an Arrow table whose rows come first."""
    names = like.text.names
    if kind == "xlsx":
        rows = chain.from_iterable(
            zip(*_plain(some, like, typing), strict=True) for some in batches
        )
        write_sheet(path, names, rows, like.sheet)
    elif kind == "parquet":

        def columns(rows: Sequence[Row]) -> dict[str, list[Any]]:
            values = _plain(rows, like, typing, with_nan=like.kind == "parquet")
            return dict(zip(names, values, strict=True))

        frame = like.typed.frame if like.typed else None
        model = (
            like.schema or columns(like.text.rows) if frame is None else frame.select(list(names))
        )
        write_parquet(path, map(columns, filter(None, batches)), model, kept)
    else:
        encoding = "utf-8-sig" if like.marked and kind == like.kind else "utf-8"
        with open_text(path, "w", encoding) as file:
            file.writelines(text_of(batches, like, kind, typing))


def write_values(
    path: Path, batches: Iterable[Sequence[str]], name: str, typed: TypedCells | None
) -> None:
    """One a line, or for a table's extension as its one column."""
    if (kind := KINDS.get(suffix_of(path.name))) is None:
        with open_text(path, "w", "utf-8") as file:
            file.writelines("\n".join(lines) + "\n" for lines in batches)
        return
    rows = [list(zip(lines)) for lines in batches]
    like = TableFile("", TextTable([name], rows[0] if rows else [], "", []), CsvDialect([name]))
    write_rows(
        path,
        rows,
        like,
        kind,
        lambda columns: [list(map(typed.value if typed else str, columns[0]))],
    )


def _values(rows: Sequence[Row], like: TableFile, typing: Typing) -> Sequence[Sequence[Any]]:
    if like.typed:
        return like.typed.columns(rows)
    columns = typing(columns_of(rows, len(like.text.names)))
    return [like.csv.as_written(at, values) for at, values in enumerate(columns)]


def _plain(
    rows: Sequence[Row], like: TableFile, typing: Typing, with_nan: bool = False
) -> list[list[Any]]:
    """For a format in which a missing key is a null."""

    def is_absent(value: Any) -> bool:
        return value is Missing or (is_null(value) and not (with_nan and is_nan(value)))

    return [
        [None if is_absent(cell) else cell for cell in column]
        for column in _values(rows, like, typing)
    ]
