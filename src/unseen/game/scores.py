"""Games side by side, a row each."""

from collections.abc import Sequence
from typing import Any

from unseen.game.transcript import Transcript
from unseen.messages import cell

SCORE_HEADINGS = ("generator", "target", "distinct", "threshold reached", "invalid", "mistakes")


def score_rows(games: Sequence[Transcript[Any]]) -> list[list[str]]:
    """The headings, and then a row for each game. Replay is mentioned where it varies."""
    rows = [[*SCORE_HEADINGS], *map(_score_cells, games)]
    if len({game.replay for game in games}) > 1:
        names = ["replay", *("yes" if game.replay else "no" for game in games)]
        for row, name in zip(rows, names, strict=True):
            row.insert(1, name)
    return rows


def _score_cells(game: Transcript[Any]) -> list[str]:
    last = game.last_mistake
    return [
        cell(game.generator),
        cell(game.target),
        f"{game.rounds[-1].distinct if game.rounds else 0:,}",
        f"round {game.reached:,}" if game.reached else "never",
        f"{sum(not turn.valid for turn in game.rounds):,}",
        f"{len(game.mistakes):,}, the last in round {last:,}" if last else "0",
    ]
