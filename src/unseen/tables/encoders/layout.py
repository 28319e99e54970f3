"""One layout of a column, as a row of pieces."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from unseen.errors import TooLarge
from unseen.expressions.arrays import Array
from unseen.tables.encoders.blocks import in_a_row, texts_of
from unseen.tables.encoders.codes import Code, code_in, is_code
from unseen.tables.encoders.fields import Kind, Records
from unseen.tables.encoders.grid import Grid
from unseen.tables.encoders.moment_finding import moments_in, with_dates_apart
from unseen.tables.encoders.numbers import number_in
from unseen.tables.encoders.pieces import Domains, Literal, Piece, Strings, Words
from unseen.tables.encoders.slots import Slot, cut, joined, slots_of, spans_in
from unseen.tables.encoders.stamps import Stamp

MAX_SLOTS = 400
NEAR_MISS, NEAR_MISS_SUPPORT = 2, 20  # so few examples, among so many, may be mistakes
_LONG_NUMBER = 7  # digits, from which a number in a table may be an identifier
_SENTENCE_WORDS = 5


class Layout:
    def __init__(self, patterns: Sequence[str], pieces: Sequence[Piece], tail: int = 0) -> None:
        self.patterns = list(patterns)
        """What each slot takes of a marked mask."""
        self.pieces, self.tail = sorted(pieces, key=lambda piece: piece.slots[0]), tail
        """The most characters that follow the last word whose length varies."""
        self._grid: Grid | None = None
        self.near_dates: list[tuple[str, set[str]]] = []
        """Dates that would be there but for a few examples, with those examples."""

    @property
    def is_sentence(self) -> bool:
        """Whether it is so many words that mixing them would only splice text."""
        words = sum(isinstance(piece, Words) for piece in self.pieces)
        return words >= _SENTENCE_WORDS and self.patterns.count(re.escape(" ")) >= words - 1

    def duplicate(self) -> "Layout":
        layout = Layout(self.patterns, [piece.duplicate() for piece in self.pieces], self.tail)
        layout.near_dates = self.near_dates
        return layout

    def cut(self, texts: Strings, masks: Strings) -> list[Strings]:
        return [texts] if self.patterns == [".*"] else cut(self.patterns, texts, masks)

    def cut_block(self, block: Array, mask: str) -> list[Array]:
        """As `cut`, for texts that all have this mask."""
        return [block[start:end] for start, end in spans_in(self.patterns, mask)]

    def format(self, records: Records) -> list[str]:
        """Cells that repeat share one string, which speeds up all that is done with them."""
        varying = [piece for piece in self.pieces if not isinstance(piece, Literal)]
        bases = varying[0].bases if len(varying) == 1 else []
        if len(bases) != 1 or not records.count:
            return self._formatted(records)
        if self._grid is None or self._grid.field is not bases[0]:
            self._grid = Grid(bases[0], self._formatted)
        return self._grid.cells(records[bases[0]]) or self._formatted(records)

    def _formatted(self, records: Records) -> list[str]:
        blocks = {
            slot: block
            for piece in self.pieces
            for slot, block in zip(piece.slots, piece.format(records), strict=True)
        }
        if not blocks:
            return [""] * records.count
        return texts_of(in_a_row([blocks[slot] for slot in sorted(blocks)]))

    def name_fields(self, column: str | None) -> None:
        """Name the fields after the column, or for a single value after what each piece is."""
        varying = [piece for piece in self.pieces if piece.fields]
        totals, counts = Counter(piece.noun for piece in varying), Counter[str]()
        for piece in varying:
            counts[piece.noun] += 1
            name = (
                f"{piece.noun} {counts[piece.noun]}"
                if totals[piece.noun] > 1
                else f"the {piece.noun}"
            )
            if column is not None:
                name = column if len(varying) == 1 else f"{name} of {column}"
            piece.name = name
            for index, field in enumerate(piece.fields):
                if field.kind is Kind.CHAR:
                    field.name = f"character {index} of {name}"
                elif isinstance(piece, Code):
                    field.name = f"the {'form' if field.is_view else 'length'} of {name}"
                else:
                    field.name = field.name.replace("()", f"({name})") or name

    def describe(self, domains: Domains) -> str:
        within = {at for piece in self.pieces for at in range(piece.slots[0], piece.slots[-1])}
        shown = [p for p in self.pieces if not isinstance(p, Literal) or p.slots[0] not in within]
        parts = []
        for constant, run in groupby(shown, lambda piece: isinstance(piece, Literal)):
            texts = [piece.describe(domains) for piece in run]
            parts += [f"`{''.join(text[1:-1] for text in texts)}`"] if constant else texts
        return ", ".join(parts) or "the empty text"

    def pattern(self, domains: Domains) -> str:
        by_slot = {
            slot: pattern
            for piece in self.pieces
            for slot, pattern in zip(piece.slots, piece.patterns(domains), strict=True)
        }
        return "".join(by_slot[slot] for slot in sorted(by_slot))


def whole_text(texts: Strings) -> Layout:
    """For cells that have no format, and so can only be drawn as they are."""
    return Layout([".*"], [Words(0, set(texts))])


def stamped(stamp: Stamp, texts: Strings, tolerance: int) -> Layout:
    """For ids that are split as one code. What follows the time is a code too."""
    whole, start = Slot("", "w", texts, tolerance), len(stamp.form)
    runs = re.finditer("-|[^-]+", texts[0][start:])
    slots = [whole.part(start + run.start(), start + run.end(), "w") for run in runs]
    pieces = (
        code_in(at, slot) if slot.constant is None else Literal(at, slot.constant)
        for at, slot in enumerate(slots, 1)
    )
    patterns = [slot.pattern for slot in [whole.part(0, start, "w"), *slots]]
    return Layout(patterns, [stamp, *pieces], len(texts[0]))


def layout_for(texts: Strings, masks: Strings, tolerance: int, in_table: bool) -> Layout:
    slots = slots_of(texts, masks, tolerance)
    if len(slots) > MAX_SLOTS:
        raise TooLarge(f"a value splits into {len(slots):,} parts, and the limit is {MAX_SLOTS}")
    slots = with_dates_apart(slots)
    dated = {place for moment in moments_in(slots, tolerance) for place in moment.slots}
    near = list(_near_dates(slots, dated)) if tolerance < NEAR_MISS else []
    if len(merged := list(_with_numbers_joined(slots, dated))) < len(slots):
        slots = merged
    pieces: list[Piece] = [*moments_in(slots, tolerance)] if dated else []
    dated = {place for piece in pieces for place in piece.slots}
    alone = sum(slot.constant is None for slot in slots) == 1 and not in_table
    for index, slot in enumerate(slots):
        if index not in dated:
            pieces.append(_piece(index, slot, alone, in_table, whole=len(slots) == 1))
    words = (piece.slots[0] for piece in pieces if isinstance(piece, Words))
    last_uneven = max((at for at in words if not slots[at].width), default=-1)
    tail = sum(max(map(len, slot.counts)) for slot in slots[last_uneven + 1 :])
    layout = Layout([slot.pattern for slot in slots], pieces, tail)
    layout.near_dates = [(date, {texts[at] for at in places}) for date, places in near]
    return layout


def _piece(index: int, slot: Slot, alone: bool, in_table: bool, whole: bool) -> Piece:
    # In a table even a constant may take part in a rule, as a year does in a date.
    if slot.constant is not None and not (whole and in_table):
        return Literal(index, slot.constant)
    if slot.form == "9" and (number := number_in(index, slot)):
        identifier = not (in_table and whole) or number.notation.width or slot.width >= _LONG_NUMBER
        if slot.width > 1 and identifier and all(map(str.isdigit, slot.counts)):
            number.add_digit_views(slot.width)
        return number
    return code_in(index, slot) if is_code(slot, alone) else Words(index, slot.counts)


def _with_numbers_joined(slots: Sequence[Slot], dated: set[int]) -> Iterator[Slot]:
    """Digits around a point or a comma are one number, where every example writes one."""
    sketch = "".join("x" if at in dated else slot.form for at, slot in enumerate(slots))
    number = re.compile(r"(?<!x[.,])(?<!9\.)(?:(?<![a9wx])-)?9(?:[.,]9)*")
    start = 0
    while start < len(slots):
        slot, stop = slots[start], start + 1
        if (match := number.match(sketch, start)) and match.end() > stop:
            commas = (at for at in range(start + 2, match.end()) if sketch[at] == ",")
            for end in [match.end(), *commas][:2]:
                # Within a longer value, 007.42 is two groups of digits.
                found = number_in(0, whole := joined(slots[start:end], "9"))
                if found and (not found.notation.width or end - start == len(slots)):
                    slot, stop = whole, end
                    break
        yield slot
        start = stop


def _near_dates(slots: Sequence[Slot], dated: set[int]) -> Iterator[tuple[str, Array]]:
    if not slots or len(slots[0].texts) < NEAR_MISS_SUPPORT:
        return
    for moment in moments_in(slots, NEAR_MISS):
        if not dated.issuperset(moment.slots) and len(moment.reading.roles) > 2:
            _, real = moment.read([slots[place].texts for place in moment.slots])
            yield f"a real {moment.noun} {moment.notation(moment.reading)}", np.flatnonzero(~real)
