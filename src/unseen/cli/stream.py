"""`unseen stream`."""

import json
import sys
from functools import cache

import click

from unseen.classes.evidence import Evidence
from unseen.classes.union import Union
from unseen.cli.games import (
    require_line_alphabet,
    sample_complexity,
    threshold_option,
    timeout_option,
)
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.terminal import progress, say, write
from unseen.errors import NoCandidate, UnseenError
from unseen.generators.base import Generator
from unseen.generators.burn_in import BurnIn
from unseen.generators.closure import ClosureGenerator
from unseen.generators.safe import SafeGenerator
from unseen.io.pipes import STANDARD_INPUT, stream_examples
from unseen.io.program import Program
from unseen.messages import counted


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
        _protect(command, timeout, threshold, as_json)
        return
    require_line_alphabet(options.alphabet)
    with progress("Reading the catalogue"):
        formats = options.load()
    generator: Generator[str]
    if strategy == "burn-in":
        threshold = threshold or sample_complexity(formats)
        generator = BurnIn(ClosureGenerator(formats, seed), threshold)
    else:
        generator = SafeGenerator(formats, seed)
    _play(generator, formats, threshold or 1, as_json)


def _protect(command: str, timeout: float, threshold: int, as_json: bool) -> None:
    shown: set[str] = set()
    say_once = cache(say)
    with Program(command, timeout) as program:
        generator = BurnIn(program, threshold)
        for example in stream_examples(sys.stdin.buffer):
            shown.add(example)
            value = generator.step(example)
            if len(shown) < threshold:
                say_once(_burning_in(threshold))
            _answer(value, value not in shown, as_json)


def _play(generator: Generator[str], formats: Union[str], threshold: int, as_json: bool) -> None:
    # A replayed guess may mislead the generator, which is the game. Only the rest can be bad input.
    certain = Evidence(formats)
    shown: set[str] = set()
    guesses: set[str] = set()
    say_once = cache(say)
    for line, example in enumerate(stream_examples(sys.stdin.buffer), start=1):
        try:
            if example not in guesses:
                certain.add(example)
        except NoCandidate as error:
            raise UnseenError(f"{STANDARD_INPUT}, line {line}: {error}") from None
        shown.add(example)
        value = generator.step(example)
        fresh = value not in shown
        if len(shown) < threshold:
            say_once(_burning_in(threshold))
        elif not fresh:
            say_once("the closure is used up: repeating the first example until it grows")
        elif value not in certain.closure:
            guesses.add(value)
            say_once("warning: the threshold is too low, so some outputs are guesses")
        _answer(value, fresh, as_json)


def _burning_in(threshold: int) -> str:
    needed = counted(threshold, "distinct example")
    return f"burn-in: repeating the first example until {needed} have been shown"


def _answer(value: str, fresh: bool, as_json: bool) -> None:
    write(json.dumps({"value": value, "fresh": fresh}) if as_json else value)
