"""The order in which a record's fields are settled, and the rules that are checked after each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from unseen.model.rules.plan import Plan
from unseen.model.rules.rule import Rule
from unseen.model.rules.rulebook import Rulebook
from unseen.synthesis.sampling.donors import Predictors
from unseen.synthesis.sampling.draws import Character, Copied, Donated, FieldDraw, Joined, Smoothed
from unseen.synthesis.sampling.junctions import junction_tree
from unseen.tables.encoders.codes import Code
from unseen.tables.encoders.column import Column
from unseen.tables.encoders.fields import QUANTITIES, Field, Kind
from unseen.tables.encoders.layout import Layout
from unseen.tables.encoders.numbers import Number
from unseen.tables.encoders.pieces import Domain, Literal

_ALLOTTED_DIGITS = 6  # up to so many leading digits of an identifier may say who issued it
_SHORTEST_IDENTIFIER = 7
_FEW_VALUES = 12
_ROOMY = 10_000  # values; a shorter run of digits may be an area code or the like


@dataclass
class Stage:
    draw: FieldDraw
    formulas: list[Rule] = field(default_factory=list)
    """The formulas that can be computed once this stage is drawn."""
    rules: dict[Rule, list[int]] = field(default_factory=dict)
    """The rules that can be checked after this stage, each with the earlier stages that it uses."""
    revision: "Stage | None" = None
    """The same draw for a record that is whole, with all the formulas and rules that it touches."""


def stages_of(
    book: Rulebook, plan: Plan, rules: Iterable[Rule], keys: set[Field], held: set[Field]
) -> list[Stage]:
    """`keys` must take new values. Blanks, layouts and what is `held` are settled at the start."""
    predictors = Predictors(book)
    draws = _DrawChooser(predictors, plan, keys).draws()
    draws = [draw for draw in draws if held.isdisjoint(draw.bases)]
    revisions = [Stage(draw) for draw in draws]
    # A code is whole at all times, so it is checked after each of its characters.
    stages = [
        revision
        if isinstance(revision.draw, Character)
        else Stage(revision.draw, revision=revision)
        for revision in revisions
    ]
    behind = {base: {at} for at, stage in enumerate(stages) for base in stage.draw.bases}

    def stages_behind(fields: Iterable[Field]) -> list[int]:
        return sorted(set[int]().union(*(behind.get(field, ()) for field in fields)))

    def checking(places: Sequence[int]) -> list[Stage]:
        last = [stages[at] for at in places[-1:] if stages[at].revision]
        return [*last, *(revisions[at] for at in places)]

    for step in (step for step in plan.steps if step.rule.target):
        places = stages_behind(step.inputs)
        behind |= {field: {*places} for field in step.outputs}
        for stage in checking(places):
            stage.formulas.append(step.rule)
    for rule in rules:
        places = stages_behind(rule.bases)
        for stage in checking(places):
            stage.rules[rule] = places[:-1]
    last = {field: max(stages_behind(field.bases), default=-1) for field in predictors.fields}
    for at, stage in enumerate(stages):
        if isinstance(stage.draw, Donated):
            stage.draw.known = [field for field in predictors.fields if last[field] < at]
    return stages


class _DrawChooser:
    def __init__(self, predictors: Predictors, plan: Plan, keys: set[Field]) -> None:
        self._predictors, self._book, self._plan = predictors, predictors.book, plan
        self._keys = keys

    def draws(self) -> list[FieldDraw]:
        """The order: codes and fields that need not change, ties, fine quantities, the rest,
        and last what completes a sum.

        Trees split better on a quantity than on a word, so this order gave the most lifelike rows.
        """
        book = self._book
        tied = {column for group in book.together for column in group}
        draws: list[FieldDraw] = []
        for column in (column for column in book.encoder.own if column not in tied):
            if column.whole in {*book.domains, *book.likely_categories} and column.whole:
                if self._plan.solved.isdisjoint(column.bases):
                    draws.append(Copied(self._predictors, column.bases, column.whole))
                continue
            for layout in column.layouts.values():
                draws += self._draws_in(layout)
        ties = list(map(self._together, book.together))

        def place(draw: FieldDraw) -> int:
            if isinstance(draw, Character) or draw.least_width:
                return 0 if isinstance(draw, Character) else 1
            if isinstance(draw, Smoothed) and draw.sums:
                return 5
            is_fine = isinstance(draw, Smoothed) and book.distinct(draw.bases[0]) > _FEW_VALUES
            return 2 if draw in ties else 3 if is_fine else 4

        return sorted([*ties, *draws], key=place)

    def _together(self, columns: list[Column]) -> FieldDraw:
        bases = [base for column in columns for base in column.bases]
        usable = [base for base in bases if base in self._predictors.fields] or bases
        if not self._book.are_ties_apart:
            return Copied(self._predictors, bases, max(usable, key=self._book.distinct))
        parts = junction_tree(columns, self._book.ties)
        first = [
            base for base in usable if self._book.encoder.columns[base.column] in parts[0].columns
        ]
        return Joined(self._predictors, bases, max(first or usable, key=self._book.distinct), parts)

    def _draws_in(self, layout: Layout) -> Iterator[FieldDraw]:
        book, allotted = self._book, _allotted(layout)
        varying = [piece for piece in layout.pieces if piece.fields]
        for piece in varying:
            for at, base in enumerate(piece.bases):
                domain = book.domains.get(base, Domain())
                if base in book.encoder.columns[base.column].fractions:
                    continue
                if base in self._plan.solved or base.kind is Kind.FLAG or domain.low > domain.high:
                    continue
                if book.distinct(base) < (1 if base in book.unbounded else 2):
                    continue
                if isinstance(piece, Code):
                    is_prefix = piece.digital and at <= _ALLOTTED_DIGITS and len(piece.chars) > 9
                    yield Character(book, piece, base, int(is_prefix))
                    continue
                draw: FieldDraw = Copied(self._predictors, [base], base)
                if base.kind in QUANTITIES and (domain.values is None or base in self._keys):
                    digits = piece.width if isinstance(piece, Number) else 0
                    is_short = bool(digits and len(varying) > 1 and book.width(base) < _ROOMY)
                    must_be_new = base in self._keys or base in book.unbounded
                    held_until = 0 if must_be_new else 2 * (base in allotted) + is_short
                    draw = Smoothed(self._predictors, base, held_until, self._tail(base, digits))
                draw.least_width = int(base in allotted and base not in self._keys)
                yield draw

    def _tail(self, one: Field, digits: int) -> int:
        """How many of an identifier's digits are its own, and not its issuer's."""
        tail = digits - min(_ALLOTTED_DIGITS, digits // 2 + 1)
        is_roomy = digits >= _SHORTEST_IDENTIFIER and self._book.width(one) >= 10.0 ** (tail + 1)
        return tail if is_roomy else 0


def _allotted(layout: Layout) -> set[Field]:
    """The first groups of a long run of digits. Only some of their values may be in use."""
    pieces = [piece for piece in layout.pieces if not isinstance(piece, Literal)]
    groups = [piece for piece in pieces if isinstance(piece, Number) and piece.width]
    total, start, held = sum(piece.width for piece in groups), 0, set()
    if total >= _SHORTEST_IDENTIFIER and groups == pieces[: len(groups)]:
        for piece in groups[:-1]:
            if start < min(_ALLOTTED_DIGITS, total / 2):
                held.add(piece.field)
            start += piece.width
    return held
