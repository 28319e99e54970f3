"""`unseen play`."""

from pathlib import Path

import click

from unseen.api.games import ADVERSARIES, DEFAULT_RATE, play_lineup
from unseen.cli.games import (
    output_options,
    present,
    require_line_alphabet,
    threshold_option,
    timeout_option,
)
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.paths import protect
from unseen.cli.terminal import progress, say
from unseen.messages import counted
from unseen.theory.game import referee
from unseen.theory.game.lineup import LINEUP


@click.command(
    epilog=examples(
        "unseen play -f formats.csv --target order --adversary mix --report games.html",
        r"unseen play -e '[abc]|x\d+' -e '[abc]|y\d+' --adversary witness",
        "unseen play -f formats.csv --target order --generator safe --exec 'python3 mine.py'",
    )
)
@class_options
@click.option("--target", metavar="NAME", help="The hidden format. The witness names its own.")
@click.option(
    "--generator",
    "names",
    type=click.Choice(list(LINEUP)),
    multiple=True,
    help="Repeatable.  [default: all four, unless --exec is given]",
)
@click.option(
    "--exec", "commands", metavar="COMMAND", multiple=True, help="A program to play. Repeatable."
)
@click.option(
    "--adversary",
    "kind",
    type=click.Choice(ADVERSARIES),
    default="echo",
    show_default=True,
    help="Replay the last output, never, at random, or every second round; or show a witness.",
)
@click.option(
    "--replay-rate",
    "rate",
    metavar="P",
    type=click.FloatRange(0, 1),
    help=f"The share of replays in a mix.  [default: {DEFAULT_RATE}]",
)
@click.option(
    "--rounds",
    metavar="R",
    type=click.IntRange(1, referee.MAX_ROUNDS),
    help=f"[default: {referee.DEFAULT_ROUNDS}, or the size of the witness]",
)
@threshold_option("Where mistakes begin to count and burn-in ends. A witness tries one less.")
@click.option("--seed", metavar="S", type=int, help="Draw at random.  [default: in order]")
@timeout_option
@output_options
def play(
    options: ClassOptions,
    target: str | None,
    names: tuple[str, ...],
    commands: tuple[str, ...],
    kind: str,
    rate: float | None,
    rounds: int | None,
    threshold: int | None,
    seed: int | None,
    timeout: float,
    as_json: bool,
    report: Path | None,
) -> None:
    """Play generators against an adversary, with a referee.

    Each generator gets a game of its own. The table shows every round, and which outputs were
    mistakes: not valid or not fresh, once the distinct examples had reached the threshold.
    """
    if rate is not None and kind != "mix":
        raise click.UsageError("--replay-rate needs --adversary mix")
    if target is None and kind != "witness":
        raise click.UsageError("--target must name the hidden format")
    programs = (word.strip("'\"") for command in commands for word in command.split())
    protect([*options.files, *programs], {"--report": report})
    if commands:
        require_line_alphabet(options.alphabet)
    with progress("Reading the catalogue") as status:
        games = play_lineup(
            options.load(),
            target=target,
            generators=names,
            commands=commands,
            adversary=kind,
            rate=rate,
            rounds=rounds,
            threshold=threshold,
            seed=seed,
            timeout=timeout,
            progress=status,
        )
    if target is not None and kind == "witness":
        say("the witness names its own target, so --target has no effect")
    present(games, "Replay games", "", as_json, report)
    if not any(game.reached for game in games):
        needed = counted(games[0].threshold, "distinct example")
        say(f"no game reached the threshold of {needed}, so no output could be a mistake")
