"""All that changes while rows are made. None of it is in the model."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from unseen.expressions.arrays import Array
from unseen.findings import Finding, Report, unheard
from unseen.model.related.keys import TableKeys
from unseen.parts import Part
from unseen.progress import Progress, silent
from unseen.synthesis.used_keys import UsedKeys
from unseen.tables.linked import Cells, Rows
from unseen.tables.withheld import Withheld
from unseen.theory.languages.protocols import Bookmarks


class Destination(Protocol):
    """Where the rows of related tables go."""

    def cells(self, table: str, columns: Sequence[str]) -> Cells:
        """Those that it holds already."""

    def last_used(self, table: str, column: str) -> int | None:
        """The last value that a sequence has given out."""

    def accepts(self, table: str, cells: Cells) -> Array:
        """Which rows keep the declared types and checks."""

    def meeting(self, table: str, cells: Cells, condition: str) -> Array:
        """Which rows meet a condition of the schema."""


class Unsampled(Protocol):
    """A source of which only a sample was read."""

    def highest(self, table: str, column: str) -> Array:
        """The cells that a counter must pass."""

    def sharing(self, table: str, key: Sequence[str], cells: Cells) -> Cells:
        """At least those rows that have one of these values of a key."""


@dataclass
class FillTally:
    """What has become of the tables of a database. Each attribute is by table."""

    made: Counter[str] = field(default_factory=Counter)
    copied: dict[str, int] = field(default_factory=dict)
    fixed: dict[str, Finding] = field(default_factory=dict)
    """Those that do not grow, with the reason."""
    kept: Counter[str] = field(default_factory=Counter)
    """In those that grow, the real rows that were written once."""
    outgrown: list[str] = field(default_factory=list)
    """Those in which a row that was there already holds other totals of new rows."""
    raised: dict[tuple[str, str, str], Counter[str]] = field(default_factory=dict)
    """By table, count and key, how many more children each row has that was there already."""
    keys: dict[str, TableKeys] = field(default_factory=dict)
    """With those that ran out on the way."""
    last_batch: Rows | None = None
    are_new: dict[str, Array] = field(default_factory=dict)
    """Which of its rows were added, and are no real ones."""
    left_out: Counter[tuple[str, Finding]] = field(default_factory=Counter)
    """The rows that could not be made, by their cause."""
    lost: Counter[str] = field(default_factory=Counter)
    """How many rows were left out, counting those that lost a parent."""
    renamed: Counter[str] = field(default_factory=Counter)
    """How many rows have all the amounts of a real one, or, if there are none, all its dates."""
    unmarked: Counter[str] = field(default_factory=Counter)
    """How many rows lack the watermark, and have no ancestor that bears it for them."""


@dataclass
class Run:
    used: UsedKeys
    marks: Bookmarks = field(default_factory=dict)
    """Where the last run with the same ledger stopped."""
    report: Report = unheard
    progress: Progress = silent
    watermark: bool = False
    """Whether new rows are marked, as all are that a user gets."""
    may_widen: Callable[[], bool] = lambda: True
    """If not, the rows end where they would have to be drawn more widely."""
    widened: bool = False
    """Whether rows have been drawn further from the examples than those of a short run are."""
    part: Part = field(default_factory=Part)
    may_redraw: bool = True
    has_redrawn: bool = False
    """Whether some cells of whole rows were drawn again for the watermark, as in no short run."""
    withheld: Withheld = field(default_factory=Withheld)

    # For a database.
    destination: Destination | None = None
    closed: Mapping[str, str] = field(default_factory=dict)
    """The tables that get no rows. Each has advice to show if other tables need some."""
    hides_dates: bool = False
    """Whether the source's dates are real ones, which no new row should keep."""
    about_people: Collection[str] = ()
    set_aside: Mapping[str, Cells] = field(default_factory=dict)
    """The source's rows that were not learnt from. Their keys are used all the same."""
    originals: Mapping[str, Cells] = field(default_factory=dict)
    """The source's cells before any was replaced. They show which rows the target has."""
    unchanged: Mapping[str, Array] = field(default_factory=dict)
    """The rows that a user wants with their `originals`."""
    unsampled: Mapping[str, Unsampled] = field(default_factory=dict)
    """For each table of which the model has only some rows."""
    weights: Mapping[str, float] = field(default_factory=dict)
    """How many rows of the source one of the model's stands for, unless just itself."""
    exact: Mapping[str, int] = field(default_factory=dict)
    """The tables that get just so many rows."""
    tally: FillTally = field(default_factory=FillTally)

    def next_generator(self, seed: int) -> np.random.Generator:
        """That of the next batch, so that a run with a ledger goes on where the last stopped."""
        turn = self.marks["rows"] = self.marks.get("rows", 0) + 1
        own = self.part if self.part.total > 1 else ()
        return np.random.Generator(np.random.PCG64([seed % (1 << 128), turn, *own]))
