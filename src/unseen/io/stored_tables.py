"""A table's form as JSON, so that a rules file can give rows as its examples were given."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from unseen.io.cells import Cells
from unseen.io.delimited import CsvDialect, Style
from unseen.io.frames import TypedTable
from unseen.io.json_rows import DECODER, dumps
from unseen.io.row_files import TableFile
from unseen.text_table import TextTable


def stored_form(file: TableFile) -> dict[str, Any]:
    form = {"kind": file.kind, "csv": asdict(file.csv), "marked": file.marked}
    if file.typed:
        paths = [
            [key if isinstance(key, int) else str(key) for key in one] for one in file.typed.paths
        ]
        form |= {"paths": paths, "cells": list(map(stored_cells, file.typed.cells))}
    return form


def restored_file(form: dict[str, Any], rows: Sequence[Sequence[str]], source: str) -> TableFile:
    csv = CsvDialect(**form["csv"] | {"styles": [Style(**one) for one in form["csv"]["styles"]]})
    text = TextTable(csv.names, list(map(tuple, rows)), source, range(1, len(rows) + 1), "start")
    typed = None
    if "paths" in form:
        typed = TypedTable({tuple(path): [] for path in form["paths"]}, None)
        typed.text, typed.cells = text, [restored_cells(one, form["kind"]) for one in form["cells"]]
    return TableFile(form["kind"], text, csv, typed, marked=form["marked"])


def stored_cells(cells: Cells) -> dict[str, Any]:
    spelling, opaque = cells.state
    return spelling | {"opaque": {text: dumps(value) for text, value in opaque.items()}}


def restored_cells(stored: dict[str, Any], kind: str = "") -> Cells:
    decode = DECODER.decode if kind.startswith("json") else json.loads
    return Cells.restored(stored, {text: decode(value) for text, value in stored["opaque"].items()})
