"""The SQLite file that remembers issued values."""

import os
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from threading import RLock
from typing import Any, Self

from unseen.errors import UnseenError
from unseen.messages import quoted, visible
from unseen.theory.languages.base import distinct
from unseen.theory.languages.protocols import Bookmarks

APPLICATION_ID = int.from_bytes(b"unsn")
VERSION = 1
WAIT_SECONDS = 120
MAX_SCANNED_BYTES = 4 << 20  # in a larger file, only the pages that a run uses are checked
_ASKED_AT_ONCE = 900  # older builds of SQLite take 999 parameters

_TABLES = (
    "CREATE TABLE issued (value TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE bookmarks (name TEXT PRIMARY KEY, position INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TABLE seed (seed INTEGER NOT NULL)",
)
_MARKS = f"PRAGMA application_id = {APPLICATION_ID}", f"PRAGMA user_version = {VERSION}"
_CAUSES = {
    "SQLITE_NOTADB": "it is not a ledger",
    "SQLITE_CORRUPT": "it is damaged; restore it from a copy",
    "SQLITE_ERROR": "it is damaged; restore it from a copy",
    "SQLITE_READONLY": "it or its folder is read-only",
    "SQLITE_FULL": "the disk is full",
    "SQLITE_IOERR": "the disk failed or is full",
    "SQLITE_CANTOPEN": "it cannot be opened; check that its folder exists and can be written",
    "SQLITE_BUSY": "another process keeps it locked",
}


class Ledger:
    """The strings issued so far. Any number of threads and processes may share the file."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self._file = self.path.absolute()  # SQLite would read ":memory:" and "" as no file at all
        self._closed = False
        self._connect()
        try:
            self.seed = self._prepare()
        except BaseException:
            self.close()
            raise

    def among(self, values: Sequence[str]) -> set[str]:
        """Those of the values that have been issued."""
        if odd := [value for value in values if not isinstance(value, str)]:
            raise UnseenError(f"a ledger holds only strings, not {quoted(odd[0])}")
        found: set[str] = set()
        for start in range(0, len(values), _ASKED_AT_ONCE):
            asked = values[start : start + _ASKED_AT_ONCE]
            query = f"SELECT value FROM issued WHERE value IN ({','.join('?' * len(asked))})"
            found.update(value for (value,) in self._run(query, asked))
        return found

    def claim(self, values: Iterable[str]) -> list[str]:
        """Record the values that have not been issued, and return them."""
        values = distinct(values)
        with self._writing():
            issued = self.among(values)
            new = [value for value in values if value not in issued]
            self._run_each("INSERT INTO issued VALUES (?)", zip(sorted(new)))
        return new

    @contextmanager
    def transaction(self) -> Iterator[Bookmarks]:
        """All the claims within are recorded, or none, and no one else claims meanwhile."""
        with self._writing():
            stored = self._run("SELECT name, position FROM bookmarks")
            bookmarks: dict[str, int] = dict(stored)
            yield bookmarks
            moved = bookmarks.items() - set(stored)
            self._run_each("INSERT OR REPLACE INTO bookmarks VALUES (?, ?)", moved)

    def close(self) -> None:
        self._closed = True
        if self._process == os.getpid():
            self._db.close()

    def __contains__(self, value: object) -> bool:
        return isinstance(value, str) and bool(self.among([value]))

    def __iter__(self) -> Iterator[str]:
        return (value for (value,) in self._run("SELECT value FROM issued"))

    def __len__(self) -> int:
        return self._number("SELECT count(*) FROM issued")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Ledger({str(self.path)!r})"

    def _prepare(self) -> int:
        """Check that the file is a ledger. Nothing is written to a file that is not empty until
        then.
        """
        if not self._number("PRAGMA page_count"):
            if self.path.stat().st_size == 1:  # SQLite takes this for an empty file
                raise self._refusal(_CAUSES["SQLITE_NOTADB"])
            with self._writing():
                if not self._number("PRAGMA schema_version"):  # or another process was quicker
                    for statement in *_TABLES, *_MARKS:
                        self._run(statement)
                    self._run("INSERT INTO seed VALUES (?)", [secrets.randbits(63)])
        marks = self._number("PRAGMA application_id"), self._number("PRAGMA user_version")
        restored = marks == (0, 0) and self._has_our_tables()  # an SQL dump keeps neither mark
        if marks[0] != APPLICATION_ID and not restored:
            raise self._refusal("it is another program's database, not a ledger")
        if marks[1] != VERSION and not restored:
            raise self._refusal(
                f"it has format version {marks[1]}, and this release reads {VERSION}; "
                "upgrade unseen"
            )
        self._run("PRAGMA cache_size = -65536")
        self._run("PRAGMA cell_size_check = ON")
        size = self._number("PRAGMA page_count") * self._number("PRAGMA page_size")
        scan = "PRAGMA quick_check(1)" if size <= MAX_SCANNED_BYTES else "SELECT 'ok'"
        seeds = self._run("SELECT seed FROM seed")
        if self._run(scan) != [("ok",)] or len(seeds) != 1:
            raise self._refusal(_CAUSES["SQLITE_CORRUPT"])
        if restored:
            with self._writing():
                for statement in _MARKS:
                    self._run(statement)
        return int(seeds[0][0])

    def _has_our_tables(self) -> bool:
        return {sql for (sql,) in self._run("SELECT sql FROM sqlite_master")} == set(_TABLES)

    def _connect(self) -> None:
        self._process, self._lock = os.getpid(), RLock()
        with self._explaining():
            self._db = sqlite3.connect(
                self._file, timeout=0.1, isolation_level=None, check_same_thread=False
            )

    def _own_lock(self) -> RLock:
        """SQLite's connections do not survive a fork, so a child process gets one of its own."""
        if self._process != os.getpid():
            if self._closed or self._db.in_transaction:
                raise self._refusal(
                    "it was closed or being written when this process was forked; "
                    "fork between uses, or start processes with spawn"
                )
            self._db.close()
            self._connect()
        return self._lock

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """The caller's own errors pass through unchanged, and undo what was written."""
        with self._own_lock():
            with self._explaining():
                nested = self._db.in_transaction
            if nested:
                yield
                return
            self._run("BEGIN IMMEDIATE")
            try:
                yield
                self._run("COMMIT")
            finally:
                if self._process == os.getpid():  # a forked child must not undo its parent's work
                    with self._explaining():
                        self._db.rollback()

    def _number(self, query: str) -> int:
        return int(self._run(query)[0][0])

    def _run(self, query: str, parameters: Sequence[object] = ()) -> list[Any]:
        """All the rows at once, since an open query would block every writer.

        It waits for a lock in short writes, because Ctrl-C cannot interrupt SQLite's own wait.
        """
        deadline = time.monotonic() + WAIT_SECONDS
        with self._own_lock(), self._explaining():
            while True:
                try:
                    return self._db.execute(query, parameters).fetchall()
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                        raise

    def _run_each(self, query: str, rows: Iterable[Sequence[object]]) -> None:
        with self._own_lock(), self._explaining():
            self._db.executemany(query, rows)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError as error:
            raise UnseenError(f"{quoted(error.object)} is not valid Unicode") from None
        except sqlite3.Error as error:
            kind = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            raise self._refusal(_CAUSES.get(kind) or visible(str(error))) from None

    def _refusal(self, cause: str) -> UnseenError:
        return UnseenError(f"cannot use the ledger {visible(str(self.path))}: {cause}")
