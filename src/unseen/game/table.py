"""Transcripts in words, for a terminal or a page."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from unseen.phrasing import counted, quoted, rounded

if TYPE_CHECKING:
    from unseen.game.transcript import Round, Transcript

ROUND_HEADINGS = ("round", "example", "replay", "distinct", "output", "verdict")
SCORE_HEADINGS = ("generator", "target", "distinct", "threshold reached", "invalid", "mistakes")

_VERDICTS = {
    (True, True): "valid, fresh",
    (True, False): "valid, not fresh",
    (False, True): "invalid, fresh",
    (False, False): "invalid, not fresh",
}


def cell(item: object) -> str:
    """Without quotes, unless the text could not be made out that way."""
    text = quoted(item)
    bare = isinstance(item, str) and item and item == item.strip(" '")
    return text[1:-1] if bare else text


def round_cells(number: int, turn: "Round[Any]", game: "Transcript[Any]") -> list[str]:
    verdict = _VERDICTS[turn.valid, turn.fresh]
    if game.proper:
        verdict = "within the target" if turn.valid else "not within the target"
    return [
        f"{number:,}",
        cell(turn.example),
        "yes" if turn.replay else "",
        f"{turn.distinct:,}",
        cell(turn.output),
        verdict + (": MISTAKE" if game.is_mistake(turn) else ""),
    ]


def score_rows(games: Sequence["Transcript[Any]"]) -> list[list[str]]:
    """The headings, and then a row for each game. Replay is mentioned where it varies."""
    rows = [[*SCORE_HEADINGS], *map(_score_cells, games)]
    if len({game.replay for game in games}) > 1:
        names = ["replay", *("yes" if game.replay else "no" for game in games)]
        for row, name in zip(rows, names, strict=True):
            row.insert(1, name)
    return rows


def _score_cells(game: "Transcript[Any]") -> list[str]:
    last = game.last_mistake
    return [
        cell(game.generator),
        cell(game.target),
        f"{game.rounds[-1].distinct if game.rounds else 0:,}",
        f"round {game.reached:,}" if game.reached else "never",
        f"{sum(not turn.valid for turn in game.rounds):,}",
        f"{len(game.mistakes):,}, the last in round {last:,}" if last else "0",
    ]


def heading(game: "Transcript[Any]") -> str:
    return (
        f"{cell(game.generator)} against {cell(game.adversary)}"
        f"{'' if game.replay else ' without replay'}, "
        f"target {quoted(game.target)}, threshold {rounded(game.threshold)}"
    )


def round_table(game: "Transcript[Any]", most: int | None = None) -> list[str]:
    """With `most`, a longer game loses rounds from its middle."""
    rows = [round_cells(number, turn, game) for number, turn in enumerate(game.rounds, start=1)]
    if most is None or len(rows) <= most:
        return aligned([ROUND_HEADINGS, *rows])
    lines = aligned([ROUND_HEADINGS, *rows[: most // 2], *rows[-(most // 2) :]])
    lines.insert(1 + most // 2, f"... {counted(len(rows) - len(lines) + 1, 'round')} left out")
    return lines


def score_table(games: Sequence["Transcript[Any]"]) -> list[str]:
    return aligned(score_rows(games))


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    from rich.cells import cell_len  # imported late, since most commands print no table

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            text + " " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]
