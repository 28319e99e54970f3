"""A table's form as JSON, so that a rules file can give rows as its examples were given."""

import base64
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from unseen.connectors.cells import TypedCells
from unseen.connectors.files.delimited import CsvDialect, Style
from unseen.connectors.files.json_rows import DECODER
from unseen.connectors.files.row_files import TableFile
from unseen.connectors.frames import TypedTable, is_arrow
from unseen.model.files.encoders import restored_declared, stored_declared
from unseen.tables.table import NULL, Declared, TextTable

# The types that JSON lacks: how each is written as text, and read again.
_TAGGED: Mapping[type, tuple[Callable[[Any], str], Callable[[str], Any]]] = {
    bytes: (bytes.hex, bytes.fromhex),
    Decimal: (str, Decimal),
    UUID: (str, UUID),
    datetime: (str, datetime.fromisoformat),
    date: (str, date.fromisoformat),
    time: (str, time.fromisoformat),
    timedelta: (
        lambda duration: repr(duration.total_seconds()),
        lambda text: timedelta(0, float(text)),
    ),
}


def stored_form(file: TableFile, shown: Sequence[Collection[str]]) -> dict[str, Any]:
    """`shown` has for each column the cells that the file reveals anyway. No other is stored."""
    variants = [
        {cell: formatted for cell, formatted in own.items() if cell in cells}
        for own, cells in zip(file.csv.variants, shown, strict=False)
    ]
    declared = {
        name: stored_declared(declared)
        for name, declared in file.text.declared.items()
        if declared != Declared()
    }
    csv = _stored_dialect(replace(file.csv, variants=variants))
    form = {"kind": file.kind, "csv": csv, "marked": file.marked, "declared": declared}
    if typed := file.typed:
        paths = [
            [key if isinstance(key, int) else str(key) for key in path] for path in typed.paths
        ]
        form |= {"paths": paths, "cells": list(map(stored_cells, typed.cells, shown))}
        if is_arrow(typed.frame):
            schema = typed.frame.select(list(file.text.names)).schema.remove_metadata()
            form["schema"] = base64.b64encode(schema.serialize()).decode()
    return form


def restored_file(form: dict[str, Any], rows: Sequence[Sequence[str]], source: str) -> TableFile:
    csv = _restored_dialect(form["csv"])
    declared = {
        name: restored_declared(declared) for name, declared in form.get("declared", {}).items()
    }
    numbers = range(1, len(rows) + 1)
    text = TextTable(csv.names, list(map(tuple, rows)), source, numbers, "start", declared)
    typed = None
    if "paths" in form:
        typed = TypedTable({tuple(path): [] for path in form["paths"]}, None)
        typed.text, typed.cells = (
            text,
            [restored_cells(stored, form["kind"]) for stored in form["cells"]],
        )
    schema = base64.b64decode(form["schema"]) if "schema" in form else None
    return TableFile(form["kind"], text, csv, typed, marked=form["marked"], schema=schema)


def stored_cells(cells: TypedCells, shown: Collection[str] = ()) -> dict[str, Any]:
    notation, opaque = cells.state
    kept = sorted(text for text in opaque if text in shown or text == NULL)
    return notation | {"values": {text: _tagged(opaque[text]) for text in kept}}


def restored_cells(stored: dict[str, Any], kind: str = "") -> TypedCells:
    if "values" in stored:
        values = {text: _untagged(value) for text, value in stored["values"].items()}
    else:  # the first files hold plain JSON
        decode = DECODER.decode if kind.startswith("json") else json.loads
        values = {text: decode(value) for text, value in stored["opaque"].items()}
    return TypedCells.restored(stored, values)


def _stored_dialect(csv: CsvDialect) -> dict[str, Any]:
    return {
        "names": csv.names,
        "styles": [
            {"quoted": style.quoted, "width": style.width, "lead": style.lead}
            for style in csv.styles
        ],
        "delimiter": csv.delimiter,
        "newline": csv.newline,
        "header": csv.header,
        "raw": csv.raw,
        "spellings": csv.variants,
        "gaps": csv.gaps,
    }


def _restored_dialect(stored: dict[str, Any]) -> CsvDialect:
    """Files of version 1 may lack the last two keys."""
    return CsvDialect(
        names=stored["names"],
        styles=[
            Style(quoted=style["quoted"], width=style["width"], lead=style["lead"])
            for style in stored["styles"]
        ],
        delimiter=stored["delimiter"],
        newline=stored["newline"],
        header=stored["header"],
        raw=stored["raw"],
        variants=stored.get("spellings", ()),
        gaps=stored.get("gaps", ()),
    )


def _tagged(value: Any) -> Any:
    """JSON's own scalars as they are, and all else as the name of its type with its data."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return ["dict", [_tagged(item) for item in value.items()]]
    if isinstance(value, list | tuple):
        return ["list" if isinstance(value, list) else "tuple", list(map(_tagged, value))]
    for kind, (write, _) in _TAGGED.items():
        if isinstance(value, kind):
            return [kind.__name__, write(value)]
    return str(value)


def _untagged(stored: Any) -> Any:
    if not isinstance(stored, list):
        return stored
    name, data = stored
    if container := {"dict": dict, "list": list, "tuple": tuple}.get(name):
        return container(map(_untagged, data))
    return next(read(data) for kind, (_, read) in _TAGGED.items() if kind.__name__ == name)
