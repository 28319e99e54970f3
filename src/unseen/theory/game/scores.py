"""Games side by side, a row each."""

from collections.abc import Sequence
from typing import Any

from unseen.messages import cell
from unseen.theory.game.transcript import Transcript

SCORE_HEADINGS = (
    "generator",
    "target",
    "distinct",
    "threshold reached",
    "invalid",
    "breadth",
    "mistakes",
)


def score_rows(games: Sequence[Transcript[Any]]) -> list[list[str]]:
    """The headings, and then a row for each game. Some columns come only where they vary."""
    rows = [[*SCORE_HEADINGS], *map(_score_cells, games)]
    optional = {
        "abstained": [f"{len(game.abstentions):,}" for game in games],
        "replay": ["yes" if game.replay else "no" for game in games],
    }
    if len({*optional["replay"]}) == 1:
        optional["adversary"] = [cell(game.adversary) for game in games]
    for heading, cells in optional.items():
        if len({*cells}) > 1 or (heading == "abstained" and {*cells} - {"0"}):
            for row, own in zip(rows, [heading, *cells], strict=True):
                row.insert(-1 if heading == "abstained" else 1, own)
    return rows


def _score_cells(game: Transcript[Any]) -> list[str]:
    last = game.last_mistake
    return [
        cell(game.generator),
        cell(game.target),
        f"{game.rounds[-1].distinct if game.rounds else 0:,}",
        f"round {game.reached:,}" if game.reached else "never",
        f"{sum(turn.invalid for turn in game.rounds):,}",
        _breadth(game),
        f"{len(game.mistakes):,}, the last in round {last:,}" if last else "0",
    ]


def _breadth(game: Transcript[Any]) -> str:
    if game.breadth is None:
        return ""
    among = f" of first {game.breadth_among:,}" if game.breadth_among else ""
    return f"{float(f'{100 * game.breadth:.2g}'):g}%{among}"
