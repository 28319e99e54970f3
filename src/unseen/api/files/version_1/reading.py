"""A file of version 1 as one of today's. What it does not state is learnt from its seed rows."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

import numpy as np

from unseen.api.files.version_1.sentences import Sentences
from unseen.errors import warn
from unseen.expressions.parsing import tokens
from unseen.expressions.printing import sql
from unseen.expressions.tree import Constant
from unseen.learning.learner import Learner
from unseen.learning.values import ColumnLearner
from unseen.messages import quoted, shortened
from unseen.model.files.rulebooks import Saved
from unseen.model.files.stated import Mistake, Stated, named_pieces
from unseen.model.rules.cells import SINGLE_VALUE
from unseen.model.rules.keys import Key
from unseen.model.rules.rule import Family, Rule
from unseen.tables.encoders.column import Column, as_declared, split_column, whole_column
from unseen.tables.encoders.copies import Copy
from unseen.tables.encoders.encoder import Encoder
from unseen.tables.encoders.fields import QUANTITIES
from unseen.tables.encoders.numbers import Number
from unseen.tables.table import Declared, TextTable


@dataclass
class Notes:
    """What its `[learnt]` table has beside the top as it was written."""

    refuted: list[str]
    """Unstated rules that the seed rows keep by chance, and that some real example breaks."""
    typical: int | None
    """How many seed rows came as they were drawn. The others were picked to widen the rules."""
    exponents: bool
    """Whether 4.505E+01 is one number. The first files have fields for two."""

    @classmethod
    def restored(cls, stored: Mapping[str, Any]) -> "Notes":
        return cls(
            refuted=stored.get("refuted", []),
            typical=stored.get("typical"),
            exponents=stored.get("exponents", False),
        )


def saved_table(seed_rows: TextTable, learnt: Stated, stated: Stated, notes: Notes) -> Saved:
    """It moves the sentences on keys from `rules` to `keys`."""
    cells = seed_rows.columns
    columns = [_column(seed_rows, at, own, learnt, notes) for at, own in enumerate(cells)]
    model = Learner.of(Encoder(columns, cells, 0), cells, 0)
    keys = dict(_keys(model, {*learnt.rules, *stated.rules}))
    counters = [key.counter for text, key in keys.items() if key.counter and text in learnt.rules]
    model.learn(counters, with_formulas=False)  # the file states those
    used = [keys[text] for text in dict.fromkeys(stated.rules) if text in keys]
    stated.keys = [key.names for key in used]
    for top in learnt, stated:
        top.rules = [text for text in top.rules if text not in keys]
    [saved] = _saved([model], learnt, stated, notes, seed_rows.names)
    return replace(saved, keys=used)


def saved_layouts(
    seed_rows: Sequence[str], extend: bool, learnt: Stated, stated: Stated, notes: Notes
) -> list[Saved]:
    models = ColumnLearner(
        seed_rows, 0, extend, notes.exponents, with_formulas=False
    ).layouts.values()
    return _saved(list(models), learnt, stated, notes, [SINGLE_VALUE])


def _saved(
    models: Sequence[Learner], learnt: Stated, stated: Stated, notes: Notes, names: Sequence[str]
) -> list[Saved]:
    stated.conditions = [_with_text_in_single_quotes(text, names) for text in stated.conditions]
    found = [_read(model, at, learnt, stated, notes) for at, model in enumerate(models, 1)]
    for text in stated.rules:
        if not any(text in saved.meanings for saved in found):
            raise Mistake(
                f"{quoted(text)} is not a rule that was learnt. In a file of version 1 only the "
                "numbers of a gap can be changed; write your own in SQL, under conditions",
                text,
            )
    # In another layout, a sentence must not be taken for SQL.
    for saved in found:
        saved.foreign = {*stated.rules} - saved.meanings.keys()
    return found


def _read(model: Learner, layout: int, learnt: Stated, stated: Stated, notes: Notes) -> Saved:
    sentences, texts = Sentences(model), dict.fromkeys([*learnt.rules, *stated.rules])
    copies = {_sentence_of(copy): copy for _, copy in model.encoder.copies}
    rules: dict[str, Rule] = {}
    with np.errstate(all="ignore"):
        for text in (text for text in texts if text not in copies):
            readings = list(sentences.readings(text))
            kept = (reading for reading in readings if reading.holds(model.records).all())
            gaps = (reading for reading in readings if reading.family is Family.GAP)
            if rule := next(kept, None) or next(gaps, None):
                rules[text] = replace(rule, text=text, stated=True)
    book = model.copy(
        model.records.rows(np.arange(notes.typical)[: model.records.count])
        if notes.typical
        else None
    )
    book.generated = bool(notes.typical)
    # The entry of a field took the place of any list of its values.
    named = {*learnt.fields, *stated.fields}
    entered = {piece.fields[0] for name, piece in named_pieces(book, layout) if name in named}
    book.domains |= {
        field: replace(book.domains[field], values=None)
        for field in entered
        if field.kind in QUANTITIES
    }

    def stays(rule: Rule) -> bool:
        listed = rule.family is Family.SEEN and len(rule.fields) <= 1 and rule.fields[0] in entered
        return not listed and not any(_is_counterpart(rule, other) for other in rules.values())

    unstated = (rule for rule in book.active if stays(rule) and rule.text not in notes.refuted)
    book.active = [*(rules[text] for text in learnt.rules if text in rules), *unstated]
    book.likely = list(filter(stays, book.likely))
    return Saved(book, {**rules, **{text: copies[text] for text in texts if text in copies}})


def _is_counterpart(rule: Rule, stated: Rule) -> bool:
    alike = rule.family is stated.family or (rule.target and rule.target is stated.target)
    same_part = not rule.check or rule.check == stated.check
    names = [{field.name for field in own.fields} for own in (rule, stated)]
    return bool(
        alike
        and same_part
        and rule.bases == stated.bases
        and (names[0] == names[1] or rule.family is Family.GAP)
    )


def _sentence_of(copy: Copy) -> str:
    def part(name: str, length: int | None, start: int) -> str:
        if start:
            return f"substr({name}, {start + 1}, {length})"
        return f"left({name}, {length})" if length else name

    parts = (
        copied.case.format(part(copied.source.name, copied.length, copied.start))
        for copied in copy.parts
    )
    return f"{copy.name} = {' + '.join(parts)}"


def _keys(model: Learner, texts: set[str]) -> Iterator[tuple[str, Key]]:
    found: dict[str, Key] = {}
    for column in model.encoder.columns:
        fields = [base for base in reversed(column.bases) if base.kind in QUANTITIES]
        found[f"{column.name} is unique"] = Key((column,))
        if counter := max(fields, key=model.distinct, default=None):
            found[f"{column.name} is unique, and counts on"] = Key((column,), counter)
    short = {column: shortened(str(column.name), 40) for column in model.encoder.columns}
    named = [column for column in short if any(short[column] in text for text in texts)]
    for one, other in permutations(named, 2):
        found[f"{short[one]} and {short[other]} are unique together"] = Key((one, other))
    return ((text, key) for text, key in found.items() if text in texts)


def _column(
    seed_rows: TextTable, index: int, cells: Sequence[str], learnt: Stated, notes: Notes
) -> Column:
    """A word or a number that is all of its cell is read whole, so an edit needs no new layout."""
    name = seed_rows.names[index]
    column = split_column(name, index, Counter(cells), 0, exponents=notes.exponents)
    column = as_declared(column, cells, seed_rows.declared.get(name, Declared()))
    if "words" in learnt.fields.get(name, {}) and column.layouts:
        return whole_column(name, index, cells)
    if isinstance(column.scalar, Number) and len(column.pieces) == 1:
        column.take_whole()
    return column


def _with_text_in_single_quotes(condition: str, names: Sequence[str]) -> str:
    """As SQLite does, version 1 took a word in double quotes that names no column for text."""
    known = {name.casefold() for name in names}
    for token in reversed(list(tokens(condition))):
        if (
            token.kind == "quoted"
            and token.text[0] == '"'
            and token.unquoted.casefold() not in known
        ):
            text = sql(Constant(token.unquoted))
            warn(
                f"no column is called {quoted(token.unquoted)}, so a condition reads it as "
                f"text; if that is meant, write {text}"
            )
            condition = condition[: token.start] + text + condition[token.start + len(token.text) :]
    return condition
