"""A row as SQL sees it: numbers are numbers, dates are ISO text, and blanks are NULL."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from unseen.expressions.arithmetic import finest
from unseen.expressions.arrays import Array, indices, keep_nulls, mod, or_zero, present
from unseen.expressions.functions import FUNCTIONS
from unseen.expressions.gregorian import DAY
from unseen.expressions.tree import Expr
from unseen.expressions.values import Numbers, Texts, Value
from unseen.tables.encoders.blocks import texts_of
from unseen.tables.encoders.column import Column
from unseen.tables.encoders.encoder import Encoder
from unseen.tables.encoders.fields import EXACT_DIGITS, Field, Kind, Records
from unseen.tables.encoders.moments import Moment
from unseen.tables.encoders.numbers import Number
from unseen.tables.encoders.pieces import Literal, Piece, Words
from unseen.tables.table import OPAQUE

SINGLE_VALUE = "value"
# What may stand beside an amount: signs of currency, or a short unit that a space sets off.
_BESIDE_AN_AMOUNT = re.compile(r"(?:[A-Z]{1,2}\$|[^\w]|[^\W\d]{1,3} )*#(?:[^\w]| [^\W\d]{1,3})*")


class Cell:
    """A column, or one piece of a column, by a name that an expression can use."""

    def __init__(self, name: str, column: Column, piece: Piece | None = None) -> None:
        self.name, self.column, self.piece = name, column, piece
        own = piece or column.scalar
        self.number = own if isinstance(own, Number) and (piece or _is_bare(column, own)) else None
        """The piece, if the cell is a number to SQL."""
        self.moment = own if isinstance(own, Moment) and (piece or _is_all(column, own)) else None
        self.words = own if isinstance(own, Words) and (piece or len(column.pieces) == 1) else None

    @cached_property
    def view(self) -> Field:
        """Its text. That of a copy is made of other pieces, which may be in other columns."""
        pieces = [self.piece] if self.piece else self.column.pieces
        copied = (part.source for piece in pieces for part in getattr(piece, "parts", ()))
        bases = [self.column.form, *(base for other in [*pieces, *copied] for base in other.bases)]
        sources = tuple(dict.fromkeys(bases))

        def formatted(*arrays: Array) -> Array:
            return self._formatted(Records(len(arrays[0]), dict(zip(sources, arrays, strict=True))))

        return Field(self.name, Kind.TEXT, self.column.index, sources=sources, compute=formatted)

    @cached_property
    def amounts(self) -> list[tuple[Field, int]]:
        """If it means a number in arithmetic, the field and the sign of each layout."""
        if self.number or self.piece:
            return [(self.number.field, 1)] if self.number else []
        found = []
        for layout in self.column.layouts.values():
            numbers = [piece for piece in layout.pieces if not isinstance(piece, Literal)]
            outline = "".join(getattr(piece, "text", "#") for piece in layout.pieces)
            if len(numbers) != 1 or not isinstance(numbers[0], Number):
                return []
            if not _BESIDE_AN_AMOUNT.fullmatch(outline):
                return []
            found.append((numbers[0].field, -1 if {*outline} & {*"-(\u2212"} else 1))
        return found

    @property
    def is_date(self) -> bool:
        """Whether its text is a whole ISO date, perhaps with a time."""
        reading = self.moment and self.moment.reading
        return bool(reading and reading.kind is not Kind.MONTH and {*reading.roles} & {*"YyG"})

    def value(self, records: Records) -> Value:
        if self.number:
            number = self.number.field.value(records).as_numbers()
            number.is_column = True
            if self.number.field.digits > EXACT_DIGITS:
                number.formatter = lambda: self._texts(records)
            return number
        if self.moment:
            field, values = self.moment.field, records[self.moment.field]
            seconds = values * (DAY if field.kind is Kind.DAY else 1) if self.is_date else None
            return Texts(lambda: _shown(field, values, self.is_date), True, None, seconds)
        return Texts(lambda: self._texts(records), True, self._amounts(records))

    def outputs(self, fills_blanks: bool) -> list[Field]:
        """The fields that `assigned` sets. There are none where a formula could not be written."""
        if self.amounts:
            fields = [field for field, _ in self.amounts]
        elif self.moment:
            fields = [self.moment.field] if self.is_date or not self.moment.reading.dated else []
        elif self.piece:
            return self.words.bases if self.words else []
        else:
            return self.column.bases
        return [*fields, self.column.form] if fills_blanks and fields else fields

    def assigned(self, value: Value, records: Records, fills_blanks: bool) -> dict[Field, Array]:
        """Its base fields with this value. A row that could not hold it stays as it is."""
        column, absent = self.column, np.broadcast_to(value.is_null, records.count)
        if self.amounts:
            numbers = value.as_numbers()
            new = {field: sign * field.nearest(numbers) + 0.0 for field, sign in self.amounts}
        elif self.moment:
            new = {self.moment.field: self._as_moment(value)}
        else:
            return self._read(
                np.broadcast_to(value.as_texts().values, records.count), records, fills_blanks
            )
        form = records[column.form]
        if fills_blanks:
            blank = form >= len(column.layouts)
            form = np.where(absent == blank, form, absent * len(column.layouts))
        for layout, (field, values) in enumerate(new.items()):
            inside = form == layout if fills_blanks else present(records[field])
            new[field] = np.where(inside, np.where(present(values), values, records[field]), np.nan)
        return new | {column.form: form} if fills_blanks else new

    def _as_moment(self, value: Value) -> Array:
        assert self.moment
        seconds = FUNCTIONS["unixepoch"].apply(value).as_numbers().values
        if not self.moment.reading.dated:
            return mod(seconds, DAY)
        return np.floor(seconds / DAY) if self.moment.field.kind is Kind.DAY else seconds

    def _read(self, texts: Array, records: Records, fills_blanks: bool) -> dict[Field, Array]:
        """Words that are new join the vocabulary."""
        column, absent = self.column, np.equal(texts, None)  # type: ignore[call-overload]
        if self.words and self.piece:
            field = self.words.fields[0]
            usable, numbers = ~absent & present(records[field]), records[field].copy()
            numbers[usable] = self.words.numbers_of(texts[usable].tolist())
            return {field: numbers}
        parsed = column.read(
            np.where(absent, [*column.blanks, ""][0], texts).tolist(), with_words=True
        )
        usable = ~np.logical_or.reduce(list(parsed.faults.values()))
        if not fills_blanks:
            usable &= ~absent & (records[column.form] < len(column.layouts))
        for piece in (piece for piece in parsed.words if isinstance(piece, Words)):
            unknown = usable & (parsed.arrays[piece.fields[0]] < 0)
            new = piece.numbers_of(parsed.words[piece][unknown].tolist())
            parsed.arrays[piece.fields[0]][unknown] = new
        return {base: np.where(usable, own, records[base]) for base, own in parsed.arrays.items()}

    def _texts(self, records: Records) -> Array:
        column = self.column
        # A cell that was read has its own text, with any check digit as it was mended.
        texts = records[column.text if not self.piece and column.text in records else self.view]
        if self.piece:
            return np.where(texts == "", None, texts)  # type: ignore[call-overload]
        if OPAQUE in "".join(texts):
            texts = np.array([text.removeprefix(OPAQUE) for text in texts], object)
        is_null = [False] * len(column.layouts) + [
            blank not in column.strays for blank in column.blanks
        ]
        forms = records[column.form]
        return np.where(np.take(is_null, indices(forms)) & present(forms), None, texts)  # type: ignore[call-overload]

    def _formatted(self, records: Records) -> Array:
        if not self.piece:
            return np.fromiter(self.column.format(records), object, records.count)
        layouts = list(self.column.layouts.values())
        own = next(at for at, layout in enumerate(layouts) if self.piece in layout.pieces)
        texts = np.array(texts_of(self.piece.format(records)[0]), object)
        return np.where(records[self.column.form] == own, texts, "")

    def _amounts(self, records: Records) -> Numbers | None:
        if self.amounts:
            parts = [field.value(records).as_numbers() for field, _ in self.amounts]
            total = sum(sign * or_zero(records[field]) for field, sign in self.amounts)
            filled = np.any([present(part.values) for part in parts], axis=0)
            places = finest(*parts)
            return Numbers(np.where(filled, total, np.nan), places == 0, places)
        if self.words and len(self.words.vocabulary) <= 2:
            words = [word.lower() for word in self.words.vocabulary]
            codes = records[self.words.fields[0]]
            if {*words} <= {"true", "false"}:
                truths = np.array([word == "true" for word in words], float)
                return Numbers(keep_nulls(truths.take(indices(codes)), codes), True, 0)
        return None


class Namespace:
    """What an expression may name: the columns, their pieces, and then any other field."""

    def __init__(self, encoder: Encoder) -> None:
        self._schema = encoder

    @cached_property
    def columns(self) -> dict[Column, Cell]:
        named = (column for column in self._schema.columns if column.name != "")
        return {column: Cell(column.name or SINGLE_VALUE, column) for column in named}

    @cached_property
    def pieces(self) -> dict[Piece, Cell]:
        """Each by its column's cell, where that is all of it to SQL."""
        found = {}
        for column, whole in self.columns.items():
            for piece, suffix in _pieces_of(column):
                same = (whole.amounts and column.scalar) or whole.moment or len(column.pieces) == 1
                name = (
                    f"the {piece.noun} of {piece.name}" if piece.name == column.name else piece.name
                )
                found[piece] = whole if same else Cell(name + suffix, column, piece)
        return found

    @cached_property
    def fields(self) -> dict[Field, str]:
        """A name for each field as the bare number that rules are learnt on."""
        found = {}
        for column, whole in self.columns.items():
            found[column.form] = f"the layout of {whole.name}"
            for piece, suffix in _pieces_of(column):
                for field in piece.fields:
                    is_main = field.name == piece.name
                    found[field] = field.name + (" as a number" if is_main else "") + suffix
        return found

    @cached_property
    def cell_of(self) -> dict[Field, Cell]:
        """For each field of a piece."""
        return {field: cell for piece, cell in self.pieces.items() for field in piece.fields}

    def find(self, name: str) -> Cell | Field | None:
        return self._known.get(name) or self._folded.get(name.casefold())

    @cached_property
    def joined(self) -> dict[Expr, Cell]:
        """The columns that come from other rows, by the expressions that stand for them."""
        cells = self.columns.items()
        return {column.expression: cell for column, cell in cells if column.expression}

    def alias(self, name: str | Expr, column: Column) -> None:
        if isinstance(name, str):
            self._known[name] = self._folded[name.casefold()] = self.columns[column]
        else:
            self.joined[name] = self.columns[column]

    def typed(self, records: Records) -> dict[str, list[Any]]:
        """The row's own columns as SQLite is given them."""
        own = (cell for column, cell in self.columns.items() if column.origin is None)
        return {cell.name: cell.value(records).cells() for cell in own}

    @cached_property
    def _known(self) -> dict[str, Cell | Field]:
        cells = [*self.pieces.values(), *self.columns.values()]
        return {name: field for field, name in self.fields.items()} | {
            cell.name: cell for cell in cells
        }

    @cached_property
    def _folded(self) -> dict[str, Cell | Field]:
        return {name.casefold(): found for name, found in self._known.items()}


