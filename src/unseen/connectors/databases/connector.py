"""A source database and a target. Each is a `Store`, which alone knows its system's dialect."""

import sqlite3
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path

from unseen.connectors.connector import Connector
from unseen.connectors.databases.drift import check_drift
from unseen.connectors.databases.reader import Sample
from unseen.connectors.databases.sampling import Sampling
from unseen.connectors.databases.source import FindForeignKeys, SourceDatabase
from unseen.connectors.databases.store import Store
from unseen.connectors.databases.target import TargetDatabase
from unseen.connectors.files.text import decode, read_bytes
from unseen.errors import UnseenError
from unseen.messages import counted, quoted, visible
from unseen.options import Options
from unseen.progress import Progress, silent
from unseen.tables.dataset import Dataset, ForeignKey, table_named


class FailedCheck(UnseenError):
    """More rows would break a check than did before."""


class DatabaseConnector(Connector):
    def __init__(
        self,
        reading: Store,
        writing: Store | None,
        find_foreign_keys: FindForeignKeys,
        options: Options,
        progress: Progress = silent,
        whole: Collection[str] = (),
    ) -> None:
        """It reads the source, and of a large one all rows only for the tables that are `whole`."""
        self._writing, self._replaces, self._progress = writing, options.replace, progress
        self.is_own_target = bool(writing and writing.identity() & reading.identity())
        if writing and self.is_own_target and options.replace:
            raise UnseenError(
                f"{writing.label} is the source, which is never emptied; give another target"
            )
        sample = _sampling(reading, find_foreign_keys, options, progress, whole).read(reading)
        skipped = [table_named(own, list(sample.sizes), reading.label) for own in options.skip]
        if writing:
            skipped += check_drift(reading, sample, writing, skipped)
        self.source = SourceDatabase(reading, sample, writing, find_foreign_keys, skipped)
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
        self._target = TargetDatabase(self._writing, self.source, filters, closed, self._replaces)
        return self._target

    def write(self, batches: Iterable[Dataset]) -> None:
        assert self._writing
        checks = self._checks | self._target.orphans()
        before = {name: self._writing.count(query) for name, query in checks.items()}
        for batch in batches:
            self._target.add(batch, self._progress)
        self.notes += self._target.finish()
        for name, query in checks.items():
            if (more := self._writing.count(query) - before[name]) > 0:
                raise FailedCheck(
                    f"{counted(more, 'more row')} would break {name}, so nothing was written"
                )
        self._target.advance()


def _sampling(
    store: Store,
    find: FindForeignKeys,
    options: Options,
    progress: Progress,
    whole: Collection[str],
) -> Sampling:
    def foreign_keys_in(probe: Sample) -> list[ForeignKey]:
        with warnings.catch_warnings(action="ignore"):  # most of its rows are orphans
            return list(SourceDatabase(store, probe, None, find, ()).data.parents)

    def table(name: str) -> str:
        return table_named(name.strip(), list(store.definitions), store.label)

    conditions: dict[str, list[str]] = {}
    for name, _, condition in (text.partition(":") for text in options.keep_rows):
        conditions.setdefault(store.matching(name.strip(), store.definitions) or "", []).append(
            condition
        )
    linked = [text.partition("=")[0].strip().casefold() for text in options.link]
    whole = [*whole, *map(table, options.copy)]
    return Sampling(options.sample, whole, conditions, linked, foreign_keys_in, progress)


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
