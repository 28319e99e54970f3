"""The real rows of a database, with its links."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from unseen.connectors.databases.codec import Codec
from unseen.connectors.databases.nested import Nested
from unseen.connectors.databases.store import Definition, Store, Type, Values
from unseen.errors import UnseenError, warn
from unseen.messages import counted, quoted, visible
from unseen.tables.dataset import Link, Outline, table_named
from unseen.tables.linked import Cells, linked
from unseen.tables.table import MAX_COLUMNS, NULL

FindLinks = Callable[[Sequence[Outline], Mapping[str, Cells]], None]
"""Adds the foreign keys that no schema declares."""


class Source:
    """A database in memory, with what `target` declares of the same tables."""

    def __init__(
        self, store: Store, target: Store | None, find_links: FindLinks, skip: Sequence[str]
    ) -> None:
        self.store, self.contents = store, store.contents()
        if not self.contents:
            raise UnseenError(f"{store.label} has no tables")
        self.definitions = {name: _copied(one) for name, one in store.definitions.items()}
        self.names = {name: _names_in(target, one) for name, one in self.definitions.items()}
        """What the target calls each table and its columns."""
        for table in self.definitions.values():
            table.postgres = store.system == "PostgreSQL"
            if len(table.columns) > MAX_COLUMNS:
                count = f"{len(table.columns):,} columns, and the limit is {MAX_COLUMNS}"
                raise UnseenError(f"the table {quoted(table.name)} has {count}")
            if target and (theirs := target.definitions.get(self.names[table.name][0])):
                self._adopt(table, theirs, target.system)
        for table in self.definitions.values():
            table.links = [link for link in table.links if self._is_usable(link)]
        self.declared_links = {link for one in self.definitions.values() for link in one.links}
        self.nested = {name: self._nested(one) for name, one in self.definitions.items()}
        outlines = list(map(self._outline, self.definitions.values()))
        find_links(outlines, _cells_of(self._codecs(outlines, None)))
        links = [link for outline in outlines for link in outline.links]
        self.found_links = [link for link in links if link not in self.declared_links]
        self.codecs = self._codecs(outlines, links)
        cells = _cells_of(self.codecs)
        self.skipped = [table_named(name, list(self.definitions), store.label) for name in skip]
        _drop_links_to(self.skipped, outlines, cells)
        self.data, orphans = linked(outlines, cells)
        for link, number in orphans.items():
            warn(f"left out {counted(number, 'orphan')} of {visible(str(link))}")

    def values(self, table: str, cells: Cells) -> Values:
        """Of the table's own columns. A column of JSON needs all its members."""
        values = {name: self.codecs[table][name].values(own) for name, own in cells.items()}
        for one in (one for one in self.nested[table] if one.name in values):
            values[one.name] = one.joined(values)
        return {name: own for name, own in values.items() if name in self.names[table][1]}

    def split(self, table: str, values: Values) -> Values:
        """With the members of its JSON as further columns."""
        nested = (one for one in self.nested[table] if one.name in values)
        return {
            **values,
            **{name: own for one in nested for name, own in one.split(values[one.name]).items()},
        }

    def stored_as(self, table: str, column: str) -> str:
        return next((one.name for one in self.nested[table] if column in one.members), column)

    def for_sqlite(self, table: str, cells: Cells) -> Values:
        """Their values, as SQLite would hold them."""
        return {
            name: list(map(_for_sqlite, own)) for name, own in self.values(table, cells).items()
        }

    def _nested(self, table: Definition) -> list[Nested]:
        keyed = {
            name for key in [*table.keys, *(link.columns for link in table.links)] for name in key
        }
        found = (
            Nested.of(name, self.contents[table.name][name])
            for name in table.columns
            if name not in keyed
        )
        return [one for one in found if one and {*one.members}.isdisjoint(table.columns)]

    def _outline(self, table: Definition) -> Outline:
        """It shares the definition's keys and links, so that those which are found reach both."""
        members = [name for one in self.nested[table.name] for name in one.members]
        lengths = {name: kind.length for name, kind in table.types.items() if kind.length}
        return replace(table, columns=[*table.columns, *members], lengths=lengths)

    def _codecs(
        self, outlines: Sequence[Outline], links: Sequence[Link] | None
    ) -> dict[str, dict[str, Codec]]:
        """Before the links are known, any column may be the end of one."""
        ends = {(link.child, name) for link in links or () for name in link.columns}
        ends |= {(link.parent, name) for link in links or () for name in link.key}

        def codecs(table: Outline) -> Iterator[tuple[str, Codec]]:
            values = self.split(table.name, self.contents[table.name])
            for name in table.columns:
                linking = links is None or (table.name, name) in ends
                is_key = (table.name, name) in ends or any(name in key for key in table.keys)
                kind = self.definitions[table.name].types.get(name, Type())
                yield name, Codec(values[name], kind, is_key, linking)

        return {table.name: dict(codecs(table)) for table in outlines}

    def _adopt(self, table: Definition, theirs: Definition, system: str) -> None:
        tables = {other: name for name, (other, _) in self.names.items()}

        def ours(name: str, columns: Sequence[str]) -> tuple[str, ...]:
            back = {other: own for own, other in self.names.get(name, ("", {}))[1].items()}
            return tuple(back[one] for one in columns) if {*columns} <= back.keys() else ()

        table.keys += (
            own for key in theirs.keys if (own := ours(table.name, key)) and own not in table.keys
        )
        table.required.update(*(ours(table.name, [name]) for name in theirs.required))
        table.frozen.update(*(ours(table.name, [name]) for name in theirs.frozen))
        table.keys_with_nulls.update(ours(table.name, key) for key in theirs.keys_with_nulls)
        if self.store.system == system:  # a condition is in its database's dialect
            table.partial_keys |= {
                key: own for key, own in theirs.partial_keys.items() if ours(table.name, key) == key
            }
        for link in theirs.links:
            parent = tables.get(link.parent, link.parent)
            same = Link(table.name, ours(table.name, link.columns), parent, ours(parent, link.key))
            if same.columns and same not in table.links:
                table.links.append(same)

    def _is_usable(self, link: Link) -> bool:
        """A link to a table that is not here keeps its real cells."""
        child, parent = self.definitions[link.child], self.definitions.get(link.parent)
        if parent and ({*link.columns} & {*child.generated} or {*link.key} & {*parent.generated}):
            raise UnseenError(
                f"the link {visible(str(link))} has a generated column, so it cannot be kept"
            )
        if parent and len(link.key) == len(link.columns) and {*link.key} <= {*parent.columns}:
            if all({*key} != {*link.key} for key in parent.keys):
                parent.keys.append(link.key)
            return True
        child.frozen.update(link.columns)
        return False