def _pieces_of(column: Column) -> Iterator[tuple[Piece, str]]:
    """Those that vary, each with what tells its name from those in other layouts."""
    for number, layout in enumerate(column.layouts.values(), 1):
        for piece in layout.pieces:
            if not isinstance(piece, Literal):
                yield piece, f" in layout {number}" if number > 1 else ""


def _is_bare(column: Column, number: Number) -> bool:
    """Padding, brackets or stray words make it text, though that is a number in arithmetic."""
    is_plain = not (number.notation.width or number.notation.affixes or column.strays)
    return len(column.pieces) == 1 and is_plain


def _is_all(column: Column, moment: Moment) -> bool:
    """Whether nothing stands before or after it."""
    first, last = moment.slots[0], moment.slots[-1]
    return all(first <= piece.slots[0] <= last for piece in column.pieces)


def _shown(field: Field, values: Array, is_date: bool) -> Array:
    distinct, places = np.unique(or_zero(values), return_inverse=True)
    if is_date:
        unit = "D" if field.kind is Kind.DAY else "s"
        formatted = np.datetime_as_string(distinct.astype(np.int64).astype(f"M8[{unit}]")).tolist()
        texts = [text.replace("T", " ") for text in formatted]
    else:
        texts = list(map(field.show, distinct))
    return np.where(present(values), np.array(texts, object)[places], None)  # type: ignore[call-overload]
