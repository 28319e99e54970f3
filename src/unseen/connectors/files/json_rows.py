"""Rows as JSON. Numbers are kept as decimals, so 1.50 keeps its zero."""

import json
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from typing import Any

from unseen.connectors.files.json_values import parsed
from unseen.connectors.files.text import lines_of
from unseen.errors import TooLarge, UnseenError

MAX_DEPTH = 100
DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda name: None)


def read_objects(text: str, source: str, as_lines: bool) -> tuple[list[Any], list[int], str]:
    """The objects, their numbers, and what those count."""
    unit = "line" if as_lines else "item"
    numbered = list(
        _lines(text, source)
        if as_lines
        else enumerate(parsed(text, f"{source} is not JSON", DECODER), 1)
    )
    for number, record in numbered:
        if not isinstance(record, dict):
            raise UnseenError(f"{source}, {unit} {number}: a row is an object, and this is none")
        check_depth(record, f"{source}, {unit} {number}")
    return [record for _, record in numbered], [number for number, _ in numbered], unit


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        members = (node.values() if isinstance(node, dict) else node for node in level)
        level = [item for own in members for item in own if isinstance(item, dict | list | tuple)]
        if not level:
            return False
    return True


def check_depth(record: Any, place: str) -> None:
    if is_too_deep(record):
        raise TooLarge(f"{place}: it is nested more than {MAX_DEPTH} deep, which is the limit")


def dumps(value: Any) -> str:
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(f"{dumps(str(key))}: {dumps(inner)}" for key, inner in value.items())
            + "}"
        )
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(dumps, value))}]"
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, bytes):
        return json.dumps(as_text(value))
    if isinstance(value, date | time):
        return f'"{value.isoformat()}"'
    return "null" if value != value else json.dumps(value, ensure_ascii=False, default=str)


def as_text(value: Any) -> str:
    """For a cell that can only hold text. Bytes are written as PostgreSQL has them."""
    if isinstance(value, bytes):
        return "\\x" + value.hex()
    return dumps(value) if isinstance(value, bool | Decimal | list | tuple | dict) else str(value)


def _lines(text: str, source: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines_of(text), start=1):
        if line.strip():
            yield (
                number,
                parsed(
                    line,
                    f"{source}, line {number}: not JSON Lines, one whole value a line",
                    DECODER,
                ),
            )
