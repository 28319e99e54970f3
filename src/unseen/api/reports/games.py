"""Games as one self-contained page."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from unseen.api.reports.chart import chart
from unseen.api.reports.html import element, page, row, table
from unseen.errors import UnseenError
from unseen.messages import visible
from unseen.theory.game.scores import score_rows
from unseen.theory.game.transcript import ROUND_HEADINGS, Transcript, heading, round_cells

IMAGES = (".svg", ".png")
_FOLDED_PAST = 100  # rounds

_STYLE = """
svg { width: 100%; min-width: 40rem; height: auto }
details td:is(:nth-child(2), :nth-child(5)) { font-family: ui-monospace, monospace }
summary { font-weight: 600; cursor: pointer }
.invalid { background: #fdf1d8 }
.mistake { background: #fbe0da }
"""
_KEY = (
    "An output is valid if it is in the target, and fresh if it has not been shown. A replay is an "
    "example that equals an earlier output. Once the distinct examples reach the threshold, an "
    "output that is not both valid and fresh is a mistake. Breadth is the share of the target, or "
    "of its first members, that the outputs cover."
)
_PROPER_KEY = (
    "In a proper game an output is a hypothesis, and is a mistake unless it lies within the "
    "target. A replay is an example that belongs to an earlier output."
)


def write_report(
    games: Iterable[Transcript[Any]],
    path: str | PathLike[str],
    *,
    title: str = "Replay games",
    story: str = "",
) -> None:
    """Write an HTML page, or the chart alone where the name ends in .svg or .png."""
    games, path = list(games), Path(path)
    if path.suffix.lower() in IMAGES:
        content = chart(games, path.suffix.lower()[1:])
    else:
        content = _page(games, title, story).encode()
    try:
        path.write_bytes(content)
    except OSError as error:
        raise UnseenError(f"cannot write {visible(str(path))}: {error.strerror}") from None


def _page(games: Sequence[Transcript[Any]], title: str, story: str) -> str:
    drawing = chart(games, "svg").decode()
    headings, *scores = score_rows(games)
    keys = dict.fromkeys(_PROPER_KEY if game.proper else _KEY for game in games)
    return page(
        title,
        _STYLE,
        [
            element("p", story) if story else "",
            '<div role="img" aria-label="Distinct examples and mistakes by round, for each game">',
            drawing[drawing.index("<svg") :] + "</div>",
            table(headings, [row("td", cells) for cells in scores]),
            element("h2", "Transcripts"),
            *(element("p", key) for key in keys),
            *map(_transcript, games),
        ],
    )


def _transcript(game: Transcript[Any]) -> str:
    rows = [
        row(
            "td",
            round_cells(number, turn, game),
            "mistake" if game.is_mistake(turn) else ("invalid" if turn.invalid else ""),
        )
        for number, turn in enumerate(game.rounds, start=1)
    ]
    opening = "<details>" if len(rows) > _FOLDED_PAST else "<details open>"
    verdict = element("p", game.verdict) if game.verdict else ""
    summary = element("summary", heading(game))
    return f"{opening}{summary}{verdict}{table(ROUND_HEADINGS, rows)}</details>"
