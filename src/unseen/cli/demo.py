"""`unseen demo`."""

from pathlib import Path

import click

from unseen.cli.games import output_options, present
from unseen.cli.options import examples
from unseen.theory.game.demos import DEMOS


@click.command(epilog=examples("unseen demo burn-in", "unseen demo limit --report limit.html"))
@click.argument("name", type=click.Choice(list(DEMOS)))
@output_options
def demo(name: str, as_json: bool, report: Path | None) -> None:
    """Play a worked example of the theory.

    burn-in shows why ignoring replays is not enough, and what is. limit shows Witness Protection.
    non-uniform, uncountable and proper show what replay makes impossible, and queries what is
    impossible even without it.
    """
    shown = DEMOS[name]()
    present(shown.games, shown.title, shown.story, as_json, report)
