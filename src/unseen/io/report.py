"""Games as one self-contained page."""

from collections.abc import Iterable, Sequence
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

from unseen.errors import UnseenError
from unseen.game.scores import score_rows
from unseen.game.transcript import ROUND_HEADINGS, Transcript, heading, round_cells
from unseen.io.chart import chart
from unseen.messages import visible

IMAGES = (".svg", ".png")
_FOLDED_PAST = 100  # rounds

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white;
       max-width: 66rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
p { max-width: 48rem }
svg { width: 100%; min-width: 40rem; height: auto }
div { overflow-x: auto }
table { border-collapse: collapse; margin: .5rem 0 1.5rem; font-size: 15px }
th, td { text-align: left; padding: .2rem 1.5rem .2rem .5rem; border-bottom: 1px solid #ddd;
         white-space: pre }
details td:is(:nth-child(2), :nth-child(5)) { font-family: ui-monospace, monospace }
summary { font-weight: 600; cursor: pointer }
.invalid { background: #fdf1d8 }
.mistake { background: #fbe0da }
"""
_KEY = (
    "An output is valid if it is in the target, and fresh if it has not been shown. A replay is an "
    "example that equals an earlier output. Once the distinct examples reach the threshold, an "
    "output that is not both valid and fresh is a mistake."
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
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            '<meta http-equiv="Content-Security-Policy" '
            "content=\"default-src 'none'; style-src 'unsafe-inline'\">",
            _element("title", title),
            f"<style>{_STYLE}</style>",
            _element("h1", title),
            _element("p", story) if story else "",
            '<div role="img" aria-label="Distinct examples and mistakes by round, for each game">',
            drawing[drawing.index("<svg") :] + "</div>",
            _table(headings, [_row("td", cells) for cells in scores]),
            _element("h2", "Transcripts"),
            *(_element("p", key) for key in keys),
            *map(_transcript, games),
            "</html>\n",
        ]
    )


def _transcript(game: Transcript[Any]) -> str:
    rows = [
        _row(
            "td",
            round_cells(number, turn, game),
            "mistake" if game.is_mistake(turn) else "" if turn.valid else "invalid",
        )
        for number, turn in enumerate(game.rounds, start=1)
    ]
    opening = "<details>" if len(rows) > _FOLDED_PAST else "<details open>"
    return f"{opening}{_element('summary', heading(game))}{_table(ROUND_HEADINGS, rows)}</details>"


def _table(headings: Sequence[str], rows: list[str]) -> str:
    return "\n".join(["<div><table>", _row("th", headings), *rows, "</table></div>"])


def _row(tag: str, cells: Sequence[str], kind: str = "") -> str:
    opening = f'<tr class="{kind}">' if kind else "<tr>"
    return opening + "".join(_element(tag, text) for text in cells) + "</tr>"


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(visible(text))}</{tag}>"
