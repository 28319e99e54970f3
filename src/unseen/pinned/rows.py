"""The rules of a table, from its file."""

import json
from copy import copy
from dataclasses import replace

from unseen.errors import UnseenError
from unseen.fingerprints import Fingerprints
from unseen.messages import listed_plainly, quoted
from unseen.pinned.editing import Edited
from unseen.pinned.saved import Saved
from unseen.pinned.stated import Mistake, Stated, limits_of, named_pieces, next_of, written
from unseen.rulebook.amending import amended
from unseen.rulebook.keys import Key
from unseen.rulebook.rows import RowBook
from unseen.rulebook.rule import Family
from unseen.rulebook.rulebook import Rulebook
from unseen.rulebook.statements import Statement, description_of
from unseen.text_table import Asked, TextTable, chosen


class PinnedRows(RowBook):
    def __init__(
        self, seed_rows: TextTable, saved: Saved, learnt: Stated, stated: Stated, real: Fingerprints
    ) -> None:
        self.table, self.known, self._learnt = seed_rows, real.among, learnt
        self._saved, self._stated = saved, stated
        for group in (group for group in stated.together if group not in learnt.together):
            raise Mistake(
                f"only the examples can tell which cells of {listed_plainly(group)} go together; "
                "learn again with --together",
                "together",
            )
        self.pieces = dict(named_pieces(saved.book))
        self.edited = Edited(saved, self.pieces, learnt, stated)
        for mistake in self.edited.errors.values():
            raise mistake
        self.book, self.keys = self.edited.book, [self._key(names, saved) for names in stated.keys]
        self.next = {field: saved.book.span(field)[1] + field.unit for field in self.counters}
        for name, piece in self.pieces.items():
            first = next_of(name, stated.fields.get(name, {}), piece)
            if first is not None and piece.fields[0] in self.next:
                self.next[piece.fields[0]] = first

    def asking(self, asked: Asked) -> "PinnedRows":
        if asked.together or asked.free:
            raise UnseenError(
                "a rules file states which cells go together: delete a group there, or learn again"
            )
        other = copy(self)
        other.book = amended(self.book, asked)
        if self._stated.together:  # a formula may lift a tie
            stated = replace(
                self._stated,
                conditions=[*self._stated.conditions, *asked.rules],
                where=[*self._stated.where, *asked.where],
            )
            other.book = Edited(self._saved, self.pieces, self._learnt, stated).book
        return other

    @property
    def closure(self) -> Rulebook:
        """The file knows neither the real values of a masked column nor those to be invented.

        Nor has the key of a new group an end, unless an edit gives it one.
        """
        book, stated, columns = self.book.copy(), self._stated, self.schema.columns
        names = {text.partition("=")[0] for text in stated.mask}
        masked = {column.index for column in columns if column.name in names}
        for at in masked:
            book.waived.update(columns[at].faults)
        book.waived.update(
            str(made)
            for column, made in self.schema.copies
            if masked & {column.index, *(part.source.fields[0].column for part in made.parts)}
        )
        keys = {column.index for column in columns if column.name == stated.group}
        book.active = [
            rule
            for rule in book.active
            if (rule.family is Family.WRITTEN or masked.isdisjoint(rule.columns))
            and (rule.stated or not rule.soft or keys.isdisjoint(rule.columns))
        ]
        return book

    @property
    def statements(self) -> list[Statement]:
        return [*self.edited.statements, *(Statement(str(key), key.names, 0) for key in self.keys)]

    def descriptions(self) -> list[Statement]:
        return [
            description_of(self.book, column, self.book.domains) for column in self.schema.columns
        ]

    def check_counters(self) -> None:
        """Before rows are made. `guard` has no use for `next`, and so takes any."""
        for name, piece in self.pieces.items():
            if (counter := piece.fields[0]) not in self.next:
                continue
            entry = self._learnt.fields.get(name, {})
            real, following = limits_of(name, entry, piece), next_of(name, entry, piece)
            first, lowest = self.next[counter], self.edited.limits.get(counter, real).low
            if following is None or first >= max(following, lowest):
                continue
            if first < lowest or first >= real.low:
                fault = "is below from" if first < lowest else "would give keys of real rows"
                least = json.dumps(written(piece, max(following, lowest)))
                raise Mistake(f"in {quoted(name)}, next {fault}; give next = {least}", name, "next")
            self.may_meet_examples = True

    def _key(self, names: list[str], saved: Saved) -> Key:
        try:
            places = chosen(self.table.names, names, "the table")
        except UnseenError as error:
            raise Mistake(str(error), "keys") from None
        columns = tuple(saved.book.schema.columns[at] for at in places)
        return next((key for key in saved.keys if {*key.columns} == {*columns}), Key(columns))
