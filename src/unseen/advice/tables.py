"""What a table's examples establish, and why its rows run short."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from unseen.advice import groups as grouped
from unseen.advice.private import real_values_note, replaced_notes
from unseen.advice.wording import PYTHON, Wording
from unseen.errors import Exhausted, UnseenError, warn
from unseen.grouped.table import GroupedTable
from unseen.issuing.rows import RowBatch
from unseen.learning import notable
from unseen.learning.rows import RowRules
from unseen.messages import aligned, counted, listed_plainly, sections, shortened
from unseen.private.finding import kinds_in
from unseen.records.moments import Moment
from unseen.rulebook.keys import Key
from unseen.rulebook.statements import TRUSTED, Statement
from unseen.rulebook.ties import Tie, described

NEAR_TIES = "Close, but drawn with noise, so new rows would break a formula there"
_MOST_NEAR_MISSES = 8
_NAME_WIDTH = 24


class TableExplanation:
    """What `explain` gives for rows. Rows are not counted and have no pattern."""

    size = fresh = pattern = None
    exact = False

    def __init__(
        self,
        learnt: RowRules,
        groups: GroupedTable | None = None,
        replaced: dict[str, str] | None = None,
        wording: Wording = PYTHON,
    ) -> None:
        self.replaced, self._wording = replaced, wording
        self.groups, self.group = groups, groups.key if groups else None
        self.learnt, self.examples, self.candidates = learnt, len(learnt.table.rows), ["rules"]

    @property
    def rules(self) -> list[dict[str, Any]]:
        own = (
            replace(statement, text=f"{statement.columns[0]}: {statement.text}")
            for statement in self.learnt.descriptions()
        )
        return [statement.to_dict() for statement in [*self.statements, *own]]

    @property
    def statements(self) -> list[Statement]:
        return list(grouped.statements(self.groups)) if self.groups else self.learnt.statements

    @cached_property
    def personal(self) -> dict[str, str]:
        table = self.learnt.table
        return kinds_in("", dict(zip(table.names, table.columns, strict=True))) | (
            self.replaced or {}
        )

    @property
    def tied(self) -> Sequence[Tie]:
        return grouped.ties(self.groups) if self.groups else self.learnt.ties

    @property
    def nearly_tied(self) -> Sequence[Tie]:
        return grouped.near_ties(self.groups) if self.groups else self.learnt.near_ties

    @property
    def near_ties(self) -> list[dict[str, list[str]]]:
        return [{"columns": list(tie.names)} for tie in self.nearly_tied]

    @property
    def ties(self) -> list[dict[str, list[str]]]:
        tables = self.groups.rules.tables.values() if self.groups else [self.learnt]
        groups = [group for table in tables for group in table.book.together]
        groups += (tie.columns for tie in self.tied if tie.is_joined)
        return [{"columns": [str(column.name) for column in group]} for group in groups]

    @cached_property
    def near_misses(self) -> dict[str, list[str]]:
        """Rules that nearly hold, with the places of the rows that break them."""
        found = list(notable.near_misses(self.learnt.model).items())[:_MOST_NEAR_MISSES]
        return {rule: list(map(self.learnt.table.place, rows)) for rule, rows in found}

    @property
    def lost(self) -> dict[str, list[str]]:
        """The near misses that output does not keep to."""
        kept = {rule.text for rule in self.learnt.model.likely if rule.exceptions}
        return {rule: places for rule, places in self.near_misses.items() if rule not in kept}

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
        # An amount is no one's key, so a repeat of one needs no word.
        keys = [key for key in self.learnt.keys if key.by_chance and not key.is_amount]
        if keys and not self.groups:
            caveats.append(
                f"{', and '.join(map(str, keys))}, perhaps by chance, so in a long run one row "
                "repeats an example there, unless it has a ledger (--ledger FILE)"
            )
        if self.replaced is None:
            caveats += real_values_note(self.personal, self._wording)
        else:
            caveats += replaced_notes(self.replaced, self.personal)
        return caveats

    @property
    def assumption(self) -> str:
        shape = (
            f"{counted(self.examples, 'row')} of {counted(len(self.learnt.table.names), 'column')}"
        )
        return "; ".join(
            [
                f"learnt from {shape}, assuming that the table has no rule that they do not show",
                *([grouped.summary(self.groups)] if self.groups else []),
                *self.caveats,
            ]
        )

    def to_dict(self) -> dict[str, Any]:
        keys = "examples", "candidates", "size", "fresh", "pattern", "exact", "rules", "near_misses"
        return {
            key: getattr(self, key) for key in [*keys, "ties", "near_ties", "group", "personal"]
        }

    def __str__(self) -> str:
        columns = [
            (shortened(statement.columns[0], _NAME_WIDTH), statement.text)
            for statement in self.learnt.descriptions()
        ]
        width = max(len(name) for name, _ in columns)
        lines = {
            f"Columns, from {counted(self.examples, 'distinct row')}:": [
                f"{name:{width}}  {shortened(text, 160)}" for name, text in columns
            ],
            "Groups:": [grouped.summary(self.groups)] if self.groups else [],
            "Rules:": [
                statement.text if self.examples < TRUSTED else str(statement)
                for statement in self.statements
            ],
            "Tied by no formula that was found, so taken together from real rows:": described(
                self.tied
            ),
            f"{NEAR_TIES}:": described(self.nearly_tied),
            "Rules that nearly hold:": [
                f"{rule}, but for {listed_plainly(places)}" for rule, places in self.lost.items()
            ],
            "Personal or secret:": aligned(
                [[shortened(name), kind] for name, kind in self.personal.items()]
            ),
            "Note:": self.caveats,
        }
        return sections(lines)

    def __repr__(self) -> str:
        return f"<Explanation of {counted(self.examples, 'row')}>"


def explained(
    error: Exhausted, batch: RowBatch, others: Sequence[Key] | None, wording: Wording
) -> Exhausted:
    """The same shortage, with what stopped most rows and the way out.

    `others` are the keys that would run out next. It is None where a rules file states the keys.
    """
    if counter := batch.spent_counter:
        [column] = counter.columns
        why = (
            f"{column.name} counts on, and its digits hold no more. Give examples with more digits"
        )
        if column.declared.highest < math.inf:
            why = (
                f"{column.name} counts on, and its type ends at {column.declared.highest:,}. "
                "Give it a wider type"
            )
    elif key := batch.spent_key:
        why = _spent_keys([key, *(others or ())], others is None, wording)
    elif batch.cause.startswith("the rule "):
        why = f"almost none meets {batch.cause}. Loosen it, or give examples further from its edge"
    elif batch.book.together and batch.cause != "the rules":
        why = "the rest are examples or have been given, since tied cells come from real rows"
        if batch.ties:
            why += f". Lift a tie with {wording.free(str(batch.ties[0].follower.name))}"
    elif batch.cause == "the rules":
        why = "the rules leave no more"
    else:
        why = (
            "the rest are examples or have been given. More columns or more varied examples "
            "leave more"
        )
    return Exhausted(f"{error}: {why}", error.available)


def tie_warning(ties: Sequence[Tie], only_keys_vary: bool, wording: Wording) -> str:
    return (
        f"{'; '.join(described(ties))} by no formula that was found, so they come together from "
        f"real rows{', and nothing but keys is left to vary' if only_keys_vary else ''}; give one "
        f"with {wording.rules}, or lift a tie with {wording.free(str(ties[0].follower.name))}"
    )


def near_tie_warning(ties: Sequence[Tie], wording: Wording, table: str = "") -> str:
    """In a database, the options name the `table` too."""
    own = [column for column in ties[0].columns if column.origin is None]
    names = [(f"{table}." if table else "") + str(column.name) for column in own]
    follower = names[own.index(ties[0].follower)]
    tying = "" if ties[0].is_joined else f", tie them as in {wording.together(names)}"
    return (
        f"{'; '.join(described(ties))} closely, but with what looks like noise. If a formula "
        f"gives that, new rows break it: state it with {wording.rules}{tying}, or accept the "
        f"noise with {wording.free(follower)}"
    )


def check_ties_in_file(learnt: RowRules, wording: Wording) -> None:
    """A rules file must hold the real cells of a tie, and only a user may give whole rows away."""
    names = [str(column.name) for group in learnt.book.together for column in group]
    asked = {name.casefold() for group in learnt.asked.together for name in group}
    if not learnt.ties or asked >= {*map(str.casefold, names)}:
        return
    if learnt.only_keys_vary:
        raise UnseenError(
            f"{tie_warning(learnt.ties, True, wording)}. A rules file would give whole real rows "
            f"away, so none was written. Give {wording.together(names)} to write it all the same"
        )
    warn_of_real_cells(learnt.ties, wording)


def warn_of_real_cells(ties: Sequence[Tie], wording: Wording) -> None:
    if names := list(dict.fromkeys(name for tie in ties for name in tie.names)):
        held = f"The file holds real cells of {listed_plainly(names, width=200)}"
        warn(f"{tie_warning(ties, False, wording)}. {held}")


def _spent_keys(keys: Sequence[Key], stated: bool, wording: Wording) -> str:
    have = "these have" if len(keys) > 1 or len(keys[0].columns) > 1 else "has"
    problem = f"{', '.join(map(str, keys))} in the examples, and {have} no more new values"
    if stated:
        return f"{problem}. Widen a range in the rules file, or delete that rule there"
    names = list(dict.fromkeys(name for key in keys for name in key.names))
    ways = f"{wording.reuse(names)} to let {'them' if len(names) > 1 else 'it'} repeat"
    if all(key.could_count for key in keys):
        ways += f", or {wording.extend} to count on"
    return f"{problem}. Give {ways}"
