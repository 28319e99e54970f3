"""Judging a cell by its shape, in a column whose real values were replaced or left out.

The rules there know only the invented values, so a real one would break them all.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import Rulebook
from unseen.tables.encoders.column import Faults
from unseen.tables.encoders.fields import Records
from unseen.tables.encoders.splitting import masks_of
from unseen.tables.table import OPAQUE

_IN_NAMES = " -'\u2019._"
_AMOUNT = re.compile(r"9{1,7}([.,]9+)?")  # which may well have one more digit
_FEWEST_ALIKE = 30  # cells of one form, from which no other form passes


class Shape:
    """The kinds of character that some cells have, and about their length."""

    def __init__(self, cells: Sequence[str]) -> None:
        distinct = {cell for cell in cells if cell.strip() and cell[0] != OPAQUE}
        masks = {*masks_of(distinct)} if distinct else {"a"}
        is_alike = len(masks) == 1 and len(distinct) >= _FEWEST_ALIKE
        self._only = masks if is_alike and not _AMOUNT.fullmatch(min(masks)) else None
        self._required = {kind for kind in "a9@" if all(kind in mask for mask in masks)}
        self._allowed = {*"".join(masks)}
        self._is_text = self._allowed >= {"a", " "}
        self._allowed.update(_IN_NAMES if "a" in self._allowed else ())
        self._lengths = range(min(map(len, masks)) // 3 or 1, 3 * max(map(len, masks)) + 20)

    def fits(self, cells: Sequence[str]) -> Array:
        pairs = zip(cells, masks_of(cells), strict=False)
        return np.array([cell[:1] == OPAQUE or self._fits(mask) for cell, mask in pairs], bool)

    def _fits(self, mask: str) -> bool:
        if self._only:
            return mask in self._only
        is_allowed = self._is_text or self._allowed.issuperset(mask)
        return is_allowed and self._required.issubset(mask) and len(mask) in self._lengths


Shapes = Mapping[str | None, Shape]
"""By the name of a column."""


def breaches_by_shape(
    book: Rulebook,
    read: tuple[Records, Faults],
    rules: Sequence[Rule],
    shapes: Shapes,
    every: bool = False,
) -> Iterator[tuple[str, Array]]:
    """As `Rulebook.breaches`, but an unknown cell of those columns need only have their shape.

    No learnt rule on its column then binds that row.
    """
    (records, faults), unknown = read, dict[int, Array]()
    faults = dict(faults)
    for column in (column for column in book.encoder.columns if column.name in shapes):
        alone = (rule for rule in book.active if rule.columns == [column.index])
        broken = [faults.pop(fault) for fault in sorted(column.faults & faults.keys())]
        broken += (~rule.holds(records) for rule in alone if rule.family is not Family.WRITTEN)
        rows = unknown[column.index] = np.logical_or.reduce(
            [np.isnan(records[column.form]), *broken]
        )
        misfits = rows.copy()
        misfits[rows] = ~shapes[column.name].fits(records[column.text][rows].tolist())
        faults[f"{column.text.name} has the shape of the examples"] = misfits

    def excused(columns: Sequence[int]) -> Array | bool:
        return np.logical_or.reduce(
            [unknown.get(at, np.zeros(records.count, bool)) for at in columns]
        )

    for column, copy in book.encoder.copies if unknown else ():
        if str(copy) in faults:
            sources = (part.source.fields[0].column for part in copy.parts)
            faults[str(copy)] = faults[str(copy)] & ~excused([column.index, *sources])
    touched = [
        rule
        for rule in rules
        if rule.family is not Family.WRITTEN and unknown.keys() & {*rule.columns}
    ]
    others = [rule for rule in rules if rule not in touched]
    left = np.ones(records.count, bool)
    for text, rows in book.breaches(records, faults, others, every):
        left &= ~rows if not every or text in faults else True
        yield text, rows
    for rule in touched:
        if (rows := left & ~rule.holds(records) & ~excused(rule.columns)).any():
            left &= True if every else ~rows
            yield rule.text, rows
