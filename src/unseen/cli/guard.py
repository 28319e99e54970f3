"""`unseen guard`."""

import sys
from collections import Counter
from dataclasses import replace

import click

from unseen.api.options import check_as_it_is
from unseen.api.values import guarded_values
from unseen.cli.flags import example_options, exclusion_options, privacy_options
from unseen.cli.inputs import (
    Exclusions,
    read,
    rules_file,
    say_assumptions,
    study_rows,
    study_values,
    with_toml_as_class,
)
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.terminal import NEGATIVE_ANSWER, say, write, write_text
from unseen.connectors.files.examples import FileExamples
from unseen.connectors.files.pipes import arriving_proposals
from unseen.connectors.files.proposed_rows import ProposedRows
from unseen.connectors.files.row_files import TableFile
from unseen.options import Options
from unseen.tables.dataset import Dataset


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
@privacy_options
@class_options
@example_options
@exclusion_options
def guard(
    formats: ClassOptions, options: Options, exclusions: Exclusions, path: str | None, strict: bool
) -> None:
    """Pass on only the proposals that are valid and new.

    Proposals come on standard input, from any source: values one a line, or rows in the form of
    EXAMPLES, header first. They never count as evidence. Dropped ones are counted by cause.
    """
    formats, path = with_toml_as_class(formats, path)
    if "-" in (path, *exclusions.excluded_paths):
        raise click.UsageError("standard input carries the proposals, so name a file in its place")
    if (rules := rules_file(path, formats)) and (rules.model.column or strict):
        check_as_it_is(options, "--strict" if strict else "guard", formats.wording)
    if strict and (not rules or exclusions.excluded_paths or exclusions.ledger_path):
        raise click.UsageError("--strict needs -f with a rules file, and no --exclude or --ledger")
    given = (rules.table or rules) if rules else read(path, options, formats)
    unreadable: Counter[str] = Counter()
    with exclusions.ledger() as ledger:
        if isinstance(given, TableFile):
            from unseen.api.guarding import checked, guarded_rows  # NumPy takes a while to load

            table = study_rows(
                Dataset.of(given.text), replace(options, audit=False), formats, ledger, rules
            )
            say_assumptions(table, formats)
            rows = ProposedRows(sys.stdin.buffer, given)
            if rules and strict:
                guarded = checked(rules.model, rows.batches, rows.cells)
            else:
                guarded = guarded_rows(
                    table, rows.batches, rows.read, exclusions.rows(options, given)
                )
            write_text(rows.text(guarded.batches))
        else:
            proposals = arriving_proposals(sys.stdin.buffer, options.raw, unreadable)
            if isinstance(given, FileExamples):
                found = study_values(given, options, formats, ledger)
                say_assumptions(found, formats)
                guarded = guarded_values(found, proposals, exclusions.values(options))
            elif strict:
                from unseen.api.guarding import checked

                guarded = checked(given.model, proposals, lambda text: (text,))
            else:
                guarded = given.guarded_values(proposals, exclusions.values(options), ledger)
            for passed in guarded.batches:
                write(*passed)
    guarded.dropped.update(unreadable)
    say(str(guarded))
    if strict and guarded.dropped.total():
        sys.exit(NEGATIVE_ANSWER)
