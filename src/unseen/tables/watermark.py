"""The watermark: a fixed, public hash marks one row in eight, and all our output is marked.

A row's *fingerprint* is a sum over its cells, and a group's a sum over its rows, so no order
matters. Nor does what programs change when they save a cell again: case, zeros, the marks within a
number, the order of a date's parts, and how a blank or a truth value is written.

Output of every release must stay marked, so nothing here may change.
"""

import re
from collections.abc import Iterable, Sequence
from math import log

import numpy as np

from unseen.expressions.arrays import Array, distinct_cells
from unseen.kernels import cell_hashes, mixed
from unseen.tables.table import Repeating

ONE_IN = 8

_END = "\x1e"  # of a cell
_IGNORED = b"0z.,'\"$%+()\0"  # a Z may end a time
_PARTING = b" t-/:_\t\r\n"  # a T may begin one
_BLANK = re.compile(r"null|none|na[nt]?|n/a|<na>|\\n|\0(?:null|missing|nan)|f|false")
# Programs differ in the last digits of a float, and in when they write an exponent.
_FLOAT = re.compile(r"-?(\d*\.\d{9,}(?:e[-+]?\d+)?|\d(?:\.\d+)?e[-+]?\d+)", re.ASCII)


def fingerprints(columns: Iterable[Sequence[str]]) -> Array:
    """Of each row.

    >>> one, other = fingerprints([["7", "23.04.2024"], ["2024-04-23", "7.0"], ["", "NaN"]])
    >>> bool(one == other)
    True
    """
    return np.add.reduce([_of_cells(cells) for cells in columns])


def sums_by(owners: Array, prints: Array) -> Array:
    """The fingerprint of each group. `owners` numbers the group of each row."""
    sums = np.zeros(owners.max(initial=-1) + 1, np.uint64)
    np.add.at(sums, owners, prints)
    return sums


def are_marked(prints: Array) -> Array:
    return mixed(prints + np.uint64(1)) % np.uint64(ONE_IN) == 0


def surprise(prints: Array) -> float:
    """Chance gives so many marks with a probability of at most e to the minus this.

    That is Chernoff's bound. Equal fingerprints are marked alike, so each counts once.
    """
    marked, chance = are_marked(np.unique(prints)), 1 / ONE_IN
    if not marked.any() or (share := float(marked.mean())) <= chance:
        return 0
    unmarked = (1 - share) * log((1 - share) / (1 - chance)) if share < 1 else 0
    return len(marked) * (share * log(share / chance) + unmarked)


def _of_cells(cells: Sequence[str]) -> Array:
    if isinstance(cells, Repeating) and cells.memo is not None:
        if "hashes" not in cells.memo:
            cells.memo["hashes"] = _of_each(cells.distinct)
        return cells.memo["hashes"].take(cells.places)
    if isinstance(cells, Repeating) and len(cells.distinct) < len(cells):
        return _of_each(cells.distinct)[cells.places]
    return _of_each(cells)


def _of_each(cells: Sequence[str]) -> Array:
    hashes, doubtful = _hashed(cells)
    if len(places := np.flatnonzero(doubtful)):
        distinct, which = distinct_cells([cells[at] for at in places.tolist()])
        hashes[places] = _hashed([_respelt(cell.lower()) for cell in distinct])[0][which]
    return hashes


def _hashed(cells: Sequence[str]) -> tuple[Array, Array]:
    """All are handled as one text, which is many times as fast as one by one."""
    if (text := _END.join([*cells, ""])).count(_END) > len(cells):
        text = "".join(cell.replace(_END, " ") + _END for cell in cells)
    data = text.lower().encode(errors="surrogatepass")
    return cell_hashes(data, _END.encode(), _PARTING, _IGNORED)


def _respelt(cell: str) -> str:
    if number := _FLOAT.fullmatch(cell):
        return f"{float(number[1]):.9e}".partition("e")[0]
    return "" if _BLANK.fullmatch(cell) else "1" if cell in ("t", "true") else cell
