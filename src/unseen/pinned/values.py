"""The rules of single values, from their file."""

from collections.abc import Sequence
from itertools import compress

from unseen.budget import DEFAULT_BUDGET
from unseen.classes.rule_closure import RuleClosure
from unseen.errors import UnseenError
from unseen.fingerprints import Fingerprints
from unseen.languages.protocols import Language
from unseen.pinned.editing import Edited, breaches
from unseen.pinned.saved import Saved
from unseen.pinned.stated import Mistake, Stated, named_pieces, next_of, words_of
from unseen.records.pieces import Piece
from unseen.rulebook import filters
from unseen.rulebook.cells import SINGLE_VALUE
from unseen.rulebook.statements import Statement
from unseen.rulebook.values import ValueBook

WHOLE = "the value"
"""The field that lists the values which are only words."""


class PinnedValues(ValueBook):
    def __init__(
        self,
        seed_rows: Sequence[str],
        layouts: Sequence[Saved],
        learnt: Stated,
        stated: Stated,
        real: Fingerprints,
    ) -> None:
        if stated.keys or stated.together:
            raise Mistake("keys and together are for rows", "keys" if stated.keys else "together")
        self.examples, self.splitter = seed_rows, None
        self.pieces: dict[str, Piece] = {}
        self._edited: dict[str, Edited] = {}
        for number, saved in enumerate(layouts, 1):
            [column] = saved.book.schema.columns
            [key], self.splitter = column.layouts, column.splitter
            self.pieces |= (pieces := dict(named_pieces(saved.book, number)))
            self._edited[key] = Edited(saved, pieces, learnt, stated)
        self.models = {key: edited.book for key, edited in self._edited.items()}
        self.next = {
            piece.fields[0]: first
            for name, piece in self.pieces.items()
            if (first := next_of(name, stated.fields.get(name, {}), piece)) is not None
        }
        self._words = list(words_of(stated.fields.get(WHOLE, {})))
        self._real, self._learnt_words = real, set(words_of(learnt.fields.get(WHOLE, {})))
        self._failing: dict[str, set[str]] = {}
        added = [text for text in stated.rules if text not in learnt.rules]
        for text in [*added, *stated.conditions, *stated.where]:
            self._apply_to_words(text)
        self.unsplit = set(self._words).difference(*self._failing.values())

    @property
    def statements(self) -> list[Statement]:
        own = (statement for edited in self._edited.values() for statement in edited.statements)
        return list({statement.text: statement for statement in own}.values())

    def breaches(self, texts: Sequence[str], strict: bool) -> dict[str, list[int]]:
        """By rule, the places of all the values that break it."""
        found = {
            rule: [at for at, text in enumerate(texts) if text in words]
            for rule, words in self._failing.items()
        }
        listed = set(self._words)
        strange = {at for at, text in enumerate(texts) if text not in listed}
        if self.splitter:
            for key, (places, _) in self.splitter.groups(texts).items():
                if edited := self._edited.get(key):
                    for rule, own in breaches(
                        edited.book, [[texts[at] for at in places]], strict
                    ).items():
                        found.setdefault(rule, []).extend(strange & {places[at] for at in own})
                    strange -= {*places}
        # An example with a layout of its own was left out of the file, but is known by its hash.
        left_out = self._real.among([texts[at] for at in strange]) - self._learnt_words
        strange = {at for at in strange if texts[at] not in left_out}
        known = (
            "has a layout that the examples have" if self.models else "is one of the words listed"
        )
        return found | {f"{WHOLE} {known}": sorted(strange)}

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


class NewValues(RuleClosure):
    """The closure, less the examples."""

    def __init__(
        self, learnt: ValueBook, real: Fingerprints, within: Sequence[Language[str]] = ()
    ) -> None:
        super().__init__(learnt, None, DEFAULT_BUDGET, within)
        self._real = real

    @property
    def exact(self) -> bool:  # type: ignore[override]
        return False

    def __and__(self, other: Language[str]) -> "NewValues":
        return NewValues(self.learnt, self._real, [*self._within, other])

    __rand__ = __and__

    def _inside(self, texts: list[str]) -> list[str]:
        texts, real = super()._inside(texts), self._real.among(texts)
        return [text for text in texts if text not in real]
