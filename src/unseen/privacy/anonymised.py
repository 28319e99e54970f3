"""What anonymising gives: the examples to learn from, and what was done to them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from unseen.privacy.kinds import (
    ADDRESSES,
    NUMBERS,
)
from unseen.privacy.labels import meanings_of
from unseen.tables.dataset import Dataset, QualifiedColumn
from unseen.tables.withheld import Withheld

_IDENTIFYING = "name", "street_address", *ADDRESSES, *NUMBERS


@dataclass(frozen=True)
class Anonymised:
    data: Dataset
    replaced: dict[QualifiedColumn, str] = field(default_factory=dict)
    """The columns with invented values, each with its kind."""
    left_out: dict[QualifiedColumn, list[int]] = field(default_factory=dict)
    """By column, the rows whose rare cell was given up for a common one."""
    about_people: Collection[str] = ()
    """The tables that have personal values of their own."""
    real_values: Collection[str] = ()
    """Those that were personal, in lower case."""
    withheld: Withheld = field(default_factory=Withheld)

    @property
    def kinds(self) -> dict[str, str]:
        """`replaced`, by the names that a user gives the columns."""
        return {shown(*column): kind for column, kind in self.replaced.items()}

    @property
    def repeatable(self) -> list[str]:
        """The replaced columns whose values may all differ, but that are no key."""
        return [
            name
            for name, kind in self.kinds.items()
            if kind in ("first_name", "last_name", "text") or is_a_password(name, kind)
        ]

    @property
    def thinned(self) -> list[str]:
        return [shown(*column) for column in self.left_out]


def is_a_password(name: str, kind: str) -> bool:
    return kind == "password" and "password" in meanings_of(name)


def is_identifying(kind: str) -> bool:
    """Whether one real value of this kind, in other rows, is no mere chance."""
    return kind in (*_IDENTIFYING, "password")


def shown(table: str, column: str) -> str:
    return f"{table}.{column}" if table else column


def withheld_from(real: Dataset, new: Dataset, replaced: Mapping[QualifiedColumn, str]) -> Withheld:
    columns = [column for column, kind in replaced.items() if kind in _IDENTIFYING]
    before, after = (
        {cell for table, name in columns for cell in data.columns(table)[name]}
        for data in (real, new)
    )
    return Withheld({name for _, name in columns}, before - after)
