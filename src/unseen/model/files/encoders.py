"""A schema as JSON and back, so that reading a rules file need not find any layout again."""

from collections.abc import Mapping, Sequence
from typing import Any

from unseen.tables.encoders.calendar_names import CalendarNames
from unseen.tables.encoders.codes import Code
from unseen.tables.encoders.column import Column
from unseen.tables.encoders.copies import Copy, Part
from unseen.tables.encoders.encoder import Encoder
from unseen.tables.encoders.fields import Field
from unseen.tables.encoders.layout import Layout
from unseen.tables.encoders.moments import Component, Moment, Reading
from unseen.tables.encoders.numbers import Affixes, Notation, Number
from unseen.tables.encoders.pieces import Literal, Piece, Words
from unseen.tables.encoders.splitting import Splitter
from unseen.tables.encoders.stamps import Stamp
from unseen.tables.table import Declared

Json = dict[str, Any]


def stored_columns(columns: Sequence[Column]) -> list[Json]:
    places = {piece: place for place, piece in _pieces(columns).items()}
    return [
        {
            "name": column.name,
            "splitter": column.splitter and _stored_splitter(column.splitter),
            "blanks": column.blanks,
            "declared": stored_declared(column.declared),
            "layouts": {
                key: {
                    "patterns": layout.patterns,
                    "tail": layout.tail,
                    "pieces": [_stored_piece(piece, places) for piece in layout.pieces],
                }
                for key, layout in column.layouts.items()
            },
        }
        for column in columns
    ]


def restored_columns(stored: list[Json]) -> list[Column]:
    columns = [_restored_column(index, entry) for index, entry in enumerate(stored)]
    pieces = _pieces(columns)
    given = (
        piece for entry in stored for own in entry["layouts"].values() for piece in own["pieces"]
    )
    for piece, stored_piece in zip(pieces.values(), given, strict=True):
        piece.name = stored_piece["name"]
        for label, field in _labelled(piece).items():
            field.name = stored_piece["fields"].get(label, field.name)
        if isinstance(piece, Copy):
            piece.parts = [Part(pieces[place], *way) for place, *way in stored_piece["parts"]]
    return columns


def references(encoder: Encoder) -> dict[str, Field]:
    """A key for each field that stays the same if a later release gives its piece more views."""
    found = {
        f"{place} {label}": field
        for place, piece in _pieces(encoder.columns).items()
        for label, field in _labelled(piece).items()
    }
    for column in encoder.columns:
        own = {"form": column.form, "text": column.text, "whole": column.whole}
        found |= {f"{column.index} {label}": field for label, field in own.items() if field}
    return found


def stored_declared(declared: Declared) -> Json:
    return {
        "listed": declared.listed,
        "highest": declared.highest,
        "grouped": declared.grouped,
        "measured": declared.measured,
    }


def restored_declared(stored: Json) -> Declared:
    return Declared(
        listed=stored["listed"],
        highest=stored["highest"],
        grouped=stored["grouped"],
        measured=stored["measured"],
    )


def _stored_splitter(splitter: Splitter) -> Json:
    return {
        "style": splitter.style,
        "phrases": splitter.phrases,
        "parted": splitter.parted,
        "coded": splitter.coded,
    }


def _restored_splitter(stored: Json) -> Splitter:
    return Splitter(
        style=stored["style"] and tuple(stored["style"]),
        phrases=stored["phrases"],
        parted=stored["parted"],
        coded=stored["coded"],
    )


def _stored_notation(notation: Notation) -> Json:
    return {
        "point": notation.point,
        "mark": notation.mark,
        "width": notation.width,
        "fewest": notation.fewest,
        "most": notation.most,
        "plus": notation.plus,
        "minus": notation.minus,
        "rounded": notation.rounded,
        "exponent": notation.exponent,
        "bare": notation.bare,
        "zero": notation.zero,
    } | ({"affixes": list(notation.affixes)} if notation.affixes else {})


