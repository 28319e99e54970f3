"""Numbering the strings of each length, so that any of them can be had by its rank."""

from bisect import bisect_right
from collections.abc import Iterator

from unseen.budget import Meter
from unseen.languages.regular.build import both, run_of
from unseen.languages.regular.charset import EVERY, CharSet
from unseen.languages.regular.derivatives import EDGE_STEPS, accepts, fitted, transitions
from unseen.languages.regular.queries import shortest_length
from unseen.languages.regular.terms import NOTHING, Term

STORED_BITS_PER_STEP = 256
STEPS_PER_CHARACTER = 600  # a slice this cheap is no blow-up, just the cost of a long value
PATIENCE = 8  # empty lengths in a row before it pays to search for the next value


class Slice:
    """The strings of one length in a language, in code point order."""

    __slots__ = ("_branches", "_starts", "size")

    def __init__(self, size: int = 0) -> None:
        self.size = size
        self._starts: list[int] = []
        self._branches: list[tuple[int, Slice]] = []

    def extend(self, start: int, stop: int, rest: "Slice") -> None:
        """Append the strings that begin in an interval of code points and go on in `rest`."""
        self._starts.append(self.size)
        self._branches.append((start, rest))
        self.size += (stop - start) * rest.size

    @property
    def bits(self) -> int:
        return len(self._starts) * self.size.bit_length()

    def unrank(self, rank: int) -> str:
        chars, node = [], self
        while starts := node._starts:
            branch = bisect_right(starts, rank) - 1
            first, node = node._branches[branch]
            offset, rank = divmod(rank - starts[branch], node.size)
            chars.append(chr(first + offset))
        return "".join(chars)

    def __iter__(self) -> Iterator[str]:
        return map(self.unrank, range(self.size))


class Ranking:
    """Builds slices on demand, only as deep as their length, and shares their common ends."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._slices: dict[tuple[Term, int], Slice] = {}

    def slice(self, term: Term, length: int) -> Slice:
        key = fitted(term, length), length
        if key not in self._slices:
            spent = self._meter.spent
            self._build(*key)
            if self._slices[key].size:
                self._meter.refund(min(self._meter.spent - spent, length * STEPS_PER_CHARACTER))
        return self._slices[key]

    def lengths(self, term: Term, start: int = 0) -> Iterator[int]:
        """Ascending lengths, among them every one from `start` up at which the term has a match."""
        length: int | None = max(start, term.shortest)
        misses = 0
        while length is not None and length <= term.longest:
            yield length
            misses = 0 if self.slice(term, length).size else misses + 1
            length += 1
            if misses == PATIENCE:
                length = shortest_length(both([term, run_of(EVERY, length)]), self._meter)

    def shortlex(self, term: Term) -> Iterator[Slice]:
        slices = (self.slice(term, length) for length in self.lengths(term))
        return (strings for strings in slices if strings.size)

    def size_up_to(self, term: Term, limit: int) -> int:
        total = 0
        for strings in self.shortlex(term):
            self._meter.spend(STEPS_PER_CHARACTER)  # no value is drawn to make up for the refund
            total += strings.size
            if total >= limit:
                return limit
        return total

    def _build(self, term: Term, length: int) -> None:
        """Find the missing states layer by layer, then count from the last layer back."""
        layers: list[dict[Term, list[tuple[CharSet, Term]]]] = []
        states = {term}
        while states and (left := length - len(layers)):
            layers.append({state: self._moves(state, left) for state in states})
            targets = {target for moves in layers[-1].values() for _, target in moves}
            states = {target for target in targets if (target, left - 1) not in self._slices}
        for state in states:
            self._slices[state, 0] = Slice(int(accepts(state)))
        while layers:
            layer = layers.pop()
            left = length - len(layers)
            for state, moves in layer.items():
                self._slices[state, left] = self._joined(moves, left)

    def _moves(self, state: Term, left: int) -> list[tuple[CharSet, Term]]:
        moves = [(chars, fitted(to, left - 1)) for chars, to in transitions(state, self._meter)]
        self._meter.spend(EDGE_STEPS * len(moves))
        return [move for move in moves if move[1] is not NOTHING]

    def _joined(self, moves: list[tuple[CharSet, Term]], left: int) -> Slice:
        joined = Slice()
        branches = [
            (start, stop, rest)
            for chars, target in moves
            if (rest := self._slices[target, left - 1]).size
            for start, stop in chars.intervals()
        ]
        for branch in sorted(branches):
            joined.extend(*branch)
        self._meter.spend(3 * len(branches) + joined.bits // STORED_BITS_PER_STEP)
        return joined
