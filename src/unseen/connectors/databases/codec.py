"""Between one column's values in a store and the text that rules are learnt from."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from unseen.connectors.cells import TypedCells
from unseen.connectors.databases.store import Type, Verbatim
from unseen.expressions.arrays import Array
from unseen.tables.table import NULL, OPAQUE

# A float that has this few digits, apart from rounding error, is learnt as that short number.
_FLOAT_DIGITS = 12
_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d{6})?")


class Codec:
    """One column. A blob is drawn as it is, unless it is a key and so must be new.

    Both ends of a foreign key must be alike, so where `linking`, 13.0 is 13 and padding goes.
    """

    def __init__(self, values: Sequence[Any], kind: Type, is_key: bool, linking: bool) -> None:
        self._whole, self._padded = kind.whole, kind.padded
        self._hex = is_key and set(map(type, values)) - {type(None)} == {bytes}
        self._is_timed = _have_some_fractions(values)
        if linking and _are_whole_fractions(values):
            values = [None if value is None else int(value) for value in values]
        elif linking and kind.padded:
            values = list(map(self._prepared, values))
        self._notation = TypedCells(list(map(self._prepared, values)))
        self.cells = np.array(self._notation.texts, object)
        self._real = dict(zip(self._notation.texts, values, strict=True)) | {NULL: None}
        kinds = {*map(type, values)} - {type(None)}
        self._is_plain = kinds in ({int}, {str}) and not (
            self._padded or self._whole or self._is_timed
        )
        """Whether parsing a cell's text gives back the stored value, so that none is looked up."""

    def texts(self, values: Sequence[Any]) -> Array:
        """For the values of another store, which may have other types."""
        texts = [self._notation.text(self._prepared(self._alike(value)), True) for value in values]
        return np.array(texts, object)

    def values(self, cells: Array) -> list[Any]:
        real, texts = self._real, cells.tolist()
        if self._is_plain and OPAQUE not in "".join(texts):
            return self._notation.values(texts)
        new = set(texts) - real.keys()
        parse = bytes.fromhex if self._hex else self._notation.parser
        # One that is drawn whole is new only where anonymising has changed it.
        for text in [cell for cell in new if cell[:1] == OPAQUE]:
            value = self._notation.value(text)
            real[text] = value[0] if self._whole else value
            new.remove(text)
        if len(new) > len(texts) / 2:
            return [parse(text) if text in new else real[text] for text in texts]
        return list(map((real | {text: parse(text) for text in new}).__getitem__, texts))

    def _prepared(self, value: Any) -> Any:
        if type(value) in (float, Decimal) and not math.isfinite(value):
            return Verbatim(str(value))
        if type(value) is float:
            short = float(f"{value:.{_FLOAT_DIGITS}g}")
            return short if abs(short - value) <= 2e-15 * abs(value) else value
        if value is None:
            return None
        if self._is_timed and type(value) is str and _TIME.fullmatch(value) and "." not in value:
            return f"{value}.000000"
        if self._padded and type(value) is str:
            return value.strip(" \t")
        return value.hex() if self._hex else (value,) if self._whole else value

    def _alike(self, value: Any) -> Any:
        kind = self._notation.kind
        if value is None or isinstance(value, bytes | kind):
            return value
        try:
            return (
                bool(value)
                if kind is bool and value in (0, 1)
                else self._notation.parser(str(value))
            )
        except (ValueError, ArithmeticError):
            return value


def _are_whole_fractions(values: Sequence[Any]) -> bool:
    """Whether they are floats that are all whole, as pandas stores integers beside blanks."""
    filled = (value for value in values if value is not None)
    return not {float, Decimal}.isdisjoint(map(type, values)) and all(
        type(value) in (int, float, Decimal) and math.isfinite(value) and value == int(value)
        for value in filled
    )


def _have_some_fractions(values: Sequence[Any]) -> bool:
    """Whether they are times as Python writes them, without the fraction where that is 0."""
    filled = [value for value in values if value is not None]
    are_times = all(type(value) is str and _TIME.fullmatch(value) for value in filled)
    return are_times and len({*map(len, filled)}) > 1
