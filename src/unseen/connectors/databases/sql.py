"""What is the same in every system that speaks SQL."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from unseen.connectors.databases.store import CYCLE, STRIDE, Definition, Store, Values, columns_from
from unseen.tables.dataset import ForeignKey

_MOST_LISTED = 20_000  # values in one query
_MOST_GROUPS = 100
_HIGHEST = 20  # in case the very highest is of another format


class SqlStore(Store):
    runs_queries = True

    @abstractmethod
    def _all(self, query: str, *parameters: Any) -> list[Any]:
        """The rows that a statement gives."""

    def read(self, table: str, columns: Sequence[str]) -> Values:
        return self._select(table, columns, f"{self._own_rows(table)} t{self._in_order(table)}")

    def spread(self, table: str, share: float) -> Values:
        number = f"row_number() OVER ({self._in_order(table)}) AS unseen_number"
        numbered = f"(SELECT t.*, {number} FROM {self._own_rows(table)} t) t"
        is_drawn = f"unseen_number * {STRIDE} % {CYCLE} < {round(share * CYCLE)}"
        return self._select(table, self.definitions[table].columns, f"{numbered} WHERE {is_drawn}")

    def among(self, table: str, column: str, wanted: Collection[Any]) -> Values:
        found: dict[str, list[Any]] = {name: [] for name in self.definitions[table].columns}
        literals = list(map(self._literal, wanted))
        for at in range(0, len(literals), _MOST_LISTED):
            listed = ", ".join(literals[at : at + _MOST_LISTED])
            for name, own in self.meeting(table, f"{self._quoted(column)} IN ({listed})").items():
                found[name] += own
        return found

    def totals(
        self, table: str, column: str, wanted: Collection[Any] | None, summed: Sequence[str] = ()
    ) -> dict[Any, list[Any]]:
        name, sums = (
            self._quoted(column),
            "".join(f", coalesce(sum({self._quoted(own)}), 0)" for own in summed),
        )
        where = f"WHERE {name} IN ({', '.join(map(self._literal, wanted))})" if wanted else ""
        query = (
            f"SELECT {name}, count(*){sums} FROM {self._own_rows(table)} {where} GROUP BY {name}"
        )
        found = self._all(f"{query} ORDER BY 2, 1 LIMIT {_MOST_GROUPS}")
        # The driver may give a key in another type than it is read in.
        asked = {str(value): value for value in wanted or ()}
        return {asked.get(str(value), value): rest for value, *rest in found}

    def meeting(self, table: str, condition: str) -> Values:
        rows = f"{self._own_rows(table)} t WHERE ({condition}\n){self._in_order(table)}"
        return self._select(table, self.definitions[table].columns, rows)

    def highest(self, table: str, column: str) -> Sequence[Any]:
        name, kind = f"t.{self._quoted(column)}", self.definitions[table].types[column]
        order = f"length({name}) DESC, " * kind.is_text + f"{name} DESC"
        rows = f"{self._own_rows(table)} t WHERE {name} IS NOT NULL ORDER BY {order}"
        return self._select(table, [column], f"{rows} LIMIT {_HIGHEST}")[column]

    def count(self, query: str) -> int:
        return int(self._all(f"SELECT count(*) FROM ({query}\n) offenders")[0][0])

    def size(self, table: str) -> int:
        return int(self._all(f"SELECT count(*) FROM {self._own_rows(table)}")[0][0])

    def orphans(self, foreign_key: ForeignKey) -> str | None:
        return self._orphans(foreign_key, "")

    def increase(self, table: str, column: str, key: str, amounts: Mapping[Any, int]) -> None:
        name = self._quoted(column)
        for value, amount in amounts.items():
            row = f"{self._quoted(key)} = {self._literal(value)}"
            self._all(f"UPDATE {self._own_rows(table)} SET {name} = {name} + {amount} WHERE {row}")

    def _select(self, table: str, columns: Sequence[str], rows: str) -> Values:
        """`rows` is all that follows FROM, and calls the table t."""
        return columns_from(self._all(f"SELECT {self._listed(columns)} FROM {rows}"), columns)

    def _with_empty_children(self, tables: Sequence[str]) -> list[str]:
        names = [*tables]
        for name in names:  # it grows meanwhile
            names += [
                other
                for other, table in self.definitions.items()
                if other not in names and any(key.parent == name for key in table.foreign_keys)
                if not self.size(other)
            ]
        return names

    def _in_order(self, table: str) -> str:
        """The same seed must give the same rows, wherever an update has left them on the disk."""
        order = ", ".join(f"t.{self._quoted(name)}" for name in self.definitions[table].primary)
        return order and f" ORDER BY {order}"

    def _orphans(self, foreign_key: ForeignKey, cast: str) -> str:
        keys, columns = (
            list(map(self._quoted, own)) for own in (foreign_key.key, foreign_key.columns)
        )
        pairs = zip(keys, columns, strict=True)
        matching = " AND ".join(f"p.{key}{cast} = c.{column}{cast}" for key, column in pairs)
        filled = "".join(f" AND c.{name} IS NOT NULL" for name in columns)
        child, parent = self._named(foreign_key.child), self._named(foreign_key.parent)
        return (
            f"SELECT 1 FROM {child} c LEFT JOIN {parent} p ON {matching} "
            f"WHERE p.{keys[0]} IS NULL{filled}"
        )

    def _creation(
        self, table: Definition, types: Mapping[str, str], foreign_keys: Collection[ForeignKey]
    ) -> str:
        parts = [
            f"{self._quoted(name)} {types[name]}" + (" NOT NULL" if name in table.required else "")
            for name in table.columns
        ]
        parts += (
            f"{'PRIMARY KEY' if key == table.primary else 'UNIQUE'} ({self._listed(key)})"
            for key in dict.fromkeys(table.keys)
        )
        parts += map(self._reference, foreign_keys)
        return f"CREATE TABLE {self._quoted(table.name)} ({', '.join(parts)})"

    def _reference(self, foreign_key: ForeignKey) -> str:
        parent = f"{self._quoted(foreign_key.parent)} ({self._listed(foreign_key.key)})"
        return f"FOREIGN KEY ({self._listed(foreign_key.columns)}) REFERENCES {parent}"

    def _literal(self, value: Any) -> str:
        if isinstance(value, int | float | Decimal):
            return str(value)
        return self._blob(value) if isinstance(value, bytes) else text_literal(str(value))

    def _blob(self, value: bytes) -> str:
        return f"x'{value.hex()}'"

    def _named(self, table: str) -> str:
        return self._quoted(table)

    def _own_rows(self, table: str) -> str:
        return self._named(table)

    def _quoted(self, name: str) -> str:
        return identifier(name)

    def _listed(self, names: Iterable[str]) -> str:
        return ", ".join(map(self._quoted, names))


def numbered_key(table: Definition) -> str | None:
    """In a table with portable types, the column that should number an application's next row."""
    linking = {name for foreign_key in table.foreign_keys for name in foreign_key.columns}
    is_whole = [table.types[name].name for name in table.primary] == ["BIGINT"]
    return table.primary[0] if is_whole and table.primary[0] not in linking else None


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def identifiers(names: Iterable[str]) -> str:
    return ", ".join(map(identifier, names))


def text_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
