"""The watermark: a fixed, public hash marks one row in eight, and all our output is marked.

A row's *fingerprint* is a sum over its cells, and a group's a sum over its rows, so no order
matters. Nor does what programs change when they save a cell again: case, zeros, the marks within a
number, the order of a date's parts, and how a blank or a truth value is written.

Output of every release must stay marked, so nothing here may change.
"""

import re
from collections.abc import Iterable, Sequence
from math import log
from zlib import crc32

import numpy as np

from unseen.expressions.arrays import Array
from unseen.tables.table import Repeating

ONE_IN = 8

_END = "\x1e"  # of a cell
_IGNORED = b"0z.,'\"$%+()\0"  # a Z may end a time
_PARTING = b"t-/:_\t\r\n"  # a T may begin one
_AS_SPACES = bytes.maketrans(_PARTING, b" " * len(_PARTING))
_DOTTED_DATE = re.compile(r"\.(\d\d?)\.")
_FLOAT = re.compile(rf"{_END}-?(\d*\.\d{{9,}}(?:e[-+]?\d+)?|\d(?:\.\d+)?e[-+]?\d+)(?={_END})")
_NOTHING = re.compile(
    rf"{_END}(?:null|none|na[nt]?|n/a|<na>|\\n|\0(?:null|missing|nan)|f|false)(?={_END})"
)
_TRUE = re.compile(rf"{_END}(?:t|true)(?={_END})")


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
    """All are handled as one text, which is many times as fast as one by one."""
    if isinstance(cells, Repeating) and len(cells.distinct) < len(cells):
        return _of_cells(cells.distinct)[cells.places]
    if not len(cells):
        return np.zeros(0, np.uint64)
    if (text := _END.join(cells)).count(_END) >= len(cells):
        text = _END.join(cell.replace(_END, " ") for cell in cells)
    text = _TRUE.sub(f"{_END}1", _NOTHING.sub(_END, f"{_END}{text.lower()}{_END}"))
    if "." in text or "e" in text:
        # Programs differ in the last digits of a float, and in when they write an exponent.
        text = _FLOAT.sub(lambda own: _END + f"{float(own[1]):.9e}".partition("e")[0], text)
        text = _DOTTED_DATE.sub(r"-\1-", text)
    data = text.encode(errors="surrogatepass").translate(_AS_SPACES, _IGNORED)[:-1]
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
