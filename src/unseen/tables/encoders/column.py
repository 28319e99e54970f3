"""One column of text as fields, and back. Each distinct cell is read only once."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from unseen.expressions.arrays import Array, distinct_cells
from unseen.expressions.tree import Expr
from unseen.tables.encoders.blocks import block_if_alike
from unseen.tables.encoders.codes import Code
from unseen.tables.encoders.copies import Copy
from unseen.tables.encoders.fields import Field, Kind, Records, Selection
from unseen.tables.encoders.layout import NEAR_MISS, Layout, layout_for, stamped, whole_text
from unseen.tables.encoders.moments import Moment
from unseen.tables.encoders.numbers import Notation, Number, bare_number_in, signed_amount_in
from unseen.tables.encoders.pieces import Domains, Piece, Strings, Words
from unseen.tables.encoders.splitting import Splitter, masks_of, splitter_for
from unseen.tables.encoders.stamps import stamp_in
from unseen.tables.table import MOST_STRAYS, OPAQUE, Declared, Repeating, TextTable

MAX_LAYOUTS = 40  # in a column of a table; with more, its cells are drawn as they are
MAX_SPLIT_LENGTH = 1000

_BLANK = re.compile(
    r"\s*|-|\\N|#?N/?A|NULL|null|None|NaN|nan|n/a|\0null|\0missing|\0NaN"
    r'|\0"-?(?i:inf|infinity|nan)"'
)
_WHOLE = "*"
_SAMPLED, _MOSTLY_DISTINCT = 1000, 0.95  # the first cells, and a share of them
_DECIMAL, _MANY_NUMBERS = re.compile(r"-?\d+(\.\d+)?", re.ASCII), 100
_FORMATTED = "is formatted as the examples are"

Faults = dict[str, Array]
"""For each way in which text can fail to be a record, the rows that do."""


@dataclass
class Parsed:
    arrays: dict[Field, Array]
    words: dict[Piece, Array] = field(default_factory=dict)
    """If asked for, the text of each piece that a copy could be, or be made of."""
    faults: Faults = field(default_factory=dict)


@dataclass(eq=False)
class Column:
    name: str | None
    """None for a single value."""
    index: int
    splitter: Splitter | None
    """None where cells are taken whole."""
    layouts: dict[str, Layout]
    blanks: list[str]
    origin: object = None
    """For a joined column, the foreign key that it comes by. The row cannot choose its cells."""
    expression: Expr | None = None
    """For a joined column, how a rule refers to it."""
    declared: Declared = field(default_factory=Declared)
    is_computed: bool = False
    """Whether a formula gives its whole text, so that no part of it is a copy or is copied."""

    def __post_init__(self) -> None:
        name = self.name or "the value"
        self.text = Field(name, Kind.TEXT, self.index)
        self.form = Field(name, Kind.FLAG, self.index, show=self._show_form)
        """The number of its layout, or of its blank after the last layout."""
        self.whole: Field | None = None
        for layout in self.layouts.values():
            layout.name_fields(self.name)
        for fraction in self.fractions:
            fraction.related = False

    @property
    def fractions(self) -> list[Field]:
        """In a table, the fractions of a second. They are noise, and are copied as they are."""
        pieces = (own.pieces for own in self.layouts.values() if self.name is not None)
        return [
            after.field
            for own in pieces
            for moment, after in pairwise(piece for piece in own if piece.fields)
            if isinstance(moment, Moment) and moment.field.kind is Kind.SECOND
            if isinstance(after, Number) and after.width and after.slots[0] == max(moment.slots) + 2
        ]

    @cached_property
    def strays(self) -> list[str]:
        """The words among its blanks. Rules take them for no value, but they are text to SQL."""
        return [text for text in self.blanks if not _BLANK.fullmatch(text)]

    @property
    def faults(self) -> set[str]:
        """The names of all the ways in which a cell can fail to be read."""
        return {*self.read([]).faults, *map(self._fault_of, self.pieces)}

    @property
    def pieces(self) -> list[Piece]:
        return [piece for layout in self.layouts.values() for piece in layout.pieces]

    @property
    def bases(self) -> list[Field]:
        return [self.form, *(base for piece in self.pieces for base in piece.bases)]

    @property
    def scalar(self) -> Piece | None:
        """The piece that makes up every filled cell, if there is one."""
        varying = [piece for piece in self.pieces if piece.fields]
        return varying[0] if len(varying) == len(self.layouts) == 1 else None

    @property
    def identifier_layouts(self) -> list[int]:
        """Those with a code or with digits of a fixed count, which may have a check digit."""
        return [
            number
            for number, layout in enumerate(self.layouts.values())
            if self.origin is None and not self.fractions
            if any(
                isinstance(piece, Code) or (isinstance(piece, Number) and piece.width)
                for piece in layout.pieces
            )
        ]

    def duplicate(self, name: str, index: int) -> "Column":
        """The same way of reading cells, for another place in a schema."""
        layouts = {key: layout.duplicate() for key, layout in self.layouts.items()}
        return replace(self, name=name, index=index, layouts=layouts, blanks=[*self.blanks])

    def take_whole(self) -> None:
        """Give each cell to its one piece as it is, whatever its punctuation."""
        [layout] = self.layouts.values()
        self.splitter, self.layouts, layout.patterns = None, {_WHOLE: layout}, [".*"]

    def groups(self, texts: Strings) -> dict[str, tuple[list[int], list[str]]]:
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

    def read(self, cells: Strings, with_words: bool = False) -> Parsed:
        distinct, places = _distinct(cells)
        parsed = self._read(distinct, with_words)
        if places is not None:
            for arrays in vars(parsed).values():
                arrays.update({name: values.take(places) for name, values in arrays.items()})
        return parsed

    def read_back(self, records: Records, cells: Strings) -> Parsed:
        """As `read` of the cells that these records gave, but often with no parsing."""
        varying = [piece for piece in self.pieces if piece.fields]
        fits = [piece.reads_back(records) for piece in varying] if self._splits_one_way else [None]
        if any(fit is None for fit in fits):
            return self.read(cells)
        misformatted = ~np.all(fits, axis=0) & (records[self.form] == 0)  # type: ignore[arg-type]
        faults = {f"{self.text.name} {_FORMATTED}": misformatted}
        return Parsed({base: records[base] for base in self.bases}, faults=faults)

    @property
    def _splits_one_way(self) -> bool:
        """Whether any texts of its pieces, joined, are split into those pieces again."""
        splitter, coded = self.splitter, any(isinstance(piece, Code) for piece in self.pieces)
        if len(self.layouts) != 1 or not splitter or (self.scalar and not coded):
            return bool(self.scalar)
        marked = splitter.style or splitter.phrases or splitter.coded
        # A code beside a colon may look like a time zone, though the pairs of a MAC address cannot.
        outline = next(iter(self.layouts))
        codes = [piece for piece in self.pieces if piece.fields]
        are_pairs = all(isinstance(code, Code) and len(code.chars) <= 2 for code in codes)
        zoned = coded and ":" in outline and not (are_pairs and {*outline} == {*"w:"})
        return not (marked or zoned or any(splitter.parted.values()))

    def format(self, records: Records) -> list[str]:
        forms = records[self.form]
        if self.layouts and not forms.any():
            return next(iter(self.layouts.values())).format(records)
        texts, places = [np.array(self.blanks, object)], forms.astype(np.intp) - len(self.layouts)
        for number, layout in enumerate(self.layouts.values()):
            if len(rows := np.flatnonzero(forms == number)):
                cells, start = layout.format(Selection(records, rows)), sum(map(len, texts))
                if isinstance(cells, Repeating) and len(cells.distinct) < len(cells):
                    places[rows] = start + cells.places
                    texts.append(cells.distinct)
                else:
                    places[rows] = start + np.arange(len(rows))
                    texts.append(np.fromiter(cells, object, len(cells)))
        return Repeating(np.concatenate(texts), places)

    def _read(self, cells: Strings, with_words: bool) -> Parsed:
        count = len(cells)
        parsed = Parsed({base: np.full(count, np.nan) for base in self.bases})
        subject, forms = self.text.name, parsed.arrays[self.form]
        faults = parsed.faults
        faults[unknown := f"{subject} has a layout that the examples have"] = np.ones(count, bool)
        # Cells that all have one shape, as most ids and dates do, are read as a block of bytes.
        block = block_if_alike(cells) if self.splitter and not (self.blanks or with_words) else None
        groups = self.groups(cells if block is None else cells[:1])
        for number, blank in enumerate(self.blanks, len(self.layouts)):
            forms[groups[OPAQUE + blank][0]] = number
        for number, (key, layout) in enumerate(self.layouts.items()):
            places, masks = groups.get(key, ([], []))
            slots: Sequence[Strings | Array]
            if block is not None and places:
                rows, slots = np.arange(count), layout.cut_block(block, masks[0])
            else:
                rows = np.array(places, int)
                slots = layout.cut(
                    cells if len(rows) == count else [cells[at] for at in places], masks
                )
            forms[rows] = number
            for piece in layout.pieces:
                parts: list[Any] = [slots[at] for at in piece.slots]
                if with_words and isinstance(piece, Words | Code | Copy):
                    parsed.words[piece] = spread(parts[0], rows, count)
                if places:
                    arrays, fits = piece.read(parts) if block is None else piece.read_blocks(parts)
                    for base, values in zip(piece.bases, arrays, strict=True):
                        parsed.arrays[base][rows] = values
                    faults.setdefault(self._fault_of(piece), np.zeros(count, bool))[rows] |= ~fits
        faults[unknown] = np.isnan(forms)
        return parsed

    def describe(self, domains: Domains) -> str:
        shown = [layout.describe(domains) for layout in self.layouts.values()]
        if self.whole and self.whole in domains and len(self.pieces) > 1 and len(shown) > 1:
            shown = [f"one of {len(domains[self.whole].values or ()):,} seen"]
        elif len(shown) > 2:
            shown = [f"{shown[0]}; or {len(shown) - 1} other layouts"]
        return "; or ".join(shown + (["blank"] if self.blanks else []))

    def _fault_of(self, piece: Piece) -> str:
        rule = f"is a real {piece.noun}" if isinstance(piece, Moment) else _FORMATTED
        return f"{self.text.name} {rule}"

    def _show_form(self, number: float) -> str:
        if number >= len(self.layouts):
            return "blank"
        return "filled" if len(self.layouts) == 1 else f"of layout {number + 1:.0f}"


def is_blank(cell: str) -> bool:
    return bool(_BLANK.fullmatch(cell))


def table_column(table: TextTable, index: int, texts: Strings, tolerance: int) -> Column:
    name = table.names[index]
    column = column_for(name, index, texts, tolerance)
    return as_declared(column, texts, table.declared.get(name, Declared()))


def as_declared(column: Column, texts: Strings, declared: Declared) -> Column:
    """With what its type or file declares of it."""
    name, index = str(column.name), column.index
    if declared.grouped:
        number = Number(0, Notation(point=",", mark="."), strict=True, digits=0)
        layout = Layout([".*"], [number])
        column = Column(name, index, None, {_WHOLE: layout}, column.blanks)
    elif declared.listed and not (isinstance(column.scalar, Number) and len(column.pieces) == 1):
        column = whole_column(name, index, texts) if column.layouts else column
    column.declared = declared
    return column


def column_for(name: str, index: int, texts: Strings, tolerance: int) -> Column:
    """Where it can, it reads a column of amounts or dates as one field, for formulas to use."""
    counts = Counter(texts)
    blanks = set(filter(_BLANK.fullmatch, counts))
    if stamp := stamp_in(ids := [text for text in counts if text not in blanks]):
        layouts = {"w": stamped(stamp, ids, tolerance)}
        return Column(name, index, Splitter(coded=True), layouts, sorted(blanks))
    strays = set() if tolerance else _strays([text for text in counts if text not in blanks])
    typos = set() if tolerance else _typos(counts, blanks | strays)
    choices = [blanks | strays] * bool(strays) + [blanks] + [blanks | strays | typos] * bool(typos)
    for absent in choices:
        filled = _filled(counts, absent, tolerance)
        if amount := bare_number_in(filled, tolerance) or signed_amount_in(filled, tolerance):
            return Column(name, index, None, {_WHOLE: Layout([".*"], [amount])}, sorted(absent))
        column = split_column(name, index, counts, tolerance, absent)
        if isinstance(column.scalar, Number | Moment):
            break
    return column


def _strays(distinct: Strings) -> set[str]:
    """The few cells that have words where all others have numbers, as "unknown" or "about 12"."""
    masks = masks_of(distinct)
    kinds = {mask: ("9" in mask, len(re.findall("a+", mask)), OPAQUE in mask) for mask in {*masks}}
    counts = Counter(map(kinds.__getitem__, masks))
    for usual, count in counts.most_common(1):
        if usual[0] and len(distinct) - count <= min(MOST_STRAYS, count / 2):
            return {
                text for text, mask in zip(distinct, masks, strict=True) if kinds[mask] != usual
            }
    return set()


def _typos(counts: Counter[str], absent: Collection[str]) -> set[str]:
    """One or two cells with a stray mark among many decimals, which would hide every formula."""
    odd = {text for text in counts if text not in absent and not _DECIMAL.fullmatch(text)}
    is_rare = sum(map(counts.__getitem__, odd)) <= NEAR_MISS and len(counts) >= _MANY_NUMBERS
    return odd if is_rare else set()


def _filled(counts: Counter[str], blanks: Collection[str], tolerance: int) -> list[str]:
    """Each distinct cell, repeated at most a few times. More would change no choice of layout."""
    distinct = [text for text in counts if text not in blanks]
    most = max(tolerance, NEAR_MISS) + 1
    return [text for turn in range(most) for text in distinct if counts[text] > turn]


def split_column(
    name: str,
    index: int,
    counts: Counter[str],
    tolerance: int,
    absent: Collection[str] = (),
    exponents: bool = True,
) -> Column:
    """A layout for each kind of punctuation. The `absent` cells count as blanks too."""
    blanks = sorted({*absent, *filter(_BLANK.fullmatch, counts)})
    distinct, filled = (
        [text for text in counts if text not in blanks],
        _filled(counts, blanks, tolerance),
    )
    plain = all(len(text) <= MAX_SPLIT_LENGTH and text[:1] != OPAQUE for text in distinct)
    splitter = splitter_for(distinct, exponents) if plain else None
    groups = splitter.groups(filled) if splitter else {}
    layouts = {
        key: layout_for([filled[place] for place in places], masks, tolerance, in_table=True)
        for key, (places, masks) in sorted(groups.items(), key=lambda group: -len(group[1][0]))
        if len(places) > tolerance and len(groups) <= MAX_LAYOUTS
    }
    if filled and (not layouts or any(layout.is_sentence for layout in layouts.values())):
        splitter, layouts = None, {_WHOLE: whole_text(filled)}
    return Column(name, index, splitter, layouts, blanks)


def whole_column(name: str, index: int, texts: Strings) -> Column:
    """One whose cells are words, however they could be split."""
    blanks = sorted(filter(_BLANK.fullmatch, set(texts)))
    layout = whole_text([text for text in texts if text not in blanks])
    return Column(name, index, None, {_WHOLE: layout}, blanks)


def _distinct(cells: Strings) -> tuple[Strings, Array | None]:
    """The distinct cells and each row's index into them, or all cells and None if few repeat."""
    if isinstance(cells, Repeating) and len(cells.distinct) <= len(cells):
        return cells.distinct.tolist(), cells.places
    # Finding the distinct cells pays only if some repeat.
    if len({*cells[:_SAMPLED]}) > _MOSTLY_DISTINCT * min(_SAMPLED, len(cells)):
        return cells, None
    return distinct_cells(cells)


def spread(texts: Strings | Array, rows: Array, count: int) -> Array:
    if len(rows) == count:
        return texts if isinstance(texts, np.ndarray) else np.fromiter(texts, object, count)
    spread = np.full(count, "", object)
    spread[rows] = texts
    return spread
