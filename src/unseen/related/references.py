"""Text that has a parent's key within it, as the id 10248-11 has an order's and a product's.

Such a cell is not drawn. A new row takes its template's, with the new keys in place of the old.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from unseen.expressions.arrays import Array
from unseen.messages import listed_plainly
from unseen.related.joins import Profile
from unseen.related.tables import Cells, Outline
from unseen.text_table import OPAQUE

_FEWEST_PARENTS = 5
_TOKEN = re.compile(r"\d+|[^\W\d_]+|.", re.DOTALL)
_A_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?")

Span = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Reference:
    column: str
    parts: list[str]
    """The link columns that it contains."""
    formats: Array
    """For each real row, its cell as a format string that takes the `parts`."""
    held: list[str]
    """The other columns that it contains. They must keep their template's cells."""

    def cells(self, new: Cells, templates: Array) -> Array:
        keys = (new[name] for name in self.parts)
        return np.array(list(map(str.format, self.formats[templates], *keys)), object)

    def broken(self, cells: Cells) -> Array:
        rows = zip(cells[self.column], *(cells[name] for name in self.parts), strict=True)
        return np.array(
            [
                _is_filled(cell) and not all(_spans(cell, key) for key in keys)
                for cell, *keys in rows
            ],
            bool,
        )

    def __str__(self) -> str:
        return f"{self.column} contains {listed_plainly(self.parts + self.held)}"


def references_of(
    outline: Outline, profiles: Mapping[str, Profile], fixed: Collection[str]
) -> Iterator[Reference]:
    """The keys of `fixed` tables do not change, so a cell that has only those can be drawn."""
    linking = {name for link in outline.links for name in link.columns}
    growing = (link for link in outline.links if link.parent not in {*fixed, outline.name})
    changing = {name for link in growing for name in link.columns}
    for name, profile in profiles.items() if changing else ():
        rows = np.flatnonzero(list(map(_is_filled, profile.cells)))
        if name in linking or all(map(_A_NUMBER.fullmatch, profile.cells[rows])):
            continue
        found = {
            other: spans
            for other, theirs in profiles.items()
            if (spans := _located(profile.cells[rows], theirs.cells[rows])) and theirs.distinct > 1
        }
        parts = [other for other in found if other in changing]
        is_evident = any(len({*profiles[one].cells[rows]}) >= _FEWEST_PARENTS for one in parts)
        if is_evident and not profile.is_date:
            keys = [(profiles[one].cells[rows], found[one]) for one in parts]
            formats = np.array(list(map(_escaped, profile.cells)), object)
            formats[rows] = _formats(profile.cells[rows], keys)
            yield Reference(name, parts, formats, [one for one in found if one not in linking])


def _located(cells: Array, keys: Array) -> list[Span]:
    """Where each cell has its key, if that is the same place in all of them. Else nothing."""
    found: list[dict[int, Span]] = []
    places: set[int] = set()
    for cell, key in zip(cells, keys, strict=True):
        found.append(_spans(cell, key))
        if not (places := places & found[-1].keys() if places else {*found[-1]}):
            return []
    return [spans[max(places)] for spans in found]


def _spans(cell: str, key: str) -> dict[int, Span]:
    """By place, which counts tokens from the start and, below zero, from the end."""
    if key not in cell or key == cell:
        return {}
    tokens, size = _TOKEN.findall(cell), len(_TOKEN.findall(key))
    spans, start = {}, 0
    for at, token in enumerate(tokens):
        text = "".join(tokens[at : at + size])
        if key and text == key.rjust(len(text), "0"):
            spans[at] = spans[at + size - 1 - len(tokens)] = start, start + len(text)
        start += len(token)
    return spans


def _formats(cells: Array, parts: list[tuple[Array, list[Span]]]) -> list[str]:
    """Each part is the keys of one link column, and where each cell has its own."""
    # A key that is padded with zeros somewhere has that width everywhere.
    widths = [
        max((b - a for key, (a, b) in zip(*part, strict=True) if b - a > len(key)), default=1)
        for part in parts
    ]
    formats = []
    for row, cell in enumerate(cells):
        text, done = "", 0
        for (start, end), at in sorted((spans[row], at) for at, (_, spans) in enumerate(parts)):
            if start >= done:
                text, done = f"{text}{_escaped(cell[done:start])}{{{at}:0>{widths[at]}}}", end
        formats.append(text + _escaped(cell[done:]))
    return formats


def _is_filled(cell: str) -> bool:
    return bool(cell) and cell[0] != OPAQUE


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
