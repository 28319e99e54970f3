"""`check`: does a generator survive being fed its own output?"""

import math
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import islice
from random import Random
from typing import cast

from unseen.errors import NothingTested, UnseenError
from unseen.messages import counted, quoted, rounded
from unseen.progress import Progress, silent
from unseen.theory.budget import positive
from unseen.theory.classes.base import LanguageClass
from unseen.theory.classes.catalogue import Catalogue
from unseen.theory.game.referee import Threshold, checked_rounds
from unseen.theory.game.search.edits import exactly, shrunk
from unseen.theory.game.search.leads import atom_leads, witness_leads
from unseen.theory.game.search.schedule import endless_games, pairings
from unseen.theory.game.search.trials import Trials
from unseen.theory.game.search.verdicts import Counterexample, Search
from unseen.theory.generators.base import Generator
from unseen.theory.languages.base import Item, is_empty
from unseen.theory.languages.protocols import Algebra, Language

DEFAULT_GAMES = 200
DEFAULT_SECONDS = 10
MAX_DEFAULT_ROUNDS = 10_000


def check(
    make: Callable[[], Generator[Item]],
    formats: LanguageClass[Item],
    *,
    threshold: int | Mapping[str, int] | None = None,
    replay: bool = True,
    proper: bool | None = None,
    noise: int = 0,
    targets: Mapping[str, Language[Item]] | None = None,
    rounds: int | None = None,
    games: int = DEFAULT_GAMES,
    seconds: float = DEFAULT_SECONDS,
    seed: int = 0,
    progress: Progress = silent,
) -> Search:
    r"""Raise `Counterexample` if a generator from `make` errs at or past the threshold.

    `make()` gives a new generator, which is closed after its game if it is a context manager. An
    exception of its own passes through, with a note of the examples. `targets` maps names to
    languages, and is needed for a class that is no `Catalogue`. `threshold` may map each name to
    its own. With `noise`, each game shows up to so many members of other targets.

    A generator that outputs hypotheses of the catalogue is checked as a proper one. If it outputs
    their names, give `proper=True`. With no threshold, it must then be right once the members shown
    leave no candidate that lacks part of the target.

    >>> from unseen import SafeGenerator
    >>> formats = Catalogue({"x": r"[abc]|x\d+", "y": r"[abc]|y\d+"})
    >>> check(lambda: SafeGenerator(formats), formats, games=20).targets_tested
    2
    """
    __tracebackhide__ = True  # pytest then shows the table, and not our frames
    if not callable(make):
        raise UnseenError("check needs a function that makes a new generator, as lambda: Mine()")
    if not isinstance(seconds, int | float) or not seconds > 0:
        raise UnseenError(f"the seconds must be a positive number, not {quoted(seconds)}")
    positive(games, "the number of games")
    usable = _targets(formats, targets)
    hypotheses = _proper_class(make, formats, usable, proper)
    thresholds = _thresholds(formats, usable, threshold, hypotheses)
    trials = Trials(make, usable, thresholds, replay, hypotheses, noise)
    highest = max(map(trials.threshold, usable))
    rounds = _rounds(highest, rounds)
    witnesses = witness_leads(formats, trials.targets, rounds)

    rng, deadline = Random(str(seed)), time.monotonic() + seconds
    schedule = pairings(witnesses, atom_leads(formats, trials.targets, rounds), rng)
    played = longest = rounds_tested = abstentions = 0
    targets_tested: set[str] = set()
    for name, game in islice(endless_games(trials, schedule, rounds, rng, deadline), games):
        if game.mistakes:
            progress("Shrinking a counterexample", 0, None)
            smallest = shrunk(game, trials, time.monotonic() + seconds)
            raise Counterexample(trials.run(exactly(smallest)))
        played, longest = played + 1, max(longest, len(game.rounds))
        owed = [turn.abstained for turn in game.rounds if turn.distinct >= game.threshold]
        abstentions, rounds_tested = abstentions + sum(owed), rounds_tested + owed.count(False)
        if not all(owed):
            targets_tested.add(name)
        progress("Playing games", played, games)
        if time.monotonic() > deadline:
            break
    timed_out = time.monotonic() > deadline
    if abstentions and not rounds_tested:
        raise NothingTested(
            "nothing was tested: past the threshold, the generator always abstained"
        )
    if not rounds_tested:
        raise NothingTested(
            f"nothing was tested: no game reached the threshold of {highest:,}; "
            + (
                "the time ran out first, so raise --seconds (seconds= in Python)"
                if timed_out
                else "the targets have too few values, so lower --threshold (threshold= in Python)"
            )
        )
    owed_from = "the threshold of each target" if isinstance(threshold, Mapping) else ""
    if hypotheses is not None and threshold is None:
        owed_from = "the example that singles out the target"
    tested, total = len(targets_tested), len(trials.targets)
    return Search(
        highest,
        replay,
        played,
        longest,
        rounds_tested,
        tested,
        total,
        timed_out,
        noise,
        abstentions,
        owed_from,
    )


