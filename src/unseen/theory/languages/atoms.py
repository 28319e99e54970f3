"""Splitting languages into atoms: the items that belong to exactly the same ones."""

from collections.abc import Callable, Iterator, Sequence
from typing import cast

from unseen.theory.budget import Meter
from unseen.theory.languages.base import Item, is_empty, size_of
from unseen.theory.languages.protocols import Algebra, Size
from unseen.theory.languages.regular.language import Regular, regular_atoms

SPLIT_STEPS = 100  # the price put on dividing one atom by one language


def atoms(
    languages: Sequence[Algebra[Item]], budget: int, subject: Callable[[], str]
) -> dict[int, Size]:
    """The size of each atom by its signature, in which bit i stands for language i.

    An atom whose signature lies within an infinite atom's is in no finite intersection, and may
    be left out or counted short.
    """
    if all(isinstance(language, Regular) for language in languages):
        return regular_atoms(cast(Sequence[Regular], languages), budget)
    return refined_atoms(languages, Meter(budget, subject))


def refined_atoms(languages: Sequence[Algebra[Item]], meter: Meter) -> dict[int, Size]:
    """Needs only `&` and `-`, so it serves any kind of language."""
    found: dict[int, Algebra[Item]] = {}
    for index, language in enumerate(languages):
        meter.spend(SPLIT_STEPS * len(found))
        alone = language
        for earlier in languages[:index]:
            alone = alone - earlier
        pieces = {1 << index: alone}
        for signature, atom in found.items():
            pieces[signature] = atom - language
            pieces[signature | 1 << index] = atom & language
        found = {signature: piece for signature, piece in pieces.items() if not is_empty(piece)}
    return {signature: size_of(atom) for signature, atom in found.items()}


def atoms_within(
    language: Algebra[Item], others: Sequence[Algebra[Item]]
) -> Iterator[Algebra[Item]]:
    """The atoms of one language, lazily, and the most widely shared first."""
    pending = [(language, 0)]
    while pending:
        piece, start = pending.pop()
        for index in range(start, len(others)):
            inside, outside = piece & others[index], piece - others[index]
            if not is_empty(inside) and not is_empty(outside):
                pending.append((outside, index + 1))
                piece = inside
        yield piece
