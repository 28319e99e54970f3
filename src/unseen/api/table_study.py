"""The first step of every job on a table: from its rows to a model."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress

import numpy as np

from unseen.api.advice.audits import Audit, check_passed
from unseen.api.advice.conditions import blaming_replaced, check_examples
from unseen.api.advice.findings import warn_of
from unseen.api.advice.saved import SavedExplanation
from unseen.api.advice.tables import (
    TableExplanation,
)
from unseen.api.advice.wording import PYTHON, Wording
from unseen.api.options import Subject, check_options
from unseen.api.trials import TableTrials
from unseen.errors import UnseenError, warn
from unseen.expressions.arrays import Array
from unseen.learning.groups import grouping_of, learn_groups
from unseen.learning.replay import output_among
from unseen.learning.rows import TableLearner
from unseen.learning.values import checks_of
from unseen.messages import counted, listed_plainly
from unseen.model.audit_finding import FEWEST_EXAMPLES, FindingKind
from unseen.model.groups import GROUP, Grouping
from unseen.model.model import Model
from unseen.model.rules.written import spans_rows, without_other_rows, written_rules
from unseen.model.table import TableModel
from unseen.options import Options
from unseen.privacy.anonymised import Anonymised
from unseen.privacy.anonymising import anonymise
from unseen.privacy.setting import with_settings
from unseen.synthesis.related.trial import trial
from unseen.synthesis.sample import has_new_groups
from unseen.tables.dataset import Dataset
from unseen.tables.table import Row, TextTable, chosen, ledger_entry
from unseen.tables.watermark import fingerprints
from unseen.tables.withheld import Withheld
from unseen.theory.classes.base import checked_tolerance
from unseen.theory.issuing.issued import Issued, checked_ledger

_MOST_LEFT_OUT = 0.3  # of the examples
_COPIED = 0.9  # of the new rows, beyond the share of real rows that repeat another


@dataclass(frozen=True)
class TableStudy:
    model: Model
    table: TextTable
    """The rows that were shown. Those that were learnt from are anonymised."""
    explanation: TableExplanation | SavedExplanation
    ledger: Issued[str] | None
    wording: Wording
    real: Sequence[Row] = ()
    """Those that anonymising changed, as they were."""
    notes: Sequence[str] = ()
    """What was done as asked, and is still worth knowing."""
    withheld: Withheld = field(default_factory=Withheld)
    replayed: Set[Row] = frozenset()
    """Those of the table that were set aside as earlier output."""
    trials: TableTrials | None = None
    """None if new rows need not be like the examples, or are not audited."""

    @property
    def shown(self) -> list[Row]:
        """No new row is one of these, or has its key."""
        return [*self.real, *self.table.rows]

    def check_audit(self) -> None:
        """Before anything is written."""
        if self.explanation.audit:
            check_passed(self.explanation.audit.findings, self.wording)

    @property
    def flat(self) -> TableModel:
        assert self.model.table
        return self.model.table


def study_table(
    data: Dataset, options: Options, ledger: Issued[str] | None = None, wording: Wording = PYTHON
) -> TableStudy:
    check_options(options, Subject.ROWS, wording)
    real = data.table
    places, replayed = _evidence(real, options, ledger)
    private = anonymise(Dataset.of(real.keeping(places)), options, checks_of)
    private = replace(private, data=with_settings(private.data, options.where, private.kinds)[0])
    examples, rows = private.data.table, list(real.rows)
    for at, row in zip(places, examples.rows, strict=True):
        rows[at] = row
    table = replace(real, rows=rows)
    changed = [old for old, new in zip(real.rows, rows, strict=True) if old != new]
    options = replace(options, reuse=[*options.reuse, *private.repeatable])
    learnt = TableLearner(evidence := _without_rare_rows(private).distinct(), options)
    learner = learnt.learner

    def where(records: Array) -> list[str]:
        return evidence.places(learner.readable[records])

    on_single_rows = options.rules if options.no_group else without_other_rows(options).rules
    with blaming_replaced(private.kinds, wording):
        check_examples(learner, on_single_rows, where, table.source, wording)
    model = _with_groups(learnt, whole := table.keeping(sorted(places)).distinct(), wording)
    model = replace(model, by_shape=[*private.kinds, *private.thinned])
    for text in options.conditions if not model.groups else ():
        if spans_rows(text):
            written_rules(text, learner)  # it says why that cannot be
    trials = audit = None
    if options.audit and len(evidence.rows) >= FEWEST_EXAMPLES:
        trials = TableTrials(learnt, model, whole if model.groups else evidence)
        audit = trials.audit()
        if _are_groups_copied(model, audit, options):
            _warn_of_flat_rows(model.grouping, "new groups would be copies of real ones", wording)
            trials = TableTrials(learnt, replace(model, database=None, grouping=None), evidence)
            audit = trials.audit()
        model = trials.model
    for finding in model.findings:
        warn_of(finding)
    explanation = TableExplanation(learnt, model, private, replayed, audit, wording)
    output = {*real.rows} - {real.rows[at] for at in places} if len(places) < len(rows) else set()
    notes = _set_aside(learnt)
    return TableStudy(
        model,
        table.distinct(),
        explanation,
        ledger,
        wording,
        changed,
        notes,
        private.withheld,
        output,
        None if options.where else trials,
    )


def _evidence(
    table: TextTable, options: Options, ledger: Issued[str] | None
) -> tuple[Sequence[int], int]:
    """The places of the rows that are not our own output, and about how many others are.

    Under replay they are sorted by their fingerprints, so that how they were mixed decides no rule.
    """
    places: Sequence[int] = range(len(table.rows))
    if checked_ledger(ledger) is not None and ledger is not None:
        entries = list(map(ledger_entry, table.rows))
        issued = ledger.among(entries)
        places = [at for at, entry in enumerate(entries) if entry not in issued]
    count = len({table.rows[at] for at in places})
    if count <= 2 * checked_tolerance(options.tolerance) or not table.names:
        lack = "only rows that the ledger issued" if table.rows else "no rows"
        lack = "too few rows for that tolerance" if count else lack
        raise UnseenError(f"{table.source} has {lack}, so there is nothing to learn from")
    marked, replayed = output_among(table.keeping(places), options.tolerance, not options.no_group)
    if len(real := list(compress(places, ~marked))) < len(table.rows):
        prints = fingerprints(table.columns).tolist()
        real.sort(key=lambda at: (prints[at], table.rows[at]))
    return real, len(table.rows) - len(places) + replayed


def _without_rare_rows(private: Anonymised) -> TextTable:
    """A cell from another row may break a rule of this one, so it is better left out whole."""
    table, rare = private.data.table, set[int]()
    for rows in sorted(private.left_out.values(), key=len):
        if len(rare.union(rows)) <= _MOST_LEFT_OUT * len(table.rows):
            rare.update(rows)
    return table.keeping(at for at in range(len(table.rows)) if at not in rare) if rare else table


def _set_aside(learnt: TableLearner) -> list[str]:
    if not learnt.options.tolerance:
        return []
    table = learnt.table
    rows = np.flatnonzero(~learnt.learner.allows(table.columns)).tolist()
    places = listed_plainly(table.places(rows)[:10])
    note = f"set aside {counted(len(rows), 'row')} of {table.source}, first {places}"
    return [note] if rows else []


def _with_groups(learnt: TableLearner, table: TextTable, wording: Wording) -> Model:
    """The `table` has all the examples, since a group with a row left out would break its rules."""
    options, flat = learnt.options, Model(table=learnt.model)
    if options.no_group or not (grouping := _grouping(learnt, table)):
        return flat
    key, accept = grouping.key, f"so every row stands alone. Give {wording.no_group} to accept that"
    if options.tolerance and key is not None:  # a wrong row takes its group along
        keys = table.columns[table.names.index(key)]
        wrong = set(compress(keys, ~learnt.learner.allows(table.columns)))
        table = table.keeping(at for at, own in enumerate(keys) if own not in wrong)
    if grouping.splits_a_tie(options) or not table.rows:
        cause = (
            "some cells that must come together" if table.rows else "the rows that are set aside"
        )
        warn(
            f"the rows of each {key} belong together, but {cause} cut across those groups, {accept}"
        )
        return flat
    database = learn_groups(table, grouping, grouping.by_table(options), trial, options.private)
    for name, own in database.tables.items():
        firsts = np.arange(own.size)
        if name == GROUP and grouping.foreign_key:
            firsts = np.unique(database.real.rows.parents[grouping.foreign_key], return_index=True)[
                1
            ]
        spanning = filter(spans_rows, own.options.rules)
        check_examples(
            own.learnt, spanning, partial(_places_of, table, firsts), table.source, wording
        )
    model = replace(flat, database=database, grouping=grouping)
    # With conditions, a failure may be their fault, and a shortage will say so.
    if options.group is None and not options.conditions and not has_new_groups(model):
        _warn_of_flat_rows(grouping, "no new group keeps their rules", wording)
        return flat
    return model


def _are_groups_copied(model: Model, audit: Audit, options: Options) -> bool:
    """Then what seemed to own the rows is more likely a category of them."""
    is_guessed = bool(model.grouping) and options.group is None and not options.conditions
    copies = audit.of_kind(FindingKind.COPY)
    return is_guessed and any(own.other - own.real > _COPIED for own in copies)


def _warn_of_flat_rows(grouping: Grouping | None, cause: str, wording: Wording) -> None:
    rows = f"the rows of each {grouping.key}" if grouping and grouping.key else "the rows"
    warn(
        f"{rows} seem to belong together, but {cause}, so every row stands alone. Give "
        f"{wording.no_group} to accept that"
    )


def _places_of(table: TextTable, rows: Array, chosen: Array) -> list[str]:
    return table.places(rows[chosen])


def _grouping(learnt: TableLearner, table: TextTable) -> Grouping | None:
    options = learnt.options
    reused = [table.names[at] for at in chosen(table.names, options.reuse, table.source)]
    grouping = grouping_of(table, options.group, reused)
    if any(map(spans_rows, options.conditions)):
        return grouping or Grouping(table.names, None)
    return grouping
