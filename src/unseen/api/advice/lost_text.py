"""Text that holds another cell in the real rows, and no longer does in the new ones."""

from collections.abc import Iterator, Mapping, Sequence
from operator import contains
from statistics import fmean

from unseen.api.advice.wording import Wording
from unseen.expressions.arrays import Array
from unseen.messages import listed_plainly
from unseen.tables.table import letters_of

COMPARED = 200  # rows
_VARIED = 10  # distinct cells
_MOSTLY = 0.9

NamedCells = Mapping[str, Sequence[str] | Array]


def lost_text_notes(real: NamedCells, new: NamedCells, wording: Wording) -> Iterator[str]:
    """One for each column that lost a part. Only letters are compared."""
    before = {name: _letters(cells) for name, cells in real.items()}
    varied = [
        name for name, own in before.items() if sum(len(cell) > 2 for cell in {*own}) >= _VARIED
    ]
    after = {name: _letters(new[name]) for name in varied}

    def share(letters: NamedCells, name: str, part: str) -> float:
        return fmean(map(contains, letters[name], letters[part]))

    named = set[str]()
    # Where each of two holds the other, the one to the right is taken for the result.
    for name in filter(after.get, reversed(varied)):
        others = (other for other in varied if other != name and other not in named)
        parts = [other for other in others if share(before, name, other) > _MOSTLY]
        if lost := [part for part in parts if share(after, name, part) < _MOSTLY / 2]:
            named.add(name)
            yield (
                f"{name} is made of {listed_plainly(lost)} by no formula that was found, and new "
                f"rows do not keep that; give one with {wording.rules}"
            )


def _letters(cells: Sequence[str] | Array) -> list[str]:
    return [letters_of(cell) for cell in cells[:COMPARED]]
