"""DuckDB files."""

import json
import re
import time as clock
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from unseen.connectors.databases.sql import (
    SqlStore,
    identifier,
    identifiers,
    numbered_key,
    text_literal,
)
from unseen.connectors.databases.sql_text import items_in
from unseen.connectors.databases.store import (
    Definition,
    Store,
    Type,
    Values,
    Verbatim,
    columns_from,
    identity_of,
    without_credentials,
)
from unseen.connectors.extras import required
from unseen.connectors.files.json_rows import as_text
from unseen.connectors.files.staging import replacing
from unseen.errors import UnseenError
from unseen.messages import visible
from unseen.tables.dataset import ForeignKey, parents_first
from unseen.tables.linked import by_depth

_BITS = {"TINYINT": 8, "SMALLINT": 16, "INTEGER": 32, "BIGINT": 64, "HUGEINT": 128}
_NATIVE = re.compile(r"U?(\w*INT|INTEGER)|DECIMAL\([\d,]+\)|DOUBLE|BOOLEAN|VARCHAR|BLOB")
# These are read as text, which keeps what the driver would round or cut.
_PARSERS: Mapping[str, Any] = {
    "FLOAT": float,
    "UUID": str,
    "DATE": date.fromisoformat,
    "TIME": time.fromisoformat,
    **dict.fromkeys(
        ["TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS", "TIMESTAMP WITH TIME ZONE"],
        datetime.fromisoformat,
    ),
}
_TYPES = {"NUMERIC": "DECIMAL(38, 12)", "BYTEA": "BLOB"}
_HERE = "database_name = current_database()"
_ORDERED = f"WHERE {_HERE} ORDER BY schema_name, table_name"
_COLUMNS = f"""
    SELECT schema_name, table_name, column_name, data_type, NOT is_nullable, column_default,
        generation_expression FROM duckdb_columns() {_ORDERED}, column_index
"""
_CONSTRAINTS = f"""
    SELECT schema_name, table_name, constraint_type, expression, constraint_column_names,
        referenced_table, referenced_column_names
    FROM duckdb_constraints() {_ORDERED}, constraint_type = 'UNIQUE', constraint_index
"""
_LOCK_SECONDS, _PAUSE = 30, 0.1
_ROWS_AT_ONCE = 20_000


@contextmanager
def opened(path: Path, writing: bool) -> Iterator["DuckDB"]:
    driver, label = required("duckdb", "duckdb", "DuckDB"), visible(str(path))
    with ExitStack() as stack:
        if writing and not (path.exists() and path.stat().st_size):
            scratch = stack.enter_context(replacing(path))
            if not (path.exists() and path.stat().st_size):  # or another writer has made it
                path = scratch
        with _failures(label, writing):
            connection = stack.enter_context(closing(_connection(driver, path, writing)))
            connection.begin()
        yield DuckDB(connection, label, path, writing)
        if writing:
            with _failures(label, writing):
                connection.commit()
                connection.execute("CHECKPOINT")  # so that the file has the rows without its log


def _connection(driver: Any, path: Path, writing: bool) -> Any:
    """DuckDB does not wait for another process to close the file."""
    deadline, settings = clock.monotonic() + _LOCK_SECONDS, {"autoinstall_known_extensions": False}
    while True:
        try:
            return driver.connect(str(path.resolve()), read_only=not writing, config=settings)
        except driver.IOException as error:
            if (
                "lock" not in str(error).replace(str(path.resolve()), "").split()
                or clock.monotonic() > deadline
            ):
                raise
            clock.sleep(_PAUSE)


@contextmanager
def _failures(label: str, writing: bool) -> Iterator[None]:
    try:
        yield
    except required("duckdb", "duckdb", "DuckDB").Error as error:
        cause = visible(str(error).partition("\n")[0])
        raise UnseenError(f"{label}: {cause}" + "; nothing was written" * writing) from None


