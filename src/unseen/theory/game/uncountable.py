"""Theorem 6.6 as a player: replay defeats an uncountable class."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, islice
from numbers import Integral
from typing import Any

from unseen.errors import UnseenError
from unseen.messages import counted, listed_plainly
from unseen.theory.game.referee import Claim
from unseen.theory.generators.base import ABSTAIN
from unseen.theory.languages.integers import Integers
from unseen.theory.languages.marked import Marked, marker_number


@dataclass
class _Course:
    """How far a game has got. Rounds count from 1."""

    z: int = 0
    j: int = 0
    opening: list[int] = field(default_factory=list)
    """The rounds before a fresh marker was output."""
    endings: list[int] = field(default_factory=list)
    phase: list[int] = field(default_factory=list)
    """The rounds of the phase that has not ended."""

    def examples(self, outputs: Sequence[Any]) -> Iterator[str | int]:
        for turn in count(1):
            yield f"m{turn}"
            if marker_number(outputs[turn - 1]) > turn:
                break
            self.opening.append(turn)
        self.z = self.j = marker_number(outputs[turn - 1])
        yield from (f"m{number}" for number in range(turn + 1, self.z + 1))
        turns, shown = count(self.z + 1), set[int]()
        for n in count(1):
            for example in chain([self.z - n], count(self.j + 1)):
                yield example
                shown.add(example)
                output = outputs[(turn := next(turns)) - 1]
                if isinstance(output, Integral) and int(output) > self.j and output not in shown:
                    self.j, self.phase = int(output), []
                    self.endings.append(turn)
                    break
                self.phase.append(turn)


class Uncountable:
    """Replays one marker, and then lets the generator choose between Up and Down, both wrongly.

    Items are the integers and the *markers* m1, m2, ... For any b from 0 and any set A of integers,
    the class has these, which `all`, `up` and `down` give:

    - All: every marker.
    - Up(b, A, j), for j > b: m1 to mb, b, A, and every integer above j.
    - Down(b, A), for b not in A: m1 to mb, A, and every integer below b.

    It shows markers until an output is a fresh one, mz, and then the rest up to mz. It sets J = z.
    Phase n shows z - n and then J + 1, J + 2, ..., until an output is a fresh integer above J. That
    becomes J, and is never shown. With S the integers shown, a game gets a transcript for each of
    these that applies:

    - Only markers were shown. For All, every output before a fresh marker is a mistake.
    - A phase has not ended. For Up(z - 1, S, J), mz was a replay and every output of that phase is
      a mistake.
    - Some phases have ended. For Down(z, S), the outputs that ended them are mistakes.

    >>> from unseen import MarkerSwitch, play
    >>> game = play(MarkerSwitch(), Uncountable(), rounds=5)
    >>> game.examples, game.outputs, game.target
    (['m1', 'm2', 1, 3, 4], ['m2', 'm3', -4, -6, -7], 'Up(1, S, 2)')
    """

    all = Marked(math.inf, Integers())

    @staticmethod
    def up(b: int, others: Iterable[int], j: int) -> Marked:
        if not 0 <= b < j:
            raise UnseenError(f"Up(b, A, j) needs 0 <= b < j, and has b = {b}, j = {j}")
        return Marked(b, Integers(others) | {b} | Integers.at_least(j + 1))

    @staticmethod
    def down(b: int, others: Iterable[int]) -> Marked:
        if b < 0 or b in (own := Integers(others)):
            raise UnseenError(f"Down(b, A) needs b from 0 and not in A, and has b = {b}")
        return Marked(b, own | Integers.at_most(b - 1))

    def examples(self, outputs: Sequence[Any]) -> Iterator[str | int]:
        return _Course().examples(outputs)

    def chosen(self, examples: Sequence[Any], outputs: Sequence[Any]) -> dict[str, Claim[Any]]:
        """Endless play would make one of these claims endless. A finite game cannot tell which."""
        course, claims = _Course(), dict[str, Claim[Any]]()
        deque(islice(course.examples(outputs), len(outputs) + 1), maxlen=0)
        shown, z = {example for example in examples if isinstance(example, int)}, course.z

        def answered(rounds: list[int]) -> list[int]:
            return [turn for turn in rounds if outputs[turn - 1] is not ABSTAIN]

        if not shown:
            wrong = answered(course.opening)
            verdict = (
                f"Only markers were shown, and {counted(len(wrong), 'output')} came before "
                "any that was a fresh marker."
            )
            claims["All"] = Claim(self.all, wrong, verdict)
        if course.phase:
            wrong = answered(course.phase)
            verdict = (
                f"Phase {len(course.endings) + 1:,} has not ended, and all its outputs are wrong: "
                f"{len(wrong):,} so far. S is the integers shown, and m{z} is the only example "
                "outside the target."
            )
            claims[f"Up({z - 1}, S, {course.j})"] = Claim(
                self.up(z - 1, shown, course.j), wrong, verdict
            )
        if course.endings:
            last = listed_plainly([str(outputs[turn - 1]) for turn in course.endings[-3:]])
            verdict = (
                f"{counted(len(course.endings), 'phase')} ended, the latest with {last}, each with "
                "an output outside the target. S is the integers shown, and every example is in "
                "the target."
            )
            claims[f"Down({z}, S)"] = Claim(self.down(z, shown), course.endings, verdict)
        return claims
