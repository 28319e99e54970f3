"""Between the stores' values and the text that rules are learnt from."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from unseen.errors import UnseenError, warn
from unseen.expressions.arrays import Array
from unseen.io.cells import Cells as Spelling
from unseen.io.databases.store import Definition, Store, Type, Values, columns_from
from unseen.messages import quoted, visible
from unseen.related.finding import find_links
from unseen.related.sources import RealRows
from unseen.related.tables import Cells, Link, linked
from unseen.rulebook import filters
from unseen.text_table import MAX_COLUMNS, NULL

_FLOAT_DIGITS = 12  # a float that is this short but for its last bits is a sum of short ones


class Codec:
    """One column. A blob is drawn as it is, unless it is a key and so must be new.

    The two ends of a link must be spelt alike, so where `linking`, 13.0 is 13 and padding goes.
    """

    def __init__(self, values: Sequence[Any], kind: Type, is_key: bool, linking: bool) -> None:
        self._whole, self._padded = kind.whole, kind.padded
        self._hex = is_key and set(map(type, values)) - {type(None)} == {bytes}
        if linking and _are_whole_fractions(values):
            values = [None if one is None else int(one) for one in values]
        elif linking and kind.padded:
            values = list(map(self._prepared, values))
        self._spelling = Spelling(list(map(self._prepared, values)))
        self.cells = np.array(self._spelling.texts, object)
        self._real = dict(zip(self._spelling.texts, values, strict=True)) | {NULL: None}

    def texts(self, values: Sequence[Any]) -> Array:
        """For the values of another store, which may have other types."""
        texts = [self._spelling.text(self._prepared(self._alike(one)), True) for one in values]
        return np.array(texts, object)

    def values(self, cells: Array) -> list[Any]:
        real, texts = self._real, cells.tolist()
        new = set(texts) - real.keys()
        parse = bytes.fromhex if self._hex else self._spelling.parser
        if len(new) > len(texts) / 2:
            return [parse(text) if text in new else real[text] for text in texts]
        return list(map((real | {text: parse(text) for text in new}).__getitem__, texts))

    def _prepared(self, value: Any) -> Any:
        if type(value) is float:
            short = float(f"{value:.{_FLOAT_DIGITS}g}")
            return short if abs(short - value) <= 2e-15 * abs(value) else value
        if value is None:
            return None
        if self._padded and type(value) is str:
            return value.strip(" \t")
        return value.hex() if self._hex else (value,) if self._whole else value

    def _alike(self, value: Any) -> Any:
        kind = self._spelling.kind
        if value is None or isinstance(value, bytes | kind):
            return value
        try:
            return (
                bool(value)
                if kind is bool and value in (0, 1)
                else self._spelling.parser(str(value))
            )
        except (ValueError, ArithmeticError):
            return value


class Source:
    """A database in memory, with what `target` declares of the same tables."""

    def __init__(self, store: Store, target: Store | None = None) -> None:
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
                self._adopt(table, theirs)
        for table in self.definitions.values():
            table.links = [link for link in table.links if self._is_usable(link)]
        outlines = list(self.definitions.values())
        self.links_found = not any(one.links for one in outlines)
        """Whether no schema declares a link, so that any come from the values."""
        if self.links_found:
            find_links(outlines, _cells_of(self._codecs(None)))
        self.codecs = self._codecs([link for one in outlines for link in one.links])
        cells = _cells_of(self.codecs)
        sizes = {table: len(next(iter(own.values()))) for table, own in cells.items()}
        self.real = RealRows(outlines, linked(outlines, cells, sizes))

    def values(self, table: str, cells: Cells) -> Values:
        return {name: self.codecs[table][name].values(own) for name, own in cells.items()}

    def verdicts(
        self, table: str, cells: Cells, conditions: Sequence[str]
    ) -> Iterator[tuple[str, Array]]:
        """Each condition, and which of these rows meet it."""
        values = self.values(table, cells).items()
        return filters.verdicts(
            conditions, {name: list(map(_for_sqlite, own)) for name, own in values}
        )

    def _codecs(self, links: Sequence[Link] | None) -> dict[str, dict[str, Codec]]:
        """Before the links are known, any column may be the end of one."""
        ends = {(one.child, name) for one in links or () for name in one.columns}
        ends |= {(one.parent, name) for one in links or () for name in one.key}

        def codec(table: Definition, name: str) -> Codec:
            linking = links is None or (table.name, name) in ends
            is_key = (table.name, name) in ends or any(name in key for key in table.keys)
            return Codec(self.contents[table.name][name], table.types[name], is_key, linking)

        return {
            table.name: {name: codec(table, name) for name in table.columns}
            for table in self.definitions.values()
        }

    def _adopt(self, table: Definition, theirs: Definition) -> None:
        tables = {other: name for name, (other, _) in self.names.items()}

        def ours(name: str, columns: Sequence[str]) -> tuple[str, ...]:
            back = {other: own for own, other in self.names.get(name, ("", {}))[1].items()}
            return tuple(back[one] for one in columns) if {*columns} <= back.keys() else ()

        table.keys += (
            own for key in theirs.keys if (own := ours(table.name, key)) and own not in table.keys
        )
        table.required.update(*(ours(table.name, [name]) for name in theirs.required))
        table.intricate.update(*(ours(table.name, [name]) for name in theirs.intricate))
        for link in theirs.links:
            parent = tables.get(link.parent, link.parent)
            same = Link(table.name, ours(table.name, link.columns), parent, ours(parent, link.key))
            table.links += [same] * bool(same.columns and same not in table.links)

    def _is_usable(self, link: Link) -> bool:
        """A link to a table that is not here keeps its real cells."""
        child, parent = self.definitions[link.child], self.definitions.get(link.parent)
        if parent and ({*link.columns} & {*child.generated} or {*link.key} & {*parent.generated}):
            raise UnseenError(
                f"the link {visible(str(link))} has a generated column, so it cannot be kept"
            )
        if parent and len(link.key) == len(link.columns) and {*link.key} <= {*parent.columns}:
            parent.keys += [link.key] * all({*key} != {*link.key} for key in parent.keys)
            return True
        child.intricate.update(link.columns)
        return False


class Target:
    """The `Destination` of a filling."""

    def __init__(self, store: Store, source: Source, filters: Mapping[str, Sequence[str]]) -> None:
        """`filters` has further conditions for each table."""
        self._store, self._source, self._filters = store, source, filters
        missing = [name for name, (own, _) in source.names.items() if own not in store.definitions]
        if missing:
            store.create(source.store, list(map(self._portable, missing)))
        if missing and source.store.system and store.system not in ("", source.store.system):
            warn(
                f"tables were made with the keys and links of {source.store.label}, and without "
                "its checks, defaults, generated columns and views, which are in another dialect"
            )
        store.spell_like(source.store)
        self._made = missing
        self.added: dict[str, int] = {}

    def cells(self, table: str, columns: Sequence[str]) -> Cells:
        own, names = self._source.names[table]
        values = self._store.read(own, [names[name] for name in columns]) if columns else {}
        return {
            name: self._source.codecs[table][name].texts(values[names[name]]) for name in columns
        }

    def last_used(self, table: str, column: str) -> int | None:
        own, names = self._source.names[table]
        return self._store.last_used(own, names[column])

    def accepts(self, table: str, cells: Cells) -> Array:
        source, (own, names) = self._source, self._source.names[table]
        good = np.ones(len(next(iter(cells.values()))), bool)
        for name, texts in cells.items():
            kinds = {
                source.definitions[table].types[name],
                self._store.definitions[own].types[names[name]],
            }
            for kind in kinds:
                good &= _fits(texts, kind, source.codecs[table][name])
        if conditions := self._filters.get(table):
            for _, holds in source.verdicts(table, cells, conditions):
                good &= holds
        # A table that was made here has the source's checks, or none.
        for store, name, spelt in [
            (source.store, table, {}),
            *[(self._store, own, names)] * (table not in self._made),
        ]:
            mentioned = store.definitions[name].mentioned_in(store.definitions[name].checks)
            columns = [one for one in cells if spelt.get(one, one) in mentioned]
            if 0 < len(columns) == len(mentioned) and good.any():
                rows = list(zip(*(cells[one][good].tolist() for one in columns), strict=True))
                distinct = list(dict.fromkeys(rows))
                some = {
                    one: np.array(own, object)
                    for one, own in columns_from(distinct, columns).items()
                }
                values = {
                    spelt.get(one, one): own for one, own in source.values(table, some).items()
                }
                if failing := {distinct[at] for at in store.failing(name, values)}:
                    good[good] = [row not in failing for row in rows]
        return good

    def meeting(self, table: str, cells: Cells, condition: str) -> Array:
        raise NotImplementedError

    def add(self, additions: Mapping[str, Cells]) -> None:
        tables = {}
        for table, cells in additions.items():
            own, names = self._source.names[table]
            if count := len(next(iter(cells.values()))):
                values = self._source.values(table, cells)
                tables[own] = {names[name]: one for name, one in values.items()}
                self.added[own] = self.added.get(own, 0) + count
        self._store.add(tables)

    def _portable(self, name: str) -> Definition:
        table, values = self._source.definitions[name], self._source.contents[name]
        types = {one: Type(kind.portable(values[one])) for one, kind in table.types.items()}
        for link in table.links:  # a column that is all null shows no type of its own
            for column, key in zip(link.columns, link.key, strict=True):
                theirs = self._source.contents[link.parent][key]
                types[column] = Type(
                    self._source.definitions[link.parent].types[key].portable(theirs)
                )
        primary = table.primary or next(iter(table.keys), ()) * self._source.links_found
        return replace(table, types=types, primary=primary)


def _cells_of(codecs: Mapping[str, Mapping[str, Codec]]) -> dict[str, Cells]:
    return {table: {name: one.cells for name, one in own.items()} for table, own in codecs.items()}


def _are_whole_fractions(values: Sequence[Any]) -> bool:
    """As pandas has whole numbers beside blanks."""
    filled = (one for one in values if one is not None)
    return not {float, Decimal}.isdisjoint(map(type, values)) and all(
        type(one) in (int, float, Decimal) and math.isfinite(one) and one == int(one)
        for one in filled
    )


def _fits(texts: Array, kind: Type, codec: Codec) -> Array | bool:
    if kind.length and max(map(len, texts.tolist()), default=0) > kind.length:
        return np.array([len(one) <= kind.length for one in map(_plain, codec.values(texts))], bool)
    limit = kind.limit
    if limit and max(map(len, texts.tolist()), default=0) >= len(f"{limit - 1:.0f}"):
        values = codec.values(texts)
        return np.array(
            [not isinstance(v, int | float | Decimal) or -limit <= v < limit for v in values], bool
        )
    return True


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _copied(table: Definition) -> Definition:
    return replace(
        table,
        keys=[*table.keys],
        links=[*table.links],
        required={*table.required},
        intricate={*table.intricate},
    )


def _names_in(target: Store | None, table: Definition) -> tuple[str, dict[str, str]]:
    """Names may differ in case, as they do once PostgreSQL has folded them."""

    def match(name: str, names: Sequence[str]) -> str | None:
        alike = (one for one in names if one.casefold() == name.casefold())
        return name if name in names else next(alike, None)

    if not target or not (name := match(table.name, list(target.definitions))):
        return table.name, {column: column for column in table.columns}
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
