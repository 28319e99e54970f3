"""PostgreSQL, reached and reflected through SQLAlchemy, and loaded with COPY."""

import json
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from unseen.errors import UnseenError
from unseen.io.databases.addresses import without_password
from unseen.io.databases.store import (
    Definition,
    Store,
    Type,
    Values,
    columns_from,
    creation,
    identifier,
    identifiers,
    reference,
)
from unseen.io.extras import required
from unseen.io.json_rows import as_text
from unseen.messages import listed_plainly, visible
from unseen.related.tables import Link

_CEILINGS = {"smallint": 2.0**15, "integer": 2.0**31, "bigint": 2.0**63}
_NATIVE = re.compile(
    r"(smallint|integer|bigint|numeric|real|double precision|boolean|text|character( varying)?"
    r"|bytea|date|timestamp|time)(\([\d,]+\))?( without time zone)?|timestamp.* with time zone"
)
_TEXTUAL = "uuid", "citext"
# A domain stands for its base type, with its checks. A partition is filled through its table.
_COLUMNS = """
    SELECT c.relname, a.attname,
        CASE t.typtype WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod)
            ELSE format_type(a.atttypid, a.atttypmod) END,
        a.attnotnull OR t.typnotnull,
        CASE WHEN a.attgenerated <> '' THEN pg_get_expr(d.adbin, d.adrelid) END,
        ARRAY(SELECT pg_get_expr(conbin, 0) FROM pg_constraint
            WHERE contypid = t.oid AND contype = 'c'),
        coalesce(pg_get_serial_sequence(c.oid::regclass::text, a.attname), (
            SELECT min(refobjid::regclass::text) FROM pg_depend
            JOIN pg_sequence ON seqrelid = refobjid WHERE classid = 'pg_attrdef'::regclass
            AND objid = d.oid))
    FROM pg_class c JOIN pg_attribute a ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid
        LEFT JOIN pg_attrdef d ON (adrelid, adnum) = (attrelid, attnum)
    WHERE relkind IN ('r', 'p') AND NOT relispartition AND attnum > 0 AND NOT attisdropped
        AND relnamespace = to_regnamespace(quote_ident(current_schema()))
    ORDER BY c.oid, attnum
"""
_CONDITIONS = """
    SELECT relname, contype, coalesce(pg_get_expr(conbin, conrelid), pg_get_constraintdef(k.oid))
    FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid
    WHERE contype IN ('c', 'x') AND relnamespace = to_regnamespace(quote_ident(current_schema()))
"""
# A link to a partitioned table has a constraint for each partition too, whose parent it is.
_LINKS = """
    SELECT child.relname, conname, pg_get_constraintdef(k.oid),
        nullif(nspname, current_schema()), parent.relname,
        ARRAY(SELECT attname::text FROM unnest(conkey) WITH ORDINALITY own (number, place)
            JOIN pg_attribute ON (attrelid, attnum) = (conrelid, number) ORDER BY place),
        ARRAY(SELECT attname::text FROM unnest(confkey) WITH ORDINALITY own (number, place)
            JOIN pg_attribute ON (attrelid, attnum) = (confrelid, number) ORDER BY place)
    FROM pg_constraint k JOIN pg_class child ON child.oid = conrelid
        JOIN pg_class parent ON parent.oid = confrelid
        JOIN pg_namespace n ON n.oid = parent.relnamespace
    WHERE contype = 'f' AND conparentid = 0
        AND child.relnamespace = to_regnamespace(quote_ident(current_schema()))
    ORDER BY child.relname, conname
"""
_PLACE = '"\x01"'
_CHANGED = "SELECT relname FROM pg_stat_xact_user_tables WHERE n_tup_upd + n_tup_del > 0"


