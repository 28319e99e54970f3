"""New records, one field after another: draw it, compute what follows, and check the rules.

Thousands are made at once, and each starts with the blanks and layouts of a real one. A record at a
dead end becomes a real one, whose fields are then drawn again one at a time.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from unseen.expressions.arrays import Array, ignoring_overflow
from unseen.expressions.check_digits.schemes import scheme_of
from unseen.model.rules.plan import Plan
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import Rulebook
from unseen.synthesis.sampling.donors import evenly
from unseen.synthesis.sampling.draws import (
    TURNS_TO_ONE_ROW,
    Changes,
    Character,
    Donated,
    FieldDraw,
    Joined,
)
from unseen.synthesis.sampling.ordering import Stage, stages_of
from unseen.synthesis.sampling.widths import Widths
from unseen.tables.encoders.fields import Field, Records, Selection

_FEW_RULES = 6  # with no more than these left to check, setting failed records aside does not pay
_TURNS, _REVISING_TURNS = 9, 4  # draws of one field, before a record is given up
_TRUSTED = 6000  # after so many records in a row have kept a rule, only `format` checks it
# If so many records have all failed so many turns, the ordinary turns that follow are skipped.
_MANY, _PATIENT_TURNS = 32, 2
_TURNS_FROM_BLOCKER = 2, 3, 5  # retries that use the donor of a field which is in the way
_NO_DONOR = -1


class Sieve(NamedTuple):
    """A test that most records fail, made as soon as the fields that it reads are settled."""

    bases: set[Field]
    passes: Callable[[Records], Array]


class Nearby(NamedTuple):
    """Fields that are drawn near a given example's, and not from a donor that trees choose."""

    bases: Collection[Field]
    donors: Array
    """For each record, that example, or -1 for none."""
    is_exact: bool = False
    """Whether they take its very value, or its very gap from their anchor."""

    def of(self, places: Array) -> "Nearby":
        return self._replace(donors=self.donors[places])


