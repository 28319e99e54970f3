"""Games side by side, drawn by Matplotlib."""

import warnings
from collections.abc import Sequence
from io import BytesIO
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from unseen.connectors.extras import required
from unseen.errors import UnseenError
from unseen.messages import rounded, shortened
from unseen.theory.game.transcript import Transcript

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_GAMES = 16
_COLUMNS = 4
_MARKED_ROUNDS = 30
_GREEN = "#1a7f4b"
_BLUE, _RED, _AMBER, _GREY = "#0b62a4", "#c4321c", "#d99000", "#555555"
_STYLE = {
    "text.parse_math": False,  # a name with dollar signs is no formula
    "svg.fonttype": "none",
    "svg.hashsalt": "unseen",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def require_matplotlib() -> None:
    required("matplotlib", "plot", "a chart")


def chart(games: Sequence[Transcript[Any]], kind: str) -> bytes:
    """An "svg" or "png" with a column for each game, since lines in one plot would coincide."""
    if not 1 <= len(games) <= MAX_GAMES:
        raise UnseenError(f"a chart takes from 1 to {MAX_GAMES} games, not {len(games):,}")
    require_matplotlib()
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser has fonts of its own
        columns = min(len(games), _COLUMNS)
        bands = -(-len(games) // columns)
        figure = Figure((max(2.6 * columns, 7), 4.4 * bands + 0.4), layout="constrained")
        grid = figure.subplots(2 * bands, columns, squeeze=False)
        for index in range(bands * columns):
            band, column = divmod(index, columns)
            upper, lower = grid[2 * band : 2 * band + 2, column]
            if index < len(games):
                _draw(games[index], upper, lower, games, labelled=column == 0)
            else:
                upper.remove()
                lower.remove()
        keys = {
            label: line
            for axes in figure.axes
            for line, label in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        figure.legend(
            keys.values(),
            keys,
            loc="outside lower center",
            ncols=5 if columns == _COLUMNS else 3,
            frameon=False,
        )
        image = BytesIO()
        unsigned = dict.fromkeys(["Date", "Creator", "Format", "Type"] if kind == "svg" else [])
        figure.savefig(image, format=kind, dpi=150, metadata=unsigned)
    return image.getvalue()


def _draw(
    game: Transcript[Any],
    upper: "Axes",
    lower: "Axes",
    games: Sequence[Transcript[Any]],
    labelled: bool,
) -> None:
    from matplotlib.ticker import MaxNLocator

    longest = max(1, *(len(other.rounds) for other in games))
    numbers = range(1, len(game.rounds) + 1)
    dots: dict[str, Any] = {"marker": "o" if longest <= _MARKED_ROUNDS else "", "markersize": 3.5}
    distinct = [turn.distinct for turn in game.rounds]
    invalid = list(accumulate(int(turn.invalid) for turn in game.rounds))
    mistakes = list(accumulate(int(game.is_mistake(turn)) for turn in game.rounds))
    upper.plot(numbers, distinct, color=_BLUE, label="distinct examples", **dots)
    lower.plot(numbers, invalid, color=_AMBER, linewidth=5, alpha=0.45, label="invalid outputs")
    correct = list(accumulate(int(turn.correct) for turn in game.rounds))
    lower.plot(numbers, correct, color=_GREEN, linestyle=":", linewidth=2, label="correct outputs")
    lower.plot(numbers, mistakes, color=_RED, label="mistakes, from the threshold on", **dots)

    dashes: dict[str, Any] = {"color": _GREY, "linestyle": "--", "linewidth": 1}
    top = max([longest, *(other.threshold for other in games if other.threshold <= 2 * longest)])
    if game.threshold <= top:
        upper.axhline(game.threshold, label="threshold", **dashes)
    if game.reached:
        lower.axvline(game.reached, **dashes)
    status = f"reached in round {game.reached:,}" if game.reached else "not reached"
    name, target = shortened(game.generator, 28), shortened(game.target, 20)
    if len({other.replay for other in games}) > 1:
        name += "\nwith replay" if game.replay else "\nwithout replay"
    elif len({other.adversary for other in games}) > 1:
        name += f"\nagainst {shortened(game.adversary, 20)}"
    if len({other.target for other in games}) > 1:
        name += f"\ntarget {target}"
    upper.set_title(name, fontsize=11, fontweight="bold", pad=18)
    threshold = f"threshold {rounded(game.threshold)} {status}"
    upper.text(0.5, 1.03, threshold, transform=upper.transAxes, ha="center", size=8, color=_GREY)
    lower.set_xlabel("round")
    for axes, label in (upper, "distinct examples"), (lower, "total so far"):
        axes.set(xlim=(0.5, longest + 0.5), ylim=(-0.05 * top, 1.05 * top))
        axes.set_ylabel(label if labelled else "")
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
