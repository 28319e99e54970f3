"""`unseen guard`."""

import sys
from collections import Counter

import click

from unseen.api.values import guarded_values
from unseen.cli.inputs import (
    ExampleOptions,
    TakenOptions,
    example_options,
    say_assumptions,
    taken_options,
)
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.terminal import say, write, write_text
from unseen.io.pipes import arriving_proposals
from unseen.io.proposed_rows import ProposedRows
from unseen.io.row_files import TableFile


@click.command(
    epilog=examples(
        "unseen guard orders.csv --column id -f formats.csv --ledger issued.db < proposals.txt",
        "./my-model | unseen guard ids.txt",
    )
)
@class_options
@example_options
@taken_options
def guard(options: ClassOptions, reading: ExampleOptions, taking: TakenOptions) -> None:
    """Pass on only the proposals that are valid and new.

    Proposals come on standard input, from any source: values one a line, or rows in the form of
    EXAMPLES, header first. They never count as evidence. Dropped ones are counted by cause.
    """
    if "-" in (reading.path, *taking.excluded_paths):
        raise click.UsageError("standard input carries the proposals, so name a file in its place")
    given = reading.read(options)
    unreadable: Counter[str] = Counter()
    with taking.ledger() as ledger:
        if isinstance(given, TableFile):
            from unseen.api.rows import guarded_rows  # NumPy takes a while to load

            table = reading.study_rows(given, options, ledger)
            say_assumptions(table, options)
            rows = ProposedRows(sys.stdin.buffer, given)
            guarded = guarded_rows(table, rows.batches, rows.cells, taking.rows(reading, given))
            write_text(rows.text(guarded.batches))
        else:
            found = reading.study_values(given, options, ledger)
            say_assumptions(found, options)
            proposals = arriving_proposals(sys.stdin.buffer, reading.raw, unreadable)
            guarded = guarded_values(found, proposals, taking.values(reading))
            for passed in guarded.batches:
                write(*passed)
    guarded.dropped.update(unreadable)
    say(str(guarded))
