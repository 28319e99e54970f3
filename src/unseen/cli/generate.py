"""`unseen generate`."""

import sys

import click

from unseen.api.values import new_values
from unseen.cli.inputs import (
    ExampleOptions,
    TakenOptions,
    example_options,
    say_assumptions,
    studied,
    taken_options,
)
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.terminal import batches, progress, write
from unseen.issuing.batch import Order

DEFAULT_COUNT = 10


@click.command(
    epilog=examples(
        "unseen generate ids.txt",
        "unseen generate orders.csv --column id -n 10000 --ledger issued.db",
        "unseen generate ids.txt -f formats.csv -n 1000 --seed 7",
        r"echo ORD-004217 | unseen generate - -e 'ORD-\d{6}' -e '[A-Z]+-\d+'",
        r"unseen generate -e '[A-C]\d' --all --order shortlex",
    )
)
@click.option(
    "-n",
    "count",
    metavar="N",
    type=click.IntRange(min=0),
    help=f"How many values to print.  [default: {DEFAULT_COUNT}]",
)
@click.option(
    "--all", "everything", is_flag=True, help="Print all that are left, if finitely many."
)
@click.option("--seed", metavar="S", type=int, help="Repeat a run.  [default: a new seed each run]")
@click.option(
    "--order",
    type=click.Choice(["like", "shortlex"]),
    default="like",
    show_default=True,
    help="Random and like the examples, or by length and then code point.",
)
@click.option("--min-length", metavar="A", type=int, default=0, help="Print no shorter value.")
@click.option("--max-length", metavar="B", type=int, help="Print no longer value.")
@class_options
@example_options
@taken_options
def generate(
    options: ClassOptions,
    reading: ExampleOptions,
    taking: TakenOptions,
    count: int | None,
    everything: bool,
    seed: int | None,
    order: Order,
    min_length: int,
    max_length: int | None,
) -> None:
    """Print new values that are certain to be valid.

    They are distinct, none is an example, and each fits every format that fits all the examples.
    EXAMPLES is plain lines, CSV, TSV or JSON Lines, or - for standard input. If too few values
    exist, none is printed and the status is 1.
    """
    if everything and count is not None:
        raise click.UsageError("give -n or --all, not both")
    if not everything and count is None:
        count = DEFAULT_COUNT
    excluded = taking.excluded(reading)
    with taking.ledger() as ledger:
        found = studied(options, reading, ledger)
        with progress("Looking for values"):
            values = new_values(found, count, seed, order, min_length, max_length, excluded)
    say_assumptions(found, options)
    with progress("Generating", wanted=not sys.stdout.isatty()) as status:
        done = 0
        for lines in batches(values):
            write(*lines)
            done += len(lines)
            status("Generating", done, count)
