"""The rules of single values: a rulebook for each layout."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from unseen.expressions.arrays import Array
from unseen.records.fields import Field
from unseen.records.pieces import Texts, one_of
from unseen.records.splitting import Splitter
from unseen.rulebook.rule import Family, Rule
from unseen.rulebook.rulebook import Rulebook
from unseen.rulebook.statements import Statement, description_of


class ValueBook:
    examples: Sequence[str]
    splitter: Splitter | None
    models: Mapping[str, Rulebook]
    """By the splitter's key."""
    unsplit: set[str]
    """Values that stand only for themselves: free text, or the only one of a layout."""
    next: Mapping[Field, float]
    """For a counter that counts on, its first new value."""

    def allows(self, texts: Texts, soft: bool = True) -> Array:
        allowed = np.fromiter(map(self.unsplit.__contains__, texts), bool, len(texts))
        for model, places in self.sorted(texts):
            allowed[places] |= model.allows([[texts[place] for place in places]], soft)
        return allowed

    def pattern(self) -> str:
        """For at least the closure."""
        layouts = [
            layout.pattern(model.domains)
            for model in self.filled
            for layout in model.schema.columns[0].layouts.values()
        ]
        return "|".join(
            layouts + ([one_of(sorted(self.unsplit))] if self.unsplit or not layouts else [])
        )

    @property
    def is_exact(self) -> bool:
        """Whether the pattern holds no more than the closure."""
        return all(
            all(piece.is_exact(model.domains) for piece in model.schema.columns[0].pieces)
            and all(map(_is_in_pattern, model.active))
            for model in self.filled
        )

    @property
    def rough_size(self) -> float:
        """At least that of the closure, from each field's own values."""
        domains = ([d for field, d in m.domains.items() if not field.is_view] for m in self.filled)
        return len(self.unsplit) + sum(math.prod(one.size for one in own) for own in domains)

    def descriptions(self) -> list[Statement]:
        return [description_of(one, one.schema.columns[0], one.domains) for one in self.filled]

    @property
    def filled(self) -> list[Rulebook]:
        """Under tolerance, so few examples may agree that nothing is left of a layout."""
        return [
            model
            for model in self.models.values()
            if all(one.low <= one.high and one.values != [] for one in model.domains.values())
        ]

    def sorted(self, texts: Texts) -> Iterator[tuple[Rulebook, list[int]]]:
        groups = self.splitter.groups(texts) if self.splitter else {}
        return (
            (self.models[key], places) for key, (places, _) in groups.items() if key in self.models
        )


def _is_in_pattern(rule: Rule) -> bool:
    plain = rule.family in (Family.RANGE, Family.SEEN) and len(rule.fields) == 1
    return rule.family is Family.ALPHABET or (plain and not rule.fields[0].is_view)
