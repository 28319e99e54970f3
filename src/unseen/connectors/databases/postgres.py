"""PostgreSQL, loaded with COPY."""

import json
import re
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import product
from typing import Any

from unseen.connectors.databases.addresses import without_password
from unseen.connectors.databases.postgres_catalog import NATIVE, Catalog
from unseen.connectors.databases.postgres_dump import dumped
from unseen.connectors.databases.postgres_triggers import Triggers
from unseen.connectors.databases.sql import SqlStore, identifier, identifiers, numbered_key
from unseen.connectors.databases.store import Definition, Store, Values, Verbatim, columns_from
from unseen.connectors.extras import required
from unseen.connectors.files.json_rows import as_text
from unseen.errors import UnseenError
from unseen.messages import listed_plainly, visible
from unseen.tables.dataset import ForeignKey

_PLACE = '"\x01"'
_LONGEST_NAME = 63  # bytes
# What the code assumes of a session, whatever the server, the database or the role has set.
_SETTINGS = {
    "client_encoding": "UTF8",
    "DateStyle": "ISO",
    "IntervalStyle": "postgres",
    "lc_monetary": "C",
    "extra_float_digits": "3",  # a float is written with all its digits
    "bytea_output": "hex",
    "array_nulls": "on",
    "standard_conforming_strings": "on",
    "xmloption": "content",
    "row_security": "off",  # a policy that would hide rows gives an error
    "synchronize_seqscans": "off",  # a table with no key is read in one order
    "statement_timeout": "0",
    "transaction_timeout": "0",
    "idle_in_transaction_session_timeout": "0",  # both sessions wait while rules are learnt
}
# An older server lacks some of them.
_SET = """
    SELECT set_config(name, value, true) FROM pg_settings
    JOIN unnest(%s::text[], %s::text[]) given (name, value) USING (name)
"""
# Python has no dates beyond these. A time zone may move a moment by up to a day.
_DATES, _MOMENTS = "'0001-01-01' AND '9999-12-31 23:59:59.999999'", "'0001-01-02' AND '9999-12-31'"
_SERVER = """
    SELECT pg_postmaster_start_time(), pg_is_in_recovery(), current_database(),
        has_function_privilege('pg_control_system()', 'EXECUTE')
"""
_SCHEMAS = "SELECT nspname FROM pg_namespace"
_PARTS = "SELECT relid::text FROM pg_partition_tree(%s::regclass) WHERE level > 0"


@contextmanager
def opened(url: str, writing: bool) -> Iterator["Postgres"]:
    driver = required("psycopg", "postgres", "PostgreSQL")
    label = visible(without_password(url, url))
    url = re.sub(r"^[\w+]+://", "postgresql://", url)  # less any name of a driver
    ending = "; nothing was written" if writing else ""
    with _failures(url, label, ending):
        connection = driver.connect(url)
    # Close without a commit, which could fail for the source after the target has committed.
    with closing(connection):
        if not writing:
            connection.isolation_level = driver.IsolationLevel.REPEATABLE_READ
            connection.read_only = True
        yield Postgres(connection, url, label, writing)
        if writing:
            with _failures(
                url, label, ". That was during the commit, so see whether it has the rows"
            ):
                connection.commit()


@contextmanager
def _failures(url: str, label: str, ending: str) -> Iterator[None]:
    """The driver's error becomes one that names this database, since a run may have two."""
    driver = required("psycopg", "postgres", "PostgreSQL")
    try:
        yield
    except (driver.Error, UnicodeError) as error:
        cause = visible(without_password(" ".join(str(error).split()), url))
        if getattr(getattr(error, "diag", None), "source_function", "") == "check_enable_rls":
            ending += ". Connect as a role that sees every row, as after ALTER ROLE name BYPASSRLS"
        raise UnseenError(f"{label}: {cause}{ending}") from None


