"""Marking rows by drawing a few of their cells again, which costs far less than drawing eight rows.

Rows that find no marked cells are dropped, so this serves only where next to all do.
"""

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.rules.rulebook import Rulebook
from unseen.synthesis.sampling.draws import Character, FieldDraw
from unseen.synthesis.sampling.sampler import Sampler
from unseen.synthesis.sampling.widths import Widths
from unseen.tables.encoders.fields import Records
from unseen.tables.watermark import are_marked, fingerprints

_PROBED, _NEARLY_ALL = 1024, 0.97
_MOST_DRAWS, _CHARACTERS = 3, 3
_FEWEST_VALUES = 20  # of a field that is drawn again; choosing among fewer would shift their shares
_TRIES = 48  # for one row; they all fail for one in 600
_AT_ONCE = 8192  # records, to which the few that are left are multiplied


class Redrawing:
    def __init__(self, sampler: Sampler, draws: list[FieldDraw]) -> None:
        self._whole = sampler
        self._sampler, self._columns = sampler.redrawing(draws)

    @classmethod
    def of(cls, book: Rulebook, sampler: Sampler, widths: Widths) -> "Redrawing | None":
        """With the fewest draws that will do, if any do."""
        rng = np.random.Generator(np.random.PCG64(0))
        characters: list[FieldDraw] = [
            own for own in sampler.free_draws if isinstance(own, Character)
        ]
        others = [own for own in sampler.free_draws if not isinstance(own, Character)]
        variety = {own: max(map(book.distinct, own.bases)) for own in others}
        others = sorted(
            (own for own in others if variety[own] >= _FEWEST_VALUES), key=lambda own: -variety[own]
        )
        choices = [others[: count + 1] for count in range(min(len(others), _MOST_DRAWS))]
        records = sampler.draw(_PROBED, rng, widths)
        for draws in filter(None, [characters[:_CHARACTERS], *choices]):
            if (found := cls(sampler, draws)).marked(
                records, rng, widths
            ).count >= _NEARLY_ALL * _PROBED:
                return found
        return None

    def marked(self, records: Records, rng: np.random.Generator, widths: Widths) -> Records:
        """Those of the records that come to bear the mark."""
        table, found = (
            self._whole.texts(records, widths.keep_likely),
            records.rows(np.arange(records.count)),
        )
        own = fingerprints(table[at] for at in self._columns)
        others = [cells for at, cells in enumerate(table) if at not in self._columns]
        rest = fingerprints(others) if others else np.zeros_like(own)
        is_marked, tried = are_marked(rest + own), 0
        while tried < _TRIES and len(left := np.flatnonzero(~is_marked)):
            tries = min(max(_AT_ONCE // len(left), 1), _TRIES // 3)
            places, tried = np.tile(left, tries), tried + tries
            drawn = self._sampler.varied(records.rows(places), rng, widths)
            prints = fingerprints(self._whole.texts(drawn, widths.keep_likely, self._columns))
            good = _firsts(places, are_marked(rest[places] + prints))
            for base in (base for base in found if base.column in self._columns):
                found[base][places[good]] = drawn[base][good]
            is_marked[places[good]] = True
        return found.rows(np.flatnonzero(is_marked))


def _firsts(places: Array, are_good: Array) -> Array:
    good = np.flatnonzero(are_good)
    return good[np.unique(places[good], return_index=True)[1]]
