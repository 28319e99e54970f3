"""What the audit of a trial batch adds to the learnt rules.

All of it rests on statistics, so it steers new rows and never changes the closure.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from unseen.errors import RuleError
from unseen.expressions.parsing import as_expr, template
from unseen.expressions.tree import is_call
from unseen.model.rules.conditions import gap
from unseen.model.rules.plan import Plan
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import Rulebook
from unseen.model.rules.written import computing, written_rules
from unseen.tables.encoders.fields import Field, Kind, defined
from unseen.tables.encoders.numbers import Number

_REST = "the rest of its sum"

Names = tuple[str, ...]
Terms = tuple[tuple[str, int], ...]
"""Columns with their signs."""


@dataclass(frozen=True)
class Mends:
    conditions: Names = ()
    """In SQL."""
    sums: tuple[Terms, ...] = ()
    """One column of each is drawn as what the others leave, give or take what a real row has."""
    ties: tuple[Names, ...] = ()
    """In a related table, their cells are those of the row's template."""

    # Only for a table whose rows stand alone.
    near: Names = ()
    """The columns that are drawn near those of one real row, and not each from its own donor."""
    unique: tuple[Names, ...] = ()
    """Keys that the rows broke, and so that no tie may have."""
    is_loose: bool = False
    """Whether ties that overlap may come from different real rows, and thin rules are dropped."""
    lifted: Names = ()
    """The columns that no longer follow those which only seemed to fix them."""


NO_MENDS = Mends()


def with_audited(book: Rulebook, conditions: Iterable[str]) -> Rulebook:
    """They are likely rules that nobody has stated, so they give way to edits and conditions."""
    if not (conditions := list(conditions)):
        return book
    book, solved = book.copy(), Plan(book).solved
    solved |= {rule.fields[0] for rule in book.likely if completes_a_sum(rule)}
    for text in conditions:
        for rule in bound_rules(text, book):
            # A column that has a formula keeps it, and the equality is solved for another.
            rule = rule if is_call(rule.condition, "or") else computing(rule, book, solved)
            solved |= {*rule.cell.outputs(False)} if rule.cell else set()
            book.likely.append(replace(rule, family=Family.AUDITED, soft=True, stated=False))
    return book


def with_sums(book: Rulebook, sums: Collection[Terms], fixed: Collection[Field]) -> Rulebook:
    """Each is a gap between the most varied column that is still drawn, and the rest."""
    book = book.copy()
    if not sums:
        return book
    plan = Plan(book)
    taken = {*plan.solved, *fixed}
    for terms in sums:
        numbers = {column.name: column.scalar for column in book.encoder.own}
        signs = {
            own.field: sign for name, sign in terms if isinstance(own := numbers.get(name), Number)
        }
        free = (
            field
            for field in signs
            if field not in taken and field not in plan.needed_for(signs.keys() - {field})
        )
        if len(signs) < len(terms) or not (field := max(free, key=book.distinct, default=None)):
            continue
        taken.update(plan.needed_for(signs))  # the others are drawn first, so none may wait for it
        rest = reduce(
            lambda expr, other: template(
                "e - coalesce(x, 0)" if signs[other] == signs[field] else "e + coalesce(x, 0)",
                e=expr,
                x=other,
            ),
            (other for other in signs if other is not field),
            as_expr(0),
        )
        places = max(other.places for other in signs)
        view = defined(_REST, Kind.NUMBER, field.column, rest, places=places)
        gaps = book.records[field] - book.records[view]
        book.likely.append(
            gap(field, view, np.nanmin(gaps) - field.unit, np.nanmax(gaps) + field.unit)
        )
    return book


def completes_a_sum(rule: Rule) -> bool:
    """Whether its first field is drawn as a gap from its second, a sum of others."""
    return rule.family is Family.GAP and rule.fields[1].name == _REST


def without_thin_rules(book: Rulebook) -> Rulebook:
    """Together, the many likely rules on what a category goes with allow little but real rows."""
    book = book.copy()
    book.likely = [
        rule
        for rule in book.likely
        if rule.family not in (Family.RANGE_BY_CATEGORY, Family.COMBINATIONS)
        if rule.family is not Family.LOOKUP or len(rule.fields) <= 2
    ]
    return book


def bound_rules(text: str, book: Rulebook) -> list[Rule]:
    """None if the records lack something that it names."""
    try:
        return written_rules(text, book) or []
    except RuleError:
        return []
