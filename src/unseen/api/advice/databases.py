"""What related tables establish, and what a filling did."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from unseen.api.advice.findings import described
from unseen.api.advice.replay import replay_notes
from unseen.learning.replay import Replayed
from unseen.messages import aligned, counted, listed, listed_plainly, sections, visible
from unseen.model.related.database import DatabaseModel
from unseen.model.related.joins import Source
from unseen.model.related.siblings import Balance
from unseen.model.related.stating import balance_in_sql
from unseen.model.related.table import RelatedTable
from unseen.model.related.tables import RelatedTables
from unseen.model.rules.statements import Statement
from unseen.tables.dataset import ForeignKey
from unseen.tables.frameworks import is_frameworks_own
from unseen.tables.table import NULL, OPAQUE

_EXPECTED = 5  # how many children the other kinds of parent must lack, against chance


class DatabaseExplanation:
    """What `explain` gives for related tables. Its attributes are named as the JSON keys."""

    def __init__(
        self,
        learnt: DatabaseModel,
        found: Sequence[ForeignKey],
        personal: Callable[[], dict[str, str]],
        private: bool,
        replay: Replayed,
        unread: Mapping[str, int],
    ) -> None:
        self.replayed, self._set_aside = replay.count, Counter(replay.sizes) + Counter(unread)
        self._personal, self._title = personal, "Replaced:" if private else "Personal or secret:"
        self._learnt, self._real, self._found = learnt, learnt.real, found

    @property
    def tables(self) -> list[dict[str, Any]]:
        return [
            {
                "table": name,
                "rows": self._real.rows.sizes[name] + self._set_aside.get(name, 0),
                "copied": (why := self._learnt.fixed.get(name)) and described(why),
            }
            for name in self._real.schemas
        ]

    @property
    def links(self) -> list[dict[str, Any]]:
        return [
            {
                "child": foreign_key.child,
                "columns": list(foreign_key.columns),
                "parent": foreign_key.parent,
                "key": list(foreign_key.key),
                "declared": foreign_key not in self._found,
                "children": self._children(foreign_key),
            }
            for foreign_key in self._real.foreign_keys
        ]

    @cached_property
    def rules(self) -> list[dict[str, Any]]:
        return [
            {
                "table": name,
                "rule": said.text.replace(OPAQUE, ""),
                "columns": said.columns,
                "support": said.support,
                "across": across,
                "expression": said.expression and f"{said.table or name}: {said.expression}",
                "exceptions": said.exceptions,
            }
            for name, table in self._learnt.tables.items()
            for said, across in statements_of(table)
        ]

    @property
    def ties(self) -> list[dict[str, list[str]]]:
        return [
            {"columns": [f"{name}.{column.name}" for column in group]}
            for name, table in self._learnt.tables.items()
            for group in [
                *table.book.together,
                *(tie.columns for tie in table.ties if tie.is_joined),
            ]
        ]

    @property
    def near_ties(self) -> list[dict[str, list[str]]]:
        return [
            {"columns": [f"{name}.{column}" for column in tie.names]}
            for name, table in self._learnt.tables.items()
            for tie in table.near_ties
        ]

    @cached_property
    def personal(self) -> dict[str, str]:
        return self._personal()

    def to_dict(self) -> dict[str, Any]:
        keys = "tables", "links", "rules", "ties", "near_ties", "personal", "replayed"
        return {key: getattr(self, key) for key in keys}

    def __str__(self) -> str:
        tables = [
            [
                visible(table["table"]),
                counted(table["rows"], "row"),
                f"is copied: {visible(table['copied'])}" if table["copied"] else "",
            ]
            for table in self.tables
        ]
        all_found = len(self._found) == len(self._real.foreign_keys)
        foreign_keys = [
            [
                visible(str(foreign_key)),
                "{:,} to {:,} for each".format(*self._children(foreign_key))
                + (
                    ", found from the values"
                    if foreign_key in self._found and not all_found
                    else ""
                ),
            ]
            for foreign_key in self._real.foreign_keys
        ]

        def rules(across: bool) -> list[str]:
            return [
                f"{rule['table']}: {Statement(rule['rule'], [], rule['support'])}"
                for rule in self.rules
                if rule["across"] == across
            ]

        return sections(
            {
                "Tables:": aligned(tables),
                "Foreign keys, found from the values:" if all_found else "Foreign keys:": aligned(
                    foreign_keys
                )
                or ["none"],
                "Rules across tables:": rules(True),
                "Rules within a table:": rules(False),
                "Taken together from real rows:": [
                    listed_plainly(tie["columns"], width=80) for tie in self.ties
                ],
                self._title: aligned(
                    [[visible(name), kind] for name, kind in self.personal.items()]
                ),
                "Note:": list(replay_notes(self.replayed, "row")),
            }
        )

    def __repr__(self) -> str:
        return f"<Explanation of {counted(len(self._real.schemas), 'table')}>"

    def _children(self, foreign_key: ForeignKey) -> list[int]:
        counts = self._real.rows.child_counts(foreign_key)
        return [int(counts.min()), int(counts.max())] if len(counts) else [0, 0]


def statements_of(table: RelatedTable) -> Iterator[tuple[Statement, bool]]:
    """Each rule to show, and whether it spans tables."""
    for name, source in table.inherited.items():
        columns, dirt = [name, source.name], int(table.departing[name].sum())
        yield Statement(f"{name} = {source}", columns, table.size, dirt=dirt), True
    for one, other in table.agreeing:
        yield Statement(f"{one} = {other}", [str(one), str(other)], table.size), True
    for join in table.joins:
        if (
            isinstance(join, Source)
            and join.foreign_key.columns
            and (kinds := _only_kinds(table.real, join))
        ):
            text = f"{join} is {listed_plainly(kinds, 'or')}"
            yield Statement(text, [join.name], table.size), True
    for rule in table.siblings:
        said = Statement(rule.text, list(dict.fromkeys(map(str, rule.sources))), rule.support)
        if isinstance(rule, Balance):
            said = replace(
                said, sql=balance_in_sql(rule, table.real), table=rule.foreign_key.parent
            )
        yield said, True
    for name, link in table.shared.items():
        text = f"the rows of each {listed_plainly(link.columns)} share {name}"
        yield Statement(text, [name, *link.columns], table.size), True
    for path in table.paths:
        yield Statement(str(path), [path.column, path.part], table.size), True
    for reference in table.references:
        columns = [reference.column, *dict.fromkeys(part.column for part in reference.parts)]
        yield Statement(str(reference), columns, table.size), True
    for key in table.keys.all:
        if key not in table.keys.declared and key in table.keys.evident:
            text = f"{listed_plainly(key)} {'are unique together' if len(key) > 1 else 'is unique'}"
            yield Statement(text, list(key), table.size), False
    for formula in table.text_formulas:
        yield formula.statement, False
    for said in table.evidence.relations():
        yield said, not {*said.columns} <= {*table.own}


def _only_kinds(real: RelatedTables, source: Source) -> list[str]:
    """The categories of parent that have such children, where others plainly have none."""
    if not source.profile.is_category or len(source.path) > 1 or source.whole:
        return []
    unused, cells = real.unused(source), source.possible_cells(real.rows)
    childless = sum(cell in unused for cell in cells)
    share = (real.rows.child_counts(source.foreign_key) > 0).sum() / max(len(cells) - childless, 1)
    return sorted({*cells} - unused) if childless * share >= _EXPECTED else []


def doubts(learnt: DatabaseModel) -> Iterator[str]:
    """One or two rows that stand alone against a rule, as a line of totals does."""
    for name, table in learnt.tables.items():
        if is_frameworks_own(name):
            continue
        label = table.schema.columns[0]
        by_rows: dict[tuple[str, ...], list[str]] = {}
        for rule, rows in table.evidence.near_misses().items():
            own = (cell.replace(NULL, "") for cell in table.profiles[label].cells[rows])
            by_rows.setdefault(tuple(own), []).append(rule)
        for cells, rules in by_rows.items():
            yield (
                f"In {name}, the rule that {rules[0]} is lost to the row where {label} is "
                f"{listed([*cells])}. If that row is wrong, correct or delete it."
            )


@dataclass(frozen=True)
class Filled:
    """What `fill` added. Its `str()` is the summary that the command prints."""

    new: dict[str, int]
    """For each table, the rows that were made."""
    copied: dict[str, int]
    """For the tables that needed real rows, how many the target lacked and was given."""
    reasons: dict[str, str]
    """Why a table got real rows, or none."""
    notes: list[str]

    def __str__(self) -> str:
        total = sum(self.new.values()) + sum(self.copied.values())
        named = (name for name, count in self.new.items() if count or self.copied.get(name))
        table = aligned([[visible(name), self._outcome(name)] for name in named])
        notes = map(visible, self.notes)
        return "\n".join(
            [sections({f"Added {counted(total, 'row')}:": table}) or "Added no row.", *notes]
        )

    def _outcome(self, name: str) -> str:
        counts = {"new": self.new[name], "copied": self.copied.get(name)}
        parts = [f"{count:,} {word}" for word, count in counts.items() if count]
        return ", ".join(parts) + (
            f": {visible(self.reasons[name])}" if name in self.reasons else ""
        )
