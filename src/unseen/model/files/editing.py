"""A saved rulebook, with any edits to the top of its file applied."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import numpy as np

from unseen.errors import UnseenError
from unseen.expressions.arrays import present
from unseen.expressions.evaluating import evaluate
from unseen.expressions.parsing import parse
from unseen.expressions.printing import sql
from unseen.expressions.tree import Call, Expr, names_in, operands
from unseen.expressions.values import Unsupported
from unseen.messages import quoted
from unseen.model.files.rulebooks import Saved
from unseen.model.files.stated import Mistake, Stated, limits_of
from unseen.model.rules.amending import Amendment, Limits
from unseen.model.rules.conditions import gap
from unseen.model.rules.mends import bound_rules, with_audited
from unseen.model.rules.plan import Plan
from unseen.model.rules.rule import Family, Rule
from unseen.model.rules.statements import Statement, statement_of, statement_of_copy
from unseen.model.rules.ties import explain_each_other
from unseen.options import Options
from unseen.tables.encoders.copies import Copy
from unseen.tables.encoders.fields import Field, Records
from unseen.tables.encoders.pieces import Piece


class Edited:
    """`learnt` is the top of the file as it was written, and `stated` as it is now."""

    def __init__(
        self, saved: Saved, pieces: Mapping[str, Piece], learnt: Stated, stated: Stated
    ) -> None:
        self._saved, self._amendment = saved, Amendment(with_audited(saved.book, stated.audited))
        self.statements: list[Statement] = []
        self.errors: dict[str, Mistake] = {}
        """By text, why it is no rule here. It may still be one of another layout."""
        self.limits: dict[Field, Limits] = {}
        for text in (text for text in stated.audited if not bound_rules(text, saved.book)):
            self.errors[text] = Mistake(f"{quoted(text)} is no condition on these columns", text)
        self._edit_rules(learnt.rules, stated.rules)
        solved = Plan(saved.book).solved
        for name, piece in sorted(pieces.items(), key=lambda pair: pair[1].fields[0] in solved):
            if name in learnt.fields or name in stated.fields:
                before, now = (
                    limits_of(name, top.fields.get(name, {}), piece) for top in (learnt, stated)
                )
                self._edit_field(name, piece.fields[0], before, now)
        for text in stated.conditions:
            with self._noting(text):
                self._amendment.write(text)
        with self._noting(*stated.where):
            self._amendment.ask(Options(where=stated.where))
        known = {*learnt.rules, *learnt.conditions, *learnt.where}
        book = self._amendment.book
        added = [rule for rule in book.active if rule.cell and rule.text not in known]
        places = {column.name: column.index for column in book.encoder.own}
        self.together = [
            names
            for names in stated.together
            if not explain_each_other({places[name] for name in names if name in places}, added)
        ]
        """The ties that no formula has been added for."""
        self._amendment.ask(Options(together=self.together))
        self.book = self._amendment.finished()

    def _edit_rules(self, learnt: list[str], stated: list[str]) -> None:
        amendment, meanings = self._amendment, self._saved.meanings
        by_tree = {_tree(text): text for text in learnt}
        stated = list(dict.fromkeys(by_tree.get(_tree(text), text) for text in stated))
        gone = {text: meanings[text] for text in learnt if text in meanings and text not in stated}
        for lost in gone.values():
            if isinstance(lost, Copy):
                amendment.book.waived.add(str(lost))
            else:
                amendment.remove(lost)
        for text in stated:
            meaning = meanings.get(text)
            if isinstance(meaning, Copy):
                [column] = (own for own, copy in self._saved.book.encoder.copies if copy is meaning)
                self.statements.append(statement_of_copy(self._saved.book, column, meaning))
            elif meaning:
                self.statements.append(statement_of(self._saved.book, meaning))
                if text not in learnt:
                    amendment.add(meaning)
            elif text not in learnt and text not in self._saved.foreign:
                with self._noting(text):
                    self._add(text, gone)

    def _add(self, text: str, gone: Mapping[str, Rule | Copy]) -> None:
        """A gap with other numbers is still a gap, so that new rows spread over it."""
        rules, tree = [], _tree(text)
        for former, rule in gone.items():
            if isinstance(rule, Rule) and rule.family is Family.GAP and not isinstance(tree, str):
                first, *others = operands(tree, "and")
                if bounds := _new_bounds(former, first):
                    rules.append(self._amendment.add(gap(rule.fields[0], rule.fields[1], *bounds)))
                    rules += (
                        written for part in others for written in self._amendment.write(sql(part))
                    )
        rules = rules or self._amendment.write(text)
        names = [name for rule in rules for name in statement_of(self._saved.book, rule).columns]
        self.statements.append(Statement(text, list(dict.fromkeys(names)), 0, sql=text))

    def _edit_field(self, name: str, field: Field, before: Limits, now: Limits) -> None:
        self.limits[field], book = now, self._amendment.book
        column = book.encoder.columns[field.column]
        if now == Limits() != before and len(column.pieces) == 1:
            book.waived.update(column.read([]).faults)
        if now != before:
            self._check_format(name, field, now)
        self._amendment.limit(field, before, now)

    def _check_format(self, name: str, field: Field, now: Limits) -> None:
        book = self._saved.book
        values = np.array(
            [number for number in now.values or (now.low, now.high) if np.isfinite(number)]
        )
        if not len(values) or not (filled := present(book.records[field])).any():
            return
        records = book.records_at(np.full(len(values), filled.argmax())).changed({field: values})
        for value in values[book.encoder.read(book.encoder.format(records))[0][field] != values]:
            shown = quoted(field.show(value))
            raise Mistake(
                f"in {quoted(name)}, {shown} cannot be formatted as the examples are", name
            )

    @contextmanager
    def _noting(self, *texts: str) -> Iterator[None]:
        try:
            yield
        except UnseenError as error:
            self.errors[texts[0]] = Mistake(str(error), texts[0])


def _tree(text: str) -> Expr | str:
    """The same for two ways of writing one rule."""
    try:
        return parse(text)
    except Unsupported:
        return text


def _new_bounds(former: str, now: Expr) -> tuple[float, float] | None:
    """If both say `x BETWEEN a AND b` of the same x, the two numbers as they are now."""
    before = _tree(former)
    match before if isinstance(before, str) else operands(before, "and")[0], now:
        case Call("between", (old, _, _)), Call("between", (new, *ends)) if old == new:
            with suppress(Unsupported):
                if not any(map(names_in, ends)):
                    low, high = (
                        float(evaluate(expr, Records(1, {})).as_numbers().values) for expr in ends
                    )
                    return (low, high) if low <= high else None
    return None
