"""Columns that others all but fix, where no formula says how. Their cells come from one real row.

Ties rest on statistics, so they steer output and never change the closure.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, combinations

import numpy as np

from unseen.expressions.arrays import Array, keep_nulls, present
from unseen.expressions.tree import is_call
from unseen.learning.determined import FEWEST_ROWS, TreeTest, by_polynomial, is_function
from unseen.learning.formulas.screening import depends, most_predictive
from unseen.learning.formulas.targets import ROWS
from unseen.learning.learner import Learner
from unseen.model.rules.keys import chance_of_sharing, holds_amounts
from unseen.model.rules.plan import Plan
from unseen.model.rules.rule import LISTS, Family
from unseen.model.rules.rulebook import FEW_VALUES, SAMPLE, Rulebook
from unseen.model.rules.ties import Tie
from unseen.model.trees import ranks
from unseen.tables.encoders.column import Column
from unseen.tables.encoders.encoder import fingerprint
from unseen.tables.encoders.fields import QUANTITIES, Field, Kind, Records, bases_of
from unseen.tables.encoders.pieces import Words
from unseen.tables.table import chosen

_MOST_CLASSES, _MOST_FEATURES = 40, 24
# Among pairs of rows that share one cell, the share that must also share the other, and the fewest
# such pairs.
_AGREEING, _FEWEST_PAIRS = 0.9, 6
_PARTS = "month", "day", "weekday", "hour"


def ties_of(
    model: Learner, book: Rulebook, kept_apart: Collection[Column], free: Sequence[str]
) -> tuple[list[Tie], list[Tie]]:
    """The ties and the near ties. None has a column that is `kept_apart` or `free`.

    `book` has the user's formulas too.
    """
    columns = model.encoder.own
    freed = [
        columns[at] for at in chosen([str(column.name) for column in columns], free, "the table")
    ]
    copied = (column for column, _ in model.encoder.copies if len(column.bases) < 2)
    finder = _Finder(model, book, {*kept_apart, *copied})
    with np.errstate(all="ignore"):
        found = [*finder.by_shared_cells(), *finder.by_repeated_cells(), *finder.by_prediction()]
    left = (
        replace(tie, inputs=tuple(column for column in tie.inputs if column not in freed))
        for tie in found
        if tie.follower not in freed
    )
    found = [tie for tie in left if tie.inputs]
    ties = [tie for tie in found if not tie.is_near]
    # A column that is taken from a real row, or that a user has tied, is in no doubt.
    tied = {*(column for tie in ties for column in tie.columns), *chain(*book.together)}
    return ties, [tie for tie in found if tie.is_near and not tied >= {*tie.columns}]


class _Finder:
    def __init__(self, model: Learner, book: Rulebook, kept_apart: Collection[Column]) -> None:
        self._model, self._book, self._plan = model, book, Plan(book)
        self._columns = [
            column for column in model.encoder.own if column.name and column not in kept_apart
        ]
        count = min(model.records.count, SAMPLE)
        self._real = model.records.rows(np.arange(count))
        order = np.random.Generator(np.random.PCG64(0)).permutation(min(count, ROWS))
        self._records, self._found = model.records.rows(order), list[Tie]()
        self._usable = {*model.encoder.columns} - {*kept_apart}
        places = {column.index for column in self._usable if column.name}
        self._fields = [
            field
            for field in model.related(*Kind)
            if field.column in places and not field.definition
        ]
        self._categories = {*model.categories}
        self._features = cache(self._features_of)

    def by_shared_cells(self) -> Iterator[Tie]:
        """Rows that share a postal code share a city, though most codes may come just once."""
        records, rules = self._real, self._book.active + self._book.likely
        cells = {
            column: fingerprint(*(records[base] for base in column.bases))
            for column in self._columns
        }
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
            if (alike := chance_of_sharing(own.tolist())) < _AGREEING / 2
        ]
        for key in (column for column in self._columns if not holds_amounts(column)):
            order = shuffled[np.argsort(cells[key][shuffled], kind="stable")]
            order = order[records[key.form][order] < len(key.layouts)]
            pairs = np.flatnonzero(np.diff(cells[key][order]) == 0)
            # One pair for each value, or the commonest value would decide.
            pairs = pairs[np.diff(pairs, prepend=-2) > 1]
            if len(pairs) < _FEWEST_PAIRS:
                continue
            for other, own, alike in parts:
                agreeing = (own[order[pairs]] == own[order[pairs + 1]]).mean()
                is_sure = other is not key and agreeing >= _AGREEING and alike ** len(pairs) < 1e-6
                if is_sure and (*sorted([key.index, other.index]),) not in ruled:
                    yield from self._tie(other, key.bases)

    def by_repeated_cells(self) -> Iterator[Tie]:
        """The cells of one layout may repeat another column's, as "See order 17" does."""
        records = self._real
        for column in (column for column in self._columns if len(column.layouts) > 1):
            for layout in range(len(column.layouts)):
                rows = np.flatnonzero(records[column.form] == layout)
                cells = self._model.records[column.text][rows]
                if len(set(cells)) < FEWEST_ROWS / 2:
                    continue
                for other in (other for other in self._columns if other is not column):
                    if (self._model.records[other.text][rows] == cells).mean() >= _AGREEING:
                        yield from self._tie(column, other.bases)

    def by_prediction(self) -> Iterator[Tie]:
        model, plan = self._model, self._plan
        free = [
            field
            for field in self._fields
            if field.bases.isdisjoint(plan.solved | model.joined)
            if (not field.is_view and field.kind in QUANTITIES)
            or (
                field in self._categories
                and field.kind is not Kind.FLAG
                and model.distinct(field) <= _MOST_CLASSES
                and not field.part
            )
        ]
        # A result mostly stands to the right of its inputs.
        for field in sorted(free, key=lambda field: -field.column):
            column = model.encoder.columns[field.column]
            anchor = plan.anchors.get(field, field)
            rows = np.flatnonzero(present(self._records[field] + self._records[anchor]))
            if len(rows) < FEWEST_ROWS:
                continue
            inputs, is_formula = self._inputs(field, rows)
            if inputs and not is_formula:
                cells = np.column_stack(
                    [self._records[source][rows] for source in [field, *inputs]]
                )
                repeats = is_function(cells[:, 0], cells[:, 1:])
                if repeats is False or self._is_explained(field, inputs):
                    continue
                # Rows that agree on more than two inputs may well be the same thing twice.
                is_formula = bool(repeats) and len(inputs) <= 2
            if inputs:
                bases = [base for source in inputs for base in source.bases]
                yield from self._tie(column, bases, is_near=not is_formula, is_predicted=True)

    def _is_explained(self, field: Field, inputs: Sequence[Field]) -> bool:
        """Whether it is close to these for a reason that other rules keep.

        Lookups and ranges say what words allow, and the parts of a formula are bound to be alike.
        """
        behind = self._plan.needed_for(bases_of(inputs))
        formulas = (rule for rule in self._plan.formulas if rule.bases & field.bases)
        is_part = any(self._plan.needed_for(rule.bases) & behind for rule in formulas)
        return is_part or self._categories.issuperset(inputs)

    def _is_whole(self, field: Field) -> bool:
        """Whether it is all that varies in its column."""
        column = self._model.encoder.columns[field.column]
        others = (
            base for base in column.bases if base not in field.bases and base is not column.form
        )
        return all(self._model.distinct(base) < 2 for base in others)

    def _inputs(self, field: Field, rows: Array) -> tuple[list[Field], bool]:
        """The fields that it follows, if any, and whether they seem to fix it."""
        model, plan, records = self._model, self._plan, self._records
        # A category that is cut from this field by thresholds may really be its cause, so it stays
        # among the possible inputs.
        followers = plan.after(field.bases)[1] - {
            rule.target
            for rule in plan.formulas
            if rule.family in (Family.FORMULA, Family.LABEL) and rule.target
            if model.distinct(rule.target) <= FEW_VALUES
            if is_call(rule.formulas[rule.target], "case")
        }
        wanted, anchor = records[field], plan.anchors.get(field)
        if anchor and np.std((wanted - records[anchor])[rows]) < np.std(wanted[rows]) / 2:
            wanted = wanted - records[anchor]
        else:
            anchor = None
        is_amount = field.kind in QUANTITIES
        is_label = not is_amount or (not anchor and model.distinct(field) <= FEW_VALUES)
        features = [
            (source, *feature)
            for source in self._fields
            if followers.isdisjoint(source.bases) and source.column != field.column
            for feature in self._features(source)
        ]
        if not features or not np.ptp(wanted[rows]):
            return [], False
        fields, columns, ranked = zip(*features, strict=True)
        guide = keep_nulls(wanted == np.median(wanted[rows]), wanted) if is_label else wanted
        if is_amount and not depends(guide, ranked) and not (is_label and depends(wanted, ranked)):
            return [], False
        wanted, matrix = wanted[rows], np.array(columns, float).T[rows]
        if len(fields) > _MOST_FEATURES and not is_label:
            places = most_predictive(wanted, matrix, _MOST_FEATURES // 2)
            fields, matrix = tuple(fields[at] for at in places), matrix[:, places]
        smooth = by_polynomial(wanted, model.domains[field].step, matrix) if is_amount else None
        inputs = [fields[at] for at in smooth.inputs] if smooth else []
        if not (is_formula := bool(smooth and smooth.is_formula)) and fields:
            places = list(dict.fromkeys(field.column for field in fields))
            owners = [places.index(field.column) for field in fields]
            numbers = [at for at, other in enumerate(fields) if other.kind is Kind.NUMBER]
            found = TreeTest(wanted, is_label, matrix, owners, numbers).dependence()
            # If a number equals its anchor in most rows, too few gaps are left to learn from.
            # The number itself is then tested.
            if not found and anchor and np.median(abs(wanted)) < model.domains[field].step:
                whole = TreeTest(records[field][rows], False, matrix, owners, numbers).dependence()
                found = whole if whole and whole.is_formula and whole.inputs[1:] else None
            if found and (found.is_formula or not smooth):
                inputs = [field for field in fields if places.index(field.column) in found.inputs]
                is_formula = found.is_formula
        if anchor and inputs:
            inputs.append(anchor)
        return list(dict.fromkeys(inputs)), is_formula

    def _features_of(self, field: Field) -> list[tuple[Array, Array]]:
        """The field as features, each with its ranks: its amount, or one flag for each word.

        A date or time that follows another counts by its distance from that. A blank ranks lowest.
        """
        records = self._records
        if field.kind in QUANTITIES or field.part in _PARTS:
            anchor = self._plan.anchors.get(field) if field.kind is not Kind.NUMBER else None
            values = records[field] - (records[anchor] if anchor else 0)
            values = np.where(present(values), values, min(np.fmin.reduce(values, initial=0), 0))
            return [(values, ranks(values))]
        if field.part or self._model.distinct(field) > FEW_VALUES:
            return []
        return [(own, own) for own in records[field] == self._model.counts(field)[0][:, None]]

    def _tie(
        self,
        column: Column,
        bases: Sequence[Field],
        is_near: bool = False,
        is_predicted: bool = False,
    ) -> Iterator[Tie]:
        """Tie the column to these inputs. A computed input is replaced by its own inputs."""
        plan, columns = self._plan, self._model.encoder.columns
        needed = plan.needed_for(bases) - plan.solved.difference(plan.after(column.bases)[1])
        needed |= {
            plan.anchors[field]
            for field in needed
            if field in plan.anchors and field.kind is not Kind.NUMBER
        }
        places = {column.index, *(field.column for field in needed)}
        copies = (copy for own, copy in self._model.encoder.copies if own.index in places)
        places.update(
            [field.column for copy in copies for part in copy.parts for field in part.source.fields]
        )
        inputs = [columns[at] for at in sorted(places - {column.index})]
        # If a result all but fixes one of its own inputs, it has no noise after all.
        for near in (tie for tie in self._found if tie.is_near and not is_near):
            if column in near.inputs and near.follower in inputs:
                column, inputs = near.follower, list(near.inputs)
                break
        whole = {column, *inputs}
        if (
            inputs
            and whole <= self._usable
            and not any(whole <= {*tie.columns} and tie.is_near <= is_near for tie in self._found)
        ):
            self._found.append(tie := Tie(column, tuple(inputs), is_near, is_predicted))
            yield tie


def _end_words(column: Column, records: Records) -> Iterator[Array]:
    """Text of any layout may begin or end with a word of its own, such as a state."""
    if any(isinstance(piece, Words) for piece in column.pieces):
        words = [text.split() or [""] for text in records[column.text]]
        for end in 0, -1:
            yield np.unique([own[end] for own in words], return_inverse=True)[1]
