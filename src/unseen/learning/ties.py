"""Columns that others all but fix, where no formula says how. Their cells come from one real row.

Ties rest on statistics, so they steer output and never change the closure.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.learning.determined import FEWEST_ROWS, TreeTest, smooth_inputs
from unseen.learning.formulas.screening import depends, most_telling
from unseen.learning.formulas.targets import ROWS
from unseen.learning.model import Model
from unseen.learning.words import FEW_VALUES
from unseen.records.column import Column
from unseen.records.fields import QUANTITIES, Field, Kind, Records
from unseen.records.pieces import Words
from unseen.records.schema import fingerprint
from unseen.rulebook.keys import holds_amounts
from unseen.rulebook.plan import Plan
from unseen.rulebook.rule import LISTS, Family
from unseen.rulebook.rulebook import SAMPLE, Rulebook
from unseen.rulebook.ties import Tie
from unseen.text_table import chosen

_MOST_CLASSES, _MOST_FEATURES = 40, 24
_AGREEING, _FEWEST_PAIRS = 0.9, 6  # among pairs of rows that share a cell
_PARTS = "month", "day", "weekday", "hour"


def ties_of(
    model: Model, book: Rulebook, kept_apart: Collection[Column], free: Sequence[str]
) -> list[Tie]:
    """`book` has the user's formulas too. No tie has a column that is `kept_apart` or `free`."""
    columns = model.schema.own
    freed = [columns[at] for at in chosen([str(one.name) for one in columns], free, "the table")]
    copied = (one for one, _ in model.schema.copies if len(one.bases) < 2)
    finder = _Finder(model, book, {*kept_apart, *copied})
    with np.errstate(all="ignore"):
        found = [*finder.by_shared_cells(), *finder.by_prediction()]
    ties = (
        Tie(tie.follower, tuple(one for one in tie.inputs if one not in freed))
        for tie in found
        if tie.follower not in freed
    )
    return [tie for tie in ties if tie.inputs]