def _cells_of(codecs: Mapping[str, Mapping[str, Codec]]) -> dict[str, Cells]:
    return {table: {name: one.cells for name, one in own.items()} for table, own in codecs.items()}


def _drop_links_to(
    skipped: Collection[str], outlines: Sequence[Outline], cells: dict[str, Cells]
) -> None:
    """Set the links to skipped tables to null, wherever the schema allows that."""
    for table in outlines:
        for link in (one for one in table.links if one.parent in skipped and not one.when):
            if table.required.isdisjoint(link.columns):
                for name in link.columns:
                    cells[table.name][name] = np.full(len(cells[table.name][name]), NULL, object)


def _copied(table: Definition) -> Definition:
    return replace(
        table,
        keys=[*table.keys],
        links=[*table.links],
        required={*table.required},
        frozen={*table.frozen},
        partial_keys={**table.partial_keys},
        keys_with_nulls={*table.keys_with_nulls},
    )


def _names_in(target: Store | None, table: Definition) -> tuple[str, dict[str, str]]:
    """Names may differ in case, as they do once PostgreSQL has folded them."""

    stored = target.stored_name if target else str

    def match(name: str, names: Sequence[str]) -> str | None:
        name = stored(name)
        alike = (one for one in names if one.casefold() == name.casefold())
        return name if name in names else next(alike, None)

    if not target or not (name := match(table.name, list(target.definitions))):
        return stored(table.name), {column: stored(column) for column in table.columns}
    theirs = target.definitions[name]
    table.columns = [one for one in table.columns if not match(one, list(theirs.generated))]
    columns = {one: match(one, theirs.columns) for one in table.columns}
    for column in (one for one, found in columns.items() if not found):
        raise UnseenError(
            f"{target.label}: the table {quoted(name)} has no column {quoted(column)}"
        )
    return name, {one: found or one for one, found in columns.items()}


def _for_sqlite(value: Any) -> Any:
    """As SQLite would hold it."""
    if value is None or isinstance(value, int | float | str | bytes):
        return value
    return float(value) if isinstance(value, Decimal) else str(value)
