"""Finding the text that has a parent's key, or the words of its own row, within it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.related.references import (
    IN_JSON,
    OF_A_DATE,
    Reference,
    ReferencePart,
    has_text,
    located,
    member_with,
)
from unseen.tables.dataset import TableSchema
from unseen.tables.linked import Cells
from unseen.tables.profile import Profile
from unseen.tables.table import OPAQUE

_FEWEST_PARENTS, _TESTED = 5, 200
_FEWEST_GATHERED = 5  # cells; fewer are left to a formula for text
_ROUND = 100
_WORD = re.compile(r"[^\W\d_]{2}")
_A_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?")
_A_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def references_of(
    schema: TableSchema, profiles: Mapping[str, Profile], fixed: Collection[str]
) -> Iterator[Reference]:
    """The keys of `fixed` tables do not change, so a cell that has only those can be drawn."""
    linking = [name for foreign_key in schema.foreign_keys for name in foreign_key.columns]
    growing = (
        foreign_key
        for foreign_key in schema.foreign_keys
        if foreign_key.parent not in {*fixed, schema.name}
    )
    changing = {name for foreign_key in growing for name in foreign_key.columns}
    cells = {name: profile.cells for name, profile in profiles.items()}
    for name in (name for name in cells if changing and name not in linking):
        if any(_contains(profiles[name], cells[key]) for key in changing):
            yield Reference.of(name, list(_parts(cells, linking)), cells)
        elif shifted := [own for key in sorted(changing) for own in _shifted(name, key, cells)]:
            yield Reference.of(name, shifted[:1], cells)
    # No formula can be written for a cell of a type of its own, or one that skips blank parts.
    for name, own in cells.items():
        parts = [*_repeated_in(own, cells, linking), *_members_in(own, cells, sorted(changing))]
        parts = parts or _gathered_in(own, cells, linking)
        if parts and name not in linking:
            yield Reference.of(name, parts, cells)


def _shifted(name: str, key: str, cells: Cells) -> Iterator[ReferencePart]:
    """As an order's number is 100000 more than the id of its basket."""
    own, keys = cells[name], cells[key]
    if all(map(str.isdecimal, [*own[:_TESTED], *keys[:_TESTED]])) and int(own[0]) > int(keys[0]):
        shift = int(own[0]) - int(keys[0])
        is_round = shift % _ROUND == 0 and len({*keys}) >= _FEWEST_PARENTS
        pairs = zip(own, keys, strict=True)
        if is_round and all(b.isdecimal() and a == str(int(b) + shift) for a, b in pairs):
            yield ReferencePart(key, f"+{shift}")


def _repeated_in(texts: Array, cells: Cells, linking: Sequence[str]) -> Iterator[ReferencePart]:
    """The row's words that such a cell has in nearly every row."""
    rows = [row for row, text in enumerate(texts[:_TESTED]) if text.startswith(f"{OPAQUE}[")]
    for name, own in cells.items() if len(rows) >= _FEWEST_PARENTS else ():
        is_varied = len({*own[rows]}) >= _FEWEST_PARENTS and all(map(_WORD.search, own[rows]))
        if name in linking or not is_varied or not all(map(has_text, own)):
            continue
        for way, written in IN_JSON.items():
            if sum(written(own[row]) in texts[row] for row in rows) >= 0.9 * len(rows):
                yield ReferencePart(name, way)
                break


def _members_in(texts: Array, cells: Cells, keys: Sequence[str]) -> Iterator[ReferencePart]:
    """Where JSON has too many members to be taken apart, those that repeat a foreign key."""
    rows = [row for row, text in enumerate(texts[:_TESTED]) if text.startswith(f"{OPAQUE}[")]
    for key in keys if len(rows) >= _FEWEST_PARENTS else ():
        found = (re.findall(member_with(r"\w+", cells[key][row]), texts[row]) for row in rows)
        names = Counter(name for own in found for name in {name for _, name in own})
        for name, count in names.items() if len({*cells[key][rows]}) >= _FEWEST_PARENTS else ():
            if count >= 0.9 * len(rows):
                yield ReferencePart(key, f":{name}")


def _gathered_in(texts: Array, cells: Cells, linking: Sequence[str]) -> list[ReferencePart]:
    """The cells that a text gathers, as one for searching has those of an address."""
    rows = [row for row, text in enumerate(texts[:_TESTED]) if has_text(text)]
    parts = []
    for name, own in cells.items() if len(rows) >= _FEWEST_PARENTS else ():
        filled = [row for row in rows if has_text(own[row])]
        is_within = all(own[row] in texts[row] and own[row] != texts[row] for row in filled)
        if is_within and name not in linking and len({*own[filled]}) > 1:
            parts += [name] * any(map(_WORD.search, own[filled]))
    has_blanks = any(not has_text(cells[name][row]) for name in parts for row in rows)
    is_gathered = len(parts) >= _FEWEST_GATHERED - has_blanks
    return [ReferencePart(name, "plainly") for name in parts if is_gathered]


def _contains(profile: Profile, keys: Array) -> bool:
    """Whether it is text that has these keys at one place, for so many that it is no chance."""
    pairs = zip(profile.cells, keys, strict=True)
    if not all(key in cell for cell, key in pairs if has_text(cell)):
        return False
    rows = np.flatnonzero(list(map(has_text, profile.cells)))
    is_text = not profile.is_date and not all(map(_A_NUMBER.fullmatch, profile.cells[rows]))
    is_evident = len({*keys[rows]}) >= _FEWEST_PARENTS
    return is_text and is_evident and bool(located(profile.cells[rows], keys[rows]))


def _parts(cells: Cells, linking: Sequence[str]) -> Iterator[ReferencePart]:
    """A column that is ever blank is left out, since a new row might have nothing to put there."""
    yield from map(ReferencePart, dict.fromkeys(linking))
    for name, own in cells.items():
        if name not in linking and all(map(has_text, own)):
            yield ReferencePart(name)
            yield from (
                ReferencePart(name, way) for way in OF_A_DATE if all(map(_A_DATE.match, own))
            )
