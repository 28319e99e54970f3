"""Many texts at once, as arrays.

A *block* has a column of UTF-8 bytes for each text, in which a zero stands for nothing. Texts that
have no such form are a flat array of strings, which every function here takes as well.
"""

from collections.abc import Sequence
from itertools import groupby
from string import ascii_letters, digits

import numpy as np

from unseen.expressions.arrays import Array, ascii_matrix
from unseen.tables.encoders.fields import EXACT_DIGITS

_FEWEST = 200  # texts, from which reading them as a block pays
_MASKS = bytes.maketrans((digits + ascii_letters).encode(), b"9" * 10 + b"a" * 52)


def block_of(texts: Sequence[str]) -> Array:
    if any("\0" in text or "\n" in text for text in texts):
        return np.array(texts, object)
    encoded = np.array([text.encode(errors="surrogatepass") for text in texts], bytes)
    return np.ascontiguousarray(encoded.view(np.uint8).reshape(len(texts), -1).T)


def texts_of(block: Array) -> list[str]:
    """
    >>> texts_of(in_a_row([block_of(["a", "März"]), block_of(["-", ""])]))
    ['a-', 'März']
    """
    if block.ndim == 1:
        return block.tolist()
    lines = np.full((block.shape[1], len(block) + 1), ord("\n"), np.uint8)
    lines[:, :-1] = block.T
    data = lines.tobytes() if block.all() else lines.tobytes().translate(None, b"\0")
    texts = data.decode(errors="surrogatepass").split("\n")
    texts.pop()
    return texts


def in_a_row(blocks: Sequence[Array]) -> Array:
    """Join the blocks text by text."""
    parts: list[Array] = []
    for dimensions, run in groupby(blocks, np.ndim):
        alike = list(run)
        parts += alike if dimensions == 1 else [np.vstack(alike)]
    if len(parts) == 1:
        return parts[0]
    texts = map("".join, zip(*map(texts_of, parts), strict=True))
    return np.fromiter(texts, object, parts[0].shape[-1])


def block_if_alike(texts: Sequence[str]) -> Array | None:
    """The texts as a block, if they are ASCII and have letters and digits at the same places."""
    matrix = ascii_matrix(texts, len(texts[0])) if len(texts) >= _FEWEST else None
    if matrix is None or not matrix.all():
        return None
    masks = matrix.tobytes().translate(_MASKS)
    return matrix.T if masks == masks[: len(texts[0])] * len(texts) else None


def number_in_digits(block: Array) -> Array | None:
    """Each text as a whole number. None unless all are digits, and few enough for a float."""
    values = block - np.uint8(ord("0"))  # what is no digit wraps around
    if not 0 < len(block) <= EXACT_DIGITS or (values > 9).any():
        return None
    return 10.0 ** np.arange(len(block))[::-1] @ values
