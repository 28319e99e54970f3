"""The search, among sub-families of infinite languages, for the largest finite intersection."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import reduce
from operator import and_
from typing import NamedTuple

from unseen.budget import Meter
from unseen.languages.base import Size

_TESTS_PER_STEP = 4


class _Branch(NamedTuple):
    family: int
    size: int
    addable: list[int]
    """Finite atoms, largest first, that a smaller family could add and still meet finitely."""


class FamilySearch:
    """Branch and bound. Families and the signatures of atoms are bit masks over the languages.

    A family meets in the atoms whose signatures contain it, so it meets finitely when no infinite
    atom's does. Adding an atom means cutting the family down to that atom's signature.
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
                family = self._pared(branch.family)
                self._record = sum(n for atom, n in self._finite.items() if not family & ~atom)
                yield self._record, _members(family)
            stack.append(self._branches(branch))

    def _branches(self, parent: _Branch) -> Iterator[_Branch]:
        """Each way to add one atom and none of the larger ones."""
        bound = parent.size + sum(map(self._finite.__getitem__, parent.addable))
        for index, atom in enumerate(parent.addable):
            if bound <= self._record:
                return
            bound -= self._finite[atom]
            self._meter.spend(1 + len(parent.addable) // _TESTS_PER_STEP)
            family = parent.family & atom
            if any(not family & ~larger for larger in parent.addable[:index]):
                continue  # the larger atom's branch has been here
            rest = parent.addable[index:]
            gain = sum(self._finite[other] for other in rest if not family & ~other)
            addable = [a for a in rest if family & ~a and self._meets_finitely(family & a)]
            yield _Branch(family, parent.size + gain, addable)

    def _meets_finitely(self, family: int) -> bool:
        if family not in self._verdicts:
            masks = [self._infinite_in[member] for member in _members(family)]
            self._meter.spend(1 + len(masks) // _TESTS_PER_STEP)
            self._verdicts[family] = not reduce(and_, masks, self._every_infinite)
        return self._verdicts[family]

    def _pared(self, family: int) -> int:
        """Drop members while the intersection stays finite. It can only grow by that."""
        for index in reversed(_members(family)):
            if self._meets_finitely(smaller := family & ~(1 << index)):
                family = smaller
        return family


def _members(family: int) -> list[int]:
    members = []
    while family:
        members.append(family.bit_length() - 1)
        family ^= 1 << members[-1]
    return members[::-1]
