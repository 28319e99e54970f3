"""The top of a rules file, and how its entries map to the fields of a rulebook."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from unseen.errors import UnseenError
from unseen.expressions.gregorian import DAY
from unseen.messages import listed, quoted
from unseen.model.rules.amending import Limits
from unseen.model.rules.rulebook import FEW_VALUES, Rulebook
from unseen.options import Options
from unseen.tables.encoders.fields import EXACT_DIGITS, Kind
from unseen.tables.encoders.moments import Moment
from unseen.tables.encoders.numbers import Number
from unseen.tables.encoders.pieces import Domain, Piece, Words

Entry = dict[str, Any]
"""What is stated of one field, as TOML has it."""

_STATED_LAYOUTS = 3


@dataclass
class Stated:
    rules: list[str] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    fields: dict[str, Entry] = field(default_factory=dict)
    where: list[str] = field(default_factory=list)
    audited: list[str] = field(default_factory=list)
    """What a trial batch broke. New rows keep it, and `guard` does not ask for it."""
    keys: list[list[str]] = field(default_factory=list)
    together: list[list[str]] = field(default_factory=list)
    mask: list[str] = field(default_factory=list)
    group: str | None = None
    """The column whose rows belong together. It is empty where the whole table is in time order."""

    # Only a database has these.
    free: list[str] = field(default_factory=list)
    link: list[str] = field(default_factory=list)
    no_link: list[str] = field(default_factory=list)
    skip: list[str] = field(default_factory=list)
    copy: list[str] = field(default_factory=list)
    keep_rows: list[str] = field(default_factory=list)
    keep: list[str] = field(default_factory=list)

    @property
    def options(self) -> Options:
        """Its lists that stand for options."""
        return Options(
            rules=self.conditions,
            where=self.where,
            together=self.together,
            free=self.free,
            link=self.link,
            no_link=self.no_link,
            skip=self.skip,
            copy=self.copy,
            keep_rows=self.keep_rows,
            mask=self.mask,
            keep=self.keep,
        )


class Mistake(UnseenError):
    """In a rules file. `clues` are texts that lead to its line, one after the other."""

    def __init__(self, message: str, *clues: str) -> None:
        super().__init__(message)
        self.clues = clues


def named_pieces(book: Rulebook, first: int = 1) -> Iterator[tuple[str, Piece]]:
    """`first` is the number of its layout, where it is one of several for single values."""
    for column in book.encoder.columns:
        layouts = list(column.layouts.values())
        for number, layout in enumerate(layouts if len(layouts) <= _STATED_LAYOUTS else (), first):
            for piece in layout.pieces:
                if isinstance(piece, Words | Number | Moment):
                    yield piece.name + (f" in layout {number}" if number > 1 else ""), piece


def entry_of(piece: Piece, domain: Domain) -> Entry:
    own = piece.fields[0]
    if isinstance(piece, Words):
        return {"words": list(map(own.show, domain.values or ()))}
    if domain.low > domain.high:
        return {}
    if isinstance(piece, Number) and domain.values and len(domain.values) <= FEW_VALUES:
        return {"values": [written(piece, value) for value in domain.values]}
    entry = {"from": written(piece, domain.low)}
    if not domain.unbounded:
        entry["to"] = written(piece, domain.high)
    if domain.step > 1.5 * own.unit:
        entry["step"] = float(domain.step) if own.places else int(domain.step)
    return entry


def written(piece: Piece, value: float) -> str | float:
    own = piece.fields[0]
    return (
        own.show(value) if isinstance(piece, Moment) else float(value) if own.places else int(value)
    )


def limits_of(name: str, entry: Mapping[str, Any], piece: Piece) -> Limits:
    """Any new words join the piece's vocabulary."""
    keys = ["words"] if isinstance(piece, Words) else ["from", "to", "step", "values", "next"]
    for key in entry.keys() - {*keys}:
        raise Mistake(f"{quoted(name)} takes {listed(keys)}, and not {quoted(key)}", name, key)

    value = partial(_checked_value, name, piece)

    def several(key: str) -> tuple[float, ...] | None:
        if key in entry and not isinstance(entry[key], list):
            raise Mistake(f"in {quoted(name)}, {key} must be a list, in [brackets]", name, key)
        return tuple(value(key, given) for given in entry[key]) if key in entry else None

    low, high = (
        value(key, entry[key]) if key in entry else absent
        for key, absent in (("from", -math.inf), ("to", math.inf))
    )
    step = entry.get("step", 0)
    if (
        type(step) not in (int, float)
        or not 0 <= step < 10**EXACT_DIGITS
        or piece.fields[0].rounded(np.array(step)) != step
    ):
        raise Mistake(
            f"in {quoted(name)}, step must be a number above 0 that it can be written in",
            name,
            "step",
        )
    if low > high:
        raise Mistake(f"in {quoted(name)}, from is above to", name, "from")
    return Limits(low, high, step, several(keys[0] if keys == ["words"] else "values"))


def next_of(name: str, entry: Mapping[str, Any], piece: Piece) -> float | None:
    return _checked_value(name, piece, "next", entry["next"]) if "next" in entry else None


def _checked_value(name: str, piece: Piece, key: str, given: Any) -> float:
    try:
        return _value(piece, given)
    except (ValueError, TypeError, OverflowError) as error:
        raise Mistake(f"in {quoted(name)}, {key}: {quoted(given)} is {error}", name, key) from None


def _value(piece: Piece, given: Any) -> float:
    if isinstance(piece, Words):
        if not isinstance(given, str):
            raise TypeError('no word: put it in "quotes"')
        return float(piece.numbers_of([given])[0])
    if isinstance(piece, Moment):
        return _moment(piece, str(given))
    if type(given) not in (int, float) or not math.isfinite(given):
        raise TypeError("no number")
    if not piece.fields[0].digits and abs(given) >= 10 ** (EXACT_DIGITS - piece.fields[0].places):
        raise ValueError(f"too long: a number is exact up to {EXACT_DIGITS} digits")
    if piece.fields[0].rounded(np.array(float(given))) != given and not piece.fields[0].digits:
        raise ValueError(f"finer than the {piece.fields[0].places} decimals of the examples")
    return float(given)


def _moment(piece: Moment, text: str) -> float:
    """The inverse of its field's `show`."""
    reading, sample = piece.reading, piece.field.show(0)
    start = "1970-01-01 " if not reading.dated else (f"{reading.year}-" if sample[2] == "-" else "")
    unit = {Kind.MONTH: "M", Kind.DAY: "D"}.get(reading.kind, "s")
    try:
        moment = np.datetime64((start + text).replace(" ", "T"))
        if text[:1].isdigit() and len(text) > 4 and moment == moment.astype(f"M8[{unit}]"):
            value = float(moment.astype(f"M8[{unit}]").astype(np.int64))
            return value if reading.dated else value % DAY
    except ValueError:
        pass
    raise ValueError(f"no {piece.noun} such as {sample}")


def words_of(entry: Mapping[str, Any]) -> Sequence[str]:
    words = entry.get("words", [])
    return [word for word in words if isinstance(word, str)] if isinstance(words, list) else []
