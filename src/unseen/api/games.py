"""Games and checks on a class of strings, with the players and targets chosen by name."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches

from unseen.connectors.program import Program
from unseen.errors import UnseenError
from unseen.messages import listed, quoted
from unseen.progress import Progress
from unseen.theory.classes.catalogue import Catalogue
from unseen.theory.classes.union import Union
from unseen.theory.game.adversaries import Echo, Enumerating, Honest, Mix, Witness
from unseen.theory.game.lineup import LINEUP
from unseen.theory.game.referee import Adversary, play
from unseen.theory.game.search.check import check
from unseen.theory.game.search.verdicts import Counterexample, Search
from unseen.theory.game.transcript import Transcript
from unseen.theory.languages.protocols import Algebra

ADVERSARIES = ("echo", "honest", "mix", "enumerating", "witness")
DEFAULT_RATE = 0.5


def play_lineup(
    formats: Union[str],
    *,
    target: str | None,
    generators: Sequence[str],
    commands: Sequence[str],
    adversary: str,
    rate: float | None,
    rounds: int | None,
    threshold: int | None,
    seed: int | None,
    timeout: float,
    progress: Progress,
) -> list[Transcript[str]]:
    """A game for each generator and each program. With neither, all the generators play."""
    progress("Preparing the adversary", 0, None)
    opponent = _adversary(adversary, _catalogue(formats), target, rate, seed)
    threshold = threshold or sample_complexity(formats, progress) - (adversary == "witness")
    progress("Playing", 0, None)
    games = []
    for name in generators or (() if commands else LINEUP):
        generator = LINEUP[name](formats, threshold, seed)
        games.append(play(generator, opponent, rounds, threshold=threshold, name=name))
    for command in commands:
        with Program(command, timeout, quiet=True) as child:
            games.append(play(child, opponent, rounds, threshold=threshold, name=command))
    return games


def check_program(
    formats: Union[str],
    command: str,
    *,
    threshold: int | None,
    replay: bool,
    targets: Sequence[str],
    rounds: int | None,
    games: int,
    seconds: float,
    seed: int,
    timeout: float,
    progress: Progress,
) -> Search | Counterexample:
    catalogue = _catalogue(formats)
    chosen = _targets(catalogue, targets) or catalogue
    try:
        return check(
            lambda: Program(command, timeout, quiet=True),
            catalogue if len(formats.classes) == 1 else formats,
            threshold=threshold or sample_complexity(formats, progress),
            replay=replay,
            proper=False,
            targets=chosen,
            rounds=rounds,
            games=games,
            seconds=seconds,
            seed=seed,
            progress=progress,
        )
    except Counterexample as found:
        return Counterexample(replace(found.transcript, generator=command))


def sample_complexity(formats: Union[str], progress: Progress) -> int:
    analysis = formats.analyze(progress)
    if not analysis.exact:
        raise UnseenError(f"this needs --threshold or the exact dimension: {analysis.obstacle}")
    if analysis.dimension == math.inf:
        raise UnseenError("this needs --threshold: the class's sample complexity is infinite")
    return int(analysis.sample_complexity)


def _catalogue(formats: Union[str]) -> Catalogue[str]:
    if formats.catalogue is None:
        raise UnseenError("a target is a named format: add -f FILE, -f common or -e REGEX")
    return formats.catalogue


def _targets(formats: Catalogue[str], names: Iterable[str]) -> dict[str, Algebra[str]]:
    for name in names:
        if name not in formats:
            close = get_close_matches(name, formats)
            hint = f"close to it: {listed(close)}" if close else f"there are {listed([*formats])}"
            raise UnseenError(f"no format is named {quoted(name)}; {hint}")
    return {name: formats[name] for name in names}


def _adversary(
    kind: str, formats: Catalogue[str], name: str | None, rate: float | None, seed: int | None
) -> Adversary[str]:
    targets = _targets(formats, [] if name is None else [name])
    if kind == "witness":
        return Witness(formats)
    [target] = targets.values()
    if kind == "mix":
        return Mix(target, DEFAULT_RATE if rate is None else rate, seed or 0, name=name)
    if kind == "enumerating":
        return Enumerating(target, seed=seed, name=name)
    return (Echo if kind == "echo" else Honest)(target, name=name)
