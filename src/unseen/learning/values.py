"""The rules that single values show: a rulebook for each layout."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from unseen.errors import TooLarge
from unseen.expressions.arrays import ignoring_overflow
from unseen.learning import notable
from unseen.learning.keys import DENSE, FEWEST_UNIQUE, counter_among
from unseen.learning.learner import Learner
from unseen.learning.near_misses import near_misses
from unseen.model.column import ColumnModel
from unseen.model.rules.statements import Statement
from unseen.tables.encoders.column import MAX_SPLIT_LENGTH, Column
from unseen.tables.encoders.encoder import Encoder
from unseen.tables.encoders.fields import QUANTITIES, Field, Kind
from unseen.tables.encoders.layout import NEAR_MISS, layout_for
from unseen.tables.encoders.moments import YEAR, Moment
from unseen.tables.encoders.pieces import Strings
from unseen.tables.encoders.splitting import splitter_for

MAX_LAYOUTS = 1000
_CHECKED = 400  # texts, which are enough to show a check digit
_COUNTER_DENSITY = 0.5  # the share of its range that a counter fills


class ColumnLearner:
    @ignoring_overflow
    def __init__(
        self,
        examples: Sequence[str],
        tolerance: int,
        extend: bool,
        exponents: bool = True,
        with_formulas: bool = True,
        private: bool = False,
    ) -> None:
        if (longest := max(map(len, examples), default=0)) > MAX_SPLIT_LENGTH:
            raise TooLarge(
                f"an example has {longest:,} characters, and the limit for rules is "
                f"{MAX_SPLIT_LENGTH:,}"
            )
        self.examples, splitter = examples, splitter_for(examples, exponents)
        groups = splitter.groups(examples) if splitter else {}
        if sum(len(places) > 1 for places, _ in groups.values()) > MAX_LAYOUTS:
            raise TooLarge(
                f"the examples have {len(groups):,} layouts, and the limit for rules is "
                f"{MAX_LAYOUTS:,}"
            )
        self.layouts: dict[str, Learner] = {}
        self._places: dict[str, list[int]] = {}
        unsplit = set() if splitter or tolerance else set(examples)
        self.free_text = splitter is None
        for key, (places, masks) in sorted(groups.items(), key=lambda group: -len(group[1][0])):
            texts = [examples[place] for place in places]
            layout = (
                layout_for(texts, masks, tolerance, in_table=False)
                if len(texts) > max(tolerance, 1)
                else None
            )
            if layout and not layout.is_sentence:
                column = Column(None, 0, splitter, {key: layout}, [])
                book = Learner.of(Encoder([column], [texts], tolerance), [texts], tolerance)
                self.layouts[key] = book.learn(_counters(book) if extend else (), with_formulas)
                self._places[key] = places
            else:
                self.free_text |= bool(layout)
                unsplit.update(() if tolerance else texts)
        self.counter = _counter(self.layouts)
        """The field that numbers the examples, if they have one layout and such a field."""
        following = {
            field: book.span(field)[1] + (book.domains[field].step or 1)
            for book in self.layouts.values()
            for field in book.unbounded & {self.counter}
        }
        self.model = ColumnModel(examples, splitter, self.layouts, unsplit, following)
        self.stated = self.model
        """The model as people and files get to see it."""
        stated = {key: book.stated(private) for key, book in self.layouts.items()}
        if any(stated[key].domains != book.domains for key, book in self.layouts.items()):
            self.layouts, self.stated = stated, replace(self.model, layouts=stated)
        self._odd = [
            place for places, _ in groups.values() if len(places) <= NEAR_MISS for place in places
        ]

    def broken(self, texts: Strings) -> dict[str, list[str]]:
        """The texts by the first rule that they break, among those of a known layout."""
        found: dict[str, list[str]] = {}
        for book, places in self.model.sorted(texts):
            own = [texts[place] for place in places]
            # A check's published name says more than the weighted sum that it implies.
            breaches = book.breaches(*book.encoder.read([own]), notable.checks(book) + book.active)
            found |= {rule: list(compress(own, rows)) for rule, rows in breaches}
        return found

    def resemble(self, texts: Strings) -> bool:
        """Whether all keep the words, calendars and checks, and have dates near the examples'."""
        for book, places in self.model.sorted(texts):
            records, _ = book.encoder.read([[texts[place] for place in places]])
            for piece in book.encoder.columns[0].pieces:
                if isinstance(piece, Moment):
                    low, high = book.span(piece.field)
                    reach = 2 * (high - low) + YEAR[piece.field.kind]
                    if (abs(records[piece.field] - (low + high) / 2) > reach).any():
                        return False
        return bool(self.model.allows(texts, soft=False).all())

    def checks(self) -> list[str]:
        """The check digits of the commonest layout."""
        return [str(rule) for book in self.model.filled[:1] for rule in notable.checks(book)]

    def relations(self) -> list[Statement]:
        commonest = [book for book in self.layouts.values() if book in self.stated.filled[:3]]
        return [statement for book in commonest for statement in notable.relations(book)]

    def ambiguities(self) -> list[str]:
        moments = (
            piece
            for book in self.model.filled
            for piece in book.encoder.columns[0].pieces
            if isinstance(piece, Moment)
        )
        return [moment.ambiguity for moment in moments if moment.ambiguity]

    def near_misses(self) -> dict[str, list[str]]:
        found = {
            text: [self.examples[self._places[key][row]] for row in rows]
            for key, book in self.layouts.items()
            for text, rows in near_misses(book).items()
        }
        if (
            0 < len(self._odd) <= NEAR_MISS
            and len(self.examples) >= 10 * len(self._odd)
            and len(self.layouts) <= 3
        ):
            found["the usual layout"] = [self.examples[place] for place in self._odd]
        return found


def checks_of(texts: Sequence[str]) -> list[str]:
    """The names of the check digits that all these have, inner ones first."""
    try:
        layouts = ColumnLearner(
            texts[:: 1 + len(texts) // _CHECKED], 0, False, with_formulas=False
        ).layouts
    except TooLarge:
        return []
    rules = (rule for book in layouts.values() if len(layouts) == 1 for rule in book.active)
    return [rule.check[1] for rule in rules if rule.check]


def _counter(models: Mapping[str, Learner]) -> Field | None:
    if len(models) != 1:
        return None
    [book] = models.values()
    field = counter_among(book, _quantities(book))
    if not field or book.records.count < FEWEST_UNIQUE:
        return None
    # Output that is fed back fills the gaps of any range, but it comes in no order.
    steps = np.diff(book.records[field])
    is_full = field.kind is Kind.NUMBER and book.density(field) >= DENSE
    return field if is_full or (steps > 0).all() or (steps < 0).all() else None


def _quantities(book: Learner) -> list[Field]:
    return [field for field in book.encoder.columns[0].bases if field.kind in QUANTITIES]


def _counters(book: Learner) -> list[Field]:
    """The field that is most like a counter, or failing that has most distinct values."""
    fields = _quantities(book)

    def likeness(field: Field) -> tuple[int, bool]:
        return book.distinct(field), book.density(field) >= _COUNTER_DENSITY

    return [max(reversed(fields), key=likeness)] if fields else []
