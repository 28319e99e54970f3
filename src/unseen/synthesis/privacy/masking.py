"""Replacing the personal values in finished rows.

Within one *copy* of the examples, a value always has the same stand-in, in every table. So a cell
that repeats another still does, while each further copy brings new values.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from unseen.errors import UnseenError
from unseen.expressions.arrays import Array
from unseen.messages import counted, quoted
from unseen.synthesis.privacy.finding import BLANK, is_filled
from unseen.synthesis.privacy.inventing import Inventor, pattern_of
from unseen.synthesis.privacy.masks import ADDRESSES, Mask, Person, names_of
from unseen.synthesis.privacy.real_values import RealValues
from unseen.synthesis.related.numbering import numbered
from unseen.tables.linked import Cells

Name = tuple[str, str] | None

ALL_COPIES = -1
"""Stands for every copy. It marks rows that all copies share, such as those of a list."""

_TRIES, _PLAIN_TRIES = 40, 4
_MAY_REPEAT = "first_name", "last_name", "date_of_birth", "coordinate", "postcode", "text"


@dataclass
class MaskedTable:
    """What is known of where a table's rows go."""

    name: Callable[[str], str] = str
    """What a user calls a column."""
    blank: Callable[[str], str] = lambda column: ""
    lengths: Mapping[str, int] = field(default_factory=dict)
    keys: Collection[str] = ()
    tied: Collection[str] = ()
    measures: Collection[str] = ()
    """The columns of numbers and dates, in which no text can hide."""
    accepts: Callable[[Cells], Array] | None = None


