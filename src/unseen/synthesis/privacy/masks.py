"""What is to be replaced in each table, and what the real values show of how."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from unseen.expressions.arrays import Array
from unseen.model.fingerprints import Fingerprints
from unseen.synthesis.privacy.finding import BLANK, is_filled, kinds_in
from unseen.synthesis.privacy.inventing import pattern_of
from unseen.synthesis.privacy.real_values import RealValues

NamedColumns = Mapping[str, Sequence[str]] | Mapping[str, Array]
Person = tuple[str, ...]
"""The column of a whole name, or those of a first and a last name."""

ADDRESSES = "email", "user_name"
_NO_ONE = "first_name", "last_name", "date_of_birth", "coordinate", BLANK
"""Kinds that identify no one by themselves."""
_FOLLOWING = 0.5  # of the rows
_TRIED = 500


@dataclass
class Mask:
    """Of one table."""

    kinds: dict[str, str]
    patterns: dict[str, tuple[Person, list[str]]] = field(default_factory=dict)
    """For each address that follows a name, whose that is, and the ways in which it does."""

    @classmethod
    def of(
        cls,
        table: str,
        columns: NamedColumns,
        chosen: Mapping[str, str | None],
        finding: bool = True,
    ) -> "Mask":
        """`chosen` has a user's kinds, with "" for whichever fits and None to keep a column."""
        found = kinds_in(table, {name: list(cells) for name, cells in columns.items()})
        kinds = (found if finding else {}) | {
            name: kind or found.get(name, "password") for name, kind in chosen.items()
        }
        mask = cls(
            {
                name: kinds[name]
                for name in columns
                if name in kinds and chosen.get(name, "") is not None
            }
        )
        for name in (name for name, kind in mask.kinds.items() if kind in ADDRESSES):
            for person in mask.people:
                if patterns := mask.following(columns, name, person):
                    mask.patterns.setdefault(name, (person, patterns))
        return mask

    @property
    def people(self) -> list[Person]:
        firsts, lasts, wholes = (
            [name for name, own in self.kinds.items() if own == kind]
            for kind in ("first_name", "last_name", "name")
        )
        return [*zip(firsts, lasts, strict=False), *((name,) for name in wholes)]

    def following(self, columns: NamedColumns, name: str, person: Person) -> list[str]:
        """The patterns of its first cells, if most are made of that person's name."""
        rows = zip(columns[name][:_TRIED], names_of(columns, person), strict=False)
        found = [pattern_of(cell, own) for cell, own in rows if is_filled(cell) and own]
        patterns = list(filter(None, found))
        return patterns if len(patterns) > _FOLLOWING * len(found) else []

    def identifying(self, columns: NamedColumns) -> Iterator[str]:
        for name in (name for name, kind in self.kinds.items() if kind not in _NO_ONE):
            yield from filter(is_filled, columns[name])
        for person in (person for person in self.people if len(person) > 1):
            yield from (" ".join(own) for own in names_of(columns, person) if own)


def names_of(columns: NamedColumns, person: Person) -> Iterator[tuple[str, str] | None]:
    """Each row's first and last name."""
    for cells in zip(*(columns[name] for name in person), strict=True):
        words = cells if len(cells) > 1 else cells[0].split()
        yield (words[0], words[-1]) if all(map(is_filled, cells)) else None


def real_values_of(masks: Mapping[str, Mask], tables: Mapping[str, NamedColumns]) -> RealValues:
    """The salt comes from the values, so that the same source gives the same file."""
    values = sorted(
        {
            identifying
            for name, mask in masks.items()
            for identifying in mask.identifying(tables[name])
        }
    )
    real = RealValues(
        Fingerprints(hashlib.blake2b(ascii(values).encode(), digest_size=16).digest())
    )
    real.update(values)
    return real
