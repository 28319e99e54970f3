"""The rules of single values: a model for each layout."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from unseen.errors import TooLarge
from unseen.records.column import MAX_SPLIT_LENGTH, Column
from unseen.records.fields import QUANTITIES, Array, Field
from unseen.records.layout import NEAR_MISS, layout_for
from unseen.records.moments import YEAR, Moment
from unseen.records.pieces import Domain, Texts, one_of
from unseen.records.schema import Schema
from unseen.records.splitting import splitter_for
from unseen.rules import notable
from unseen.rules.base import Rule
from unseen.rules.calendar import ClockFace
from unseen.rules.model import Model
from unseen.rules.notable import Statement
from unseen.rules.words import Alphabet

MAX_LAYOUTS = 1000
_COUNTER_DENSITY = 0.5


class ValueRules:
    def __init__(
        self, examples: Sequence[str], tolerance: int, extend: bool, exponents: bool = True
    ) -> None:
        if (longest := max(map(len, examples), default=0)) > MAX_SPLIT_LENGTH:
            raise TooLarge(
                f"an example has {longest:,} characters, and the limit for rules is "
                f"{MAX_SPLIT_LENGTH:,}"
            )
        self.examples, self._splitter = examples, splitter_for(examples, exponents)
        groups = self._splitter.groups(examples) if self._splitter else {}
        if sum(len(places) > 1 for places, _ in groups.values()) > MAX_LAYOUTS:
            raise TooLarge(
                f"the examples have {len(groups):,} layouts, and the limit for rules is "
                f"{MAX_LAYOUTS:,}"
            )
        self.models: dict[str, Model] = {}
        self._places: dict[str, list[int]] = {}
        self.unsplit = set() if self._splitter or tolerance else set(examples)
        """Examples that stand only for themselves: free text, or the only one of a layout."""
        self.free_text = self._splitter is None
        for key, (places, masks) in sorted(groups.items(), key=lambda group: -len(group[1][0])):
            texts = [examples[place] for place in places]
            layout = (
                layout_for(texts, masks, tolerance, in_table=False)
                if len(texts) > max(tolerance, 1)
                else None
            )
            if layout and not layout.is_sentence:
                column = Column(None, 0, self._splitter, {key: layout}, [])
                model = Model(Schema([column], [texts], tolerance), [texts], tolerance)
                self.models[key] = model.learn(_counters(model) if extend else ())
                self._places[key] = places
            else:
                self.free_text |= bool(layout)
                self.unsplit.update(() if tolerance else texts)
        self._odd = [
            place for places, _ in groups.values() if len(places) <= NEAR_MISS for place in places
        ]

    def allows(self, texts: Texts, soft: bool = True) -> Array:
        allowed = np.fromiter(map(self.unsplit.__contains__, texts), bool, len(texts))
        for model, places in self.sorted(texts):
            allowed[places] |= model.allows([[texts[place] for place in places]], soft)
        return allowed

    def broken(self, texts: Texts) -> dict[str, list[str]]:
        """The texts by the first rule that they break, among those of a known layout."""
        found: dict[str, list[str]] = {}
        for model, places in self.sorted(texts):
            own = [texts[place] for place in places]
            # A check's published name says more than the weighted sum that it implies.
            breaches = model.breaches(
                *model.schema.read([own]), notable.checks(model) + model.rules
            )
            found |= {rule: list(compress(own, rows)) for rule, rows in breaches}
        return found

    def resemble(self, texts: Texts) -> bool:
        """Whether all keep the words, calendars and checks, and have dates near the examples'."""
        for model, places in self.sorted(texts):
            records, _ = model.schema.read([[texts[place] for place in places]])
            for piece in model.schema.columns[0].pieces:
                if isinstance(piece, Moment):
                    low, high = model.facts.span(piece.field)
                    reach = 2 * (high - low) + YEAR[piece.field.kind]
                    if (abs(records[piece.field] - (low + high) / 2) > reach).any():
                        return False
        return bool(self.allows(texts, soft=False).all())

    def pattern(self) -> str:
        """For at least the closure."""
        layouts = [
            one.pattern(model.facts.domains)
            for model in self.filled
            for one in model.schema.columns[0].layouts.values()
        ]
        return "|".join(
            layouts + [one_of(sorted(self.unsplit))] * bool(self.unsplit or not layouts)
        )

    @property
    def is_exact(self) -> bool:
        """Whether the pattern holds no more than the closure."""
        return all(
            all(piece.is_exact(model.facts.domains) for piece in model.schema.columns[0].pieces)
            and all(map(_is_in_pattern, model.rules))
            for model in self.filled
        )

    @property
    def rough_size(self) -> float:
        """At least that of the closure, from each field's own values."""

        def size(one: Domain) -> float:
            if one.values is not None:
                return len(one.values)
            return (one.high - one.low) / one.step + 1 if one.step else math.inf

        domains = (
            [d for one, d in m.facts.domains.items() if not one.is_view] for m in self.filled
        )
        return len(self.unsplit) + sum(math.prod(map(float, map(size, own))) for own in domains)

    def descriptions(self) -> list[Statement]:
        return [
            Statement(
                model.schema.columns[0].describe(model.facts.domains), [], model.facts.records.count
            )
            for model in self.filled
        ]

    def checks(self) -> list[str]:
        """The check digits of the commonest layout."""
        return [str(rule) for model in self.filled[:1] for rule in notable.checks(model)]

    def relations(self) -> list[Statement]:
        return [statement for model in self.filled[:3] for statement in notable.relations(model)]

    def ambiguities(self) -> list[str]:
        moments = (
            one
            for model in self.filled
            for one in model.schema.columns[0].pieces
            if isinstance(one, Moment)
        )
        return [moment.ambiguity for moment in moments if moment.ambiguity]

    def near_misses(self) -> dict[str, list[str]]:
        found = {
            text: [self.examples[self._places[key][row]] for row in rows]
            for key, model in self.models.items()
            for text, rows in notable.near_misses(model).items()
        }
        if (
            0 < len(self._odd) <= NEAR_MISS
            and len(self.examples) >= 10 * len(self._odd)
            and len(self.models) <= 3
        ):
            found["the usual layout"] = [self.examples[place] for place in self._odd]
        return found

    @property
    def filled(self) -> list[Model]:
        """Under tolerance, so few examples may agree that nothing is left of a layout."""
        return [
            model
            for model in self.models.values()
            if all(one.low <= one.high and one.values != [] for one in model.facts.domains.values())
        ]

    def sorted(self, texts: Texts) -> Iterator[tuple[Model, list[int]]]:
        groups = self._splitter.groups(texts) if self._splitter else {}
        return (
            (self.models[key], places) for key, (places, _) in groups.items() if key in self.models
        )


def _is_in_pattern(rule: Rule) -> bool:
    return isinstance(rule, Alphabet) or (
        len(rule.fields) == 1 and not rule.fields[0].is_view and not isinstance(rule, ClockFace)
    )


def _counters(model: Model) -> list[Field]:
    """The field that is most like a counter, or failing that has most distinct values."""
    facts = model.facts
    fields = [one for one in model.schema.fields if one.kind in QUANTITIES and not one.is_view]

    def likeness(one: Field) -> tuple[int, bool]:
        return facts.distinct(one), model.density(one) >= _COUNTER_DENSITY

    return [max(reversed(fields), key=likeness)] if fields else []
