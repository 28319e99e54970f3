"""A learnt formula for people: SQL on the names of fields, in which a date is a count of days."""

from unseen.expressions.printing import sql
from unseen.expressions.tree import Call, Column, Constant, Expr, Lookup, call
from unseen.tables.encoders.fields import Field, Kind


def shown(expr: Expr, label: Field | None = None) -> str:
    """If it gives the words of a `label`, its results are shown as those."""
    return sql(_named(expr, label), str)


def _named(expr: Expr, label: Field | None) -> Expr:
    match expr:
        case Column(field):
            return Column(field.name)
        case Constant(int() | float() as number) if label:
            return _value(label, number)
        case Lookup(keys=(Column(field),)) if expr.results is None:
            values = [_value(field, value) for value in expr.combinations()[0].tolist()]
            if field.kind is Kind.FLAG and values in ([Constant("blank")], [Constant("filled")]):
                sign = "is" if values == [Constant("blank")] else "is not"
                return call(sign, Column(field.name), Constant(None))
            return call("in" if len(values) > 1 else "=", Column(field.name), *values)
        case Lookup():  # the word of another field
            return Column(expr.keys[0].name.name)
        case Call(name, arguments):
            own = (label if is_result(expr, at) else None for at in range(len(arguments)))
            return call(name, *map(_named, arguments, own))
    return expr


def is_result(expr: Call, place: int) -> bool:
    """Whether that argument is one of the results of a CASE."""
    return expr.name == "case" and (place % 2 == 1 or place == len(expr.arguments) - 1)


def _value(field: Field, value: float) -> Expr:
    text = field.show(value).removeprefix("\0")
    return Column(text) if field.kind is Kind.NUMBER else Constant(text)
