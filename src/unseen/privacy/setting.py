"""A condition such as `password = 'known'`, which gives a replaced column one value.

That value need not have the column's format, so the examples get it before they are learnt.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from unseen.expressions.parsing import parse
from unseen.expressions.tree import Call, Column, Constant, operands
from unseen.expressions.values import Unsupported
from unseen.tables.dataset import Dataset
from unseen.tables.table import ByColumn


def with_settings(
    data: Dataset, where: Collection[str], replaced: Collection[str]
) -> tuple[Dataset, list[str]]:
    """Also names the columns that were set. In a database, those begin with their table."""
    tables, names, found = dict(data.tables), {name.casefold(): name for name in replaced}, []
    for text in where:
        table, _, condition = text.partition(":") if data.schemas else ("", "", text)
        table = next((own for own in tables if own.casefold() == table.strip().casefold()), "")
        for column, value in _settings(condition):
            if named := names.get(f"{table}.{column}".casefold().removeprefix(".")):
                found.append(named)
                own = tables[table]
                columns: list[Any] = [
                    np.full(len(cells), value, object)
                    if name.casefold() == column.casefold()
                    else cells
                    for name, cells in zip(own.names, own.columns, strict=True)
                ]
                rows = ByColumn(columns) if data.schemas else list(zip(*columns, strict=True))
                tables[table] = replace(own, rows=rows)
    return replace(data, tables=tables), found


def _settings(condition: str) -> Iterator[tuple[str, str]]:
    with suppress(Unsupported):
        for part in operands(parse(condition), "and"):
            match part:
                case Call("=", (Column(name), Constant(str(value)))):
                    yield str(name), value
