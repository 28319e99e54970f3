"""Learning from a table, and making more of its rows."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, compress, islice

import numpy as np

from unseen.api.advice.conditions import blaming_replaced, check_examples
from unseen.api.advice.findings import described, warn_of
from unseen.api.advice.lost_text import COMPARED, lost_text_notes
from unseen.api.advice.replay import unmarked_note
from unseen.api.advice.saved import SavedExplanation
from unseen.api.advice.tables import (
    TableExplanation,
    near_tie_warning,
    tie_warning,
    why_rows_ran_out,
)
from unseen.api.advice.wording import PYTHON, Wording
from unseen.api.options import Subject, check_options
from unseen.errors import Exhausted, UnseenError, warn
from unseen.expressions.arrays import Array, numbered_cells
from unseen.findings import Finding, Shortage
from unseen.learning.groups import grouping_of, learn_groups
from unseen.learning.replay import output_among
from unseen.learning.rows import TableLearner
from unseen.learning.values import checks_of
from unseen.messages import counted, listed, listed_plainly, quoted
from unseen.model.groups import GROUP, Grouping
from unseen.model.model import Model
from unseen.model.rules.keys import Key
from unseen.model.rules.written import spans_rows, without_other_rows, written_rules
from unseen.model.table import TableModel
from unseen.options import Options
from unseen.privacy.anonymised import Anonymised
from unseen.privacy.anonymising import anonymise
from unseen.privacy.setting import with_settings
from unseen.progress import Progress, silent
from unseen.synthesis.related.trial import trial
from unseen.synthesis.run import Run
from unseen.synthesis.sample import MADE_FIRST, has_new_groups, sample, spent_keys
from unseen.synthesis.used_keys import UsedKeys
from unseen.tables.dataset import Dataset
from unseen.tables.encoders.fields import EXACT_DIGITS
from unseen.tables.table import Row, TextTable, chosen, columns_of, ledger_entry
from unseen.tables.watermark import are_marked, fingerprints, sums_by
from unseen.tables.withheld import Withheld
from unseen.theory.classes.base import checked_tolerance
from unseen.theory.issuing.issued import Issued, checked_ledger
from unseen.theory.languages.protocols import Bookmarks

MAX_HELD_ROWS = 10_000_000
_MOST_LEFT_OUT = 0.3  # of the examples
_FEW_UNMARKED = 0.05  # of the groups, which need no word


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

    @property
    def shown(self) -> list[Row]:
        """No new row is one of these, or has its key."""
        return [*self.real, *self.table.rows]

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
    model = _with_groups(learnt, table.keeping(sorted(places)).distinct(), wording)
    model = replace(model, by_shape=[*private.kinds, *private.thinned])
    for text in options.conditions if not model.groups else ():
        if spans_rows(text):
            written_rules(text, learner)  # it says why that cannot be
    for finding in model.findings:
        warn_of(finding)
    explanation = TableExplanation(learnt, model, private, replayed, wording)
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
        subject = f"the rows of each {key}" if key else "the rows"
        warn(f"{subject} seem to belong together, but no new group keeps their rules, {accept}")
        return flat
    return model


def _places_of(table: TextTable, rows: Array, chosen: Array) -> list[str]:
    return table.places(rows[chosen])


def _grouping(learnt: TableLearner, table: TextTable) -> Grouping | None:
    options = learnt.options
    reused = [table.names[at] for at in chosen(table.names, options.reuse, table.source)]
    grouping = grouping_of(table, options.group, reused)
    if any(map(spans_rows, options.conditions)):
        return grouping or Grouping(table.names, None)
    return grouping


def new_rows(
    found: TableStudy,
    n: int | None,
    seed: int | None,
    excluded: Sequence[Row],
    held: bool = False,
    progress: Progress = silent,
) -> Iterator[Dataset]:
    """In batches. A shortage is raised by this call, unless it comes late in a very long run."""
    if not isinstance(n, int) or n < 0:
        raise UnseenError(
            f"rows cannot be listed, so ask for a number of them from 0, not {quoted(n)}"
        )
    if n > MAX_HELD_ROWS and (held or found.ledger is not None):
        raise UnseenError(
            f"a list or a run with a ledger has at most {MAX_HELD_ROWS:,} rows; ask for fewer "
            "at a time"
        )
    warn_of_doubts(found)
    warn_of_ties(found)
    return _new_rows(found, n, seed, [*found.shown, *excluded], progress)


def _new_rows(
    found: TableStudy, n: int, seed: int | None, shown: Sequence[Row], progress: Progress
) -> Iterator[Dataset]:
    model, spent = found.model, list[Key]()

    def batches(marks: Bookmarks) -> Iterator[Dataset]:
        used, made = UsedKeys(model, shown, found.ledger, found.replayed), 0
        run = Run(used, marks, warn_of, watermark=True, withheld=found.withheld)
        is_said = found.ledger is not None or found.flat.is_lone_counter
        try:
            for batch in sample(model, n, seed, run):
                if not is_said and (is_said := _lacks_marks(model, batch.table)):
                    warn(
                        unmarked_note(
                            "group" if model.grouping and model.grouping.key else "row",
                            found.wording,
                        )
                    )
                if not made:
                    _warn_of_lost_text(found, batch.table.rows)
                progress("Generating", made := made + len(batch.table.rows), n)
                yield batch
        except Shortage as shortage:
            finding, wording = shortage.finding, found.wording
            if model.groups:
                why = f"{described(finding)}. With {wording.no_group}, every row stands alone"
            else:
                spent.extend(_all_spent(found, finding, shown, n))
                why = why_rows_ran_out(finding, found.flat, spent, wording)
            lack = f"asked for {counted(n, 'row')}, but found only {shortage.available:,}"
            raise Exhausted(f"{lack}: {why}", shortage.available) from None

    try:
        if found.ledger is not None:
            with found.ledger.transaction() as marks:
                return iter(list(batches(marks)))
        rest, first, made = batches({}), [], 0
        for batch in rest:
            first.append(batch)
            if (made := made + len(batch.table.rows)) >= MADE_FIRST:
                break
        return chain(first, rest)
    except Exhausted:
        if not spent or not (other := found.flat.key_beside(spent)):
            raise
    # A column that is merely unique does not stop the job while another key keeps rows apart.
    warn(
        f"{', '.join(map(str, spent))} in the examples, but too few such values are new, so they "
        f"repeat. The rows still differ in {listed_plainly(other.names)}. "
        f"Give {found.wording.reuse([key.names[0] for key in spent])} to accept that"
    )
    freer = replace(found, model=replace(model, table=found.flat.without(spent)))
    return _new_rows(freer, n, seed, shown, progress)


def _lacks_marks(model: Model, new: TextTable) -> bool:
    if not new.rows:
        return False
    prints = fingerprints(new.columns)
    if model.grouping and (key := model.grouping.key):
        prints = sums_by(numbered_cells(new.columns[new.names.index(key)]), prints)
    return bool((~are_marked(prints)).mean() > (_FEW_UNMARKED if model.groups else 0))


def _all_spent(found: TableStudy, finding: Finding, shown: Sequence[Row], n: int) -> list[Key]:
    """The key that ran out and those that would next, so that one message can name them all."""
    if not (key := found.flat.key_of(finding)):
        return []
    return (
        [key]
        if key.counter or found.flat.keys_are_stated
        else spent_keys(found.model, shown, n, [key])
    )


def _warn_of_lost_text(found: TableStudy, rows: Sequence[Row]) -> None:
    names = found.table.names
    real, new = (
        dict(zip(names, columns_of([*islice(own, COMPARED)], len(names)), strict=True))
        for own in (found.table.rows, rows)
    )
    for note in lost_text_notes(real, new, found.wording):
        warn(note)


def warn_of_ties(found: TableStudy) -> None:
    explanation = found.explanation
    if explanation.tied:
        only_keys_vary = not explanation.groups and found.flat.only_keys_vary
        warn(tie_warning(explanation.tied, only_keys_vary, found.wording))
    warn_of_near_ties(found)


def warn_of_near_ties(found: TableStudy) -> None:
    if ties := found.explanation.nearly_tied:
        warn(near_tie_warning(ties, found.wording))


def warn_of_doubts(found: TableStudy) -> None:
    for rule, places in found.explanation.lost.items():
        warn(
            f"{found.table.source}: the rule that {rule} is lost to {listed_plainly(places)} "
            "alone; "
            f"if that is wrong, correct it or give {found.wording.tolerance.format(len(places))}"
        )
    if names := found.flat.overlong:
        verb = "have" if len(names) > 1 else "has"
        warn(
            f"{found.table.source}: {listed(names)} {verb} more digits "
            f"than a float, so a formula there holds only to {EXACT_DIGITS} digits; round the "
            "examples to get exact ones"
        )
