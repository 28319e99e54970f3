"""The rules of single values: a rulebook for each layout."""

import dataclasses
import math
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.rules.cells import SINGLE_VALUE
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import Rulebook
from unseen.model.rules.statements import Statement, description_of
from unseen.model.table import TableModel
from unseen.tables.encoders.fields import Field
from unseen.tables.encoders.pieces import Strings, one_of
from unseen.tables.encoders.splitting import Splitter
from unseen.tables.table import ByColumn, TextTable


@dataclass(frozen=True, eq=False)
class ColumnModel:
    examples: Sequence[str]
    """Or the seed values that stand for them."""
    splitter: Splitter | None
    layouts: Mapping[str, Rulebook]
    """By the splitter's key."""
    unsplit: Set[str]
    """Values that stand only for themselves: free text, or the only one of a layout."""
    next: Mapping[Field, float]
    """For a counter that counts on, its first new value."""
    refused: Mapping[str, Set[str]] = dataclasses.field(default_factory=dict)
    """By condition, the values that would be `unsplit` but for it."""
    deleted: Set[str] = frozenset()
    """Those that an edit has taken from `unsplit`."""

    @property
    def tables(self) -> list[TableModel]:
        """Each layout as a table of one column."""
        tables = []
        for book in self.filled:
            texts = book.examples[book.encoder.columns[0].text].tolist()
            counters = {own: self.next[own] for own in book.unbounded & self.next.keys()}
            table = TextTable.of([SINGLE_VALUE], ByColumn([texts]))
            tables.append(TableModel(table, book, next=counters))
        return tables

    def allows(self, texts: Strings, soft: bool = True) -> Array:
        allowed = np.fromiter(map(self.unsplit.__contains__, texts), bool, len(texts))
        for book, places in self.sorted(texts):
            allowed[places] |= book.allows([[texts[place] for place in places]], soft)
        return allowed

    def pattern(self) -> str:
        """For at least the closure."""
        layouts = [
            layout.pattern(book.domains)
            for book in self.filled
            for layout in book.encoder.columns[0].layouts.values()
        ]
        return "|".join(
            layouts + ([one_of(sorted(self.unsplit))] if self.unsplit or not layouts else [])
        )

    @property
    def is_exact(self) -> bool:
        """Whether the pattern holds no more than the closure."""
        return all(
            all(piece.is_exact(book.domains) for piece in book.encoder.columns[0].pieces)
            and all(map(_is_in_pattern, book.active))
            for book in self.filled
        )

    @property
    def rough_size(self) -> float:
        """At least that of the closure, from each field's own values."""
        domains = ([d for field, d in m.domains.items() if not field.is_view] for m in self.filled)
        return len(self.unsplit) + sum(math.prod(layout.size for layout in own) for own in domains)

    def descriptions(self) -> list[Statement]:
        return [description_of(layout, layout.encoder.columns[0]) for layout in self.filled]

    @property
    def filled(self) -> list[Rulebook]:
        """Under tolerance, so few examples may agree that nothing is left of a layout."""
        return [
            book
            for book in self.layouts.values()
            if all(
                domain.low <= domain.high and domain.values != []
                for domain in book.domains.values()
            )
        ]

    def sorted(self, texts: Strings) -> Iterator[tuple[Rulebook, list[int]]]:
        groups = self.splitter.groups(texts) if self.splitter else {}
        return (
            (self.layouts[key], places)
            for key, (places, _) in groups.items()
            if key in self.layouts
        )


def _is_in_pattern(rule: Rule) -> bool:
    plain = rule.family in (Family.RANGE, Family.SEEN) and len(rule.fields) == 1
    return rule.family is Family.ALPHABET or (plain and not rule.fields[0].is_view)
