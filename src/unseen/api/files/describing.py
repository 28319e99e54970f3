"""What the top of a rules file states of one rulebook."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse

from unseen.expressions.tree import Lookup, walk
from unseen.learning.learner import Learner
from unseen.model.files.rulebooks import Saved
from unseen.model.files.stated import Stated, entry_of, named_pieces, written
from unseen.model.rules.amending import Amendment
from unseen.model.rules.conditions import MOST_GAPS_NAMED, gap
from unseen.model.rules.plan import Plan
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.statements import Statement
from unseen.model.rules.written import spans_rows
from unseen.tables.encoders.fields import Field
from unseen.tables.encoders.pieces import Words

# A rule with more characters than this is stated by its description, and can only be deleted.
_LONGEST_SQL = 500


def described_book(
    learner: Learner, statements: Sequence[Statement], stated: Stated, layout: int
) -> Saved:
    """It adds the notable rules and the limits of the free fields to what is `stated`."""
    saved = Saved(book := learner.copy())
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
        expression = said.expression
        text = expression if expression and len(expression) <= _LONGEST_SQL else said.text
        saved.meanings[text] = meaning
        if text not in stated.rules:
            stated.rules.append(text)
    steps = Plan(book).after(book.encoder.fields)[0]
    computed = {step.outputs for step in steps if step.rule.stated}
    # A written formula may take its column beyond the range of the examples.
    given = Amendment(book)
    for text in filterfalse(spans_rows, stated.conditions):
        computed.update(
            frozenset(written.cell.outputs(False)) for written in given.write(text) if written.cell
        )
    for name, piece in named_pieces(book, layout):
        field = piece.fields[0]
        is_free = isinstance(piece, Words) or {field} not in computed
        is_free &= not book.encoder.columns[field.column].is_computed
        if is_free and (entry := entry_of(piece, learner.domains[field])):
            stated.fields[name] = entry
    return saved


def _has_long_list(said: Statement) -> bool:
    lists = (node for node in walk(said.rules[0].condition) if isinstance(node, Lookup))
    return any(len(lookup.entries) > MOST_GAPS_NAMED for lookup in lists)


def state_counters(saved: Saved, following: Mapping[Field, float], stated: Stated) -> None:
    for name, piece in named_pieces(saved.book):
        if piece.fields[0] in following and name in stated.fields:
            first = written(piece, following[piece.fields[0]])
            entry = stated.fields[name]
            kept = {key: entry[key] for key in ("from", "step") if key in entry}
            stated.fields[name] = kept | {"next": first}
