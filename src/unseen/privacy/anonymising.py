"""From real rows to the examples that are learnt from.

Nothing after this stage sees a personal value, so no model, message or file can hold one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b
from random import Random

import numpy as np

from unseen.errors import UnseenError
from unseen.messages import quoted
from unseen.options import Options
from unseen.privacy import masks
from unseen.privacy.anonymised import Anonymised, is_a_password, shown, withheld_from
from unseen.privacy.following import followers
from unseen.privacy.identifiers import CROWD, FindChecks, scrambled
from unseen.privacy.inventing import Inventor
from unseen.privacy.kinds import (
    ADDRESSES,
    BLANK,
    CODE,
    OF_ONE_PERSON,
    RARE_WORDS,
    find_kinds,
    has_only_random_parts,
    is_like,
)
from unseen.privacy.leaving_out import outlying_rows, rare_rows, take_from_donors
from unseen.privacy.members import BLANKS, Member, members_of, rewritten
from unseen.privacy.people import people_in
from unseen.privacy.replacements import Replacements
from unseen.privacy.rewriting import Rewriter
from unseen.privacy.safety import Safety
from unseen.privacy.words import words_in
from unseen.tables.dataset import Dataset, QualifiedColumn, place_named
from unseen.tables.frameworks import is_frameworks_own
from unseen.tables.table import NULL, ByColumn, Declared, TextTable, chosen

_ROOM = 8  # characters to spare, below which no invented word may be longer than the real one
_MOST_LISTED = 50  # a categorical column with more values is no declared enum
_LITERAL = re.compile(r"'((?:[^']|'')*)'")

Columns = dict[str, list[str]]


def anonymise(
    data: Dataset,
    options: Options,
    find_checks: FindChecks,
    fixed: Collection[QualifiedColumn] = (),
) -> Anonymised:
    """The `fixed` columns have a type that takes no invented text, such as an enum."""
    if not options.private and not options.mask:
        return Anonymised(data)
    return _Anonymiser(data, options, find_checks, fixed).result()


def personal_columns(data: Dataset) -> dict[str, str]:
    """Those that are recognised as personal, each with its kind."""
    found = _members(data)
    for members in found.values():
        find_kinds(members)
    return {
        shown(own.table, own.column): own.kind
        for some in found.values()
        for own in some
        if own.kind not in (None, CODE)
    }


def _members(data: Dataset) -> dict[str, list[Member]]:
    """A foreign key has none, since it follows its parent. Nor has a framework's table."""
    found = {}
    for table in data.tables:
        linking = {name for key in data.parents if key.child == table for name in key.columns}
        columns = {
            name: list(own) for name, own in data.columns(table).items() if name not in linking
        }
        found[table] = [] if is_frameworks_own(table) else members_of(table, columns)
    return found


