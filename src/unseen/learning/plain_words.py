"""A learnt rule as a person would say it: of whole columns, wherever that is true."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from unseen.expressions.arrays import Array, numbered_cells, present
from unseen.learning.learner import Learner
from unseen.messages import listed_plainly
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.statements import Statement, statement_of
from unseen.tables.encoders.fields import Field, Kind

_WIDTH = 200


def plainly(model: Learner, rule: Rule) -> Statement:
    said = statement_of(model, rule)
    if not model.is_table:
        return said
    if rule.family is Family.FORMULA and len(said.text) > _WIDTH and rule.target:
        inputs = [field.name for field in rule.fields if field is not rule.target]
        text = f"{rule.target.name} is computed from {listed_plainly(inputs, width=_WIDTH)}"
        return replace(said, text=text)
    if rule.family in (Family.GAP, Family.FORMULA):
        return _of_numbers_within(model, said)
    text = rule.text
    if rule.family is Family.COMBINATIONS:
        text = _as_a_condition(model, *rule.fields) or text
    for field in rule.fields if rule.family in _BY_WORDS else ():
        if stands_for_its_cell(model, field, rule):
            text = text.replace(field.name, str(model.encoder.columns[field.column].name))
    return replace(said, text=text)


_BY_WORDS = Family.LOOKUP, Family.COMBINATIONS, Family.RANGE_BY_CATEGORY


def merged(statements: Sequence[Statement]) -> Iterator[Statement]:
    """One statement for all the columns that are blank together, and one for all times hhmm."""
    groups: dict[object, list[Statement]] = {}
    for at, said in enumerate(statements):
        key: object = at
        if len(said.rules) == 1 and said.book and not said.exceptions:
            [rule], records = said.rules, said.book.examples
            if rule.family is Family.CLOCK:
                key = "are times hhmm"
            elif rule.family is Family.LOOKUP and len(rule.fields) == 2:
                columns = [said.book.encoder.columns[at] for at in rule.columns]
                blanks = [records[own.form] >= len(own.layouts) for own in columns]
                if {*rule.fields} == {own.form for own in columns} and (
                    blanks[0] == blanks[1]
                ).all():
                    key = "are blank together", blanks[0].tobytes()
        groups.setdefault(key, []).append(said)
    for key, own in groups.items():
        names = list(dict.fromkeys(name for said in own for name in said.columns))
        if isinstance(key, int) or len(names) < 2:
            yield own[0]
        else:
            text = (
                f"{listed_plainly(names, width=_WIDTH)} {key[0] if isinstance(key, tuple) else key}"
            )
            yield replace(own[0], text=text, columns=names, rules=[said.rules[0] for said in own])


def _of_numbers_within(model: Learner, said: Statement) -> Statement:
    """A field that is the only number of its cell has the name of the whole column."""
    [rule] = said.rules
    cells = (model.names.cell_of.get(field) for field in rule.fields if field.kind is Kind.NUMBER)
    parts = [
        str(cell.column.name)
        for cell in cells
        if cell and cell.piece and cell.piece.name == cell.column.name
    ]
    if parts:
        return replace(said, text=f"{said.text} (of the number within {listed_plainly(parts)})")
    return said


def stands_for_its_cell(model: Learner, field: Field, rule: Rule) -> bool:
    """Whether the rule would be as true of the whole cell as it is of this word."""
    column = model.encoder.columns[field.column]
    if field.kind not in (Kind.WORD, Kind.NUMBER) or field.name == column.name:
        return False
    deciding = rule.fields[:-1] if field is rule.fields[-1] and rule.target else [field]
    if rule.family is not Family.LOOKUP and field.kind is Kind.NUMBER:
        return False
    rows = present(sum(model.records[own] for own in rule.fields))  # type: ignore[arg-type]
    given = [model.records[own][rows] for own in deciding]
    return _count(*given) == _count(*given, numbered_cells(model.records[column.text][rows]))


def _count(*columns: Array) -> int:
    return len(np.unique(np.array(columns, float), axis=1).T)


def _as_a_condition(model: Learner, *pair: Field) -> str | None:
    """Where one field has two values, the values of the other that allow only one of those."""
    for binary, other in pair, pair[::-1]:
        if model.distinct(binary) != 2 or other.kind is Kind.FLAG:
            continue
        parts = []
        for value, opposite in model.counts(binary)[0], model.counts(binary)[0][::-1]:
            mine, theirs = (
                model.records[other][model.records[binary] == own] for own in (value, opposite)
            )
            if len(only := np.setdiff1d(mine[present(mine)], theirs)):
                values = listed_plainly([other.show(value) or "blank" for value in only], "or")
                name = (
                    binary.sources[0].name
                    if binary.kind is Kind.FLAG and binary.is_view
                    else binary.name
                )
                answer = listed_plainly([binary.show(value)])
                parts.append(f"{name} is {answer} where {other.name} is {values}")
        return ", and ".join(parts)
    return None
