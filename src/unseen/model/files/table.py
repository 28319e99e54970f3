"""The rules of a table, from its file and with its edits."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from unseen.errors import UnseenError
from unseen.messages import listed_plainly, quoted
from unseen.model.files.editing import Edited
from unseen.model.files.rulebooks import Saved
from unseen.model.files.stated import Mistake, Stated, limits_of, named_pieces, next_of, written
from unseen.model.rules.amending import amended
from unseen.model.rules.keys import Key
from unseen.model.rules.rulebook import Rulebook
from unseen.model.rules.statements import Statement, description_of
from unseen.model.table import TableModel
from unseen.options import Options
from unseen.tables.table import TextTable, chosen


class EditedTable:
    """`learnt` is the top of the file as it was written, and `stated` as it is now."""

    def __init__(self, seed_rows: TextTable, saved: Saved, learnt: Stated, stated: Stated) -> None:
        self._seed_rows, self._saved, self._learnt, self._stated = seed_rows, saved, learnt, stated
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
        keys = [self._key(names) for names in stated.keys]
        counters = (key.counter for key in keys if key.counter)
        self._next = {field: saved.book.span(field)[1] + field.unit for field in counters}
        for name, piece in self.pieces.items():
            first = next_of(name, stated.fields.get(name, {}), piece)
            if first is not None and piece.fields[0] in self._next:
                self._next[piece.fields[0]] = first
        early = list(self._early_counters())
        self.unusable_counter = next(filter(None, early), None)
        """It stops only the making of rows. `guard` has no use for `next`, and so takes any."""
        self.model = TableModel(
            seed_rows,
            self.edited.book,
            keys,
            self._next,
            find_closure=partial(self._closure, self.edited.book),
            where=learnt.where,
            keys_are_stated=True,
            may_meet_examples=bool(early),
        )

    def with_conditions(self, options: Options) -> TableModel:
        if not options.conditions:
            return self.model
        book = amended(self.model.book, options)
        if self._stated.together:  # a formula may lift a tie
            stated = replace(
                self._stated,
                conditions=[*self._stated.conditions, *options.rules],
                where=[*self._stated.where, *options.where],
            )
            book = Edited(self._saved, self.pieces, self._learnt, stated).book
        return replace(self.model, book=book, find_closure=partial(self._closure, book))

    def _closure(self, edited: Rulebook) -> Rulebook:
        """The key of a new group has no end, unless an edit gives it one."""
        book, stated, columns = edited.copy(), self._stated, edited.encoder.columns
        keys = {column.index for column in columns if column.name == stated.group}
        book.active = [
            rule
            for rule in book.active
            if rule.stated or not rule.soft or keys.isdisjoint(rule.columns)
        ]
        return book

    @property
    def statements(self) -> list[Statement]:
        return [
            *self.edited.statements,
            *(Statement(str(key), key.names, 0) for key in self.model.keys),
        ]

    def descriptions(self) -> list[Statement]:
        book = self.model.book
        return [description_of(book, column) for column in book.encoder.columns]

    def _early_counters(self) -> Iterator[Mistake | None]:
        """For each that an edit has set back, the mistake in that, if it is one."""
        for name, piece in self.pieces.items():
            if (counter := piece.fields[0]) not in self._next:
                continue
            entry = self._learnt.fields.get(name, {})
            real, following = limits_of(name, entry, piece), next_of(name, entry, piece)
            first, lowest = self._next[counter], self.edited.limits.get(counter, real).low
            if following is None or first >= max(following, lowest):
                continue
            if first < lowest or first >= real.low:
                fault = "is below from" if first < lowest else "would give keys of real rows"
                least = json.dumps(written(piece, max(following, lowest)))
                yield Mistake(f"in {quoted(name)}, next {fault}; give next = {least}", name, "next")
            yield None

    def _key(self, names: list[str]) -> Key:
        saved = self._saved
        try:
            places = chosen(self._seed_rows.names, names, "the table")
        except UnseenError as error:
            raise Mistake(str(error), "keys") from None
        columns = tuple(saved.book.encoder.columns[at] for at in places)
        return next((key for key in saved.keys if {*key.columns} == {*columns}), Key(columns))
