"""Rows of keys and values in which one key's value is a cell of the parent."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from unseen.model.related.database import Repeat
from unseen.model.related.table import RelatedTable

_FEWEST = 8  # different values that must agree


def repeats_in(table: RelatedTable) -> Iterator[Repeat]:
    profiles = [table.profiles[name] for name in table.own]
    labels = [own for own in profiles if own.is_category and not own.quantity]
    texts = [own for own in profiles if own.distinct >= _FEWEST and not own.quantity]
    for key in table.foreign_keys if labels and texts else ():
        for name in table.real.profiles[key.parent]:
            theirs = (source := table.real.at((key,), name)).cells(table.real.rows)
            for text, label in product(texts, labels):
                if (same := text.cells == theirs).sum() < _FEWEST:
                    continue
                for word in np.setdiff1d(label.cells[same], label.cells[~same]):
                    if len({*theirs[label.cells == word]}) >= _FEWEST:
                        yield Repeat(text.name, source, label.name, word)
