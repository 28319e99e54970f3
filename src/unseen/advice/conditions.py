"""What to say when the examples break a rule that a user gave."""

from collections.abc import Callable, Sequence

import numpy as np

from unseen.advice.wording import Wording
from unseen.errors import UnseenError
from unseen.expressions.arrays import Array
from unseen.expressions.printing import sql
from unseen.expressions.tree import Call, Column, Constant, call, substituted
from unseen.messages import listed_plainly, quoted
from unseen.rulebook import filters
from unseen.rulebook.cells import Cell
from unseen.rulebook.rulebook import Rulebook
from unseen.rulebook.written import written_rules
from unseen.sampling.sampler import obeying

_MOST_NAMED = 4


def check_examples(
    book: Rulebook, texts: Sequence[str], place: Callable[[int], str], source: str, wording: Wording
) -> None:
    for text in texts:
        if len(rows := np.flatnonzero(~_holds(text, book))) > book.tolerance:
            raise broken_rule(text, rows, place, source, wording, _rounded(text, book))


def broken_rule(
    text: str,
    rows: Array,
    place: Callable[[int], str],
    source: str,
    wording: Wording,
    rounded: str | None = None,
) -> UnseenError:
    """`rounded` is a form of the rule that the examples do keep."""
    first, *others = map(place, rows[:_MOST_NAMED])
    message = f"{source}, {first}: the example breaks the rule {quoted(text)}"
    if others:
        message += f". In all, {len(rows):,} examples break it, next {listed_plainly(others)}"
    if rounded:
        return UnseenError(f"{message}. They keep it once it is rounded: {wording.rule(rounded)}")
    return UnseenError(f"{message}. To ask it of the new rows alone, give {wording.where(text)}")


def _holds(text: str, book: Rulebook) -> Array:
    if (rules := written_rules(text, book)) is None:
        return next(filters.verdicts([text], book.names.typed(book.examples)))[1]
    return obeying(book.examples, rules)


def _rounded(text: str, book: Rulebook) -> str | None:
    match [rule.condition for rule in written_rules(text, book) or ()]:
        case [Call("=", (Column(Cell(amounts=[(field, _), *_])) as result, formula))]:
            rule = call("=", result, call("round", formula, Constant(field.places)))
            rounded = sql(substituted(rule, lambda one: Column(one.name)))
            return rounded if (~_holds(rounded, book)).sum() <= book.tolerance else None
    return None