@contextmanager
def opened(url: str, writing: bool) -> Iterator["Postgres"]:
    alchemy = required("sqlalchemy", "postgres", "a database URL")
    driver = required("psycopg", "postgres", "PostgreSQL")
    label = visible(without_password(url, url))
    try:
        address = alchemy.make_url(url).set(drivername="postgresql+psycopg")
    except (alchemy.exc.ArgumentError, ValueError):
        raise UnseenError(f"{label} is no valid URL") from None
    options = {} if writing else {"isolation_level": "REPEATABLE READ", "postgresql_readonly": True}
    try:
        engine = alchemy.create_engine(
            address, poolclass=alchemy.NullPool, execution_options=options
        )
        # SQLAlchemy finds links by a regex that some names break, so `_LINKS` reads them instead.
        engine.dialect.get_multi_foreign_keys = lambda *arguments, **options: []
        with engine.begin() as connection:
            yield Postgres(connection, label, writing)
    except (alchemy.exc.SQLAlchemyError, driver.Error, UnicodeError) as error:
        cause = " ".join(str(getattr(error, "orig", error)).split())
        ending = "; nothing was written" * writing
        raise UnseenError(f"{label}: {visible(without_password(cause, url))}{ending}") from None


class Postgres(Store):
    system = "PostgreSQL"

    def __init__(self, connection: Any, label: str, writing: bool) -> None:
        self._connection, self.label, self._writing = connection, label, writing
        self._cursor = connection.connection.driver_connection.cursor()
        self._reflect()

    def read(self, table: str, columns: Sequence[str]) -> Values:
        types = self.definitions[table].types
        chosen = (
            identifier(one) + "::text" * (not _NATIVE.fullmatch(types[one].name)) for one in columns
        )
        # The same seed must give the same rows, wherever an update has left them on the disk.
        order = identifiers(self.definitions[table].primary)
        query = (
            f"SELECT {', '.join(chosen)} FROM {identifier(table)}"
            + f" ORDER BY {order}" * bool(order)
        )
        return columns_from(self._all(query), columns)

    def failing(self, table: str, values: Values) -> list[int]:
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
            f"typed) {identifier(table)} WHERE NOT ({' AND '.join(own.checks)})"
        )
        return [row for (row,) in self._all(query)]

    def last_used(self, table: str, column: str) -> int | None:
        sequence = self._sequences.get((table, column))
        query = f"SELECT last_value - (NOT is_called)::int FROM {sequence}"
        return self._all(query)[0][0] if sequence else None

    def create(self, source: Store, tables: Sequence[Definition]) -> None:
        if isinstance(source, Postgres):
            schema = required("sqlalchemy", "postgres", "a database URL").MetaData()
            schema.reflect(source._connection, only=[one.name for one in tables])
            for column in (column for table in schema.tables.values() for column in table.columns):
                column.type.create_type = True  # which reflection leaves off for a domain
            schema.create_all(self._connection)
            for child, name, definition, *_ in source._all(_LINKS):
                if child in schema.tables:
                    constraint = f"CONSTRAINT {identifier(name)} {definition}"
                    self._cursor.execute(f"ALTER TABLE {identifier(child)} ADD {constraint}")
        else:
            for table in tables:
                self._cursor.execute(creation(table, _types(table), ()))
            for link in (link for table in tables for link in table.links):
                self._cursor.execute(f"ALTER TABLE {identifier(link.child)} ADD {reference(link)}")
        self._reflect()

    def add(self, tables: Mapping[str, Values]) -> None:
        order = list(tables)
        cyclic = [
            at
            for at, name in enumerate(order)
            for link in self.definitions[name].links
            if link.parent in order[at + 1 :]
        ]
        first = min(cyclic, default=len(order))
        for name in order[:first]:
            self._copy(identifier(name), tables[name])
        if rest := order[first:]:
            self._add_at_once({name: tables[name] for name in rest})

    def finish(self, added: Mapping[str, int]) -> None:
        self._cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        if changed := [name for (name,) in self._all(_CHANGED) if name in self.definitions]:
            raise UnseenError(
                f"{self.label}: a trigger would change rows of {listed_plainly(changed)}, "
                "so nothing was written; disable it while the tables are filled"
            )
        for (table, column), sequence in self._sequences.items():
            if added.get(table) and self.definitions[table].types[column].ceiling:
                query = f"SELECT max({identifier(column)}) FROM {identifier(table)}"
                if (highest := self._all(query)[0][0] or 0) > (self.last_used(table, column) or 0):
                    self._all("SELECT setval(%s, %s)", sequence, highest)

    def _add_at_once(self, tables: Mapping[str, Values]) -> None:
        """A foreign key is checked when its statement ends, so one statement can close a cycle."""
        inserts = []
        for at, (name, values) in enumerate(tables.items()):
            columns, staged = identifiers(values), f"pg_temp.unseen_{at}"
            self._cursor.execute(
                f"CREATE TABLE {staged} AS SELECT {columns} FROM {identifier(name)} WITH NO DATA"
            )
            self._copy(staged, values)
            inserts.append(
                f"unseen_insert_{at} AS (INSERT INTO {identifier(name)} ({columns}) "
                f"OVERRIDING SYSTEM VALUE TABLE {staged})"
            )
        self._cursor.execute(f"WITH {', '.join(inserts)} SELECT")
        for at in range(len(tables)):
            self._cursor.execute(f"DROP TABLE pg_temp.unseen_{at}")

    def _copy(self, table: str, values: Values) -> None:
        """COPY takes the value that it is given, even for an identity that is GENERATED ALWAYS."""
        columns = (
            list(map(_text, own)) if {list, dict} & {*map(type, own)} else own
            for own in values.values()
        )
        with self._cursor.copy(f"COPY {table} ({identifiers(values)}) FROM STDIN") as copy:
            for row in zip(*columns, strict=True):
                copy.write_row(row)

    def _reflect(self) -> None:
        self.definitions = {}
        self._sequences: dict[tuple[str, str], str] = {}
        for name, column, kind, needed, made, checks, sequence in self._all(_COLUMNS):
            table = self.definitions.setdefault(name, Definition(name, []))
            table.checks += (_about(column, one) for one in checks)
            if made:
                table.generated[column] = made
                continue
            table.columns.append(column)
            whole = not _NATIVE.fullmatch(kind) and kind not in _TEXTUAL
            table.types[column] = Type(kind, _CEILINGS.get(kind), whole)
            table.required.update([column] * needed)
            self._sequences |= {(name, column): sequence} if sequence else {}
        for name, kind, text in self._all(_CONDITIONS):
            if name in self.definitions and kind == "c":
                self.definitions[name].checks.append(f"({text})")
            elif name in self.definitions:
                self.definitions[name].intricate.update(self.definitions[name].mentioned_in([text]))
        self._add_keys()
        if self._writing and self.definitions:  # so that no other writer takes a key meanwhile
            self._cursor.execute(
                f"LOCK {identifiers(self.definitions)} IN SHARE ROW EXCLUSIVE MODE"
            )

    def _add_keys(self) -> None:
        inspector = required("sqlalchemy", "postgres", "a database URL").inspect(self._connection)
        with warnings.catch_warnings(action="ignore"):
            primaries, indexes = inspector.get_multi_pk_constraint(), inspector.get_multi_indexes()
        for child, _, _, schema, parent, columns, key in self._all(_LINKS):
            if child in self.definitions and (schema or parent in self.definitions):
                parent = f"{schema}.{parent}" if schema else parent
                self.definitions[child].links.append(Link(child, (*columns,), parent, (*key,)))
        for name, table in self.definitions.items():
            table.primary = tuple(primaries[None, name]["constrained_columns"])
            table.keys += [table.primary] * bool(table.primary)
            for index in (one for one in indexes[None, name] if one["unique"]):
                condition = index.get("dialect_options", {}).get("postgresql_where", "")
                table.add_unique(index.get("expressions", index["column_names"]), condition)

    def _all(self, query: str, *parameters: Any) -> list[Any]:
        return list(self._cursor.execute(query, parameters or None).fetchall())


def _about(column: str, check: str) -> str:
    """A domain's check, which calls the column VALUE."""
    return re.sub(r"('[^']*')|\bVALUE\b", lambda match: match[1] or identifier(column), check)


def _types(table: Definition) -> dict[str, str]:
    types = {name: one.name for name, one in table.types.items()}
    linking = {name for link in table.links for name in link.columns}
    if [types[name] for name in table.primary] == ["BIGINT"] and table.primary[0] not in linking:
        types[table.primary[0]] += " GENERATED BY DEFAULT AS IDENTITY"
    return types


def _text(value: Any) -> str | None:
    return None if value is None else as_text(value)