class _Finder:
    def __init__(self, model: Model, book: Rulebook, kept_apart: Collection[Column]) -> None:
        self._model, self._book, self._plan = model, book, Plan(book)
        self._columns = [one for one in model.schema.own if one.name and one not in kept_apart]
        # Appended output is left out, since it repeats the coincidences of the examples.
        count = min(model.evidence or SAMPLE, model.records.count, SAMPLE)
        self._real = model.records.rows(np.arange(count))
        order = np.random.Generator(np.random.PCG64(0)).permutation(min(count, ROWS))
        self._records, self._found = model.records.rows(order), list[Tie]()
        places = {column.index for column in self._columns}
        self._fields = [
            one for one in model.related(*Kind) if one.column in places and not one.definition
        ]

    def by_shared_cells(self) -> Iterator[Tie]:
        """Rows that share a postal code share a city, though most codes may come just once."""
        records, rules = self._real, self._book.active + self._book.cautions
        cells = {one: fingerprint(*(records[base] for base in one.bases)) for one in self._columns}
        shuffled = np.random.Generator(np.random.PCG64(0)).permutation(records.count)
        formulas = [rule for rule in self._plan.formulas if rule.family not in LISTS]
        computed = {rule.target.column for rule in formulas if rule.target}
        ruled = {(*rule.columns,) for rule in rules if rule.target and self._is_whole(rule.target)}
        ruled.update(pair for rule in formulas for pair in combinations(rule.columns, 2))
        parts = [
            (column, own, alike)
            for column in self._columns
            if not (column.scalar and column.index in computed)
            for own in (cells[column], *_end_words(column, records))
            if (alike := _alike(own)) < _AGREEING / 2
        ]
        for key in (one for one in self._columns if not holds_amounts(one)):
            order = shuffled[np.argsort(cells[key][shuffled], kind="stable")]
            order = order[records[key.form][order] < len(key.layouts)]
            pairs = np.flatnonzero(np.diff(cells[key][order]) == 0)
            is_varied = len(order) - len(pairs) > FEW_VALUES
            # One pair for each value, or the commonest value would decide.
            pairs = pairs[np.diff(pairs, prepend=-2) > 1]
            if len(pairs) < _FEWEST_PAIRS or not is_varied:
                continue
            for other, own, alike in parts:
                agreeing = (own[order[pairs]] == own[order[pairs + 1]]).mean()
                is_sure = other is not key and agreeing >= _AGREEING and alike ** len(pairs) < 1e-6
                if is_sure and (*sorted([key.index, other.index]),) not in ruled:
                    yield from self._tie(other, key.bases)

    def by_prediction(self) -> Iterator[Tie]:
        model, plan = self._model, self._plan
        free = [
            one
            for one in self._fields
            if one.bases.isdisjoint(plan.solved)
            if (not one.is_view and one.kind in QUANTITIES)
            or (
                one in model.categories
                and one.kind is not Kind.FLAG
                and model.distinct(one) <= _MOST_CLASSES
                and not one.part
            )
        ]
        # A result mostly stands to the right of its inputs.
        for field in sorted(free, key=lambda one: -one.column):
            column = model.schema.columns[field.column]
            anchor = plan.anchors.get(field, field)
            rows = np.flatnonzero(present(self._records[field] + self._records[anchor]))
            if len(rows) >= FEWEST_ROWS and (inputs := self._inputs(field, rows)):
                yield from self._tie(column, [base for one in inputs for base in one.bases])

    def _is_whole(self, field: Field) -> bool:
        """Whether it is all that varies in its column."""
        column = self._model.schema.columns[field.column]
        others = (one for one in column.bases if one not in field.bases and one is not column.form)
        return all(self._model.distinct(one) < 2 for one in others)

    def _inputs(self, field: Field, rows: Array) -> list[Field]:
        plan, records = self._plan, self._records.rows(rows)
        # A class that thresholds on this field give may just as well be one of its causes.
        followers = plan.after(field.bases)[1] - {
            rule.target
            for rule in plan.formulas
            if rule.family in (Family.FORMULA, Family.LABEL) and rule.target
            if self._model.distinct(rule.target) <= FEW_VALUES
        }
        anchor, is_label = plan.anchors.get(field), field.kind not in QUANTITIES
        if anchor and not np.std(records[field] - records[anchor]) < np.std(records[field]) / 2:
            anchor = None
        wanted = records[field] - (records[anchor] if anchor else 0)
        is_label |= not anchor and self._model.distinct(field) <= FEW_VALUES
        others = [
            one
            for one in self._fields
            if followers.isdisjoint(one.bases) and one.column != field.column
        ]
        amounts = [one for one in others if one.kind in QUANTITIES or one.part in _PARTS]
        kinds = [
            one
            for one in others
            if one not in amounts and not one.part and self._model.distinct(one) <= FEW_VALUES
        ]
        features = [(one, self._feature(one, records)) for one in amounts]
        features += (
            (one, records[one] == value) for one in kinds for value in self._model.counts(one)[0]
        )
        if not features or not np.ptp(wanted):
            return []
        matrix = np.column_stack([values for _, values in features]).astype(float)
        guide = wanted == np.median(wanted) if is_label else wanted
        if not depends(guide.astype(float), matrix, []) and (
            not is_label or field.kind in QUANTITIES
        ):
            return []
        if len(features) > _MOST_FEATURES and not is_label:
            places = most_telling(wanted, matrix, _MOST_FEATURES // 2)
            features, matrix = [features[at] for at in places], matrix[:, places]
        fields = [one for one, _ in features]
        is_fine = not is_label and self._model.distinct(field) > FEW_VALUES
        inputs = [fields[at] for at in smooth_inputs(wanted, matrix)] if is_fine else []
        if not inputs and features:
            columns = list(dict.fromkeys(one.column for one in fields))
            owners = [columns.index(one.column) for one in fields]
            numbers = [at for at, one in enumerate(fields) if one.kind is Kind.NUMBER]
            needed = TreeTest(wanted, is_label, matrix, owners, numbers).inputs()
            inputs = [one for one, owner in zip(fields, owners, strict=True) if owner in needed]
        return [*inputs, *([anchor] if anchor else [])] if inputs else []

    def _feature(self, field: Field, records: Records) -> Array:
        """A moment that follows another counts by its distance from that. A blank is least."""
        anchor = self._plan.anchors.get(field) if field.kind is not Kind.NUMBER else None
        values = records[field] - (records[anchor] if anchor else 0)
        return np.where(present(values), values, min(np.fmin.reduce(values, initial=0), 0))

    def _tie(self, column: Column, bases: Sequence[Field]) -> Iterator[Tie]:
        """A computed input stands for what it is computed from."""
        plan, columns = self._plan, self._model.schema.columns
        needed = plan.needed_for(bases) - plan.solved.difference(plan.after(column.bases)[1])
        needed |= {
            plan.anchors[one]
            for one in needed
            if one in plan.anchors and one.kind is not Kind.NUMBER
        }
        places = {column.index, *(one.column for one in needed)}
        copies = (copy for own, copy in self._model.schema.copies if own.index in places)
        places.update(
            [one.column for copy in copies for part in copy.parts for one in part.source.fields]
        )
        inputs = [columns[at] for at in sorted(places - {column.index})]
        whole = {column, *inputs}
        if (
            inputs
            and whole <= {*self._columns}
            and not any(whole <= {*one.columns} for one in self._found)
        ):
            self._found.append(tie := Tie(column, tuple(inputs)))
            yield tie


def _end_words(column: Column, records: Records) -> Iterator[Array]:
    """Text of any layout may begin or end with a word of its own, such as a state."""
    if any(isinstance(piece, Words) for piece in column.pieces):
        words = [text.split() or [""] for text in records[column.text]]
        for end in 0, -1:
            yield np.unique([own[end] for own in words], return_inverse=True)[1]


def _alike(cells: Array) -> float:
    """The chance that two rows share their cell."""
    counts = np.unique(cells, return_counts=True)[1]
    return float(counts @ (counts - 1) / max(len(cells) * (len(cells) - 1), 1))
