"""Formulas: a field is a product or a ratio of others, to within rounding."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, combinations, islice, permutations

import numpy as np

from unseen.records.fields import EXACT_DIGITS, Array, Field, Kind, Records, Selection, present
from unseen.rules.base import Facts, Rule, apart, hull
from unseen.rules.sums import Sum
from unseen.rules.words import FEW_VALUES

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
_ROUNDINGS = {"rounded": 0.0, "rounded down": 0.5, "rounded up": -0.5}
_FEWEST_STEPS = 20  # a coarser field equals almost any product, to within rounding
_BLOCK = 8  # rows
_MOST_TRIED = 40
_MOST_FOR_TRIPLES = 72  # factors
_MOST_FOR_RATES = 12
_MOST_DURATIONS = 6
_SUPPORT = 6

Factor = tuple[Field, str]


@dataclass(eq=False)
class Product(Rule):
    result: Field
    factors: Sequence[Factor]
    constant: float
    rounding: str
    exact: bool = False

    def __post_init__(self) -> None:
        self.fields, self.target = (self.result, *(one for one, _ in self.factors)), self.result

    def centre(self, records: Records) -> Array:
        """NaN where it divides by zero, which is outside its scope."""
        shift = _ROUNDINGS[self.rounding] * self.result.unit * (1 - 1e-5)
        return self.constant * _product(self.factors, records) - shift

    def solved(self, records: Records) -> dict[Field, Array]:
        # Halves go up, as they do on invoices.
        nudge = 1 + 1e-15 * (self.result.digits <= EXACT_DIGITS)
        return {self.result: self.result.rounded(self.centre(records) * nudge)}

    def holds(self, records: Records) -> Array:
        values = records[self.result]
        return ~(abs(values - self.centre(records)) > self.result.error(values))

    def __str__(self) -> str:
        ordered = sorted(self.factors, key=lambda factor: (factor[1][0], len(factor[1])))
        text = " ".join(form.format(one.name) for one, form in ordered)
        if self.constant != 1:
            inverse = 1 / self.constant
            text += (
                f" / {inverse:.0f}"
                if abs(inverse - round(inverse)) < 1e-9
                else f" * {self.constant:.10g}"
            )
        text = text[2:] if text[0] == "*" else f"1 {text}"
        return f"{self.result.name} = {text}" + f", {self.rounding}" * (not self.exact)


def learn(facts: Facts) -> None:
    numbers = facts.related(Kind.NUMBER)
    factors = [(one, form) for one in numbers for form in _forms(*facts.span(one))]
    factors += ((one, "* {}") for one in islice(_durations(facts), _MOST_DURATIONS))
    sums = {rule.target: rule for rule in facts.active if isinstance(rule, Sum)}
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
        rules = (_rule(facts, result, one) for one in islice(proposals, _MOST_TRIED))
        rules = chain(rules, _rates(facts, result, others, [] if total else kinds))  # type: ignore[assignment]
        new = (rule for rule in rules if rule and rule.bases not in found)
        if rule := next(
            (one for one in new if facts.judge(one, _SUPPORT + len(one.factors))), None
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
                yield Field(
                    f"({end.name} - {start.name}{' + 1' * extra})",
                    Kind.NUMBER,
                    end.column,
                    sources=(start, end),
                    compute=partial(_duration, extra=extra),
                )


def _duration(start: Array, end: Array, extra: int) -> Array:
    return end - start + extra


def _solve_otherwise(facts: Facts, total: Sum) -> None:
    """The result of a sum is a product too, so the sum must compute another of its fields."""
    whole = [one for one, factor in total.terms.items() if abs(factor) == 1 and not one.is_view]
    whole = [one for one in whole if one not in facts.given]
    if whole and not total.slack and not np.isfinite(total.bounds).any():
        facts.active[facts.active.index(total)] = total.solved_for(max(whole, key=facts.width))


def _rates(
    facts: Facts, result: Field, factors: list[Factor], kinds: list[Field]
) -> Iterator[Product]:
    """With a constant for each category, as a tax has."""
    plain = [factor for factor in factors if factor[1] == "* {}"]
    for kind in kinds:
        codes, count = facts.records[facts.code(kind)], facts.distinct(kind)
        commonest = np.bincount(codes[facts.records[result] != 0], minlength=1).argmax()
        usable = [factor for factor in plain if apart(factor[0], kind, result)]
        most = 1 + (len(usable) <= _MOST_FOR_RATES)
        for chosen in islice(_proposals(facts, result, usable, most, codes == commonest), 3):
            own = [_rule(facts, result, chosen, codes == code) for code in range(count)]
            rates = [one.constant for one in own if one and one.rounding == "rounded"]
            if len(rates) == count:
                # The rates are words of a kind: an unknown category has none.
                table = np.array([*rates, np.nan, np.nan])
                rate = facts.code(kind).view(
                    "", Kind.NUMBER, table.take, name=f"a rate for each {kind.name}"
                )
                yield Product(result, [*chosen, (rate, "* {}")], 1, "rounded")


def _forms(low: float, high: float) -> list[str]:
    forms = list(_FORMS)
    return forms[: 2 + 2 * (low > 0)] + (forms[4:6] if high <= 1 else forms[6:]) * (
        low >= 0 and high <= 100
    )


def _product(factors: Sequence[Factor], records: Records) -> Array:
    with np.errstate(all="ignore"):
        # Dividing last, and only once, gives the float that a program would have computed.
        above, below = (
            [_FORMS[f"*{form[1:]}"](records[one]) for one, form in factors if form[0] == sign]
            for sign in "*/"
        )
        product = np.prod(above, axis=0) / np.prod(below, axis=0)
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


def _rule(
    facts: Facts, result: Field, factors: list[Factor], scope: Array | None = None
) -> Product | None:
    values, product = facts.records[result], _product(factors, facts.records)
    if scope is not None:
        values, product = values[scope], product[scope]
        if not (abs(values) > 0).any():
            return Product(result, factors, 0, "rounded")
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
                return Product(result, factors, constant, rounding, exact)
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
