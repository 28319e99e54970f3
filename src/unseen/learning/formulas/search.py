"""The search itself: exact sums first, and then a formula for each field from the finest on."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import numpy as np

from unseen.expressions.arrays import present
from unseen.expressions.tree import Call, Column, Expr, call, names_in
from unseen.learning.facts import Facts
from unseen.learning.formulas.branching import FormulaBranches, Questions
from unseen.learning.formulas.cases import by_cases
from unseen.learning.formulas.discrete import month_steps, remainders
from unseen.learning.formulas.labels import label_rules
from unseen.learning.formulas.proposals import FEWEST_ROWS, Problem, problems_of
from unseen.learning.formulas.rates import by_rates
from unseen.learning.formulas.screening import most_predictive
from unseen.learning.formulas.sums import Sum, sums_among
from unseen.learning.formulas.targets import Sample, Target, bits_in, judge, targets_of
from unseen.model.rules.rule import Rule
from unseen.model.rules.rulebook import FEW_VALUES
from unseen.tables.encoders.fields import Field, Kind, bases_of

_MOST_ATOMS = 9  # products are sought among this many inputs, those that predict the result best
_MOST_JUDGED = 3  # only this many of the best formulas are tested on all rows
_EXCEPTION = 10_000  # the cost in bits of one exception, which outweighs any formula's length
# Longer products are tried only if products of two leave at most this share of the variance.
_PROMISING = 0.4
_FEWEST_ROWS_FOR_CASES = 20
_FEWEST_STEPS = 5  # a coarser field equals almost any product, to within rounding


def learn(facts: Facts, thorough: bool = True) -> None:
    """Unless `thorough`, it seeks no cases, remainders or labels."""
    if facts.records.count >= FEWEST_ROWS and len(facts.related(*Kind)) > 1:
        with np.errstate(all="ignore"):
            # The parts of a single value are seldom more than a sum or a product of each other.
            _Search(facts, thorough and len(facts.encoder.columns) > 1).run()


class _Search:
    def __init__(self, facts: Facts, thorough: bool) -> None:
        self._facts, self._thorough, self._sample = facts, thorough, Sample(facts)
        self._questions = Questions(self._sample)
        self._formulas = {rule.target: rule for rule in facts.active if rule.target}
        self._sums: list[Sum] = []

    def run(self) -> None:
        facts = self._facts
        fields = [
            quantity
            for quantity in facts.quantities
            if not quantity.is_view and quantity not in self._formulas
        ]
        self._sums = list(sums_among(self._sample, fields))
        own = sorted((field for field in fields if field not in facts.joined), key=self._turn)
        if self._thorough:
            for field in own:
                self._seek_listed(field)
        for field in (other for other in own if other not in self._formulas):
            for excluded in self._exclusions(field):
                if any(
                    self._solved(candidate, self._stages(candidate, excluded))
                    for candidate in targets_of(self._sample, field, excluded)
                ):
                    break
        for found in self._sums:
            self._orient(found)
        if self._thorough and self._sample.count >= _FEWEST_ROWS_FOR_CASES:
            for field in facts.related(Kind.WORD):
                if field not in facts.joined:
                    self._seek_label(field)

    def _seek_listed(self, field: Field) -> None:
        """Try two fixed forms: a remainder, and a date plus a column's number of months.

        They are tried before any fitting, which could find the same relation backwards and
        compute an input from the result.
        """
        excluded = self._after(field)
        if field.kind is Kind.NUMBER:
            target = Target(self._sample, field)
            self._solved(target, [map(FormulaBranches, remainders(target, excluded))])
        elif field.kind is Kind.DAY:
            for target in targets_of(self._sample, field, excluded):
                steps = (step for step in month_steps(target, excluded) if len(names_in(step)) > 1)
                self._solved(target, [map(FormulaBranches, steps)])

    def _seek_label(self, field: Field) -> None:
        excluded = self._after(field).union(self._facts.encoder.columns[field.column].bases)
        for rule, rivals in label_rules(self._sample, self._questions, field, excluded):
            if self._accept(rule, rivals):
                return

    def _exclusions(self, field: Field) -> list[frozenset[Field]]:
        """Sets of fields that the formula may not use. The search tries each set in turn.

        Each has one member of every sum that the field is in, so that those sums are not found
        again.
        """
        after = self._after(field) | {self._facts.encoder.columns[field.column].form}
        records = self._sample.records
        rows = np.nan_to_num(records[field]) != 0
        members = []
        for found in (found for found in self._sums if field in found.rule.bases):
            others = [other for other in found.rule.fields if field not in other.bases]
            # To leave out a part that is mostly blank or zero would change nothing.
            filled = [
                other for other in others if (np.nan_to_num(records[other][rows]) != 0).mean() > 0.5
            ]
            members.append(sorted(filled or others, key=self._fineness))
        # With other factors than 1, the widest field of a sum is the only one that it can compute.
        sums = (found for found in self._sums if field in found.rule.bases)
        ends = (-1, 0) if all(found.is_plain for found in sums) else (-1,)
        choices = (after | bases_of(own[end] for own in members) for end in ends)
        return list(dict.fromkeys(choices))

    def _solved(self, target: Target, stages: Iterable[Iterable[FormulaBranches]]) -> bool:
        """Of the formulas that one stage proposes, the shortest with the fewest exceptions wins."""
        best: list[tuple[float, FormulaBranches]] = []
        for stage in stages:
            costs = ((self._cost(target, found), found) for found in stage)
            best += (pair for pair in costs if pair[0] < np.inf)
            if any(cost < _EXCEPTION for cost, _ in best):
                break
        for _, found in sorted(best, key=lambda pair: pair[0])[:_MOST_JUDGED]:
            rule = (
                target.clock_rule(found.formula) if target.by_clock else target.rule(found.formula)
            )
            if self._accept(rule, found.rivals):
                return True
        return False

    def _cost(self, target: Target, found: FormulaBranches) -> float:
        formula = target.whole(found.formula) if target.by_clock else found.formula
        judged = target.filled & present(self._sample.values(formula))
        fitting = target.fitting(formula)
        exceptions = (judged & ~fitting).sum()
        if exceptions > self._facts.dirt_among(judged.sum()) or not names_in(formula):
            return np.inf
        if not target.is_evident(formula, fitting) or target.is_reversed(formula):
            return np.inf
        unjudged = target.filled & ~judged
        filled = present(self._sample.matrix(list(map(Column, names_in(formula))))).all(axis=1)
        misses = abs(self._sample.values(formula) - target.own) / target.errors
        # Dirt is far off. A formula that is often just beside the value is only nearly right.
        is_approximate = (misses[judged & ~fitting] < 5).sum() > max(exceptions / 2, 1)
        if is_approximate or (unjudged & filled).sum() > self._facts.dirt_among(judged.sum()):
            return np.inf
        return float(
            _EXCEPTION * max(exceptions - self._facts.tolerance, unjudged.any() / 2)
            + bits_in(formula)
        )

    def _stages(
        self, target: Target, excluded: frozenset[Field]
    ) -> Iterator[Iterable[FormulaBranches]]:
        """The simplest kinds of formula come first."""
        sample, rows = self._sample, target.filled
        whole = (lambda expr: expr) if target.by_clock else target.whole
        if rows.sum() < FEWEST_ROWS:
            return
        if self._thorough and not target.by_clock:
            yield map(FormulaBranches, month_steps(target, excluded))
        atoms = sample.atoms(excluded)
        if target.by_clock:
            atoms = [atom for atom in atoms if {*names_in(atom)}.isdisjoint(sample.clocks)]
        if not self._questions.bear_on(target.values, excluded, target.origin):
            return
        wide = list(problems_of(target, atoms))
        problems = list(map(_narrowed, wide))
        if np.nanmax(target.values) - np.nanmin(target.values) >= _FEWEST_STEPS * target.step:
            for degree, problem in product((2, 4 if self._thorough else 3), problems):
                if problem.unexplained <= _PROMISING:
                    yield (FormulaBranches(whole(expr)) for expr in problem.formulas(degree))
        if self._thorough and not target.by_clock and rows.sum() >= _FEWEST_ROWS_FOR_CASES:
            narrow, every = (own[0] if own else Problem(target, []) for own in (problems, wide))
            found = by_cases(narrow, every.atoms, self._questions, excluded)
            # Constants by category alone are a lookup, which is learnt elsewhere.
            yield (
                candidate
                for candidate in found
                if candidate.has_threshold or not _is_lookup(candidate.formula)
            )
            if target.field.kind is Kind.NUMBER and self._facts.distinct(target.field) > FEW_VALUES:
                yield by_rates(target, narrow.atoms, self._questions.kinds(excluded))

    def _accept(self, rule: Rule, rivals: Sequence[Expr] = ()) -> bool:
        """Record the rule if the examples support it.

        The `rivals` are the same formula with its thresholds as low or as high as the examples
        allow. Output must agree with them too, so it avoids the values for which the case is
        unknown.
        """
        facts = self._facts
        if not judge(facts, rule):
            return False
        if rule.target and rule in facts.active[-1:] + facts.likely[-1:]:
            self._formulas[rule.target] = rule
            for rival in rivals:
                agreeing = call("is", rule.formulas[rule.target], rival)
                likely_rule = Rule(rule.family, agreeing, rule.fields[1:], rule.text)
                if likely_rule.holds(facts.records).all():
                    facts.likely.append(likely_rule)
        return True

    def _orient(self, found: Sum) -> None:
        """Choose which field of a sum is computed: one with no formula, or else the longest."""
        facts, rule = self._facts, found.rule
        rules = facts.active if rule in facts.active else facts.likely
        if rule not in rules:
            return
        ways = {field: way for field, way in found.ways().items() if field not in facts.joined}
        bits = {
            follower: bits_in(own.formulas[follower])
            for follower, own in self._formulas.items()
            if follower in ways
        }
        for field in sorted(ways, key=lambda follower: -bits.get(follower, np.inf)):
            if self._after(field).isdisjoint(rule.bases - {field}):
                if former := self._formulas.get(field):
                    former.target, former.formulas = None, {}
                self._formulas[field] = ways[field]
                rules[rules.index(rule)] = ways[field]
                return
        if ways:
            rule.target, rule.formulas = None, {}

    def _after(self, field: Field) -> frozenset[Field]:
        """The field, and all that is computed from it."""
        found, new = set[Field](), set(field.bases)
        while new:
            found |= new
            new = {target for target, rule in self._formulas.items() if rule.bases & found} - found
        return frozenset(found)

    def _turn(self, field: Field) -> tuple[int, float, float]:
        """The order of the search: fine amounts, then dates from the latest on, then categories."""
        is_class = self._facts.distinct(field) <= FEW_VALUES
        if field.kind is not Kind.NUMBER:
            return 1, 0, -float(np.nanmean(self._sample.records[field]))
        # A meter's reading is only as fine as its gap from the one before.
        gaps = (
            self._sample.values(gap) for gap in self._sample.differences if field in names_in(gap)
        )
        steps = (float(np.subtract(*np.quantile(gap, [0.9, 0.1]))) / field.unit for gap in gaps)
        return 2 * is_class, -min([self._fineness(field), *steps]), -sum(self._facts.span(field))

    def _fineness(self, field: Field) -> float:
        values = self._facts.counts(field)[0]
        return (
            float(np.subtract(*np.quantile(values, [0.9, 0.1])) / field.unit)
            if not field.digits
            else np.inf
        )


def _narrowed(problem: Problem) -> Problem:
    rows = problem.rows
    places = most_predictive(problem.target.values[rows], problem.values[rows], _MOST_ATOMS)
    return Problem(problem.target, [problem.atoms[at] for at in places] or problem.atoms[:1])


def _is_lookup(formula: Expr) -> bool:
    return (
        isinstance(formula, Call)
        and formula.name == "case"
        and not any(names_in(piece) for piece in formula.arguments[1::2])
    )
