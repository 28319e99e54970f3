"""The sentences of version 1 as rules. This grammar is frozen, whatever `explain` says today.

A sentence about a list, such as "town fixes county", has its data in the seed rows.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

import numpy as np

from unseen.api.files.version_1 import formulas
from unseen.api.files.version_1.by_category import ranges_by
from unseen.expressions.check_digits.published import CodePart, Published, stdnum
from unseen.learning import calendar, dependencies, order
from unseen.learning.facts import Facts, hull
from unseen.learning.validators import parts_of, published_check
from unseen.learning.weighted_sums import weighted_check
from unseen.learning.words import WordTally
from unseen.messages import quoted, shortened
from unseen.model.files.stated import Mistake
from unseen.model.rules.conditions import gap, gap_view
from unseen.model.rules.rule import Family, Rule
from unseen.tables.encoders.fields import QUANTITIES, Field, Kind

_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
_UNIT = "(?: (?:month|day|second)s?)?"
_SPAN = re.compile(rf"(.+) is ({_NUMBER}(?: to {_NUMBER}|(?:(?:,| or) {_NUMBER})*)){_UNIT}")
_OFFSET = re.compile(rf"(.+) ([-+] {_NUMBER}){_UNIT}")
_AGES = "whole years", "whole years of 365.25 days", "whole years of 365 days", "whole months"
_EXTREMES = "max({a}, {b})", "min({a}, {b})", "abs({a} - {b})", "max({a} - {b}, 0)"
_FACTORS = "{}", "{}^2", "(1 + {})", "(1 - {})", "(1 + {} / 100)", "(1 - {} / 100)"
_LISTED_WIDTH = 40  # characters, to which a name in a list was cut
_AMOUNTS = *QUANTITIES, Kind.PART


class Sentences:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        categories = {*facts.categories, *facts.likely_categories}
        fields = sorted(facts.fields, key=lambda field: field not in categories)
        forms = {column.form for column in facts.encoder.columns}
        names = [
            (f"whether {field.name} is blank" if field in forms else field.name, field)
            for field in fields
        ]
        names += ((field.name, field) for field in fields if field in forms)
        cut = ((shortened(name, _LISTED_WIDTH), field) for name, field in names)
        self._names = list(dict.fromkeys([*names, *cut]))

    def readings(self, text: str) -> Iterator[Rule]:
        """Names may look like anything, so there can be several readings. The seed rows decide."""
        yield from self._gaps(text)
        yield from self._fixed_forms(text)
        yield from self._lists(text)
        yield from self._sums(text)
        yield from self._products(text)
        yield from self._checks(text)

    def _gaps(self, text: str) -> Iterator[Rule]:
        for form, pattern in (_SPAN, "{} - {}"), (_OFFSET, "{} = {}"):
            if not (match := form.fullmatch(text)):
                continue
            numbers = [float(number) for number in re.findall(_NUMBER, match[2].replace("- ", "-"))]
            listed = np.array(numbers) if len(numbers) > 1 and " to " not in match[2] else None
            for later, earlier in self._amounts(pattern, match[1]):
                if " to " in match[2] and numbers[0] > numbers[1]:
                    raise Mistake(f"the rule {quoted(text)} runs from more to less", text)
                yield gap(later, earlier, min(numbers), max(numbers), 0, listed)
        yield from (gap(later, earlier, 0, 0) for later, earlier in self._amounts("{} = {}", text))

    def _fixed_forms(self, text: str) -> Iterator[Rule]:
        facts, amounts = self._facts, self._amounts
        for year, month, day in amounts("{}, {}, {} make a real date", text):
            yield calendar.real_date(year, month, day)
        for month, day in amounts("{}, {} make a real date", text):
            yield calendar.real_date(None, month, day)
        for way in _AGES:
            for age, start, end in amounts(f"{{}} = {way} from {{}} to {{}}", text):
                yield calendar.age(age, start, end, way)
        yield from (calendar.clock_face(*found) for found in amounts("{} is a time hhmm", text))
        for fields in amounts("{} = {} + {} minutes, by the clock", text):
            yield formulas.clock_sum(*fields)
        for way in _EXTREMES:
            for result, one, other in amounts("{} = " + way.format(a="{}", b="{}"), text):
                yield formulas.extreme(result, one, other, way)
        for fields in amounts("{} lies between {} and {}", text):
            yield order.lies_between(*fields)
        for fields in self._fields("whether {} exceeds {} fixes {}", text):
            yield formulas.outcome_of(facts, *fields)
        for parts in "{}", "{} + {}", "{} + {} + {}":
            for sign in "<", "<=":
                for *smaller, whole in amounts(f"{parts} {sign} {{}}", text):
                    yield order.at_most(smaller, whole, strict=sign == "<")
        yield from (order.differ(facts, *found)[0] for found in self._fields("{} != {}", text))
        for above, below in amounts("{} / {}", text.rpartition(" is about ")[0]):
            yield order.ratio(above, below, *hull(facts.records[above] / facts.records[below], 0))

    def _lists(self, text: str) -> Iterator[Rule]:
        facts = self._facts
        for pattern in "{} fixes {}", "{} and {} fix {}":
            for *keys, result in self._fields(pattern, text):
                yield dependencies.lookup(facts, keys, result)[0]
        if match := re.fullmatch(
            r"(.+) come in only the [\d,]+ combinations seen", text, re.DOTALL
        ):
            for count in range(1, 8):
                for fields in self._fields(", ".join(["{}"] * count) + " and {}", match[1]):
                    tally = WordTally(facts, fields)
                    is_code = fields[0].kind is Kind.CHAR
                    yield tally.rule(soft=True) if is_code else dependencies.combinations_of(tally)
        for pattern in "{}", "{} - {}":
            ranged = [
                (found[-1], found[:-1])
                for found in self._fields(pattern + " has a range for each {}", text)
            ]
            ranged += (
                (found[0], found[1:])
                for found, _ in self._starts("by {}, " + pattern + " is ", text)
            )
            for category, fields in ranged:
                field = gap_view(*fields) if len(fields) > 1 else fields[0]
                zeros = [view for view in facts.views if view.sources == (category,)]
                for own in (category, *zeros) if field.kind in QUANTITIES else ():
                    yield from ranges_by(facts, own, field)
        for [field], _ in self._starts("{} is ", text):
            if field.kind is Kind.PART:
                soft = not field.related or facts.distinct(field) == 1
                yield WordTally(facts, [field]).rule(Family.SEEN, soft=soft)

    def _sums(self, text: str) -> Iterator[Rule]:
        match = re.fullmatch(rf"(.+?)(, rounded|, give or take ({_NUMBER}))?", text, re.DOTALL)
        if not match:
            return
        for [result], rest in self._starts("{} = ", match[1]):
            slack = float(match[3] or 0) or result.unit / 2 * bool(match[2])
            bounds = [-np.inf, np.inf]
            for at, name in (1, "min"), (0, "max"):
                if capped := re.fullmatch(rf"{name}\((.+), ({_NUMBER})\)", rest, re.DOTALL):
                    rest, bounds[at] = capped[1], float(capped[2])
            signed = f" {rest}" if rest.startswith("- ") else f" + {rest}"
            if result.kind in _AMOUNTS:
                for terms, offset in self._terms(signed):
                    if terms:
                        yield formulas.WrittenSum(
                            result, terms, offset, slack, (bounds[0], bounds[1])
                        ).rule()

    def _terms(self, text: str) -> Iterator[tuple[Mapping[Field, Fraction], float]]:
        if not text:
            yield {}, 0.0
        if not (match := re.match(rf" ([-+]) (?:({_NUMBER})( \* )?)?", text)):
            return
        sign = -1 if match[1] == "-" else 1
        if match[2] and not match[3]:
            for terms, _ in self._terms(text[match.end() :]):
                yield terms, sign * float(match[2])
        factor, after = (_fraction(match[2]), text[match.end() :]) if match[3] else (1, text[3:])
        for [field], rest in self._starts("{}", after):
            below = re.match(r"(?: / (\d+))?", rest)
            assert below
            if field.kind in _AMOUNTS:
                for terms, offset in self._terms(rest[below.end() :]):
                    yield {field: Fraction(sign * factor, int(below[1] or 1)), **terms}, offset

    def _products(self, text: str) -> Iterator[Rule]:
        match = re.fullmatch(r"(.+?)(?:, (rounded(?: down| up)?))?", text, re.DOTALL)
        if not match:
            return
        for [result], rest in self._starts("{} = ", match[1]):
            signed = rest[1:] if rest.startswith("1 / ") else f" * {rest}"
            if result.kind is Kind.NUMBER:
                for factors, last in self._factors(signed):
                    for [kind] in self._fields(" * a rate for each {}", last):
                        if factors:
                            yield formulas.rated(self._facts, result, factors, kind)
                    if factors and (scale := re.fullmatch(rf"(?: ([*/]) ({_NUMBER}))?", last)):
                        constant = float(scale[2] or 1) ** (-1 if scale[1] == "/" else 1)
                        rounding = match[2] or "rounded"
                        yield formulas.product_of(result, factors, constant, rounding)

    def _factors(self, text: str) -> Iterator[tuple[list[formulas.Factor], str]]:
        """Those that the text begins with, and what is left of it. A rate may stand anywhere."""
        yield [], text
        found = [
            ((field, f"{sign} {form}"), rest)
            for sign in "*/"
            for form in _FACTORS
            for [field], rest in self._starts(f" {sign} {form}", text)
            if field.kind is Kind.NUMBER
        ]
        for extra, pattern in enumerate([" * ({} - {})", " * ({} - {} + 1)"]):
            for (end, start), rest in self._starts(pattern, text):
                found.append(((formulas.duration(start, end, extra), "* {}"), rest))
        for factor, rest in found:
            yield from (([factor, *others], last) for others, last in self._factors(rest))
        for _, rest in self._starts(" * a rate for each {}", text):
            rate = text.removesuffix(rest)
            yield from ((others, rate) for others, last in self._factors(rest) if not last)

    def _checks(self, text: str) -> Iterator[Rule]:
        facts = self._facts
        for column in facts.encoder.columns:
            name = re.escape(column.text.name)
            named = re.fullmatch(rf"(part of )?{name} passes the .+ check \(([\w.]+)\)", text)
            for layout in column.identifier_layouts:
                if re.fullmatch(rf"{name} has a check digit: a weighted sum modulo .+", text):
                    yield from filter(None, [weighted_check(facts, column, layout)])
                if named and stdnum(named[2]):
                    for part in _parts(facts.texts(column, layout)) if named[1] else [CodePart()]:
                        yield published_check(column, layout, Published(named[2], part))

    def _amounts(self, pattern: str, text: str) -> Iterator[list[Field]]:
        found = self._fields(pattern, text)
        return (fields for fields in found if all(field.kind in _AMOUNTS for field in fields))

    def _fields(self, pattern: str, text: str) -> Iterator[list[Field]]:
        """The ways in which names in the place of each {} give the text."""
        return (fields for fields, rest in self._starts(pattern, text) if not rest)

    def _starts(self, pattern: str, text: str) -> Iterator[tuple[list[Field], str]]:
        """The same for the start of the text, with the rest of it."""
        before, gap_left, after = pattern.partition("{}")
        if not text.startswith(before):
            return
        text = text.removeprefix(before)
        if not gap_left:
            yield [], text
        if gap_left:
            for name, field in self._names:
                if text.startswith(name):
                    for others, rest in self._starts(after, text.removeprefix(name)):
                        yield [field, *others], rest


def _fraction(number: str) -> Fraction:
    """Two thirds were written as 0.6666666667."""
    simple = Fraction(number).limit_denominator(10_000)
    return simple if f"{float(simple):.10g}" == number else Fraction(number)


def _parts(texts: Sequence[str]) -> Iterator[CodePart]:
    for part in parts_of(texts):
        label = re.match("[A-Za-z]*", part.of(texts[0]))
        letters = label.end() if label else 0
        for skipped in sorted({0, letters, 4 * (letters == 2)}, reverse=True):
            if (inner := part._replace(skipped=skipped)) != CodePart():
                yield inner
