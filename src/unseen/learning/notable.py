"""The rules worth showing: those that say something which the ones before them do not."""

from dataclasses import replace

import numpy as np

from unseen.expressions.arrays import Array, ignoring_overflow
from unseen.learning.learner import Learner
from unseen.messages import listed_plainly
from unseen.model.rules.plan import Plan
from unseen.model.rules.rule import LISTS, Family, Rule
from unseen.model.rules.rulebook import Rulebook
from unseen.model.rules.statements import TRUSTED, Statement, statement_of, statement_of_copy
from unseen.tables.encoders.fields import Field, Kind, Records
from unseen.tables.encoders.layout import NEAR_MISS, NEAR_MISS_SUPPORT

MOST_RELATIONS = 16
# A rule is shown if it rejects this share, and this many, of the shuffled rows that the rules
# before it allow.
_TELLING_SHARE, _TELLING_COUNT = 0.15, 8
# A gap is shown if it spans at most this share of the range, and a ratio if its ends differ at most
# this many times.
_TIGHT, _TIGHT_RATIO = 0.1, 4
_CUT_OFF = 0.7  # ranges by category are shown if the average one is at most this share
_FEW_COMBINATIONS = 30
_REPEATED = 4  # a lookup is shown if it has this many examples for each key
_CHECKED = 6  # examples, from which a check digit is shown
# Exact rules are shown before ranges. Formulas are not listed here, and come first.
_PRIORITY = {
    Family.LOOKUP: 1,
    Family.ORDER: 3,
    Family.BETWEEN: 3,
    Family.SEEN: 5,
    Family.COMBINATIONS: 5,
    Family.RANGE_BY_CATEGORY: 6,
    Family.RATIO: 7,
    Family.DIFFER: 7,
}


@ignoring_overflow
def relations(model: Learner) -> list[Statement]:
    """The rules between fields that are worth showing, the most important first."""
    copies = model.encoder.copies
    statements = [statement_of_copy(model, column, copy) for column, copy in copies if column.name]
    statements += (_of_parts(model, statement_of(model, rule)) for rule in _notable(model))

    def rank(said: Statement) -> tuple[int, int]:
        return _priority(said.rules[0])[0] if said.rules else 0, len(said.text)

    return sorted({statement.text: statement for statement in statements}.values(), key=rank)


def _of_parts(model: Learner, said: Statement) -> Statement:
    """A field that is the only number of its cell has the name of the whole column."""
    [rule] = said.rules
    cells = (model.names.cell_of.get(field) for field in rule.fields if field.kind is Kind.NUMBER)
    parts = [
        str(cell.column.name)
        for cell in cells
        if cell and cell.piece and cell.piece.name == cell.column.name
    ]
    if parts and rule.family in (Family.GAP, Family.FORMULA) and len(rule.fields) <= 2:
        return replace(said, text=f"{said.text} (of the number within {listed_plainly(parts)})")
    return said


def _notable(model: Learner) -> list[Rule]:
    plan = Plan(model)
    sure = model.active + [rule for rule in model.likely if rule.exceptions]
    formulas = [
        formula
        for formula in plan.formulas
        if formula in sure and formula.family is not Family.LOOKUP
    ]
    kept: list[Rule] = [*formulas, *checks(model)]
    others = [
        rule
        for rule in sure
        if rule not in kept and not rule.check and rule.family is not Family.ALPHABET
        if not _is_noise(model, rule)
    ]
    probes = _Probes(model.first, plan, formulas)
    for rule in sorted(others, key=_priority):
        if len(rule.bases) == 1 or len(rule.fields) == 1:
            if _tells_alone(model, rule, kept):
                kept.append(rule)
        elif (
            len(kept) < MOST_RELATIONS
            and not _is_redundant(rule, kept, formulas)
            and (
                _is_calendar(model, rule) or rule.family is Family.DIFFER or probes.tell(rule, kept)
            )
        ):
            kept.append(rule)
    return kept


