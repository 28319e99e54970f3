"""Catalogue files: CSV, TSV, JSON and TOML."""

import json
import re
import tomllib
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from unseen.connectors.files.csv_reader import CsvReader, CsvRow
from unseen.connectors.files.headers import named_header
from unseen.connectors.files.text import decode, read_bytes
from unseen.errors import BACKSLASHES, UnseenError, syntax_error, warn
from unseen.messages import listed, quoted, visible

_COLUMNS = ("name", "pattern")
_SCHEMA_WORDS = {"properties", "items", "pattern", "format", "enum"}


class CatalogueEntry(NamedTuple):
    name: str
    pattern: str
    place: str


def merged_formats(paths: Iterable[Path], patterns: Iterable[str]) -> dict[str, str]:
    """Patterns by name, in order. A name may recur, but only with the same pattern."""
    entries = [entry for path in paths for entry in _entries(path)]
    entries += (CatalogueEntry(pattern, pattern, "given directly") for pattern in patterns)
    found: dict[str, CatalogueEntry] = {}
    for entry in entries:
        first = found.setdefault(entry.name, entry)
        if first.pattern != entry.pattern:
            raise UnseenError(
                f"the name {quoted(entry.name)} has two patterns: {quoted(first.pattern)} "
                f"({first.place}) and {quoted(entry.pattern)} ({entry.place})"
            )
    return {name: entry.pattern for name, entry in found.items()}


def is_rules_file(path: Path) -> bool:
    if path.suffix.lower() != ".toml" or not path.is_file():
        return False
    with warnings.catch_warnings(action="ignore"):  # the later, full reading gives any warning
        return _has_rules(decode(read_bytes(path), visible(str(path))))


def _has_rules(text: str) -> bool:
    return bool(re.search(r"^ *(?:unseen_rules *= *\d|\[learnt])", text, re.MULTILINE))


def _entries(path: Path) -> list[CatalogueEntry]:
    source = visible(str(path))
    reader = {".json": _json, ".toml": _toml}.get(path.suffix.lower(), _table)
    text = decode(read_bytes(path), source)
    entries = list(reader(text, source)) if text.strip() else []
    if not entries:
        raise UnseenError(f"{source}: the catalogue is empty")
    return entries


def _json(text: str, source: str) -> Iterator[CatalogueEntry]:
    try:
        # As pairs, because a dictionary would keep only the last of two equal names.
        pairs = json.loads(text, object_pairs_hook=tuple)
    except (ValueError, RecursionError) as error:
        raise syntax_error(source, "JSON", error) from None
    if not isinstance(pairs, tuple):
        raise UnseenError(f"{source}: a JSON catalogue is one object, from name to pattern")
    if _is_schema(dict(pairs)):
        raise UnseenError(
            f"{source} is a JSON Schema, not a catalogue, which is one object from name to "
            "pattern; to use one of the schema's patterns, give it with -e"
        )
    return _checked_pairs(pairs, source, "JSON")


def _is_schema(members: dict[str, object]) -> bool:
    typed = members.get("type") in ("object", "array", "string") and members.keys() & _SCHEMA_WORDS
    nested = any(isinstance(members.get(word), tuple) for word in ("properties", "$defs"))
    return bool("$schema" in members or typed or nested)


def _toml(text: str, source: str) -> Iterator[CatalogueEntry]:
    if _has_rules(text):
        raise UnseenError(
            f"{source} is a rules file, which serves only generate, guard and explain, and with "
            "no other class (load_rules in Python)"
        )
    try:
        table = tomllib.loads(text).get("formats")
    except (ValueError, RecursionError) as error:
        raise syntax_error(source, "TOML", error, text) from None
    if not isinstance(table, dict):
        raise UnseenError(f"{source}: a TOML catalogue needs a [formats] table of name = 'pattern'")
    return _checked_pairs(table.items(), source, "TOML")


def _checked_pairs(
    pairs: Iterable[tuple[str, object]], source: str, syntax: str
) -> Iterator[CatalogueEntry]:
    for name, pattern in pairs:
        about = f"{source}: the pattern of {quoted(name)}"
        if not isinstance(pattern, str):
            hint = '; a name with dots needs "quotes"' if isinstance(pattern, dict) else ""
            raise UnseenError(f"{about} is not a string{hint}")
        if "\b" in pattern:
            raise UnseenError(rf"{about} has a backspace for \b; {BACKSLASHES[syntax]}")
        yield CatalogueEntry(name, pattern, source)


def _table(text: str, source: str) -> Iterator[CatalogueEntry]:
    table = CsvReader(text, source)
    header = _header(table)
    name_at, pattern_at = map(header.names.index, _COLUMNS)
    for line, row in table.below(header):
        if not any(cell.strip() for cell in row):
            continue
        place = f"{source}, line {line}"
        cells = row + [""] * (len(header.cells) + 1)
        name, pattern = cells[name_at].strip(), cells[pattern_at]
        if re.search(r"\{\d*$", pattern) and re.match(r"\d*\}", cells[pattern_at + 1]):
            raise table.overfull(line, header)  # the comma of a count such as {1,3} split it
        if not name or not pattern.strip():
            missing = f"format {quoted(name)} has no pattern" if name else "a format has no name"
            raise UnseenError(f"{place}: {missing}")
        if pattern != pattern.strip():
            warn(
                f"{place}: the pattern of {quoted(name)} begins or ends with a space, which "
                "values must then have too; remove it, or write [ ] if it is meant"
            )
        yield CatalogueEntry(name, pattern, place)


def _header(table: CsvReader) -> CsvRow:
    header = named_header(table, set(_COLUMNS))
    if header is None:
        missing = [name for name in _COLUMNS if not named_header(table, {name})] or [*_COLUMNS]
        raise UnseenError(
            f"{table.source}: missing column {listed(missing)}; a CSV or TSV catalogue has a "
            "header with 'name' and 'pattern', and any other kind's name ends in .json or .toml"
        )
    if any(header.names.count(column) > 1 for column in _COLUMNS):
        raise UnseenError(
            f"{table.source}, line {header.line}: 'name' and 'pattern' must each head one column"
        )
    return header
