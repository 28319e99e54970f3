"""What the triggers of a PostgreSQL target do to new rows."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from unseen.connectors.databases.postgres_catalog import ROOT, Catalog
from unseen.connectors.databases.sql import identifier, identifiers
from unseen.connectors.databases.store import Values

# The bits of tgtype are 1 for each row, 2 for before, and 4 for an insert.
_ON_INSERT = f"""
    SELECT {ROOT.format("tgrelid")}, tgrelid::regclass::text, tgname, tgenabled = 'A',
        tgtype & 3 = 3, prosrc
    FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid
    WHERE tgtype & 4 > 0 AND tgenabled IN ('O', 'A') AND tgconstraint = 0 ORDER BY 2, 3
"""
_CHANGED = f"""
    SELECT {ROOT.format("relid")} FROM pg_stat_xact_user_tables WHERE n_tup_upd + n_tup_del > 0
"""
_NAME = r'"[^"]+"|\w+'
_INSERT = re.compile(rf"\binsert\s+into\s+(?:(?:{_NAME})\.)?({_NAME})", re.IGNORECASE)


class Trigger(NamedTuple):
    table: str
    relation: str
    """The table, or one of its partitions, as SQL names it."""
    name: str
    is_always_on: bool
    may_rewrite: bool
    body: str

    @property
    def disabling(self) -> str:
        return f"ALTER TABLE ONLY {self.relation} DISABLE TRIGGER {identifier(self.name)}"

    @property
    def enabling(self) -> str:
        way = "ENABLE ALWAYS" if self.is_always_on else "ENABLE"
        return f"ALTER TABLE ONLY {self.relation} {way} TRIGGER {identifier(self.name)}"

    def inserts_into(self, tables: Collection[str]) -> bool:
        names = _INSERT.findall(self.body)
        return any((name[1:-1] if name[0] == '"' else name.lower()) in tables for name in names)


class Triggers:
    """Those that would insert into the `filled` tables are off until `finish`.

    The new rows have those effects already, as each new account has its profile.
    """

    def __init__(
        self, rows_of: Callable[[str], list[Any]], catalog: Catalog, filled: Collection[str]
    ) -> None:
        self._rows_of, self._catalog = rows_of, catalog
        tables = {oid: table for oid, table in catalog.by_oid.items() if table.name in filled}
        found = [
            Trigger(tables[oid].name, *rest) for oid, *rest in rows_of(_ON_INSERT) if oid in tables
        ]
        self._suspended = [trigger for trigger in found if trigger.inserts_into(filled)]
        self.firing = [trigger for trigger in found if trigger not in self._suspended]
        for trigger in self._suspended:
            rows_of(trigger.disabling)
        self._watched = {trigger.table for trigger in self.firing if trigger.may_rewrite}
        self._expected: dict[str, dict[str, int]] = {}
        """By table and column, the checksum that it has if no trigger rewrites it."""

    def expect(self, tables: Mapping[str, Values], copy: Callable[[str, Values], None]) -> None:
        """Before these rows are added. A scratch table gives their cells the target's types."""
        for table in self._watched & tables.keys():
            columns, own = list(tables[table]), self._catalog.own_rows[table]
            if table not in self._expected:
                self._expected[table] = self._checksums(own, columns)
            scratch = "pg_temp.unseen_expected"
            self._rows_of(
                f"CREATE TABLE {scratch} AS SELECT {identifiers(columns)} FROM {own} LIMIT 0"
            )
            copy(scratch, tables[table])
            for column, checksum in self._checksums(scratch, columns).items():
                self._expected[table][column] += checksum
            self._rows_of(f"DROP TABLE {scratch}")

    def finish(self) -> None:
        for trigger in self._suspended:
            self._rows_of(trigger.enabling)

    def changed_tables(self) -> list[str]:
        """Those in which a trigger has updated or deleted a row."""
        tables = self._catalog.by_oid
        return sorted({tables[oid].name for (oid,) in self._rows_of(_CHANGED) if oid in tables})

    def rewritten(self, table: str) -> list[str]:
        if not (expected := self._expected.get(table)):
            return []
        held = self._checksums(self._catalog.own_rows[table], expected)
        return [column for column in expected if held[column] != expected[column]]

    def _checksums(self, relation: str, columns: Collection[str]) -> dict[str, int]:
        """Sums of hashes, which do not depend on the order of the rows."""
        hashes = (f'hashtextextended({identifier(name)}::text COLLATE "C", 0)' for name in columns)
        sums = ", ".join(f"coalesce(sum({row_hash}), 0)" for row_hash in hashes)
        [row] = self._rows_of(f"SELECT {sums} FROM {relation}")
        return dict(zip(columns, map(int, row), strict=True))
