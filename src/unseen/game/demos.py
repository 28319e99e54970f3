"""The worked examples of the theory, as real games."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from unseen.classes.catalogue import Catalogue
from unseen.game.adversaries import Echo
from unseen.game.lineup import LINEUP
from unseen.game.referee import play
from unseen.game.transcript import Transcript
from unseen.languages.integers import Integers


@dataclass(frozen=True)
class Demo:
    title: str
    story: str
    games: list[Transcript[Any]]


def burn_in() -> Demo:
    shared = Integers({1, 2, 3})
    formats = Catalogue({"A": shared | Integers.at_least(10), "B": shared | Integers.at_most(-10)})
    threshold, adversary = formats.sample_complexity, Echo(formats["B"], name="B")
    return Demo(
        "Why ignoring replays is not enough",
        "A holds 1, 2, 3 and every integer from 10 up. B holds 1, 2, 3 and every integer from -10 "
        f"down. The sample complexity is {threshold}, and the target is B. The adversary shows 1, "
        "and from then on the previous output. The closure generator guesses 10 and takes its own "
        "guess for evidence. The naive filter learns nothing while the replays carry it past the "
        "threshold. Burn-in and the safe generator never let a guess out, so none can come back.",
        [
            play(make(formats, threshold, None), adversary, 8, threshold=threshold, name=name)
            for name, make in LINEUP.items()
        ],
    )


DEMOS: Mapping[str, Callable[[], Demo]] = {"burn-in": burn_in}
