"""A user's conditions and a schema's checks, as amendments to one table's rules."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from unseen.errors import UnseenError
from unseen.expressions.parsing import tokens
from unseen.rulebook.amending import Amendment
from unseen.rulebook.rulebook import Rulebook
from unseen.rulebook.written import computing, written_rules
from unseen.text_table import Asked


def amended_table(
    book: Rulebook, asked: Asked, checks: Sequence[str], linking: Collection[str], postgres: bool
) -> tuple[Rulebook, list[str]]:
    """With the conditions on `linking` columns, which are no fields, so that they only filter."""
    names = {name.casefold() for name in linking if not book.names.find(name)}
    filters = [
        text for text in [*asked.rules, *asked.where] if not names.isdisjoint(words_in(text))
    ]
    if not asked and not checks:
        return book, filters
    amendment = Amendment(book)
    amendment.ask(
        replace(
            asked,
            rules=[text for text in asked.rules if text not in filters],
            where=[text for text in asked.where if text not in filters],
        )
    )
    # The database has the last word on a check, so only the formulas in one are needed here.
    for text in checks:
        with suppress(UnseenError):
            for rule in written_rules(text, book, postgres) or ():
                solved = computing(rule, amendment.book)
                if solved.target and rule.holds(book.examples).all():
                    amendment.add(solved)
    return amendment.finished(), filters


def words_in(text: str) -> set[str]:
    return {(one.unquoted if one.kind == "quoted" else one.text).casefold() for one in tokens(text)}
