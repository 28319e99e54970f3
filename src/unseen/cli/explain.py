"""`unseen explain`."""

import json

import click

from unseen.cli.inputs import ExampleOptions, example_options, say_assumptions, studied
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.terminal import progress, write


@click.command(
    epilog=examples(
        "unseen explain ids.txt",
        "echo ORD-004217 | unseen explain - -f formats.csv --json",
    )
)
@class_options
@example_options
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object, with exact sizes.")
def explain(options: ClassOptions, reading: ExampleOptions, as_json: bool) -> None:
    """Say what the examples establish.

    The candidates are the formats that fit every example, and the closure is the values that fit
    every candidate. EXAMPLES is plain lines, CSV, TSV or JSON Lines, or - for standard input.
    """
    found = studied(options, reading)
    with progress("Working out the closure"):
        text = json.dumps(found.explanation.to_dict()) if as_json else str(found.explanation)
    say_assumptions(found, options)
    write(text)
