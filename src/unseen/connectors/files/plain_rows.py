"""Many CSV lines that need no parsing, split at once.

Most of the time would go to making a string for every cell. So cells are compared as bytes, and
only the distinct ones become strings.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from unseen.expressions.arrays import Array
from unseen.tables.encoders.blocks import texts_of
from unseen.tables.table import Columns, Repeating

_WORD = 8  # bytes
_LONGEST = 256  # bytes of a cell; each cell of a column takes the room of its longest
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def plain_columns(lines: Sequence[str], delimiter: str, width: int) -> Columns | None:
    """None unless each line has so many cells, and all of them are short."""
    data = np.frombuffer("\n".join([*lines, "\0" * _LONGEST]).encode(), np.uint8)
    is_last = data == ord("\n")
    ends = np.flatnonzero(is_last | (data == ord(delimiter)))
    if len(ends) != len(lines) * width or not is_last[ends[width - 1 :: width]].all():
        return None
    starts = np.r_[0, ends[:-1] + 1]
    if (lengths := ends - starts).max() > _LONGEST:
        return None
    return [_column(data, starts[at::width], lengths[at::width]) for at in range(width)]


def _column(data: Array, starts: Array, lengths: Array) -> Sequence[str]:
    size = max(-(-int(lengths.max()) // _WORD), 1) * _WORD
    cells = sliding_window_view(data, size)[starts]
    cells *= np.tri(size + 1, size, -1, np.uint8).take(lengths, axis=0)  # zeros after each end
    words, hashes = cells.view(np.uint64), np.zeros(len(cells), np.uint64)
    for word in words.T:
        hashes = hashes * _MIXER + word
    distinct, places = np.unique(hashes, return_inverse=True)
    rows = np.empty(len(distinct), np.intp)
    rows[places] = np.arange(len(places))
    # Two cells may share a hash. That is so rare that all are then taken one by one.
    if len(distinct) == len(cells) or (words.take(rows.take(places), axis=0) != words).any():
        return texts_of(cells.T)
    texts = texts_of(cells[rows].T)
    return Repeating(np.array(texts, object), places)
