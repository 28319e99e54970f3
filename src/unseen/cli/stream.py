"""`unseen stream`."""

import json
import sys
from collections.abc import Iterable
from functools import cache

import click

from unseen.api import stream as jobs
from unseen.api.games import sample_complexity
from unseen.cli.games import require_line_alphabet, threshold_option, timeout_option
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.terminal import progress, say, write
from unseen.connectors.examples import MAX_VALUE_LENGTH
from unseen.connectors.files.pipes import stream_examples
from unseen.connectors.program import Program


@click.command(
    epilog=examples(
        "unseen stream -f formats.csv --json < ids.txt",
        r"unseen stream --strategy burn-in -e '[abc]|x\d+' -e '[abc]|y\d+'",
        "unseen stream --strategy burn-in --threshold 4 --exec 'python3 mine.py'",
    )
)
@class_options
@click.option(
    "--strategy",
    type=click.Choice(["safe", "burn-in"]),
    default="safe",
    show_default=True,
    help="Stay inside the closure, or run Algorithm 1 around the closure generator.",
)
@threshold_option("The distinct examples that end the burn-in.")
@click.option(
    "--exec",
    "command",
    metavar="COMMAND",
    help="Run Algorithm 1 around this program, which answers each line with a line.",
)
@timeout_option
@click.option("--seed", metavar="S", type=int, default=0, show_default=True, help="Vary the order.")
@click.option("--json", "as_json", is_flag=True, help='Write {"value": ..., "fresh": ...} a line.')
def stream(
    options: ClassOptions,
    strategy: str,
    threshold: int | None,
    command: str | None,
    timeout: float,
    seed: int,
    as_json: bool,
) -> None:
    """Play the game: write one line for each line read.

    Each line is an example, taken as it is, and may be an earlier output. When there is nothing
    new to write, or during a burn-in, the first example is repeated.
    """
    if threshold is not None and strategy != "burn-in":
        raise click.UsageError("--threshold needs --strategy burn-in")
    if command is not None:
        if threshold is None:
            raise click.UsageError("--exec needs --strategy burn-in and --threshold")
        if options.sources or options.patterns or options.alphabet or options.window:
            raise click.UsageError("--exec takes no class; analyze gives a class's threshold")
        with Program(command, timeout) as program:
            _print(jobs.protect(stream_examples(sys.stdin.buffer), program, threshold), as_json)
        return
    require_line_alphabet(options.alphabet)
    with progress("Reading the catalogue") as status:
        formats = options.load()
        if strategy == "burn-in":
            threshold = threshold or sample_complexity(formats, status)
    lines = stream_examples(sys.stdin.buffer, MAX_VALUE_LENGTH)
    _print(jobs.stream(lines, formats, threshold, seed), as_json)


def _print(answers: Iterable[jobs.Answer], as_json: bool) -> None:
    say_once = cache(say)
    for value, fresh, remark in answers:
        if remark:
            say_once(remark)
        write(json.dumps({"value": value, "fresh": fresh}) if as_json else value)
