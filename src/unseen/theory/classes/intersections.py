"""The search, among subsets of infinite languages, for the largest finite intersection.

A set of languages meets in the atoms that belong to all of them. A branch-and-bound search adds
finite atoms, largest first, for as long as no infinite atom comes in with them.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import reduce
from operator import and_
from typing import NamedTuple

from unseen.theory.budget import Meter
from unseen.theory.languages.protocols import Size

_TESTS_PER_STEP = 4


class _Branch(NamedTuple):
    subset: int
    size: int
    addable: list[int]
    """Finite atoms, largest first, that a smaller subset could add and still meet finitely."""


class IntersectionSearch:
    """Branch and bound. Subsets and the signatures of atoms are bit masks over the languages.

    A subset meets in the atoms whose signatures contain it, so it meets finitely when no infinite
    atom's does. Adding an atom means cutting the subset down to that atom's signature.
    """

    def __init__(self, atoms: Mapping[int, Size], meter: Meter) -> None:
        self._finite = {atom: int(size) for atom, size in atoms.items() if size != math.inf}
        infinite = [atom for atom, size in atoms.items() if size == math.inf]
        self._every_infinite = (1 << len(infinite)) - 1
        self._infinite_in: dict[int, int] = defaultdict(int)  # by language, as a bit mask of atoms
        for number, atom in enumerate(infinite):
            for member in _members(atom):
                self._infinite_in[member] |= 1 << number
        self._meter = meter
        self._verdicts: dict[int, bool] = {}
        self._record = 0

    def improvements(self, record: int) -> Iterator[tuple[int, list[int]]]:
        """Ever larger sizes past `record`, each with the languages that meet in that many items."""
        self._record = record
        addable = sorted(filter(self._meets_finitely, self._finite), key=self._finite.__getitem__)
        stack = [self._branches(_Branch(~0, 0, addable[::-1]))]
        while stack:
            if (branch := next(stack[-1], None)) is None:
                stack.pop()
                continue
            if branch.size > self._record:
                subset = self._pared(branch.subset)
                self._record = sum(n for atom, n in self._finite.items() if not subset & ~atom)
                yield self._record, _members(subset)
            stack.append(self._branches(branch))

    def _branches(self, parent: _Branch) -> Iterator[_Branch]:
        """Each way to add one atom and none of the larger ones."""
        bound = parent.size + sum(map(self._finite.__getitem__, parent.addable))
        for index, atom in enumerate(parent.addable):
            if bound <= self._record:
                return
            bound -= self._finite[atom]
            self._meter.spend(1 + len(parent.addable) // _TESTS_PER_STEP)
            subset = parent.subset & atom
            if any(not subset & ~larger for larger in parent.addable[:index]):
                continue  # the larger atom's branch has been here
            rest = parent.addable[index:]
            gain = sum(self._finite[other] for other in rest if not subset & ~other)
            addable = [a for a in rest if subset & ~a and self._meets_finitely(subset & a)]
            yield _Branch(subset, parent.size + gain, addable)

    def _meets_finitely(self, subset: int) -> bool:
        if subset not in self._verdicts:
            masks = [self._infinite_in[member] for member in _members(subset)]
            self._meter.spend(1 + len(masks) // _TESTS_PER_STEP)
            self._verdicts[subset] = not reduce(and_, masks, self._every_infinite)
        return self._verdicts[subset]

    def _pared(self, subset: int) -> int:
        """Drop members while the intersection stays finite. It can only grow by that."""
        for index in reversed(_members(subset)):
            if self._meets_finitely(smaller := subset & ~(1 << index)):
                subset = smaller
        return subset


def _members(subset: int) -> list[int]:
    members = []
    while subset:
        members.append(subset.bit_length() - 1)
        subset ^= 1 << members[-1]
    return members[::-1]
