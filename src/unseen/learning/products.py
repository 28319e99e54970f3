"""Formulas: a field is a product or a ratio of others, to within rounding."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, combinations, islice, permutations

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.parsing import template
from unseen.expressions.tree import Column, Lookup
from unseen.expressions.values import places_of
from unseen.learning.facts import Facts, apart, hull
from unseen.learning.sums import Sum
from unseen.learning.words import FEW_VALUES
from unseen.records.fields import Field, Kind, Records, Selection, defined
from unseen.rulebook.conditions import formula
from unseen.rulebook.rule import Family, Rule

_FORMS: Mapping[str, Callable[[Array], Array]] = {
    "* {}": lambda x: x,
    "/ {}": lambda x: 1 / x,
    "* {}^2": np.square,
    "/ {}^2": lambda x: 1 / x**2,
    "* (1 + {})": lambda x: 1 + x,
    "* (1 - {})": lambda x: 1 - x,
    "* (1 + {} / 100)": lambda x: 1 + x / 100,
    "* (1 - {} / 100)": lambda x: 1 - x / 100,
}
_SQL = {
    "{}^2": "pow({}, 2)",
    "(1 + {} / 100)": "(1 + 0.01 * {})",
    "(1 - {} / 100)": "(1 - 0.01 * {})",
}
_ROUNDINGS = {"rounded": 0.0, "rounded down": 0.5, "rounded up": -0.5}
_FEWEST_STEPS = 20  # a coarser field equals almost any product, to within rounding
_BLOCK = 8  # rows
_MOST_TRIED = 40
_MOST_FOR_TRIPLES = 72  # factors
_MOST_FOR_RATES = 12
_MOST_DURATIONS = 6
_SUPPORT = 6

Factor = tuple[Field, str]


def product_of(
    result: Field, factors: Sequence[Factor], constant: float, rounding: str, exact: bool = False
) -> Rule:
    """Where it divides by zero it is NULL, and so holds."""
    ordered = sorted(factors, key=lambda factor: (factor[1][0], len(factor[1])))
    text = " ".join(form.format(one.name) for one, form in ordered)
    parts = {f"x{at}": one for at, (one, _) in enumerate(ordered)}
    above, below = (
        [
            _SQL.get(form[2:], form[2:]).format(f"x{at}")
            for at, (_, form) in enumerate(ordered)
            if form[0] == sign
        ]
        for sign in "*/"
    )
    if constant != 1:
        inverse = 1 / constant
        if abs(inverse - round(inverse)) < 1e-9:
            text += f" / {inverse:.0f}"
            below.append(f"{inverse:.1f}")
        else:
            text += f" * {constant:.10g}"
            above.append("c")
    # Dividing last gives the float that a program would have, and 1.0 keeps it from being whole.
    real = ["1.0"] * (not above or any(one[0] == "x" for one in below[:1]))
    expr = template(" / ".join([" * ".join(real + above), *below]), c=constant, **parts)
    if rounding != "rounded":
        cut = "floor" if rounding == "rounded down" else "ceil"
        sql = (
            f"{cut}(x * {10**result.places}) / {10.0**result.places}"
            if result.places
            else f"{cut}(x)"
        )
        expr = template(sql, x=expr)
    text = text[2:] if text[0] == "*" else f"1 {text}"
    text = f"{result.name} = {text}" + f", {rounding}" * (not exact)
    return formula(Family.PRODUCT, result, [one for one, _ in factors], expr, text)


def duration(start: Field, end: Field, extra: int) -> Field:
    sql = "b - a" + " + 1" * extra
    name = f"({end.name} - {start.name}{' + 1' * extra})"
    return defined(name, Kind.NUMBER, end.column, template(sql, a=start, b=end))


def rated(facts: Facts, result: Field, factors: list[Factor], kind: Field) -> Rule | None:
    """With a constant for each category, as a tax has. An unknown category has none."""
    codes, axis = facts.records[facts.code(kind)], facts.counts(kind)[0]
    fits = [_constant(facts, result, factors, codes == code) for code in range(len(axis))]
    rates = [fit[0] for fit in fits if fit and fit[1] == "rounded"]
    if len(rates) < len(axis):
        return None
    table = Lookup((Column(kind),), (axis,), np.arange(len(axis)), np.array(rates, float))
    places = places_of(rates)
    name, digits = f"a rate for each {kind.name}", 17 * (places is None)
    rate = defined(name, Kind.NUMBER, kind.column, table, places=places or 0, digits=digits)
    return product_of(result, [*factors, (rate, "* {}")], 1, "rounded")


def learn(facts: Facts) -> None:
    numbers = facts.related(Kind.NUMBER)
    factors = [(one, form) for one in numbers for form in _forms(*facts.span(one))]
    factors += ((one, "* {}") for one in islice(_durations(facts), _MOST_DURATIONS))
    sums = {rule.target: rule for rule in facts.active if rule in facts.sums}
    kinds = [one for one in facts.categories if facts.distinct(one) <= FEW_VALUES]
    found: list[frozenset[Field]] = []
    # The finest field comes first, so an average is the ratio and not its dividend the product.
    for result in sorted(numbers, key=lambda one: -facts.width(one) / one.unit):
        if facts.width(result) < _FEWEST_STEPS * result.unit or result in facts.given:
            continue
        total = sums.get(result)
        others = [one for one in factors if one[0] not in (total.fields if total else [result])]
        most = 2 if total or len(others) > _MOST_FOR_TRIPLES else 3
        proposals = _proposals(facts, result, others, most)
        plain = (_rule(facts, result, one) for one in islice(proposals, _MOST_TRIED))
        rules = chain(plain, _rates(facts, result, others, [] if total else kinds))
        new = (rule for rule in rules if rule and rule.bases not in found)
        if rule := next(
            (one for one in new if facts.judge(one, _SUPPORT + len(one.fields) - 1)), None
        ):
            found.append(rule.bases)
            if total:
                _solve_otherwise(facts, total)


def _durations(facts: Facts) -> Iterator[Field]:
    """The time from one date to a later one, by which a stay or a rental is priced."""
    for kind, extras in (Kind.DAY, (0, 1)), (Kind.SECOND, (0,)):
        for start, end in permutations(facts.related(kind), 2):
            gaps = facts.first[end] - facts.first[start]
            ordered = (gaps < 0).sum() <= facts.slack and len(np.unique(gaps)) > 2
            for extra in extras if ordered and apart(start, end) else ():  # the last day may count
                yield duration(start, end, extra)


def _solve_otherwise(facts: Facts, rule: Rule) -> None:
    """The result of a sum is a product too, so the sum must compute another of its fields."""
    total: Sum = facts.sums[rule]
    whole = [one for one, factor in total.terms.items() if abs(factor) == 1 and not one.is_view]
    whole = [one for one in whole if one not in facts.given]
    if whole and not total.slack and not np.isfinite(total.bounds).any():
        turned = total.solved_for(max(whole, key=facts.width)).rule()
        facts.active[facts.active.index(rule)] = replace(turned, support=rule.support)


def _rates(
    facts: Facts, result: Field, factors: list[Factor], kinds: list[Field]
) -> Iterator[Rule | None]:
    plain = [factor for factor in factors if factor[1] == "* {}"]
    for kind in kinds:
        codes = facts.records[facts.code(kind)]
        commonest = np.bincount(codes[facts.records[result] != 0], minlength=1).argmax()
        usable = [factor for factor in plain if apart(factor[0], kind, result)]
        most = 1 + (len(usable) <= _MOST_FOR_RATES)
        for chosen in islice(_proposals(facts, result, usable, most, codes == commonest), 3):
            yield rated(facts, result, chosen, kind)


def _forms(low: float, high: float) -> list[str]:
    forms = list(_FORMS)
    return forms[: 2 + 2 * (low > 0)] + (forms[4:6] if high <= 1 else forms[6:]) * (
        low >= 0 and high <= 100
    )


def _product(factors: Sequence[Factor], records: Records) -> Array:
    with np.errstate(all="ignore"):
        product = np.prod([_FORMS[form](records[one]) for one, form in factors], axis=0)
    return np.where(np.isfinite(product), product, np.nan)


def _proposals(
    facts: Facts, result: Field, factors: list[Factor], most: int, scope: Array | None = None
) -> Iterator[list[Factor]]:
    """Those whose logarithms fit a block of rows. Of several blocks, one has no wrong example."""
    values = abs(facts.sample([result])[:, 0])
    values = values if scope is None else np.where(scope[: len(values)], values, np.nan)
    if not (values > 0).any():
        return
    large = np.flatnonzero(values >= max(float(np.median(values[values > 0])), result.unit))
    rows = (large if len(large) >= 3 * _BLOCK else np.flatnonzero(values > 0))[
        : _BLOCK * (facts.slack + 1)
    ]
    if not factors or len(rows) < 4:
        return
    few = Selection(facts.records, rows)
    with np.errstate(all="ignore"):
        logs = np.log(abs(np.array([_FORMS[form](few[one]) for one, form in factors])))
    logs[np.isinf(logs)] = np.nan
    wanted, room = np.log(values[rows]), 2.1 * result.error(values[rows]) / values[rows]
    owners = np.array([id(one) for one, _ in factors])
    for count in range(1, most + 1):
        sets = _sets(len(factors), count)
        fitting = np.zeros(sets.shape[1], bool)
        for start in range(0, len(rows), _BLOCK):
            block = slice(start, start + _BLOCK)
            fitting[_agreeing(sets, logs[:, block], wanted[block], room[block])] = True
        for chosen in sets.T[fitting]:
            if np.diff(owners[chosen]).all():
                yield [factors[index] for index in chosen]


@lru_cache(maxsize=16)
def _sets(size: int, count: int) -> Array:
    """A column for each way to choose so many of the numbers below `size`."""
    return (
        np.fromiter(chain.from_iterable(combinations(range(size), count)), int)
        .reshape(-1, count)
        .T.copy()
    )


def _agreeing(sets: Array, logs: Array, wanted: Array, room: Array) -> Array:
    """The places of the sets for which one constant fits all these rows. Two rule out most."""
    left = np.arange(sets.shape[1])
    low, high, known = np.full(len(left), -np.inf), np.full(len(left), np.inf), np.zeros_like(left)
    for row, own in enumerate(logs.T):
        gaps = wanted[row] - own.take(sets).sum(axis=0)
        low, high = np.fmax(low, gaps - room[row]), np.fmin(high, gaps + room[row])
        known = known + present(gaps)
        if not (kept := low <= high).any():
            return left[:0]
        if not kept.all():
            left, low, high, known, sets = (
                one[..., kept] for one in (left, low, high, known, sets)
            )
    return left[known >= 4]


def _rule(facts: Facts, result: Field, factors: list[Factor]) -> Rule | None:
    fit = _constant(facts, result, factors)
    return product_of(result, factors, *fit) if fit else None


def _constant(
    facts: Facts, result: Field, factors: list[Factor], scope: Array | None = None
) -> tuple[float, str, bool] | None:
    """With the way of rounding, and whether none is needed."""
    values, product = facts.records[result], _product(factors, facts.records)
    if scope is not None:
        values, product = values[scope], product[scope]
        if not (abs(values) > 0).any():
            return 0, "rounded", True
    product, error = np.where(product == 0, np.nan, product), result.error(values)
    for ignored in sorted({facts.tolerance, facts.slack}):
        for rounding, shift in _ROUNDINGS.items():
            ends = (values + shift * result.unit + np.array([[-1], [1]]) * error) / product
            low, high = hull(ends.min(axis=0), ignored)[1], hull(ends.max(axis=0), ignored)[0]
            if (
                constant := _shortest_decimal(
                    low, high, free=len(factors) == 1 or scope is not None
                )
            ) is not None:
                exact = not (abs(values - constant * product) > 1e-3 * error).any()
                return constant, rounding, exact
    return None


def _shortest_decimal(low: float, high: float, free: bool) -> float | None:
    """A rate may have any digits. Beside several factors, a long constant would be chance."""
    if not -np.inf < low <= high < np.inf or low <= 0 <= high:
        return None
    for digits in range(12 if free else 3):
        for value in (
            float(f"{(low + high) / 2:.{digits}e}"),
            1 / float(f"{2 / (low + high):.{digits}e}"),
        ):
            if low <= value <= high:
                return value
    return None
