"""Rows in Python: dicts, which may nest, and the frames of pandas, Polars and Arrow.

None of those libraries is imported here. A frame brings its own.
"""

import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from itertools import chain
from typing import Any

from unseen.connectors.cells import Missing, TypedCells
from unseen.connectors.connector import Connector
from unseen.connectors.files.footers import without_totals
from unseen.connectors.files.json_rows import check_depth, is_too_deep
from unseen.errors import UnseenError
from unseen.messages import quoted
from unseen.tables.dataset import Dataset
from unseen.tables.table import ByColumn, Declared, Row, TextTable, chosen, columns_of, stacked

Path = tuple[Any, ...]
"""The keys that lead to a cell."""

_FRAMES, _COLUMNS = ("DataFrame", "Table"), ("Series", "Index", "ChunkedArray", "Array")
_NARROW_FLOATS = {
    "float32": "float32",
    "float": "float32",
    "float16": "float16",
    "halffloat": "float16",
}


class TypedTable:
    """Rows as text, with what is needed to give new ones back in the same form."""

    def __init__(
        self,
        columns: Mapping[Path, Sequence[Any]],
        wanted: Sequence[str] | None,
        source: str = "the table",
        numbers: Sequence[int] | None = None,
        unit: str = "index",
        frame: Any = None,
    ) -> None:
        paths = list(columns)
        names = _names_of(paths)
        places = chosen(names, wanted, source)
        self.paths, self.frame = [paths[at] for at in places], frame
        self._others = set(paths) - set(self.paths)
        given = [columns[path] for path in self.paths]
        lines = numbers or range(max(map(len, given), default=0))
        kept = (
            without_totals(ByColumn(given), source, lambda at: f"{unit} {lines[at]}")
            if given
            else ()
        )
        if len(kept) < len(lines):
            given, lines = [[own[at] for at in kept] for own in given], [lines[at] for at in kept]
        self.cells = list(map(TypedCells, given))
        rows = list(zip(*(cells.texts for cells in self.cells), strict=True))
        own = [names[at] for at in places]
        declared = {
            name: _declared(frame[path[0]])
            for name, path in zip(own, self.paths, strict=True)
            if frame is not None
        }
        self.text = TextTable(own, rows, source, lines, unit, declared)

    def row_of(self, record: Any) -> Row | None:
        """None if it is no dict, or has a key that the examples lack."""
        if not isinstance(record, Mapping) or is_too_deep(record):
            return None
        flat = (
            dict(leaves(record))
            if self.frame is None
            else {(key,): cell for key, cell in record.items()}
        )
        if not flat.keys() <= {*self.paths, *self._others}:
            return None
        return tuple(
            cells.text(flat.get(path, Missing))
            for path, cells in zip(self.paths, self.cells, strict=True)
        )

    def rows_of(self, records: Any) -> list[Row]:
        rows = list(map(self.row_of, dicts_of(records)))
        if None in rows:
            raise UnseenError(
                f"the rows to exclude, index {rows.index(None)}: it has other columns than the "
                "examples"
            )
        return [row for row in rows if row is not None]

    def columns(self, rows: Sequence[Row]) -> list[list[Any]]:
        return list(map(TypedCells.values, self.cells, columns_of(rows, len(self.cells))))

    def dicts(self, rows: Sequence[Row]) -> list[dict[Any, Any]]:
        return [nested(self.paths, values) for values in zip(*self.columns(rows), strict=True)]

    def restored(self, rows: Sequence[Row], replaced: Collection[str] = ()) -> Any:
        """The type of a `replaced` column must not list the real values, as a categorical does."""
        if (frame := self.frame) is None:
            return self.dicts(rows)
        library = sys.modules[_library(frame)]
        data = {
            path[0]: values for path, values in zip(self.paths, self.columns(rows), strict=True)
        }
        listed = {name for name in data if str(name) in replaced and _declared(frame[name]).listed}
        if _library(frame) == "pandas":
            # pandas would search a list for rows within it, which an array spares it.
            array = sys.modules["numpy"].fromiter
            types = {name: "category" if name in listed else frame[name].dtype for name in data}
            columns = {
                name: library.Series(
                    array(values, object, len(values)) if types[name] == "O" else values,
                    dtype=types[name],
                )
                for name, values in data.items()
            }
            return library.DataFrame(columns, copy=False)
        schema = frame.select(list(data)).schema
        if _library(frame) == "polars":
            return library.DataFrame(
                data, schema={**schema, **dict.fromkeys(listed, library.Categorical)}
            )
        return library.table(data, schema=schema)


class FrameConnector(Connector):
    def __init__(self, table: TypedTable, replaced: Collection[str] = ()) -> None:
        self._table, self._replaced = table, replaced
        self.result: Any = None
        """What was written, as a frame or as dicts."""

    def read(self) -> Dataset:
        return Dataset.of(self._table.text)

    def write(self, batches: Iterable[Dataset]) -> None:
        rows = stacked((batch.table.rows for batch in batches), len(self._table.paths))
        self.result = self._table.restored(rows, self._replaced)


