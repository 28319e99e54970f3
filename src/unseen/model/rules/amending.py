"""Changing a rulebook: by a user's conditions, or by the edits in a rules file.

Rules that nobody has stated give way wherever they would stand against the change.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from unseen.expressions.arrays import present
from unseen.expressions.parsing import template
from unseen.expressions.tree import Call, Column, Constant, call, joined
from unseen.expressions.values import constant
from unseen.findings import Cause, Finding
from unseen.messages import listed_plainly
from unseen.model.rules import changes
from unseen.model.rules.cells import Cell
from unseen.model.rules.conditions import among, in_range, one_of
from unseen.model.rules.plan import Plan
from unseen.model.rules.rule import LISTS, Family, Rule
from unseen.model.rules.rulebook import Change, Rulebook
from unseen.model.rules.written import computing, written_rules
from unseen.options import Options
from unseen.tables.encoders.column import Column as TableColumn
from unseen.tables.encoders.fields import QUANTITIES, Field, Kind
from unseen.tables.encoders.pieces import Domain
from unseen.tables.table import chosen


@dataclass(frozen=True)
class Limits:
    """What one field may be."""

    low: float = -math.inf
    high: float = math.inf
    step: float = 0
    values: tuple[float, ...] | None = None


def amended(book: Rulebook, options: Options) -> Rulebook:
    if not (options.conditions or options.together):
        return book
    amendment = Amendment(book)
    amendment.ask(options)
    return amendment.finished()


class Amendment:
    def __init__(self, book: Rulebook) -> None:
        self.book, self._plan = book.copy(), Plan(book)
        self._known: dict[Field, Sequence[float]] = {}
        """For fields that may now have others, the values that the rules know of."""
        self._limits: list[Rule] = []

    def ask(self, options: Options) -> None:
        for names in options.together:
            self.tie(names)
        for text in options.rules:
            self.write(text)
        self._go_beyond([rule for text in options.where for rule in self.write(text)])

    def finished(self) -> Rulebook:
        """A word that was added is outside every rule that goes by the words seen."""

        def exempting(rule: Rule) -> Rule:
            by_words = rule.family in LISTS or (
                rule.soft and rule.family not in (Family.RANGE, Family.GAP)
            )
            for field in (source for source in self._known if by_words and source in rule.bases):
                known = among(field, self._known[field])
                condition = template(
                    "rule OR x IS NOT NULL AND NOT known", rule=rule.condition, x=field, known=known
                )
                rule = replace(rule, condition=condition)
            return rule

        book = self.book
        book.active = [*reversed(self._limits), *map(exempting, book.active)]
        book.likely = list(map(exempting, book.likely))
        return book

    def write(self, text: str) -> list[Rule]:
        if (rules := written_rules(text, self.book)) is None:
            self.book.filters.append(text)
        return [self.add(computing(rule, self.book)) for rule in rules or ()]

    def add(self, rule: Rule) -> Rule:
        """A stated formula comes before any learnt one for the same cell."""
        book, rule = self.book, replace(rule, stated=True)
        # A rule on the same fields takes the place of a deleted one, and they stay related.
        book.changes = [
            change for change in book.changes if not change.parted or change.parted - rule.bases
        ]
        if rule.family is Family.GAP:
            self.remove(rule, parting=False)
            self.free(rule.fields[0].bases)
            book.changes.append(Change(partial(changes.regapped, rule)))
        if cell := rule.cell:
            outputs = set(cell.outputs(False))
            book.likely = [rule for rule in book.likely if rule.bases.isdisjoint(outputs)]
            if rule.holds(book.records).mean() < 0.5:  # so what was learnt of the cell is outdated
                self._drop(
                    rule for rule in book.active if rule.target and rule.target.bases & outputs
                )
                self.free(outputs)
            if not (cell.amounts or cell.moment):  # its text may well be new
                self._drop(
                    rule for rule in book.active if rule.bases <= cell.view.bases and not rule.check
                )
        book.active.insert(sum(rule.family is Family.WRITTEN for rule in book.active), rule)
        return rule

    def tie(self, names: Sequence[str]) -> None:
        """Text that is made of other cells brings those along, and groups that overlap are one."""
        book, columns = self.book, self.book.encoder.own
        named = [
            columns[at]
            for at in chosen([str(column.name) for column in columns], names, "the table")
        ]
        group = {
            columns[base.column]
            for column in named
            for base in book.names.columns[column].view.bases
        }
        book.ties.append(group)
        joined: set[TableColumn] = group.union(*(tied for tied in book.together if group & {*tied}))
        book.together = [tied for tied in book.together if joined.isdisjoint(tied)]
        book.together.append([column for column in columns if column in joined])

    def remove(self, rule: Rule, parting: bool = True) -> None:
        """Remove a rule, and the hidden rules that would still enforce much of it."""
        book = self.book
        book.active = [other for other in book.active if other is not rule]
        self._drop(other for other in book.active + book.likely if _repeats(other, rule))
        if parting and not rule.check and len(rule.bases) > 1:
            field = rule.target or rule.fields[-1]
            shuffle = partial(changes.shuffled, field, book.encoder)
            book.changes.append(Change(shuffle, parted=rule.bases))

    def limit(self, field: Field, before: Limits, now: Limits) -> None:
        """The field's own rules become what `now` says."""
        book, domain = self.book, self.book.domains.get(field, Domain())
        own = (rule for rule in book.active + book.likely if rule.fields == (field,))
        # A range that nobody has touched leaves the list of the numbers seen within it.
        keeps_list = now == before and now.values is None
        families = [Family.RANGE] if keeps_list else [Family.RANGE, Family.SEEN]
        self._drop(rule for rule in own if rule.family in families)
        if now.values is not None:
            self._limits.append(replace(one_of(field, now.values), stated=True))
            book.domains[field] = replace(domain, values=sorted({*now.values}))
        elif field.kind in QUANTITIES:
            if np.isfinite([now.low, now.high]).any():
                step = now.step if np.isfinite(now.low) else 0
                self._limits.append(replace(in_range(field, now.low, now.high, step), stated=True))
            low = now.low if np.isfinite(now.low) else min(domain.low, now.high)
            high = now.high if np.isfinite(now.high) else max(domain.high, now.low)
            step = now.step or (domain.step and field.unit)
            values = domain.values if keeps_list else None
            book.domains[field] = replace(domain, low=low, high=high, step=step, values=values)
        if now != before:
            self._open(field, domain, before, now)

    def free(self, fields: Iterable[Field]) -> None:
        """Unstated rules on these fields and their followers go, but for formulas and checks."""
        touched, book = self._plan.after(fields)[1], self.book
        self._drop(
            rule
            for rule in book.active + book.likely
            if rule.bases & touched and not rule.check and (not rule.target or rule.family in LISTS)
        )

    def _open(self, field: Field, domain: Domain, before: Limits, now: Limits) -> None:
        book = self.book
        if before.values is None:
            self.free([field])
        else:
            self._known[field] = before.values
            if field.kind is not Kind.WORD:
                self.free(self._plan.after([field])[1] - {field})
        if now.values is not None:
            added = [value for value in now.values if value not in (before.values or ())]
            kept = np.isin(book.records[field], now.values)
            like = book.records[field][kept.argmax()] if kept.any() else None
            leaders = {
                other: known
                for other, known in self._known.items()
                if other is not field and field in self._plan.after([other])[1]
            }
            if added and leaders:
                book.likely.append(_new_together(field, before.values or (), leaders))
            book.changes.append(
                Change(partial(changes.worded, field, added, now.values, like, leaders))
            )
        elif field.kind in QUANTITIES and field not in book.unbounded:
            old, new = (
                in_range(field, bounds.low, bounds.high, bounds.step)
                for bounds in (domain, book.domains[field])
            )
            wider = new.bounds[0] < old.bounds[0] or new.bounds[1] > old.bounds[1]
            propose = partial(changes.ranged, old, new, book.domains[field])
            book.changes.append(Change(propose, in_range(field, *old.bounds) if wider else None))

    def _go_beyond(self, rules: Sequence[Rule]) -> None:
        """Conditions that ask one field for values which no example has are like an edit of it."""
        book, by_cell = self.book, dict[Cell, list[Rule]]()
        for rule in rules:
            if isinstance(condition := rule.condition, Call) and condition.name in _BOUNDS:
                [subject, *others] = condition.arguments
                if isinstance(subject, Column) and all(
                    isinstance(expr, Constant) for expr in others
                ):
                    by_cell.setdefault(subject.name, []).append(rule)
        for cell, own in by_cell.items():
            piece = isinstance(cell, Cell) and (
                cell.words or cell.moment or cell.number or (cell.amounts and cell.column.scalar)
            )
            if not piece or (field := piece.fields[0]) in book.unbounded | book.joined:
                continue
            filled = present(book.records[field])
            met = np.all([filled, *(rule.holds(book.records) for rule in own)], axis=0)
            if filled.any() and not met.any() and (now := _limits_of(cell, field, own, book)):
                texts = tuple(dict.fromkeys(rule.text for rule in own))
                book.findings.append(Finding(Cause.BEYOND_EXAMPLES, (cell.name,), texts))
                domain = book.domains.get(field, Domain())
                seen = tuple(domain.values or ()) if field.kind is Kind.WORD else None
                self._unstate(field)
                self.limit(field, Limits(domain.low, domain.high, domain.step, seen), now)

    def _unstate(self, field: Field) -> None:
        self._limits = [rule for rule in self._limits if rule.fields != (field,)]
        self.book.active = [
            rule
            for rule in self.book.active
            if rule.fields != (field,) or rule.family is Family.WRITTEN
        ]

    def _drop(self, rules: Iterable[Rule]) -> None:
        book, gone = self.book, {rule for rule in rules if not rule.stated}
        book.active = [rule for rule in book.active if rule not in gone]
        book.likely = [rule for rule in book.likely if rule not in gone]


