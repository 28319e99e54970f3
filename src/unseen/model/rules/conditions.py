"""The rules that are built in more than one place: by learning, and from a rules file."""

from collections.abc import Sequence

import numpy as np

from unseen.expressions.arrays import Array
from unseen.expressions.evaluating import evaluate
from unseen.expressions.parsing import template
from unseen.expressions.tree import Column as Name
from unseen.expressions.tree import Expr, Lookup, joined, names_in
from unseen.messages import listed_plainly
from unseen.model.rules.rule import Family, Rule
from unseen.tables.encoders.column import Column
from unseen.tables.encoders.fields import Field, Kind, Records, defined

UNITS = {Kind.MONTH: " months", Kind.DAY: " days", Kind.SECOND: " seconds"}
MOST_NAMED, MOST_GAPS_NAMED = 8, 6  # values in the text of a rule


def in_range(field: Field, low: float, high: float, step: float = 0) -> Rule:
    show = field.show
    if low > high:
        span = "nothing"
    elif np.isinf(low) or np.isinf(high):
        span = f"at least {show(low)}" if np.isfinite(low) else f"at most {show(high)}"
    else:
        span = f"{show(low)} to {show(high)}"
    text = f"{field.name} is {span}" + (f" in steps of {step:g}" if step > 1.5 * field.unit else "")
    condition = _within(field, low, high, step)
    return Rule(Family.RANGE, condition, (field,), text, soft=True, bounds=(low, high))


def one_of(field: Field, values: Sequence[float] | Array) -> Rule:
    text = f"{field.name} is one of the {len(values):,} listed"
    if len(values) <= MOST_NAMED:
        text = f"{field.name} is {listed_plainly([*map(field.show, values)], 'or')}"
    return Rule(Family.SEEN, among(field, values), (field,), text, looseness=len(values))


def among(field: Field, values: Sequence[float] | Array) -> Lookup:
    axis = np.unique(np.asarray(values, float))
    return Lookup((Name(field),), (axis,), np.arange(len(axis)))


def gap(
    later: Field,
    earlier: Field,
    low: float,
    high: float,
    step: float = 0,
    values: Array | None = None,
) -> Rule:
    view, unit = gap_view(later, earlier), UNITS.get(later.kind, "")
    condition, span = _within(view, low, high, step), f"{low:.12g} to {high:.12g}"
    if values is not None:
        if len(values) < (high - low) / (step or view.unit) + 0.5:
            condition = joined("and", [condition, among(view, values)])
        if len(values) <= MOST_GAPS_NAMED:
            span = listed_plainly([f"{value:.12g}" for value in values], "or")
    text = f"{view.name} is {span}{unit}"
    rule = Rule(
        Family.GAP, condition, (later, earlier), text, soft=bool(low < high), bounds=(low, high)
    )
    if low == high:
        sign = "+" if low > 0 else "-"
        rule.text = f"{later.name} = {earlier.name}" + (
            f" {sign} {abs(low):.12g}{unit}" if low else ""
        )
        formula = template(f"x {sign} n" if low else "x", x=earlier, n=abs(low))
        rule.condition = template("x = y", x=later, y=formula)
        if not later.is_view:
            rule.target, rule.formulas = later, {later: formula}
    return rule


def gap_view(later: Field, earlier: Field) -> Field:
    unit = UNITS.get(later.kind, "")
    return defined(
        f"{later.name} - {earlier.name}",
        Kind.NUMBER,
        later.column,
        template("a - b", a=later, b=earlier),
        show=lambda gap: f"{gap:.12g}{unit}",
        places=max(later.places, earlier.places),
    )


def formula(
    family: Family,
    result: Field,
    inputs: Sequence[Field],
    expr: Expr,
    text: str,
    slack: float | None = None,
) -> Rule:
    """The result is the expression, rounded if it must be, or else within the `slack` of it."""
    if result.digits:  # its format keeps so many digits, and no fixed number of decimals
        relative = 10.0 ** (2 - min(result.digits, 14))
        room = result.unit / 2 if slack is None else slack
        sql = "abs(x - e) <= room + relative * abs(x)"
        condition = template(
            sql, x=result, e=expr, room=room + 2e-6 * result.unit, relative=relative
        )
    elif slack:
        condition = template("abs(x - e) <= room", x=result, e=expr, room=slack)
    else:
        exact = slack == 0 or places_in(expr) <= result.places
        condition = template(
            "x = e" if exact else "x = round(e, n)", x=result, e=expr, n=result.places
        )
    return Rule(family, condition, (result, *inputs), text, result, {result: expr})


def places_in(expr: Expr) -> float:
    """The decimals of its exact value, which are endless for a quotient or a float."""
    nothing = Records(0, {field: np.zeros(0) for field in names_in(expr)})
    places = evaluate(expr, nothing).as_numbers().places
    return np.inf if places is None else places


def check_digit(column: Column, layout: int, scheme: str, text: str) -> Rule:
    """It is a rule on the cell as it is written. The sampler meets it last, by mending the text."""
    cell: Expr = Name(column.text)
    if len(column.layouts) + len(column.blanks) > 1:
        cell = template("CASE WHEN form = n THEN cell END", form=column.form, n=layout, cell=cell)
    condition = template("has_check_digit(cell, scheme)", cell=cell, scheme=scheme)
    fields = column.text, column.form
    return Rule(Family.CHECK_DIGIT, condition, fields, text, check=(layout, scheme))


def in_steps(field: Field, start: Expr | float, step: Expr | float) -> Expr:
    """A number with significant digits counts as a float, whose remainder would not be exact."""
    offset = "round(x - start, places)" if field.digits else "x - start"
    return template(
        f"mod({offset}, step) = 0", x=field, start=start, step=step, places=field.places
    )


def _within(field: Field, low: float, high: float, step: float) -> Expr:
    if low > high:
        return template("x IS NULL", x=field)
    sql = (
        "x >= low"
        if high == np.inf
        else "x <= high"
        if low == -np.inf
        else "x BETWEEN low AND high"
    )
    bounds = template(sql, x=field, low=low, high=high)
    return (
        joined("and", [bounds, in_steps(field, low, step)]) if step > 1.5 * field.unit else bounds
    )