class Masker:
    def __init__(self, real: RealValues, inventor: Inventor, keep: Callable[[str], str]) -> None:
        """`keep` gives the option that leaves a column as it is."""
        self._real, self._inventor, self._keep = real, inventor, keep
        self._known: dict[tuple[int, str, str], str] = {}
        self._used: dict[str, set[str]] = defaultdict(set)
        self.within = Counter[str]()
        """By column, the real values that were replaced inside cells that are otherwise kept."""

    def avoid(self, kind: str, cells: Collection[str]) -> None:
        self._used[kind].update(map(str.casefold, cells))

    def forget_copies(self) -> None:
        self._known = {key: own for key, own in self._known.items() if key[0] == ALL_COPIES}

    def masked(
        self, mask: Mask, old: Cells, copies: Mapping[str, Array], place: MaskedTable
    ) -> Cells:
        """`copies` has, for each column, the number of each row's copy."""
        new = dict(old)
        for person in mask.people:
            new |= self._people(person, old, copies[person[0]], place)
        for name in (name for name in mask.kinds if new[name] is old[name]):
            new[name] = self._column(mask, name, old, new, copies[name], place)
        for name in (name for name in mask.kinds if name in place.measures):
            if not all(map(_is_like, old[name][:_TRIES], new[name][:_TRIES])):
                raise UnseenError(
                    f"{quoted(place.name(name))} holds numbers or dates, and the kind "
                    f"{quoted(mask.kinds[name])} gives other text; mask it as another, or as blank"
                )
        if mask.kinds and place.accepts and not (good := place.accepts(new)).all():
            self._scramble(mask, old, new, np.flatnonzero(~good), place)
        for name in (name for name in new if name in mask.kinds or name not in place.measures):
            new[name] = self._cleared(new[name], place.name(name))
        return new

    def _people(self, person: Person, old: Cells, copies: Array, place: MaskedTable) -> Cells:
        longest = [place.lengths.get(name) for name in person]

        def invent(turn: int) -> str:
            first, last = self._inventor.person()
            while self._real.within(f"{first}.{last} {first}{last} {first}_{last}"):
                first, last = self._inventor.person()  # or its address would hold a real user name
            # Double names come in once most single ones are taken.
            if turn > _PLAIN_TRIES:
                last += f"-{self._inventor.person()[1]}"
            return f"{first[: longest[0]]} {last[: longest[-1]]}"[
                : None if len(person) > 1 else longest[0]
            ]

        new = {name: old[name].copy() for name in person}
        rows = zip(copies.tolist(), *(old[name].tolist() for name in person), strict=True)
        for at, (copy, *cells) in enumerate(rows):
            if filled := list(filter(is_filled, cells)):
                whole = self._stand_in(
                    "name", " ".join(filled), copy, invent, place.name(person[0])
                )
                parts = whole.partition(" ")[::2] if len(person) > 1 else [whole]
                for name, cell, part in zip(person, cells, parts, strict=True):
                    new[name][at] = _in_case_of(cell, part) if is_filled(cell) else cell
        return new

    def _column(
        self, mask: Mask, name: str, old: Cells, new: Cells, copies: Array, place: MaskedTable
    ) -> Array:
        kind, inventor, cells = mask.kinds[name], self._inventor, old[name].copy()
        if kind == BLANK:
            return np.full(len(cells), place.blank(name), object)
        person, patterns = mask.patterns.get(name, ((), []))
        names = [
            list(names_of(own, person)) if person else [None] * len(cells) for own in (old, new)
        ]
        longest, label = place.lengths.get(name), place.name(name)
        for at, (cell, copy, before, now) in enumerate(
            zip(cells.tolist(), copies.tolist(), *names, strict=True)
        ):
            # A newly drawn value belongs to no one and already obeys the rules, so it stays.
            is_drawn = (
                kind in ("date_of_birth", "ssn") and copy != ALL_COPIES and name not in place.tied
            )
            if not is_filled(cell) or (is_drawn and not self._real.within(cell)):
                continue

            def invent(turn: int, cell: str = cell, before: Name = before, now: Name = now) -> str:
                if kind in ADDRESSES:
                    pattern = (before and pattern_of(cell, before)) or (
                        inventor.one_of(patterns) if patterns else None
                    )
                    pattern = pattern if turn < _TRIES / 2 else None
                    text = inventor.address(pattern, now, kind == "email")
                else:
                    text = inventor.value(kind, cell)
                    text = _in_case_of(cell, text) if kind.endswith(("name", "address")) else text
                if (
                    turn > _PLAIN_TRIES
                    and any(map(str.isalpha, text))
                    and kind not in ("iban", "password")
                ):
                    return numbered(text, len(self._used[kind]) + turn, longest)
                local, sign, domain = text.partition("@")
                return local[: longest and max(longest - len(sign + domain), 1)] + sign + domain

            may_repeat = kind in _MAY_REPEAT and name not in place.keys
            cells[at] = self._stand_in(kind, cell, copy, invent, label, may_repeat)
        return cells

    def _stand_in(
        self,
        kind: str,
        old: str,
        copy: int,
        invent: Callable[[int], str],
        column: str,
        may_repeat: bool = False,
    ) -> str:
        known, used, key = self._known, self._used[kind], old.casefold()
        if found := known.get((ALL_COPIES, kind, key)) or known.get((copy, kind, key)):
            return found
        for turn in range(_TRIES):
            new = invent(turn)
            # A kind with few values, such as a colour, must be let repeat in the end.
            is_new = may_repeat or new.casefold() not in used or turn > _TRIES - _PLAIN_TRIES
            if is_new and not self._real.within(new):
                used.update(() if may_repeat else [new.casefold()])
                return known.setdefault((copy, kind, key), new)
        raise UnseenError(
            f"every {kind} that was invented for {quoted(column)} holds a real value, so nothing "
            f"was written; mask it as another kind, or give {self._keep(column)}"
        )

    def _scramble(
        self, mask: Mask, old: Cells, new: Cells, places: Array, place: MaskedTable
    ) -> None:
        """Where a check refuses invented values, random ones of the old shape may pass."""
        assert place.accepts
        for name in mask.kinds:
            some = {
                column: (old if column in mask.kinds and column != name else new)[column][places]
                for column in new
            }
            for at in places[~place.accepts(some)].tolist():
                cell = old[name][at]
                new[name][at] = self._inventor.scrambled(cell) if is_filled(cell) else cell
            some[name] = new[name][places]
            if not place.accepts(some).all():
                raise UnseenError(
                    f"invented values for {quoted(place.name(name))} break its type or a check, so "
                    f"nothing was written; mask it as another kind, or give "
                    f"{self._keep(place.name(name))}"
                )

    def _cleared(self, cells: Array, column: str) -> Array:
        """With any real value inside them replaced, and searched again."""
        texts, changes = list(dict.fromkeys(cells.tolist())), dict[str, str]()
        for at, part in self._real.found_in(texts):
            text = changes.get(texts[at], texts[at])
            changes[texts[at]] = text.replace(part, self._for_part(part, column))
            self.within[column] += 1
        if left := list(self._real.found_in(list(changes.values()))):
            raise UnseenError(
                f"{counted(len(left), 'real value')} would be left in {quoted(column)}, so nothing "
                "was written; mask that column too"
            )
        return (
            np.array([changes.get(cell, cell) for cell in cells.tolist()], object)
            if changes
            else cells
        )

    def _for_part(self, part: str, column: str) -> str:
        def invent(turn: int) -> str:
            is_name = part.replace(" ", "", 1).isalpha() and " " in part
            name = " ".join(self._inventor.person())[: len(part)].strip()
            return _in_case_of(part, name) if is_name else self._inventor.scrambled(part)

        return self._stand_in("part", part, ALL_COPIES, invent, column)


def _is_like(old: str, new: str) -> bool:
    """Whether it can stand where a number or a date did."""
    if not is_filled(new) or not is_filled(old):
        return True
    if re.match(r"\d{4}-\d\d-\d\d", old):
        return bool(re.match(r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])", new))
    return not any(map(str.isalpha, new))


def _in_case_of(old: str, new: str) -> str:
    return new.upper() if old.isupper() else new.lower() if old.islower() else new