class Sampler:
    @ignoring_overflow
    def __init__(
        self, book: Rulebook, keys: Iterable[Field] = (), held: Iterable[Field] = ()
    ) -> None:
        """A field that is `held` keeps the value that its record starts with."""
        self._book, self._keys = book, set(keys)
        plan = Plan(book, keys := self._keys)
        self._plan, self.with_fields = plan, plan.with_fields
        self.holding_back = plan.holding_back
        self.held = plan.needed_for(held) - book.joined
        for tie in ({base for column in own for base in column.bases} for own in book.together):
            self.held |= set() if tie.isdisjoint(self.held) else tie
        near = {*book.near}.union(*(tie for tie in book.together if {*tie} & {*book.near}))
        self._near = {base for column in near for base in column.bases}
        self._likely = set(book.likely)
        rules = book.active + book.likely
        self._correctors = {rule: _corrector(rule, book) for rule in rules if rule.check}
        # A character is only ever drawn from those that its place allows.
        self._rules = [
            rule for rule in rules if not rule.check and rule.family is not Family.ALPHABET
        ]
        self._stages = stages_of(book, plan, self._rules, keys, self.held)
        self._trusted_width = 0
        self._passed = Counter[Rule]()
        """For each rule, how many records in a row have kept it at their first draw."""
        self.rejected: Counter[str] = Counter()
        """By rule, the records that failed when they were last written."""

    def draw(
        self, count: int, rng: np.random.Generator, widths: Widths, sieve: Sieve | None = None
    ) -> Records:
        """Records that obey every rule but those on text. Some may be examples, or repeats."""
        rows = evenly(self._book.records.count, count, rng)
        nearby = Nearby(self._near, rows) if self._near else None
        return self.varied(self._book.records_at(rows), rng, widths, sieve, nearby)

    @property
    def free_draws(self) -> list[FieldDraw]:
        """Those that a record could make again when it is whole, the last first."""
        draws = (stage.draw for stage in reversed(self._stages))
        return [own for own in draws if not own.least_width and self._near.isdisjoint(own.bases)]

    def redrawing(self, draws: Sequence[FieldDraw]) -> "tuple[Sampler, list[int]]":
        """A sampler that makes just these draws, and the columns that it can change."""
        free, encoder = {base for draw in draws for base in draw.bases}, self._book.encoder
        held = {base for stage in self._stages for base in stage.draw.bases} - free
        columns = {base.column for base in self._plan.after(free)[1]}
        copying = {column.index for column in encoder.own if column not in encoder.plain}
        return Sampler(self._book, self._keys, held), sorted(
            columns | (copying if copying & columns else set())
        )

    def real(self, rows: Array) -> Records:
        return self._book.records_at(rows)

    @ignoring_overflow
    def varied(
        self,
        initial: Records,
        rng: np.random.Generator,
        widths: Widths,
        sieve: Sieve | None = None,
        nearby: Nearby | None = None,
    ) -> Records:
        """These records keep their blanks, layouts and held fields, and have the rest drawn."""
        # A rule that narrow draws have kept may well be broken by wider ones.
        if widths.overall > self._trusted_width:
            self._passed.clear()
        self._trusted_width = widths.overall
        batch = _Batch(initial, rng, widths, self._passed, nearby)
        sieving = [stage for stage in self._stages if sieve and sieve.bases & {*stage.draw.bases}]
        for stage in self._stages:
            stuck, blocking = batch.settle(stage, self._at_risk(stage, widths), _TURNS)
            if len(stuck):
                # The record becomes one that obeys every rule, and goes on from there.
                is_bound = self.held or self._book.joined or self._near or (blocking < 0).any()
                source = batch.initial.rows(stuck) if is_bound else self._book.records_at(blocking)
                batch.restart(stuck, source, _NO_DONOR if is_bound else blocking)
            if sieve and sieving and stage is sieving[-1]:
                batch.keep(np.flatnonzero(sieve.passes(batch.records) | batch.restarted))
        places = np.flatnonzero(batch.restarted)
        # With new parents, even the real row may break a rule, and revising it would be wasted.
        if self._book.joined and len(places):
            places = places[self.obeying(batch.records.rows(places), keep_likely=False)]
        if len(places):
            near = batch.nearby.of(places) if batch.nearby and self._near else None
            batch.put(places, self._revised(batch.records.rows(places), rng, widths, near))
        return batch.records

    def _revised(
        self, records: Records, rng: np.random.Generator, widths: Widths, nearby: Nearby | None
    ) -> Records:
        """Each field is drawn again while the others stay, so that there can be no dead end."""
        batch = _Batch(records, rng, widths, Counter(), nearby)
        for stage in (stage.revision or stage for stage in self._stages):
            batch.settle(stage, self._at_risk(stage, widths), _REVISING_TURNS)
        return batch.records

    def _at_risk(self, stage: Stage, widths: Widths) -> list[Rule]:
        """The rules to check at this stage. Those that draws never break are left to `format`."""
        rules = self._kept(stage.rules, widths.keep_likely)
        return [rule for rule in rules if self._passed[rule] < _TRUSTED or rule in self._likely]

    @ignoring_overflow
    def moved(
        self, records: Records, changes: Changes, among: Array | bool = True
    ) -> tuple[Records, Array]:
        """Apply the changes, and what follows from them, to the records where that breaks no rule.

        Also returns which records were changed.
        """
        proposal, touched = self.with_fields(records, changes), self._plan.after(changes)[1]
        rules = [rule for rule in self._kept(self._rules, False) if rule.bases & touched]
        kept = obeying(proposal, rules) & among
        if kept.all() or not kept.any():
            return proposal if kept.any() else records, kept
        arrays = {base: np.where(kept, proposal[base], records[base]) for base in touched}
        return records.changed(arrays), kept

    def texts(
        self, records: Records, keep_likely: bool = True, columns: Collection[int] | None = None
    ) -> list[list[str]]:
        """Those columns of text, or all, with their check digits."""
        wanted = (own for own in self._book.encoder.own if columns is None or own.index in columns)
        table = {column.index: column.format(records) for column in wanted}
        for rule in self._kept(self._correctors, keep_likely):
            if (column := rule.fields[0].column) in table:
                table[column] = self._correctors[rule](table[column], records)
        return list(table.values())

    @ignoring_overflow
    def format(self, records: Records, keep_likely: bool = True) -> tuple[list[list[str]], Array]:
        """The columns of text, and which rows obey every rule when they are read back."""
        book, checks = self._book, self._kept(self._correctors, keep_likely)
        table = self.texts(records, keep_likely)
        mended = {rule.fields[0].column for rule in checks}
        formatted = {column: records for column in book.encoder.plain if column.index not in mended}
        again, faults = book.encoder.read(table, formatted)
        again.update({base: records[base] for base in book.joined})
        good = np.ones(records.count, bool)
        rules = book.active + [check for check in checks if check in self._likely]
        self.rejected.clear()
        for cause, broken in book.breaches(again, faults, rules):
            good &= ~broken
            self.rejected[cause] += int(broken.sum())
        for rule in (rule for rule in book.active if rule.text in self.rejected):
            self._passed[rule] = 0
        return table, good

    def obeying(self, records: Records, keep_likely: bool = True) -> Array:
        """Which of them keep every rule but those on text."""
        return obeying(records, self._kept(self._rules, keep_likely))

    def may_obey(self, records: Records) -> Array:
        """False where the joined fields alone break a rule, so that no draw could help."""
        return obeying(records, self._decided_by_joins)

    @cached_property
    def _decided_by_joins(self) -> list[Rule]:
        plan, rules = self._plan, self._kept(self._rules, False)
        return [
            rule for rule in rules if plan.needed_for(rule.bases) - plan.solved <= self._book.joined
        ]

    def keeps_likely_rules(self, records: Records) -> Array:
        """Which records keep the likely rules that involve a joined field."""
        given = self._book.joined
        return obeying(
            records, [rule for rule in self._rules if rule in self._likely and rule.bases & given]
        )

    def _kept(self, rules: Iterable[Rule], keep_likely: bool) -> list[Rule]:
        return [rule for rule in rules if keep_likely or rule not in self._likely]


