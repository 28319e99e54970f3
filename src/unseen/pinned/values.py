"""The rules of single values, from their starts and what is stated."""

from collections.abc import Sequence

from unseen.budget import DEFAULT_BUDGET
from unseen.classes.rule_closure import RuleClosure
from unseen.issuing import conditions
from unseen.languages.protocols import Language
from unseen.pinned.editing import EditedModel
from unseen.pinned.fingerprints import Fingerprints
from unseen.pinned.stated import Stated, named_pieces, words_of
from unseen.records.pieces import Piece
from unseen.rules.rows import typed_cells
from unseen.rules.values import ValueRules

WHOLE = "the value"
"""The field that lists the values which are only words."""


class PinnedValues(ValueRules):
    def __init__(self, starts: Sequence[str], extend: bool, learnt: Stated, stated: Stated) -> None:
        super().__init__(starts, 0, extend, learnt.exponents)
        self.unedited, self.conditions = dict(self.models), stated.conditions
        self.unsplit = set(words_of(stated.fields.get(WHOLE, {})))
        self.pieces: dict[str, Piece] = {}
        self.edited: list[EditedModel] = []
        for number, (key, model) in enumerate(self.unedited.items(), 1):
            pieces = dict(named_pieces(model, f" in layout {number}" * (number > 1)))
            self.pieces |= pieces
            self.edited.append(EditedModel(model, pieces, learnt, stated))
            self.models[key] = self.edited[-1]
        self.understood = {text for model in self.edited for text in model.understood}

    def every_breach(self, texts: Sequence[str], strict: bool) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        strange = {at for at, text in enumerate(texts) if text not in self.unsplit}
        for model, places in self.sorted(texts):
            assert isinstance(model, EditedModel)
            for rule, own in model.every_breach([[texts[at] for at in places]], strict).items():
                found.setdefault(rule, []).extend(places[at] for at in own if places[at] in strange)
            strange -= {*places}
        known = (
            "has a layout that the examples have" if self.models else "is one of the words listed"
        )
        return found | {f"{WHOLE} {known}": sorted(strange)}

    def failing(self, texts: Sequence[str]) -> dict[str, list[int]]:
        """By condition, the places of the values that break it. A condition calls one `value`."""
        values: list[object] = list(texts)
        for model, places in self.sorted(texts) if self.conditions else ():
            own = [texts[place] for place in places]
            typed = typed_cells(model.schema.columns[0], own, model.schema.read([own])[0])
            for place, value in zip(places, typed, strict=True):
                values[place] = value
        return dict(conditions.breaches(self.conditions, ["value"], [values]))


class NewValues(RuleClosure):
    """The closure, less the examples and what breaks a condition."""

    learnt: PinnedValues

    def __init__(
        self, learnt: PinnedValues, real: Fingerprints, within: Sequence[Language[str]] = ()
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
        texts, outside = super()._inside(texts), self._real.among(texts)
        if self.learnt.conditions and texts:
            outside.update(
                texts[at] for places in self.learnt.failing(texts).values() for at in places
            )
        return [text for text in texts if text not in outside]
