"""`unseen explain`."""

import json
from typing import cast

import click

from unseen.classes.explanation import Explanation
from unseen.cli.limits import bound_lines, growth
from unseen.cli.options import ClassOptions, class_options, examples, examples_argument, raw_option
from unseen.cli.reading import explain_examples
from unseen.cli.terminal import progress, write
from unseen.languages.regular import Regular
from unseen.phrasing import counted, digits, listed, rounded

MAX_PATTERN_SHOWN = 2000


@click.command(
    epilog=examples(
        "unseen explain ids.txt -f formats.csv",
        "echo ORD-004217 | unseen explain - -f formats.csv --json",
    )
)
@examples_argument
@class_options
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object, with exact sizes.")
@raw_option
def explain(options: ClassOptions, path: str | None, as_json: bool, raw: bool) -> None:
    """Say what the examples establish.

    The candidates are the formats that fit every example, and the closure is the values that fit
    every candidate. EXAMPLES is a file with one value a line, or - for standard input.
    """
    explanation = explain_examples(options, path, raw)
    with progress("Working out the closure"):
        lines = [_json(explanation)] if as_json else _prose(explanation)
    write(*lines)


def _json(explanation: Explanation[str]) -> str:
    return json.dumps(
        {
            "examples": len(explanation.examples),
            "candidates": explanation.candidates,
            "size": digits(explanation.size),
            "fresh": digits(explanation.fresh),
            "pattern": cast(Regular, explanation.closure).pattern,
            "exact": True,
        }
    )


def _prose(explanation: Explanation[str]) -> list[str]:
    size, fresh = counted(explanation.size, "value"), rounded(explanation.fresh)
    if not size.startswith(fresh + " "):
        size += f", {fresh} of them fresh"
    pattern = cast(Regular, explanation.closure).pattern
    if len(pattern) > MAX_PATTERN_SHOWN:
        pattern = f"a pattern of {len(pattern):,} characters, which --json gives"
    candidates, bounds = explanation.candidates, explanation.bounds
    others = len(candidates) - sum(len(bound.names) for bound in bounds)
    return [
        f"Examples    {len(explanation.examples):,} distinct",
        f"Candidates  {len(candidates):,} of {counted(len(explanation.formats), 'format')}: "
        + listed(candidates),
        f"Closure     {pattern}",
        f"Size        {size}",
        "",
        "The closure is shaped by:",
        *bound_lines(bounds),
        *([f"It lies within {counted(others, 'other candidate')} as well."] if others else []),
        "",
        growth(explanation),
    ]