def _targets(
    formats: LanguageClass[Item], targets: Mapping[str, Language[Item]] | None
) -> dict[str, Language[Item]]:
    """Each language once, and only those that can give a first example."""
    if targets is None and isinstance(formats, Catalogue):
        targets = formats
    if not isinstance(targets, Mapping):
        raise UnseenError(
            "check needs a Catalogue, or with a class of your own some of its hypotheses by name, "
            "as in targets={'evens': language}"
        )
    first = {id(language): name for name, language in reversed(list(targets.items()))}
    usable = {
        name: language
        for name, language in targets.items()
        if first[id(language)] == name and not is_empty(language)
    }
    if not usable:
        raise NothingTested("nothing was tested: no target has a member")
    return usable


def _proper_class(
    make: Callable[[], Generator[Item]],
    formats: LanguageClass[Item],
    targets: Mapping[str, Language[Item]],
    proper: bool | None,
) -> Catalogue[Item] | None:
    """The class, if the outputs are its hypotheses. Where that is not said, one output tells."""
    if not isinstance(formats, Catalogue):
        if proper:
            raise UnseenError("a proper generator is checked on a Catalogue")
        return None
    if proper is None:
        generator, example = make(), next(iter(next(iter(targets.values()))))
        closing = generator if isinstance(generator, AbstractContextManager) else nullcontext()
        # A failure will come again in the first game, which says more about it.
        with suppress(Exception), closing:
            output: object = generator.step(example)
            proper = isinstance(output, Algebra) and output in list(formats.values())
    return formats if proper else None


def _thresholds(
    formats: LanguageClass[Item],
    targets: Mapping[str, Language[Item]],
    given: int | Mapping[str, int] | None,
    proper: Catalogue[Item] | None,
) -> dict[str, Threshold]:
    if isinstance(given, Mapping):
        for name in (name for name in targets if name not in given):
            raise UnseenError(f"the thresholds have none for the target {quoted(name)}")
        return {name: positive(given[name], "the threshold") for name in targets}
    if proper is not None and given is None:  # the sample complexity is for items
        return {name: _singling_out(target, proper) for name, target in targets.items()}
    return dict.fromkeys(targets, _threshold(formats, given))


def _singling_out(target: Language[Item], formats: Catalogue[Item]) -> Threshold:
    """Whether every hypothesis that holds the members shown holds all of the target."""
    rivals = [
        candidate
        for candidate in formats.values()
        if not is_empty(cast(Algebra[Item], target) - candidate)
    ]
    return lambda shown: all(any(x in target and x not in rival for x in shown) for rival in rivals)


def _threshold(formats: LanguageClass[Item], threshold: int | None) -> int:
    if threshold is None:
        threshold = getattr(formats, "sample_complexity", None)
    if threshold is None:
        raise UnseenError("the class has no sample_complexity, so check needs a threshold")
    if threshold == math.inf:
        raise UnseenError("the class's sample complexity is infinite, so check needs a threshold")
    return positive(threshold, "the threshold")


def _rounds(threshold: int, rounds: int | None) -> int:
    if rounds is None:
        rounds = min(2 * threshold + 200, MAX_DEFAULT_ROUNDS)
    if checked_rounds(rounds) < threshold:
        raise NothingTested(
            f"nothing was tested: a threshold of {rounded(threshold)} cannot be reached in "
            f"{counted(rounds, 'round')}; raise --rounds, or give a lower --threshold "
            "(rounds= and threshold= in Python)"
        )
    return rounds
