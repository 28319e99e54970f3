"""The rules that single values show: a model for each layout."""

from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np

from unseen.errors import TooLarge
from unseen.expressions.arrays import ignoring_overflow
from unseen.learning import notable
from unseen.learning.keys import DENSE, FEWEST_UNIQUE, counter_among
from unseen.learning.model import Model
from unseen.learning.replay import count_before_output, count_of_evidence
from unseen.records.column import MAX_SPLIT_LENGTH, Column
from unseen.records.fields import QUANTITIES, Field, Kind
from unseen.records.layout import NEAR_MISS, layout_for
from unseen.records.moments import YEAR, Moment
from unseen.records.pieces import Texts
from unseen.records.schema import Schema
from unseen.records.splitting import splitter_for
from unseen.rulebook.statements import Statement
from unseen.rulebook.values import ValueBook

MAX_LAYOUTS = 1000
_COUNTER_DENSITY = 0.5  # the share of its range that a counter fills


class ValueRules(ValueBook):
    models: dict[str, Model]

    @ignoring_overflow
    def __init__(
        self,
        examples: Sequence[str],
        tolerance: int,
        extend: bool,
        exponents: bool = True,
        with_formulas: bool = True,
    ) -> None:
        if (longest := max(map(len, examples), default=0)) > MAX_SPLIT_LENGTH:
            raise TooLarge(
                f"an example has {longest:,} characters, and the limit for rules is "
                f"{MAX_SPLIT_LENGTH:,}"
            )
        self.examples, self.splitter = examples, splitter_for(examples, exponents)
        groups = self.splitter.groups(examples) if self.splitter else {}
        if sum(len(places) > 1 for places, _ in groups.values()) > MAX_LAYOUTS:
            raise TooLarge(
                f"the examples have {len(groups):,} layouts, and the limit for rules is "
                f"{MAX_LAYOUTS:,}"
            )
        self.models = {}
        self._places: dict[str, list[int]] = {}
        self.unsplit = set() if self.splitter or tolerance else set(examples)
        self.free_text = self.splitter is None
        for key, (places, masks) in sorted(groups.items(), key=lambda group: -len(group[1][0])):
            texts = [examples[place] for place in places]
            layout = (
                layout_for(texts, masks, tolerance, in_table=False)
                if len(texts) > max(tolerance, 1)
                else None
            )
            if layout and not layout.is_sentence:
                column = Column(None, 0, self.splitter, {key: layout}, [])
                model = Model.of(Schema([column], [texts], tolerance), [texts], tolerance)
                self.models[key] = model.learn(
                    _counters(model) if extend else (), None, with_formulas
                )
                evidence = count_of_evidence(model, model.unbounded)
                model.real_count = count_before_output(model, evidence)
                self._places[key] = places
            else:
                self.free_text |= bool(layout)
                self.unsplit.update(() if tolerance else texts)
        self.counter = _counter(self.models)
        """The field that numbers the examples, if they have one layout and such a field."""
        self.next = {
            field: model.span(field)[1] + (model.domains[field].step or 1)
            for model in self.models.values()
            for field in model.unbounded & {self.counter}
        }
        self._odd = [
            place for places, _ in groups.values() if len(places) <= NEAR_MISS for place in places
        ]

    def broken(self, texts: Texts) -> dict[str, list[str]]:
        """The texts by the first rule that they break, among those of a known layout."""
        found: dict[str, list[str]] = {}
        for model, places in self.sorted(texts):
            own = [texts[place] for place in places]
            # A check's published name says more than the weighted sum that it implies.
            breaches = model.breaches(
                *model.schema.read([own]), notable.checks(model) + model.active
            )
            found |= {rule: list(compress(own, rows)) for rule, rows in breaches}
        return found

    def resemble(self, texts: Texts) -> bool:
        """Whether all keep the words, calendars and checks, and have dates near the examples'."""
        for model, places in self.sorted(texts):
            records, _ = model.schema.read([[texts[place] for place in places]])
            for piece in model.schema.columns[0].pieces:
                if isinstance(piece, Moment):
                    low, high = model.span(piece.field)
                    reach = 2 * (high - low) + YEAR[piece.field.kind]
                    if (abs(records[piece.field] - (low + high) / 2) > reach).any():
                        return False
        return bool(self.allows(texts, soft=False).all())

    def checks(self) -> list[str]:
        """The check digits of the commonest layout."""
        return [str(rule) for model in self.filled[:1] for rule in notable.checks(model)]

    def relations(self) -> list[Statement]:
        commonest = [model for model in self.models.values() if model in self.filled[:3]]
        return [statement for model in commonest for statement in notable.relations(model)]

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


def _counter(models: Mapping[str, Model]) -> Field | None:
    if len(models) != 1:
        return None
    [model] = models.values()
    field = counter_among(model, _quantities(model))
    if not field or model.records.count < FEWEST_UNIQUE:
        return None
    # Output that is fed back fills the gaps of any range, but it comes in no order.
    steps = np.diff(model.records[field])
    is_full = field.kind is Kind.NUMBER and model.density(field) >= DENSE
    return field if is_full or (steps > 0).all() or (steps < 0).all() else None


def _quantities(model: Model) -> list[Field]:
    return [field for field in model.schema.columns[0].bases if field.kind in QUANTITIES]


def _counters(model: Model) -> list[Field]:
    """The field that is most like a counter, or failing that has most distinct values."""
    fields = _quantities(model)

    def likeness(field: Field) -> tuple[int, bool]:
        return model.distinct(field), model.density(field) >= _COUNTER_DENSITY

    return [max(reversed(fields), key=likeness)] if fields else []
