"""SQLite files."""

import shlex
import sqlite3
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from unseen.connectors.databases.sql import SqlStore, identifier, identifiers
from unseen.connectors.databases.sql_text import TOKEN, items_in
from unseen.connectors.databases.store import (
    HUGE,
    Definition,
    Store,
    Type,
    Values,
    identity_of,
    without_credentials,
)
from unseen.connectors.files.json_rows import dumps
from unseen.connectors.files.staging import replacing
from unseen.errors import UnseenError, warn
from unseen.messages import listed, visible
from unseen.tables.dataset import ForeignKey

_NATIVE = {int, float, str, bytes, bool, type(None)}
_MOST_PARAMETERS = 999  # of one statement, in any build of SQLite
_CACHE_KIB = 200_000
_LOCK_SECONDS = 30


@contextmanager
def opened(path: Path, writing: bool) -> Iterator["SQLite"]:
    label = visible(str(path))
    with ExitStack() as stack:
        if writing and not path.exists():
            scratch = stack.enter_context(replacing(path))
            if not path.exists():  # or the writer that we waited for has made it
                _refuse_stale_logs(path)
                path = scratch
        try:
            address = f"{path.resolve().as_uri()}?mode={'rwc' if writing else 'ro'}"
            with closing(
                sqlite3.connect(address, _LOCK_SECONDS, isolation_level=None, uri=True)
            ) as database:
                if writing:
                    database.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
                    database.execute("BEGIN IMMEDIATE")
                yield SQLite(database, label, path)
                database.commit()
        except sqlite3.Error as error:
            raise _failure(label, error, writing) from None


def _refuse_stale_logs(path: Path) -> None:
    """SQLite would apply such a log to the new file. It may hold the last rows of a moved one."""
    logs = (Path(f"{path.resolve()}-{ending}") for ending in ("wal", "journal"))
    for log in (log for log in logs if log.exists() and log.stat().st_size):
        raise UnseenError(
            f"{visible(log.name)} is left from an earlier {visible(path.name)}, and would undo the "
            f"new rows. Close any program that uses it, then run: "
            f"rm {visible(shlex.quote(str(log)))}"
        )


