"""From what was learnt to what a rules file holds.

The seed rows are generated, so they obey every rule of the examples and are none of them.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress

import numpy as np

from unseen.errors import Exhausted, UnseenError, warn
from unseen.expressions.tree import Lookup, walk
from unseen.grouped.finding import Grouping
from unseen.grouped.making import GroupBatch
from unseen.grouped.table import GroupedTable
from unseen.issuing.rows import RowBatch, spent_keys
from unseen.learning.model import Model
from unseen.learning.rows import RowRules
from unseen.learning.values import ValueRules
from unseen.messages import counted
from unseen.pinned.saved import Saved
from unseen.pinned.stated import Stated, entry_of, named_pieces, written
from unseen.pinned.values import WHOLE
from unseen.records.fields import Field
from unseen.records.pieces import Words
from unseen.rulebook.amending import Amendment
from unseen.rulebook.conditions import MOST_GAPS_NAMED, gap
from unseen.rulebook.plan import Plan
from unseen.rulebook.rule import LISTS, Family, Rule
from unseen.rulebook.statements import Statement
from unseen.sampling.values import drawn_values
from unseen.text_table import Asked, Row

_FEWEST_SEEDS, _MOST_SEEDS = 300, 2000
_POOL = 4000  # further values, among which rare layouts are looked for
_OF_A_RARE_LAYOUT = 3
_TOO_FEW = 12
_TELLING = 0.9  # of the rows, which must differ in more than their keys
# A rule with more characters than this is stated by its description, and can only be deleted.
_LONGEST_SQL = 500


def pinned_table(real: RowRules, seed: int) -> tuple[list[Row], Saved, Stated]:
    asked = real.asked
    # Conditions must not shape the seed rows, since a user may delete them from the file.
    if (whole := _listed_columns(real)) or asked.where:
        real = real.again(whole=whole, asked=replace(asked, where=()))
    seed_rows = _drawn_rows(real, seed)
    if len(seed_rows) < _TOO_FEW:  # the seed rows can do without new keys
        spent = spent_keys(real, real.table.rows, _FEWEST_SEEDS)
        if spent and real.key_beside(spent):  # as in `generate`, these stop being keys
            return pinned_table(
                real.again([key.columns[0].index for key in spent], asked=asked), seed
            )
        seed_rows = _drawn_rows(real.reusing([key for key in real.keys if not key.counter]), seed)
    if len(seed_rows) < 2:
        raise UnseenError(
            f"{real.table.source} leaves no new row, and a rules file holds no real one"
        )
    return seed_rows, *_described(real, asked)


def pinned_groups(groups: GroupedTable, asked: Asked, seed: int) -> tuple[list[Row], Saved, Stated]:
    """What spans rows is not stored. The seed rows keep it, and it is learnt again from them."""
    table, plain = groups.table, replace(asked, where=())
    # Conditions must not shape the seed rows, since a user may delete them from the file.
    if asked.where:
        flat = RowRules(table, 0, False, (), plain)
        groups = GroupedTable(table, Grouping(groups.key, groups.heads[1:]), flat, plain)
    sizes = (
        groups.rules.real.rows.child_counts(groups.link)
        if groups.link
        else np.ones(len(table.rows), int)
    )
    whole = sizes.cumsum()[sizes.cumsum() <= max(_MOST_SEEDS, sizes[0])][-1]
    count = int(whole * -(-_FEWEST_SEEDS // whole))
    seed_rows = [
        row
        for rows in GroupBatch(groups, table.rows, None).batches(count, seed, {})
        for row in rows
    ]
    # What the file states must hold for the examples, and for the keys that go on from them.
    rows = [*table.rows, *seed_rows]
    both = RowRules(replace(table, rows=rows, numbers=range(len(rows))), 0, False, (), plain)
    both.ties = both.near_ties = ()  # within groups, they are found again
    saved, stated = _described(both, asked)
    # The next groups' keys go on from these, so the range of the seed rows is no rule.
    stated.fields = {
        name: entry
        for name, entry in stated.fields.items()
        if not name.startswith(tuple(groups.counting))
    }
    return seed_rows, saved, replace(stated, group=groups.key or "")


def _described(real: RowRules, asked: Asked) -> tuple[Saved, Stated]:
    keys = [key for key in real.keys if not key.by_chance]
    stated = Stated(
        conditions=[
            *asked.rules,
            *(formula.sql for formula in real.text_formulas if not formula.exceptions),
        ],
        where=[
            *asked.where,
            *(formula.sql for formula in real.text_formulas if formula.exceptions),
        ],
        keys=[key.names for key in keys],
        together=[*map(list, asked.together), *(tie.names for tie in real.ties)],
    )
    saved = _saved(real.model, real.relations, stated, 1)
    _state_counters(saved, real.next, stated)
    return replace(saved, keys=keys), stated


def _state_counters(saved: Saved, following: Mapping[Field, float], stated: Stated) -> None:
    for name, piece in named_pieces(saved.book):
        if piece.fields[0] in following and name in stated.fields:
            first = written(piece, following[piece.fields[0]])
            entry = stated.fields[name]
            kept = {key: entry[key] for key in ("from", "step") if key in entry}
            stated.fields[name] = kept | {"next": first}


def pinned_layouts(real: ValueRules, seed: int) -> tuple[list[str], list[Saved], Stated]:
    examples = list(compress(real.examples, real.allows(real.examples)))
    count = _count(len(examples))
    drawn = _drawn_values(real, seed, count + _POOL)
    if len(drawn) < _TOO_FEW:  # a range that is full can still be spelt from beyond it
        drawn = _drawn_values(ValueRules(examples, 0, True), seed, count)
    by_layout = dict(real.sorted(drawn))
    rare = (at for places in by_layout.values() for at in places[:_OF_A_RARE_LAYOUT])
    seed_rows = [drawn[at] for at in sorted({*range(min(count, len(drawn))), *rare})]
    stated, relations = Stated(), real.relations()
    models = [model for model in real.models.values() if model in by_layout]
    layouts = [
        _saved(
            model, [statement for statement in relations if statement.book is model], stated, number
        )
        for number, model in enumerate(models, 1)
    ]
    for saved in layouts:
        _state_counters(saved, real.next, stated)
    covered = {at for model, places in real.sorted(examples) if model in models for at in places}
    rest = [one for at, one in enumerate(examples) if at not in covered]
    words = [
        one for one in rest if not real.free_text and (not seed_rows or not re.search(r"\d", one))
    ]
    stated.fields |= {WHOLE: {"words": sorted(words)}} if words else {}
    if not seed_rows and not words:
        raise UnseenError("free text has no rules to save")
    if left := len(rest) - len(words):
        warn(f"left out {counted(left, 'example')} of layouts with no new value")
    return seed_rows, layouts, stated


def _saved(model: Model, statements: Sequence[Statement], stated: Stated, layout: int) -> Saved:
    """It adds the notable rules and the limits of the free fields to what is `stated`."""
    saved = Saved(book := model.settled())
    for said in (said for said in statements if not any(rule.exceptions for rule in said.rules)):
        meaning = said.copy or replace(said.rules[0], stated=True)
        if said.rules and said.rules[0].family is Family.GAP and _has_long_list(said):
            [rule] = said.rules  # it stays, beside its bounds
            meaning = replace(gap(rule.fields[0], rule.fields[1], *rule.bounds), stated=True)
            said = replace(said, rules=[meaning])
        if not said.copy:
            assert isinstance(meaning, Rule)
            [rule] = said.rules
            place = book.active.index(rule) if rule in book.active else 0
            book.active[place : place + (rule in book.active)] = [meaning]
        sql = said.expression
        text = sql if sql and len(sql) <= _LONGEST_SQL else said.text
        saved.meanings[text] = meaning
        if text not in stated.rules:
            stated.rules.append(text)
    steps = Plan(book).after(book.schema.fields)[0]
    computed = {step.outputs for step in steps if step.rule.stated}
    # A written formula may take its column beyond the range of the examples.
    given = Amendment(book)
    for text in stated.conditions:
        computed.update(frozenset(one.cell.outputs(False)) for one in given.write(text) if one.cell)
    for name, piece in named_pieces(book, layout):
        field = piece.fields[0]
        is_free = isinstance(piece, Words) or {field} not in computed
        is_free &= not book.schema.columns[field.column].is_computed
        if is_free and (entry := entry_of(piece, model.enforced_domains[field])):
            stated.fields[name] = entry
    return saved


def _has_long_list(said: Statement) -> bool:
    lists = (one for one in walk(said.rules[0].condition) if isinstance(one, Lookup))
    return any(len(lookup.entries) > MOST_GAPS_NAMED for lookup in lists)


def _listed_columns(real: RowRules) -> list[int]:
    """The columns that only repeat seen cells. Read as whole words, they can be given new ones."""
    formulas = (rule for rule in real.book.active if rule.target and rule.family not in LISTS)
    computing = {at for rule in formulas for at in rule.columns}
    return [
        column.index
        for column in real.schema.plain
        if column.whole in real.model.enforced_domains
        or (isinstance(column.scalar, Words) and len(column.pieces) > 1)
        if column.index not in computing
    ]


def _count(examples: int) -> int:
    return min(max(examples, _FEWEST_SEEDS), _MOST_SEEDS)


def _drawn_rows(real: RowRules, seed: int) -> list[Row]:
    batch, rows = RowBatch(real, real.table.rows, None), list[Row]()
    keyed = {key.columns[0].index for key in real.keys if len(key.columns) <= 1}

    def content(row: Row) -> Row:
        return tuple(cell for at, cell in enumerate(row) if at not in keyed)

    def is_short() -> bool:
        return len(rows) < _FEWEST_SEEDS

    # Where the rest of a row tells who it is, a new key alone would not hide it.
    telling = set(map(content, real.table.rows))
    if len(telling) <= _TELLING * len(real.table.rows) or real.only_keys_vary:
        telling.clear()
    count = _count(len(real.table.rows))
    with suppress(Exhausted):
        for some in batch.batches(count + _POOL, seed, {}, may_widen=is_short):
            rows += (row for row in some if content(row) not in telling)
            if len(rows) >= count:
                break
    return rows[:count]


def _drawn_values(real: ValueRules, seed: int, count: int) -> list[str]:
    values: list[str] = []
    given = {*real.examples}
    for some in drawn_values(real, seed, {}, given, may_widen=lambda: len(values) < _FEWEST_SEEDS):
        if len(values := values + some) >= count:
            break
    return values
