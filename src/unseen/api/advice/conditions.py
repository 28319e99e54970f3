"""What to say when the examples break a rule that a user gave."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from unseen.api.advice.wording import Wording
from unseen.errors import UnseenError
from unseen.expressions import filters
from unseen.expressions.arrays import Array
from unseen.expressions.printing import sql
from unseen.expressions.tree import Call, Column, Constant, Expr, call, substituted
from unseen.messages import listed_plainly, quoted, visible
from unseen.model.rules.cells import Cell
from unseen.model.rules.rulebook import Rulebook
from unseen.model.rules.written import written_rules
from unseen.synthesis.sampling.sampler import obeying
from unseen.tables.encoders.fields import Field

_MOST_NAMED = 4

Places = Callable[[Array], Sequence[str]]
"""Says where some records stand in the source, the earliest first."""


class BrokenRule(UnseenError):
    def __init__(self, rule: str, message: str) -> None:
        super().__init__(message)
        self.rule = rule


def check_examples(
    book: Rulebook, texts: Iterable[str], places: Places, source: str, wording: Wording
) -> None:
    for text in texts:
        if len(rows := np.flatnonzero(~_holds(text, book))) > book.tolerance:
            raise broken_rule(text, rows, places, source, wording, _rounded(text, book))


@contextmanager
def blaming_replaced(replaced: Collection[str], wording: Wording) -> Iterator[None]:
    """Real rows may keep a rule that their invented values break."""
    try:
        yield
    except BrokenRule as error:
        named = (
            name for name in replaced if name.rpartition(".")[2].casefold() in error.rule.casefold()
        )
        for name in named:
            raise UnseenError(
                f"the invented values of {visible(name)} break the rule {quoted(error.rule)}; give "
                f"{wording.where(error.rule)} to ask it of new rows, or "
                f"{wording.option('keep', name)}"
            ) from None
        raise


def broken_rule(
    text: str,
    rows: Array,
    places: Places,
    source: str,
    wording: Wording,
    rounded: str | None = None,
) -> UnseenError:
    """`rounded` is a form of the rule that the examples do keep."""
    first, *others = places(rows)[:_MOST_NAMED]
    message = f"{source}, {first}: the example breaks the rule {quoted(text)}"
    if others:
        message += f". In all, {len(rows):,} examples break it, next {listed_plainly(others)}"
    if rounded:
        return BrokenRule(
            text, f"{message}. They keep it once it is rounded: {wording.rule(rounded)}"
        )
    return BrokenRule(
        text, f"{message}. To ask it of the new rows alone, give {wording.where(text)}"
    )


def _holds(text: str, book: Rulebook) -> Array:
    if (rules := written_rules(text, book)) is None:
        return next(filters.verdicts([text], book.names.typed(book.examples)))[1]
    return obeying(book.examples, rules)


def _rounded(text: str, book: Rulebook) -> str | None:
    match [rule.condition for rule in written_rules(text, book) or ()]:
        case [Call("=", (Column(Cell(amounts=[(field, _), *_])) as result, formula))]:
            rule = call("=", result, call("round", formula, Constant(field.places)))
            rounded = sql(substituted(rule, _name_of))
            return rounded if (~_holds(rounded, book)).sum() <= book.tolerance else None
    return None


def _name_of(cell: Cell | Field) -> Expr:
    joined = isinstance(cell, Cell) and not cell.piece and cell.column.expression
    return joined or Column(cell.name)
