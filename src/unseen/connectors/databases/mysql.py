"""MySQL and MariaDB. Their DDL commits by itself, so tables are made before any row is touched."""

import json
import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from unseen.connectors.databases.addresses import without_password
from unseen.connectors.databases.mysql_catalog import Catalog, backticked
from unseen.connectors.databases.sql import SqlStore, numbered_key
from unseen.connectors.databases.store import (
    Definition,
    Store,
    Values,
    Verbatim,
    without_credentials,
)
from unseen.connectors.extras import required
from unseen.connectors.files.json_rows import as_text
from unseen.errors import UnseenError, warn
from unseen.messages import listed_plainly, quoted, visible

_A_DAY = 86_400
# A wrong value is an error, and not cut to fit. A date or an id of zero is written as it is.
_SESSION = f"""
    SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION',
        time_zone = '+00:00', foreign_key_checks = 0, sql_safe_updates = 0,
        sql_select_limit = 18446744073709551615, sql_quote_show_create = 1,
        wait_timeout = {_A_DAY}
"""
_PARAMETERS = "unix_socket", "ssl_ca", "ssl_cert", "ssl_key"
_STATEMENT_BYTES = 900_000  # the smallest usual max_allowed_packet is 4 MB
_LONGEST_KEY, _LONGEST_VARCHAR = 255, 500
_TYPES = {
    "NUMERIC": "DECIMAL(65, 20)",
    "TIMESTAMP": "DATETIME(6)",
    "TIMESTAMP WITH TIME ZONE": "DATETIME(6)",
    "TIME": "TIME(6)",
    "BYTEA": "LONGBLOB",
    "TEXT": "LONGTEXT",
}
_IN_KEYS = {"LONGBLOB": f"VARBINARY({_LONGEST_KEY})", "LONGTEXT": f"VARCHAR({_LONGEST_KEY})"}
_OBJECTS = """
    SELECT routine_type, routine_name, 2, '' FROM information_schema.routines
        WHERE routine_schema = DATABASE() AND routine_type IN ('FUNCTION', 'PROCEDURE')
    UNION ALL SELECT 'VIEW', table_name, 1, '' FROM information_schema.views
        WHERE table_schema = DATABASE()
    UNION ALL SELECT 'TRIGGER', trigger_name, 2, lpad(action_order, 9, '0')
        FROM information_schema.triggers WHERE trigger_schema = DATABASE()
    ORDER BY 1, 4, 2
"""
_TRIGGERS = """
    SELECT event_object_table, trigger_name, event_manipulation, action_statement
    FROM information_schema.triggers WHERE trigger_schema = DATABASE() ORDER BY trigger_name
"""
_INSERT = re.compile(r"(?i)\b(?:insert|replace)\s+(?:ignore\s+)?into\s+(?:\S+\.)?`?([\w$]+)")


@contextmanager
def opened(url: str, writing: bool) -> Iterator["MySQL"]:
    driver, label = required("pymysql", "mysql", "MySQL"), visible(without_password(url, url))
    with _failures(url, label, "; nothing was written" * writing):
        connection = driver.connect(charset="utf8mb4", **_arguments(url, label))
    with closing(connection):
        store = MySQL(connection, url, label, writing)
        try:
            yield store
        except BaseException:
            store.undo()
            raise
        if writing:
            with _failures(
                url, label, ". That was during the commit, so see whether it has the rows"
            ):
                connection.commit()
            store.complete_schema()


def _arguments(url: str, label: str) -> dict[str, Any]:
    parts = urlsplit(url)
    given, name = dict(parse_qsl(parts.query)), unquote(parts.path.lstrip("/"))
    if not name:
        raise UnseenError(f"{label} names no database, as mysql://USER:PASSWORD@HOST/NAME does")
    for unknown in given.keys() - {*_PARAMETERS}:
        raise UnseenError(f"{label} takes {listed_plainly(_PARAMETERS)}, not {quoted(unknown)}")
    if "ssl_ca" in given:
        given |= dict.fromkeys(["ssl_verify_cert", "ssl_verify_identity"], "true")
    user, password = (unquote(own or "") for own in (parts.username, parts.password))
    server = {"host": parts.hostname, "port": parts.port or 3306, "database": name}
    return given | server | {"user": user or None, "password": password.encode()}


@contextmanager
def _failures(url: str, label: str, ending: str) -> Iterator[None]:
    try:
        yield
    except (required("pymysql", "mysql", "MySQL").Error, ValueError, OSError) as error:
        cause = " ".join(str(error.args[-1] if error.args else error).split())
        raise UnseenError(f"{label}: {visible(without_password(cause, url))}{ending}") from None


