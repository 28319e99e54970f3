"""New records from real ones: change a field, recompute what depends on it, keep what obeys.

The least daring changes come first, since they keep best to rules that we do not know.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.check_digits.schemes import scheme_of
from unseen.records.fields import Field, Records, Selection
from unseen.rulebook.plan import Plan
from unseen.rulebook.rule import Family, Rule
from unseen.rulebook.rulebook import Rulebook
from unseen.sampling.choosing import MoveChooser
from unseen.sampling.moves import Move, Nudge, Swap

MOST_DARING = 8
CAUTIOUS = 4  # the daring up to which cautions are kept
_MIXING_SWEEPS = 2
_COMPANY = 2048  # records, among which nearly each finds a partner for a swap
_FEW_RULES = 6


class Sieve(NamedTuple):
    """A test that most records fail, made as soon as the fields that it reads are settled."""

    bases: set[Field]
    passes: Callable[[Records], Array]


class Sampler:
    def __init__(
        self, book: Rulebook, keys: Iterable[Field] = (), held: Iterable[Field] = ()
    ) -> None:
        """It starts from the book's records. No move changes a field that is `held`."""
        self._book, self._keys = book, set(keys)
        self._plan = Plan(book, self._keys)
        self.with_fields = self._plan.with_fields
        self.held = self._plan.needed_for(held) - book.given
        moves = MoveChooser(book, self._plan, self._keys).moves()
        self._moves = [move for move in moves if self.held.isdisjoint(move.bases)]
        self._cautions = set(book.cautions)
        rules = book.active + book.cautions
        self._menders = {rule: _mender(rule, book) for rule in rules if rule.check}
        # A character is only ever traded for, or redrawn as, one that its place allows.
        self._rules = [
            rule for rule in rules if not rule.check and rule.family is not Family.ALPHABET
        ]
        self._affected: dict[int, list[Rule]] = {}
        self.rejected: Counter[str] = Counter()
        """By rule, the records that failed when they were last spelt."""

    def draw(
        self,
        count: int,
        rng: np.random.Generator,
        daring: int,
        bolder: Mapping[int, int] | None = None,
        sieve: Sieve | None = None,
    ) -> Records:
        """Records that obey every rule but those on text. Some may be examples, or repeats."""
        sweep = partial(self._swept, rng=rng, daring=daring, bolder=bolder or {})
        # The first sweeps only mix the examples, so a few mixed records can serve many.
        few = min(count, max(_COMPANY, 2 * self._book.records.count))
        records = self.real(_evenly(self._book.records.count, few, rng))
        if daring or not self._book.mixed:
            records = sweep(records, self._mixing(daring, bolder or {}))
        if few < count:
            records = records.rows(_evenly(records.count, count, rng))
        if not sieve:
            return sweep(records, self._moves)
        early, late = list[Move](), list[Move]()
        for move in self._moves:
            (early if self._plan.after(move.bases)[1] & sieve.bases else late).append(move)
        passing = sieve.passes(records := sweep(records, early))
        rows = np.flatnonzero(passing | (np.arange(records.count) < _COMPANY // 2))
        return sweep(records.rows(rows), late).rows(np.flatnonzero(passing[rows]))

    def real(self, rows: Array) -> Records:
        return self._book.starts(rows)

    def varied(
        self,
        records: Records,
        rng: np.random.Generator,
        daring: int,
        bolder: Mapping[int, int] | None = None,
    ) -> Records:
        """`bolder` has a greater daring for some columns, by their index."""
        order, bolder = rng.permutation(records.count), bolder or {}
        moves = self._mixing(daring, bolder) + self._moves
        return self._swept(records.rows(order), moves, rng, daring, bolder).rows(np.argsort(order))

    def _mixing(self, daring: int, bolder: Mapping[int, int]) -> list[Move]:
        def mixes(move: Move) -> bool:
            first = move.bases[0]
            if isinstance(move, Nudge):
                return bool(daring or bolder.get(first.column)) or first in self._keys
            return isinstance(move, Swap) and first.related

        return list(filter(mixes, self._moves)) * _MIXING_SWEEPS

    def _swept(
        self,
        records: Records,
        moves: Iterable[Move],
        rng: np.random.Generator,
        daring: int,
        bolder: Mapping[int, int],
    ) -> Records:
        """The records are in random order, which swaps rely on."""
        for move in moves:
            if (own := max(daring, bolder.get(move.bases[0].column, 0))) >= move.least_daring:
                records = self.moved(records, move, rng, own)
        return records

    def spell(self, records: Records, daring: int) -> tuple[list[list[str]], Array]:
        """The columns of text, and which rows obey every rule when they are read back."""
        book = self._book
        table, checks = book.schema.spell(records), self._kept(self._menders, daring)
        for rule in checks:
            column = rule.fields[0].column
            table[column] = self._menders[rule](table[column], records)
        mended = {rule.fields[0].column for rule in checks}
        spelt = {column: records for column in book.schema.plain if column.index not in mended}
        again, faults = book.schema.read(table, spelt)
        again.update({base: records[base] for base in book.given})
        good, rules = (
            np.ones(records.count, bool),
            book.active + [one for one in checks if one in self._cautions],
        )
        self.rejected.clear()
        for cause, broken in book.breaches(again, faults, rules):
            good &= ~broken
            self.rejected[cause] += int(broken.sum())
        return table, good

    def obeying(self, records: Records, daring: int) -> Array:
        """Which of them keep every rule but those on text."""
        return obeying(records, self._kept(self._rules, daring))

    def keeps_cautions(self, records: Records) -> Array:
        """Those that concern a given field."""
        given = self._book.given
        return obeying(
            records, [one for one in self._rules if one in self._cautions and one.bases & given]
        )

    def moved(self, records: Records, move: Move, rng: np.random.Generator, daring: int) -> Records:
        changes, partners = move.proposed(records, rng, daring)
        proposal, touched = self.with_fields(records, changes), self._plan.after(changes)[1]
        if id(move) not in self._affected:
            self._affected[id(move)] = [
                rule for rule in self._rules if not rule.bases.isdisjoint(touched)
            ]
        kept = obeying(proposal, self._kept(self._affected[id(move)], daring))
        for field in self.held & touched:  # a gap would take it along
            kept &= ~(abs(proposal[field] - records[field]) > 0)
        if kept.all():
            return proposal
        if partners is not None:
            kept &= kept.take(partners)
        undone = np.flatnonzero(~kept)
        for field in list(proposal):
            if not field.bases.isdisjoint(touched):
                if field in records:
                    proposal[field] = values = proposal[field].copy()
                    values[undone] = records[field].take(undone)
                else:
                    del proposal[field]
        return proposal

    def _kept(self, rules: Iterable[Rule], daring: int) -> list[Rule]:
        return [rule for rule in rules if daring <= CAUTIOUS or rule not in self._cautions]


def _evenly(size: int, count: int, rng: np.random.Generator) -> Array:
    """So many numbers below `size`, in random order, each as often as the others."""
    if not size:
        return np.zeros(0, int)
    rest = rng.choice(size, count % size, replace=False)
    return rng.permutation(np.concatenate([np.tile(np.arange(size), count // size), rest]))


def obeying(records: Records, rules: Sequence[Rule]) -> Array:
    """Once half of the records have failed, the remaining rules are put only to the others."""
    kept = np.ones(records.count, bool)
    for done, rule in enumerate(rules, 1):
        kept &= rule.holds(records)
        if len(rules) - done > _FEW_RULES and np.count_nonzero(kept) < len(kept) / 2:
            kept[kept] = obeying(Selection(records, np.flatnonzero(kept)), rules[done:])
            break
    return kept


def _mender(rule: Rule, book: Rulebook) -> Callable[[list[str], Records], list[str]]:
    """It gives the cells that were spelt from some records, with their check digits right."""
    assert rule.check
    layout, scheme = rule.check
    mend = scheme_of(scheme).mender(book.texts(book.schema.columns[rule.fields[0].column], layout))

    def mended(cells: list[str], records: Records) -> list[str]:
        if (scope := rule.scope(records)).all():
            return mend(cells)
        texts = np.array(cells, object)
        texts[scope] = mend(texts[scope].tolist())
        return texts.tolist()

    return mended
