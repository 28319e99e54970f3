"""A learnt rule in the SQL that a user would write: on columns, with words and dates as text."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import groupby
from typing import Any

from unseen.expressions.functions import FUNCTIONS, JULIAN_1970
from unseen.expressions.parsing import as_expr, template
from unseen.expressions.tree import Call, Column, Constant, Expr, Lookup, call, substituted
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import Rulebook
from unseen.model.rules.wording import is_result
from unseen.tables.encoders.copies import Copy, Part
from unseen.tables.encoders.fields import Field, Kind
from unseen.tables.table import OPAQUE

ToConstant = Callable[[float], Expr]
"""From a field's value to the constant that stands for it."""

_COMPARISONS = "=", "<", "<=", ">", ">=", "between"
_FORMATS = {
    "year": "%Y",
    "month": "%m",
    "day": "%d",
    "day of year": "%j",
    "hour": "%H",
    "minute": "%M",
}
_SECONDS_TO_2000 = 946_684_800  # SQLite puts a time without a date on 1 January 2000
_CASES = {
    "{}": "x",
    "lower({})": "lower(x)",
    "upper({})": "upper(x)",
    "capitalised({})": "upper(substr(x, 1, 1)) || lower(substr(x, 2))",
}


class CellNotAtHand(Exception):
    """A rule lists a cell by its fingerprint, and no start of the rules file has that cell."""


