"""What a rules file says."""

from dataclasses import replace
from typing import Any

from unseen.api.advice import groups as grouped
from unseen.messages import aligned, counted, listed_plainly, sections, shortened
from unseen.model.files.column import EditedColumn
from unseen.model.files.stated import Stated
from unseen.model.files.table import EditedTable
from unseen.model.model import Model
from unseen.model.rules.statements import Statement
from unseen.model.rules.ties import Tie
from unseen.model.rules.written import spans_rows


class SavedExplanation:
    """It has the keys that an explanation of rows has, and `conditions`."""

    size = fresh = pattern = audit = None
    exact, replayed = False, 0

    def __init__(
        self,
        learnt: EditedTable | EditedColumn,
        model: Model,
        stated: Stated,
        source: str,
        examples: int,
    ) -> None:
        self.learnt, self._source, self.examples = learnt, source, examples
        self.candidates, self.conditions = ["rules"], stated.conditions + stated.where
        self.near_misses: dict[str, list[str]] = {}
        self.lost = self.near_misses
        self.ties = [{"columns": names} for names in stated.together]
        self.caveats: list[str] = []
        self.privacy_notes: list[str] = []
        self.tied: list[Tie] = []
        self.near_ties: list[dict[str, list[str]]] = []
        self.groups, self._words = model.groups, model.column.unsplit if model.column else ()
        self.personal = dict(stated.options.masked)
        self.group = stated.group or None
        tables = model.database.tables.values() if model.database else ()
        written = (text for table in tables for text in table.options.where if text in stated.rules)
        self._added = [Statement(text, [], 0, sql=text) for text in written if spans_rows(text)]

    @property
    def statements(self) -> list[Statement]:
        """Those of a grouped table that one row cannot show come last."""
        across = grouped.statements(self.groups) if self.groups else ()
        spanning = (said for said in across if not said.expression or spans_rows(said.expression))
        return [*self.learnt.statements, *spanning, *self._added]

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
        words = [f"or one of {counted(len(self._words), 'word')}"] if self._words else []
        title = "Columns" if isinstance(self.learnt, EditedTable) else "Values"
        return sections(
            {
                f"{title}, from {counted(self.examples, 'example')}:": [*aligned(fields), *words],
                "Groups:": [grouped.summary(self.groups)] if self.groups else [],
                "Rules:": [statement.text for statement in self.statements],
                "Taken together from real rows:": [
                    listed_plainly(tie["columns"]) for tie in self.ties
                ],
                "Conditions:": self.conditions,
            }
        )
