"""Numbering the strings of each length, so that any of them can be had by its rank."""

from collections.abc import Iterable, Iterator

from unseen.budget import Meter
from unseen.languages.regular.build import both, run_of
from unseen.languages.regular.charset import EVERY, CharSet
from unseen.languages.regular.derivatives import EDGE_STEPS, accepts, fitted, transitions
from unseen.languages.regular.queries import shortest_length
from unseen.languages.regular.terms import NOTHING, Term

STORED_BITS_PER_STEP = 256
STEPS_PER_CHARACTER = 600  # a slice this cheap is no blow-up, just the cost of a long value
PATIENCE = 8  # empty lengths in a row before it pays to search for the next value


Branch = tuple[int, int, "Slice"]
"""The strings that begin in an interval of code points, and go on in a slice."""


class Slice:
    """The strings of one length in a language, in code point order."""

    __slots__ = ("branches", "size")

    def __init__(self, branches: tuple[Branch, ...] = (), size: int = 0) -> None:
        self.branches = branches
        self.size: int = size + sum([(stop - start) * rest.size for start, stop, rest in branches])

    @property
    def first(self) -> str:
        chars, node = [], self
        while node.branches:
            start, _, node = node.branches[0]
            chars.append(chr(start))
        return "".join(chars)

    def pieces(self, most: int) -> Iterator["Slice"]:
        """The same strings in the same order, split by prefix into slices of at most so many."""
        prefix: list[int] = []
        stack: list[Iterator[tuple[int, Slice]]] = [iter([(0, self)])]
        while stack:
            if (step := next(stack[-1], None)) is None:
                stack.pop()
                continue
            prefix[len(stack) - 1 :], node = step[:1], step[1]
            if node.size > most:
                stack.append(node._successors())
                continue
            for code in reversed(prefix[1:]):
                node = Slice(((code, code + 1, node),))
            yield node

    def _successors(self) -> Iterator[tuple[int, "Slice"]]:
        return ((code, rest) for start, stop, rest in self.branches for code in range(start, stop))


END, DEAD = Slice(size=1), Slice()


class SharedSlices:
    """Equal slices are one object, so tables are small and depend on the language alone."""

    def __init__(self) -> None:
        self._made: dict[tuple[Branch, ...], Slice] = {(): DEAD}

    def of(self, branches: Iterable[Branch]) -> Slice:
        merged: list[Branch] = []
        for start, stop, rest in branches:
            if merged and merged[-1][1] == start and merged[-1][2] is rest:
                start = merged.pop()[0]
            merged.append((start, stop, rest))
        if (key := tuple(merged)) not in self._made:
            self._made[key] = Slice(key)
        return self._made[key]


class Ranking:
    """Builds slices on demand, only as deep as their length, and shares their common ends."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._slices: dict[tuple[Term, int], Slice] = {}
        self._shared = SharedSlices()

    def slices(self, term: Term, length: int) -> list[Slice]:
        """Disjoint slices, none empty, that hold the term's matches of this length."""
        key = fitted(term, length), length
        if key not in self._slices:
            spent = self._meter.spent
            self._build(*key)
            if self._slices[key].size:
                self._meter.refund(min(self._meter.spent - spent, length * STEPS_PER_CHARACTER))
        return [self._slices[key]] if self._slices[key].size else []

    def lengths(self, term: Term, start: int = 0) -> Iterator[int]:
        """Ascending lengths, among them every one from `start` up at which the term has a match."""
        length: int | None = max(start, term.shortest)
        misses = 0
        while length is not None and length <= term.longest:
            yield length
            misses = 0 if self.slices(term, length) else misses + 1
            length += 1
            if misses == PATIENCE:
                length = shortest_length(both([term, run_of(EVERY, length)]), self._meter)

    def shortlex(self, term: Term) -> Iterator[tuple[int, list[Slice]]]:
        return ((n, slices) for n in self.lengths(term) if (slices := self.slices(term, n)))

    def size_up_to(self, term: Term, limit: int) -> int:
        total = 0
        for _, slices in self.shortlex(term):
            self._meter.spend(STEPS_PER_CHARACTER)  # no value is drawn to make up for the refund
            total += sum(part.size for part in slices)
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
            self._slices[state, 0] = END if accepts(state) else DEAD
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
        branches = [
            (start, stop, rest)
            for chars, target in moves
            if (rest := self._slices[target, left - 1]).size
            for start, stop in chars.intervals()
        ]
        joined = self._shared.of(sorted(branches))
        bits = len(branches) * joined.size.bit_length()
        self._meter.spend(3 * len(branches) + bits // STORED_BITS_PER_STEP)
        return joined
