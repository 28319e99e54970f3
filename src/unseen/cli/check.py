"""`unseen check`."""

import json
import sys
from dataclasses import asdict

import click

from unseen.api.games import check_program
from unseen.cli.games import require_line_alphabet, threshold_option, timeout_option
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.terminal import NEGATIVE_ANSWER, progress, write
from unseen.messages import digits
from unseen.theory.game.referee import MAX_ROUNDS
from unseen.theory.game.search import check as search
from unseen.theory.game.search.verdicts import Counterexample
from unseen.theory.game.transcript import Transcript


@click.command(
    epilog=examples(
        r"unseen check -e '[abc]|x\d+' -e '[abc]|y\d+' --exec 'python3 mine.py'",
        "unseen check -f formats.csv --exec ./mine --threshold 30 --seconds 60 --json",
    )
)
@class_options
@click.option(
    "--exec",
    "command",
    metavar="COMMAND",
    required=True,
    help="The program. It is split into words, and run without a shell.",
)
@threshold_option("The distinct examples from which it must be correct.")
@click.option("--no-replay", is_flag=True, help="Show only members of the target.")
@click.option(
    "--target",
    "names",
    metavar="NAME",
    multiple=True,
    help="Try only this format as the target. Repeatable.",
)
@click.option(
    "--rounds",
    metavar="R",
    type=click.IntRange(1, MAX_ROUNDS),
    help="The longest game.  [default: twice the threshold and 200 more, "
    f"up to {search.MAX_DEFAULT_ROUNDS:,}]",
)
@click.option(
    "--games",
    metavar="N",
    type=click.IntRange(min=1),
    default=search.DEFAULT_GAMES,
    show_default=True,
    help="The most games to play.",
)
@click.option(
    "--seconds",
    metavar="T",
    type=click.FloatRange(min=0, min_open=True),
    default=search.DEFAULT_SECONDS,
    show_default=True,
    help="The time for the search, and as much again for shrinking.",
)
@click.option("--seed", metavar="S", type=int, default=0, show_default=True, help="Vary the games.")
@timeout_option
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object.")
def check(
    options: ClassOptions,
    command: str,
    threshold: int | None,
    no_replay: bool,
    names: tuple[str, ...],
    rounds: int | None,
    games: int,
    seconds: float,
    seed: int,
    timeout: float,
    as_json: bool,
) -> None:
    """Search for examples on which a program makes a mistake.

    For each line it reads, the program must write and flush one line. It is started anew for each
    game, and must give the same outputs for the same examples. The status is 1 for a
    counterexample, and 0 if none is found, which is no proof.
    """
    require_line_alphabet(options.alphabet)
    with progress("Studying the class") as status:
        verdict = check_program(
            options.load(),
            command,
            threshold=threshold,
            replay=not no_replay,
            targets=names,
            rounds=rounds,
            games=games,
            seconds=seconds,
            seed=seed,
            timeout=timeout,
            progress=status,
        )
    if isinstance(verdict, Counterexample):
        write(_json(verdict.transcript) if as_json else str(verdict))
        sys.exit(NEGATIVE_ANSWER)
    record = {"verdict": "none-found", **asdict(verdict), "threshold": digits(verdict.threshold)}
    write(json.dumps(record) if as_json else str(verdict))


def _json(game: Transcript[str]) -> str:
    return json.dumps(
        {
            "verdict": "counterexample",
            "threshold": digits(game.threshold),
            "target": game.target,
            "examples": game.examples,
            "outputs": game.outputs,
            "transcript": json.loads(game.to_json()),
        }
    )
