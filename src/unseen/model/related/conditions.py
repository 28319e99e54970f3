"""A user's conditions and a schema's checks, as amendments to one related table's rules."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from unseen.errors import UnseenError
from unseen.expressions.parsing import parse, tokens
from unseen.expressions.tree import names_in
from unseen.expressions.values import Unsupported
from unseen.messages import listed, quoted
from unseen.model.rules.amending import Amendment
from unseen.model.rules.rulebook import Rulebook
from unseen.model.rules.written import computing, written_rules
from unseen.options import Options
from unseen.tables.dataset import TableSchema, table_named


def with_conditions(
    book: Rulebook, options: Options, filters: Collection[str], schema: TableSchema
) -> Rulebook:
    """The `filters` among the conditions are left out."""
    if not (options.conditions or options.together or schema.checks):
        return book
    amendment = Amendment(book)
    amendment.ask(
        replace(
            options,
            rules=[text for text in options.rules if text not in filters],
            where=[text for text in options.where if text not in filters],
        )
    )
    # The database has the last word on a check, so only the formulas in one are needed here.
    for text in schema.checks:
        with suppress(UnseenError):
            for rule in written_rules(text, book, schema.postgres) or ():
                solved = computing(rule, amendment.book)
                if solved.target and rule.holds(book.examples).all():
                    amendment.add(solved)
    return amendment.finished()


def by_table(options: Options, tables: Sequence[str], source: str) -> dict[str, Options]:
    """The conditions and ties of a database, in which each begins with its table."""

    def split(text: str, mark: str, form: str) -> tuple[str, str]:
        # A table's own name may have the mark in it, or quotes.
        for name in sorted(tables, key=len, reverse=True):
            if text.startswith(name + mark):
                return name, text.removeprefix(name + mark).strip()
        table, found, rest = text.partition(mark)
        if not found:
            raise UnseenError(f"{quoted(text)} must name its table, as in {form}")
        return table_named(table.strip().strip('"'), tables, source), rest.strip()

    rules, where = (
        [split(text, ":", "'orders: total > 0'") for text in texts]
        for texts in (options.rules, options.where)
    )
    ties = []
    for names in options.together:
        owners, columns = zip(*(split(name, ".", "orders.city") for name in names), strict=True)
        if len({*owners}) > 1:
            raise UnseenError(f"{listed(names)} cannot come from one row: their tables differ")
        ties.append((owners[0], columns))
    free = [split(name, ".", "orders.total") for name in options.free]

    def of(name: str, parts: Sequence[tuple[str, Any]]) -> list[Any]:
        return [part for table, part in parts if table == name]

    return {
        name: Options(
            rules=of(name, rules),
            where=of(name, where),
            together=of(name, ties),
            free=of(name, free),
        )
        for name, _ in [*rules, *where, *ties, *free]
    }


def columns_in(text: str) -> set[str]:
    """In lower case, what a condition may name of its own row."""
    try:
        return {name.casefold() for name in names_in(parse(text))}
    except Unsupported:
        return words_in(text)


def words_in(text: str) -> set[str]:
    return {token.name.casefold() for token in tokens(text)}
