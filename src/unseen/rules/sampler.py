"""New records from real ones: change a field, recompute what depends on it, keep what obeys.

The least daring changes come first, since they keep best to rules that we do not know.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from unseen.records.fields import Array, Field, Records, Selection
from unseen.rules.base import Rule, TextRule
from unseen.rules.model import Model
from unseen.rules.moves import Move, Nudge, Swap
from unseen.rules.plan import Plan
from unseen.rules.words import Alphabet

MOST_DARING = 8
CAUTIOUS = 4  # the daring up to which cautions are kept
_MIXING_SWEEPS = 2
_COMPANY = 2048  # records, among which nearly each finds a partner for a swap
_FEW_RULES = 6

SomeRule = TypeVar("SomeRule", bound=Rule)


class Sieve(NamedTuple):
    """A test that most records fail, made as soon as the fields that it reads are settled."""

    bases: set[Field]
    passes: Callable[[Records], Array]


class Sampler:
    def __init__(
        self, model: Model, keys: Iterable[Field] = (), held: Iterable[Field] = ()
    ) -> None:
        """No move changes a field that is `held`."""
        self._model, self._keys, facts = model, set(keys), model.facts
        self._plan = Plan(facts, self._keys)
        self.held = self._plan.needed_for(held) - facts.given
        self._unedited = model.unedited and Sampler(model.unedited, keys, held)
        moves = () if self._unedited else self._plan.moves()
        self._moves = [move for move in moves if self.held.isdisjoint(move.bases)]
        self._cautions = {id(rule) for rule in facts.cautions}
        rules = facts.active + facts.cautions
        self._text_rules = [rule for rule in rules if isinstance(rule, TextRule)]
        # A character is only ever traded for, or redrawn as, one that its place allows.
        self._rules = [rule for rule in rules if not isinstance(rule, TextRule | Alphabet)]
        starts = _obeying(facts.records, facts.active if facts.tolerance else ())
        self._starts = np.flatnonzero(starts[: model.typical])
        self._affected: dict[int, list[Rule]] = {}

    def draw(
        self,
        count: int,
        rng: np.random.Generator,
        daring: int,
        bolder: Mapping[int, int] | None = None,
        sieve: Sieve | None = None,
    ) -> Records:
        """Records that obey every rule but those on text. Some may be examples, or repeats."""
        if self._unedited:
            unchanged = None if self._model.changes else sieve
            records = self._unedited.draw(count, rng, daring, bolder, unchanged)
            for change in self._model.changes:
                records = self.with_fields(records, change(records, rng))
            return records
        sweep = partial(self._swept, rng=rng, daring=daring, bolder=bolder or {})
        # The first sweeps only mix the examples, so a few mixed records can serve many.
        few = min(count, max(_COMPANY, 2 * len(self._starts)))
        records = self.real(self._starts[_evenly(len(self._starts), few, rng)])
        if daring or not self._model.typical:  # the starts of a rules file are mixed already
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
        facts = self._model.facts
        bases = (base for column in facts.schema.columns for base in column.bases)
        return Records(len(rows), {base: facts.records[base].take(rows) for base in bases})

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
        model = self._model
        table = model.schema.spell(records)
        text_rules = self._kept(self._text_rules, daring)
        for rule in text_rules:
            column = rule.fields[0].column
            table[column] = rule.mend(table[column], records)
        mended = {rule.fields[0].column for rule in text_rules}
        spelt = {column: records for column in model.schema.plain if column.index not in mended}
        again, faults = model.schema.read(table, spelt)
        again.update({base: records[base] for base in model.facts.given})
        obeying = np.ones(records.count, bool)
        rules = model.rules + [rule for rule in text_rules if id(rule) in self._cautions]
        for _, broken in model.breaches(again, faults, rules):
            obeying &= ~broken
        return table, obeying

    def with_fields(self, records: Records, arrays: Mapping[Field, Array]) -> Records:
        """After a change, with what depends on it recomputed."""
        changed = records.changed(arrays)
        for step in self._plan.after(arrays)[0]:
            if step.outputs.isdisjoint(arrays):
                changed = changed.changed(step.applied(records, changed))
        return changed

    def obeying(self, records: Records, daring: int) -> Array:
        """Which of them keep every rule but those on text."""
        return _obeying(records, self._kept(self._rules, daring))

    def keeps_cautions(self, records: Records) -> Array:
        """Those that concern a given field."""
        facts = self._model.facts
        rules = [
            one for one in self._rules if id(one) in self._cautions and one.bases & facts.given
        ]
        return _obeying(records, rules)

    def moved(self, records: Records, move: Move, rng: np.random.Generator, daring: int) -> Records:
        changes, partners = move.proposed(records, rng, daring)
        proposal, touched = self.with_fields(records, changes), self._plan.after(changes)[1]
        if id(move) not in self._affected:
            self._affected[id(move)] = [
                rule for rule in self._rules if not rule.bases.isdisjoint(touched)
            ]
        kept = _obeying(proposal, self._kept(self._affected[id(move)], daring))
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

    def _kept(self, rules: Iterable[SomeRule], daring: int) -> list[SomeRule]:
        return [rule for rule in rules if daring <= CAUTIOUS or id(rule) not in self._cautions]


def _evenly(size: int, count: int, rng: np.random.Generator) -> Array:
    """So many numbers below `size`, in random order, each as often as the others."""
    if not size:
        return np.zeros(0, int)
    rest = rng.choice(size, count % size, replace=False)
    return rng.permutation(np.concatenate([np.tile(np.arange(size), count // size), rest]))


def _obeying(records: Records, rules: Sequence[Rule]) -> Array:
    """Once half of the records have failed, the remaining rules are put only to the others."""
    kept = np.ones(records.count, bool)
    for done, rule in enumerate(rules, 1):
        kept &= rule.holds(records)
        if len(rules) - done > _FEW_RULES and np.count_nonzero(kept) < len(kept) / 2:
            kept[kept] = _obeying(Selection(records, np.flatnonzero(kept)), rules[done:])
            break
    return kept