class Exporter:
    def __init__(self, book: Rulebook) -> None:
        self._book, self._names = book, book.names

    def rule(self, rule: Rule) -> Expr:
        joined = {
            column.name: column.expression
            for column in self._book.encoder.columns
            if column.expression
        }
        return substituted(self._on_columns(rule), lambda name: joined.get(name, Column(name)))

    def _on_columns(self, rule: Rule) -> Expr:
        condition = rule.condition
        if rule.family is Family.LOOKUP and isinstance(condition, Lookup):
            *keys, (result, literal) = (self._key(key.name) for key in condition.keys)
            *values, results = condition.combinations()
            rows = [(*row[:-1], literal(row[-1])) for row in zip(*values, results, strict=True)]
            return call("=", result, _cases(keys, rows))
        if rule.family is Family.LABEL and rule.target:
            label, literal = self._key(rule.target)
            return call("is", label, self._words(rule.formulas[rule.target], literal))
        if rule.family is Family.DIFFER:
            return call("<>", *(self._key(field)[0] for field in rule.fields))
        match condition:
            case Call("=", (Column(later), Call("+" | "-" as sign, (Column(earlier), span)))):
                if later.kind is earlier.kind and (
                    moved := self._moved(later, earlier, sign, span)
                ):
                    return moved
        return self.expr(condition)

    def copy(self, copy: Copy) -> Expr:
        def part(own: Part) -> Expr:
            text: Expr = Column(self._names.pieces[own.source].name)
            if own.length:
                text = template("substr(x, start, n)", x=text, start=own.start + 1, n=own.length)
            return template(_CASES[own.case], x=text)

        made = reduce(partial(call, "||"), map(part, copy.parts))
        return call("=", Column(self._names.pieces[copy].name), made)

    def expr(self, expr: Expr) -> Expr:
        if isinstance(expr, Constant):
            return expr
        if isinstance(expr, Column):
            return self._number(expr.name)
        if isinstance(expr, Lookup):
            return self._lookup(expr, as_expr)
        assert isinstance(expr, Call)
        if expr.name in _COMPARISONS and (dates := self._dates(expr.arguments)):
            return call(expr.name, *dates)
        arguments = list(map(self.expr, expr.arguments))
        if expr.name == "-" and all(map(_julian, arguments)):
            return call("-", *filter(None, map(_julian, arguments)))
        if sql := FUNCTIONS[expr.name].sql:
            return template(sql, **dict(zip("abc", arguments, strict=False)))
        return call(expr.name, *arguments)

    def _words(self, expr: Expr, literal: ToConstant) -> Expr:
        """The formula of a label, whose results are the numbers of words."""
        match expr:
            case Constant(int() | float() as number):
                return literal(number)
            case Lookup():  # the word of another field
                return self._key(expr.keys[0].name)[0]
            case Call(name, arguments):
                parts = (
                    self._words(argument, literal) if is_result(expr, at) else self.expr(argument)
                    for at, argument in enumerate(arguments)
                )
                return call(name, *parts)
        return expr

    def _moved(self, later: Field, earlier: Field, sign: str, span: Expr) -> Expr | None:
        """That one date is so far from another, if both are dates."""
        end, start = self._date(later), self._date(earlier)
        if not end or not start:
            return None
        name, unit = ("date", "days") if later.kind is Kind.DAY else ("datetime", "seconds")
        if isinstance(span, Constant):
            return call("=", end, call(name, start, Constant(f"{sign}{span.value} {unit}")))
        ends = (later, earlier) if sign == "+" else (earlier, later)
        return call("=", self.expr(call("-", *map(Column, ends))), self.expr(span))

    def _number(self, field: Field) -> Expr:
        """The field as the number that rules are learnt on."""
        column, cell = self._book.encoder.columns[field.column], self._names.cell_of.get(field)
        if field.definition:
            return self.expr(field.definition)
        if field is column.text:
            return Column(self._names.columns[column].name)
        if field is column.form and len(column.layouts) == len(column.blanks) == 1:
            return template("x IS NULL", x=Column(self._names.columns[column].name))
        if date := self._date(field):
            sql = f"julianday(x) - {JULIAN_1970}" if field.kind is Kind.DAY else "unixepoch(x)"
            return template(sql, x=date)
        if (
            cell
            and cell.moment
            and field.part in _FORMATS
            and (cell.is_date or not cell.moment.reading.dated)
        ):
            return template(
                "CAST(strftime(f, x) AS INTEGER)", f=_FORMATS[field.part], x=Column(cell.name)
            )
        if cell and cell.moment and not field.is_view and not cell.moment.reading.dated:
            return template(f"unixepoch(x) - {_SECONDS_TO_2000}", x=Column(cell.name))
        is_amount = cell and not field.is_view and cell.amounts == [(field, 1)]
        return Column(cell.name if cell and is_amount else self._names.fields[field])

    def _date(self, field: Field) -> Expr | None:
        """As ISO text, if it is a date."""
        cell = self._names.cell_of.get(field)
        if not cell or not cell.is_date or field.part not in ("", "date"):
            return None
        return call("date", Column(cell.name)) if field.part else Column(cell.name)

    def _dates(self, arguments: Sequence[Expr]) -> list[Expr] | None:
        """Both sides of a comparison as ISO text, if they are dates."""
        first = arguments[0]
        if not isinstance(first, Column) or not self._date(first.name):
            return None
        literal, found = self._key(first.name)[1], []
        for argument in arguments:
            if isinstance(argument, Column):
                found.append(self._date(argument.name))
            elif isinstance(argument, Constant) and isinstance(argument.value, int | float):
                found.append(literal(argument.value))
            else:
                found.append(
                    self._lookup(argument, literal) if isinstance(argument, Lookup) else None
                )
        return [expr for expr in found if expr] if all(found) else None

    def _key(self, field: Field) -> tuple[Expr, ToConstant]:
        """The field as it is best compared with listed values."""
        column, cell = self._book.encoder.columns[field.column], self._names.cell_of.get(field)
        if field.kind is Kind.CELL:
            records, whole = self._book.examples, self._names.columns[column]
            texts = dict(zip(records[field].tolist(), whole.value(records).cells(), strict=True))

            def cell_of(value: float) -> Expr:
                if value not in texts:
                    raise CellNotAtHand
                return Constant(texts[value])

            return Column(whole.name), cell_of
        if date := self._date(field):
            return date, lambda value: Constant(field.show(value))
        if cell and field.kind is Kind.WORD:
            return Column(cell.name), lambda value: Constant(field.show(value).removeprefix(OPAQUE))
        if cell and field.kind is Kind.CHAR:
            place = next(piece for piece in column.pieces if field in piece.fields).fields.index(
                field
            )
            char = template("nullif(substr(x, n, 1), '')", x=Column(cell.name), n=place)
            return char, lambda value: Constant(field.show(value))
        if cell and cell.is_date and field.part == "weekday":
            weekday = template("strftime('%w', x)", x=Column(cell.name))
            return weekday, lambda value: Constant(f"{(value + 1) % 7:.0f}")
        return self._number(field), lambda value: as_expr(float(value))

    def _lookup(self, lookup: Lookup, literal: ToConstant) -> Expr:
        keys, values = [self._key(key.name) for key in lookup.keys], lookup.combinations()
        if lookup.results is not None:
            results = (
                literal(number) if number == number else Constant(None)
                for number in lookup.results.tolist()
            )
            return _cases(keys, list(zip(*values, results, strict=True)))
        (last, to_constant), rows = keys[-1], list(zip(*values, strict=True))
        lists = [
            (*start, _among(last, [to_constant(row[-1]) for row in own]))
            for start, own in groupby(rows, lambda row: row[:-1])
        ]
        return _cases(keys[:-1], lists) if lists else template("x IS NULL", x=last)


def _cases(keys: Sequence[tuple[Expr, ToConstant]], rows: Sequence[tuple[Any, ...]]) -> Expr:
    """Each of the sorted rows has a value for each key, and then its result."""
    if not keys or not rows:
        return rows[0][-1] if rows else Constant(None)
    (key, literal), parts = keys[0], list[Expr]()
    for value, own in groupby(rows, lambda row: row[0]):
        parts += literal(value), _cases(keys[1:], [row[1:] for row in own])
    return call("case of", key, *parts)


def _among(key: Expr, options: Sequence[Expr]) -> Expr:
    """A NULL among the options would make every other value pass."""
    known = [option for option in options if option != Constant(None)]
    return call("in", key, *known) if known else template("x IS NULL", x=key)


def _julian(expr: Expr) -> Expr | None:
    """The Julian day in a count of days from 1970."""
    if isinstance(expr, Call) and expr.name == "-" and expr.arguments[1] == Constant(JULIAN_1970):
        return expr.arguments[0]
    return None
