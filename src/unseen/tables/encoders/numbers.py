"""Numbers, with their signs, padding, decimals and thousands as written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress, starmap
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from unseen.expressions.arrays import Array, div, mod, or_zero, present
from unseen.messages import listed_plainly
from unseen.tables.encoders.blocks import block_of, number_in_digits, texts_of
from unseen.tables.encoders.fields import EXACT_DIGITS, Field, Kind, Records
from unseen.tables.encoders.pieces import Domain, Domains, Piece, Strings, between, one_of
from unseen.tables.encoders.slots import Slot
from unseen.tables.encoders.splitting import NUMBER_STYLES

_PLAIN = re.compile(r"(?:-?\d++(?:\.\d++)?\0)*+", re.ASCII)
_AMOUNT = re.compile(r"([^\d]{0,6})\d(?:[\d.,' \u00a0\u202f\u2019]*\d)?([^\d]{0,6})", re.ASCII)
_BARE = re.compile(r"^([-+\u2212]?)(?=[.,]\d+$)")
_SIGN = re.compile(r"[-()\u2212]")
_FEWEST_AT_ONCE = 32  # fewer numbers are written faster one by one
_MOST_PLACES = 280  # with more decimals, a power of ten would overflow a float
_MOST_LISTED = 300  # values, up to which a pattern lists each number
_LONGEST_PREFIX = 8  # leading digits that may be limited to those seen


class Affixes(NamedTuple):
    """What stands before and after the digits."""

    positive: tuple[str, str]
    negative: tuple[str, str]

    def around(self, text: str) -> str:
        before, after = self.negative if text.startswith("-") else self.positive
        return before + text.removeprefix("-") + after

    def removed(self, text: str) -> str:
        """With a plain minus in their place. Empty if the text has neither pair."""
        for sign, (before, after) in ("-", self.negative), ("", self.positive):
            inner = text[len(before) : len(text) - len(after)]
            if text == before + inner + after and inner[:1].isdigit():
                return sign + inner
        return ""


@dataclass(frozen=True)
class Notation:
    point: str = "."
    mark: str = ""
    width: int = 0
    """Of the whole part, which zeros fill."""
    fewest: int = 0
    most: int = 0
    """Decimals. Zeros at the end are dropped, or added, until there are the fewest."""
    plus: str = ""
    minus: str = "-"
    rounded: bool = True
    """False for floats, which are written with as many digits as tell them apart."""
    exponent: str = ""
    """For scientific notation, its format, such as .3e."""
    affixes: Affixes | None = None
    """Where a negative number is set off in another way than by a minus, as in (21.31) or -$5."""
    bare: bool = False
    """Whether a number may lack the zero before its point, as .22 and -.8 do."""
    zero: str = "0"
    """What is written there."""

    def write(self, values: Sequence[float] | Array) -> list[str]:
        return texts_of(self.block(np.asarray(values, float)))

    def block(self, values: Array) -> Array:
        """As `one` for each value, digit by digit from the last."""
        plain = self.rounded and not self.exponent and not (self.mark and self.width)
        plain = plain and self.fewest <= self.most and len(values) >= _FEWEST_AT_ONCE
        plain = plain and not self.affixes and bool(self.zero)
        if not plain or not abs(values).max(initial=0) < 10.0 ** (EXACT_DIGITS - self.most):
            return np.array(list(map(self.one, values.tolist())), object)
        units, rows = np.round(abs(values) * 10.0**self.most).astype(np.int64), []
        padded, shown = max(self.width, 1), np.zeros(len(values), bool)
        for power in range(-self.most, max(len(str(units.max(initial=0))) - self.most, padded)):
            rest = units // 10
            digits = (units - 10 * rest).astype(np.uint8)
            if power == 0 and self.most:
                rows.append(block_of([self.point]) * shown)
            if power < 0:
                shown |= (digits > 0) | (-power <= self.fewest)
            else:
                shown = (units > 0) | (power < padded)
            if self.mark and power > 0 and power % 3 == 0:
                rows.append(block_of([self.mark]) * shown)
            rows.append((digits + ord("0")) * shown)
            units = rest
        signs = block_of([self.plus, self.minus]).take(np.signbit(values), axis=1)
        return np.vstack([signs, *reversed(rows)])

    def read(self, texts: Strings) -> Array:
        """NaN for what is no number in this style."""
        texts = list(map(self.affixes.removed, texts)) if self.affixes else texts
        fits, joined = self._pattern.fullmatch, "\0".join([*texts, ""])
        if (
            self.point == "."
            and not self.mark
            and joined.count("\0") == len(texts)
            and _PLAIN.fullmatch(joined)
        ):
            return np.fromiter(map(float, texts), float, len(texts))
        numbers = [text if fits(text) else "nan" for text in texts]
        if self.mark or self.point != "." or "\u2212" in "".join(numbers):
            numbers = [text.translate(self._plain) for text in numbers]
        return np.fromiter(map(float, numbers), float, len(numbers))

    def writes_exactly(self, texts: Strings) -> bool:
        """Whether it is a plain format, and all the texts are numbers as it would write them."""
        places, width = self.most, max(self.width, 1)
        if self != Notation(width=self.width, fewest=places, most=places):
            return False
        whole = rf"\d{{{width}}}"
        if width + places < EXACT_DIGITS:
            whole += rf"|[1-9]\d{{{width},{EXACT_DIGITS - places - 1}}}"
        number = rf"-?(?:{whole})\.\d{{{places}}}" if places else f"-?(?:{whole})"
        joined = "\0".join([*texts, ""])
        is_exact = width + places <= EXACT_DIGITS and joined.count("\0") == len(texts)
        return is_exact and bool(re.fullmatch(rf"(?:{number}\0)*+", joined, re.ASCII))

    def one(self, value: float) -> str:
        if self.exponent:
            return f"{value:{self.plus}{self.exponent}}".replace(".", self.point)
        text = f"{abs(value):.{self.most}f}" if self.rounded else repr(abs(value))
        if "e" in text:
            text = np.format_float_positional(abs(value))
        whole, _, decimals = text.partition(".")
        decimals = decimals.rstrip("0").ljust(self.fewest, "0")
        if self.mark and whole.isdigit():
            whole = f"{int(whole):,}".replace(",", self.mark)
        sign = self.minus if str(value)[0] == "-" else self.plus
        whole = self.zero if decimals and whole == "0" else whole
        text = sign + whole.zfill(self.width) + (self.point + decimals if decimals else "")
        return self.affixes.around(text) if self.affixes else text

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        decimals = rf"(?:[{self.point}]\d+)?"
        grouped = rf"|[1-9]\d{{0,2}}(?:[{self.mark}]\d{{3}})+{decimals}" if self.mark else ""
        bare = rf"|[{self.point}]\d+" if self.bare else ""
        number = rf"\d+{decimals}(?:[eE][-+]\d\d\d?)?{grouped}{bare}"
        return re.compile(rf"[-+\u2212]?(?:{number})", re.ASCII)

    @cached_property
    def _plain(self) -> dict[int, str]:
        return {ord(self.point): ".", 0x2212: "-"} | {ord(mark): "" for mark in self.mark}


_Fit = tuple[Notation, bool, int]
"""A format, whether every example keeps to it, and the most digits if those are what is fixed."""
_FITTED: WeakKeyDictionary[Slot, _Fit | None] = WeakKeyDictionary()


class Number(Piece):
    noun = "number"

    def __init__(self, index: int, notation: Notation, strict: bool, digits: int) -> None:
        self.slots, self.notation, self.strict = (index,), notation, strict
        self.field = Field("", Kind.NUMBER, show=self._show, places=notation.most, digits=digits)
        self.fields = [self.field]
        self.width = 0
        """Its digits, if it is a whole number that always has as many, as identifiers do."""

    def add_digit_views(self, width: int) -> None:
        self.width = width

        def view(name: str, below: int, size: int) -> Field:
            compute = partial(_digits, below=10.0**below, size=size)
            return self.field.view(name, Kind.PART, compute, size=size, related=False)

        self.fields = [
            self.field,
            *(view(f"digit {at}", width - at, 10) for at in range(1, width + 1)),
            *(
                view(f"first {n} digits", width - n, 10**n)
                for n in range(2, min(width, _LONGEST_PREFIX))
            ),
        ]

    def duplicate(self) -> "Number":
        number = Number(self.slots[0], self.notation, self.strict, self.field.digits)
        if self.width:
            number.add_digit_views(self.width)
        return number

    def read(self, columns: Sequence[Strings]) -> tuple[list[Array], Array]:
        if self.strict and self.notation.writes_exactly(columns[0]):
            values = np.fromiter(map(float, columns[0]), float, len(columns[0]))
            return [values], present(values)
        values = self.notation.read(columns[0])
        if self.strict:
            again = self.notation.write(or_zero(values))
            return [values], np.fromiter(map(str.__eq__, again, columns[0]), bool, len(again))
        return [values], abs(self.field.rounded(values) - values) <= 1e-13 * abs(values)

    def read_blocks(self, blocks: Sequence[Array]) -> tuple[list[Array], Array]:
        [block], notation = blocks, self.notation
        is_whole = self.strict and notation == Notation(width=notation.width)
        if not is_whole or (values := number_in_digits(block)) is None:
            return super().read_blocks(blocks)
        padded = max(notation.width, 1)
        return [values], (len(block) == padded) | ((len(block) > padded) & (block[0] != ord("0")))

    def format(self, records: Records) -> list[Array]:
        return [self.notation.block(records[self.field])]

    def reads_back(self, records: Records) -> Array | None:
        values, notation = records[self.field], self.notation
        if not notation.rounded or notation.exponent or self.field.digits:
            return None
        return (self.field.rounded(values) == values) & (abs(values) < 10.0**EXACT_DIGITS)

    def describe(self, domains: Domains) -> str:
        domain = domains[self.field]
        if domain.values is not None and len(domain.values) <= 8:
            return listed_plainly(list(map(self._show, domain.values)), "or")
        if domain.values is not None:
            span = f"{self._show(domain.values[0])} to {self._show(domain.values[-1])}"
            return f"one of {len(domain.values):,} numbers seen, {span}"
        text = f"a number {self._show(domain.low)} to {self._show(domain.high)}"
        if domain.unbounded:
            text = f"a number from {self._show(domain.low)} on"
        return text + (
            f" in steps of {domain.step:g}" if domain.step > 1.5 * self.field.unit else ""
        )

    def patterns(self, domains: Domains) -> list[str]:
        domain, notation = domains[self.field], self.notation
        if (values := self._listed(domain)) is not None:
            return [one_of(notation.write(values))]
        if not self.strict or notation.bare:
            return [notation._pattern.pattern]
        tail, low, high = "", domain.low, domain.high
        if notation.fewest < notation.most:
            decimals = rf"[{notation.point}]\d{{{max(notation.fewest, 1)},{notation.most}}}"
            tail = decimals if notation.fewest else f"(?:{decimals})?"
            notation = replace(notation, fewest=0, most=0, rounded=True)
            low, high = float(np.trunc(low)), float(np.trunc(high))
        options = [*_bands(notation, max(low, 0.0), high)]
        if domain.low < 0:
            options += _bands(replace(notation, plus=notation.minus), max(-high, 0.0), -low)
        return [f"(?:{'|'.join(options)}){tail}"]

    def is_exact(self, domains: Domains) -> bool:
        domain, notation = domains[self.field], self.notation
        plain = self.strict and notation.fewest == notation.most and not notation.bare
        return self._listed(domain) is not None or (plain and domain.step < 1.5 * self.field.unit)

    def _listed(self, domain: Domain) -> Sequence[float] | None:
        if not self.strict or domain.values is not None:
            return domain.values if self.strict else None
        if not domain.step or (steps := (domain.high - domain.low) / domain.step) > _MOST_LISTED:
            return None
        return self.field.rounded(domain.low + domain.step * np.arange(round(steps) + 1)).tolist()

    def _show(self, value: float) -> str:
        return self.notation.one(float(value))


def number_in(index: int, slot: Slot) -> Number | None:
    """None if the slot holds anything else, or digits that only a code can keep."""
    if slot not in _FITTED:
        _FITTED[slot] = _fitted(slot)
    return Number(index, *fitted) if (fitted := _FITTED[slot]) else None


def signed_amount_in(texts: Strings, tolerance: int) -> Number | None:
    """One number for a whole column whose two layouts differ only in the marks of a sign."""
    pairs = set[tuple[str, str]]()
    for text in set(texts):
        if not (match := _AMOUNT.fullmatch(text)):
            return None
        pairs.add((match[1], match[2]))
    if len(pairs) != 2 or pairs <= {("", ""), ("-", ""), ("\u2212", "")}:
        return None
    affixes = Affixes(*sorted(pairs, key=lambda pair: len("".join(pair))))
    if tuple(_SIGN.sub("", part) for part in affixes.negative) != affixes.positive:
        return None
    number = number_in(0, Slot(".*", "9", list(map(affixes.removed, texts)), tolerance))
    if not number or not number.notation.rounded or number.notation.width:
        return None
    return Number(0, replace(number.notation, affixes=affixes), number.strict, number.field.digits)


def bare_number_in(texts: Strings, tolerance: int) -> Number | None:
    """One number for a whole column in which some cells begin with their point."""
    if not any(map(_BARE.match, texts)):
        return None
    number = number_in(
        0, Slot(".*", "9", [_BARE.sub(r"\g<1>0", text) for text in texts], tolerance)
    )
    if not number or number.notation.width or number.notation.exponent:
        return None
    zeros = sum(text.lstrip("-+\u2212").startswith("0" + number.notation.point) for text in texts)
    is_usual = sum(1 for text in texts if _BARE.match(text)) >= zeros
    notation = replace(number.notation, bare=True, zero="" if is_usual else "0")
    is_exact = all(map(str.__eq__, notation.write(or_zero(notation.read(texts))), texts))
    return Number(0, notation, is_exact, number.field.digits)


def _fitted(slot: Slot) -> _Fit | None:
    used, distinct = set("".join(slot.counts)), list(slot.counts)
    styles = [(point, mark) for point, marks in NUMBER_STYLES for mark in marks if mark in used]
    for style in starmap(Notation, [(".", ""), *styles[:1], (",", ""), *styles[1:]]):
        values = style.read(distinct)
        odd = sum(slot.counts[distinct[at]] for at in np.flatnonzero(np.isnan(values)))
        if odd <= slot.tolerance and odd < len(slot.texts):
            texts = list(compress(distinct, values == values))
            return _in_style(slot, texts, values[values == values].tolist(), style)
    return None


def _in_style(slot: Slot, texts: list[str], values: list[float], style: Notation) -> _Fit | None:
    plain = re.sub("(?m)^[-+]", "", "\n".join(texts).translate(style._plain)).split("\n")
    matches = (
        re.fullmatch(r"\d\.(\d+)([eE]).*", text) for text in plain if "e" in plain[0].lower()
    )
    scientific = {match and (len(match[1]), match[2]) for match in matches}
    if exponents := "e" in "".join(plain).lower():
        plain = [np.format_float_positional(abs(value), trim="-") for value in values]
    wholes, _, decimals = zip(*(text.partition(".") for text in plain), strict=True)
    places, longest = sorted(map(len, decimals)), max(map(len, wholes))
    fewest, most = places[0], places[-1]
    if most > _MOST_PLACES:
        return None
    if len(scientific) == 1 and (form := scientific.pop()):
        exponent = ".{}{}".format(*form)
        return replace(style, most=most + form[0], exponent=exponent), False, form[0] + 1
    if longest > EXACT_DIGITS and exponents:  # as a program prints large floats
        digits = max(len(text.replace(".", "").strip("0")) for text in plain)
        return replace(style, most=most, exponent=f".{digits}g"), False, digits
    if longest > EXACT_DIGITS:
        return None
    if longest + most > EXACT_DIGITS:  # zeros that only fill a wide decimal type are no precision
        most = max(len(part.rstrip("0")) for part in decimals)
    notation = replace(
        style,
        width=min(
            (len(whole) for whole in wholes if whole[0] == "0" and len(whole) > 1), default=0
        ),
        fewest=fewest,
        most=most,
        plus="+" if any(text[0] == "+" for text in texts) else "",
        minus="\u2212" if any(text[0] == "\u2212" for text in texts) else "-",
        rounded=longest + most <= EXACT_DIGITS,
    )
    odd = (text for text, again in zip(texts, notation.write(values), strict=True) if text != again)
    strict = sum(map(slot.counts.__getitem__, odd)) <= slot.tolerance
    # Beside 1.2, 1.10 is a version, unless some 1.05 shows decimals.
    version = (
        fewest and most <= 2 and not any(len(part) > 1 and part[0] == "0" for part in decimals)
    )
    if not strict and not exponents and (notation.width or version):
        return None
    digits = max(len(text.replace(".", "").lstrip("0")) for text in plain)
    floating = not notation.rounded or (fewest < most and 6 <= digits < longest + most)
    return notation, strict, digits if floating else 0


def _digits(values: Array, below: float, size: int) -> Array:
    return mod(div(values, below), size)


def _bands(notation: Notation, low: float, high: float) -> Iterator[str]:
    """A pattern for each count of digits."""
    while low <= high:
        next_power = 10.0 ** max(len(f"{low // 1:.0f}"), notation.width)
        last = min(high, next_power - 10.0**-notation.most)
        yield between(notation.one(abs(low)), notation.one(abs(last)))
        low = next_power
