"""Which fields are computed, which follow another, and in what order."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter

from unseen.expressions.arrays import Array, or_zero
from unseen.model.rules.rule import LISTS, Family, Rule
from unseen.model.rules.rulebook import Rulebook
from unseen.tables.encoders.fields import Field, Records, bases_of


@dataclass(frozen=True)
class Step:
    """After a change to `inputs`, a formula or the keeping of a gap updates `outputs`."""

    outputs: frozenset[Field]
    inputs: frozenset[Field]
    rule: Rule

    def applied(self, before: Records, after: Records) -> dict[Field, Array]:
        if self.rule.target:
            return self.rule.solved(after)
        [follower], [later, earlier] = self.outputs, self.rule.fields
        anchor = earlier if follower is later else later
        shift = or_zero(after[anchor] - before[anchor])
        return {follower: follower.rounded(after[follower] + shift)}


class Plan:
    def __init__(self, book: Rulebook, keys: Iterable[Field] = ()) -> None:
        self._book, self._keys = book, set(keys)
        self._step_of: dict[Field, Step] = {}
        tied = (base for group in book.together for column in group for base in column.bases)
        self._fixed = book.joined | {*tied}
        rules = book.active + book.likely
        self.formulas = [rule for rule in rules if rule.target and self._compute(rule, rule.target)]
        self.solved = set(self._step_of)
        """The fields that formulas compute."""
        self.anchors: dict[Field, Field] = {}
        """For each field that keeps its distance from another, that other."""

        def narrowness(gap: Rule) -> float:
            return (gap.bounds[1] - gap.bounds[0]) / (book.width(gap.fields[0]) or 1)

        gaps = [rule for rule in rules if rule.family is Family.GAP and not rule.target]
        for gap in sorted(gaps, key=narrowness):
            for follower, anchor in gap.fields, gap.fields[::-1]:
                if not follower.is_view and self._compute(gap, follower):
                    self.anchors[follower] = anchor
                    break
        graph = {
            step: [
                self._step_of[field]
                for field in self._ordered(step.inputs)
                if field in self._step_of
            ]
            for step in self._step_of.values()
        }
        self.steps = list(TopologicalSorter(graph).static_order())

    @property
    def ordered_formulas(self) -> list[Rule]:
        return [step.rule for step in self.steps if step.rule.target]

    def after(self, changed: Iterable[Field]) -> tuple[list[Step], set[Field]]:
        """The steps that follow a change, in order, and all the fields that may then differ."""
        steps, touched = [], set(changed)
        for step in self.steps:
            if not touched.isdisjoint(step.inputs):
                steps.append(step)
                touched |= step.outputs
        return steps, touched

    def with_fields(self, records: Records, arrays: Mapping[Field, Array]) -> Records:
        """After a change, with what depends on it recomputed."""
        changed = records.changed(arrays)
        for step in self.after(arrays)[0]:
            if step.outputs.isdisjoint(arrays):
                changed = changed.changed(step.applied(records, changed))
        return changed

    def computed_from(self, fields: Iterable[Field]) -> set[Field]:
        """These fields, and what formulas make of them."""
        touched = set(fields)
        for step in self.steps:
            if step.rule.target and not touched.isdisjoint(step.inputs):
                touched |= step.outputs
        return touched

    def needed_for(self, fields: Iterable[Field]) -> set[Field]:
        """These fields, and what their formulas are made of."""
        needed = set(fields)
        for step in reversed(self.steps):
            if step.rule.target and not needed.isdisjoint(step.outputs):
                needed |= step.inputs
        return needed

    def holding_back(self, fields: Iterable[Field]) -> set[Field]:
        """These fields, and those that must move if they are to take new values."""
        needed = self.needed_for(fields)
        return needed.union(*(pair for pair in self.anchors.items() if needed & {*pair}))

    def _compute(self, rule: Rule, result: Field) -> bool:
        """Take the rule for this field, unless it has one or would come to depend on itself."""
        inputs = bases_of(field for field in rule.fields if field is not result)
        upstream, pending = set[Field](), set(inputs)
        while pending:
            upstream |= pending
            pending = {
                source
                for field in pending
                if field in self._step_of
                for source in self._step_of[field].inputs
            } - upstream
        outputs = frozenset(rule.cell.outputs(rule.fills_blanks)) if rule.cell else result.bases
        # A key must be free to take new values, which a table of seen ones cannot give.
        stuck = rule.family in LISTS and not self._keys.isdisjoint(outputs)
        if stuck or not outputs.isdisjoint(upstream | self._step_of.keys() | self._fixed):
            return False
        self._step_of.update(dict.fromkeys(self._ordered(outputs), Step(outputs, inputs, rule)))
        return True

    def _ordered(self, fields: frozenset[Field]) -> list[Field]:
        """The same in every process, as a set's order is not."""
        return [field for field in self._book.encoder.fields if field in fields]