# For each comparison, which of its constants is the least value allowed, and which the greatest.
_BOUNDS = {
    "=": None,
    "in": None,
    "between": (0, 1),
    ">": (0, None),
    ">=": (0, None),
    "<": (None, 0),
    "<=": (None, 0),
}


def _limits_of(cell: Cell, field: Field, rules: Sequence[Rule], book: Rulebook) -> Limits | None:
    """A range with one end is as wide as that of the examples."""
    one = book.records.rows(np.flatnonzero(present(book.records[field]))[:1])
    low, high = -math.inf, math.inf
    for rule in rules:
        assert isinstance(rule.condition, Call)
        given = (part.value for part in rule.condition.arguments if isinstance(part, Constant))
        with np.errstate(all="ignore"):
            values = [
                float(cell.assigned(constant(value), one, False)[field][0]) for value in given
            ]
        if not (ends := _BOUNDS[rule.condition.name]):
            return Limits(values=tuple(values))
        low = low if ends[0] is None else max(low, values[ends[0]])
        high = high if ends[1] is None else min(high, values[ends[1]])
    if field.kind not in QUANTITIES or low > high:
        return None
    width = max(book.width(field), field.unit)
    return Limits(
        low if low > -math.inf else high - width, high if high < math.inf else low + width
    )


def _new_together(
    field: Field, known: Sequence[float], leaders: Mapping[Field, Sequence[float]]
) -> Rule:
    """Pair the new words of dependent fields, as a new currency with a new country."""
    old = joined("and", [among(leader, values) for leader, values in leaders.items()])
    names = listed_plainly([leader.name for leader in leaders], "or")
    text = f"a new {field.name} goes with a new {names}"
    return Rule(Family.WRITTEN, call("=", among(field, known), old), (*leaders, field), text)


def _repeats(other: Rule, rule: Rule) -> bool:
    if rule.check or other.check:
        return other.fields == rule.fields
    if len(rule.bases) == 1:
        return other.bases >= rule.bases and other.family is not Family.RANGE and not other.target
    on_target = rule.target in other.bases and len(other.bases) > 1 and not other.target
    return len(other.bases & rule.bases) > 1 or on_target