class _Batch:
    """Records that are partly settled. Their other fields are still those that they began with."""

    def __init__(
        self,
        initial: Records,
        rng: np.random.Generator,
        widths: Widths,
        passed: Counter[Rule],
        nearby: Nearby | None = None,
    ) -> None:
        self._passed, self.nearby = passed, nearby
        self.initial, self.records = initial, initial.changed({})
        self.restarted = np.zeros(initial.count, bool)
        self._rng, self._widths = rng, widths
        self._donors: list[Array] = []
        """For each stage so far, the donor of each record."""

    def settle(self, stage: Stage, rules: Sequence[Rule], turns: int) -> tuple[Array, Array]:
        """Draw one stage, and retry the records that break a rule.

        Returns those that still fail, and for each the donor of an earlier field that is in its
        way.
        """
        draw, rng, count = stage.draw, self._rng, self.records.count
        width, places = self._widths.of(draw.bases[0].column), np.arange(count)
        self._donors.append(blocking := np.full(count, _NO_DONOR))
        turns = 0 if width < draw.least_width else 1 if isinstance(draw, Character) else turns
        for turn in range(turns + 1):
            if _PATIENT_TURNS < turn < turns - 2 and len(places) == count >= _MANY:
                continue  # so many failures and no success show a dead end
            trial = self.records.some(places) if turn else self.records
            donors = np.full(len(places), _NO_DONOR)
            if turn == turns:
                changes = {base: self.initial[base][places] for base in draw.bases}
            elif isinstance(draw, Donated):
                donors = self._chosen(draw, trial, turn, blocking)
                if self.nearby and draw.bases[0] in self.nearby.bases:
                    given = self.nearby.donors[places]
                    donors = np.where(given < 0, donors, given)
                    width = -1 if self.nearby.is_exact else width
                changes = draw.proposed(trial, donors, rng, width, turn)
            else:
                assert isinstance(draw, Character)
                changes = draw.proposed(trial, rng, width)
            changes = _with_formulas(trial, changes, stage.formulas)
            self._donors[-1][places] = donors
            if turn:  # these arrays are the first turn's, and so the batch's own
                for base, values in changes.items():
                    self.records[base][places] = values
                self.records.replace({base: self.records[base] for base in changes})
            broken = [(rule, ~holds) for rule in rules if not (holds := rule.holds(trial)).all()]
            if not turn:
                for rule in rules:
                    self._passed[rule] += count
            for rule, _ in broken:
                self._passed[rule] = 0
            if not broken:
                return places[:0], places[:0]
            failing = np.logical_or.reduce([rows for _, rows in broken])
            places, blocking = (
                places[failing],
                self._blocking_donors(stage, places, broken)[failing],
            )
        return places, blocking

    def put(self, places: Array, source: Changes) -> None:
        self.records = _with_rows(self.records, places, source)

    def restart(self, places: Array, source: Records, donors: Array | int) -> None:
        self.put(places, source)
        self.initial = _with_rows(self.initial, places, source)
        self.restarted[places] = True
        for earlier in self._donors:
            earlier[places] = donors

    def keep(self, places: Array) -> None:
        self.initial, self.records = self.initial.rows(places), self.records.rows(places)
        self._donors = [earlier[places] for earlier in self._donors]
        self.restarted, self.nearby = self.restarted[places], self.nearby and self.nearby.of(places)

    def _chosen(self, draw: Donated, records: Records, turn: int, blocking: Array) -> Array:
        """A donor for each record, usually from the trees.

        A rare category may have too few examples for a leaf of its own. So some retries use the
        example that gave the record its category.
        """
        if turn == _TURNS - 2 or self._widths.is_blind(draw.bases[0].column):
            return draw.donors.any(records.count, self._rng)
        donors = draw.donors.like(records, self._rng)
        # Another donor for ties that failed together would favour the rows that mix with any.
        is_kept = turn in _TURNS_FROM_BLOCKER or (
            isinstance(draw, Joined) and turn <= TURNS_TO_ONE_ROW
        )
        return np.where(blocking < 0, donors, blocking) if is_kept else donors

    def _blocking_donors(
        self, stage: Stage, places: Array, broken: Sequence[tuple[Rule, Array]]
    ) -> Array:
        """The donor of one of the earlier fields in a rule that the record breaks."""
        blocking = self._donors[-1][places]
        for rule, rows in broken:
            if earlier := [at for at in stage.rules[rule] if at < len(self._donors) - 1]:
                blocking[rows] = self._donors[earlier[self._rng.integers(len(earlier))]][
                    places[rows]
                ]
        return blocking


