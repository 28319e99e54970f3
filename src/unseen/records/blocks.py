"""Many texts at once, as arrays.

A *block* has a column of UTF-8 bytes for each text, in which a zero stands for nothing. Texts that
have no such form are a flat array of strings, which every function here takes as well.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from unseen.expressions.arrays import Array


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
    lines = np.vstack([block, np.full(block.shape[1], ord("\n"), np.uint8)]).T.tobytes()
    return lines.translate(None, b"\0").decode(errors="surrogatepass").split("\n")[:-1]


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
