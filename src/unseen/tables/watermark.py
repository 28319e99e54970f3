"""The watermark: a fixed, public hash marks one row in eight, and all our output is marked.

A row's *fingerprint* is a sum over its cells, and a group's a sum over its rows, so no order
matters. Nor does what programs change when they save a cell again: case, zeros, the marks within a
number, the order of a date's parts, and how a blank or a truth value is written.

Output of every release must stay marked, so nothing here may change.
"""

import re
from collections.abc import Iterable, Sequence
from math import log
from typing import Any
from zlib import crc32

import numpy as np

from unseen.expressions.arrays import Array, distinct_cells
from unseen.tables.table import Repeating

ONE_IN = 8

_END = "\x1e"  # of a cell
_IGNORED = b"0z.,'\"$%+()\0"  # a Z may end a time
_PARTING = b"t-/:_\t\r\n"  # a T may begin one
_AS_SPACES = bytes.maketrans(_PARTING, b" " * len(_PARTING))
_DIGITS_AS_9 = bytes.maketrans(b"012345678", b"9" * 9)
_LOOKED_AT = 512  # cells, to see whether a column repeats itself
# Each has what a text must hold for it to apply, a pattern, and what takes its place.
_RESPELLINGS: list[tuple[list[bytes], re.Pattern[bytes], Any]] = [
    (
        [b"\x1en", b"\x1e<", b"\x1e\\", b"\x1e\0", b"\x1ef"],
        re.compile(
            rb"\x1e(?:null|none|na[nt]?|n/a|<na>|\\n|\0(?:null|missing|nan)|f|false)(?=\x1e)"
        ),
        b"\x1e",
    ),
    ([b"\x1et"], re.compile(rb"\x1e(?:t|true)(?=\x1e)"), b"\x1e1"),
    # Programs differ in the last digits of a float, and in when they write an exponent.
    (
        [b".999999999", b"9e"],
        re.compile(rb"\x1e-?(\d*\.\d{9,}(?:e[-+]?\d+)?|\d(?:\.\d+)?e[-+]?\d+)(?=\x1e)"),
        lambda found: (b"\x1e%.9e" % float(found[1])).partition(b"e")[0],
    ),
    ([b".9.", b".99."], re.compile(rb"\.(\d\d?)\."), rb"-\1-"),  # a date with points
]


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
    return _mixed(prints + np.uint64(1)) % np.uint64(ONE_IN) == 0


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
    if isinstance(cells, Repeating) and len(cells.distinct) < len(cells):
        return _of_each(cells.distinct)[cells.places]
    if len({*cells[:_LOOKED_AT]}) < 0.95 * _LOOKED_AT < len(cells):
        distinct, places = distinct_cells(cells)
        return _of_each(distinct)[places]
    return _of_each(cells)


def _of_each(cells: Sequence[str]) -> Array:
    """All are handled as one text, which is many times as fast as one by one."""
    if not len(cells):
        return np.zeros(0, np.uint64)
    if (text := _END.join(cells)).count(_END) >= len(cells):
        text = _END.join(cell.replace(_END, " ") for cell in cells)
    data = f"{_END}{text.lower()}{_END}".encode(errors="surrogatepass")
    shape = data.translate(_DIGITS_AS_9)
    for signs, pattern, replacement in _RESPELLINGS:
        if any(sign in shape for sign in signs):
            data = pattern.sub(replacement, data)
    data = data.translate(_AS_SPACES, _IGNORED)[:-1]
    words = data.replace(_END.encode(), b" ").split(b" ")[1:]
    hashes = _mixed(np.fromiter(map(crc32, words), np.uint64, len(words)))
    codes = np.frombuffer(data, np.uint8)
    before_words = codes[(codes == ord(" ")) | (codes == ord(_END))]
    return _mixed(np.add.reduceat(hashes, np.flatnonzero(before_words == ord(_END))))


def _mixed(numbers: Array) -> Array:
    """The last step of SplitMix64. It keeps 0, so an empty word or cell adds nothing."""
    numbers = (numbers ^ numbers >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ numbers >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return numbers ^ numbers >> np.uint64(31)
