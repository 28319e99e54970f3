"""A rule is a condition on a record, with what is known about it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.evaluating import Evaluator, checker, evaluator
from unseen.expressions.tree import Expr
from unseen.model.rules.cells import Cell
from unseen.tables.encoders.fields import Field, Records, bases_of


class Family(StrEnum):
    """Where a rule comes from. All but the last two are learnt."""

    RANGE = auto()
    SEEN = auto()
    ALPHABET = auto()
    REAL_DATE = auto()
    AGE = auto()
    CLOCK = auto()
    ZONE = auto()
    BETWEEN = auto()
    FORMULA = auto()
    LABEL = auto()
    ORDER = auto()
    GAP = auto()
    RATIO = auto()
    DIFFER = auto()
    LOOKUP = auto()
    COMBINATIONS = auto()
    RANGE_BY_CATEGORY = auto()
    CHECK_DIGIT = auto()
    AUDITED = auto()  # a trial batch broke it
    WRITTEN = auto()  # by a user, or by a database's CHECK


LISTS = Family.SEEN, Family.LOOKUP, Family.COMBINATIONS
"""Those that allow only the values, or the combinations of values, that were seen."""


@dataclass(eq=False)
class Rule:
    family: Family
    condition: Expr
    fields: tuple[Field, ...]
    text: str
    """What it says, for people. No code reads it."""
    target: Field | None = None
    """A field that it computes from the others."""
    formulas: Mapping[Field, Expr] = field(default_factory=dict)
    """For each base field of the target."""
    soft: bool = False
    """Whether it is a range, a step or a code's pattern, and no calendar, word list or check."""
    bounds: tuple[float, float] = (-np.inf, np.inf)
    """Of a range or a gap."""
    looseness: float = 0
    """Within its family, tighter rules are the more telling."""
    support: int = 0
    exceptions: int = 0
    """If it is only *likely*, the few examples that break it. Output keeps it all the same."""
    check: tuple[int, str] | None = None
    """For a check digit, the number of its layout and the name of its scheme."""
    cell: Cell | None = None
    """For a written formula, the cell that it gives, whose view is the target."""
    fills_blanks: bool = False
    """Whether that cell is blank just where the formula is NULL."""
    rounded: "Callable[[], Rule] | None" = None
    """If its bounds are the extremes of some examples, it gives the rule with round ones."""
    stated: bool = False
    """Whether a person wrote it or can see it in a file, so that no edit of another removes it."""

    def holds(self, records: Records) -> Array:
        """For each record. One that lacks a field of the rule is out of scope, and obeys it."""
        return self._holds(records)

    def solved(self, records: Records) -> dict[Field, Array]:
        """The base fields of the target, as the others fix them. A blank stays blank."""
        with np.errstate(all="ignore"):
            values = {field: formula(records) for field, formula in self._formulas.items()}
            if self.cell:
                return self.cell.assigned(values[self.cell.view], records, self.fills_blanks)
        numbers = {field: value.as_numbers() for field, value in values.items()}
        if len(numbers) > 1:  # a whole cell from a table, in which a field may well be absent
            return {field: own.values for field, own in numbers.items()}
        [(one, own)] = numbers.items()
        new = own.values if self.family is Family.LOOKUP else one.nearest(own)
        return {one: np.where(np.isnan(new + records[one]), records[one], new)}

    def scope(self, records: Records) -> Array:
        if self.check:
            return records[self.fields[1]] == self.check[0]
        if self.family is Family.LABEL:
            return np.ones(records.count, bool)
        if self.family is Family.FORMULA and self.target:  # it may take a blank for zero
            with np.errstate(all="ignore"):
                return present(records[self.target]) & ~self._formulas[self.target](records).is_null
        return np.logical_and.reduce([present(records[field]) for field in self.fields])

    @cached_property
    def bases(self) -> frozenset[Field]:
        return bases_of(self.fields)

    @property
    def columns(self) -> list[int]:
        return sorted({base.column for base in self.bases})

    @property
    def is_published(self) -> bool:
        """Whether it is a check digit of a scheme that has a name."""
        return self.check is not None and not self.check[1].startswith("mod ")

    def __str__(self) -> str:
        return self.text

    @cached_property
    def _holds(self) -> Callable[[Records], Array]:
        return checker(self.condition)

    @cached_property
    def _formulas(self) -> dict[Field, Evaluator]:
        return {field: evaluator(formula) for field, formula in self.formulas.items()}
