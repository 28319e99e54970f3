"""A user's SQL as rules on records. An equality among them computes one of its columns."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import filterfalse

import numpy as np

from unseen.errors import RuleError
from unseen.expressions import filters
from unseen.expressions.evaluating import evaluate
from unseen.expressions.parsing import parse, tokens
from unseen.expressions.printing import sql
from unseen.expressions.solving import solve
from unseen.expressions.tree import (
    AcrossRows,
    Call,
    Column,
    Expr,
    Parent,
    across_rows,
    is_call,
    names_in,
    operands,
    transformed,
)
from unseen.expressions.values import Unsupported
from unseen.messages import listed, quoted
from unseen.model.rules.cells import Cell
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import SAMPLE, Rulebook
from unseen.options import Options
from unseen.tables.encoders.fields import Field, Records

_SOLVED = 0.9  # of the examples, which a formula must bring to meet its equality


def written_rules(text: str, book: Rulebook, postgres: bool = False) -> list[Rule] | None:
    """One for each part of an AND. None if only SQLite can evaluate it."""
    try:
        condition = transformed(parse(text, postgres), lambda node: _bound(node, text, book))
        rules = [_rule(part, text) for part in operands(condition, "and")]
        for rule in rules:
            rule.holds(book.examples)
    except Unsupported:
        # SQLite would take a misspelt name in double quotes for text.
        for token in (token for token in tokens(text) if token.kind == "quoted"):
            _found(token.unquoted, text, book)
        list(filters.verdicts([text], book.names.typed(book.examples)))
        return None
    return rules


def computing(rule: Rule, book: Rulebook, solved: Set[Field] = frozenset()) -> Rule:
    """The same with a formula, if it gives a cell that no earlier written rule does."""
    used = book.joined | book.unbounded | solved
    used |= {base for rule in book.active if rule.cell for base in rule.cell.outputs(False)}
    records = book.records_at(np.arange(min(book.records.count, SAMPLE)))
    for cell in _candidates(rule.condition, book):
        outputs = cell.outputs(False)
        unit = max((field.unit for field, _ in cell.amounts), default=0)
        formula = solve(rule.condition, cell, unit) or _rewriting(rule.condition, cell)
        if formula and {*names_in(formula)} - {cell} and outputs and used.isdisjoint(outputs):
            found = replace(rule, target=cell.view, cell=cell, formulas={cell.view: formula})
            found.fills_blanks = _gives_blanks(rule.condition, cell, formula, records)
            if rule.holds(records.changed(found.solved(records))).mean() >= _SOLVED:
                return found
    return rule


def _rewriting(condition: Expr, cell: Cell) -> Expr | None:
    """The right side of `cell = a || b`, which may keep a part of the cell's old text."""
    if isinstance(condition, Call) and condition.name == "=":
        left, right = condition.arguments
        if left == Column(cell) and is_call(right, "||"):
            return right
    return None


def spans_rows(text: str) -> bool:
    """Whether a condition reads the previous row, or an aggregate of several."""
    return any(not isinstance(node, Parent) for node in other_rows_in(text))


def without_other_rows(options: Options) -> Options:
    """With only the conditions that a single row can be put to."""
    rules, where = (filterfalse(spans_rows, texts) for texts in (options.rules, options.where))
    return replace(options, rules=list(rules), where=list(where))


def other_rows_in(text: str) -> list[AcrossRows]:
    try:
        return across_rows(parse(text))
    except Unsupported:
        return []


def _bound(node: Expr, text: str, book: Rulebook) -> Expr:
    if isinstance(node, Column):
        return Column(_found(node.name, text, book))
    if not isinstance(node, AcrossRows):
        return node
    if node in book.names.joined:
        return Column(book.names.joined[node])
    if isinstance(node, Parent):  # the name of a nested key has points too
        return Column(_found(sql(node, str), text, book))
    raise RuleError(
        text,
        "reads other rows, and here every row stands alone. Name the column whose rows belong "
        "together, with --group (group= in Python)",
    )


def _found(name: str, text: str, book: Rulebook) -> Cell | Field:
    if found := book.names.find(name):
        return found
    known = [cell.name for cell in book.names.columns.values()]
    raise RuleError(
        text,
        f"is no condition on a row: no such column: {quoted(name)}. "
        f"There is {listed(known, 20)}, and text goes in single quotes",
    )


def _rule(condition: Expr, text: str) -> Rule:
    fields = tuple(
        named.view if isinstance(named, Cell) else named for named in names_in(condition)
    )
    return Rule(Family.WRITTEN, condition, fields, text, stated=True)


def _candidates(condition: Expr, book: Rulebook) -> Iterator[Cell]:
    """One that stands alone on a side comes first, and then those with the most values."""
    equalities = (part for part in operands(condition, "or") if isinstance(part, Call))
    alone = [
        side.name
        for equality in equalities
        for side in _sides(equality)
        if isinstance(side, Column)
    ]

    def variety(cell: Cell) -> float:
        return max((book.width(field) / field.unit for field, _ in cell.amounts), default=0)

    cells = [cell for cell in names_in(condition) if isinstance(cell, Cell)]
    yield from dict.fromkeys(
        [*(cell for cell in alone if cell in cells), *sorted(cells, key=variety, reverse=True)]
    )


def _sides(condition: Call) -> Sequence[Expr]:
    """Those of `a = b`, or of `abs(a - b) <= c`."""
    first = condition.arguments[0]
    if isinstance(first, Call) and first.name == "abs" and isinstance(first.arguments[0], Call):
        return first.arguments[0].arguments
    return condition.arguments


def _gives_blanks(condition: Expr, cell: Cell, formula: Expr, records: Records) -> bool:
    """With = a blank passes anyway, so only the examples can tell that the formula decides it."""
    if cell.piece or not cell.column.blanks:
        return False
    same = evaluate(formula, records).is_null == cell.value(records).is_null
    return is_call(condition, "is") or bool(np.all(same))
