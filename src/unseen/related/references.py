"""Text that has a parent's key within it, as the id 10248-11 has an order's and a product's.

Such a cell is not drawn. A new row takes its template's, with the new keys in place of the old.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from unseen.expressions.arrays import Array
from unseen.messages import listed_plainly
from unseen.related.joins import Profile
from unseen.related.tables import Cells, Outline
from unseen.text_table import OPAQUE

_FEWEST_PARENTS = 5
_TOKEN = re.compile(r"\d+|[^\W\d_]+|.", re.DOTALL)
_A_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?")
_A_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_OF_A_DATE: Mapping[str, Callable[[str], str]] = {
    "date": lambda text: text[:10].replace("-", ""),
    "year and month": lambda text: text[:7].replace("-", ""),
    "year": lambda text: text[:4],
    "short year": lambda text: text[2:4],
    "month": lambda text: text[5:7],
    "day": lambda text: text[8:10],
}

Span = tuple[int, int]


class Part(NamedTuple):
    column: str
    of_a_date: str = ""
    """A key of `_OF_A_DATE`, or nothing for the whole cell."""

    def texts(self, cells: Cells) -> Array:
        own = cells[self.column]
        return np.array([*map(_OF_A_DATE[self.of_a_date], own)], object) if self.of_a_date else own

    def __str__(self) -> str:
        return f"the {self.of_a_date} of {self.column}" if self.of_a_date else self.column


@dataclass(frozen=True, eq=False)
class Reference:
    column: str
    parts: list[Part]
    """The keys that it contains, and whatever else of its row."""
    formats: Array
    """For each real row, its cell as a format string that takes the `parts`."""

    def cells(self, new: Cells, templates: Array) -> Array:
        texts = (part.texts(new) for part in self.parts)
        return np.array(list(map(str.format, self.formats[templates], *texts)), object)

    def broken(self, cells: Cells) -> Array:
        rows = zip(cells[self.column], *(part.texts(cells) for part in self.parts), strict=True)
        return np.array(
            [_is_filled(cell) and not all(_spans(cell, one) for one in own) for cell, *own in rows],
            bool,
        )

    def __str__(self) -> str:
        return f"{self.column} contains {listed_plainly(list(map(str, self.parts)))}"


def references_of(
    outline: Outline, profiles: Mapping[str, Profile], fixed: Collection[str]
) -> Iterator[Reference]:
    """The keys of `fixed` tables do not change, so a cell that has only those can be drawn."""
    linking = [name for link in outline.links for name in link.columns]
    growing = (link for link in outline.links if link.parent not in {*fixed, outline.name})
    changing = {name for link in growing for name in link.columns}
    cells = {name: profile.cells for name, profile in profiles.items()}
    for name in (name for name in cells if changing and name not in linking):
        if not any(_contains(profiles[name], cells[key]) for key in changing):
            continue
        rows = np.flatnonzero(list(map(_is_filled, cells[name])))
        filled = {other: own[rows] for other, own in cells.items()}
        texts = {part: part.texts(filled) for part in _parts(cells, linking)}
        spans = {
            part: _located(filled[name], own) for part, own in texts.items() if len({*own}) > 1
        }
        parts = [part for part in spans if spans[part]]
        formats = np.array(list(map(_escaped, cells[name])), object)
        formats[rows] = _formats(filled[name], [(texts[part], spans[part]) for part in parts])
        yield Reference(name, parts, formats)


def _contains(profile: Profile, keys: Array) -> bool:
    """Whether it is text that has these keys at one place, for so many that it is no chance."""
    pairs = zip(profile.cells, keys, strict=True)
    if not all(key in cell for cell, key in pairs if _is_filled(cell)):
        return False
    rows = np.flatnonzero(list(map(_is_filled, profile.cells)))
    is_text = not profile.is_date and not all(map(_A_NUMBER.fullmatch, profile.cells[rows]))
    is_evident = len({*keys[rows]}) >= _FEWEST_PARENTS
    return is_text and is_evident and bool(_located(profile.cells[rows], keys[rows]))


def _parts(cells: Cells, linking: Sequence[str]) -> Iterator[Part]:
    """A column that is ever blank is left out, since a new row might have nothing to put there."""
    yield from map(Part, dict.fromkeys(linking))
    for name, own in cells.items():
        if name not in linking and all(map(_is_filled, own)):
            yield Part(name)
            yield from (Part(name, way) for way in _OF_A_DATE if all(map(_A_DATE.match, own)))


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
    """Each part has its text in each row, and where the cell has that."""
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
