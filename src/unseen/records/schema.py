"""Columns of text as records, and back. A single value is a table of one column and one layout."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from unseen.records.codes import Code
from unseen.records.copies import Copy, recipes
from unseen.records.fields import Array, Field, Kind, Records
from unseen.records.layout import NEAR_MISS, Layout, layout_for, whole_text
from unseen.records.moments import Moment
from unseen.records.numbers import Number
from unseen.records.pieces import Domains, Piece, Texts, Words
from unseen.records.splitting import Splitter, splitter_for
from unseen.text_table import OPAQUE

MAX_LAYOUTS = 40  # in a column of a table; with more, its cells are drawn as they are
MAX_SPLIT_LENGTH = 1000

_BLANK = re.compile(r"\s*|-|\\N|#?N/?A|NULL|null|None|NaN|nan|n/a|\0null|\0missing")
_RELATED_LAYOUTS = 3
_WHOLE = "*"

Faults = dict[str, Array]
"""For each way in which text can fail to be a record, the rows that do."""


@dataclass
class Column:
    name: str | None
    """None for a single value."""
    index: int
    splitter: Splitter | None
    """None where cells are taken whole."""
    layouts: dict[str, Layout]
    blanks: list[str]

    def __post_init__(self) -> None:
        name = self.name or "the value"
        self.text = Field(name, Kind.TEXT, self.index)
        self.form = Field(name, Kind.FLAG, self.index, show=self._show_form)
        """The number of its layout, or of its blank after the last layout."""
        self.whole: Field | None = None
        for layout in self.layouts.values():
            layout.name_fields(self.name)

    @property
    def pieces(self) -> list[Piece]:
        return [piece for layout in self.layouts.values() for piece in layout.pieces]

    @property
    def bases(self) -> list[Field]:
        return [self.form, *(field for piece in self.pieces for field in piece.bases)]

    @property
    def scalar(self) -> Piece | None:
        """The piece that makes up every filled cell, if there is one."""
        varying = [piece for piece in self.pieces if piece.fields]
        return varying[0] if len(varying) == len(self.layouts) == 1 else None

    def groups(self, texts: Texts) -> dict[str, tuple[list[int], list[str]]]:
        """By layout or blank, the rows that have it and their marked masks."""
        if self.splitter and not self.blanks:
            return self.splitter.groups(texts)
        groups: dict[str, tuple[list[int], list[str]]] = {OPAQUE + b: ([], []) for b in self.blanks}
        filled: list[int] = []
        for row, text in enumerate(texts):
            (groups[OPAQUE + text][0] if text in self.blanks else filled).append(row)
        if not self.splitter:
            return groups | {_WHOLE: (filled, [])}
        for key, (places, masks) in self.splitter.groups([texts[row] for row in filled]).items():
            groups[key] = [filled[place] for place in places], masks
        return groups

    def describe(self, domains: Domains) -> str:
        shown = [layout.describe(domains) for layout in self.layouts.values()]
        if len(shown) > 2:
            shown = [f"{shown[0]}; or {len(shown) - 1} other layouts"]
        return "; or ".join(shown + ["blank"] * bool(self.blanks))

    def _show_form(self, number: float) -> str:
        if number >= len(self.layouts):
            return "blank"
        return "filled" if len(self.layouts) == 1 else f"of layout {number + 1:.0f}"


def column_for(name: str, index: int, texts: Texts, tolerance: int) -> Column:
    counts = Counter(texts)
    blanks = sorted(filter(_BLANK.fullmatch, counts))
    filled = [text for text in texts if text not in blanks] if blanks else texts
    plain = all(len(t) <= MAX_SPLIT_LENGTH and t[:1] != OPAQUE for t in counts.keys() - blanks)
    splitter = splitter_for(text for text in counts if text not in blanks) if plain else None
    groups = splitter.groups(filled) if splitter else {}
    layouts = {
        key: layout_for([filled[place] for place in places], masks, tolerance, in_table=True)
        for key, (places, masks) in sorted(groups.items(), key=lambda group: -len(group[1][0]))
        if len(places) > tolerance and len(groups) <= MAX_LAYOUTS
    }
    if filled and (not layouts or any(layout.is_sentence for layout in layouts.values())):
        splitter, layouts = None, {_WHOLE: whole_text(filled, tolerance)}
    return Column(name, index, splitter, layouts, blanks)


class Schema:
    def __init__(
        self, columns: Sequence[Column], examples: Sequence[Texts], tolerance: int
    ) -> None:
        self.columns = columns
        self.near_misses: list[tuple[str, list[int], Array]] = []
        """What would hold but for a few examples, with its columns and those examples."""
        self._find_copies(examples, tolerance)
        self.fields: list[Field] = []
        for column in columns:
            own = [field for piece in column.pieces for field in piece.fields]
            lettered = not any(isinstance(piece, Number | Moment) for piece in column.pieces)
            for field in own:
                field.column = column.index
                field.related &= len(column.layouts) <= (1 if lettered else _RELATED_LAYOUTS)
            if column.name is not None and (not column.scalar or isinstance(column.scalar, Code)):
                column.whole = Field(
                    column.name,
                    Kind.CELL,
                    column.index,
                    sources=(*column.bases,),
                    compute=fingerprint,
                )
                own.append(column.whole)
            self.fields += [column.form, *own]

    @property
    def copies(self) -> list[tuple[Column, Copy]]:
        return [(c, piece) for c in self.columns for piece in c.pieces if isinstance(piece, Copy)]

    def read(self, table: Sequence[Texts]) -> tuple[Records, Faults]:
        count = len(table[0])
        records, faults = Records(count, {}), Faults()
        texts: dict[Piece, Array] = {}
        for column, cells in zip(self.columns, table, strict=True):
            records[column.text] = np.array(cells, object)
            records.update({field: np.full(count, np.nan) for field in column.bases})
            groups, subject = column.groups(cells), f"{column.name}: " * (column.name is not None)
            for number, key in enumerate([*column.layouts, *(OPAQUE + b for b in column.blanks)]):
                records[column.form][groups.get(key, ([],))[0]] = number
            faults[f"{subject}a layout that the examples have"] = np.isnan(records[column.form])
            for piece, rows, parts in _pieces_with_texts(column, cells, groups):
                if len(piece.slots) == 1 and not isinstance(piece, Number | Moment):
                    texts[piece] = np.full(count, "", object)
                    texts[piece][rows] = parts[0]
                if rows and not isinstance(piece, Copy):
                    arrays, fits = piece.read(parts)
                    for field, values in zip(piece.bases, arrays, strict=True):
                        records[field][rows] = values
                    cause = (
                        "a real date or time"
                        if isinstance(piece, Moment)
                        else "spelt as the examples are"
                    )
                    faults.setdefault(subject + cause, np.zeros(count, bool))[rows] |= ~fits
        for _, copy in self.copies:
            made = np.array(copy.made_of(texts), object)  # type: ignore[arg-type]
            faults[f"{copy.name} = {copy.describe({})}"] = (texts[copy] != "") & (
                texts[copy] != made
            )
        return records, faults

    def spell(self, records: Records, only: Sequence[Column] | None = None) -> list[list[str]]:
        """`only` may name some columns, if none has a copy."""
        columns, texts = only or self.columns, dict[Piece, list[Array]]()
        for column in columns:
            for number, layout in enumerate(column.layouts.values()):
                rows = np.flatnonzero(records[column.form] == number)
                for piece in layout.pieces:
                    if not isinstance(piece, Copy):
                        own = Records(
                            len(rows), {field: records[field][rows] for field in piece.bases}
                        )
                        texts[piece] = [
                            _spread(part, rows, records.count) for part in piece.spell(own)
                        ]
        for column, copy in self.copies if only is None else ():
            made = copy.made_of(
                {part.source: texts[part.source][0].tolist() for part in copy.parts}
            )
            texts[copy] = [np.array(made, object)]
        return [_joined(column, records, texts) for column in columns]

    def _find_copies(self, examples: Sequence[Texts], tolerance: int) -> None:
        texts: dict[Piece, Array] = {}
        for column, cells in zip(self.columns, examples, strict=True):
            for layout in column.layouts.values():
                layout.slots = []
            if any(isinstance(piece, Words | Code) for piece in column.pieces):
                for piece, rows, parts in _pieces_with_texts(column, cells, column.groups(cells)):
                    if isinstance(piece, Words | Code):
                        texts[piece] = _spread(parts[0], np.array(rows, int), len(cells))
        used: set[Piece] = set()
        for column in reversed(self.columns):
            for layout in column.layouts.values():
                for at, piece in reversed(list(enumerate(layout.pieces))):
                    if (
                        piece in texts
                        and piece not in used
                        and (copy := self._copy(piece, column, texts, tolerance))
                    ):
                        layout.pieces[at] = copy
                        used.update(part.source for part in copy.parts)
                        del texts[piece]

    def _copy(
        self, piece: Piece, column: Column, texts: Mapping[Piece, Array], tolerance: int
    ) -> Copy | None:
        rows = np.flatnonzero(texts[piece] != "")
        target = texts[piece][rows]
        if len(set(target)) < _FEWEST_COPIED:
            return None
        for start in range(0, 3 * (max(tolerance, NEAR_MISS) + 1), 3):  # some three rows are right
            few = rows[start : start + 3]
            sources = {one: given[few].tolist() for one, given in texts.items() if one is not piece}
            for parts in (
                islice(recipes(texts[piece][few].tolist(), sources), 50) if len(few) == 3 else ()
            ):
                copy = Copy(piece, parts)
                made = copy.made_of(
                    {part.source: texts[part.source][rows].tolist() for part in parts}
                )
                broken = rows[np.array(made, object) != target]
                if len(broken) <= tolerance:
                    return copy
                if len(broken) <= NEAR_MISS and len(set(target)) >= 20:
                    self.near_misses.append(
                        (f"{piece.name} = {copy.describe({})}", [column.index], broken)
                    )
                    return None
        return None


_FEWEST_COPIED = 4  # distinct texts


def fingerprint(*arrays: Array) -> Array:
    """One float for each row of the arrays."""
    mixed = np.zeros(len(arrays[0]), np.uint64)
    for values in arrays:
        mixed ^= np.nan_to_num(values + 0.0, nan=-0.5).view(np.uint64)
        for _ in range(2):
            mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(11)).astype(float)


def _pieces_with_texts(
    column: Column, cells: Texts, groups: Mapping[str, tuple[list[int], list[str]]]
) -> Iterator[tuple[Piece, list[int], list[Texts]]]:
    for key, layout in column.layouts.items():
        rows, masks = groups.get(key, ([], []))
        slots = layout.cut(
            cells if len(rows) == len(cells) else [cells[row] for row in rows], masks
        )
        for piece in layout.pieces:
            yield piece, rows, [slots[at] for at in piece.slots]


def _spread(texts: Texts, rows: Array, count: int) -> Array:
    spread = np.full(count, "", object)
    spread[rows] = texts
    return spread


def _joined(column: Column, records: Records, texts: Mapping[Piece, list[Array]]) -> list[str]:
    forms = records[column.form]
    cells = np.array([*[""] * len(column.layouts), *column.blanks], object)[forms.astype(int)]
    for number, layout in enumerate(column.layouts.values()):
        rows = np.flatnonzero(forms == number)
        parts = {
            at: part
            for piece in layout.pieces
            for at, part in zip(piece.slots, texts[piece], strict=True)
        }
        if parts:
            cells[rows] = list(
                map("".join, zip(*(parts[at][rows].tolist() for at in sorted(parts)), strict=True))
            )
    return cells.tolist()  # type: ignore[no-any-return]