def _restored_notation(stored: Json) -> Notation:
    return Notation(
        point=stored["point"],
        mark=stored["mark"],
        width=stored["width"],
        fewest=stored["fewest"],
        most=stored["most"],
        plus=stored["plus"],
        minus=stored["minus"],
        rounded=stored["rounded"],
        exponent=stored["exponent"],
        bare=stored.get("bare", False),
        zero=stored.get("zero", "0"),
        affixes=Affixes(*map(tuple, stored["affixes"])) if "affixes" in stored else None,
    )


def _pieces(columns: Sequence[Column]) -> dict[str, Piece]:
    return {
        f"{column.index}.{at}": piece
        for column in columns
        for at, piece in enumerate(column.pieces)
    }


def _labelled(piece: Piece) -> dict[str, Field]:
    return {field.part or str(at): field for at, field in enumerate(piece.fields)}


def _stored_piece(piece: Piece, places: Mapping[Piece, str]) -> Json:
    names = {label: field.name for label, field in _labelled(piece).items()}
    common: Json = {"slots": piece.slots, "name": piece.name, "fields": names}
    match piece:
        case Literal():
            return common | {"text": piece.text}
        case Words():
            return common | {"words": piece.vocabulary.tolist()}
        case Code():
            return common | {"code": piece.form, "longest": len(piece.chars)}
        case Stamp():
            return common | {"stamp": piece.scheme, "upper": piece.is_upper}
        case Number():
            more = {"strict": piece.strict, "digits": piece.field.digits, "width": piece.width}
            return common | {"number": _stored_notation(piece.notation), **more}
        case Moment():
            readings = [
                {
                    "year": reading.year,
                    "slots": [
                        [[component.role, _stored_names(component.names)] for component in slot]
                        for slot in reading.components
                    ],
                }
                for reading in piece.readings
            ]
            return common | {"readings": readings, "gaps": piece.gaps}
    assert isinstance(piece, Copy)
    parts = [[places[part.source], part.case, part.length, part.start] for part in piece.parts]
    return common | {"parts": parts}


def _restored_column(index: int, stored: Json) -> Column:
    layouts = {
        key: Layout(
            layout["patterns"], list(map(_restored_piece, layout["pieces"])), layout["tail"]
        )
        for key, layout in stored["layouts"].items()
    }
    splitter = stored["splitter"] and _restored_splitter(stored["splitter"])
    declared = restored_declared(stored["declared"])
    return Column(stored["name"], index, splitter, layouts, stored["blanks"], declared=declared)


def _restored_piece(stored: Json) -> Piece:
    """A copy gets its parts once all the pieces are there."""
    slots = stored["slots"]
    if "text" in stored:
        return Literal(slots[0], stored["text"])
    if "words" in stored:
        words = Words(slots[0], ())
        words.numbers_of(stored["words"])
        return words
    if "code" in stored:
        return Code(slots[0], stored["code"], stored["longest"])
    if "stamp" in stored:
        return Stamp(slots[0], stored["stamp"], stored["upper"])
    if "number" in stored:
        number = Number(
            slots[0], _restored_notation(stored["number"]), stored["strict"], stored["digits"]
        )
        if stored["width"]:
            number.add_digit_views(stored["width"])
        return number
    if "readings" in stored:
        return Moment(slots, list(map(_restored_reading, stored["readings"])), stored["gaps"])
    return Copy(slots, stored["name"], [])


def _restored_reading(stored: Json) -> Reading:
    slots = [
        [Component(role, _restored_names(names)) for role, names in slot]
        for slot in stored["slots"]
    ]
    return Reading(slots, stored["year"])


def _stored_names(names: CalendarNames) -> Json | list[str | None]:
    """Numerals, of which years have thousands, are stored as their range."""
    start, first = next(((at, name) for at, name in enumerate(names) if name), (0, ""))
    fill = " " if first.startswith(" ") else "0"
    numerals = {"start": start, "stop": len(names), "width": len(first), "fill": fill}
    return numerals if _restored_names(numerals) == list(names) else list(names)


def _restored_names(stored: Json | list[str | None]) -> CalendarNames:
    if isinstance(stored, list):
        return stored
    numbers = range(stored["start"], stored["stop"])
    return [None] * numbers.start + [str(n).rjust(stored["width"], stored["fill"]) for n in numbers]
