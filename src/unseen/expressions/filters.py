"""Conditions outside our subset of SQL. SQLite evaluates them, on the row and nothing else."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from unseen.errors import RuleError
from unseen.expressions.arrays import Array
from unseen.expressions.parsing import tokens
from unseen.messages import visible

_LONGEST_RESULT = 1 << 20  # bytes


def verdicts(
    conditions: Sequence[str], table: Mapping[str, Sequence[Any]]
) -> Iterator[tuple[str, Array]]:
    """Each condition, and which rows keep it. As in a CHECK constraint, NULL does."""
    names, columns = list(table), list(table.values())
    with closing(sqlite3.connect(":memory:")) as database:
        declared = ", ".join(
            f"{_identifier(name)} {_affinity(cells)}"
            for name, cells in zip(names, columns, strict=True)
        )
        for condition in conditions:
            try:
                # A generated column is SQLite's own guarantee of one expression on one row: it can
                # hold no subquery, and no function whose result could vary.
                database.execute("DROP TABLE IF EXISTS rows")
                database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_RESULT)
                database.execute(
                    f'CREATE TABLE rows ({declared}, "\x01" AS ({_checked(condition)}\n))'
                )
                database.executemany(
                    f"INSERT INTO rows VALUES ({', '.join('?' * len(names))})",
                    zip(*columns, strict=True),
                )
                found = database.execute('SELECT _rowid_ - 1 FROM rows WHERE NOT "\x01"')
                holds = np.ones(len(columns[0]), bool)
                holds[[row for (row,) in found]] = False
            except (sqlite3.Error, ValueError, OverflowError) as error:
                cause = visible(
                    str(error)
                    .replace("generated columns", "a rule")
                    .replace("a generated column", "a rule")
                )
                raise RuleError(condition, f"is no condition on a row: {cause}") from None
            yield condition, holds


def _checked(condition: str) -> str:
    """Its brackets must pair up, or it could end the expression and go on to something else."""
    depth = 0
    for token in tokens(condition):
        depth += {"(": 1, ")": -1}.get(token.text, 0)
        if depth < 0:
            raise ValueError("it closes a bracket that it did not open")
    return condition


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _affinity(cells: Sequence[Any]) -> str:
    """So that `zip = 1234` and `qty = '7'` compare as a user means them to."""
    return "TEXT" if any(isinstance(cell, str) for cell in cells) else "NUMERIC"
