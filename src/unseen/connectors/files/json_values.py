"""One key of a JSON array or of JSON Lines."""

import json
from collections.abc import Iterable
from itertools import starmap
from typing import Any

from unseen.connectors.files.columns import FileColumn
from unseen.connectors.files.csv_reader import column_name
from unseen.errors import SeveralColumns, UnseenError
from unseen.messages import listed, quoted, visible

# Numbers stay as they were written, so 1.50 keeps its zero.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: None)


def lines_column(lines: Iterable[str], source: str, name: str | None) -> FileColumn:
    def value(number: int, line: str) -> Any:
        problem = f"{source}, line {number}: not JSON Lines, one whole value a line"
        return parsed(line, problem) if line.strip() else None

    return _column(starmap(value, enumerate(lines, start=1)), source, name, "line")


def array_column(text: str, source: str, name: str | None) -> FileColumn:
    items = parsed(text, f"{source} is neither one JSON array nor named .jsonl, for JSON Lines")
    if not isinstance(items, list):
        raise UnseenError(f"{source} is a JSON object; examples are an array, or JSON Lines")
    return _column(items, source, name, "item")


def _column(items: Iterable[Any], source: str, name: str | None, unit: str) -> FileColumn:
    """Each item is a value, or an object with the key. A null or a missing key is an empty cell."""
    values, numbers = [], []
    keys: dict[str, None] = {}
    for number, value in enumerate(items, start=1):
        place = f"{source}, {unit} {number}"
        if isinstance(value, dict):
            keys.update(dict.fromkeys(value))
            if name is None and len(keys) > 1:
                raise SeveralColumns(f"{place}: choose a key with --column: {listed([*keys], 20)}")
            value = _member(value, name, place)
            if name is None and isinstance(value, dict):
                raise SeveralColumns(f"{place}: choose a nested key with --column, as a.b")
        if isinstance(value, str):
            values.append(value)
            numbers.append(number)
        elif value is not None:
            raise UnseenError(f"{place}: the value is neither a string nor a number")
    if name is not None and keys and not values and column_name(name) not in map(column_name, keys):
        raise UnseenError(f"{source} has no key {quoted(name)}; it has {listed([*keys], 20)}")
    return FileColumn(values, numbers, unit=unit)


def parsed(text: str, problem: str, decoder: json.JSONDecoder = _DECODER) -> Any:
    try:
        return decoder.decode(text)
    except (ValueError, RecursionError) as error:
        cause = visible(getattr(error, "msg", "nested too deeply"))
        raise UnseenError(f"{problem}: {cause}") from None


def _member(record: dict[str, Any], name: str | None, place: str) -> Any:
    if name in record:
        return record[name]
    keys = [key for key in record if name is None or column_name(key) == column_name(name)]
    if len(keys) > 1:
        raise UnseenError(f"{place}: {quoted(name)} could be any of the keys {listed(keys)}")
    if keys or name is None:
        return record[keys[0]] if keys else None
    # Only where no key has the whole name does a.b mean a nested one.
    for key, inner in record.items():
        if isinstance(inner, dict) and column_name(name).startswith(f"{column_name(key)}."):
            return _member(inner, name.strip()[len(key) + 1 :], place)
    return None
