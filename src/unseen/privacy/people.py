"""Whom each row is about, so that people are counted and not rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil

from unseen.privacy.identifiers import CROWD
from unseen.privacy.kinds import ADDRESSES, NAMES, NUMBERS, is_about_people, names_a_person
from unseen.privacy.labels import subject_of
from unseen.privacy.members import Member
from unseen.tables.dataset import Dataset, parents_first

_FEW_ROWS, _FEW_COLUMNS = 30, 3  # of a look-up table


@dataclass(frozen=True)
class People:
    """Of one table."""

    of_rows: Sequence[int]
    """A number for each row's person. Where no column stands for one, each row is its own."""
    are_known: bool
    """Whether it has personal values, or refers to a table that has."""
    is_lookup: bool = False

    @cached_property
    def crowd(self) -> int:
        """So many must share a word. Among fewer than ten people, that is half of them."""
        return min(CROWD, max(2, ceil(len({*self.of_rows}) / 2)))


def people_in(data: Dataset, members: Mapping[str, Sequence[Member]]) -> dict[str, People]:
    found: dict[str, People] = {}
    names = [schema.name for schema in parents_first([*data.schemas.values()])] or [*data.tables]
    for name in names:
        size, own = len(data.tables[name].rows), members[name]
        links = [key for key in data.parents if key.child == name and key.parent in found]
        is_known = is_about_people(name, own)
        numberings = _by_columns(own, size)
        for key in (key for key in links if found[key.parent].are_known):
            theirs = found[key.parent].of_rows
            parents = enumerate(data.parents[key].tolist())
            numberings.append([-1 - row if at < 0 else theirs[at] for row, at in parents])
            is_known = True
        # A row may name a customer and a clerk. It is about the one of whom there are more.
        of_rows = max(numberings, key=lambda numbers: len({*numbers}), default=range(size))
        is_lookup = bool(data.schemas) and not is_known and _is_a_list(data, name, own)
        is_lookup &= all(found[key.parent].is_lookup for key in links)
        found[name] = People(of_rows, is_known, is_lookup)
    return found


def _by_columns(members: Sequence[Member], size: int) -> list[Sequence[int]]:
    """The ways to number the people: by all their names together, or by one key of theirs."""
    telling = (m for m in members if m.kind in (*ADDRESSES, *NUMBERS) or names_a_person(m))
    ways = [[member for member in members if member.kind in NAMES], *([own] for own in telling)]
    found: list[Sequence[int]] = []
    for way in filter(None, ways):
        keys = [tuple(member.by_row.get(row) for member in way) for row in range(size)]
        if sum(map(any, keys)) > size / 2:
            first: dict[object, int] = {}
            found.append(
                [first.setdefault(key if any(key) else row, row) for row, key in enumerate(keys)]
            )
    return found


def _is_a_list(data: Dataset, name: str, members: Sequence[Member]) -> bool:
    """A catalogue of goods or places, a small table, or a narrow one that others refer to."""
    has_streets = any(member.kind == "street_address" for member in members)
    if has_streets or not subject_of(name).isdisjoint(["goods", "place"]):
        return not has_streets
    if any(member.kind == "text" for member in members):
        return len(data.tables[name].rows) <= _FEW_ROWS
    linking = {column for key in data.parents if key.child == name for column in key.columns}
    varied = {member.column for member in members if len(member.distinct) > 1} - linking
    is_referred_to = any(key.parent == name != key.child for key in data.parents)
    is_narrow = len(varied) <= 1 + _FEW_COLUMNS
    return len(data.tables[name].rows) <= _FEW_ROWS or (is_referred_to and is_narrow)
