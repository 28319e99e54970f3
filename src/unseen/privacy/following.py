"""Cells that are made of a few characters of personal ones: initials, or the end of a number.

No word shows such a link, so it must hold for nearly all rows.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations, takewhile

from unseen.privacy.kinds import CODE, NAMES, NUMBERS
from unseen.privacy.members import FEWEST_ROWS, Member, nearly_all
from unseen.privacy.words import WORD, folded, in_case_of

_TESTED = 200
_SHORTEST_END = 3

Texts = Callable[[Member], str]
"""Gives a member's text in one row, the real one or the new one."""
Changes = dict[int, str]
"""By row, the new cell."""


def followers(members: Sequence[Member]) -> Iterator[tuple[Member, Changes]]:
    names = [member for member in members if member.kind in NAMES]
    numbers = [member for member in members if member.kind in NUMBERS]
    for member in (
        own for own in members if own.is_whole_column and len(own.distinct) >= FEWEST_ROWS
    ):
        earlier = numbers[: numbers.index(member)] if member in numbers else numbers
        changes = (
            _initials(member, names) if member.kind in (None, CODE, "user_name", "ssn") else {}
        )
        for source in earlier if member.kind in (None, CODE, *NUMBERS) else ():
            changes = changes or _endings(member, source)
        if changes:
            yield member, changes


def _old(row: int) -> Texts:
    return lambda member: member.by_row.get(row, "")


def _new(row: int) -> Texts:
    return lambda member: member.new.get(text := member.by_row.get(row, ""), text)


def _initials(member: Member, names: Sequence[Member]) -> Changes:
    def letters(text: str) -> str:
        return folded("".join(WORD.findall(text)))

    rows = member.rows[:_TESTED]
    if not names or not all(
        0 < len(letters(member.by_row[row])) <= 4 for row in rows[:FEWEST_ROWS]
    ):
        return {}
    # Each is a member, and which of its words give their initials.
    ends = slice(0, 1), slice(-1, None), slice(None)
    parts = [(name, which) for name in names[:4] for which in ends]

    def made(way: Sequence[tuple[Member, slice]], texts: Texts) -> str:
        return "".join(
            folded(word)[:1] for name, which in way for word in WORD.findall(texts(name))[which]
        )

    for way in (way for count in (1, 2, 3) for way in permutations(parts, count)):
        tests = (made(way, _old(row)) == letters(member.by_row[row]) for row in rows)
        if nearly_all(tests, len(rows)):
            return {
                row: _with_letters(_new(row)(member), text, made(way, _new(row)))
                for row, text in member.by_row.items()
            }
    return {}


def _with_letters(new: str, old: str, letters: str) -> str:
    """`new` has the digits to use, and `old` the places and the case of the letters."""
    rest, digits = iter(letters), iter(re.findall(r"\d", new))

    def changed(char: str) -> str:
        if char.isalpha():
            return in_case_of(char, next(rest, "x"))
        return next(digits, char) if char.isdigit() else char

    return "".join(map(changed, old))


def _endings(member: Member, source: Member) -> Changes:
    def digits(texts: Texts, of: Member) -> str:
        return re.sub(r"\D", "", texts(of))[::-1]

    def shared(row: int) -> int:
        return sum(
            takewhile(bool, map(str.__eq__, digits(_old(row), member), digits(_old(row), source)))
        )

    rows = [row for row in member.rows[:_TESTED] if row in source.by_row]
    if len(rows) < FEWEST_ROWS or not nearly_all(
        (shared(row) >= _SHORTEST_END for row in rows), len(rows)
    ):
        return {}
    changes = {}
    for row in (row for row in member.rows if shared(row) >= _SHORTEST_END):
        ending = iter(digits(_new(row), source)[: shared(row)])
        backwards = _new(row)(member)[::-1]
        changes[row] = re.sub(r"\d", lambda own: next(ending, own[0]), backwards)[::-1]  # noqa: B023
    return changes
