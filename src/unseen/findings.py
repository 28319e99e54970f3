"""What a stage has to tell, as data. `api.advice.findings` puts it into words."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from unseen.errors import Exhausted


class Cause(Enum):
    # Why a row was dropped, or why rows ran out.
    EXAMPLE = auto()
    REPEATED = auto()
    ISSUED = auto()
    USED_KEY = auto()
    SPENT_COUNTER = auto()
    STATED_RULE = auto()
    LEARNT_RULE = auto()

    # Why a table of a database gets no new rows.
    FRAMEWORK_TABLE = auto()
    OTHER_SCHEMA = auto()
    COPIED_AS_ASKED = auto()
    SKIPPED = auto()
    EMPTY = auto()
    LOOKUP_TABLE = auto()
    NO_NEW_KEY = auto()
    TOTALS_OF_CHILDREN = auto()
    TOTALS_IN_PARENT = auto()
    DEPENDENT_SIBLINGS = auto()
    ONLY_FOREIGN_KEYS = auto()
    NEEDED_BY_COPIES = auto()
    KEPT_ONCE = auto()

    # What went otherwise than a user may expect.
    BEYOND_EXAMPLES = auto()
    BLOCKED_RANGE = auto()
    SHIFTED_BY_CONDITION = auto()
    SHIFTED_BY_FILTER = auto()
    CHANCE_KEY_REPEATS = auto()
    NO_WHOLE_GROUPS = auto()
    OTHER_ROWS_IN_TARGET = auto()


@dataclass(frozen=True)
class Finding:
    kind: Cause
    columns: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    """Each as it is stated."""
    tables: tuple[str, ...] = ()
    evidence: tuple[object, ...] = ()
    """The figures that show it."""


Report = Callable[[Finding], None]


def unheard(finding: Finding) -> None:
    """The report of a trial run."""


class Shortage(Exhausted):
    """Rows have run out. The finding has what stopped most of the last ones."""

    def __init__(self, finding: Finding, available: int) -> None:
        super().__init__("the rows have run out", available)
        self.finding = finding
