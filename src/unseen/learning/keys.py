"""Keys: the columns that no two examples share, and the counters among them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from unseen.expressions.arrays import numbered_cells
from unseen.learning.facts import dirt_in_formulas
from unseen.learning.learner import Learner
from unseen.model.rules.keys import COLLISIONS, Key, chance_of_sharing, holds_amounts, is_countable
from unseen.model.rules.rulebook import SAMPLE
from unseen.tables.encoders.column import Column
from unseen.tables.encoders.fields import QUANTITIES, Field, Kind
from unseen.tables.encoders.moments import Moment
from unseen.tables.encoders.numbers import Number
from unseen.tables.encoders.pieces import Strings, Words
from unseen.tables.table import OPAQUE

FEWEST_UNIQUE = 3  # fewer cells show no key
_KEY_SUPPORT = 20  # with fewer examples, distinct words or numbers are taken for chance
DENSE, _DENSE_DATES = 0.9, 0.5  # working days fill 5/7 of their range, and 5/8 under replay
_SAMPLED = 0.25  # a sample of a counter's rows must fill this share of its range
_MOST_PAIR_KEYS = 2


def keys_of(
    model: Learner,
    cells: Sequence[Strings],
    extend: bool,
    reused: Collection[int],
    primary: Collection[str] = (),
) -> list[Key]:
    """The columns in `reused` are no keys, though their examples may be unique.

    A column that seems to count on may be computed instead, unless it is a declared `primary` key.
    """
    free = [column for column in model.encoder.own if column.index not in reused]
    keys = [key for column in free if (key := _key(model, column, cells[column.index], extend))]
    keyed = [key.columns[0] for key in keys]
    keys += _pair_keys([column for column in free if column not in keyed], cells)
    counters = {key.counter for key in keys if key.counter}
    is_in_doubt = any(key.counter and key.names != [*primary] for key in keys)
    computed = model.in_formulas(counters) if is_in_doubt else set()
    return [replace(key, counter=None) if key.counter in computed else key for key in keys]


def _key(model: Learner, column: Column, cells: Strings, extend: bool) -> Key | None:
    filled = [cell for cell in cells if cell not in column.blanks]
    if (
        len(set(filled)) < len(filled)
        or len(filled) < FEWEST_UNIQUE
        or any(cell[:1] == OPAQUE for cell in filled)
    ):
        return None
    facts, scalar = model, column.scalar
    fields = [
        field for field in column.bases if field.kind in QUANTITIES and not column.declared.listed
    ]
    if counter := counter_among(model, fields):
        return Key((column,), counter)
    measured = isinstance(scalar, Moment) or holds_amounts(column) or bool(column.fractions)
    plain = isinstance(scalar, Words) or (
        isinstance(scalar, Number)
        and len(column.pieces) == 1
        and facts.width(scalar.field) < 1000 * len(filled)
    )
    if len(filled) < _KEY_SUPPORT and (measured or plain):
        return None
    if extend and is_countable(column):
        return Key((column,), max(fields, key=facts.distinct))
    is_sparse = measured and fields and all(_is_sparse(model, field) for field in fields)
    return Key((column,), by_chance=bool(is_sparse))


def counter_among(model: Learner, fields: Sequence[Field]) -> Field | None:
    """The last of these quantities that fills its range, and numbers all but any dirty rows."""
    serial = (
        field
        for field in reversed(fields)
        if model.distinct(field) == model.counts(field)[1].sum()
        and not (model.counts(field)[0] % 1).any()
        if model.records.count - model.distinct(field) <= dirt_in_formulas(model.records.count)
    )
    return next((field for field in serial if _counts(model, field)), None)


def _is_sparse(model: Learner, field: Field) -> bool:
    """Among n random values from a range of s, about n * n / (2 * s) pairs would be equal."""
    return model.distinct(field) * model.density(field) < 2 * COLLISIONS


def _counts(model: Learner, field: Field) -> bool:
    density = model.density(field)
    if field.kind is not Kind.NUMBER:
        return density >= _DENSE_DATES and model.distinct(field) >= 5
    # Replay keeps a column unique, so only its density can show that chance did not.
    sampled = density >= _SAMPLED and density * model.distinct(field) >= 2 * COLLISIONS
    return density >= DENSE or sampled


def _pair_keys(columns: Sequence[Column], cells: Sequence[Strings]) -> list[Key]:
    usable = (column for column in columns if not column.blanks and not holds_amounts(column))
    codes = {column.index: numbered_cells(cells[column.index]) for column in usable}
    count, found = len(cells[0]), []
    alike = {at: chance_of_sharing(cells[at]) for at in codes}
    for one, other in combinations([column for column in columns if column.index in codes], 2):
        collisions = count**2 / 2 * alike[one.index] * alike[other.index]
        pairs = (
            codes[one.index][:rows] * count + codes[other.index][:rows] for rows in (SAMPLE, None)
        )
        if collisions >= COLLISIONS / 2 and all(np.diff(np.sort(some)).all() for some in pairs):
            found.append((collisions, Key((one, other), by_chance=collisions < 2 * COLLISIONS)))
    return [key for _, key in sorted(found, key=lambda pair: -pair[0])[:_MOST_PAIR_KEYS]]
