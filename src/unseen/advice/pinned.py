"""What a rules file says."""

from dataclasses import replace
from typing import Any

from unseen.advice import groups as grouped
from unseen.grouped.table import GroupedTable
from unseen.messages import aligned, counted, listed_plainly, sections, shortened
from unseen.pinned.rows import PinnedRows
from unseen.pinned.stated import Stated
from unseen.pinned.values import PinnedValues
from unseen.rulebook.statements import Statement
from unseen.rulebook.ties import Tie
from unseen.text_table import Privacy


class PinnedExplanation:
    """It has the keys that an explanation of rows has, and `conditions`."""

    size = fresh = pattern = None
    exact = False

    def __init__(
        self, learnt: PinnedRows | PinnedValues, stated: Stated, source: str, examples: int
    ) -> None:
        self.learnt, self._source, self.examples = learnt, source, examples
        self.candidates, self.conditions = ["rules"], stated.conditions + stated.where
        self.near_misses: dict[str, list[str]] = {}
        self.lost = self.near_misses
        self.ties = [{"columns": names} for names in stated.together]
        self.caveats: list[str] = []
        self.tied: list[Tie] = []
        self.nearly_tied: list[Tie] = []
        self.near_ties: list[dict[str, list[str]]] = []
        self.groups: GroupedTable | None = None
        self.personal = dict(Privacy(mask=stated.mask).chosen)
        self.group = stated.group or None

    @property
    def statements(self) -> list[Statement]:
        """Rules that span rows are learnt from the seed rows, and so are not stated in the file."""
        own = self.learnt.statements
        across = grouped.statements(self.groups) if self.groups else ()
        return [*own, *(statement for statement in across if statement.expression is None)]

    @property
    def rules(self) -> list[dict[str, Any]]:
        own = (
            replace(statement, text=": ".join([*statement.columns, statement.text]))
            for statement in self.learnt.descriptions()
        )
        return [
            replace(statement, support=self.examples).to_dict()
            for statement in [*self.statements, *own]
        ]

    @property
    def assumption(self) -> str:
        return f"by the rules of {self._source}, learnt from {counted(self.examples, 'example')}"

    def to_dict(self) -> dict[str, Any]:
        keys = ["examples", "candidates", "size", "fresh", "pattern", "exact", "rules"]
        return {
            key: getattr(self, key)
            for key in [
                *keys,
                "near_misses",
                "ties",
                "near_ties",
                "group",
                "personal",
                "conditions",
            ]
        }

    def __str__(self) -> str:
        fields = [
            [*map(shortened, statement.columns), shortened(statement.text, 160)]
            for statement in self.learnt.descriptions()
        ]
        words = (
            [f"or one of {counted(len(self.learnt.unsplit), 'word')}"]
            if isinstance(self.learnt, PinnedValues) and self.learnt.unsplit
            else []
        )
        title = "Columns" if isinstance(self.learnt, PinnedRows) else "Values"
        return sections(
            {
                f"{title}, from {counted(self.examples, 'example')}:": [*aligned(fields), *words],
                "Groups:": [grouped.summary(self.groups)] if self.groups else [],
                "Rules:": [statement.text for statement in self.statements],
                "Taken together from real rows:": [
                    listed_plainly(one["columns"]) for one in self.ties
                ],
                "Conditions:": self.conditions,
            }
        )