class _Anonymiser:
    def __init__(
        self,
        data: Dataset,
        options: Options,
        find_checks: FindChecks,
        fixed: Collection[QualifiedColumn],
    ) -> None:
        self._data, self._options = data, options
        self._asked = dict(self._asked_for())
        members = _members(data)
        for own in members.values():
            find_kinds(own)
        if options.private and not data.schemas:
            _check_header(data.table, members[""])
        self._people = people_in(data, members)
        self._about_people = {
            table for table, own in members.items() if any(one.kind in OF_ONE_PERSON for one in own)
        }
        self._by_faker: dict[Member, str] = {}
        kept = [own for some in members.values() for own in some if self._is_kept(own, fixed)]
        self._members = {
            table: [self._as_asked(own) for own in some if own not in kept]
            for table, some in members.items()
        }
        conditions = [
            *options.conditions,
            *(text for own in data.schemas.values() for text in own.checks),
        ]
        literals = [literal for text in conditions for literal in _LITERAL.findall(text)]
        every = [member for own in self._members.values() for member in own]
        public = [*literals, *(text for own in kept if not own.kind for text in own.distinct)]
        self._safety = Safety(every, self._people, public)
        real_words = {word for own in [*every, *kept] for word in words_in("\n".join(own.distinct))}
        self._inventor = Inventor(_secret_key(data), real_words)
        self._shared = Replacements(
            self._inventor, self._safety, set(_real_values(every)), find_checks
        )
        self._shared.domains = {
            own.lower() for text in literals for own in re.findall(r"@([\w.-]+)", text)
        }
        self._inventor.is_ascii = any(member.kind in ADDRESSES for member in every)
        self._limit_lengths(every)

    def result(self) -> Anonymised:
        rewriters = [
            Rewriter(
                [own for own in some if own not in self._by_faker],
                self._people[table],
                self._shared,
            )
            for table, some in self._members.items()
        ]
        for step in "invent_names", "rewrite_personal", "rewrite_rest":
            for rewriter in rewriters:
                getattr(rewriter, step)()
        for member, kind in self._by_faker.items():
            self._mask(member, kind)
        tables, taken = dict[str, Columns](), dict[str, str]()
        replaced, left_out = dict[QualifiedColumn, str](), dict[QualifiedColumn, list[int]]()
        for table, members in self._members.items():
            columns = {name: list(cells) for name, cells in self._data.columns(table).items()}
            rare = dict(self._rare_rows(table, members))
            for name, kind in self._rewrite(table, columns, members, rare):
                replaced[table, name] = kind
            if rare:
                take_from_donors(columns, rare, taken)
            left_out |= {(table, name): rows for name, rows in rare.items()}
            tables[table] = columns
        self._follow_parents(tables, replaced)
        changed = {table for table, _ in [*replaced, *left_out]}
        new = self._tables(tables, changed)
        if not self._data.schemas and len(self._data.table.names) > 1 and changed:
            # As a list of words, it can be given any other, even through a rules file.
            names = (name for (_, name), kind in replaced.items() if is_a_password(name, kind))
            declared = {**new[""].declared, **dict.fromkeys(names, Declared(listed=True))}
            new[""] = replace(new[""], declared=declared)
        data = replace(self._data, tables={**self._data.tables, **new}) if new else self._data
        withheld = withheld_from(self._data, data, replaced)
        return Anonymised(data, replaced, left_out, self._about_people, self._shared.real, withheld)

    def _asked_for(self) -> Iterator[tuple[QualifiedColumn, str | None]]:
        """The columns of `mask` with their kinds, and those of `keep` with None."""
        for name, kind in self._options.masked:
            if self._data.schemas:
                table, column = place_named(name, [*self._data.schemas.values()])
                names, name = self._data.tables[table].names, column
                yield from (
                    ((table, own), kind) for own in names if f"{own}.".startswith(f"{name}.")
                )
            else:
                own = self._data.table
                yield from (
                    (("", own.names[at]), kind) for at in chosen(own.names, [name], own.source)
                )

    def _is_kept(self, member: Member, fixed: Collection[QualifiedColumn]) -> bool:
        if (column := (member.table, member.column)) in self._asked:
            return self._asked[column] is None
        declared = self._data.tables[member.table].declared.get(member.column)
        is_enum = declared and declared.listed and len(member.distinct) <= _MOST_LISTED
        # No output repeats a key, and a random one has no part that tells.
        is_key = member.is_whole_column and len(member.distinct) == len(member.texts) >= CROWD
        if is_key and self._options.private and not self._data.schemas:
            is_plain = (
                not member.kind and member.has_words and not self._people[member.table].are_known
            )
            if member.kind == CODE or (is_plain and has_only_random_parts(member)):
                return True
        return not self._options.private or column in fixed or bool(is_enum and not member.kind)

    def _as_asked(self, member: Member) -> Member:
        kind = self._asked.get((member.table, member.column))
        if (
            kind is not None
            and kind != RARE_WORDS
            and not (member.kind and kind in ("", member.kind))
        ):
            member.kind = kind or "password"
            if not masks.suits(member.kind, member):
                self._by_faker[member] = member.kind
        return member

    def _mask(self, member: Member, kind: str) -> None:
        if kind != BLANK:
            invent = masks.faker_method(kind, member, shown(member.table, member.column))
            member.new = {text: self._shared.value(text, invent) for text in member.distinct}

    def _limit_lengths(self, members: Iterable[Member]) -> None:
        for member in members:
            schema = self._data.schemas.get(member.table)
            limit = schema.lengths.get(member.column, np.inf) if schema else np.inf
            if any(
                member.column in text
                for text in [*self._options.rules, *(schema.checks if schema else ())]
            ):
                limit = 0
            for text in member.distinct if limit < np.inf else ():
                words = words_in(text)
                spare = max(limit - len(text) - _ROOM * ("@" in text), 0) // max(len(words), 1)
                for word in words:
                    longest = self._inventor.longest
                    longest[word] = int(min(longest.get(word, np.inf), len(word) + spare))

    def _rare_rows(self, table: str, members: Sequence[Member]) -> Iterator[tuple[str, list[int]]]:
        """A key cannot take another row's value."""
        schema, size = self._data.schemas.get(table), len(self._data.tables[table].rows)
        keys = [*schema.keys, *schema.partial_keys] if schema else []
        keys += (own.when[:1] for own in self._data.parents if own.when and own.child == table)
        for member in members if self._options.private else ():
            if (
                member.kind
                or not member.is_whole_column
                or any(member.column in key for key in keys)
            ):
                continue
            rows = rare_rows(member, self._safety, size)
            if table in self._about_people:
                rows = rows or outlying_rows(member, self._safety)
            if rows and not self._repeats_a_parent(table, member.column):
                yield member.column, rows

    def _repeats_a_parent(self, table: str, column: str) -> bool:
        """Such a cell is not drawn, but taken from the new parent."""
        own, data = np.asarray(self._data.columns(table)[column], object), self._data
        return any(
            (np.asarray(theirs, object)[parents] == own).all()
            for key, parents in data.parents.items()
            if key.child == table != key.parent and (parents >= 0).all()
            for theirs in data.tables[key.parent].columns
        )

    def _rewrite(
        self, table: str, columns: Columns, members: Sequence[Member], rare: Mapping[str, list[int]]
    ) -> Iterator[tuple[str, str]]:
        """Changes the columns in place, and gives the kind of each that changed."""
        by_column, following = defaultdict(list), dict(followers(members))
        for member in members:
            by_column[member.column].append(member)
        for name, own in by_column.items():
            old, new = columns[name], rewritten(columns[name], own)
            for row, cell in following.get(own[0], {}).items():
                new[row] = cell
            for row in rare.get(name, ()):
                new[row] = old[row]
            if own[0].kind == BLANK:
                new = [self._blank(table, name)] * len(old)
            if new != old:
                columns[name] = self._fitted(table, name, old, new, own[0] in following)
                kinds = Counter(member.kind for member in own if member.new)
                yield (
                    name,
                    (len(own) == 1 and own[0].kind)
                    or (RARE_WORDS if len(kinds) != 1 else next(iter(kinds)) or RARE_WORDS),
                )

    def _blank(self, table: str, name: str) -> str:
        if schema := self._data.schemas.get(table):
            if name in schema.required:
                raise UnseenError(
                    f"{quoted(f'{table}.{name}')} cannot be blank, since it is NOT NULL"
                )
            return NULL
        return NULL if NULL in self._data.columns(table)[name] else ""

    def _fitted(
        self, table: str, name: str, old: Sequence[str], new: Sequence[str], by_row: bool
    ) -> list[str]:
        """Within the column's length, and as distinct as the real cells were."""
        schema = self._data.schemas.get(table)
        limit = schema.lengths.get(name) if schema else None
        is_unique = len({*old} - BLANKS) == sum(cell not in BLANKS for cell in old)
        fitted, used = [], set[str]()
        for before, cell in zip(old, new, strict=True):
            if limit and len(before) <= limit < len(cell):
                local, sign, domain = cell.partition("@")
                cell = local[: max(limit - len(sign + domain), 1)] + sign + domain
            turn = 0
            while is_unique and not by_row and cell in used and cell not in BLANKS and turn < 99:
                rng, turn = self._inventor.random_for(before, turn), turn + 1
                cell = _with_another_ending(cell, rng)
            used.add(cell)
            fitted.append(cell)
        return fitted

    def _follow_parents(
        self, tables: dict[str, Columns], replaced: dict[QualifiedColumn, str]
    ) -> None:
        """A key may itself refer to a further table, so this goes on until nothing changes."""
        for _ in self._data.parents:
            before = len(replaced)
            for key, parents in self._data.parents.items():
                for name, theirs in zip(key.columns, key.key, strict=True):
                    if kind := replaced.get((key.parent, theirs)):
                        cells, keys = tables[key.child][name], tables[key.parent][theirs]
                        pairs = zip(cells, parents.tolist(), strict=True)
                        tables[key.child][name] = [own if at < 0 else keys[at] for own, at in pairs]
                        replaced[key.child, name] = kind
            if len(replaced) == before:
                return

    def _tables(
        self, tables: Mapping[str, Columns], changed: Collection[str]
    ) -> dict[str, TextTable]:
        found = {}
        for name in changed:
            columns = list(tables[name].values())
            rows = (
                ByColumn([np.array(cells, object) for cells in columns])  # type: ignore[misc]
                if self._data.schemas
                else list(zip(*columns, strict=True))
            )
            found[name] = replace(self._data.tables[name], rows=rows)
        return found


