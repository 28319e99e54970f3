"""One column of Python values as text, and back."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from unseen.connectors.files.json_rows import as_text
from unseen.tables.table import BLOB, MISSING, MOST_STRAYS, NAN, NULL, OPAQUE


class Missing:
    """In place of a key that a dict lacks."""


_KINDS = bool, str, int, float, Decimal, datetime, date, time, timedelta
_PARSERS: Mapping[type, Callable[[str], Any]] = {
    str: str,
    bool: "true".__eq__,
    int: int,
    float: float,
    Decimal: Decimal,
    datetime: datetime.fromisoformat,
    date: date.fromisoformat,
    time: time.fromisoformat,
    timedelta: lambda text: timedelta(seconds=float(text)),
}


class TypedCells:
    """A value of another kind than the column's, such as a list, can only be drawn as it is."""

    def __init__(self, values: Sequence[Any]) -> None:
        samples = dict(zip(map(type, values), values, strict=True))
        kinds = {_kind(kind) for kind in samples} - {None}
        if str in kinds and len(kinds) > 1 and _has_stray_texts(values):
            kinds.remove(str)
        fractions = kinds & {float, Decimal}
        self._mixed = int in kinds and bool(fractions)
        self.kind = next((kind for kind in (str, Decimal, float, *_KINDS) if kind in kinds), str)
        self._opaque: dict[str, Any] = {MISSING: Missing}
        if type(None) in samples and float in samples and any(map(is_nan, values)):
            self._opaque |= {NULL: None, NAN: math.nan}
        moments = (
            [value for value in values if isinstance(value, datetime | time) and value == value]
            if self.kind in (datetime, time)
            else []
        )
        self._zone = next(
            (moment.tzinfo for moment in moments if isinstance(moment, datetime)), None
        )
        self._precision = (
            "microseconds" if any(moment.microsecond for moment in moments) else "seconds"
        )
        self._days = (
            bool(moments)
            and not self._zone
            and all(isinstance(moment, datetime) and moment.time() == time() for moment in moments)
        )
        # A float forgets its last zeros: beside 0.25 and 0.75, a new 0.50 comes back as 0.5.
        decimals = (repr(float(value)) for value in values if isinstance(value, float))
        places = (
            len(text.partition(".")[2]) for text in decimals if "." in text and "e" not in text
        )
        self._places = 0 if self._mixed else min(places, default=0)
        if {*samples} == {int}:
            self.texts = list(map(str, values))
        else:
            self.texts = [self.text(value, remember=True) for value in values]

    @property
    def state(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """How it writes, as JSON can hold it, and the values that are drawn whole."""
        offset = datetime(2000, 1, 1, tzinfo=self._zone).utcoffset()
        name = getattr(self._zone, "key", None) or getattr(self._zone, "zone", None)  # or pytz's
        zone = name or (None if offset is None else offset.total_seconds())
        notation = {
            "mixed": self._mixed,
            "precision": self._precision,
            "days": self._days,
            "places": self._places,
        }
        opaque = {
            text: value for text, value in self._opaque.items() if text not in (NULL, MISSING)
        }
        if is_nan(self._opaque.get(NULL)):
            opaque[NULL] = math.nan
        return {"kind": self.kind.__name__, "zone": zone, **notation}, opaque

    @property
    def variants(self) -> dict[str, str]:
        """How a file of text has the values that are bytes, or stray texts."""
        return {
            text: as_text(value)
            for text, value in self._opaque.items()
            if isinstance(value, bytes | str)
        }

    @classmethod
    def restored(cls, notation: Mapping[str, Any], opaque: Mapping[str, Any]) -> "TypedCells":
        cells, zone = cls([None]), notation["zone"]
        cells.kind = next(kind for kind in _KINDS if kind.__name__ == notation["kind"])
        cells._mixed, cells._precision = notation["mixed"], notation["precision"]
        cells._days, cells._places = notation["days"], notation["places"]
        if zone is not None:
            cells._zone = (
                ZoneInfo(zone) if isinstance(zone, str) else timezone(timedelta(seconds=zone))
            )
        cells._opaque.update(opaque)
        return cells

    def text(self, value: Any, remember: bool = False) -> str:
        if type(value) is str and self.kind is str and value[:1] != OPAQUE:
            return value
        if value is Missing:
            return MISSING
        if NAN in self._opaque and is_nan(value):
            return NAN
        if is_null(value):
            self._opaque.setdefault(NULL, value)
            return NULL
        kind = self.kind if type(value) is self.kind else _kind(type(value))
        if (
            (kind is self.kind and kind is not str)
            or (kind is int and self.kind in (float, Decimal))
            or (kind is str is self.kind and value[:1] != OPAQUE)
        ):
            return self._formatted(value if self._mixed or self.kind is not float else float(value))
        if kind in (float, Decimal) and self.kind is int and value % 1 == 0:
            return str(int(value))
        text = OPAQUE + json.dumps(value, default=str, ensure_ascii=False)
        if remember:
            self._opaque.setdefault(text, value)
        return text

    def value(self, text: str) -> Any:
        if text in self._opaque:
            return deepcopy(self._opaque[text])
        if text[:1] == OPAQUE:
            value = json.loads(text[1:])
            return value[2:-1].encode() if BLOB.match(text) else value
        if self._mixed and text.lstrip("-").isdigit():
            return int(text)
        value = _PARSERS[self.kind](text)
        return value.replace(tzinfo=UTC).astimezone(self._zone) if self._zone else value

    def values(self, texts: Sequence[str]) -> list[Any]:
        if OPAQUE in "".join(texts):
            return list(map(self.value, texts))
        return list(texts if self.parser is str else map(self.parser, texts))

    @property
    def parser(self) -> Callable[[str], Any]:
        """`value` for text that is not opaque, which is mostly a built-in and so much faster."""
        return self.value if self._mixed or self._zone else _PARSERS[self.kind]

    def _formatted(self, value: Any) -> str:
        if isinstance(value, datetime):
            if self._days and value.time() == time():
                return value.date().isoformat()
            # In UTC every time exists, which in a zone with summer time is not so.
            value = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
            return str(value.isoformat(" ", self._precision))
        if isinstance(value, time):
            return value.isoformat(self._precision)
        if isinstance(value, timedelta):
            return repr(value.total_seconds())
        if isinstance(value, bool):
            return str(value).lower()
        whole, point, decimals = str(value).partition(".")
        if isinstance(value, float) and decimals.isdigit():
            return whole + point + decimals.ljust(self._places, "0")
        return f"{value:f}" if isinstance(value, Decimal) else str(value)


def is_null(value: Any) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType") or is_nan(value)


def is_nan(value: Any) -> bool:
    return isinstance(value, float) and value != value


def _has_stray_texts(values: Sequence[Any]) -> bool:
    """Whether its texts are only a few words, such as "n/a", among many other values."""
    texts = {value for value in values if isinstance(value, str)}
    others = {value for value in values if _kind(type(value)) not in (str, None)}
    are_words = not any(char.isdigit() for text in texts for char in text.replace("/0!", ""))
    return are_words and len(texts) <= min(MOST_STRAYS, len(others))


def _kind(kind: type) -> type | None:
    return (
        None
        if kind.__name__ == "NaTType"
        else next((known for known in _KINDS if issubclass(kind, known)), None)
    )
