"""Two adversaries that beat every generator: the paper's impossibility proofs, as players."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from unseen.errors import UnseenError
from unseen.theory.budget import positive
from unseen.theory.classes.catalogue import Catalogue
from unseen.theory.game.referee import checked_rounds
from unseen.theory.generators.base import ABSTAIN
from unseen.theory.languages.integers import Integers


class NonUniform:
    """Refutes any claim of a threshold for each target of its class.

    `claimed(n)` is the threshold for h_n, and `claimed(math.inf)` is d, the one for h_inf. It shows
    1 to d and then each output, which is legal for both h_inf and h_d, until one has a mistake.
    Past d an output that is correct for h_inf is not in h_d, and raises the distinct count.

    >>> from unseen import SignSwitch, play
    >>> game = play(SignSwitch(), NonUniform(SignSwitch.threshold))
    >>> game.target, game.examples, game.mistakes
    ('h_1', [1, 2], [2])
    """

    def __init__(self, claimed: Callable[[float], int]) -> None:
        if not callable(claimed):
            raise UnseenError("the claimed thresholds are a function of n, or of math.inf")
        self._d = positive(claimed(math.inf), "the threshold for h_inf")
        self.targets = {
            "h_inf": self.hypothesis(math.inf),
            f"h_{self._d}": self.hypothesis(self._d),
        }
        own = positive(claimed(self._d), "the threshold for h_d")
        self.thresholds = dict(zip(self.targets, [self._d, own], strict=True))
        self.rounds = checked_rounds(max(self._d, own))

    @staticmethod
    def hypothesis(n: float) -> Integers:
        """The positive integers for `math.inf`, and otherwise 1 to n with the negative integers."""
        if n == math.inf:
            return Integers.at_least(1)
        return Integers(range(1, int(n) + 1)) | Integers.at_most(-1)

    def examples(self, outputs: Sequence[int]) -> Iterator[int]:
        shown: set[int] = set()
        for number in count(1):
            replay = outputs[-1] if number > self._d else number
            shown.add(example := 1 if replay is ABSTAIN else replay)
            yield example
            owed = (self.targets[name] for name, due in self.thresholds.items() if due <= number)
            if outputs[-1] is not ABSTAIN and any(
                outputs[-1] in shown or outputs[-1] not in target for target in owed
            ):
                return


class Proper:
    """Makes every hypothesis that a generator outputs wrong for one of two targets.

    The first output's items may be replayed. That lets it show all of both hypotheses of the other
    sign in one legal sequence, and no hypothesis lies within both.

    >>> from unseen import SmallestCandidate, play_each
    >>> games = play_each(SmallestCandidate(Proper.formats), Proper(), rounds=6)
    >>> {game.target: len(game.mistakes) for game in games}
    {'up and -1': 6, 'up and -2': 6}
    """

    formats: Catalogue[int] = Catalogue(
        {
            **{f"down and {i}": Integers.at_most(0) | {i} for i in (1, 2)},
            **{f"up and {-i}": Integers.at_least(0) | {-i} for i in (1, 2)},
        }
    )
    targets = proper = formats

    def examples(self, outputs: Sequence[object]) -> Iterator[int]:
        yield 0
        while outputs[-1] is ABSTAIN:
            yield 0
        sign = self._sign(outputs)
        yield from (-sign, -2 * sign)
        yield from count(sign, sign)

    def named(self, outputs: Sequence[object]) -> list[str]:
        return [name for name, target in self.targets.items() if 3 * self._sign(outputs) in target]

    def _sign(self, outputs: Sequence[object]) -> int:
        first = next((item for item in outputs if item is not ABSTAIN), None)
        return 1 if first is None or -3 in self.formats[str(first)] else -1