@ignoring_overflow
def near_misses(model: Learner) -> dict[str, Array]:
    """Rules that one or two examples break, with those examples' places."""
    found = {text: rows for text, _, rows in model.encoder.near_misses}
    for column in model.encoder.columns:
        for text, odd in (near for layout in column.layouts.values() for near in layout.near_dates):
            places = [at for at, cell in enumerate(model.records[column.text]) if cell in odd]
            found[f"{column.name or 'the value'} is {text}"] = model.readable[places]
    for column in model.encoder.columns:
        forms, counts = model.counts(column.form)
        filled = forms < len(column.layouts)
        rare = forms[filled & (counts <= NEAR_MISS)]
        odd_rows = np.flatnonzero(np.isin(model.records[column.form], rare))
        # Names have no usual layout: a hyphen in one is no mistake.
        usual = next(iter(column.layouts.values())).pieces if len(odd_rows) else []
        has_format = any(field.kind is not Kind.WORD for piece in usual for field in piece.fields)
        if has_format and len(odd_rows) <= NEAR_MISS and counts[filled].sum() >= NEAR_MISS_SUPPORT:
            found[f"{column.name} has its usual layout"] = model.readable[odd_rows]
    if len(sparse := _sparse_rows(model)):
        found["most cells are filled"] = model.readable[sparse]
    misses = [miss for miss in model.near_misses if _surprises(model, miss[0])]
    covered: set[tuple[frozenset[Field], bytes]] = set()
    for rule, rows in sorted(misses, key=lambda miss: _priority(miss[0])):
        if not any(
            rows.tobytes() == same and not bases.isdisjoint(rule.bases) for bases, same in covered
        ):
            covered.add((rule.bases, rows.tobytes()))
            found[str(rule)] = model.readable[rows]
    return found


def _sparse_rows(model: Learner) -> Array:
    """Those that alone leave most columns blank, as a line of units or of totals does."""
    records = model.records
    columns = [column for column in model.encoder.own if column.name and column.layouts]
    blanks = (records[column.form] >= len(column.layouts) for column in columns)
    rare = [blank for blank in blanks if blank.sum() <= NEAR_MISS]
    if not rare or records.count < NEAR_MISS_SUPPORT:
        return np.zeros(0, int)
    return np.flatnonzero(np.sum(rare, axis=0) > max(len(columns) / 2, 1))


class _Probes:
    """The examples with one field shuffled, and the formulas recomputed."""

    def __init__(self, records: Records, plan: Plan, formulas: list[Rule]) -> None:
        self._records, self._plan, self._formulas = records, plan, formulas
        self._order = np.random.Generator(np.random.PCG64(0)).permutation(records.count)
        self._made: dict[frozenset[Field], tuple[Records, Array, int]] = {}

    def tell(self, rule: Rule, kept: list[Rule]) -> bool:
        """Whether a rule adds to those kept so far, by rejecting shuffled rows that they allow."""
        shares = []
        for field in rule.fields:
            probe, allowed = self._shuffled(field, kept)
            allowed = allowed & rule.scope(probe)
            if allowed.sum() >= _TELLING_COUNT and not self._is_computed(field):
                rejected = (allowed & ~rule.holds(probe)).sum()
                shares.append(rejected / allowed.sum() if rejected >= _TELLING_COUNT else 0)
        sharp = rule.family in (Family.ORDER, *LISTS)
        return (max if sharp else min)(shares, default=0) >= _TELLING_SHARE

    def _is_computed(self, field: Field) -> bool:
        return any(rule.target in field.bases for rule in self._formulas)

    def _shuffled(self, field: Field, kept: list[Rule]) -> tuple[Records, Array]:
        if field.bases not in self._made:
            records, bases = self._records, set(field.bases)
            if field.kind is Kind.FLAG and not field.is_view:  # a blank takes its value along
                bases |= {
                    other for other in records if other.column == field.column and not other.is_view
                }
            probe = records.changed({base: records[base][self._order] for base in bases})
            for step in self._plan.after(bases)[0]:
                if step.rule in self._formulas:
                    probe = probe.changed(step.applied(records, probe))
            self._made[field.bases] = probe, np.ones(records.count, bool), 0
        probe, allowed, checked = self._made[field.bases]
        for rule in kept[checked:]:
            allowed &= rule.holds(probe)
        self._made[field.bases] = probe, allowed, len(kept)
        return probe, allowed


def _priority(rule: Rule) -> tuple[int, int, float]:
    if rule.family is Family.GAP:
        low, high = rule.bounds
        loose = low < 0 < high or rule.fields[0].kind is Kind.NUMBER
        return 0 if low == high else 4 if loose else 2, 0, high - low
    if rule.family not in _PRIORITY:
        return 0, bool(rule.check) and not rule.is_published, 0
    return _PRIORITY[rule.family], len(rule.fields), rule.looseness


