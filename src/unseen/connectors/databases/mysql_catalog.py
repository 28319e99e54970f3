"""What the information schema of MySQL or MariaDB says of the current database."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from unseen.connectors.databases.store import Definition, Type
from unseen.tables.dataset import ForeignKey

_BITS = {"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "bigint": 64}
_PLAIN = re.compile(
    r"\w*int|decimal|float|double|(var)?(char|binary)|\w*(text|blob)|date|datetime|timestamp|time"
    r"|year|uuid|inet[46]"
)
_TABLES = """
    SELECT t.table_name, t.engine, e.transactions = 'YES' FROM information_schema.tables t
    LEFT JOIN information_schema.engines e ON e.engine = t.engine
    WHERE table_schema = DATABASE() AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')
"""
_COLUMNS = """
    SELECT table_name, column_name, data_type, column_type, collation_name, is_nullable = 'NO',
        column_default IS NOT NULL, extra, generation_expression
    FROM information_schema.columns WHERE table_schema = DATABASE() ORDER BY ordinal_position
"""
_KEYS = """
    SELECT table_name, index_name, column_name, sub_part FROM information_schema.statistics
    WHERE table_schema = DATABASE() AND non_unique = 0
    ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index
"""
_LINKS = """
    SELECT table_name, constraint_name, column_name, referenced_column_name,
        IF(referenced_table_schema = DATABASE(), referenced_table_name,
            concat(referenced_table_schema, '.', referenced_table_name))
    FROM information_schema.key_column_usage
    WHERE table_schema = DATABASE() AND referenced_table_name IS NOT NULL
    ORDER BY constraint_name, ordinal_position
"""
# MariaDB names a check within its table, and MySQL within its database.
_CHECKS_OF_MARIADB = """
    SELECT table_name, check_clause FROM information_schema.check_constraints
    WHERE constraint_schema = DATABASE() ORDER BY constraint_name
"""
_CHECKS_OF_MYSQL = """
    SELECT table_name, check_clause FROM information_schema.check_constraints
    JOIN information_schema.table_constraints USING (constraint_schema, constraint_name)
    WHERE constraint_schema = DATABASE() AND constraint_type = 'CHECK' AND enforced = 'YES'
    ORDER BY constraint_name
"""


class Catalog:
    def __init__(self, rows_of: Callable[[str], list[Any]], is_mariadb: bool) -> None:
        self._is_mariadb, tables = is_mariadb, sorted(rows_of(_TABLES))
        self.definitions = {name: Definition(name, []) for name, *_ in tables}
        self.without_rollback = {name: engine for name, engine, can in tables if not can}
        self.declarations: dict[tuple[str, str], str] = {}
        """By table and column, a type under which a check compares its values as it does there."""
        self.counters: dict[str, str] = {}

        def own(query: str) -> list[Any]:
            return [row for row in rows_of(query) if row[0] in self.definitions]

        for table, *column in own(_COLUMNS):
            self._add_column(self.definitions[table], *column)
        for table, check in own(_CHECKS_OF_MARIADB if is_mariadb else _CHECKS_OF_MYSQL):
            self.definitions[table].checks.append(f"({self._expression(check)})")
        for (table, _), parts in _grouped(own(_LINKS)).items():
            columns, key, [parent, *_] = zip(*parts, strict=True)
            self.definitions[table].foreign_keys.append(ForeignKey(table, columns, parent, key))
        for (table, name), parts in _grouped(own(_KEYS)).items():
            self._add_key(self.definitions[table], name, parts)

    def _add_column(
        self,
        table: Definition,
        name: str,
        family: str,
        kind: str,
        collation: str | None,
        is_required: bool,
        has_default: bool,
        extra: str,
        made: str | None,
    ) -> None:
        if made:
            table.generated[name] = f"({self._expression(made)})"
            return
        table.columns.append(name)
        is_unsigned = " unsigned" in kind and family not in ("enum", "set")
        ceiling = 2.0 ** (_BITS[family] - (not is_unsigned)) if family in _BITS else None
        is_plain = bool(_PLAIN.fullmatch(family))
        table.types[name] = Type(
            kind if is_plain else family, ceiling, not is_plain, unsigned=is_unsigned
        )
        self.declarations[table.name, name] = f"longtext COLLATE {collation}" if collation else kind
        if family == "enum":
            table.checks.append(f"({backticked(name)} IN {kind.removeprefix('enum')})")
        if is_required:
            table.required.add(name)
        if "auto_increment" in extra:
            self.counters[table.name] = name
        if has_default or "auto_increment" in extra:
            table.defaulted.add(name)
        if collation and collation.endswith("_ci"):
            table.caseless.add(name)

    def _add_key(self, table: Definition, name: str, parts: list[Any]) -> None:
        """A key on an expression has no column here, and is left to the server."""
        key = tuple(column for column, _ in parts)
        if None not in key and key not in table.keys:
            table.primary = key if name == "PRIMARY" else table.primary
            table.prefixes |= {column: length for column, length in parts if length}
            table.add_unique(key)

    def _expression(self, text: str) -> str:
        """MySQL keeps it with one more level of backslashes than it can read."""
        return text if self._is_mariadb else re.sub(r"\\(.)", r"\1", text)


def backticked(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _grouped(rows: list[Any]) -> dict[tuple[str, str], list[Any]]:
    found = defaultdict(list)
    for table, name, *rest in rows:
        found[table, name].append(rest)
    return found
