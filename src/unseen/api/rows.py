"""The jobs on rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, islice

from unseen.advice.conditions import check_examples
from unseen.advice.lost_text import COMPARED, lost_text_notes
from unseen.advice.tables import TableExplanation, explained, near_tie_warning, tie_warning
from unseen.advice.wording import PYTHON, Wording
from unseen.api.private import PrivateTable
from unseen.classes.base import checked_tolerance
from unseen.classes.dimension import Progress, silent
from unseen.errors import Exhausted, UnseenError, warn
from unseen.grouped.finding import grouping_of
from unseen.grouped.guarding import GroupFilter
from unseen.grouped.making import GroupBatch, can_be_made
from unseen.grouped.table import GroupedTable
from unseen.issuing.issued import Issued, checked_ledger
from unseen.issuing.proposals import Guarded
from unseen.issuing.rows import MADE_FIRST, RowBatch, RowFilter, spent_keys
from unseen.learning.rows import RowRules
from unseen.messages import counted, listed, listed_plainly, quoted
from unseen.records.fields import EXACT_DIGITS
from unseen.rulebook.keys import Key
from unseen.text_table import (
    Asked,
    Columns,
    Proposal,
    Row,
    TextTable,
    chosen,
    columns_of,
    ledger_entry,
)

MAX_HELD_ROWS = 10_000_000
_NO_ROW = "not a row of this table"
_SHOWING_GROUPS = 500  # so many rows are surely enough to show a group


@dataclass(frozen=True)
class TableStudy:
    table: TextTable
    explanation: TableExplanation
    ledger: Issued[str] | None
    wording: Wording
    private: PrivateTable | None = None

    @property
    def notes(self) -> list[str]:
        learnt = self.explanation.learnt
        if not learnt.book.tolerance:
            return []
        outside = (~learnt.model.allows(learnt.table.columns)).nonzero()[0]
        places = listed_plainly([learnt.table.place(row) for row in outside[:10]])
        return (
            [f"set aside {counted(len(outside), 'row')} of {self.table.source}, first {places}"]
            if len(outside)
            else []
        )


def study_table(
    table: TextTable,
    tolerance: int = 0,
    ledger: Issued[str] | None = None,
    extend: bool = False,
    asked: Asked = Asked(),  # noqa: B008
    reuse: Sequence[str] = (),
    wording: Wording = PYTHON,
) -> TableStudy:
    private = PrivateTable(table, asked.privacy, wording) if asked.privacy and table.rows else None
    evidence = table = (private.examples(table) if private else table).distinct()
    if checked_ledger(ledger) is not None and ledger is not None:
        entries = list(map(ledger_entry, table.rows))
        issued = ledger.among(entries)
        evidence = table.keeping(at for at, entry in enumerate(entries) if entry not in issued)
    if len(evidence.rows) <= 2 * checked_tolerance(tolerance) or not table.names:
        lack = (
            "too few rows for that tolerance"
            if evidence.rows
            else "only rows that the ledger issued"
            if table.rows
            else "no rows"
        )
        raise UnseenError(f"{table.source} has {lack}, so there is nothing to learn from")
    learnt = RowRules(evidence, tolerance, extend, chosen(table.names, reuse, table.source), asked)
    model = learnt.model

    def place(record: int) -> str:
        return evidence.place(model.readable[record])

    check_examples(model, asked.rules, place, table.source, wording)
    groups = None if asked.no_group else _groups(learnt, asked, reuse, wording)
    explanation = TableExplanation(learnt, groups, private.mask.kinds if private else None, wording)
    return TableStudy(table, explanation, ledger, wording, private)


def _groups(
    learnt: RowRules, asked: Asked, reuse: Sequence[str], wording: Wording
) -> GroupedTable | None:
    table = learnt.table
    reused = [table.names[at] for at in chosen(table.names, reuse, table.source)]
    if not (grouping := grouping_of(table, asked.group, reused)):
        return None
    # Output repeats tied cells, such as an id and its date, and that is no evidence of a group.
    count = max(learnt.model.evidence or len(table.rows), _SHOWING_GROUPS)
    if count < len(table.rows) and not grouping_of(
        table.keeping(range(count)), asked.group, reused
    ):
        return None
    if learnt.book.tolerance and grouping.key is not None:  # a wrong row takes its group along
        keys = table.columns[table.names.index(grouping.key)]
        wrong = set(compress(keys, ~learnt.model.allows(table.columns)))
        table = table.keeping(at for at, key in enumerate(keys) if key not in wrong)
    groups = GroupedTable(table, grouping, learnt, asked)
    if groups.splits_a_tie or not table.rows:
        cause = (
            "some cells that must come together" if table.rows else "the rows that are set aside"
        )
        warn(
            f"the rows of each {grouping.key} belong together, but {cause} cut across those "
            f"groups, so every row stands alone. Give {wording.no_group} to accept that"
        )
        return None
    # With conditions, a failure may be their fault, and a shortage will say so.
    if asked.group is None and not (asked.rules or asked.where) and not can_be_made(groups):
        subject = f"the rows of each {grouping.key}" if grouping.key else "the rows"
        warn(
            f"{subject} seem to belong together, but no new group keeps their rules, so every "
            f"row stands alone. Give {wording.no_group} to accept that"
        )
        return None
    return groups


def new_rows(
    found: TableStudy,
    n: int | None,
    seed: int | None,
    excluded: Sequence[Row],
    held: bool = False,
    progress: Progress = silent,
) -> Iterator[Sequence[Row]]:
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
    if found.private and found.ledger is not None:
        raise UnseenError("a ledger cannot keep invented values apart, so give one or the other")
    warn_of_doubts(found)
    warn_of_ties(found)
    batches = _new_rows(found, n, seed, [*found.table.rows, *excluded], progress)
    if not found.private:
        return batches
    masked = found.private.batches(batches, seed)
    return iter(list(masked)) if n <= MADE_FIRST else masked


def _new_rows(
    found: TableStudy, n: int, seed: int | None, shown: Sequence[Row], progress: Progress
) -> Iterator[Sequence[Row]]:
    batch: RowBatch | GroupBatch
    if groups := found.explanation.groups:
        batch = GroupBatch(groups, shown, found.ledger)
    else:
        batch = RowBatch(found.explanation.learnt, shown, found.ledger, replayed=True)
    spent: list[Key] = []

    def batches(marks: dict[str, int]) -> Iterator[Sequence[Row]]:
        made = 0
        try:
            for rows in batch.batches(n, seed, marks):
                if not made and not found.private:
                    _warn_of_lost_text(found, rows)
                progress("Generating", made := made + len(rows), n)
                yield rows
        except Exhausted as error:
            if isinstance(batch, GroupBatch):
                advice = f"With {found.wording.no_group}, every row stands alone"
                raise Exhausted(f"{error}. {advice}", error.available) from None
            others = _keys_spent_next(found, batch, shown, n)
            spent.extend(
                [batch.spent_key, *others] if batch.spent_key and others is not None else []
            )
            raise explained(error, batch, others, found.wording) from None

    try:
        if found.ledger is not None:
            with found.ledger.transaction() as marks:
                return iter(list(batches(marks)))  # type: ignore[arg-type]
        rest, first, made = batches({}), [], 0
        for rows in rest:
            first.append(rows)
            if (made := made + len(rows)) >= MADE_FIRST:
                break
        return chain(first, rest)
    except Exhausted:
        if not (freer := _with_keys_repeating(found, spent)):
            raise
    return _new_rows(freer, n, seed, shown, progress)


def _warn_of_lost_text(found: TableStudy, rows: Sequence[Row]) -> None:
    names = found.table.names
    real, new = (
        dict(zip(names, columns_of([*islice(own, COMPARED)], len(names)), strict=True))
        for own in (found.table.rows, rows)
    )
    for note in lost_text_notes(real, new, found.wording):
        warn(note)


def _with_keys_repeating(found: TableStudy, spent: Sequence[Key]) -> TableStudy | None:
    """A column that is merely unique does not stop the job while another key keeps rows apart."""
    learnt, names = found.explanation.learnt, [key.names[0] for key in spent]
    if not spent or not (other := learnt.key_beside(spent)):
        return None
    freer = learnt.reusing(spent)
    warn(
        f"{', '.join(map(str, spent))} in the examples, but too few such values are new, so they "
        f"repeat. The rows still differ in {listed_plainly(other.names)}. "
        f"Give {found.wording.reuse(names)} to accept that"
    )
    return replace(
        found, explanation=TableExplanation(freer, None, found.explanation.replaced, found.wording)
    )


def _keys_spent_next(
    found: TableStudy, batch: RowBatch, shown: Sequence[Row], n: int
) -> list[Key] | None:
    """So that one message can name them all. None where a rules file states the keys."""
    learnt, key = found.explanation.learnt, batch.spent_key
    if not key or key.counter:
        return []
    return spent_keys(learnt, shown, n, [key])[1:] if isinstance(learnt, RowRules) else None


def guarded_rows(
    found: TableStudy,
    batches: Iterable[Sequence[Proposal]],
    read: Callable[[Sequence[Proposal]], tuple[Sequence[Proposal], Columns]],
    excluded: Sequence[Row],
) -> Guarded[Proposal]:
    """`read` gives those of a batch that are rows of this table, and their cells."""
    warn_of_doubts(found)
    shown = [*found.table.rows, *excluded]
    if groups := found.explanation.groups:
        return _guarded_groups(GroupFilter(groups, shown, found.ledger), batches, read)
    rows = RowFilter(found.explanation.learnt, shown, found.ledger)

    def release(proposals: Sequence[Proposal]) -> list[Proposal]:
        readable, table = read(proposals)
        if len(readable) < len(proposals):
            rows.tally.dropped[_NO_ROW] += len(proposals) - len(readable)
        return list(compress(readable, rows.release(table)))

    return Guarded(map(release, batches), rows.tally)


def _guarded_groups(
    groups: GroupFilter,
    batches: Iterable[Sequence[Proposal]],
    read: Callable[[Sequence[Proposal]], tuple[Sequence[Proposal], Columns]],
) -> Guarded[Proposal]:
    def passed() -> Iterator[list[Proposal]]:
        waiting, rows = list[Proposal](), list[Row]()
        for proposals in batches:
            readable, table = read(proposals)
            groups.tally.dropped += Counter({_NO_ROW: len(proposals) - len(readable)})
            waiting += readable
            rows += zip(*table, strict=True)
            count = groups.ended(rows)
            yield list(compress(waiting, groups.release(rows[:count])))
            del waiting[:count], rows[:count]
        yield list(compress(waiting, groups.release(rows)))

    return Guarded(passed(), groups.tally)


def warn_of_ties(found: TableStudy) -> None:
    explanation = found.explanation
    if explanation.tied:
        only_keys_vary = not explanation.groups and explanation.learnt.only_keys_vary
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
    if names := found.explanation.learnt.overlong:
        verb = "have" if len(names) > 1 else "has"
        warn(
            f"{found.table.source}: {listed(names)} {verb} more digits "
            f"than a float, so a formula there holds only to {EXACT_DIGITS} digits; round the "
            "examples to get exact ones"
        )
