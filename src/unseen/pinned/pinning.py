"""From examples to what a rules file holds.

The *starts* are generated, so they obey every rule of the examples and are none of them. The minor
rules are learnt from the starts again whenever the file is loaded.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import TypeVar

import numpy as np

from unseen.errors import Exhausted, UnseenError, warn
from unseen.issuing.rows import RowBatch
from unseen.messages import counted
from unseen.pinned.editing import EditedModel
from unseen.pinned.fingerprints import Fingerprints
from unseen.pinned.rows import PinnedRows
from unseen.pinned.stated import Stated, entry_of, written
from unseen.pinned.values import WHOLE, PinnedValues
from unseen.records.fields import Array, Records, present
from unseen.records.pieces import Piece, Words
from unseen.rules import notable
from unseen.rules.drawing import drawn_values
from unseen.rules.notable import Statement
from unseen.rules.plan import Plan
from unseen.rules.rows import RowRules
from unseen.rules.values import ValueRules
from unseen.text_table import Row, columns_of

Start = TypeVar("Start")
Rules = TypeVar("Rules")

_FEWEST_STARTS, _MOST_STARTS = 300, 2000
_POOL = 4000  # further draws, among which those that the starts' own rules reject are added
_WIDENINGS = 2
_TOO_FEW = 12
_TELLING = 0.9  # of the rows, which must differ in more than their keys


def row_starts(real: RowRules, further: Sequence[str], seed: int) -> tuple[list[Row], Stated]:
    count, names = _count(len(real.table.rows)), real.table.names
    drawn = _drawn_rows(real, further, seed, count + _POOL)
    if len(drawn) < _TOO_FEW:  # the starts can do without new keys
        reused = [one.index for key in real.keys if not key.counter for one in key.columns]
        drawn = _drawn_rows(
            RowRules(real.table, real.model.facts.tolerance, False, reused),
            further,
            seed,
            count + _POOL,
        )
    if len(drawn) < 2:
        raise UnseenError(
            f"{real.table.source} leaves no new row, and a rules file holds no real one"
        )
    examples = real.table.keeping(np.flatnonzero(real.model.allows(real.table.columns))).columns
    words = {
        str(column.name): {"words": sorted({*examples[column.index]} - {*column.blanks})}
        for column in real.schema.columns
        if column.whole in real.model.facts.domains
        or (isinstance(column.scalar, Words) and len(column.pieces) == 1)
    }
    keys = [str(key) for key in real.keys if not key.by_chance]

    def pinned(starts: list[Row], stated: Stated) -> PinnedRows:
        return PinnedRows(replace(real.table, rows=starts), stated, stated, Fingerprints(b""))

    starts, rules = _widened(
        drawn,
        count,
        lambda some: pinned(some, Stated(keys, [], words)),
        lambda one, rows: one.model.allows(columns_of(rows, len(names))),
    )
    records = rules.schema.read(examples)[0]
    stated = _stated(rules.model, rules.pieces, records, examples, real.statements, keys)
    for name, piece in rules.pieces.items():
        if (own := piece.fields[0]) in rules.counters and name in stated.fields:
            last = np.nanmax(records[own]) + (rules.model.facts.domains[own].step or 1)
            stated.fields[name] = {
                "from": written(piece, np.nanmin(records[own])),
                "next": written(piece, last),
            }
    stated.conditions, stated.typical = list(further), count
    return starts, stated


def value_starts(real: ValueRules, extend: bool, seed: int) -> tuple[list[str], Stated]:
    examples = list(compress(real.examples, real.allows(real.examples)))
    count = _count(len(examples))
    drawn = _drawn_values(real, seed, count + _POOL)
    if len(drawn) < _TOO_FEW:  # a range that is full can still be spelt from beyond it
        drawn = _drawn_values(ValueRules(examples, 0, True), seed, count)
    starts, rules = _widened(
        drawn,
        count,
        lambda some: PinnedValues(some, extend, Stated(), Stated()),
        PinnedValues.allows,
    )
    stated, covered = Stated(), set[int]()
    for model, places in rules.sorted(examples):
        assert isinstance(model, EditedModel)
        own = [examples[place] for place in places]
        pieces = {
            name: one for name, one in rules.pieces.items() if one in model.schema.columns[0].pieces
        }
        found = _stated(model, pieces, model.schema.read([own])[0], [own], real.relations(), [])
        stated.rules += (text for text in found.rules if text not in stated.rules)
        stated.fields |= found.fields
        stated.refuted += found.refuted
        covered.update(places)
    for name, piece in rules.pieces.items():
        if any(piece.fields[0] in model.facts.unbounded for model in rules.edited):
            stated.fields.get(name, {}).pop("to", None)
    rest = [one for at, one in enumerate(examples) if at not in covered]
    words = [
        one for one in rest if not real.free_text and (not starts or not re.search(r"\d", one))
    ]
    stated.fields |= {WHOLE: {"words": sorted(words)}} if words else {}
    if not starts and not words:
        raise UnseenError("free text has no rules to save")
    if left := len(rest) - len(words):
        warn(f"left out {counted(left, 'example')} of layouts with no new value")
    return starts, stated


def _count(examples: int) -> int:
    return min(max(examples, _FEWEST_STARTS), _MOST_STARTS)


def _drawn_rows(real: RowRules, further: Sequence[str], seed: int, count: int) -> list[Row]:
    batch, rows = RowBatch(real, real.table.rows, further, None), list[Row]()
    keyed = {key.columns[0].index for key in real.keys if not key.columns[1:]}

    def content(row: Row) -> Row:
        return tuple(cell for at, cell in enumerate(row) if at not in keyed)

    def is_short() -> bool:
        return len(rows) < _FEWEST_STARTS

    # Where the rest of a row tells who it is, a new key alone would not hide it.
    telling = set(map(content, real.table.rows))
    telling = telling if len(telling) > _TELLING * len(real.table.rows) else set()
    with suppress(Exhausted):
        for some in batch.batches(count, seed, {}, bold=is_short):
            rows += (row for row in some if content(row) not in telling)
    return rows


def _drawn_values(real: ValueRules, seed: int, count: int) -> list[str]:
    values: list[str] = []
    given = {*real.examples}
    for some in drawn_values(real, seed, {}, given, bold=lambda: len(values) < _FEWEST_STARTS):
        if len(values := values + some) >= count:
            break
    return values


def _widened(
    drawn: list[Start],
    count: int,
    learn: Callable[[list[Start]], Rules],
    allows: Callable[[Rules, list[Start]], Array],
) -> tuple[list[Start], Rules]:
    """The first few, and enough others that their rules are nearly as wide as the examples'."""
    starts, pool = drawn[:count], drawn[count:]
    rules = learn(starts)
    for _ in range(_WIDENINGS):
        rejected = list(compress(pool, ~allows(rules, pool)))[: count // 4] if pool else []
        if not rejected:
            break
        rules = learn(starts := starts + rejected)
    return starts, rules


def _stated(
    model: EditedModel,
    pieces: Mapping[str, Piece],
    records: Records,
    examples: Sequence[Sequence[str]],
    statements: Sequence[Statement],
    keys: Sequence[str],
) -> Stated:
    """The examples' notable rules that the starts show too, and the limits of the free fields."""
    assert model.unedited
    theirs = notable.relations(model.unedited)
    texts = [one.text for one in [*statements, *theirs]]
    trial = EditedModel(model.unedited, {}, Stated(texts), Stated(texts))
    broken = {str(rule) for rule in trial.stated if not rule.holds(records).all()}
    sound = {*keys, *trial.understood} - broken
    stated = Stated(
        refuted=[str(one) for one in model.unedited.rules if not one.holds(records).all()]
    )
    for one in statements:
        alike = (
            other.text
            for other in theirs
            if other.columns == one.columns != [] and other.text not in texts[: len(statements)]
        )
        fresh = [text for text in [one.text, *alike] if text in sound and text not in stated.rules]
        stated.rules += fresh[:1]
    facts = EditedModel(model.unedited, {}, stated, stated)
    computed = {
        step.outputs
        for step in Plan(facts.facts).after(model.schema.fields)[0]
        if step.rule in facts.stated
    }
    words = {
        piece: own
        for column, cells in zip(model.schema.columns, examples, strict=True)
        for piece, own in column.read(cells).words.items()
    }
    for name, piece in pieces.items():
        own = piece.fields[0]
        if isinstance(piece, Words):
            stated.fields[name] = {"words": sorted({*words[piece][present(records[own])]})}
        elif {own} not in computed and (entry := entry_of(piece, model, records[own])):
            stated.fields[name] = entry
    return stated
