"""The real rows of a database, with its foreign keys."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from unseen.connectors.databases.codec import Codec
from unseen.connectors.databases.nested import Nested
from unseen.connectors.databases.nested_sets import NestedSets
from unseen.connectors.databases.parts import Bounds, ParentPaths, Parts
from unseen.connectors.databases.reader import Sample
from unseen.connectors.databases.store import Definition, Store, Type, Values
from unseen.errors import UnseenError, warn
from unseen.expressions.arrays import Array
from unseen.messages import counted, quoted, visible
from unseen.tables.dataset import ForeignKey, QualifiedColumn, TableSchema, trees_in
from unseen.tables.linked import Cells, linked
from unseen.tables.table import MAX_COLUMNS, NULL

_TAKES_WORDS = re.compile(
    r"(\w+\.)?(jsonb?|xml|tsvector|hstore|ltree|point|name|(text|character.*|citext|uuid|inet|jsonb?)(\[\])+)"
)

FindForeignKeys = Callable[[Sequence[TableSchema], Mapping[str, Cells]], None]
"""Adds the foreign keys that no schema declares."""


class SourceDatabase:
    """A database in memory, with what `target` declares of the same tables."""

    def __init__(
        self,
        store: Store,
        sample: Sample,
        target: Store | None,
        find_foreign_keys: FindForeignKeys,
        skipped: Sequence[str],
    ) -> None:
        self.store, self.sample, self.contents = store, sample, sample.contents
        if not self.contents:
            raise UnseenError(f"{store.label} has no tables")
        self.definitions = {
            name: _copied(definition) for name, definition in store.definitions.items()
        }
        self.names = {
            name: _names_in(target, definition) for name, definition in self.definitions.items()
        }
        """What the target calls each table and its columns."""
        for table in self.definitions.values():
            if len(table.columns) > MAX_COLUMNS:
                count = f"{len(table.columns):,} columns, and the limit is {MAX_COLUMNS}"
                raise UnseenError(f"the table {quoted(table.name)} has {count}")
            if target and (theirs := target.definitions.get(self.names[table.name][0])):
                self._adopt(table, theirs, target.system)
        for table in self.definitions.values():
            table.foreign_keys = [
                foreign_key for foreign_key in table.foreign_keys if self._is_usable(foreign_key)
            ]
        self.declared_foreign_keys = {
            foreign_key
            for definition in self.definitions.values()
            for foreign_key in definition.foreign_keys
        }
        self.nested_sets = {
            name: own
            for name, table in self.definitions.items()
            if (own := NestedSets.of(table, self.contents[name]))
        }
        self.nested = {
            name: self._nested(definition) for name, definition in self.definitions.items()
        }
        schemas = list(map(self._schema, self.definitions.values()))
        find_foreign_keys(schemas, _cells_of(self._codecs(schemas, None)))
        foreign_keys = [foreign_key for schema in schemas for foreign_key in schema.foreign_keys]
        self.found_foreign_keys = [
            foreign_key
            for foreign_key in foreign_keys
            if foreign_key not in self.declared_foreign_keys
        ]
        self.codecs = self._codecs(schemas, foreign_keys)
        self.cells = cells = _cells_of(self.codecs)
        """With the orphans, which `data` lacks."""
        self.skipped = skipped
        _drop_foreign_keys_to(self.skipped, schemas, cells)
        self.data, orphans = linked(schemas, cells, self.found_foreign_keys)
        for foreign_key, number in orphans.items():
            warn(f"left out {counted(number, 'orphan')} of {visible(str(foreign_key))}")

    @property
    def fixed(self) -> set[QualifiedColumn]:
        """The columns whose type takes no invented text, such as an enum or a range, and paths."""
        trees = (key for schema in self.data.schemas.values() for key in trees_in(schema))
        return {(key.child, name) for key in trees for name in (*key.columns, *key.key)} | {
            (table.name, name)
            for table in self.definitions.values()
            for name, kind in table.types.items()
            if (kind.whole and not _TAKES_WORDS.fullmatch(kind.name)) or "bool" in kind.name.lower()
        }

    def values(self, table: str, cells: Cells) -> Values:
        """Of the table's own columns. A column that has parts needs all of them."""
        values = {name: self.codecs[table][name].values(own) for name, own in cells.items()}
        for nested in (group for group in self.nested[table] if group.name in values):
            values[nested.name] = list(nested.joined(values))
        return {name: own for name, own in values.items() if name in self.names[table][1]}

    def highest(self, table: str, column: str) -> Array:
        """The cells that a counter must pass, from outside the sample."""
        is_stored = column in self.store.definitions[table].columns
        values = self.store.highest(table, column) if is_stored else []
        return self.codecs[table][column].texts(values)

    def sharing(self, table: str, key: Sequence[str], cells: Cells) -> Cells:
        """At least those rows of the whole table that have one of these values of a key."""
        if not {*key} <= {*self.store.definitions[table].columns}:
            return {name: np.zeros(0, object) for name in key}
        codecs, column = self.codecs[table], max(key, key=lambda name: len({*cells[name]}))
        found = self.store.among(table, column, {*codecs[column].values(cells[column])} - {None})
        return {name: codecs[name].texts(found[name]) for name in key}

    def split(self, table: str, values: Values) -> Values:
        """With the parts of its JSON, ranges and paths as further columns."""
        nested = (group for group in self.nested[table] if group.name in values)
        sets = self.nested_sets.get(table)
        return {
            **values,
            **(sets.split(values) if sets else {}),
            **{
                name: own
                for json_column in nested
                for name, own in json_column.split(values[json_column.name]).items()
            },
        }

    def stored_as(self, table: str, column: str) -> str:
        if (sets := self.nested_sets.get(table)) and column in sets.members:
            return sets.left
        return next((own.name for own in self.nested[table] if column in own.members), column)

    def for_sqlite(self, table: str, cells: Cells) -> Values:
        """Their values, as SQLite would hold them."""
        return {
            name: list(map(_for_sqlite, own)) for name, own in self.values(table, cells).items()
        }

    def _nested(self, table: Definition) -> list[Parts]:
        keys = [*table.keys, *(foreign_key.columns for foreign_key in table.foreign_keys)]

        def parts(name: str) -> Parts | None:
            values = self.contents[table.name][name]
            if tree := ParentPaths.of(name, values):
                return tree
            if any(name in key for key in keys):
                return None
            return Bounds.of(name, table.types[name].name) or Nested.of(name, values)

        found = filter(None, map(parts, table.columns))
        return [own for own in found if {*own.members}.isdisjoint(table.columns)]

    def _schema(self, table: Definition) -> TableSchema:
        """It shares the definition's lists of keys, so that those which are found reach both."""
        members = [name for nested in self.nested[table.name] for name in nested.members]
        if sets := self.nested_sets.get(table.name):
            members += sets.members
            table.keys[:] = [key for key in table.keys if {sets.left, sets.right}.isdisjoint(key)]
            table.foreign_keys += {sets.foreign_key} - {*table.foreign_keys}
        for own in (own for own in self.nested[table.name] if own.name in table.frozen):
            table.frozen.update(own.members)
        lengths = {name: kind.length for name, kind in table.types.items() if kind.length}
        return replace(table, columns=[*table.columns, *members], lengths=lengths)

    def _codecs(
        self, schemas: Sequence[TableSchema], foreign_keys: Sequence[ForeignKey] | None
    ) -> dict[str, dict[str, Codec]]:
        """Before the foreign keys are known, any column may be the end of one."""
        ends = {
            (foreign_key.child, name)
            for foreign_key in foreign_keys or ()
            for name in foreign_key.columns
        }
        ends |= {
            (foreign_key.parent, name)
            for foreign_key in foreign_keys or ()
            for name in foreign_key.key
        }

        def codecs(table: TableSchema) -> Iterator[tuple[str, Codec]]:
            values = self.split(table.name, self.contents[table.name])
            for name in table.columns:
                linking = foreign_keys is None or (table.name, name) in ends
                is_key = (table.name, name) in ends or any(name in key for key in table.keys)
                kind = self.definitions[table.name].types.get(name, Type())
                yield name, Codec(values[name], kind, is_key, linking)

        return {table.name: dict(codecs(table)) for table in schemas}

    def _adopt(self, table: Definition, theirs: Definition, system: str) -> None:
        tables = {other: name for name, (other, _) in self.names.items()}

        def ours(name: str, columns: Sequence[str]) -> tuple[str, ...]:
            back = {other: own for own, other in self.names.get(name, ("", {}))[1].items()}
            return tuple(back[column] for column in columns) if {*columns} <= back.keys() else ()

        table.keys += (
            own for key in theirs.keys if (own := ours(table.name, key)) and own not in table.keys
        )
        table.required.update(*(ours(table.name, [name]) for name in theirs.required))
        table.prefixes = table.prefixes | {
            own: length
            for name, length in theirs.prefixes.items()
            for own in ours(table.name, [name])
        }
        table.frozen.update(*(ours(table.name, [name]) for name in theirs.frozen))
        table.keys_with_nulls.update(ours(table.name, key) for key in theirs.keys_with_nulls)
        if self.store.system == system:  # a condition is in its database's dialect
            table.partial_keys |= {
                key: own for key, own in theirs.partial_keys.items() if ours(table.name, key) == key
            }
        for foreign_key in theirs.foreign_keys:
            parent = tables.get(foreign_key.parent, foreign_key.parent)
            same = ForeignKey(
                table.name,
                ours(table.name, foreign_key.columns),
                parent,
                ours(parent, foreign_key.key),
            )
            if same.columns and same not in table.foreign_keys:
                table.foreign_keys.append(same)

    def _is_usable(self, foreign_key: ForeignKey) -> bool:
        """A foreign key to a table that is not here keeps its real cells."""
        child, parent = (
            self.definitions[foreign_key.child],
            self.definitions.get(foreign_key.parent),
        )
        if parent and (
            {*foreign_key.columns} & {*child.generated} or {*foreign_key.key} & {*parent.generated}
        ):
            raise UnseenError(
                f"the foreign key {visible(str(foreign_key))} has a generated column, so it cannot "
                "be kept"
            )
        if (
            parent
            and len(foreign_key.key) == len(foreign_key.columns)
            and {*foreign_key.key} <= {*parent.columns}
        ):
            if all({*key} != {*foreign_key.key} for key in parent.keys):
                parent.keys.append(foreign_key.key)
            return True
        child.frozen.update(foreign_key.columns)
        return False