class SQLite(SqlStore):
    system, enforces_types = "SQLite", False

    def __init__(self, database: sqlite3.Connection, label: str, path: Path) -> None:
        self._database, self.label, self._path = database, label, path
        self._reflect()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """It ends before any row is written, since the source may be the target."""
        self._database.execute("BEGIN")
        try:
            yield
        except sqlite3.Error as error:
            raise _failure(self.label, error, writing=False) from None
        finally:
            self._database.rollback()

    def identity(self) -> set[Hashable]:
        return identity_of(self._path)

    def failing(self, table: str, values: Values, check: str) -> list[int]:
        """SQLite itself is asked, in a table that has these columns and no keys."""
        own = self.definitions[table]
        parts = [f"{identifier(name)} {self._declarations[table, name]}" for name in values]
        parts += (
            f"{identifier(name)} AS {made}" for name, made in own.generated_from(values).items()
        )
        with closing(sqlite3.connect(":memory:")) as scratch:
            scratch.execute(f"CREATE TABLE {identifier(table)} ({', '.join(parts)})")
            _insert(scratch, table, values)
            query = f"SELECT _rowid_ - 1 FROM {identifier(table)} WHERE NOT ({check})"
            return [row for (row,) in scratch.execute(query)]

    def last_used(self, table: str, column: str) -> int | None:
        counted = "sqlite_sequence" in self._sql and self.definitions[table].primary == (column,)
        query = "SELECT max(seq) FROM sqlite_sequence WHERE name = ?"
        return self._all(query, table)[0][0] if counted else None

    def script(self) -> list[str]:
        return list(map(without_credentials, self._schema(None)))

    def create(self, source: Store, tables: Sequence[Definition]) -> None:
        if isinstance(source, SQLite):
            whole = not self._sql
            statements = source._schema(None if whole else [table.name for table in tables])
        elif source.system == self.system and not self._sql:
            statements = source.script()
        else:
            statements = [
                self._creation(table, _types(table), table.foreign_keys) for table in tables
            ]
        for statement in statements:
            self._database.execute(statement)
        self._reflect()

    def empty(self, tables: Sequence[str]) -> None:
        self._hold_triggers_back()
        for table in tables:
            self._all(f"DELETE FROM {identifier(table)}")

    def add(self, tables: Mapping[str, Values]) -> None:
        self._hold_triggers_back()
        for table, values in tables.items():
            try:
                _insert(self._database, table, values)
            except sqlite3.IntegrityError as error:
                raise _failure(f"{self.label}, table {visible(table)}", error, True) from None

    def finish(self) -> None:
        for name, (statement, _) in self._suspended.items():
            self._database.execute(f"DROP TRIGGER IF EXISTS {identifier(name)}")
            self._database.execute(statement)

    def _in_order(self, table: str) -> str:
        """Its rows stay in the order of their row ids."""
        return ""

    def _hold_triggers_back(self) -> None:
        for name, (_, held_back) in self._suspended.items():
            self._database.execute(f"DROP TRIGGER IF EXISTS {identifier(name)}")
            self._database.execute(held_back)

    @cached_property
    def _suspended(self) -> dict[str, tuple[str, str]]:
        """By name, each trigger's SQL, and the same without its writes to the tables being filled.

        The source's rows already show the effects of those writes. The rest of a trigger must still
        run, since it may keep a full-text index in step.
        """
        tables, found = {*map(str.lower, self.definitions)}, {}
        for name, sql in self._all("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'"):
            head, body = _statements_of(_without_comments(sql))
            kept = [statement for statement in body if _written_by(statement) not in tables]
            if kept != body:
                found[name] = sql, f"{head} {'; '.join(kept)}; END" if kept else ""
        return found

    def _schema(self, tables: Sequence[str] | None) -> list[str]:
        """The statements that make these tables with their indexes, or for None everything."""
        shadows = {row[1] for row in self._all("PRAGMA main.table_list") if row[2] == "shadow"}
        shadows |= self._foreign
        objects = self._all(
            "SELECT type, tbl_name, sql FROM sqlite_master WHERE sql IS NOT NULL "
            r"AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY type != 'table', rowid"
        )
        if tables is not None:
            return [sql for kind, table, sql in objects if table in tables and kind != "trigger"]
        marks = ("user_version", "application_id")
        settings = [f"PRAGMA {mark} = {self._all(f'PRAGMA {mark}')[0][0]}" for mark in marks]
        if self._foreign:
            warn(
                f"the schema of {self.label} is copied without {listed(sorted(self._foreign))}, "
                "for which SQLite needs an extension. To have those, make the target's tables first"
            )
        foreign = {name.lower() for name in self._foreign}
        return settings + [
            sql
            for kind, table, sql in objects
            if table not in shadows and (kind != "trigger" or foreign.isdisjoint(_names_in(sql)))
        ]

    def _needing_extensions(self) -> set[str]:
        """The virtual tables that cannot be opened here, and the tables that hold their data."""
        found = set[str]()
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND NOT rootpage"
        for (name,) in self._all(query):
            try:
                self._all(f"SELECT * FROM {identifier(name)} LIMIT 0")
            except sqlite3.OperationalError:
                found |= {name, *(other for other in self._sql if other.startswith(f"{name}_"))}
        return found

    def _reflect(self) -> None:
        # A trigger may have the name of a table.
        objects = self._all("SELECT name, sql FROM sqlite_master WHERE type != 'trigger'")
        self._sql = {name: _without_comments(sql or "") for name, sql in objects}
        self._declarations: dict[tuple[str, str], str] = {}
        plain = {row[1] for row in self._all("PRAGMA main.table_list") if row[2] == "table"}
        self._foreign = self._needing_extensions()
        plain -= self._foreign
        names = [name for name in self._sql if name in plain and not name.startswith("sqlite_")]
        self.definitions = {name: self._definition(name) for name in names}
        for table in self.definitions.values():
            self._add_foreign_keys(table)
            self._add_indexes(table)

    def _definition(self, name: str) -> Definition:
        query = 'SELECT name, type, "notnull", pk, hidden, dflt_value FROM pragma_table_xinfo(?)'
        rows, table = self._all(query, name), Definition(name, [])
        for (column, kind, required, _, hidden, default), text in zip(
            rows, items_in(self._sql[name])[0], strict=False
        ):
            if hidden:
                table.generated[column] = _bracketed_after("AS", text)[0]
            else:
                table.columns.append(column)
                table.types[column] = Type(kind, 2.0**63 if "INT" in kind.upper() else None)
                if required:
                    table.required.add(column)
                if default is not None:
                    table.defaulted.add(column)
                collation = _collation_in(text)
                if collation == "NOCASE":
                    table.caseless.add(column)
                # In a STRICT table, ANY converts nothing, as having no type does elsewhere.
                affinity = "" if kind.upper() == "ANY" else kind
                self._declarations[name, column] = f"{affinity} COLLATE {collation}"
        table.checks = _bracketed_after("CHECK", self._sql[name])
        table.primary = tuple(row[0] for row in sorted(rows, key=lambda row: row[3]) if row[3])
        if table.primary:
            table.keys.append(table.primary)
        table.required.update(table.primary)
        if [table.types[name].name.upper() for name in table.primary] == ["INTEGER"]:
            table.defaulted.update(table.primary)
        return table

    def _add_foreign_keys(self, table: Definition) -> None:
        rows = self._all(
            'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY -id, seq',
            table.name,
        )
        parents = {name.lower(): definition for name, definition in self.definitions.items()}
        for number in dict.fromkeys(row[0] for row in rows):
            _, [name, *_], columns, key = zip(
                *(row for row in rows if row[0] == number), strict=True
            )
            if parent := parents.get(name.lower()):
                own_names = {column.lower(): column for column in parent.columns}
                key = (
                    tuple(own_names.get(column.lower(), column) for column in key)
                    if key[0]
                    else parent.primary
                )
            table.foreign_keys.append(
                ForeignKey(table.name, columns, parent.name if parent else name, key)
            )

    def _add_indexes(self, table: Definition) -> None:
        query = "SELECT name, partial FROM pragma_index_list(?) WHERE \"unique\" AND origin != 'pk'"
        for name, partial in reversed(self._all(query, table.name)):
            columns = [row[0] for row in self._all("SELECT name FROM pragma_index_info(?)", name)]
            parts, rest = items_in(self._sql[name]) if partial or None in columns else (columns, "")
            table.add_unique(parts, rest[len("WHERE") :])

    def _all(self, query: str, *parameters: Any) -> list[Any]:
        return self._database.execute(query, parameters).fetchall()


