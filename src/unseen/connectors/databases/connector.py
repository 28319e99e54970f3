"""A source database and a target. Each is a `Store`, which alone knows its system's dialect."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path

from unseen.connectors.connector import Connector
from unseen.connectors.databases.source import FindForeignKeys, SourceDatabase
from unseen.connectors.databases.store import Store
from unseen.connectors.databases.target import TargetDatabase
from unseen.connectors.files.text import decode, read_bytes
from unseen.errors import UnseenError
from unseen.messages import counted, quoted, visible
from unseen.options import Options
from unseen.tables.dataset import Dataset


class FailedCheck(UnseenError):
    """More rows would break a check than did before."""


class DatabaseConnector(Connector):
    def __init__(
        self,
        reading: Store,
        writing: Store | None,
        find_foreign_keys: FindForeignKeys,
        options: Options,
    ) -> None:
        self.source, self._writing = (
            SourceDatabase(reading, writing, find_foreign_keys, options.skip),
            writing,
        )
        self._checks = dict(_queries(options.check))
        self.notes: list[str] = []
        """What the target did with the rows."""

    def read(self) -> Dataset:
        return self.source.data

    def begin(
        self, filters: Mapping[str, Sequence[str]], closed: Collection[str]
    ) -> TargetDatabase:
        """Before rows are made. It makes the missing tables, and can then be asked about rows."""
        assert self._writing
        self._target = TargetDatabase(self._writing, self.source, filters, closed)
        return self._target

    def write(self, batches: Iterable[Dataset]) -> None:
        assert self._writing
        checks = self._checks | self._target.orphans()
        before = {name: self._writing.count(query) for name, query in checks.items()}
        for batch in batches:
            self._target.add(batch)
        self.notes += self._target.finish()
        for name, query in checks.items():
            if (more := self._writing.count(query) - before[name]) > 0:
                raise FailedCheck(
                    f"{counted(more, 'more row')} would break {name}, so nothing was written"
                )
        self._target.advance()


def _queries(paths: Sequence[str | PathLike[str]]) -> Iterator[tuple[str, str]]:
    """Each statement of these files, under a name for messages."""
    for path in paths:
        source, query = visible(str(path)), ""
        for piece in f"{decode(read_bytes(Path(path)), source)}\n".split(";"):
            if sqlite3.complete_statement(f"{(query := query + piece)};"):
                if any(line.strip()[:2] not in ("", "--") for line in query.splitlines()):
                    yield f"the check {quoted(' '.join(query.split()), 200)} of {source}", query
                query = ""
            else:
                query += ";"
        if query:
            raise UnseenError(f"{source} ends within a quotation or a comment")
