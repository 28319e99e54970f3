"""A database in memory, as a rules file holds one."""

import base64
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from unseen.connectors.databases.store import Definition, Store, Type, Values, Verbatim
from unseen.tables.dataset import ForeignKey

_PARSERS: Mapping[str, Callable[[str], Any]] = {
    "bytes": base64.b64decode,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "time": time.fromisoformat,
    "Decimal": Decimal,
    "Verbatim": Verbatim,
    "json": deepcopy,
}


class Snapshot(Store):
    def __init__(self, label: str) -> None:
        self.label, self.definitions = label, {}
        self._script: list[str] = []
        self._values: dict[str, dict[str, list[Any]]] = {}

    def read(self, table: str, columns: Sequence[str]) -> Values:
        return {name: self._values[table][name] for name in columns}

    def script(self) -> list[str]:
        return self._script

    def create(self, source: Store, tables: Sequence[Definition]) -> None:
        self.system, self._script = source.system, source.script()
        self.definitions = deepcopy(source.definitions)
        self._values = {
            name: {column: [] for column in own.columns} for name, own in self.definitions.items()
        }

    def add(self, tables: Mapping[str, Values]) -> None:
        for table, values in tables.items():
            for name, own in values.items():
                self._values[table][name] += own

    def stored(self) -> tuple[dict[str, Any], list[Any]]:
        """Its schema, and each row after the number of its table."""
        tables = list(map(_stored_definition, self.definitions.values()))
        rows = [
            [number, *map(_stored, row)]
            for number, name in enumerate(self.definitions)
            for row in zip(*self._values[name].values(), strict=True)
        ]
        schema = {"system": self.system, "script": self._script, "tables": tables}
        return schema, rows

    @classmethod
    def restored(cls, label: str, schema: Mapping[str, Any], rows: Sequence[Any]) -> "Snapshot":
        snapshot = cls(label)
        snapshot.system, snapshot._script = schema["system"], schema["script"]
        snapshot.enforces_types = False  # the seed rows show which types are limits
        tables = list(map(_definition, schema["tables"]))
        snapshot.definitions = {table.name: table for table in tables}
        snapshot._values = {table.name: {name: [] for name in table.columns} for table in tables}
        for number, *row in rows:
            for column, value in zip(
                snapshot._values[tables[number].name].values(), row, strict=True
            ):
                column.append(_PARSERS[value[0]](value[1]) if isinstance(value, list) else value)
        return snapshot


def _stored(value: Any) -> Any:
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, list | dict):
        return ["json", value]
    return [
        type(value).__name__,
        base64.b64encode(value).decode() if isinstance(value, bytes) else str(value),
    ]


def _stored_definition(table: Definition) -> dict[str, Any]:
    return {
        "name": table.name,
        "columns": table.columns,
        "checks": table.checks,
        "postgres": table.postgres,
        "generated": table.generated,
        "elsewhere": table.elsewhere,
        "keys": table.keys,
        "primary": table.primary,
        "required": sorted(table.required),
        "frozen": sorted(table.frozen),
        "caseless": sorted(table.caseless),
        "keys_with_nulls": sorted(table.keys_with_nulls),
        "prefixes": table.prefixes,
        "partial_keys": list(table.partial_keys.items()),
        "links": [
            {
                "child": foreign_key.child,
                "columns": foreign_key.columns,
                "parent": foreign_key.parent,
                "key": foreign_key.key,
            }
            for foreign_key in table.foreign_keys
        ],
        "types": {
            name: {
                "name": kind.name,
                "ceiling": kind.ceiling,
                "whole": kind.whole,
                "padded": kind.padded,
                "unsigned": kind.unsigned,
            }
            for name, kind in table.types.items()
        },
    }


def _definition(given: Mapping[str, Any]) -> Definition:
    return Definition(
        name=given["name"],
        columns=given["columns"],
        checks=given["checks"],
        postgres=given["postgres"],
        generated=given["generated"],
        elsewhere=given["elsewhere"],
        keys=list(map(tuple, given["keys"])),
        primary=tuple(given["primary"]),
        required=set(given["required"]),
        frozen=set(given["frozen"]),
        caseless=set(given["caseless"]),
        keys_with_nulls=set(map(tuple, given["keys_with_nulls"])),
        prefixes=given.get("prefixes", {}),
        partial_keys={tuple(key): condition for key, condition in given["partial_keys"]},
        foreign_keys=[
            ForeignKey(
                foreign_key["child"],
                (*foreign_key["columns"],),
                foreign_key["parent"],
                (*foreign_key["key"],),
            )
            for foreign_key in given["links"]
        ],
        types={
            name: Type(
                name=kind["name"],
                ceiling=kind["ceiling"],
                whole=kind["whole"],
                padded=kind["padded"],
                unsigned=kind.get("unsigned", False),
            )
            for name, kind in given["types"].items()
        },
    )