class Postgres(SqlStore):
    system = "PostgreSQL"

    def __init__(self, connection: Any, url: str, label: str, writing: bool) -> None:
        self._url, self.label, self._writing = url, label, writing
        self._cursor, self._ending = connection.cursor(), "; nothing was written" if writing else ""
        self._afterwards = ""
        """The indexes, foreign keys and triggers of new tables, which come after their rows."""
        self._set_session()
        if writing:  # another fill may be making the tables, which could not be locked yet
            self._all("SELECT pg_advisory_xact_lock(hashtext('unseen ' || current_schema()))")
        self._reflect()

    def _select(self, table: str, columns: Sequence[str], rows: str) -> Values:
        types = self.definitions[table].types
        chosen = [
            identifier(column) + ("::text" if not NATIVE.fullmatch(types[column].name) else "")
            for column in columns
        ]
        # The dates that Python lacks come as text, in further columns.
        dated = [
            at
            for at, column in enumerate(columns)
            if re.match(r"date$|timestamp[^[]*$", types[column].name)
        ]
        for at in dated:
            is_zoned = "with time zone" in types[columns[at]].name
            fits = f"{chosen[at]} BETWEEN {_MOMENTS if is_zoned else _DATES}"
            chosen.append(f"CASE WHEN NOT {fits} THEN {chosen[at]}::text END")
            chosen[at] = f"CASE WHEN {fits} THEN {chosen[at]} END"
        selected = self._all(f"SELECT {', '.join(chosen)} FROM {rows}")
        found = [*columns_from(selected, [*map(str, range(len(chosen)))]).values()]
        for at, texts in zip(dated, found[len(columns) :], strict=True):
            pairs = zip(found[at], texts, strict=True)
            found[at] = [Verbatim(text) if text else value for value, text in pairs]
        return dict(zip(columns, found, strict=False))

    def identity(self) -> set[Hashable]:
        """A standby has its primary's identifier. So has a restored copy, which is another."""
        [(started, is_standby, database, may_ask)] = self._all(_SERVER)
        servers = [started]
        if may_ask and (is_standby or self._writing):
            servers += self._all("SELECT system_identifier FROM pg_control_system()")[0]
        own = (oid for oid, table in self._catalog.by_oid.items() if not table.elsewhere)
        return {*product(servers, [database], own)}

    def orphans(self, foreign_key: ForeignKey) -> str | None:
        if foreign_key in self.definitions[foreign_key.child].foreign_keys:
            return None
        child, parent = (
            self.definitions[name].types for name in (foreign_key.child, foreign_key.parent)
        )
        are_numbers = all(
            number.limit for number in (child[foreign_key.columns[0]], parent[foreign_key.key[0]])
        )
        is_alike = are_numbers or [child[column] for column in foreign_key.columns] == [
            parent[column] for column in foreign_key.key
        ]
        return self._orphans(foreign_key, "" if is_alike else "::text")

    def failing(self, table: str, values: Values, check: str) -> list[int]:
        """The server is asked, by a query that touches no table."""
        own, sql = self.definitions[table], required("psycopg.sql", "postgres", "PostgreSQL")
        rows = json.dumps([list(map(_text, row)) for row in zip(*values.values(), strict=True)])
        given = f"json_array_elements({sql.quote(rows)}) WITH ORDINALITY given (cells, {_PLACE})"
        cells = "".join(
            f", (cells ->> {at})::{own.types[name].name} AS {identifier(name)}"
            for at, name in enumerate(values)
        )
        made = "".join(
            f", {how} AS {identifier(name)}" for name, how in own.generated_from(values).items()
        )
        query = (
            f"SELECT {_PLACE} - 1 FROM (SELECT *{made} FROM (SELECT {_PLACE}{cells} FROM {given}) "
            f"typed) {identifier(table)} WHERE NOT ({check})"
        )
        return [row for (row,) in self._all(query)]

    def last_used(self, table: str, column: str) -> int | None:
        sequence = self._catalog.sequences.get((table, column))
        query = f"SELECT last_value - (NOT is_called)::int FROM {sequence}"
        return self._all(query)[0][0] if sequence else None

    def stored_name(self, name: str) -> str:
        return name.encode(errors="replace")[:_LONGEST_NAME].decode(errors="ignore")

    def script(self) -> list[str]:
        """What comes before the rows and what after, and the schema that they are for."""
        return [*(dumped(self._url, part, []) for part in ("pre-data", "post-data")), self._schema]

    def create(self, source: Store, tables: Sequence[Definition]) -> None:
        if isinstance(source, Postgres) and source._schema == self._schema:
            chosen = self._lacking(source, tables)
            self._run_dump(dumped(source._url, "pre-data", chosen))
            self._afterwards = dumped(source._url, "post-data", chosen)
        elif source.system == self.system and self._is_empty and source.script()[2] == self._schema:
            before, self._afterwards, _ = source.script()
            self._run_dump(before)
        else:
            for table in tables:
                self._all(self._creation(table, _types(table), ()))
            for foreign_key in (
                foreign_key for table in tables for foreign_key in table.foreign_keys
            ):
                child = identifier(foreign_key.child)
                self._all(f"ALTER TABLE {child} ADD {self._reference(foreign_key)}")
        self._reflect([*self.definitions, *(table.name for table in tables)])

    def empty(self, tables: Sequence[str]) -> None:
        """TRUNCATE asks for every table that refers to one of them, even an empty one."""
        names = self._with_empty_children(tables)
        self._all(f"TRUNCATE {', '.join(map(self._own_rows, names))}")

    def begin(self, tables: Collection[str]) -> None:
        self._triggers = Triggers(self._all, self._catalog, tables)

    def add(self, tables: Mapping[str, Values]) -> None:
        self._triggers.expect(tables, self._copy)
        order = list(tables)
        cyclic = [
            at
            for at, name in enumerate(order)
            for foreign_key in self.definitions[name].foreign_keys
            if foreign_key.parent in order[at + 1 :]
        ]
        first = min(cyclic, default=len(order))
        for name in order[:first]:
            self._copy(self._named(name), tables[name])
        if rest := order[first:]:
            self._add_at_once({name: tables[name] for name in rest})

    def finish(self) -> None:
        self._all("SET CONSTRAINTS ALL IMMEDIATE")
        if changed := self._triggers.changed_tables():
            raise UnseenError(
                f"{self.label}: a trigger would change rows of {listed_plainly(changed)}, "
                "so nothing was written; disable it while the tables are filled"
            )
        self._triggers.finish()
        self._run_dump(self._afterwards)

    def rewritten(self, table: str) -> list[str]:
        return self._triggers.rewritten(table)

    def without_triggers(self, table: str) -> str:
        own = (
            trigger
            for trigger in self._triggers.firing
            if trigger.table == table and trigger.may_rewrite
        )
        return f"first run: {'; '.join(trigger.disabling for trigger in own)}"

    def advance(self, tables: Collection[str]) -> None:
        for (table, column), sequence in self._catalog.sequences.items():
            # In a text such as INV-000123, the sequence gives the last digits.
            number = rf"substring({identifier(column)}::text, '(\d{{1,18}})(?:\.0*)?\D*$')::bigint"
            number = identifier(column) if self.definitions[table].types[column].ceiling else number
            query = f"SELECT max({number}) FROM {self._named(table)}"
            highest = self._all(query)[0][0] if table in tables else None
            if highest and highest > (self.last_used(table, column) or 0):
                self._all("SELECT setval(%s, %s)", sequence, highest)

    @property
    def _schema(self) -> str:
        return str(self._all("SELECT current_schema()")[0][0])

    @property
    def _is_empty(self) -> bool:
        return not self._all("SELECT 1 FROM pg_stat_user_tables LIMIT 1")

    def _lacking(self, source: "Postgres", tables: Sequence[Definition]) -> list[str]:
        """The options that make pg_dump write just what the target lacks.

        An empty database gets everything, with types and functions.
        """
        if self._is_empty:
            return []
        schemas = {source._catalog.schemas[table.name] for table in tables}
        if not self.definitions and not any(table.elsewhere for table in tables):
            return [f"--schema={identifier(name)}" for name in sorted(schemas)]
        for name in sorted(schemas - {own for (own,) in self._all(_SCHEMAS)}):
            self._all(f"CREATE SCHEMA {identifier(name)}")
        names = [source._named(table.name) for table in tables]
        names += [part for name in names for (part,) in source._all(_PARTS, name)]
        return [f"--table={name}" for name in names]

    def _named(self, table: str) -> str:
        return self._catalog.in_sql[table]

    def _own_rows(self, table: str) -> str:
        return self._catalog.own_rows[table]

    def _blob(self, value: bytes) -> str:
        return f"'\\x{value.hex()}'"

    def _add_at_once(self, tables: Mapping[str, Values]) -> None:
        """A foreign key is checked when its statement ends, so one statement can close a cycle."""
        inserts = []
        for at, (name, values) in enumerate(tables.items()):
            columns, staged = identifiers(values), f"pg_temp.unseen_{at}"
            self._all(
                f"CREATE TABLE {staged} AS SELECT {columns} FROM {self._named(name)} WITH NO DATA"
            )
            self._copy(staged, values)
            inserts.append(
                f"unseen_insert_{at} AS (INSERT INTO {self._named(name)} ({columns}) "
                f"OVERRIDING SYSTEM VALUE TABLE {staged})"
            )
        self._all(f"WITH {', '.join(inserts)} SELECT")
        for at in range(len(tables)):
            self._all(f"DROP TABLE pg_temp.unseen_{at}")

    def _copy(self, table: str, values: Values) -> None:
        """COPY takes the value that it is given, even for an identity that is GENERATED ALWAYS."""
        columns = (
            list(map(_text, own)) if {list, dict, Verbatim} & {*map(type, own)} else own
            for own in values.values()
        )
        statement = f"COPY {table} ({identifiers(values)}) FROM STDIN"
        with _failures(self._url, self.label, self._ending), self._cursor.copy(statement) as copy:
            for row in zip(*columns, strict=True):
                copy.write_row(row)

    def _reflect(self, further: Sequence[str] = ()) -> None:
        self._catalog = Catalog(self._all, list(further))
        self.definitions = {table.name: table for table in self._catalog.by_oid.values()}
        own = [self._named(name) for name, table in self.definitions.items() if not table.elsewhere]
        if self._writing and own:  # so that no other writer takes a key meanwhile
            self._all(f"LOCK {', '.join(own)} IN SHARE ROW EXCLUSIVE MODE")

    def _set_session(self) -> None:
        self._all(_SET, list(_SETTINGS), list(_SETTINGS.values()))

    def _run_dump(self, script: str) -> None:
        """Such a script has settings of its own, and resets all of them at its end."""
        self._all(script)
        self._set_session()

    def _all(self, query: str, *parameters: Any) -> list[Any]:
        with _failures(self._url, self.label, self._ending):
            cursor = self._cursor.execute(query, parameters or None)
            return list(cursor.fetchall()) if cursor.description else []


def _types(table: Definition) -> dict[str, str]:
    types = {name: column_type.name for name, column_type in table.types.items()}
    if key := numbered_key(table):
        types[key] += " GENERATED BY DEFAULT AS IDENTITY"
    return types


def _text(value: Any) -> str | None:
    return None if value is None else as_text(value)
