"""A column taken apart into *members*: the texts that stand under one label.

Mostly that is the column itself. But each key of its JSON is a member, and so is each key of a
table of keys and values. What is true of a column is then true wherever in a cell a text stands.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from unseen.privacy.labels import meanings_of
from unseen.tables.table import BLOB, MISSING, NAN, NULL, OPAQUE

BLANKS = frozenset(["", NULL, MISSING, NAN, "NULL", "NA", "N/A", "n/a", "null", "\\N", "-"])
KEYS = "{keys}"
"""The label of the keys of JSON themselves."""
FEWEST_ROWS = 4  # that can show how two members are related

_NEARLY_ALL, _TESTED = 0.9, 50
_WORDS = re.compile(r"[^\W\d_](?<!\d[TZeE])|\d\.\d+\.\d+\.\d")  # or an IP address
_IN_JSON = re.compile(r'("(?:[^"\\]|\\.)*")(\s*:)?|(-?\d[\d.eE+-]*)')
_SERIALISED = re.compile(r's:\d+:"(.*?)";(?=[sabidNO}][:;]|}|$)', re.DOTALL)  # by PHP


@dataclass(eq=False)
class Member:
    table: str
    column: str
    label: str
    rows: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    paths: list[tuple[int, ...]] = field(default_factory=list)
    """For each text within JSON, its number among the tokens there, and so on for deeper JSON."""
    kind: str | None = None
    """Of personal value, if it is one."""
    new: dict[str, str] = field(default_factory=dict)
    """What takes the place of a text."""

    @cached_property
    def first_rows(self) -> dict[str, int]:
        """Each distinct text, with the first row that has it."""
        return dict(zip(reversed(self.texts), reversed(self.rows), strict=True))

    @cached_property
    def distinct(self) -> list[str]:
        """Sorted, so that the order of rows decides nothing."""
        return sorted(self.first_rows)

    @cached_property
    def by_row(self) -> dict[int, str]:
        return dict(zip(self.rows, self.texts, strict=True))

    @cached_property
    def has_words(self) -> bool:
        """False for numbers and dates, in which no word can hide."""
        return bool(_WORDS.search("\n".join(self.distinct)))

    @property
    def meanings(self) -> frozenset[str]:
        return meanings_of(self.label)

    @property
    def is_whole_column(self) -> bool:
        return self.label == self.column and not any(self.paths)

    def sample(self, count: int = 300) -> list[str]:
        return self.distinct[:: -(-len(self.distinct) // count)]


def members_of(table: str, columns: Mapping[str, Sequence[str]]) -> list[Member]:
    found = []
    for name, cells in columns.items():
        keys = _keys_of_values(name, columns)
        if keys is None and not any(cell[:1] in '{["\0' for cell in {*cells} - BLANKS):
            rows = [row for row, cell in enumerate(cells) if cell not in BLANKS]
            found += [Member(table, name, name, rows, [cells[row] for row in rows])] * bool(rows)
            continue
        by_label: dict[str, Member] = {}
        leaves: dict[tuple[str, str], list[tuple[str, tuple[int, ...], str]]] = {}
        for row, cell in enumerate(cells):
            if (own := (cell, name if keys is None else keys[row])) not in leaves:
                leaves[own] = list(_leaves(*own, ()))
            for label, path, text in leaves[own]:
                member = by_label.get(label) or by_label.setdefault(
                    label, Member(table, name, label)
                )
                member.rows.append(row)
                member.texts.append(text)
                member.paths.append(path)
        found += by_label.values()
    return found


def held_members(member: Member, others: Sequence[Member]) -> list[Member]:
    """Those whose text nearly always stands within this one's, in the same row."""

    def holds(other: Member) -> bool:
        rows = [row for row in member.rows[:_TESTED] if row in other.by_row]
        pairs = ((other.by_row[row], member.by_row[row]) for row in rows)
        tests = (2 < len(part) < len(whole) and part in whole for part, whole in pairs)
        return len(rows) >= FEWEST_ROWS and nearly_all(tests, len(rows))

    return [other for other in others if other is not member and holds(other)]


def nearly_all(tests: Iterator[bool], count: int) -> bool:
    """It stops at the first failure too many."""
    failures = (1 for passed in tests if not passed)
    return all(number <= (1 - _NEARLY_ALL) * count for number, _ in enumerate(failures, 1))


def rewritten(cells: Sequence[str], members: Sequence[Member]) -> list[str]:
    """One column, with the new texts of its members."""
    changes: dict[int, dict[tuple[int, ...], str]] = {}
    for member in (member for member in members if member.new):
        paths = member.paths or [()] * len(member.rows)
        for row, path, text in zip(member.rows, paths, member.texts, strict=True):
            if text in member.new:
                changes.setdefault(row, {})[path] = member.new[text]
    return [
        _with_changes(cell, changes[row]) if row in changes else cell
        for row, cell in enumerate(cells)
    ]


def _keys_of_values(name: str, columns: Mapping[str, Sequence[str]]) -> Sequence[str] | None:
    """For a column such as meta_value, the one that says what each value is."""
    others = (other for other in columns if meanings_of(other) & {"key of a value", "any name"})
    key = next((other for other in others if other != name), None)
    if key is None or "value" not in meanings_of(name):
        return None
    return columns[key]


def _leaves(
    text: str, label: str, path: tuple[int, ...]
) -> Iterator[tuple[str, tuple[int, ...], str]]:
    if text in BLANKS:
        return
    if not _is_json(text):
        yield label, path, text
        return
    key = label
    for number, token in enumerate(_IN_JSON.finditer(text)):
        value = token[3] or json.loads(token[1], strict=False)
        if token[2]:
            yield KEYS, (*path, number), (key := value)
        else:
            yield from _leaves(value, key, (*path, number))


def _is_json(text: str) -> bool:
    if text[0] == OPAQUE:
        return not BLOB.match(text)
    try:
        return text[0] in '{["' and json.loads(text) is not None
    except (ValueError, RecursionError):
        return False


def _with_changes(text: str, changes: Mapping[tuple[int, ...], str]) -> str:
    if () in changes:
        return _SERIALISED.sub(lambda own: f's:{len(own[1].encode())}:"{own[1]}";', changes[()])
    numbers, is_escaped = iter(range(len(text))), "\\u" in text and text.isascii()

    def changed(token: re.Match[str]) -> str:
        number = next(numbers)
        if not (own := {path[1:]: new for path, new in changes.items() if path[0] == number}):
            return token[0]
        if token[3]:
            return own[()] if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", own[()]) else f'"{own[()]}"'
        inner = _with_changes(json.loads(token[1], strict=False), own)
        return json.dumps(inner, ensure_ascii=is_escaped) + (token[2] or "")

    return _IN_JSON.sub(changed, text)
