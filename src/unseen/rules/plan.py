"""What the sampler computes, what follows what, and which moves are left."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from graphlib import TopologicalSorter

import numpy as np

from unseen.records.codes import Code
from unseen.records.fields import QUANTITIES, Array, Field, Kind, Records, bases_of, or_zero
from unseen.records.layout import Layout
from unseen.records.numbers import Number
from unseen.records.pieces import Domain, Literal
from unseen.rules.base import Facts, Rule, TextRule
from unseen.rules.moves import Move, Neighbourhood, Nudge, Redraw, Swap
from unseen.rules.order import Gap
from unseen.rules.words import Seen

_ALLOTTED_DIGITS = 6  # at most so many, at the start of an identifier, say who issued it
_SHORTEST_IDENTIFIER = 7
_ROOMY = 10_000  # values; a shorter run of digits may be an area code or the like


@dataclass(frozen=True)
class Step:
    """After a change to `inputs`, a formula or the keeping of a gap updates `outputs`."""

    outputs: frozenset[Field]
    inputs: frozenset[Field]
    rule: Rule

    def applied(self, before: Records, after: Records) -> dict[Field, Array]:
        rule = self.rule
        if isinstance(rule, Gap) and not rule.target:
            [follower] = self.outputs
            anchor = rule.earlier if follower is rule.later else rule.later
            shift = or_zero(after[anchor] - before[anchor])
            return {follower: follower.rounded(after[follower] + shift)}
        solved = rule.solved(after)
        if len(solved) > 1:
            return solved
        # A blank stays blank, and a division by zero changes nothing.
        return {
            one: np.where(np.isnan(new + after[one]), after[one], new)
            for one, new in solved.items()
        }


class Plan:
    def __init__(self, facts: Facts, keys: Iterable[Field] = ()) -> None:
        self._facts, self._keys = facts, set(keys)
        self._steps: dict[Field, Step] = {}
        rules = [rule for rule in facts.active + facts.cautions if not isinstance(rule, TextRule)]
        self.formulas = [rule for rule in rules if rule.target and self._compute(rule, rule.target)]
        self.solved = set(self._steps)
        """The fields that formulas compute."""
        self._anchors: dict[Field, Field] = {}
        gaps = [rule for rule in rules if isinstance(rule, Gap) and not rule.target]
        for gap in sorted(
            gaps, key=lambda gap: (gap.high - gap.low) / (facts.width(gap.later) or 1)
        ):
            for follower, anchor in (gap.later, gap.earlier), (gap.earlier, gap.later):
                if not follower.is_view and self._compute(gap, follower):
                    self._anchors[follower] = anchor
                    break
        graph = {
            step: [self._steps[one] for one in self._ordered(step.inputs) if one in self._steps]
            for step in self._steps.values()
        }
        self._order = list(TopologicalSorter(graph).static_order())

    def after(self, changed: Iterable[Field]) -> tuple[list[Step], set[Field]]:
        """The steps that follow a change, in order, and all the fields that may then differ."""
        steps, touched = [], set(changed)
        for step in self._order:
            if not touched.isdisjoint(step.inputs):
                steps.append(step)
                touched |= step.outputs
        return steps, touched

    def computed_from(self, fields: Iterable[Field]) -> set[Field]:
        """These fields, and what formulas make of them."""
        touched = set(fields)
        for step in self._order:
            if step.rule.target and not touched.isdisjoint(step.inputs):
                touched |= step.outputs
        return touched

    def needed_for(self, fields: Iterable[Field]) -> set[Field]:
        """These fields, and what their formulas are made of."""
        needed = set(fields)
        for step in reversed(self._order):
            if step.rule.target and not needed.isdisjoint(step.outputs):
                needed |= step.inputs
        return needed

    def moves(self) -> list[Move]:
        facts = self._facts
        candidates = [
            one
            for one in facts.related(*QUANTITIES, Kind.WORD, Kind.FLAG, Kind.CELL)
            if one.kind is Kind.CELL or not one.is_view
        ]
        candidates = [
            one for one in candidates if one.kind is not Kind.CELL or self._is_category(one)
        ]
        self._near, self._binned = Neighbourhood(facts, candidates), set(candidates)
        moves: list[Move] = []
        for column in facts.schema.own:
            if column.whole and self._is_category(column.whole):
                if self.solved.isdisjoint(column.bases):
                    moves.append(self._swap(column.whole, column.bases))
                continue
            for layout in column.layouts.values():
                moves += self._moves_in(layout)
        return moves

    def _is_category(self, cell: Field) -> bool:
        return cell in self._facts.domains or cell in self._facts.likely_categories

    def _moves_in(self, layout: Layout) -> Iterator[Move]:
        facts, held = self._facts, _allotted(layout)
        varying = [piece for piece in layout.pieces if piece.fields]
        for piece in varying:
            for at, one in enumerate(piece.bases):
                domain = facts.domains.get(one, Domain())
                fixed = one in self.solved or one.kind is Kind.FLAG or domain.low > domain.high
                if fixed or (facts.distinct(one) < 2 and one not in facts.unbounded):
                    continue
                daring = int(one in held)
                if isinstance(piece, Code):
                    daring = int(piece.digital and at <= _ALLOTTED_DIGITS and len(piece.chars) > 9)
                    yield Swap([one], [facts.code(view) for view in piece.kinds], None, daring)
                    yield Redraw([one], np.array(domain.values or facts.counts(one)[0]), daring + 1)
                    continue
                if len(facts.schema.columns) > 1 or len(varying) > 1:
                    yield self._swap(one, [one], daring)
                if one.kind in QUANTITIES and (domain.values is None or one in self._keys):
                    width = piece.width if isinstance(piece, Number) else 0
                    short = width and len(varying) > 1 and facts.width(one) < _ROOMY
                    tail = (
                        width - min(_ALLOTTED_DIGITS, width // 2 + 1)
                        if width >= _SHORTEST_IDENTIFIER
                        else 0
                    )
                    roomy = facts.width(one) >= 10.0 ** (tail + 1)
                    eager = one in self._keys or one in facts.unbounded
                    yield Nudge(facts, one, 0 if eager else 2 * daring + bool(short), tail * roomy)

    def _swap(self, field: Field, bases: list[Field], daring: int = 0) -> Swap:
        anchor, records = self._anchors.get(field), self._facts.records
        if field not in self._binned:
            return Swap(bases, [], anchor, daring)
        gaps = records[field] - records[anchor] if anchor else None
        return Swap(bases, self._near.of(field, self.after(bases)[1], gaps), anchor, daring)

    def _compute(self, rule: Rule, result: Field) -> bool:
        """Take the rule for this field, unless it has one or would come to depend on itself."""
        inputs = bases_of(one for one in rule.fields if one is not result)
        upstream, pending = set[Field](), set(inputs)
        while pending:
            upstream |= pending
            pending = {
                source
                for one in pending
                if one in self._steps
                for source in self._steps[one].inputs
            } - upstream
        outputs = result.bases
        # A key must be free to take new values, which a table of seen ones cannot give.
        stuck = isinstance(rule, Seen) and not self._keys.isdisjoint(outputs)
        if stuck or not outputs.isdisjoint(upstream | self._steps.keys() | self._facts.given):
            return False
        self._steps.update(dict.fromkeys(self._ordered(outputs), Step(outputs, inputs, rule)))
        return True

    def _ordered(self, fields: frozenset[Field]) -> list[Field]:
        """The same in every process, as a set's order is not."""
        return [one for one in self._facts.schema.fields if one in fields]


def _allotted(layout: Layout) -> set[Field]:
    """The first groups of a long run of digits. Only some of their values may be in use."""
    pieces = [piece for piece in layout.pieces if not isinstance(piece, Literal)]
    groups = [piece for piece in pieces if isinstance(piece, Number) and piece.width]
    total, start, held = sum(piece.width for piece in groups), 0, set()
    for piece in (
        groups[:-1] if total >= _SHORTEST_IDENTIFIER and groups == pieces[: len(groups)] else ()
    ):
        if start < min(_ALLOTTED_DIGITS, total / 2):
            held.add(piece.field)
        start += piece.width
    return held
