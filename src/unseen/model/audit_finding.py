"""What an audit finds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto

from unseen.expressions.printing import sql
from unseen.expressions.tree import Expr

FEWEST_EXAMPLES = 30  # a rule that rests on fewer stops no job


class FindingKind(StrEnum):
    LEAK = auto()
    RULE = auto()
    COPY = auto()
    SHIFT = auto()


class Form(Enum):
    """What was compared."""

    CONDITION = auto()  # one on a single row
    FORMAT = auto()
    CONTAINMENT = auto()  # the first column has the text of the second within it
    LOOKUP = auto()  # the first column fixes the second
    COMBINATION = auto()
    UNIQUE = auto()
    SEQUENCE = auto()  # within the first column and in the order of the second, the third is sorted
    REFERENCE = auto()  # a foreign key, to the `table`
    SHARE = auto()
    VARIETY = auto()
    COPY = auto()
    LEAK = auto()


_KINDS = {
    Form.SHARE: FindingKind.SHIFT,
    Form.VARIETY: FindingKind.SHIFT,
    Form.COPY: FindingKind.COPY,
    Form.LEAK: FindingKind.LEAK,
}


@dataclass(frozen=True)
class AuditFinding:
    form: Form
    columns: tuple[str, ...]
    real: float
    other: float
    """The share of the rows on each side that it concerns."""
    condition: Expr | None = None
    """For a rule, what real rows obey. For a share, what is counted."""
    support: int = 0
    """How many real rows a rule applies to."""
    is_sure: bool = True
    """Whether chance is ruled out, given how much was compared. Else it is only worth mending."""
    table: str = ""
    """In a database, the one whose rows it concerns."""

    @property
    def kind(self) -> FindingKind:
        return _KINDS.get(self.form, FindingKind.RULE)

    @property
    def expression(self) -> str | None:
        return sql(self.condition) if self.condition and self.kind is FindingKind.RULE else None

    def within(self, table: str, qualified: Mapping[str, str] = {}) -> "AuditFinding":
        """With the table before each column's name, unless `qualified` gives that otherwise."""
        names = tuple(qualified.get(name, f"{table}.{name}") for name in self.columns)
        return replace(self, columns=names, table=table)

    @property
    def is_failure(self) -> bool:
        return self.kind in (FindingKind.RULE, FindingKind.LEAK)
