"""Exact sums. One holds whichever of its fields is computed, so that can be chosen last."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from unseen.expressions.arrays import present
from unseen.expressions.tree import Column
from unseen.learning.facts import hull
from unseen.learning.formulas.polynomials import Polynomial
from unseen.learning.formulas.proposals import Problem, problems_of
from unseen.learning.formulas.targets import Sample, Target, judge
from unseen.model.rules.rule import Rule
from unseen.tables.encoders.fields import Field, Kind

_EXACT, _TWO_UNITS = 1e-3, 4.01  # times the error of rounding
_ROUNDED_WIDTH = 30  # how many times its slack a sum of rounded parts must vary


@dataclass
class Sum:
    problem: Problem
    polynomial: Polynomial
    rule: Rule
    slack: float | None

    @property
    def is_plain(self) -> bool:
        """Whether every field in it has the factor 1 or -1."""
        return all(abs(factor) == 1 for term, factor in self.polynomial.factors.items() if term)

    def ways(self) -> dict[Field, Rule]:
        """As it is, and solved for each other field that it gives exactly, the widest first."""
        target, atoms, factors = self.problem.target, self.problem.atoms, self.polynomial.factors
        ways = {target.field: self.rule}
        has_blanks = not target.filled.all() and not all(isinstance(expr, Column) for expr in atoms)
        if self.slack or has_blanks:
            return ways
        for term, sign in reversed(factors.items()):
            atom = atoms[term[0]] if term else None
            if isinstance(atom, Column) and abs(sign) == 1 and not atom.name.is_view:
                rest = {other: -sign * factor for other, factor in factors.items() if other != term}
                solved = Polynomial({(len(atoms),): Fraction(sign), **rest})
                rule = Target(target.sample, atom.name).rule(
                    solved.expr([*atoms, Column(target.field)])
                )
                ways[atom.name] = replace(
                    rule, support=self.rule.support, exceptions=self.rule.exceptions
                )
        return ways


def sums_among(sample: Sample, fields: Sequence[Field]) -> Iterator[Sum]:
    """Each field is fitted to the narrower ones, so a total comes out in terms of its parts."""
    facts, free = sample.facts, list[Field]()
    years = (field for field in facts.related(Kind.PART) if field.part == "year")
    views = [*years, *(field for field in facts.related(Kind.DAY) if field.is_view)]
    parts = [field for field in facts.related(Kind.PART) if field.part in ("month", "day", "hour")]

    def turn(one: Field) -> tuple[bool, bool, float, float]:
        return (
            one not in facts.joined,
            one.kind != Kind.NUMBER,
            facts.width(one),
            sum(facts.span(one)),
        )

    for field in sorted(fields, key=turn):
        # A column may number a part of a date in its own way, as hours from 1 to 24 do.
        alike = (part for part in parts if abs(facts.width(part) - facts.width(field)) <= 1)
        atoms = [Column(source) for source in [*free, *views, *alike] if field not in source.bases]
        found = next(filter(None, map(_sum, problems_of(Target(sample, field), atoms))), None)
        if found:
            yield found
        if not found or found.slack:
            free.append(field)
        elif len(sources := found.rule.bases - {field}) == 1 and sources <= facts.joined:
            # This field records a total. Later sums should name it and not its parts.
            records = sample.records
            free = [
                field
                if source in sources and np.array_equal(records[source], records[field])
                else source
                for source in free
            ]


def _sum(problem: Problem) -> Sum | None:
    target, facts = problem.target, problem.target.sample.facts
    if not (polynomial := problem.sum()) or not any(polynomial.factors):
        return None
    expr = polynomial.expr(problem.atoms)
    misses = abs(target.sample.values(expr) - target.own)
    worst = hull(misses / target.errors, facts.dirt_among(present(misses).sum()))[1]
    # Parts that were each rounded may be a little off their total.
    slack = float(np.ceil(worst / 2 - _EXACT) * target.field.unit) if worst > 2 * _EXACT else None
    found = Sum(problem, polynomial, target.rule(expr, slack), slack)
    if slack and not (
        found.is_plain
        and worst <= _TWO_UNITS
        and facts.width(target.field) >= _ROUNDED_WIDTH * slack
    ):
        return None
    return found if target.is_evident(expr, present(misses)) and judge(facts, found.rule) else None
