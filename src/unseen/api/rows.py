"""Making more rows of a table that has been studied."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from unseen.api.advice.audits import check_passed
from unseen.api.advice.findings import described, warn_of
from unseen.api.advice.replay import unmarked_note
from unseen.api.advice.tables import (
    why_rows_ran_out,
)
from unseen.api.table_study import TableStudy
from unseen.api.trials import ROUNDS
from unseen.errors import AuditFailed, Exhausted, UnseenError, warn
from unseen.expressions.arrays import numbered_cells
from unseen.findings import Finding, Shortage
from unseen.messages import counted, listed, listed_plainly, quoted
from unseen.model.model import Model
from unseen.model.rules.keys import Key
from unseen.options import Options
from unseen.parts import Part
from unseen.progress import Progress, silent
from unseen.synthesis.run import Run
from unseen.synthesis.sample import MADE_FIRST, sample, spent_keys
from unseen.synthesis.used_keys import UsedKeys
from unseen.tables.dataset import Dataset
from unseen.tables.encoders.fields import EXACT_DIGITS
from unseen.tables.table import Row, TextTable
from unseen.tables.watermark import are_marked, fingerprints, sums_by
from unseen.theory.languages.protocols import Bookmarks

MAX_HELD_ROWS = 10_000_000
_FEW_UNMARKED = 0.05  # up to this share of groups may lack the watermark without a warning


def new_rows(
    found: TableStudy,
    n: int | None,
    seed: int | None,
    excluded: Sequence[Row],
    options: Options,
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
    found.check_audit()
    warn_of_doubts(found)
    part, grouping = Part.of(options.part), found.model.grouping
    if part.total > 1 and grouping and not grouping.key:
        raise UnseenError(
            "each row follows the one before, so they cannot be made in parts; "
            f"with {found.wording.no_group} every row stands alone"
        )
    return _new_rows(found, n, seed, [*found.shown, *excluded], part, progress)


def _new_rows(
    found: TableStudy,
    n: int,
    seed: int | None,
    shown: Sequence[Row],
    part: Part,
    progress: Progress,
    repeating: Sequence[list[str]] = (),
    turn: int = 0,
    may_redraw: bool = True,
) -> Iterator[Dataset]:
    """The keys in `repeating` have run out, and the audit has mended the rules `turn` times."""
    model, spent, runs = found.model, list[Key](), list[Run]()

    def batches(marks: Bookmarks) -> Iterator[Dataset]:
        used, made = UsedKeys(model, shown, found.ledger, found.replayed), 0
        runs.append(
            run := Run(
                used,
                marks,
                warn_of,
                watermark=True,
                withheld=found.withheld,
                may_redraw=may_redraw,
                part=part,
            )
        )
        noun = "group" if model.grouping and model.grouping.key else "row"
        may_warn = found.ledger is None and not found.flat.is_lone_counter
        try:
            for batch in sample(model, n, seed, run):
                if may_warn and _lacks_marks(model, batch.table):
                    warn(unmarked_note(noun, found.wording))
                    may_warn = False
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

    def audited(batches: list[Dataset]) -> list[Dataset]:
        """Wider draws, and cells that were drawn again, may break what the trial batch kept."""
        if (runs[-1].widened or runs[-1].has_redrawn) and found.trials:
            check_passed(
                found.trials.findings([row for own in batches for row in own.table.rows]),
                found.wording,
                "Ask for fewer rows",
            )
        return batches

    try:
        if found.ledger is not None:
            with found.ledger.transaction() as marks:
                return iter(audited(list(batches(marks))))
        rest, first, made = batches({}), [], 0
        for batch in rest:
            first.append(batch)
            if (made := made + len(batch.table.rows)) >= MADE_FIRST:
                break
        return chain(audited(first), rest)
    except AuditFailed as failure:
        assert found.trials
        if runs[-1].has_redrawn:
            return _new_rows(
                found, n, seed, shown, part, progress, repeating, turn, may_redraw=False
            )
        if turn >= ROUNDS or not found.trials.mend(failure.findings, turn):
            raise
        mended = found.trials.model.table
        assert mended
        lifted = [key for key in mended.keys if key.names in repeating]
        found = replace(found, model=replace(model, table=mended.without(lifted)))
        return _new_rows(found, n, seed, shown, part, progress, repeating, turn + 1, may_redraw)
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
    return _new_rows(
        freer,
        n,
        seed,
        shown,
        part,
        progress,
        [*repeating, *(key.names for key in spent)],
        turn,
        may_redraw,
    )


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


def warn_of_doubts(found: TableStudy) -> None:
    for rule, places in islice(found.explanation.lost.items(), 1):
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
