"""`unseen generate`."""

import sys

import click

from unseen.api import Order, fresh_values, within_lengths
from unseen.classes.explanation import Explanation
from unseen.cli.limits import bound_lines, growth
from unseen.cli.options import ClassOptions, class_options, examples, examples_argument, raw_option
from unseen.cli.reading import explain_examples
from unseen.cli.terminal import batches, progress, write
from unseen.errors import BudgetExceeded, Exhausted
from unseen.io.examples import surviving
from unseen.languages.base import is_empty
from unseen.phrasing import listed

DEFAULT_COUNT = 10


@click.command(
    epilog=examples(
        "unseen generate ids.txt -f formats.csv -n 1000 --seed 7",
        r"echo ORD-004217 | unseen generate - -e 'ORD-\d{6}' -e '[A-Z]+-\d+'",
        r"unseen generate -e '[A-C]\d' --all --order shortlex",
    )
)
@examples_argument
@class_options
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
@raw_option
def generate(
    options: ClassOptions,
    path: str | None,
    count: int | None,
    everything: bool,
    seed: int | None,
    order: Order,
    min_length: int,
    max_length: int | None,
    raw: bool,
) -> None:
    """Print new values that are certain to be valid.

    They are distinct, none is an example, and each fits every format that fits all the examples.
    EXAMPLES is a file with one value a line, or - for standard input. If too few values exist,
    none is printed and the status is 1.
    """
    if everything and count is not None:
        raise click.UsageError("give -n or --all, not both")
    if not everything and count is None:
        count = DEFAULT_COUNT
    explanation = explain_examples(options, path, raw)
    language = within_lengths(explanation.closure & surviving(raw), min_length, max_length)
    with progress("Looking for values"):
        try:
            values = fresh_values(language, explanation.examples, count, seed, order)
        except Exhausted as error:
            lines = _remedies(error, explanation, raw, min_length, max_length)
            raise Exhausted("\n".join(lines), error.available) from None
    with progress("Generating", wanted=not sys.stdout.isatty()) as status:
        done = 0
        for batch in batches(values):
            write(*batch)
            done += len(batch)
            status("Generating", done, count)


def _remedies(
    error: Exhausted, explanation: Explanation[str], raw: bool, low: int, high: int | None
) -> list[str]:
    closure = explanation.closure
    lines = [f"{error}" + ("; --all prints what there is" if error.available else "")]
    if not explanation.examples and len(explanation.candidates) > 1:
        lines.append(
            "With no examples, a value must fit every format. Give a file, or - for a pipe."
        )
    try:
        if (low or high is not None) and not is_empty(closure - within_lengths(closure, low, high)):
            lines.append("That counts only some lengths: widen --min-length or --max-length.")
        if not raw and not is_empty((closure & surviving(raw=True)) - surviving(raw=False)):
            lines.append("That leaves out empty values and outer spaces: --raw keeps them.")
        lines += ["The limit is:", *bound_lines(explanation.bounds), growth(explanation)]
    except BudgetExceeded:  # the count stands, even if its cause is out of reach
        lines.append(f"The limit is among the candidates: {listed(explanation.candidates)}.")
    return lines