def typed_table(examples: Any, wanted: Sequence[str] | None, **place: Any) -> TypedTable:
    if is_frame(examples):
        names = _names(examples)
        chosen(list(map(str, names)), wanted, "the table")  # refuses too many before they are read
        return TypedTable(
            {(name,): values_of(examples[name]) for name in names}, wanted, frame=examples, **place
        )
    source, records = place.get("source", "the table"), []
    for index, record in enumerate(examples):
        if not isinstance(record, Mapping):
            raise UnseenError(
                f"the examples, index {index}: {quoted(record)} is no dict, as the first is"
            )
        check_depth(record, f"the examples, index {index}")
        records.append(dict(leaves(record)))
    # Where each record has keys of its own, a cell for every key would take far more than the file.
    paths = list(dict.fromkeys(chain.from_iterable(records)))
    columns: dict[Path, list[Any]] = {path: [] for path in paths}
    for at in chosen(_names_of(paths), wanted, source):
        columns[paths[at]] = [record.get(paths[at], Missing) for record in records]
    return TypedTable(columns, wanted, **place)


def _names_of(paths: Sequence[Path]) -> list[str]:
    literal = {str(path[0]) for path in paths if len(path) <= 1}
    joined = [".".join(map(str, path)) for path in paths]
    return [
        f"{name} (nested)" if len(path) > 1 and name in literal else name
        for name, path in zip(joined, paths, strict=True)
    ]


def nested(paths: Sequence[Path], values: Iterable[Any]) -> dict[Any, Any]:
    record: dict[Any, Any] = {}
    for (*outer, key), value in zip(paths, values, strict=True):
        inner = record
        if value is not Missing:
            for step in outer:
                if not isinstance(inner.get(step), dict):
                    inner[step] = {}
                inner = inner[step]
            inner.setdefault(key, value)
    return record


def collected(examples: Any) -> Any:
    """A lazy frame as a frame. Anything else stays as it is."""
    return examples.collect() if _is_one_of(examples, ["LazyFrame"]) else examples


def is_frame(examples: Any) -> bool:
    return _is_one_of(examples, _FRAMES)


def is_arrow(frame: Any) -> bool:
    return _library(frame) == "pyarrow"


def is_column(examples: Any) -> bool:
    return _is_one_of(examples, _COLUMNS)


def are_dicts(examples: Any) -> bool:
    return isinstance(examples, list) and bool(examples) and isinstance(examples[0], Mapping)


def values_of(column: Any) -> Any:
    """Python's own values, if it is a frame's column."""
    if not is_column(column):
        return column
    values = column.to_pylist() if _library(column) == "pyarrow" else column.to_list()
    if not (narrow := _NARROW_FLOATS.get(_type_of(column).removesuffix("[pyarrow]"))):
        return values
    # A 32-bit 55.68 becomes 55.68000030517578 in Python. NumPy's text for it is still 55.68.
    kind = getattr(import_module("numpy"), narrow)
    return [float(str(kind(value))) if isinstance(value, float) else value for value in values]


def dicts_of(rows: Any) -> Any:
    if not is_frame(rows := collected(rows)):
        return rows
    names = _names(rows)
    return [
        dict(zip(names, values, strict=True))
        for values in zip(*(values_of(rows[n]) for n in names), strict=True)
    ]


def _type_of(column: Any) -> str:
    """The three libraries print most types alike, but for case."""
    return str(column.type if _library(column) == "pyarrow" else column.dtype).lower()


def _declared(column: Any) -> Declared:
    kind = _type_of(column)
    if integer := re.match(r"(u?)int(\d+)", kind):
        return Declared(highest=2 ** (int(integer[2]) - (not integer[1])) - 1)
    if decimal := re.match(r"decimal\d*\D+(\d+)\D+(\d+)", kind):
        return Declared(highest=10 ** (int(decimal[1]) - int(decimal[2])) - 1)
    # The Categorical of Polars, unlike its Enum, takes any text.
    return Declared(listed=kind == "category" or kind.startswith(("enum", "dictionary")))


def leaves(record: Mapping[Any, Any], outer: Path = ()) -> Iterator[tuple[Path, Any]]:
    for key, value in record.items():
        if isinstance(value, Mapping) and value:
            yield from leaves(value, (*outer, key))
        else:
            yield (*outer, key), value


def _names(frame: Any) -> list[Any]:
    return list(frame.column_names if _library(frame) == "pyarrow" else frame.columns)


def _library(value: Any) -> str:
    modules = (kind.__module__.partition(".")[0] for kind in type(value).__mro__)
    return next((name for name in modules if name in ("pandas", "polars", "pyarrow")), "")


def _is_one_of(value: Any, names: Sequence[str]) -> bool:
    return bool(_library(value)) and any(kind.__name__ in names for kind in type(value).__mro__)
