"""Which games to play, and in what order."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle
from random import Random

from unseen.theory.game.search.edits import exactly, foreseen
from unseen.theory.game.search.leads import Lead
from unseen.theory.game.search.tactics import STANDARD, Player, Tactic, random_tactic
from unseen.theory.game.search.trials import Trials
from unseen.theory.game.transcript import Transcript
from unseen.theory.languages.base import Item


def pairings(
    witnesses: list[Lead[Item]], atoms: Iterator[Lead[Item]], rng: Random
) -> Iterator[tuple[Lead[Item], Tactic]]:
    """The standard tactics on the witness, and then all leads in turn, the witness often."""
    yield from ((lead, tactic) for tactic in STANDARD for lead in witnesses[:2])
    for lead in cycle(atoms):
        yield lead, rng.choice(STANDARD) if rng.random() < 0.3 else random_tactic(rng)
        if witnesses and rng.random() < 0.5:
            yield rng.choice(witnesses), random_tactic(rng)


def endless_games(
    trials: Trials[Item],
    schedule: Iterator[tuple[Lead[Item], Tactic]],
    rounds: int,
    rng: Random,
    deadline: float,
) -> Iterator[tuple[str, Transcript[Item]]]:
    """Each game with the target that it aimed at. Most are short, to try more kinds."""
    for number, (lead, tactic) in enumerate(schedule, start=1):
        short = min(rounds, 2 * max(trials.threshold(lead.name), len(lead.opening)) + 20)
        player = Player(lead, tactic, trials, rng)
        plan = partial(player.examples, rounds=short if number % 5 else rounds)
        game = trials.run(plan, deadline)
        yield lead.name, game
        if number == 1:
            yield lead.name, trials.run(exactly(game), deadline)  # are its answers repeatable?
        if number % 4 == 0 and game.reached and not game.proper:
            yield lead.name, trials.run(foreseen(game, trials, rng), deadline)
