"""Which rules some finished rows break."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.column import ColumnModel
from unseen.model.fingerprints import Fingerprints
from unseen.model.groups import GROUP, GroupedTable, Grouping
from unseen.model.model import Model
from unseen.model.related.series import LastRows
from unseen.model.related.table import RelatedTable
from unseen.model.related.validating import new_breaches, stated_breaches
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.rulebook import Rulebook
from unseen.model.rules.shapes import Shapes, breaches_by_shape
from unseen.model.table import TableModel
from unseen.tables.dataset import Dataset
from unseen.tables.encoders.fields import Kind
from unseen.tables.linked import Rows
from unseen.tables.table import Columns, TextTable, ledger_entry

WHOLE = "the value"
"""What a single value is called."""

Breaches = dict[str, Array]
"""By rule, the rows that break it."""


def validate(
    model: Model, batch: Dataset, strict: bool = False, last: LastRows | None = None
) -> Breaches:
    """If `strict`, the rows are data to check, and only the stated rules and the formats count.

    Otherwise they are proposed as new ones. In a table in time order they then follow `last`.
    """
    table = batch.table
    if not table.rows:
        return {}
    if model.column:
        return _merged(_of_single_values(model, table.columns[0], strict))
    if model.groups and not strict:
        return _merged(_of_new_groups(model.groups, table.columns, last or {}, model.shapes))
    assert model.table
    found = _of_rows(model.table, model.known, table, strict, model.shapes)
    return _merged(chain(found, _of_groups(model.groups, table.columns) if model.groups else ()))


def _merged(found: Iterable[tuple[str, Array]]) -> Breaches:
    merged: Breaches = {}
    for rule, rows in found:
        if rows.any():
            merged[rule] = merged.get(rule, False) | rows
    return merged


def _of_book(
    book: Rulebook, columns: Columns, strict: bool, shapes: Shapes
) -> Iterator[tuple[str, Array]]:
    rules = [rule for rule in book.active if not strict or rule.stated or _is_format(rule)]
    return breaches_by_shape(book, book.encoder.read(columns), rules, shapes, every=True)


def _is_format(rule: Rule) -> bool:
    """The characters and the lengths of a code."""
    [first, *others] = rule.fields
    is_length = not others and first.kind is Kind.FLAG and not first.related
    return is_length or rule.family is Family.ALPHABET


def _of_rows(
    model: TableModel, known: Fingerprints | None, table: TextTable, strict: bool, shapes: Shapes
) -> Iterator[tuple[str, Array]]:
    for rule, broken in _of_book(model.closure, table.columns, strict, shapes):
        if known is not None and rule in model.where:
            for at in np.flatnonzero(broken).tolist():
                broken[at] = ledger_entry(table.rows[at]) not in known
        yield rule, broken


def _of_single_values(
    model: Model, texts: Sequence[str], strict: bool
) -> Iterator[tuple[str, Array]]:
    assert model.column
    fits = next((shape.fits(texts) for shape in model.shapes.values()), np.zeros(len(texts), bool))
    written = {
        rule.text
        for book in model.column.filled
        for rule in book.active
        if rule.family is Family.WRITTEN
    }
    for rule, rows in _of_values(model.column, model.known, texts, strict):
        yield rule, rows if rule in written else rows & ~fits


def _of_values(
    model: ColumnModel, known: Fingerprints | None, texts: Sequence[str], strict: bool
) -> Iterator[tuple[str, Array]]:
    def among(words: Container[str]) -> Array:
        return np.fromiter(map(words.__contains__, texts), bool, len(texts))

    unknown = ~among(model.unsplit)
    for rule, words in model.refused.items():
        unknown &= ~(refused := among(words))
        yield rule, refused
    for book, places in model.sorted(texts):
        for rule, own in _of_book(book, [[texts[at] for at in places]], strict, {}):
            broken = np.zeros(len(texts), bool)
            broken[places] = own
            yield rule, broken & unknown
        unknown[places] = False
    # An example with a layout of its own was left out of a file, but is known by its hash.
    for at in np.flatnonzero(unknown).tolist() if known is not None else ():
        unknown[at] = texts[at] in model.deleted or texts[at] not in (known or ())
    form = "has a layout that the examples have" if model.layouts else "is one of the words listed"
    yield f"{WHOLE} {form}", unknown


def _of_new_groups(
    groups: GroupedTable, columns: Columns, last: LastRows, shapes: Shapes
) -> Iterator[tuple[str, Array]]:
    """The rows of a group stand together, in their order."""
    grouping, owners = groups.grouping, None
    if grouping.key is not None:
        keys = np.array(columns[grouping.names.index(grouping.key)], object)
        owners = np.r_[0, np.cumsum(keys[1:] != keys[:-1])]
    rows = grouping.split(columns, owners)
    yield from _unshared(grouping, grouping.shared, columns, rows)
    yield from groups.unmet(columns, shapes).items()
    yield from _across(groups, rows, partial(new_breaches, rows=rows, last=last, shapes=shapes))


def _of_groups(groups: GroupedTable, columns: Columns) -> Iterator[tuple[str, Array]]:
    """The rows stand as the examples did, so those of a group may be apart."""
    rows = groups.grouping.split(columns)
    yield from _unshared(groups.grouping, groups.grouping.always_shared, columns, rows)
    yield from _across(groups, rows, partial(stated_breaches, rows=rows))


def _unshared(
    grouping: Grouping, shared: Sequence[str], columns: Columns, rows: Rows
) -> Iterator[tuple[str, Array]]:
    for name in shared:
        assert grouping.foreign_key
        cells = np.array(columns[grouping.names.index(name)], object)
        yield (
            f"the rows of a group share {name}",
            cells != rows.of_parent(grouping.foreign_key, name),
        )


def _across(
    groups: GroupedTable,
    rows: Rows,
    breaches: Callable[[RelatedTable], Iterator[tuple[str, Array]]],
) -> Iterator[tuple[str, Array]]:
    """Where a group breaks a rule, all its rows do."""
    yield from breaches(groups.lines)
    if foreign_key := groups.grouping.foreign_key:
        for rule, broken in breaches(groups.rules.tables[GROUP]):
            yield rule, broken[rows.parents[foreign_key]]
