"""`unseen explain`."""

import json

import click

from unseen.advice.explanation import Explanation
from unseen.cli.inputs import ExampleOptions, example_options
from unseen.cli.limits import assumption, growth, limit_lines
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.reading import study
from unseen.cli.terminal import progress, say, write
from unseen.messages import counted, digits, listed, rounded

MAX_PATTERN_SHOWN = 2000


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
    explanation = study(options, reading).explanation
    with progress("Working out the closure"):
        lines = [_json(explanation)] if as_json else _prose(explanation)
    if options.built_ins:
        say(assumption(explanation))
    write(*lines)


def _json(explanation: Explanation) -> str:
    return json.dumps(
        {
            "examples": len(explanation.examples),
            "candidates": explanation.candidates,
            "size": digits(explanation.size),
            "fresh": digits(explanation.fresh),
            "pattern": explanation.superset.pattern,
            "exact": not explanation.validators,
        }
    )


def _prose(explanation: Explanation) -> list[str]:
    size, fresh = counted(explanation.size, "value"), rounded(explanation.fresh)
    if not size.startswith(fresh + " "):
        size += f", {fresh} of them fresh"
    if explanation.validators:
        size = f"at most {size}, before validators"
    pattern = explanation.superset.pattern
    if len(pattern) > MAX_PATTERN_SHOWN:
        pattern = f"a pattern of {len(pattern):,} characters, which --json gives"
    candidates, bounds = explanation.candidates, explanation.bounds
    others = len(explanation.named) - sum(len(bound.names) for bound in bounds)
    return [
        f"Examples    {len(explanation.examples):,} distinct",
        f"Candidates  {len(candidates):,} of {counted(explanation.hypotheses, 'format')}: "
        + listed(candidates),
        f"Closure     {pattern}",
        f"Size        {size}",
        "",
        "The closure is shaped by:",
        *limit_lines(explanation),
        *([f"It lies within {counted(others, 'other candidate')} as well."] if others else []),
        "",
        growth(explanation),
    ]
