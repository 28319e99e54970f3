"""Giving whole rows the watermark, or keys of their part, by drawing a few of their cells again.

That costs far less than drawing many rows for each. Those that find no such cells are dropped.
"""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.rules.keys import Key
from unseen.model.rules.rulebook import Rulebook
from unseen.parts import Part
from unseen.synthesis.sampling.draws import Character, FieldDraw
from unseen.synthesis.sampling.sampler import Sampler
from unseen.synthesis.sampling.widths import Widths
from unseen.tables.encoders.fields import Records
from unseen.tables.watermark import ONE_IN, are_marked, fingerprints

_PROBED, _NEARLY_ALL = 1024, 0.97
_MOST_DRAWS, _CHARACTERS = 3, 3
_FEWEST_VALUES = 20  # of a field that is drawn again; choosing among fewer would shift their shares
_PATIENCE = 6  # times the tries that a row needs on average; they all fail for one in 500
_AT_ONCE = 8192  # records, to which the few that are left are multiplied


class Redrawing:
    def __init__(self, sampler: Sampler, draws: list[FieldDraw]) -> None:
        self._whole = sampler
        self._sampler, self._columns = sampler.redrawing(draws)

    @classmethod
    def of_key(cls, key: Key, sampler: Sampler) -> "Redrawing | None":
        bases = sampler.holding_back(base for column in key.columns for base in column.bases)
        draws = [own for own in sampler.free_draws if not bases.isdisjoint(own.bases)]
        characters: list[FieldDraw] = [own for own in draws if isinstance(own, Character)]
        return cls(sampler, characters[: 2 * _CHARACTERS] or draws) if draws else None

    @classmethod
    def for_marks(
        cls, book: Rulebook, sampler: Sampler, widths: Widths, settled: Collection[Key]
    ) -> "Redrawing | None":
        """With the fewest draws that mark next to all rows, if any do and leave those keys."""
        keyed = sampler.holding_back(
            base for key in settled for own in key.columns for base in own.bases
        )
        free = [own for own in sampler.free_draws if keyed.isdisjoint(own.bases)]
        characters: list[FieldDraw] = [own for own in free if isinstance(own, Character)]
        variety = {own: max(map(book.distinct, own.bases)) for own in free if own not in characters}
        fine = sorted(
            (own for own in variety if variety[own] >= _FEWEST_VALUES),
            key=lambda own: -variety[own],
        )
        choices = [fine[: count + 1] for count in range(min(len(fine), _MOST_DRAWS))]
        rng = np.random.Generator(np.random.PCG64(0))
        records = sampler.draw(_PROBED, rng, widths)
        for found in (cls(sampler, own) for own in [characters[:_CHARACTERS], *choices] if own):
            if found.marked(records, rng, widths).count >= _NEARLY_ALL * _PROBED:
                return found
        return None

    def marked(self, records: Records, rng: np.random.Generator, widths: Widths) -> Records:
        others = {base.column for base in records} - {*self._columns}
        rest = fingerprints(
            self._whole.texts(records, widths.keep_likely, others) or [[""] * records.count]
        )

        def suits(places: Array, cells: Mapping[int, Sequence[str]]) -> Array:
            return are_marked(rest[places] + fingerprints(cells.values()))

        return self._until(suits, self._columns, ONE_IN, records, rng, widths)

    def within(
        self, part: Part, key: Key, records: Records, rng: np.random.Generator, widths: Widths
    ) -> Records:
        def suits(_: Array, cells: Mapping[int, Sequence[str]]) -> Array:
            return np.fromiter(map(part.has, key.cells(cells)), bool)

        columns = sorted(column.index for column in key.columns)
        return self._until(suits, columns, part.total, records, rng, widths)

    def _until(
        self,
        suits: Callable[[Array, Mapping[int, Sequence[str]]], Array],
        columns: Sequence[int],
        one_in: int,
        records: Records,
        rng: np.random.Generator,
        widths: Widths,
    ) -> Records:
        """Those of the records that come to suit, as one in so many draws of these columns does."""

        def judged(places: Array, some: Records) -> Array:
            texts = self._whole.texts(some, widths.keep_likely, columns)
            return suits(places, dict(zip(columns, texts, strict=True)))

        found = records.rows(everywhere := np.arange(records.count))
        is_done, tried = judged(everywhere, records), 0
        while tried < _PATIENCE * one_in and len(left := np.flatnonzero(~is_done)):
            tries = min(max(_AT_ONCE // len(left), 1), 2 * one_in)
            places, tried = np.tile(left, tries), tried + tries
            drawn = self._sampler.varied(records.rows(places), rng, widths)
            good = _firsts(places, judged(places, drawn))
            for base in (base for base in found if base.column in self._columns):
                found[base][places[good]] = drawn[base][good]
            is_done[places[good]] = True
        return found.rows(np.flatnonzero(is_done))


def _firsts(places: Array, are_good: Array) -> Array:
    good = np.flatnonzero(are_good)
    return good[np.unique(places[good], return_index=True)[1]]
