"""Folders with a file for each table."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from unseen.connectors.databases import journal
from unseen.connectors.databases.folder_files import FolderFile
from unseen.connectors.databases.store import Definition, Store, Type, Values, identity_of
from unseen.connectors.files.row_files import is_table_file
from unseen.connectors.files.staging import naming
from unseen.errors import UnseenError
from unseen.messages import quoted, visible


@contextmanager
def opened(path: Path, writing: bool) -> Iterator["Folder"]:
    if not writing:
        with naming(path, "read"):
            folder = journal.snapshot(path, lambda: Folder(path, path, ExitStack()))
        yield folder
        return
    with naming(path, "write"), journal.transaction(path) as staged, ExitStack() as open_files:
        yield Folder(path, staged, open_files)


class Folder(Store):
    """New versions of its files are written in `staged`, and end when `open_files` is closed."""

    def __init__(self, path: Path, staged: Path, open_files: ExitStack) -> None:
        self.label, self._path = visible(str(path)), path
        self._staged, self._open_files = staged, open_files
        self._files: dict[str, FolderFile] = {}
        self.definitions = {}
        for own in filter(is_table_file, sorted(path.iterdir()) if path.exists() else ()):
            file = FolderFile.read(own)
            if file.table in self._files:
                raise UnseenError(f"{self.label} has two files for the table {quoted(file.table)}")
            if file.columns:
                self._know(file)

    def read(self, table: str, columns: Sequence[str]) -> Values:
        return {name: self._files[table].values(name) for name in columns}

    def identity(self) -> set[Hashable]:
        return identity_of(self._path, *(file.path for file in self._files.values()))

    def empty(self, tables: Sequence[str]) -> None:
        for table in tables:
            self._know(file := self._files[table].emptied(self._path))
            file.begin(self._staged, self._open_files)

    def create(self, source: Store, tables: Sequence[Definition]) -> None:
        for table in tables:
            if isinstance(source, Folder):
                file = source._files[table.name].emptied(self._path)
            elif re.search(r"[/\\\0]|^[.~]", table.name):
                raise UnseenError(f"the table {quoted(table.name)} cannot be the name of a file")
            else:
                file = FolderFile.new_csv(self._path / f"{table.name}.csv", table.columns)
            self._know(file)
            file.begin(self._staged, self._open_files)

    def format_like(self, source: Store) -> None:
        if isinstance(source, Folder):
            for table in self._files.keys() & source._files.keys():
                self._files[table].format_like(source._files[table])

    def add(self, tables: Mapping[str, Values]) -> None:
        for table, values in tables.items():
            self._files[table].begin(self._staged, self._open_files)
            self._files[table].add(values)

    def finish(self) -> None:
        for file in self._files.values():
            file.finish()

    def _know(self, file: FolderFile) -> None:
        self._files[file.table] = file
        types = dict.fromkeys(file.columns, Type(padded=file.is_delimited))
        self.definitions[file.table] = Definition(file.table, file.columns, types=types)
