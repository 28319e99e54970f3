"""Ways to play out a lead."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain, filterfalse, islice, tee
from random import Random
from typing import Generic

from unseen.theory.game.search.leads import Lead
from unseen.theory.game.search.trials import Trials
from unseen.theory.languages.base import Item, seeded_order

FIRST_EXAMPLES_TRIED = 24
GIVE_UP_AFTER = 20  # rounds in which nothing new could be shown


class Move(Enum):
    NEXT = auto()  # the target's next member
    AHEAD = auto()  # a member a little further on, which the generator may be about to reach
    OWN_ATOM = auto()  # a member that tells the generator nothing new
    ANY_ATOM = auto()
    REPEAT = auto()
    ECHO = auto()
    REPLAY = auto()
    POISON = auto()  # an output that is outside the target


@dataclass(frozen=True)
class Tactic:
    """Show some of the opening, repeat examples at one point, and go on with these moves."""

    moves: Mapping[Move, float]
    opened: float = 1
    """The share of the opening to show."""
    stall: float | None = None
    """How far into the opening to repeat examples, for more rounds than the threshold."""
    shuffled: bool = False


# Each of these alone beats a whole kind of flawed generator, so they come first.
STANDARD = (
    Tactic({Move.ECHO: 1}),
    Tactic({Move.ECHO: 1}, stall=1),
    Tactic({Move.ECHO: 1}, opened=0),
    Tactic({Move.NEXT: 1}),
    Tactic({Move.AHEAD: 1, Move.REPEAT: 1}),
    Tactic({Move.POISON: 1, Move.REPLAY: 1, Move.ANY_ATOM: 1}, opened=0, stall=0),
)


def random_tactic(rng: Random) -> Tactic:
    moves = rng.sample(list(Move), rng.randint(2, len(Move)))
    return Tactic(
        {move: rng.expovariate(1) for move in moves},
        opened=rng.choice([1, rng.random()]),
        stall=rng.choice([None, None, 1, rng.random()]),
        shuffled=rng.random() < 0.7,
    )


class Player(Generic[Item]):
    """One game of a tactic. Every example is legal for the lead's target."""

    def __init__(self, lead: Lead[Item], tactic: Tactic, trials: Trials[Item], rng: Random) -> None:
        self._lead, self._tactic, self._rng = lead, tactic, rng
        self._threshold, self._replay = trials.threshold(lead.name), trials.replay
        self._trials = trials
        self._history: list[Item] = []
        self._shown: set[Item] = set()
        self._poison: list[Item] = []
        self._members = iter(lead.target)
        self._atoms: dict[int, Iterator[Item]] = {}

    def examples(self, outputs: Sequence[Item], rounds: int) -> Iterator[Item]:
        for example in islice(self._with_noise(self._choices(outputs, rounds)), rounds):
            self._history.append(example)
            self._shown.add(example)
            yield example
            replays = self._trials.replays(outputs[-1]) if self._replay else ()
            self._poison += (item for item in replays if item not in self._lead.target)

    def _with_noise(self, examples: Iterator[Item]) -> Iterator[Item]:
        """Early members of other targets, which mislead most, at places up to the threshold."""
        noise, target, rng = self._trials.noise, self._lead.target, self._rng
        rivals = self._trials.targets.values() if noise else ()
        wrong = [
            item
            for rival in rivals
            for item in islice(rival, FIRST_EXAMPLES_TRIED + noise)
            if item not in target
        ]
        if wrong:
            for item in rng.sample(wrong, min(noise, len(wrong))):
                yield from islice(examples, rng.choice([0, rng.randint(0, self._threshold)]))
                yield item
        yield from examples

    def _choices(self, outputs: Sequence[Item], rounds: int) -> Iterator[Item]:
        tactic, rng, opening = self._tactic, self._rng, list(self._lead.opening)
        if tactic.shuffled and len(opening) == 1:
            opening = [rng.choice(list(islice(self._lead.atoms[-1], FIRST_EXAMPLES_TRIED)))]
        if tactic.shuffled:
            rng.shuffle(opening)
        del opening[max(1, round(tactic.opened * len(opening))) :]
        pause = max(1, round((tactic.stall or 0) * len(opening)))
        yield from opening[:pause]
        if tactic.stall is not None:
            repeats = min(self._threshold + 2, (rounds - self._threshold) * 2 // 3)
            yield from rng.choices(opening[:pause], k=repeats)
        yield from opening[pause:]
        idle = 0
        while idle < GIVE_UP_AFTER:
            [move] = rng.choices(list(tactic.moves), list(tactic.moves.values()))
            example = next(self._options(move, outputs), self._history[0])
            # A game that never reaches the threshold tests nothing.
            spare = rounds - len(self._history) - (self._threshold - len(self._shown))
            if example in self._shown and (idle >= 2 or spare < self._threshold // 2 + 2):
                news = chain(self._unshown(self._members), self._options(Move.ECHO, outputs))
                example = next(news, example)
            idle = idle + 1 if example in self._shown else 0
            yield example

    def _options(self, move: Move, outputs: Sequence[Item]) -> Iterator[Item]:
        """The move's example, then a member in case it has none."""
        rng, atoms = self._rng, len(self._lead.atoms)
        match move:
            case Move.AHEAD:
                self._members, ahead = tee(self._members)
                yield from reversed(list(islice(self._unshown(ahead), rng.randint(2, 6))))
            case Move.OWN_ATOM | Move.ANY_ATOM:
                yield from self._atom(atoms - 1 if move is Move.OWN_ATOM else rng.randrange(atoms))
            case Move.REPEAT:
                yield rng.choice(self._history)
            case Move.ECHO | Move.REPLAY:
                output = outputs[-1] if move is Move.ECHO else rng.choice(outputs)
                replays = self._trials.replays(output)
                rng.shuffle(replays)
                yield from (item for item in replays if self._replay or item in self._lead.target)
            case Move.POISON if self._poison:
                yield self._poison.pop(rng.randrange(len(self._poison)))
        yield from self._unshown(self._members)

    def _atom(self, index: int) -> Iterator[Item]:
        if index not in self._atoms:
            seed = self._rng.getrandbits(32)
            self._atoms[index] = seeded_order(self._lead.atoms[index], seed, ())
        return self._unshown(self._atoms[index])

    def _unshown(self, items: Iterator[Item]) -> Iterator[Item]:
        return filterfalse(self._shown.__contains__, items)