class DuckDB(SqlStore):
    """A table of another schema than main is called `schema.table`."""

    system = "DuckDB"

    def __init__(self, connection: Any, label: str, path: Path, writing: bool) -> None:
        self._connection, self.label, self._path, self._writing = connection, label, path, writing
        self._all("SET enable_progress_bar = false")
        self._reflect()

    def identity(self) -> set[Hashable]:
        return identity_of(self._path)

    def failing(self, table: str, values: Values, check: str) -> list[int]:
        generated = self.definitions[table].generated_from(values).items()
        made = "".join(f", {how} AS {identifier(name)}" for name, how in generated)
        typed = f"SELECT unseen_number, {self._typed(table, values)}"
        query = f"SELECT unseen_number - 1 FROM (SELECT *{made} FROM ({typed})) WHERE NOT ({check})"
        return [
            row for (row,) in self._all(query, _as_json(list(zip(*values.values(), strict=True))))
        ]

    def last_used(self, table: str, column: str) -> int | None:
        """Only the statement that would make a sequence again has its next value for sure."""
        if not (sequence := self._sequences.get((table, column))):
            return None
        name = sequence.rpartition(".")[2].strip("'\"")
        query = (
            f"SELECT sql FROM duckdb_sequences() WHERE {_HERE} AND lower(sequence_name) = lower(?)"
        )
        starts = (re.findall(r" START (-?\d+)", sql)[-1] for (sql,) in self._all(query, name))
        return max(map(int, starts), default=1) - 1

    def script(self) -> list[str]:
        def of(kind: str, which: str = "true", order: str = "sql") -> list[str]:
            query = f"SELECT sql FROM duckdb_{kind}() WHERE {_HERE} AND {which} ORDER BY {order}"
            return [sql for (sql,) in self._all(query)]

        schemas = self._all(
            f"SELECT schema_name FROM duckdb_schemas() WHERE {_HERE} AND NOT internal ORDER BY 1"
        )
        tables = [own for name in self._parents_first(self.definitions) for own in self._sql[name]]
        made = [f"CREATE SCHEMA IF NOT EXISTS {identifier(name)}" for (name,) in schemas]
        made += [*of("sequences"), *tables, *of("views", "NOT internal", "view_oid")]
        return list(map(without_credentials, made))

    def create(self, source: Store, tables: Sequence[Definition]) -> None:
        if source.system == self.system and not self.definitions:
            statements = source.script()
        else:
            statements = list(self._portable(tables))
        for statement in statements:
            self._all(statement)
        self._reflect()

    def empty(self, tables: Sequence[str]) -> None:
        """A deleted child still holds its parent until the commit, so the tables are made anew."""
        names = self._with_empty_children(tables)
        names = self._parents_first(names)
        comments = [own for name in names for own in self._comments(name)]
        for name in reversed(names):
            self._all(f"DROP TABLE {self._named(name)}")
        for statement in [*(own for name in names for own in self._sql[name]), *comments]:
            self._all(statement)

    def add(self, tables: Mapping[str, Values]) -> None:
        for table in self._parents_first(tables):
            values = tables[table]
            rows = list(zip(*values.values(), strict=True))
            start = f"INSERT INTO {self._named(table)} ({identifiers(values)})"
            for places in self._generations(table, values):
                for at in range(0, len(places), _ROWS_AT_ONCE):
                    some = _as_json([rows[place] for place in places[at : at + _ROWS_AT_ONCE]])
                    self._all(f"{start} SELECT {self._typed(table, values)}", some)

    def advance(self, tables: Collection[str]) -> None:
        """A sequence cannot be set, but only drawn from."""
        for (table, column), sequence in self._sequences.items():
            if table in tables and self.definitions[table].types[column].ceiling:
                [(highest,)] = self._all(
                    f"SELECT max({identifier(column)}) FROM {self._named(table)}"
                )
                if (gap := (highest or 0) - (self.last_used(table, column) or 0)) > 0:
                    self._all(f"SELECT max(nextval({sequence})) FROM range({gap})")

    def _generations(self, table: str, values: Values) -> Sequence[Sequence[int]]:
        """A foreign key does not see the rows of its own statement, so parents go in first."""
        count = len(next(iter(values.values())))
        for link in (own for own in self.definitions[table].foreign_keys if own.parent == table):
            keys, wanted = (
                zip(*map(values.__getitem__, own), strict=True) for own in (link.key, link.columns)
            )
            places = dict(zip(keys, range(count), strict=True))
            return [own.tolist() for own in by_depth([places.get(own, -1) for own in wanted])]
        return [range(count)]

    def _portable(self, tables: Sequence[Definition]) -> Iterator[str]:
        """A foreign key cannot be added later, so none is declared that closes a cycle."""
        by_name, known = {table.name: table for table in tables}, {*self.definitions}
        for name in self._parents_first(by_name, by_name):
            table = by_name[name]
            types = {own: _TYPES.get(kind.name, kind.name) for own, kind in table.types.items()}
            if key := numbered_key(table):
                sequence = identifier(f"{name}_{key}_seq")
                yield f"CREATE SEQUENCE IF NOT EXISTS {sequence}"
                types[key] += f" DEFAULT nextval({text_literal(sequence)})"
            yield self._creation(
                table, types, [own for own in table.foreign_keys if own.parent in known]
            )
            known.add(name)

    def _parents_first(
        self, names: Collection[str], more: Mapping[str, Definition] | None = None
    ) -> list[str]:
        tables = {**self.definitions, **(more or {})}
        return [own.name for own in parents_first(list(tables.values())) if own.name in names]

    def _comments(self, table: str) -> Iterator[str]:
        where, name = (
            "WHERE comment IS NOT NULL AND schema_name = ? AND table_name = ?",
            self._named(table),
        )
        for (text,) in self._all(
            f"SELECT comment FROM duckdb_tables() {where}", *self._places[table]
        ):
            yield f"COMMENT ON TABLE {name} IS {text_literal(text)}"
        query = f"SELECT column_name, comment FROM duckdb_columns() {where}"
        for column, text in self._all(query, *self._places[table]):
            yield f"COMMENT ON COLUMN {name}.{identifier(column)} IS {text_literal(text)}"

    def _typed(self, table: str, columns: Collection[str]) -> str:
        """What follows SELECT, for rows that are given as JSON."""

        def cell(at: int, name: str) -> str:
            kind = self._declarations[table, name]
            value = f"from_hex(cells[{at}])" if kind == "BLOB" else f"CAST(cells[{at}] AS {kind})"
            return f"{value} AS {identifier(name)}"

        given = (
            """unnest(from_json(?, '[["VARCHAR"]]')) WITH ORDINALITY given (cells, unseen_number)"""
        )
        return f"{', '.join(cell(*own) for own in enumerate(columns, 1))} FROM {given}"

    def _select(self, table: str, columns: Sequence[str], rows: str) -> Values:
        kinds = {name: self._declarations[table, name] for name in columns}
        chosen = (
            identifier(name) + "::VARCHAR" * (not _NATIVE.fullmatch(kinds[name]))
            for name in columns
        )
        values = dict(columns_from(self._all(f"SELECT {', '.join(chosen)} FROM {rows}"), columns))
        for name in (name for name in columns if kinds[name] in _PARSERS):
            values[name] = [own and _parsed(kinds[name], own) for own in values[name]]
        return values

    def _blob(self, value: bytes) -> str:
        return f"from_hex('{value.hex()}')"

    def _named(self, table: str) -> str:
        return ".".join(map(identifier, [self._database, *self._places[table]]))

    def _reflect(self) -> None:
        [(self._database,)] = self._all("SELECT current_database()")
        tables = self._all(f"SELECT schema_name, table_name, sql FROM duckdb_tables() {_ORDERED}")
        self._places = {_name(schema, name): (schema, name) for schema, name, _ in tables}
        self._sql = {_name(schema, name): [sql] for schema, name, sql in tables}
        self.definitions = {name: Definition(name, []) for name in self._places}
        self._declarations: dict[tuple[str, str], str] = {}
        self._sequences: dict[tuple[str, str], str] = {}
        for schema, name, *column in self._all(_COLUMNS):
            if table := self.definitions.get(_name(schema, name)):
                self._add_column(table, *column)
        for schema, name, kind, check, columns, parent, key in self._all(_CONSTRAINTS):
            table = self.definitions[_name(schema, name)]
            if kind == "CHECK":
                table.checks.append(f"({check})")
            elif kind == "FOREIGN KEY":
                table.foreign_keys.append(
                    ForeignKey(table.name, (*columns,), _name(schema, parent), (*key,))
                )
            elif kind in ("PRIMARY KEY", "UNIQUE"):
                table.primary = (*columns,) if kind == "PRIMARY KEY" else table.primary
                table.add_unique(columns)
        query = (
            f"SELECT schema_name, table_name, is_unique, sql FROM duckdb_indexes() {_ORDERED}, sql"
        )
        for schema, name, is_unique, sql in self._all(query):
            self._sql[_name(schema, name)].append(sql)
            if is_unique:
                parts = [own.strip().strip('"') for own in items_in(sql)[0]]
                self.definitions[_name(schema, name)].add_unique(parts)

    def _add_column(
        self,
        table: Definition,
        name: str,
        kind: str,
        is_required: bool,
        default: str | None,
        made: str | None,
    ) -> None:
        if made:
            table.generated[name] = made
            return
        table.columns.append(name)
        self._declarations[table.name, name] = kind
        bits = _BITS.get(kind.removeprefix("U"), 0)
        is_unsigned = bool(bits) and kind.startswith("U")
        is_whole = not (_NATIVE.fullmatch(kind) or kind in _PARSERS)
        ceiling = 2.0 ** (bits - (not is_unsigned)) if bits else None
        own = "enum" if kind.startswith("ENUM") else kind.lower()
        table.types[name] = Type(own, ceiling, is_whole, unsigned=is_unsigned)
        if is_required:
            table.required.add(name)
        if default is not None:
            table.defaulted.add(name)
        if sequence := re.fullmatch(r"nextval\(('.*')\)", default or ""):
            self._sequences[table.name, name] = sequence[1]

    def _all(self, query: str, *parameters: Any) -> list[Any]:
        with _failures(self.label, self._writing):
            return list(self._connection.execute(query, parameters).fetchall())


def _name(schema: str, table: str) -> str:
    return table if schema == "main" else f"{schema}.{table}"


def _parsed(kind: str, text: str) -> Any:
    try:
        return _PARSERS[kind](text)
    except ValueError:  # such as an infinite date
        return Verbatim(text)


def _as_json(rows: Sequence[Sequence[Any]]) -> str:
    def text(value: Any) -> str | None:
        return (
            value.hex() if isinstance(value, bytes) else None if value is None else as_text(value)
        )

    return json.dumps([list(map(text, row)) for row in rows], ensure_ascii=False)
