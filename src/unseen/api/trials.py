"""The audit as a part of learning: draw a trial batch, audit it, mend the rules, and repeat."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np

from unseen.api.advice.audits import Audit
from unseen.errors import Exhausted
from unseen.findings import Finding, Report
from unseen.learning.mending import asks_for_room, related_mends, table_mends, tied_across
from unseen.learning.rows import TableLearner
from unseen.model.audit_finding import FEWEST_EXAMPLES, AuditFinding, FindingKind, Form
from unseen.model.groups import ROWS
from unseen.model.model import Model
from unseen.model.related.database import DatabaseModel
from unseen.model.related.stating import edited
from unseen.model.related.table import RelatedTable
from unseen.model.rules.rule import Family
from unseen.synthesis.auditing.across import Side, broken_across, compares_two_cells, table_of
from unseen.synthesis.auditing.auditor import Auditor
from unseen.synthesis.run import Run
from unseen.synthesis.sample import sample
from unseen.synthesis.used_keys import UsedKeys
from unseen.tables.dataset import Dataset
from unseen.tables.linked import Rows
from unseen.tables.table import Row, TextTable, chosen

ROUNDS = 6
_FEWEST_TRIED, _MOST_TRIED = 400, 3000  # rows; between these, twice as many as the examples

Start = Callable[[DatabaseModel, Report], tuple[Run, Iterator[Dataset]]]
"""Begins a fill by these rules. It writes nothing."""


def until_mended(
    findings: Callable[[], list[AuditFinding]], mend: Callable[[list[AuditFinding], int], bool]
) -> list[AuditFinding]:
    """What is left. After the first round, doubtful findings alone are worth no further one."""
    found = findings()
    for turn in range(ROUNDS):
        broken = [own.is_sure or not turn for own in found if own.kind is FindingKind.RULE]
        is_worth_it = any(broken) or any(map(asks_for_room, found))
        if not is_worth_it or not mend(found, turn):
            break
        found = findings()
    return [finding for finding in found if finding.is_sure]


class TableTrials:
    """For a table, grouped or not. `model` has the mends so far."""

    def __init__(self, learnt: TableLearner, model: Model, real: TextTable) -> None:
        self._learnt, self.model, self._real = learnt, model, real
        grouping = model.grouping
        families = {grouping.key: grouping.shared} if grouping and grouping.key else {}
        self._auditor, self._accepted = Auditor(real, families), self._accepted_columns()
        self._shifts_when_tight = 0
        """How many there were, if nothing else was the reason to loosen the rules."""

    def audit(self) -> Audit:
        found = until_mended(lambda: self.findings(self._trial()), self.mend)
        return Audit(found, len(self._real.rows))

    def findings(self, rows: Sequence[Row]) -> list[AuditFinding]:
        found = self._auditor.findings(TextTable.of(self._real.names, rows))
        keys = [{*key.names} for key in self._learnt.model.keys]
        found = [own for own in found if own.form is not Form.UNIQUE or {*own.columns} not in keys]
        return unaccepted(found, self._accepted, self._learnt.options.reuse)

    def mend(self, findings: Sequence[AuditFinding], turn: int) -> bool:
        """False if there was nothing to do."""
        learnt, database = self._learnt, self.model.database
        if database:
            changed = related_mends(database.tables, ROWS, findings, turn)
            tables = {**database.tables, **changed}
            self.model = replace(self.model, database=replace(database, tables=tables))
            return bool(changed)
        mends = table_mends(learnt.mends, findings, turn, learnt.plain_model, learnt.kept_apart)
        shifts = sum(finding.kind is FindingKind.SHIFT for finding in findings)
        if shifts == sum(map(asks_for_room, findings)):
            if mends.is_loose and not learnt.mends.is_loose and not self._shifts_when_tight:
                self._shifts_when_tight = shifts
            elif 0 < self._shifts_when_tight <= shifts:  # it risked thin rules for nothing
                mends = replace(mends, is_loose=False)
        if is_changed := mends != learnt.mends:
            learnt.mend(mends)
            self.model = replace(self.model, table=learnt.model)
        return is_changed

    def _trial(self) -> list[Row]:
        """Drawn before any condition that the examples need not meet."""
        plain, options = self._learnt.plain_model, self._learnt.options
        model = replace(self.model, table=plain)
        if model.database and model.grouping and options.where:
            by_table = model.grouping.by_table(replace(options, where=()))
            model = replace(model, database=edited(model.database, by_table, (), ()))
        # A trial is larger than most runs, so it must not depend on how many keys are left.
        keyless = model if model.groups else Model(table=plain.without(plain.keys))
        rows: list[Row] = []
        run = Run(UsedKeys(keyless, self._real.rows), may_widen=lambda: len(rows) < _FEWEST_TRIED)
        count = min(max(2 * len(self._real.rows), _FEWEST_TRIED), _MOST_TRIED)
        if model.grouping and not model.grouping.key:  # such rows are made one after another
            count = _FEWEST_TRIED
        with suppress(Exhausted):
            for batch in sample(model, count, 0, run):
                rows += batch.table.rows
        return rows

    def _accepted_columns(self) -> set[str]:
        """Those that a user has freed, or given a formula that the examples need not meet."""
        learnt, names = self._learnt, self._real.names
        written = (rule for rule in learnt.model.book.active if rule.family is Family.WRITTEN)
        computed = (rule.cell for rule in written if rule.text in learnt.options.where)
        free = chosen(names, learnt.options.free, self._real.source)
        return {*(names[at] for at in free), *(str(cell.column.name) for cell in computed if cell)}


class DatabaseTrials:
    """The first batch of a fill is its trial. If that needs no mend, the fill just goes on."""

    def __init__(self, rules: DatabaseModel, start: Start, is_audited: bool) -> None:
        self.rules, self._start, self._is_audited = rules, start, is_audited
        self._auditors: dict[str, Auditor] = {}
        self._by_table: dict[str, list[AuditFinding]] = {}
        self._across: list[AuditFinding] = []
        self.findings = until_mended(self._first_batch, self._mend)

    def batches(self, report: Report) -> Iterator[Dataset]:
        for finding in self._reported:
            report(finding)
        self.run.report = report
        return chain(self._first, self._rest)

    def _first_batch(self) -> list[AuditFinding]:
        self._reported, self._first = list[Finding](), list[Dataset]()
        self.run, self._rest = self._start(self.rules, self._reported.append)
        for batch in self._rest if self._is_audited else ():
            self._first.append(batch)
            if rows := self.run.tally.last_batch:  # the rows before these were copied
                tables = [self.rules.tables[name] for name in self.run.tally.are_new]
                tables = [own for own in tables if own.size >= FEWEST_EXAMPLES]
                sides = {own: self._sides(own, rows) for own in tables if not own.options.where}
                self._by_table = {own.name: self._audited(own, sides[own]) for own in sides}
                self._across = [one for own in sides for one in self._with_parents(own, sides[own])]
                break
        within = (own.within(name) for name, found in self._by_table.items() for own in found)
        return [*within, *self._across]

    def _sides(self, table: RelatedTable, batch: Rows) -> tuple[Side, Side]:
        kept = self.rules.kept.get(table.name, np.zeros(table.size, bool))
        return Side(table.real.rows, ~kept), Side(batch, self.run.tally.are_new[table.name])

    def _with_parents(
        self, table: RelatedTable, sides: tuple[Side, Side]
    ) -> Iterator[AuditFinding]:
        """A mend keeps real cells, so ids and the kinds of rule that chance gives are left out."""

        def compared(own: RelatedTable) -> list[str]:
            left_out = {name for key in own.keys.all if len(key) == 1 for name in key}
            left_out.update(str(counter.column.name) for counter in own.keys.counters)
            left_out.update(_freed(own), (profile.name for profile in own.steered))
            return [name for name in own.own if name not in left_out]

        for key in table.foreign_keys:
            if (parent := self.rules.tables.get(key.parent)) and not parent.options.where:
                found = broken_across(key, compared(table), compared(parent), sides)
                yield from (own for own in found if own.is_sure and compares_two_cells(own))

    def _audited(self, table: RelatedTable, sides: tuple[Side, Side]) -> list[AuditFinding]:
        """The columns that are drawn, and not filled in from other rows."""
        real, new = (
            table_of({name: rows.cells[table.name][name][children] for name in table.own})
            for rows, children in sides
        )
        auditor = self._auditors.setdefault(
            table.name, Auditor(replace(real, declared=table.schema.declared), {})
        )
        # Where too few values are new, some take a number, and the summary says so.
        numbered = {(name,) for name in self.run.tally.keys[table.name].numbered.values()}
        numbered |= {(own.columns[-1],) for own in table.text_formulas if (own.target,) in numbered}
        found = unaccepted(auditor.findings(new), _freed(table))
        return [own for own in found if own.form is not Form.FORMAT or own.columns not in numbered]

    def _mend(self, _: Sequence[AuditFinding], turn: int) -> bool:
        """A new start costs as much as the first, so doubtful findings alone are worth none."""
        changed: dict[str, RelatedTable] = {}
        for name, found in self._by_table.items():
            if any(finding.is_sure for finding in found):
                changed |= related_mends({name: self.rules.tables[name]}, name, found, turn)
        changed |= tied_across({**self.rules.tables, **changed}, self._across)
        self.rules = replace(self.rules, tables={**self.rules.tables, **changed})
        return bool(changed)


def _freed(table: RelatedTable) -> list[str]:
    names = table.schema.columns
    return [names[at] for at in chosen(names, table.options.free, table.name)]


def unaccepted(
    findings: Sequence[AuditFinding], free: Collection[str], reused: Collection[str] = ()
) -> list[AuditFinding]:
    """Without those that a user has accepted beforehand."""
    repeating = {name.casefold() for name in reused}
    return [
        finding
        for finding in findings
        if finding.form is Form.COPY or {*free}.isdisjoint(finding.columns)
        if finding.form is not Form.UNIQUE
        or repeating.isdisjoint(map(str.casefold, finding.columns))
    ]
