"""New rows in the form of their examples, or of a file's extension."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from unseen.errors import UnseenError
from unseen.io.cells import Cells, Missing, is_null
from unseen.io.delimited import CsvDialect
from unseen.io.extras import required
from unseen.io.frames import nested
from unseen.io.json_rows import dumps
from unseen.io.parquet import write_parquet
from unseen.io.row_files import KINDS, TableFile
from unseen.io.workbooks import write_sheet
from unseen.messages import visible
from unseen.text_table import Row, TextTable, columns_of

Typing = Callable[[Sequence[Sequence[str]]], list[list[Any]]]
"""From columns of text to values, for a file that had no types of its own."""


def kind_of(path: Path, like: TableFile) -> str:
    """Asks for any library now, before rows are made and recorded."""
    kind = KINDS.get(
        path.suffix.lower(), like.kind if path.suffix.lower() in ("", ".txt") else None
    )
    if kind is None:
        raise UnseenError(f"{visible(str(path))}: rows are written as {', '.join(KINDS)}")
    if kind in ("parquet", "xlsx"):
        required(
            *{
                "parquet": ("pyarrow", "parquet", "a Parquet file"),
                "xlsx": ("openpyxl", "excel", "a workbook"),
            }[kind]
        )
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
    paths = like.typed.paths if like.typed else [(name,) for name in like.text.names]
    lines = (
        [dumps(nested(paths, row)) for row in zip(*_values(rows, like, typing), strict=True)]
        for rows in batches
    )
    yield from json_text(lines, as_array=kind == "json")


def json_text(batches: Iterable[Sequence[str]], as_array: bool) -> Iterator[str]:
    opening = "[\n  "
    for lines in filter(None, batches):
        yield opening + ",\n  ".join(lines) if as_array else "\n".join(lines) + "\n"
        opening = ",\n  "
    if as_array:
        yield "[]\n" if opening[0] == "[" else "\n]\n"


def write_rows(
    path: Path, batches: Iterable[Sequence[Row]], like: TableFile, kind: str, typing: Typing
) -> None:
    names = like.text.names
    if kind == "xlsx":
        rows = chain.from_iterable(
            zip(*_plain(some, like, typing), strict=True) for some in batches
        )
        write_sheet(path, names, rows, like.sheet)
    elif kind == "parquet":

        def columns(rows: Sequence[Row]) -> dict[str, list[Any]]:
            return dict(zip(names, _plain(rows, like, typing), strict=True))

        frame = like.typed.frame if like.typed else None
        model = columns(like.text.rows) if frame is None else frame.select(list(names))
        write_parquet(path, map(columns, filter(None, batches)), model)
    else:
        with path.open(
            "w", encoding="utf-8-sig" if like.marked and kind == like.kind else "utf-8", newline=""
        ) as file:
            file.writelines(text_of(batches, like, kind, typing))


def write_values(
    path: Path, batches: Iterable[Sequence[str]], name: str, typed: Cells | None
) -> None:
    """One a line, or for a table's extension as its one column."""
    if (kind := KINDS.get(path.suffix.lower())) is None:
        with path.open("w", encoding="utf-8", newline="") as file:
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


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the path's place only if all goes well."""
    try:
        if path.exists() and not path.is_file():  # a device or a pipe, which cannot be replaced
            yield path
            return
        target = path.resolve()
        with tempfile.TemporaryDirectory(prefix=".unseen-", dir=target.parent) as folder:
            yield (scratch := Path(folder, target.name))
            if target.exists():
                scratch.chmod(target.stat().st_mode)
            scratch.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UnseenError(f"cannot write {visible(str(path))}: {error.strerror or error}") from None


def _values(rows: Sequence[Row], like: TableFile, typing: Typing) -> list[list[Any]]:
    return (
        like.typed.columns(rows) if like.typed else typing(columns_of(rows, len(like.text.names)))
    )


def _plain(rows: Sequence[Row], like: TableFile, typing: Typing) -> list[list[Any]]:
    """For a format in which a missing key is a null."""
    return [
        [None if one is Missing or is_null(one) else one for one in column]
        for column in _values(rows, like, typing)
    ]
