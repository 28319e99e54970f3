"""What a table's examples establish, and why its rows run short."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from unseen.api.advice import groups as grouped
from unseen.api.advice.audits import Audit
from unseen.api.advice.findings import described
from unseen.api.advice.privacy import privacy_notes, some
from unseen.api.advice.replay import replay_notes
from unseen.api.advice.wording import PYTHON, Wording
from unseen.errors import UnseenError, warn
from unseen.findings import Cause, Finding
from unseen.learning.near_misses import near_misses
from unseen.learning.rows import TableLearner
from unseen.messages import aligned, counted, listed_plainly, sections, shortened
from unseen.model.model import Model
from unseen.model.rules.keys import Key
from unseen.model.rules.statements import TRUSTED, Statement
from unseen.model.rules.ties import Tie, described_ties
from unseen.model.table import TableModel
from unseen.options import Options
from unseen.privacy.anonymised import Anonymised
from unseen.privacy.anonymising import personal_columns
from unseen.tables.dataset import Dataset
from unseen.tables.encoders.moments import Moment

_MOST_NEAR_MISSES = 8
_NAME_WIDTH = 24


class TableExplanation:
    """What `explain` gives for rows. Rows are not counted and have no pattern."""

    size = fresh = pattern = None
    exact = False

    def __init__(
        self,
        learnt: TableLearner,
        model: Model,
        private: Anonymised,
        replayed: int,
        audit: Audit | None,
        wording: Wording = PYTHON,
    ) -> None:
        self.private, self._wording, self.groups = private, wording, model.groups
        self.group = model.grouping.key if model.grouping else None
        self.learnt, self.examples, self.candidates = (
            learnt,
            len({*private.data.table.rows}),
            ["rules"],
        )
        self._flat, self.replayed, self.audit = learnt.model, replayed, audit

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
        if self.learnt.options.private:
            return self.private.kinds
        return personal_columns(Dataset.of(self.learnt.table)) | self.private.kinds

    @property
    def tied(self) -> Sequence[Tie]:
        return grouped.ties(self.groups) if self.groups else self._flat.ties

    @property
    def near_ties(self) -> list[dict[str, list[str]]]:
        ties = grouped.near_ties(self.groups) if self.groups else self._flat.near_ties
        return [{"columns": list(tie.names)} for tie in ties]

    @property
    def ties(self) -> list[dict[str, list[str]]]:
        tables = self.groups.rules.tables.values() if self.groups else [self._flat]
        groups = [group for table in tables for group in table.book.together]
        groups += (tie.columns for tie in self.tied if tie.is_joined)
        return [{"columns": [str(column.name) for column in group]} for group in groups]

    @cached_property
    def near_misses(self) -> dict[str, list[str]]:
        """Rules that nearly hold, with the places of the rows that break them."""
        found = list(near_misses(self.learnt.learner).items())[:_MOST_NEAR_MISSES]
        return {rule: self.learnt.table.places(rows) for rule, rows in found}

    @property
    def lost(self) -> dict[str, list[str]]:
        """The near misses that output does not keep to."""
        kept = {rule.text for rule in self.learnt.learner.likely if rule.exceptions}
        return {rule: places for rule, places in self.near_misses.items() if rule not in kept}

    @property
    def caveats(self) -> list[str]:
        caveats = list(replay_notes(self.replayed, "row"))
        for column in self._flat.encoder.columns:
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
        return caveats

    @property
    def privacy_notes(self) -> list[str]:
        return list(privacy_notes(self.private.kinds, self.private.thinned, self._wording))

    @property
    def assumption(self) -> str:
        shape = (
            f"{counted(self.examples, 'row')} of {counted(len(self.learnt.table.names), 'column')}"
        )
        grouping = f", {grouped.manner(self.groups)}" if self.groups else ""
        basis = ", assuming that the table has no rule that they do not show"
        parts = [f"learnt from {shape}{grouping}" + basis * (not self.audit)]
        if tied := {name for tie in self.tied for name in tie.names}:
            parts.append(f"{len(tied)} columns are tied to real rows, as explain shows")
        return "; ".join([*parts, *([self.audit.verdict] if self.audit else []), *self.caveats])

    def to_dict(self) -> dict[str, Any]:
        keys = "examples", "candidates", "size", "fresh", "pattern", "exact", "rules", "near_misses"
        return {
            key: getattr(self, key)
            for key in [*keys, "ties", "near_ties", "group", "personal", "replayed"]
        }

    def __str__(self) -> str:
        columns = [
            (shortened(statement.columns[0], _NAME_WIDTH), statement.text)
            for statement in self.learnt.descriptions()
        ]
        width, thinned = max(len(name) for name, _ in columns), self.private.thinned
        lines = {
            f"Columns, from {counted(self.examples, 'distinct row')}:": [
                f"{name:{width}}  {shortened(text, 160)}" for name, text in columns
            ],
            "Groups:": [grouped.summary(self.groups)] if self.groups else [],
            "Rules:": [
                statement.text if self.examples < TRUSTED else str(statement)
                for statement in self.statements
            ],
            "Tied by no formula that was found, so taken together from real rows:": described_ties(
                self.tied
            ),
            "Rules that nearly hold:": [
                f"{rule}, but for {listed_plainly(places)}" for rule, places in self.lost.items()
            ],
            "Replaced:" if self.learnt.options.private else "Personal or secret:": aligned(
                [[shortened(name), kind] for name, kind in self.personal.items()]
            ),
            "Rare values left out of:": [listed_plainly(thinned)] if thinned else [],
            **(self.audit.lines if self.audit else {}),
            "Note:": self.caveats,
        }
        return sections(lines)

    def __repr__(self) -> str:
        return f"<Explanation of {counted(self.examples, 'row')}>"


def why_rows_ran_out(
    finding: Finding, model: TableModel, spent: Sequence[Key], wording: Wording
) -> str:
    """What stopped most rows, and the way out. `spent` has all the keys that would run out."""
    if finding.kind is Cause.SPENT_COUNTER:
        [column] = spent[0].columns
        name, end = column.name, column.declared.highest
        if end < math.inf:
            return f"{name} counts on, and its type ends at {end:,}. Give it a wider type"
        return f"{name} counts on, and its digits hold no more. Give examples with more digits"
    if spent:
        return _spent_keys(spent, model.keys_are_stated, wording)
    why = described(finding)
    if finding.kind is Cause.STATED_RULE:
        return f"{why}. Loosen it, or give examples further from its edge"
    if finding.kind is Cause.LEARNT_RULE:
        return why
    if not model.book.together:
        return f"{why}. More columns or more varied examples leave more"
    lifts = [f". Lift a tie with {wording.free(str(tie.follower.name))}" for tie in model.ties[:1]]
    return "".join([why, ", since tied cells come from real rows", *lifts])


def check_ties_in_file(learnt: TableModel, options: Options, wording: Wording) -> None:
    """A rules file must hold the real cells of a tie, and only a user may give whole rows away."""
    names = [str(column.name) for group in learnt.book.together for column in group]
    asked = {name.casefold() for group in options.together for name in group}
    if not learnt.ties or asked >= {*map(str.casefold, names)}:
        return
    if learnt.only_keys_vary:
        raise UnseenError(
            f"{described_ties(learnt.ties)[0]} by no formula that was found, and nothing but keys "
            "is left to vary. A rules file would give whole real rows away, so none was written. "
            f"State one with {wording.rules}, or give {wording.together(names)}"
        )
    warn_of_real_cells(learnt.ties, wording)


def warn_of_real_cells(ties: Sequence[Tie], wording: Wording) -> None:
    if names := list(dict.fromkeys(name for tie in ties for name in tie.names)):
        warn(
            f"the file holds real cells of {some(names)}, since they are tied; lift a tie as in "
            f"{wording.free(str(ties[0].follower.name))}"
        )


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
