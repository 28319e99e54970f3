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
from unseen.cli.terminal import NEGATIVE_ANSWER, say, write, write_text
from unseen.io.examples import FileExamples
from unseen.io.pipes import arriving_proposals
from unseen.io.proposed_rows import ProposedRows
from unseen.io.row_files import TableFile


@click.command(
    epilog=examples(
        "unseen guard orders.csv --column id -f formats.csv --ledger issued.db < proposals.txt",
        "./my-model | unseen guard ids.txt",
        "unseen guard -f orders.toml --strict < today.csv",
    )
)
@click.option(
    "--strict",
    is_flag=True,
    help="With a rules file: check only its stated rules, and exit with 1 if one is broken.",
)
@class_options
@example_options
@taken_options
def guard(
    options: ClassOptions, reading: ExampleOptions, taking: TakenOptions, strict: bool
) -> None:
    """Pass on only the proposals that are valid and new.

    Proposals come on standard input, from any source: values one a line, or rows in the form of
    EXAMPLES, header first. They never count as evidence. Dropped ones are counted by cause.
    """
    if "-" in (reading.path, *taking.excluded_paths):
        raise click.UsageError("standard input carries the proposals, so name a file in its place")
    if pinned := options.pinned():
        reading.check_for_pinned(rows=bool(pinned.file) and not strict)
    if strict and (not pinned or taking.excluded_paths or taking.ledger_path):
        raise click.UsageError("--strict needs -f with a rules file, and no --exclude or --ledger")
    given = (pinned.file or pinned) if pinned else reading.read(options)
    unreadable: Counter[str] = Counter()
    with taking.ledger() as ledger:
        if isinstance(given, TableFile):
            from unseen.api.rows import guarded_rows  # NumPy takes a while to load

            table = reading.study_rows(given, options, ledger, pinned)
            say_assumptions(table, options)
            rows = ProposedRows(sys.stdin.buffer, given)
            if pinned and strict:
                guarded = pinned.checked(rows.batches, rows.cells)
            else:
                guarded = guarded_rows(table, rows.batches, rows.read, taking.rows(reading, given))
            write_text(rows.text(guarded.batches))
        else:
            proposals = arriving_proposals(sys.stdin.buffer, reading.raw, unreadable)
            if isinstance(given, FileExamples):
                found = reading.study_values(given, options, ledger)
                say_assumptions(found, options)
                guarded = guarded_values(found, proposals, taking.values(reading))
            elif strict:
                guarded = given.checked(proposals, str)
            else:
                guarded = given.guarded_values(proposals, taking.values(reading), ledger)
            for passed in guarded.batches:
                write(*passed)
    guarded.dropped.update(unreadable)
    say(str(guarded))
    if strict and guarded.dropped.total():
        sys.exit(NEGATIVE_ANSWER)
