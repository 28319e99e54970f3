"""Folders with a file for each table."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from unseen.errors import UnseenError
from unseen.io.cells import Missing, is_null
from unseen.io.databases.store import Definition, Store, Type, Values, columns_from
from unseen.io.delimited import CsvDialect
from unseen.io.json_rows import dumps
from unseen.io.output import write_rows
from unseen.io.row_files import KINDS, Dialect, TableFile, read_table
from unseen.io.text import decode_as, read_bytes
from unseen.messages import quoted, visible
from unseen.text_table import Row, TextTable

_NUMBER = re.compile(r"(?:0|-?[1-9]\d{0,17})|-?(?:0|[1-9]\d*)\.\d+|", re.ASCII)


@contextmanager
def opened(path: Path, writing: bool) -> Iterator["Folder"]:
    """New files are made aside. A new folder then appears at once, and an old one file by file."""
    try:
        if not writing:
            yield Folder(path, path)
            return
        beside = path if path.exists() else path.resolve().parent
        with tempfile.TemporaryDirectory(prefix=".unseen-", dir=beside) as scratch:
            (staged := Path(scratch, "tables")).mkdir()
            yield (folder := Folder(path, staged))
            if not path.exists():
                staged.rename(path)
            for file in folder.staged.values() if staged.exists() else ():
                file.replace(path / file.name)
    except OSError as error:
        raise UnseenError(f"{visible(str(path))}: {error.strerror or error}") from None


class Folder(Store):
    def __init__(self, path: Path, scratch: Path) -> None:
        self.label, self._path, self._scratch = visible(str(path)), path, scratch
        self._files: dict[str, tuple[str, TableFile]] = {}
        self.definitions, self.staged = {}, dict[str, Path]()
        self._held: dict[str, list[Row]] = {}
        """The rows of files that cannot be appended to."""
        for file in sorted(path.iterdir()) if path.exists() else ():
            if file.suffix.lower() in KINDS and file.name[0] not in ".~" and file.is_file():
                if file.stem in self._files:
                    raise UnseenError(
                        f"{self.label} has two files for the table {quoted(file.stem)}"
                    )
                table = read_table(read_bytes(file), visible(str(file)), Dialect(), None)
                if table.text.names:
                    self._know(file.stem, file.name, table)

    def read(self, table: str, columns: Sequence[str]) -> Values:
        _, file = self._files[table]
        if file.typed:
            typed = file.typed.columns(file.text.rows)
            own = [[None if v is Missing or is_null(v) else v for v in one] for one in typed]
        else:
            own = list(map(_typed, columns_from(file.text.rows, file.text.names).values()))
        return {name: own[list(file.text.names).index(name)] for name in columns}

    def create(self, source: Store, tables: Sequence[Definition]) -> None:
        for table in tables:
            if isinstance(source, Folder):
                name, like = source._files[table.name]
            elif re.search(r"[/\\\0]|^[.~]", table.name):
                raise UnseenError(f"the table {quoted(table.name)} cannot be the name of a file")
            else:
                text = TextTable(table.columns, [], "", [])
                name, like = f"{table.name}.csv", TableFile("csv", text, CsvDialect(table.columns))
            self._know(table.name, name, replace(like, text=like.text.keeping([])))
            self._stage(table.name)

    def add(self, tables: Mapping[str, Values]) -> None:
        for table, values in tables.items():
            (_, like), path = self._files[table], self._stage(table)
            count = len(next(iter(values.values())))
            columns = [values.get(name, [None] * count) for name in like.text.names]
            if like.typed:
                spell = (
                    [cells.text(one, True) for one in own]
                    for cells, own in zip(like.typed.cells, columns, strict=True)
                )
                self._held[table] += zip(*spell, strict=True)
            else:
                rows = list(zip(*(map(_text, column) for column in columns), strict=True))
                with path.open("a", encoding="utf-8", newline="") as file:
                    file.write(like.csv.lines(rows))

    def finish(self, added: Mapping[str, int]) -> None:
        for table, rows in self._held.items():
            _, like = self._files[table]
            write_rows(self.staged[table], [rows], like, like.kind, lambda columns: [])

    def _know(self, table: str, name: str, file: TableFile) -> None:
        names = list(file.text.names)
        self._files[table] = name, file
        self.definitions[table] = Definition(table, names, types=dict.fromkeys(names, Type()))

    def _stage(self, table: str) -> Path:
        if table in self.staged:
            return self.staged[table]
        name, like = self._files[table]
        old, new = self._path / name, self.staged.setdefault(table, self._scratch / name)
        if like.kind == "xlsx" and old.exists():
            raise UnseenError(f"{visible(str(old))}: a workbook cannot be added to; save it as CSV")
        if like.typed:
            self._held[table] = list(like.text.rows)
        elif old.exists():
            text = decode_as("utf-8", old.read_bytes(), visible(str(old)))
            with Path(shutil.copy(old, new)).open("a", newline="") as file:
                file.write(like.csv.newline * (text[-1:] not in "\r\n"))
        else:
            new.write_bytes(like.csv.head().encode("utf-8-sig" if like.marked else "utf-8"))
        return new


def _typed(cells: Sequence[str]) -> list[Any]:
    """Numbers only where they can be spelt again exactly as they were."""
    if all(map(_NUMBER.fullmatch, cells)):
        return [None if not one else Decimal(one) if "." in one else int(one) for one in cells]
    return [one or None for one in cells]


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        return "\\x" + value.hex()
    if isinstance(value, bool | Decimal | list | dict):
        return dumps(value)
    return "" if value is None else str(value)
