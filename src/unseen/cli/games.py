"""What the commands that play games share."""

import json
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from unseen.api.reports.chart import require_matplotlib
from unseen.api.reports.games import write_report
from unseen.cli.paths import OutputFile
from unseen.cli.terminal import progress, say, write
from unseen.connectors.program import DEFAULT_TIMEOUT
from unseen.errors import UnseenError
from unseen.messages import aligned
from unseen.theory.game.scores import score_rows
from unseen.theory.game.transcript import Transcript
from unseen.theory.languages.regular.syntax.parser import parse_alphabet

Command = TypeVar("Command", bound=Callable[..., Any])

timeout_option = click.option(
    "--timeout",
    metavar="T",
    type=click.FloatRange(min=0, min_open=True),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    help="The seconds that a program may take over one line.",
)


def threshold_option(meaning: str) -> Callable[[Command], Command]:
    return click.option(
        "--threshold",
        metavar="D",
        type=click.IntRange(min=1),
        help=f"{meaning}  [default: the sample complexity]",
    )


def output_options(command: Command) -> Command:
    def drawable(context: object, option: object, path: Path | None) -> Path | None:
        if path:
            require_matplotlib()  # before the games, which may be long
        return path

    with_json = click.option("--json", "as_json", is_flag=True, help="Write a list of transcripts.")
    with_report = click.option(
        "--report",
        metavar="FILE.html",
        type=OutputFile(),
        callback=drawable,
        help="Also write a page with a chart. A .svg or .png file gets the chart alone.",
    )
    return with_json(with_report(command))


def present(
    games: Sequence[Transcript[Any]], title: str, story: str, as_json: bool, report: Path | None
) -> None:
    if report:  # first, since the reader of a pipe may leave early
        with progress("Drawing the report"):
            write_report(games, report, title=title, story=story)
        say(f"wrote {report}")
    if as_json:
        write(json.dumps([json.loads(game.to_json()) for game in games]))
        return
    if story:
        write(title, "", *textwrap.wrap(story, 80, break_on_hyphens=False), "")
    write(*(f"{game}\n" for game in games), *aligned(score_rows(games)))


def require_line_alphabet(alphabet: str | None) -> None:
    if any(char in parse_alphabet(alphabet) for char in "\r\n"):
        raise UnseenError(r"values go one a line here, so --alphabet must leave out \r and \n")