def _check_header(table: TextTable, members: Sequence[Member]) -> None:
    """The names of columns are written as they are, so they must not be a person's row."""
    for member in (own for own in members if own.kind in ("email", "phone_number", "ssn", "name")):
        if is_like(member.column, member):
            raise UnseenError(
                f"{table.source}: the header has a personal value, so it may be a row; if it is, "
                "give --no-header"
            )


def _with_another_ending(cell: str, rng: Random) -> str:
    return re.sub(r"[^\W_](?=[\W_]*(@|$))", lambda own: scrambled(own[0], rng), cell, count=1)


def _real_values(members: Iterable[Member]) -> Iterator[str]:
    by_table = defaultdict[str, dict[str, Member]](dict)
    for member in members:
        if member.kind in (*OF_ONE_PERSON, "password"):
            yield from (text.lower() for text in member.distinct)
            by_table[member.table].setdefault(str(member.kind), member)
    for own in by_table.values():
        if (first := own.get("first_name")) and (last := own.get("last_name")):
            names = ((name, last.by_row.get(row, "")) for row, name in first.by_row.items())
            yield from (f"{given} {family}".lower() for given, family in names)


def _secret_key(data: Dataset) -> bytes:
    """The same for the same rows in any order."""
    digest = blake2b(digest_size=32)
    for name in sorted(data.tables):
        for _, cells in sorted(data.columns(name).items()):
            digest.update("\n".join(sorted({*cells})).encode(errors="surrogatepass"))
    return digest.digest()
