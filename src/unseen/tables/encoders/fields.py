"""Fields, and records as one array for each. Every value is a float, and NaN is an absent one."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, partial
from typing import Any

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.evaluating import evaluator
from unseen.expressions.tree import Expr, names_in
from unseen.expressions.values import MOST_PLACES, Numbers, Texts, Value
from unseen.kernels import codes

EXACT_DIGITS = 15  # as many digits as a float holds


class Kind(Enum):
    NUMBER = auto()
    MONTH = auto()
    DAY = auto()
    SECOND = auto()
    WORD = auto()  # a place in a vocabulary
    CHAR = auto()  # a code point
    PART = auto()  # a view with a few possible values, such as a weekday
    FLAG = auto()  # which layout or blank a cell has, or whether a number is zero
    CELL = auto()  # a fingerprint of all the fields of a cell
    TEXT = auto()  # a cell as it is written: the one kind whose values are strings


QUANTITIES = (Kind.NUMBER, Kind.MONTH, Kind.DAY, Kind.SECOND)


@dataclass(eq=False, repr=False)
class Field:
    """A *base* field is read from the text. A *view* is computed from its `sources`."""

    name: str
    kind: Kind
    column: int = 0
    show: Callable[[float], str] = "{:g}".format
    places: int = 0
    digits: int = 0
    """For a number that is written with so many significant digits, and no fixed decimals."""
    size: int = 0
    """How many values it could take, where its kind tells."""
    related: bool = True
    """Whether rules between fields are looked for on it."""
    sources: tuple["Field", ...] = ()
    compute: Callable[..., Array] | None = None
    part: str = ""
    """For a view of one field, which part of it, such as "year"."""
    definition: Expr | None = None
    """For a view that a rule brought in, and that no piece of the schema has."""

    @cached_property
    def bases(self) -> frozenset["Field"]:
        return bases_of(self.sources) if self.sources else frozenset([self])

    @cached_property
    def is_view(self) -> bool:
        return bool(self.sources)

    @property
    def unit(self) -> float:
        return float(10.0**-self.places)

    def view(self, label: str, kind: Kind, compute: Callable[..., Array], **more: Any) -> "Field":
        plain = Field(f"{label}({self.name})", kind, self.column, related=self.related)
        return replace(plain, **{"sources": (self,), "compute": compute, "part": label, **more})

    def value(self, records: "Records") -> Value:
        if self.kind is Kind.TEXT:
            return Texts(lambda: records[self], is_column=True)
        places = None if self.digits or self.places > MOST_PLACES else self.places
        return Numbers(records[self], places == 0, places)

    def coded(self, axis: Array) -> "Field":
        """A view: a value's place among these d, d for any other, and d + 1 for none."""
        if (key := axis.tobytes()) not in self._coded:
            self._coded[key] = self.view(
                "code", Kind.PART, partial(codes, axis), size=len(axis) + 2
            )
        return self._coded[key]

    @cached_property
    def _coded(self) -> dict[bytes, "Field"]:
        return {}

    def rounded(self, values: Array) -> Array:
        """Rounded to what its format can hold."""
        if self.digits > EXACT_DIGITS:
            return values
        scale: Array | float = 10.0**self.places
        if self.digits:
            magnitude = np.floor(np.log10(np.maximum(abs(values), self.unit)))
            scale = 10.0 ** np.clip(self.digits - 1 - magnitude, 0, self.places)
        result: Array = np.round(values * scale) / scale + 0.0  # which turns -0 into 0
        return result

    def nearest(self, numbers: Numbers) -> Array:
        """The result of a formula as this field holds it. Halves go up, as they do on invoices."""
        if self.digits > EXACT_DIGITS:
            return numbers.values
        return self.rounded(numbers.exact * (1 + 1e-15) if numbers.places != 0 else numbers.values)

    def error(self, values: Array) -> Array:
        """How far from its true value rounding can have put each."""
        relative = 10.0 ** (2 - min(self.digits, 14)) if self.digits else 1e-14
        result: Array = 0.500001 * self.unit + relative * abs(values)
        return result

    def __repr__(self) -> str:
        return f"<{self.name}>"


def defined(name: str, kind: Kind, column: int, definition: Expr, **more: Any) -> Field:
    """A view of the fields that an expression names."""
    sources, evaluate = tuple(names_in(definition)), evaluator(definition)

    def compute(*arrays: Array) -> Array:
        with np.errstate(all="ignore"):
            given = Records(len(arrays[0]), dict(zip(sources, arrays, strict=True)))
            return evaluate(given).as_numbers().exact

    return Field(
        name, kind, column, sources=sources, compute=compute, definition=definition, **more
    )


def bases_of(fields: Iterable[Field]) -> frozenset[Field]:
    return frozenset().union(*(field.bases for field in fields))


class Records(dict[Field, Array]):
    """Views are computed when they are first asked for."""

    def __init__(self, count: int, arrays: Mapping[Field, Array]) -> None:
        super().__init__(arrays)
        self.count = count

    def __missing__(self, view: Field) -> Array:
        assert view.compute
        values = self[view] = view.compute(*(self[source] for source in view.sources))
        return values

    def value(self, name: Any) -> Value:
        return name.value(self)

    def codes(self, name: Field, axis: Array) -> Array:
        return self[name.coded(axis)]

    def rows(self, places: Array) -> "Records":
        bases = {field: values[places] for field, values in self.items() if not field.is_view}
        return Records(len(places), bases)

    def some(self, places: Array) -> "Records":
        """As `rows`, but a base field is fetched only when it is first asked for."""
        return _Lazy(self, places)

    def replace(self, arrays: Mapping[Field, Array]) -> None:
        for view in [
            field for field in self if field.is_view and not field.bases.isdisjoint(arrays)
        ]:
            del self[view]
        self.update(arrays)

    def changed(self, arrays: Mapping[Field, Array]) -> "Records":
        """With these base fields replaced."""
        kept = {field: values for field, values in self.items() if field.bases.isdisjoint(arrays)}
        return Records(self.count, kept | dict(arrays))


class Selection(Records):
    """Some of the records, whose fields are fetched when they are first asked for."""

    def __init__(self, whole: Records, places: Array) -> None:
        super().__init__(len(places), {})
        self._whole, self._places = whole, places

    def __missing__(self, field: Field) -> Array:
        values = self[field] = self._whole[field].take(self._places)
        return values


class _Lazy(Selection):
    """It computes its own views, so that its base fields can be replaced."""

    def __missing__(self, field: Field) -> Array:
        return (Records if field.is_view else Selection).__missing__(self, field)
