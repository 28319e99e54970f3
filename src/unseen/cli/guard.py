"""`unseen guard`."""

import sys
from collections import Counter

import click

from unseen.api.values import Guarded
from unseen.cli.inputs import (
    ExampleOptions,
    TakenOptions,
    example_options,
    say_assumptions,
    studied,
    taken_options,
)
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.terminal import say, write
from unseen.io.pipes import arriving_proposals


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

    Proposals come one a line on standard input, from any source. They never count as evidence:
    only the file EXAMPLES does. At the end, the dropped ones are counted by cause.
    """
    if "-" in (reading.path, *taking.excluded_paths):
        raise click.UsageError("standard input carries the proposals, so name a file in its place")
    excluded = taking.excluded(reading)
    with taking.ledger() as ledger:
        found = studied(options, reading, ledger)
        say_assumptions(found, options)
        unreadable: Counter[str] = Counter()
        proposals = arriving_proposals(sys.stdin.buffer, reading.raw, unreadable)
        guarded = Guarded(found, proposals, excluded)
        for passed in guarded.batches:
            write(*passed)
    guarded.dropped.update(unreadable)
    say(str(guarded))
