"""Columns that hold more than one value. Their parts are learnt as further columns."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Protocol

from unseen.connectors.databases.store import Values
from unseen.tables.dataset import PARENT_PATH

_RANGE = re.compile(r'([\[(])"?([^,"]*)"?,"?([^,"]*)"?([\])])')
_BOUNDS: dict[str, Any] = {
    "int4range": int,
    "int8range": int,
    "numrange": Decimal,
    "daterange": date.fromisoformat,
    "tsrange": datetime.fromisoformat,
    "tstzrange": datetime.fromisoformat,
}
_STEPS = re.compile("[0-9A-Z]+")
_FEWEST_NODES = 3


class Parts(Protocol):
    name: str
    members: list[str]

    def split(self, values: Sequence[Any]) -> dict[str, list[Any]]:
        """The members, and what is left of the column itself."""

    def joined(self, values: Values) -> Sequence[Any]: ...


class Bounds:
    """A range of PostgreSQL. The column itself keeps its brackets, or a text such as `empty`."""

    def __init__(self, name: str, kind: str) -> None:
        self.name, self._parse = name, _BOUNDS[kind]
        self.members = [f"{name}.lower", f"{name}.upper"]

    @classmethod
    def of(cls, name: str, kind: str) -> "Bounds | None":
        return cls(name, kind) if kind in _BOUNDS else None

    def split(self, values: Sequence[Any]) -> dict[str, list[Any]]:
        rows = list(map(self._parts, values))
        names = [self.name, *self.members]
        return {name: [row[at] for row in rows] for at, name in enumerate(names)}

    def joined(self, values: Values) -> list[str | None]:
        def text(bound: Any) -> str:
            return "" if bound is None else f'"{bound}"'

        return [
            f"{own[0]}{text(lower)},{text(upper)}{own[1]}" if own and len(own) == 2 else own
            for own, lower, upper in zip(
                values[self.name], *(values[name] for name in self.members), strict=True
            )
        ]

    def _parts(self, text: str | None) -> tuple[Any, ...]:
        if match := _RANGE.fullmatch(text or ""):
            try:
                bounds = [self._parse(own) if own else None for own in (match[2], match[3])]
                return match[1] + match[4], *bounds
            except ValueError:  # a date that Python lacks, such as infinity
                pass
        return text, None, None


class ParentPaths:
    """A materialised path with steps of one width, such as 00010003, implies its parent's."""

    def __init__(self, name: str, width: int) -> None:
        self.name, self._width, self.members = name, width, [name + PARENT_PATH]

    @classmethod
    def of(cls, name: str, values: Sequence[Any]) -> "ParentPaths | None":
        paths = {own for own in values if isinstance(own, str) and _STEPS.fullmatch(own)}
        if len(paths) < max(len(values), _FEWEST_NODES):
            return None
        width = min(map(len, paths))
        below = [own for own in paths if len(own) > width]
        # Numbers from 1 on have every prefix too, but no step of theirs is padded.
        is_padded = width > 1 and any(own.startswith("0") for own in paths)
        is_tree = below and all(own[:-width] in paths for own in below)
        return cls(name, width) if is_padded and is_tree else None

    def split(self, values: Sequence[Any]) -> dict[str, list[Any]]:
        parents = [(own and own[: -self._width]) or None for own in values]
        return {self.name: list(values), self.members[0]: parents}

    def joined(self, values: Values) -> Sequence[Any]:
        return values[self.name]
