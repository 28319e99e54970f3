"""The rules of single values, from their file and with its edits."""

from collections.abc import Sequence
from itertools import compress

from unseen.errors import UnseenError
from unseen.expressions import filters
from unseen.model.column import ColumnModel
from unseen.model.files.editing import Edited
from unseen.model.files.rulebooks import Saved
from unseen.model.files.stated import Mistake, Stated, named_pieces, next_of, words_of
from unseen.model.rules.cells import SINGLE_VALUE
from unseen.model.rules.statements import Statement
from unseen.model.validating import WHOLE
from unseen.tables.encoders.pieces import Piece


class EditedColumn:
    """`learnt` is the top of the file as it was written, and `stated` as it is now."""

    def __init__(
        self, seed_rows: Sequence[str], layouts: Sequence[Saved], learnt: Stated, stated: Stated
    ) -> None:
        if stated.keys or stated.together:
            raise Mistake("keys and together are for rows", "keys" if stated.keys else "together")
        splitter = None
        self.pieces: dict[str, Piece] = {}
        self._edited: dict[str, Edited] = {}
        for number, saved in enumerate(layouts, 1):
            [column] = saved.book.encoder.columns
            [key], splitter = column.layouts, column.splitter
            self.pieces |= (pieces := dict(named_pieces(saved.book, number)))
            self._edited[key] = Edited(saved, pieces, learnt, stated)
        books = {key: edited.book for key, edited in self._edited.items()}
        following = {
            piece.fields[0]: first
            for name, piece in self.pieces.items()
            if (first := next_of(name, stated.fields.get(name, {}), piece)) is not None
        }
        self._words = list(words_of(stated.fields.get(WHOLE, {})))
        self._failing: dict[str, set[str]] = {}
        added = [text for text in stated.rules if text not in learnt.rules]
        for text in [*added, *stated.conditions, *stated.where]:
            self._apply_to_words(text)
        self.model = ColumnModel(
            seed_rows,
            splitter,
            books,
            set(self._words).difference(*self._failing.values()),
            following,
            refused=self._failing,
            deleted=set(words_of(learnt.fields.get(WHOLE, {}))).difference(self._words),
        )

    @property
    def statements(self) -> list[Statement]:
        own = (statement for edited in self._edited.values() for statement in edited.statements)
        return list({statement.text: statement for statement in own}.values())

    def descriptions(self) -> list[Statement]:
        return self.model.descriptions()

    def _apply_to_words(self, text: str) -> None:
        """A rule may name a piece that only some layouts have. It must make sense for one."""
        errors = [edited.errors.get(text) for edited in self._edited.values()]
        if errors and all(errors):
            raise next(filter(None, errors))
        try:
            [(_, holds)] = filters.verdicts([text], {SINGLE_VALUE: self._words or [""]})
            self._failing[text] = set(compress(self._words, ~holds))
        except UnseenError as error:
            if not errors:
                raise Mistake(str(error), text) from None
