"""What a table's examples establish, and why its rows run short."""

from collections import Counter
from functools import cached_property
from typing import Any

from unseen.advice.wording import Wording
from unseen.errors import Exhausted
from unseen.messages import counted, listed, listed_plainly, sections, shortened
from unseen.records.moments import Moment
from unseen.rules import notable
from unseen.rules.notable import Statement
from unseen.rules.replay import TRUSTED
from unseen.rules.rows import RowRules

_MOST_NEAR_MISSES = 8
_NAME_WIDTH = 24


class TableExplanation:
    """What `explain` gives for rows. Rows are not counted and have no pattern."""

    size = fresh = pattern = None
    exact = False

    def __init__(self, learnt: RowRules) -> None:
        self.learnt, self.examples, self.candidates = learnt, len(learnt.table.rows), ["rules"]

    @property
    def rules(self) -> list[dict[str, Any]]:
        own = (
            Statement(f"{one.columns[0]}: {one.text}", one.columns, one.support)
            for one in self.learnt.descriptions()
        )
        return [one.to_dict() for one in [*self.learnt.statements, *own]]

    @cached_property
    def near_misses(self) -> dict[str, list[str]]:
        """Rules that nearly hold, with the places of the rows that break them."""
        found = list(notable.near_misses(self.learnt.model).items())[:_MOST_NEAR_MISSES]
        return {rule: list(map(self.learnt.table.place, rows)) for rule, rows in found}

    @property
    def caveats(self) -> list[str]:
        caveats = []
        for column in self.learnt.schema.columns:
            for piece in column.pieces:
                if isinstance(piece, Moment) and piece.ambiguity:
                    caveats.append(
                        f"{column.name} may be {piece.ambiguity}, so it is a real date either way"
                    )
        if self.examples < TRUSTED:
            caveats.append(
                f"{counted(self.examples, 'row')} cannot show every rule, so a true one may be "
                "missed"
            )
        if names := self.learnt.drawn_from_real:
            caveats.append(
                f"the words of {listed(names, 12)} are drawn from the real cells: this is not "
                "anonymisation"
            )
        return caveats

    @property
    def assumption(self) -> str:
        shape = (
            f"{counted(self.examples, 'row')} of {counted(len(self.learnt.table.names), 'column')}"
        )
        return "; ".join(
            [
                f"learnt from {shape}, assuming that the table has no rule that they do not show",
                *self.caveats,
            ]
        )

    def to_dict(self) -> dict[str, Any]:
        keys = "examples", "candidates", "size", "fresh", "pattern", "exact", "rules", "near_misses"
        return {key: getattr(self, key) for key in keys}

    def __str__(self) -> str:
        columns = [
            (shortened(one.columns[0], _NAME_WIDTH), one.text) for one in self.learnt.descriptions()
        ]
        width = max(len(name) for name, _ in columns)
        lines = {
            f"Columns, from {counted(self.examples, 'distinct row')}:": [
                f"{name:{width}}  {shortened(text, 160)}" for name, text in columns
            ],
            "Rules:": [
                one.text if self.examples < TRUSTED else str(one) for one in self.learnt.statements
            ],
            "Rules that nearly hold:": [
                f"{rule}, but for {listed_plainly(places)}"
                for rule, places in self.near_misses.items()
            ],
            "Note:": self.caveats,
        }
        return sections(lines)

    def __repr__(self) -> str:
        return f"<Explanation of {counted(self.examples, 'row')}>"


def explained(
    error: Exhausted, dropped: Counter[str], learnt: RowRules, wording: Wording
) -> Exhausted:
    """The same shortage, with what stopped most rows and the way out."""
    [(cause, _)] = dropped.most_common(1) or [("the rules", 0)]
    key = next((key for key in learnt.keys if cause == f"break: {key}"), None)
    if key:
        names = ",".join(key.names)
        counts = any(
            one.kind.name in ("NUMBER", "DAY", "MONTH", "SECOND") for one in key.columns[0].bases
        )
        ways = [f"{wording.extend} to count on"] * (
            counts and not key.columns[1:] and not key.counter
        )
        ways += [
            f"{wording.reuse.format(names)} to let it repeat",
            f"{wording.columns} to leave it out",
        ]
        why = (
            f"{key} in the examples, and has no more new values. Give "
            f"{listed_plainly(ways, 'or', 200)}"
        )
    elif cause.startswith("the rule "):
        why = f"almost none meets {cause}. Loosen it, or give examples further from its edge"
    elif cause == "the rules":
        why = "the rules leave no more, or a counter has run out of digits"
    else:
        why = (
            "the rest are examples or have been given. More columns or more varied examples "
            "leave more"
        )
    return Exhausted(f"{error}: {why}", error.available)
