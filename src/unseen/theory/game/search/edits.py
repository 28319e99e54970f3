"""New games from the rounds of an old one."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from random import Random

from unseen.theory.game.search.trials import TrialPlan, Trials
from unseen.theory.game.transcript import Round, Transcript
from unseen.theory.generators.base import ABSTAIN
from unseen.theory.languages.base import Item


def exactly(game: Transcript[Item]) -> TrialPlan[Item]:
    return lambda outputs: game.examples


def foreseen(game: Transcript[Item], trials: Trials[Item], rng: Random) -> TrialPlan[Item]:
    """Show an output just before the generator gives it, which no guess could do by chance."""
    index = rng.randrange((game.reached or 1) - 1, len(game.rounds))
    rounds = list(game.rounds[: index + 1])
    early = replace(rounds[index], example=rounds[index].output, replay=False)
    rounds.insert(rng.choice([index, rng.randint(0, index)]), early)
    return partial(_adapted, rounds[: len(game.rounds)], game, trials)


def shrunk(game: Transcript[Item], trials: Trials[Item], deadline: float) -> Transcript[Item]:
    """A counterexample from which no round can go, with early members of the target."""
    *before, first_owed = game.rounds[: game.reached]
    at_once = [*before, replace(first_owed, example=first_owed.output, replay=False)]
    if first_owed.correct and not game.proper:
        game = _failing(at_once, game, trials, deadline) or game
    improved = True
    while improved:
        improved = False
        size = max(1, len(game.rounds) // 2)
        while size:
            start = 0
            while start < len(game.rounds):
                rest = game.rounds[:start] + game.rounds[start + size :]
                if shorter := _failing(rest, game, trials, deadline):
                    game, improved = shorter, True
                else:
                    start += size
            size //= 2
    return _simplified(game, trials, deadline)


def _simplified(game: Transcript[Item], trials: Trials[Item], deadline: float) -> Transcript[Item]:
    """Swap each example that comes late in the target's order for the first that is unused."""
    for example in dict.fromkeys(turn.example for turn in game.rounds if not turn.replay):
        if time.monotonic() > deadline:
            break
        used = {*game.examples, *game.outputs} - {example}
        unused = (item for item in trials.targets[game.target] if item not in used)
        for simpler in islice(unused, 1):
            if simpler != example:
                rounds = [
                    replace(turn, example=simpler) if turn.example == example else turn
                    for turn in game.rounds
                ]
                game = _failing(rounds, game, trials, deadline) or game
    return game


def _failing(
    rounds: Sequence[Round[Item]], game: Transcript[Item], trials: Trials[Item], deadline: float
) -> Transcript[Item] | None:
    """A replay of a valid output may matter as a replay or as a member, so both are tried."""
    target = trials.targets[game.target]
    as_members = tuple(
        replace(turn, replay=turn.example not in target and turn.example not in _noise(game))
        for turn in rounds
    )
    for reading in dict.fromkeys([as_members, tuple(rounds)]):
        if len(reading) >= trials.threshold(game.target) and time.monotonic() < deadline:
            attempt = trials.run(partial(_adapted, reading, game, trials), deadline)
            if attempt.mistakes:
                return attempt
    return None


def _noise(game: Transcript[Item]) -> set[Item]:
    return {game.rounds[number - 1].example for number in game.wrong}


def _adapted(
    rounds: Sequence[Round[Item]],
    game: Transcript[Item],
    trials: Trials[Item],
    outputs: Sequence[Item],
) -> Iterator[Item]:
    """An edit changes later outputs, so a replay follows the round that was its source.

    Where that round is gone, it takes the latest output.
    """
    became: dict[Item, Item] = {}
    target, noise = trials.targets[game.target], _noise(game)
    for turn in rounds:
        example, replay = turn.example, trials.replay and turn.replay
        if trials.proper is not None:
            replay &= any(example in trials.proper[str(item)] for item in {*outputs} - {ABSTAIN})
        elif turn.replay and outputs:
            example = became.get(example, outputs[-1])
        if example is not ABSTAIN and (
            example in noise or example in target or (replay and outputs)
        ):
            yield example
            became.setdefault(turn.output, outputs[-1])