def _cells_of(codecs: Mapping[str, Mapping[str, Codec]]) -> dict[str, Cells]:
    return {
        table: {name: profile.cells for name, profile in own.items()}
        for table, own in codecs.items()
    }


def _drop_foreign_keys_to(
    skipped: Collection[str], schemas: Sequence[TableSchema], cells: dict[str, Cells]
) -> None:
    """Set the foreign keys to skipped tables to null, wherever the schema allows that."""
    for table in schemas:
        for foreign_key in (
            foreign_key
            for foreign_key in table.foreign_keys
            if foreign_key.parent in skipped and not foreign_key.when
        ):
            if table.required.isdisjoint(foreign_key.columns):
                for name in foreign_key.columns:
                    cells[table.name][name] = np.full(len(cells[table.name][name]), NULL, object)


def _copied(table: Definition) -> Definition:
    return replace(
        table,
        keys=[*table.keys],
        foreign_keys=[*table.foreign_keys],
        required={*table.required},
        frozen={*table.frozen},
        partial_keys={**table.partial_keys},
        keys_with_nulls={*table.keys_with_nulls},
    )


def _names_in(target: Store | None, table: Definition) -> tuple[str, dict[str, str]]:
    """A column that the target computes is dropped from the table."""
    stored = target.stored_name if target else str
    if not target or not (name := target.matching(table.name, target.definitions)):
        return stored(table.name), {column: stored(column) for column in table.columns}
    theirs = target.definitions[name]
    table.columns = [own for own in table.columns if not target.matching(own, theirs.generated)]
    return name, {own: target.matching(own, theirs.columns) or own for own in table.columns}


def _for_sqlite(value: Any) -> Any:
    """As SQLite would hold it."""
    if value is None or isinstance(value, int | float | str | bytes):
        return value
    return float(value) if isinstance(value, Decimal) else str(value)