def _with_rows(records: Records, places: Array, source: Changes) -> Records:
    """The arrays are copied, since they may be a caller's."""
    arrays = {base: records[base].copy() for base in source if not base.is_view}
    for base, values in arrays.items():
        values[places] = source[base]
    return records.changed(arrays)


def _with_formulas(records: Records, changes: Changes, formulas: Sequence[Rule]) -> Changes:
    """Make the changes and those that follow from them, and give all."""
    records.replace(changes)
    for rule in formulas:
        computed = {base: values.copy() for base, values in rule.solved(records).items()}
        records.replace(computed)
        changes |= computed
    return changes


def obeying(records: Records, rules: Sequence[Rule]) -> Array:
    """Once half of the records have failed, the remaining rules are put only to the others."""
    kept = np.ones(records.count, bool)
    for done, rule in enumerate(rules, 1):
        kept &= rule.holds(records)
        if len(rules) - done > _FEW_RULES and np.count_nonzero(kept) < len(kept) / 2:
            kept[kept] = obeying(Selection(records, np.flatnonzero(kept)), rules[done:])
            break
    return kept


def _corrector(rule: Rule, book: Rulebook) -> Callable[[list[str], Records], list[str]]:
    """A function that corrects the check digits in cells that were written from records."""
    assert rule.check
    layout, scheme = rule.check
    mend = scheme_of(scheme).corrector(
        book.texts(book.encoder.columns[rule.fields[0].column], layout)
    )

    def mended(cells: list[str], records: Records) -> list[str]:
        if (scope := rule.scope(records)).all():
            return mend(cells)
        texts = np.array(cells, object)
        texts[scope] = mend(texts[scope].tolist())
        return texts.tolist()

    return mended