def _bracketed_after(keyword: str, text: str) -> list[str]:
    starts = (token.end() for token in TOKEN.finditer(text) if token[0].upper() == keyword)
    return [f"({items_in(text[at:])[0][0]})" for at in starts if text[at:].lstrip()[:1] == "("]


def _statements_of(trigger: str) -> tuple[str, list[str]]:
    """Its text up to BEGIN, and the statements after that."""
    tokens = list(TOKEN.finditer(trigger))
    begin = next(
        token
        for token in tokens
        if token[0].upper() == "BEGIN" and trigger[token.start() - 1] != "."
    )
    ends = [begin, *(token for token in tokens if token[0] == ";")]
    return trigger[: begin.end()], [
        trigger[start.end() : after.start()] for start, after in pairwise(ends)
    ]


def _written_by(statement: str) -> str | None:
    """The table, in lower case."""
    words = _names_in(statement)
    if not words or words[0] not in ("insert", "replace", "update", "delete"):
        return None
    rest = words[3:] if words[1] == "or" else words[1:]
    return rest[rest[0] in ("into", "from")]


def _names_in(statement: str) -> list[str]:
    """Its words, in lower case and without quotes."""
    return [word[1:-1] if word[0] in "\"'`[" else word for word in TOKEN.findall(statement.lower())]


def _without_comments(sql: str) -> str:
    return TOKEN.sub(lambda token: " " if token[0][:2] in ("--", "/*") else token[0], sql)


def _collation_in(column: str) -> str:
    """One that an application defines is not at hand, so it counts as the plain one."""
    words = [token.strip("\"'`[]").upper() for token in TOKEN.findall(column)]
    named = (after for word, after in pairwise(words) if word == "COLLATE")
    return next((collation for collation in named if collation in ("NOCASE", "RTRIM")), "BINARY")


def _types(table: Definition) -> dict[str, str]:
    """Only a key of the type INTEGER numbers an application's next row."""
    own_names = {"BIGINT": "INTEGER", "BYTEA": "BLOB", HUGE: "TEXT"}
    return {
        name: own_names.get(column_type.name, column_type.name)
        for name, column_type in table.types.items()
    }


def _insert(database: sqlite3.Connection, table: str, values: Values) -> None:
    """ABORT overrides an ON CONFLICT REPLACE in the schema, which would delete a row."""
    start = f"INSERT OR ABORT INTO {identifier(table)} ({identifiers(list(values))}) VALUES "
    cells = list(chain.from_iterable(zip(*map(_stored, values.values()), strict=True)))
    width, row = len(values), f"({', '.join('?' * len(values))})"
    # A statement with many rows takes far less time than one for each.
    size = max(_MOST_PARAMETERS // width, 1) * width
    for at in range(0, len(cells), size):
        some = cells[at : at + size]
        database.execute(start + ", ".join([row] * (len(some) // width)), some)


def _stored(values: Sequence[Any]) -> Sequence[Any]:
    kinds = set(map(type, values))
    if kinds <= {int, type(None)} and max(filter(None, values), default=0) >= 2**63:
        return [value and str(value) for value in values]
    if kinds <= _NATIVE:
        return values
    return [
        value
        if type(value) in _NATIVE
        else dumps(value)
        if isinstance(value, list | dict)
        else str(value)
        for value in values
    ]


def _failure(label: str, error: sqlite3.Error, writing: bool) -> UnseenError:
    return UnseenError(
        f"{label}: {visible(str(error))}" + ("; nothing was written" if writing else "")
    )
