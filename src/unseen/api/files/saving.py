"""From what was learnt of values or of a table to the text of its rules file."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from unseen.api.advice.findings import described
from unseen.api.advice.tables import TableExplanation, check_ties_in_file, warn_of_real_cells
from unseen.api.files.describing import described_book, state_counters
from unseen.api.files.forms import stored_cells, stored_form
from unseen.api.rows import warn_of_doubts
from unseen.api.study import Study
from unseen.api.table_study import TableStudy
from unseen.connectors.cells import TypedCells
from unseen.connectors.files.row_files import TableFile
from unseen.errors import Exhausted, UnseenError, warn
from unseen.findings import Shortage
from unseen.learning.rows import TableLearner
from unseen.learning.values import ColumnLearner
from unseen.messages import counted
from unseen.model.files import document, rulebooks
from unseen.model.files.document import RulesFile
from unseen.model.files.encoders import Json
from unseen.model.files.related import stored_database
from unseen.model.files.rulebooks import Saved
from unseen.model.files.stated import Stated, words_of
from unseen.model.fingerprints import Fingerprints
from unseen.model.groups import GroupedTable
from unseen.model.model import Model
from unseen.model.related.stating import edited, statable
from unseen.model.rules.keys import Key
from unseen.model.rules.mends import bound_rules
from unseen.model.rules.rule import LISTS
from unseen.model.rules.written import spans_rows
from unseen.model.validating import WHOLE
from unseen.options import Options
from unseen.parts import Part
from unseen.privacy.anonymised import Anonymised
from unseen.privacy.kinds import could_identify
from unseen.synthesis.counters import Counters
from unseen.synthesis.sample import spent_keys
from unseen.synthesis.seed_rows import (
    FEWEST_SEEDS,
    SPARE,
    seed_count,
    seed_groups,
    seed_rows,
    seed_values,
)
from unseen.synthesis.used_keys import entries_of, key_entries
from unseen.tables.encoders.pieces import Words
from unseen.tables.table import ByColumn, Row, columns_of

_TOO_FEW = 12  # seed rows
_OF_A_RARE_LAYOUT = 3  # seed values


def text_for_rows(found: TableStudy, file: TableFile, seed: int) -> str:
    explanation, model, wording = found.explanation, found.model, found.wording
    assert isinstance(explanation, TableExplanation)
    learnt, names, related = explanation.learnt, found.table.names, None
    found.check_audit()
    warn_of_doubts(found)
    descriptions: dict[str, str] = {}
    if model.groups:
        warn_of_real_cells(explanation.tied, wording)
        plain = _without_where(learnt, model.groups)
        assert plain.database
        seeds, saved, stated = _saved_groups(learnt, plain, seed, found.shown)
        across = {
            text: said for (_, text), said in statable(plain.database).items() if spans_rows(text)
        }
        stated.rules += across
        descriptions = {text: said.description for text, said in across.items()}
        related = stored_database(plain.database, plain.grouping, learnt.options.private)
    else:
        check_ties_in_file(learnt.model, learnt.options, wording)
        seeds, saved, stated = _saved_table(learnt, seed, found.shown)
    shown = [
        {*cells, *words_of(stated.fields.get(name, {}))}
        for name, cells in zip(names, columns_of(seeds, len(names)), strict=True)
    ]
    form: Json = {**stored_form(file, shown), "examples": explanation.examples}
    private = explanation.private
    form |= {"private": learnt.options.private, "left out": private.thinned}
    stated.mask = [f"{name}={kind}" for name, kind in private.kinds.items()]
    notes = [f"{statement.columns[0]}: {statement.text}" for statement in learnt.descriptions()]
    keys = [*learnt.model.keys, *(model.keys if model.groups else ())]
    entries = entries_of(found.shown, keys)
    if learnt.options.private or private.kinds:
        entries = key_entries(
            found.shown, [key for key in keys if _is_impersonal(key, found, private)]
        )
    hashes = _hashed(entries, seeds)
    rules = RulesFile(stated, stated, seeds, form, hashes, related=related)
    return _text(rules, [saved], notes, descriptions)


def text_for_values(found: Study[str], seed: int, name: str, cells: TypedCells | None) -> str:
    learnt = found.learnt
    if not learnt or not learnt.examples:
        raise UnseenError("there are no examples, so there is nothing to learn from")
    seeds, layouts, stated = _saved_layouts(learnt, seed)
    form = {"name": name, "cells": cells and stored_cells(cells), "examples": len(learnt.examples)}
    form |= {"private": found.private, "replaced": bool(found.real)}
    notes = [statement.text for statement in learnt.stated.descriptions()[:3]]
    is_personal = found.real or (found.private and could_identify(learnt.examples))
    shown = () if is_personal else found.shown
    return _text(RulesFile(stated, stated, seeds, form, _hashed(shown, seeds)), layouts, notes, {})


def _is_impersonal(key: Key, found: TableStudy, private: Anonymised) -> bool:
    """Whether a hash of it tells nothing of anyone. One of a salary, or of two cells, would."""
    [column, *others] = key.columns
    if others or key.by_chance or key.is_amount or column.name in private.kinds:
        return False
    return bool(key.counter) or not could_identify(found.table.columns[column.index])


def _text(
    file: RulesFile, books: Sequence[Saved], notes: Sequence[str], descriptions: dict[str, str]
) -> str:
    file.rulebooks = list(map(rulebooks.stored, books))
    own = {text: str(meaning) for book in books for text, meaning in book.meanings.items()}
    return document.text_of(file, own | descriptions, notes)


def _hashed(entries: Iterable[str], seeds: Sequence[Any]) -> Fingerprints:
    """The salt comes from the seed rows, so that the same examples give the same file."""
    real = Fingerprints(hashlib.blake2b(ascii(seeds).encode(), digest_size=16).digest())
    real.update(entries)
    return real


def _saved_table(
    learnt: TableLearner, seed: int, shown: Sequence[Row]
) -> tuple[list[Row], Saved, Stated]:
    table, options = learnt.table, learnt.options
    # Conditions must not shape the seed rows, since a user may delete them from the file.
    if (whole := _listed_columns(learnt)) or options.where:
        learnt = TableLearner(table, replace(options, where=()), whole, learnt.mends)
    model = learnt.model
    if len(seeds := seed_rows(model, seed)) < _TOO_FEW:
        spent = spent_keys(Model(table=model), table.rows, FEWEST_SEEDS)
        if spent and model.key_beside(spent):  # as in `generate`, these stop being keys
            reuse = [*options.reuse, *(key.names[0] for key in spent)]
            freer = TableLearner(table, replace(options, reuse=reuse), mends=learnt.mends)
            return _saved_table(freer, seed, shown)
        # Seed rows are never output, so they may reuse a key that has run out.
        seeds = seed_rows(model.without([key for key in model.keys if not key.counter]), seed)
    if len(seeds) < 2:
        raise UnseenError(f"{table.source} leaves no new row, and a rules file holds no real one")
    # A row that was left out may have the highest key.
    learnt.model = replace(model, next=Counters(model, shown, {}, Part()).following)
    return seeds, *_described(learnt, options)


def _without_where(learnt: TableLearner, groups: GroupedTable) -> Model:
    """Conditions must not shape the seed rows, since a user may delete them from the file."""
    flat, database, plain = groups.flat, groups.rules, replace(learnt.options, where=())
    if learnt.options.where:
        flat = TableLearner(learnt.table, plain).model
        database = edited(database, groups.grouping.by_table(plain), (), ())
    return Model(table=flat, database=database, grouping=groups.grouping)


def _saved_groups(
    learnt: TableLearner, model: Model, seed: int, shown: Sequence[Row]
) -> tuple[list[Row], Saved, Stated]:
    assert model.groups
    groups, table, options = model.groups, learnt.table, learnt.options
    try:
        seeds = seed_groups(model, seed, shown)
    except Shortage as shortage:
        lack = f"{table.source} leaves too few new groups for a rules file"
        raise Exhausted(f"{lack}: {described(shortage.finding)}", shortage.available) from None
    # What the file states must hold for the examples, and for the keys that go on from them.
    lines = groups.grouping.joined(groups.rules.real.rows, np.arange(groups.lines.size))
    real = (
        ByColumn(lines) if options.tolerance or len(table.rows) < groups.lines.size else table.rows
    )
    both = replace(table, rows=[*real, *seeds], numbers=range(len(real) + len(seeds)))
    flat = TableLearner(
        both,
        Options(
            rules=options.rules,
            together=options.together,
            free=options.free,
            private=options.private,
        ),
    )
    flat.model = replace(flat.model, ties=())  # the rules between rows have their own
    saved, stated = _described(flat, options)
    # The next groups' keys go on from these, so the range of the seed rows is no rule.
    counting = tuple(groups.counting)
    stated.fields = {
        name: own for name, own in stated.fields.items() if not name.startswith(counting)
    }
    return seeds, saved, replace(stated, group=groups.grouping.key or "")


def _described(learnt: TableLearner, options: Options) -> tuple[Saved, Stated]:
    model, formulas = learnt.model, learnt.text_formulas
    keys = [key for key in model.keys if not key.by_chance]
    stated = Stated(
        conditions=[
            *options.rules,
            *(formula.sql for formula in formulas if not formula.exceptions),
        ],
        where=[*options.where, *(formula.sql for formula in formulas if formula.exceptions)],
        audited=[text for text in learnt.mends.conditions if bound_rules(text, learnt.learner)],
        keys=[key.names for key in keys],
        together=[*map(list, options.together), *(tie.names for tie in model.ties)],
    )
    saved = described_book(learnt.learner, learnt.relations, stated, 1)
    saved.book = learnt.mended(saved.book)
    state_counters(saved, model.next, stated)
    return replace(saved, keys=keys), stated


def _saved_layouts(learnt: ColumnLearner, seed: int) -> tuple[list[str], list[Saved], Stated]:
    real, shown = learnt.model, learnt.stated
    examples = list(compress(real.examples, real.allows(real.examples)))
    count = seed_count(len(examples))
    drawn = seed_values(real, seed, count + SPARE)
    if len(drawn) < _TOO_FEW:  # a range that is full can still be written from beyond it
        drawn = seed_values(ColumnLearner(examples, 0, True).model, seed, count)
    by_layout = dict(shown.sorted(drawn))
    rare = (at for places in by_layout.values() for at in places[:_OF_A_RARE_LAYOUT])
    seeds = [drawn[at] for at in sorted({*range(min(count, len(drawn))), *rare})]
    stated, relations = Stated(), learnt.relations()
    books = [book for book in learnt.layouts.values() if book in by_layout]
    layouts = [
        described_book(
            book, [statement for statement in relations if statement.book is book], stated, number
        )
        for number, book in enumerate(books, 1)
    ]
    for saved in layouts:
        state_counters(saved, real.next, stated)
    covered = {at for book, places in shown.sorted(examples) if book in books for at in places}
    rest = [example for at, example in enumerate(examples) if at not in covered]
    words = [
        example
        for example in rest
        if not learnt.free_text and (not seeds or not re.search(r"\d", example))
    ]
    stated.fields |= {WHOLE: {"words": sorted(words)}} if words else {}
    if not seeds and not words:
        raise UnseenError("free text has no rules to save")
    if left := len(rest) - len(words):
        warn(f"left out {counted(left, 'example')} of layouts with no new value")
    return seeds, layouts, stated


def _listed_columns(learnt: TableLearner) -> list[int]:
    """The columns that only repeat seen cells. Read as whole words, they can be given new ones."""
    real = learnt.model
    formulas = (rule for rule in real.book.active if rule.target and rule.family not in LISTS)
    computing = {at for rule in formulas for at in rule.columns}
    return [
        column.index
        for column in real.encoder.plain
        if column.whole in learnt.learner.domains
        or (isinstance(column.scalar, Words) and len(column.pieces) > 1)
        if column.index not in computing
    ]