def checks(book: Rulebook) -> list[Rule]:
    """One check digit rule for each part, since many national schemes are just Luhn's."""
    found = [rule for rule in book.active if rule.check and rule.support >= _CHECKED]
    named: dict[tuple[tuple[Field, ...], str], tuple[bool, Rule]] = {}
    for rule in found:
        if rule.check and rule.is_published:
            module, _, part = rule.check[1].partition(" ")
            is_general = "." not in module
            if is_general or not named.get((rule.fields, part), [False])[0]:
                named[rule.fields, part] = is_general, rule
    known = {fields for fields, _ in named}
    return [
        *(rule for _, rule in named.values()),
        *(rule for rule in found if rule.fields not in known),
    ]


def _tells_alone(model: Learner, rule: Rule, kept: list[Rule]) -> bool:
    """Whether a rule on one piece adds to that piece's description."""
    view = rule.fields[0]
    if rule.family is Family.CLOCK:
        return bool((model.records[view] % 100 > 31).any())  # or it may be a date
    if rule.family not in LISTS or view.kind is not Kind.PART or len(view.sources) > 1:
        return False
    prefix = (
        view.part == "first 2 digits"
        and view.sources[0].related
        and model.domains[view.sources[0]].values is None
    )
    return (
        (view.related or prefix)
        and rule.looseness <= 8
        and rule.support >= TRUSTED
        and not any(other.bases == rule.bases or other.target in rule.bases for other in kept)
    )


def _is_noise(model: Learner, rule: Rule) -> bool:
    """Whether it is true, and yet nothing that a person who knows the table would name."""
    low, high = rule.bounds
    if rule.family is Family.GAP:
        kinds = {field.kind for field in rule.fields}
        if low == high:
            return kinds == {Kind.PART}
        is_loose = high - low > _TIGHT * min(map(model.width, rule.fields))
        return Kind.PART in kinds or (Kind.NUMBER in kinds and is_loose)
    if rule.family is Family.RATIO:
        return rule.looseness > _TIGHT_RATIO
    if rule.family is Family.RANGE_BY_CATEGORY:
        return rule.looseness > _CUT_OFF
    if rule.family is Family.COMBINATIONS:
        return len(rule.fields) > 2 or rule.looseness > _FEW_COMBINATIONS
    return rule.family is Family.FORMULA and not rule.target


def _is_redundant(rule: Rule, kept: list[Rule], formulas: list[Rule]) -> bool:
    """Whether it only bounds a computed amount, or amounts that a kept rule relates already."""
    if any(other.bases == rule.bases for other in kept):
        is_bound = rule.family in (Family.RANGE_BY_CATEGORY, Family.GAP)
        return not is_bound or rule.fields[0].kind is Kind.NUMBER
    computed = any(formula.target in rule.fields for formula in formulas)
    amounts = all(field.kind is Kind.NUMBER for field in rule.fields)
    ordered = any(other.family is Family.ORDER and other.bases & rule.bases for other in kept)
    return rule.soft and (computed or (amounts and ordered))


def _is_calendar(model: Learner, rule: Rule) -> bool:
    """Whether it is a date with a year, and months enough to be sure."""
    with_year = rule.family is Family.REAL_DATE and len(rule.fields) == 3
    return with_year and model.span(rule.fields[1])[1] > 9


def _surprises(model: Learner, rule: Rule) -> bool:
    """Whether the rule holds more often than chance would explain."""
    if rule.family is Family.CLOCK:
        return bool(np.nanmedian(model.records[rule.fields[0]]) >= 100)
    if rule.family in (Family.CHECK_DIGIT, Family.REAL_DATE):
        return bool(rule.check) or _is_calendar(model, rule)
    if all(field.kind is Kind.PART for field in rule.fields):
        return False  # as the months of two dates often agree
    if rule.family is Family.LOOKUP and (
        len(rule.fields) > 2 or rule.support < _REPEATED * rule.looseness
    ):
        return False  # a key that seldom repeats seems to fix every column
    probe = model.shuffled(rule.fields[-1])
    return bool((~rule.holds(probe)).sum() >= max(0.3 * rule.scope(probe).sum(), 15))