class MySQL(SqlStore):
    def __init__(self, connection: Any, url: str, label: str, writing: bool) -> None:
        self._connection, self._url, self.label, self._writing = connection, url, label, writing
        self._made: list[str] = []
        self._afterwards: list[str] = []
        """Routines, views and triggers. They come after the commit, so that no trigger fires."""
        self._triggers: list[Any] = []
        self._expected: dict[str, Counter[str]] = {}
        """By table and column, the checksum that it has if no trigger rewrites it."""
        self._watched: set[str] = set()
        self._all(_SESSION)
        self.system = "MariaDB" if "MariaDB" in self._all("SELECT version()")[0][0] else "MySQL"
        if self.system == "MySQL":  # or it answers from a cache of the day before
            self._all("SET information_schema_stats_expiry = 0")
        self._all("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        if writing:  # unlike the locks of a transaction, this one outlasts the making of tables
            self._all(f"SELECT get_lock(concat('unseen ', left(DATABASE(), 50)), {_A_DAY})")
        else:
            self._all("START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT")
        self._reflect()

    def identity(self) -> set[Hashable]:
        return {*self._all("SELECT @@hostname, @@port, @@datadir, @@server_id, DATABASE()")}

    def failing(self, table: str, values: Values, check: str) -> list[int]:
        """The server is asked, by a query that touches no table."""
        if any(isinstance(value, bytes) for own in values.values() for value in own):
            return []
        rows = [
            [None if own is None else str(_plain(own)) for own in row]
            for row in zip(*values.values(), strict=True)
        ]
        cells = "".join(
            f", {backticked(name)} {self._catalog.declarations[table, name]} PATH '$[{at}]'"
            for at, name in enumerate(values)
        )
        columns = f"COLUMNS (unseen_number FOR ORDINALITY{cells})"
        given = f"{self._literal(json.dumps(rows))}, '$[*]' {columns}"
        generated = self.definitions[table].generated_from(values).items()
        made = "".join(f", {how} AS {backticked(name)}" for name, how in generated)
        typed = f"(SELECT given.*{made} FROM JSON_TABLE({given}) given) {backticked(table)}"
        return [
            row
            for (row,) in self._all(f"SELECT unseen_number - 1 FROM {typed} WHERE NOT ({check})")
        ]

    def last_used(self, table: str, column: str) -> int | None:
        if self._catalog.counters.get(table) != column:
            return None
        query = (
            "SELECT auto_increment FROM information_schema.tables WHERE table_schema = DATABASE()"
        )
        return int(self._all(f"{query} AND table_name = {self._literal(table)}")[0][0] or 1) - 1

    def script(self) -> list[str]:
        """Its tables can all roll back, and nothing in it runs as a user of the source."""
        tables = [
            self._all(f"SHOW CREATE TABLE {backticked(name)}")[0][1] for name in self.definitions
        ]
        tables = [
            re.sub(r"(?m)^\) ENGINE=\w+( AUTO_INCREMENT=\d+)?", ") ENGINE=InnoDB", own)
            for own in tables
        ]
        tables = [
            re.sub(r"(?m) (PAGE_CHECKSUM=\d|TRANSACTIONAL=\d|ROW_FORMAT=(PAGE|FIXED))\b", "", own)
            for own in tables
        ]
        others = []
        for kind, name, at, _ in self._all(_OBJECTS):
            with suppress(UnseenError):  # a role that only reads tables may not see it
                others.append(self._all(f"SHOW CREATE {kind} {backticked(name)}")[0][at] or "")
        others = [re.sub(r" DEFINER=`.*?`(@`.*?`)?", "", own, count=1) for own in others if own]
        return list(map(without_credentials, [*tables, *others]))

    def create(self, source: Store, tables: Sequence[Definition]) -> None:
        script = source.script() if source.system == self.system else []
        if not self.definitions:
            self._afterwards = [own for own in script if not own.startswith("CREATE TABLE")]
        for table in tables:
            start = f"CREATE TABLE {backticked(table.name)} "
            self._all(next((own for own in script if own.startswith(start)), self._portable(table)))
            self._made.append(table.name)
        self._reflect()

    def empty(self, tables: Sequence[str]) -> None:
        """TRUNCATE would commit."""
        self._lock(tables)
        for table in tables:
            self._all(f"DELETE FROM {backticked(table)}")

    def begin(self, tables: Collection[str]) -> None:
        self._lock(tables)
        self._triggers = [
            own for own in self._all(_TRIGGERS) if own[0] in tables and own[2] == "INSERT"
        ]
        for table, name, _, body in self._triggers:
            for other in sorted({*_INSERT.findall(body)} & {*tables}):
                raise UnseenError(
                    visible(
                        f"{self.label}: the trigger {name} of {table} adds rows to {other}, so "
                        f"nothing was written. Leave those rows to it, with --skip {other}"
                    )
                )
        self._watched = {*tables} if self._triggers else set()

    def add(self, tables: Mapping[str, Values]) -> None:
        for table, values in tables.items():
            if table in self._watched:  # a scratch table gives their cells the target's types
                own = f"{self._listed(values)} FROM {backticked(table)}"
                self._expected.setdefault(table, self._checksums(table, values))
                self._all(f"CREATE TEMPORARY TABLE unseen_expected SELECT {own} LIMIT 0")
                self._insert("unseen_expected", values)
                self._expected[table].update(self._checksums("unseen_expected", values))
                self._all("DROP TEMPORARY TABLE unseen_expected")
            self._insert(table, values)

    def rewritten(self, table: str) -> list[str]:
        expected = self._expected.get(table, Counter())
        held = self._checksums(table, expected) if expected else expected
        return [column for column in expected if held[column] != expected[column]]

    def without_triggers(self, table: str) -> str:
        names = [name for own, name, _, body in self._triggers if own == table or table in body]
        dropping = "; ".join(f"DROP TRIGGER {backticked(name)}" for name in names)
        return f"first run: {dropping}. Afterwards, make the same again"

    def complete_schema(self) -> None:
        """A view may need another, so those that fail are tried again."""
        self._writing, left, errors = False, self._afterwards, dict[str, UnseenError]()
        while left:
            errors.clear()
            for statement in left:
                try:
                    self._all(statement)
                except UnseenError as error:
                    errors[statement] = error
            left = list(errors) if len(errors) < len(left) else []
        for failure in list(errors.values())[:1]:
            warn(
                f"the rows were written, but {len(errors)} of the views, routines and triggers "
                f"could not be made: {failure}"
            )

    def undo(self) -> None:
        """No rollback takes a new table back."""
        try:
            if self._writing:
                self._all("ROLLBACK")
            while self._made and not self.size(self._made[-1]):
                self._all(f"DROP TABLE {backticked(self._made[-1])}")
                self._made.pop()
        except UnseenError:
            pass
        if self._made:
            warn(
                visible(
                    f"{self.label} keeps the new tables {listed_plainly(self._made)}, "
                    "with none of the new rows"
                )
            )

    def _lock(self, tables: Collection[str]) -> None:
        """Other writers wait from now on, since this also locks the gaps between rows."""
        for name in (name for name in tables if name in self._catalog.without_rollback):
            raise UnseenError(
                visible(
                    f"{self.label}: {name} is in {self._catalog.without_rollback[name]}, "
                    "which cannot undo a failure, so nothing was written. First run: "
                    f"ALTER TABLE {backticked(name)} ENGINE=InnoDB"
                )
            )
        for name in sorted(tables):
            self._all(f"SELECT count(*) FROM {backticked(name)} FOR UPDATE")

    def _insert(self, table: str, values: Values) -> None:
        start, some, size = (
            f"INSERT INTO {backticked(table)} ({self._listed(values)}) VALUES ",
            [],
            0,
        )
        for row in zip(*(map(self._literal, own) for own in values.values()), strict=True):
            some.append(f"({', '.join(row)})")
            if (size := size + len(some[-1])) > _STATEMENT_BYTES:
                self._all(start + ", ".join(some))
                some, size = [], 0
        if some:
            self._all(start + ", ".join(some))

    def _checksums(self, table: str, columns: Collection[str]) -> Counter[str]:
        sums = ", ".join(f"coalesce(sum(crc32({backticked(name)})), 0)" for name in columns)
        [row] = self._all(f"SELECT {sums} FROM {backticked(table)}")
        return Counter(dict(zip(columns, map(int, row), strict=True)))

    def _portable(self, table: Definition) -> str:
        """Its text compares byte by byte, as the other systems' does."""
        keys = [*table.keys, *(own.columns for own in table.foreign_keys)]
        types = {}
        for name, kind in table.types.items():
            own = (
                "LONGTEXT"
                if (kind.length or 0) > _LONGEST_VARCHAR
                else _TYPES.get(kind.name, kind.name)
            )
            types[name] = _IN_KEYS.get(own, own) if any(name in key for key in keys) else own
        if key := numbered_key(table):
            types[key] += " AUTO_INCREMENT"
        creation = self._creation(table, types, table.foreign_keys)
        return f"{creation} ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_bin"

    def _select(self, table: str, columns: Sequence[str], rows: str) -> Values:
        """The driver gives a date that Python lacks as text, and any time as a duration."""
        values = dict(super()._select(table, columns, rows))
        for name in columns:
            kind = self.definitions[table].types[name].name
            if kind.startswith(("date", "timestamp")):
                values[name] = [
                    Verbatim(own) if isinstance(own, str) else own for own in values[name]
                ]
            elif kind.startswith("time"):
                values[name] = [None if own is None else self._time(own) for own in values[name]]
        return values

    def _time(self, duration: timedelta) -> Any:
        if duration.days:
            return Verbatim(self._connection.escape(duration).strip("'"))
        return (datetime.min + duration).time()

    def _literal(self, value: Any) -> str:
        if type(value) is int:
            return str(value)
        return (
            self._blob(value)
            if isinstance(value, bytes)
            else str(self._connection.escape(_plain(value)))
        )

    def _quoted(self, name: str) -> str:
        return backticked(name)

    def _reflect(self) -> None:
        self._catalog = Catalog(self._all, self.system == "MariaDB")
        self.definitions = self._catalog.definitions

    def _all(self, query: str, *parameters: Any) -> list[Any]:
        ending = "; nothing was written" * self._writing
        with _failures(self._url, self.label, ending), self._connection.cursor() as cursor:
            cursor.execute(query)
            return list(cursor.fetchall())


def _plain(value: Any) -> Any:
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).replace(tzinfo=None)
    if isinstance(value, bool):
        return int(value)
    return as_text(value) if isinstance(value, list | dict | Verbatim) else value
