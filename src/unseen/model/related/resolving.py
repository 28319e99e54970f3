"""From the parts of a condition that read other rows to the joins that they stand for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from unseen.errors import RuleError, UnseenError
from unseen.expressions.parsing import template
from unseen.expressions.printing import sql
from unseen.expressions.tree import (
    AcrossRows,
    Aggregate,
    Call,
    Constant,
    Expr,
    Parent,
    Previous,
    walk,
)
from unseen.expressions.tree import Column as Named
from unseen.messages import listed, quoted, visible
from unseen.model.related.conditions import columns_in
from unseen.model.related.joins import FORMS, Join, Source, Total, constant_for
from unseen.model.related.tables import RelatedTables
from unseen.model.rules.written import other_rows_in
from unseen.tables.dataset import ForeignKey
from unseen.tables.table import NULL

_Step = TypeVar("_Step")


def joins_named(real: RelatedTables, table: str, conditions: Iterable[str]) -> dict[Expr, Join]:
    found: dict[Expr, Join] = {}
    for text in conditions:
        resolver = _Resolver(real, text)
        for node in other_rows_in(text):
            # The members of a JSON column have points in their names too.
            if not (isinstance(node, Parent) and sql(node, str) in real.profiles[table]):
                found[node] = resolver.join(node, table)
        # The rows of a grouped table name the columns of their group as their own.
        own, words = real.profiles[table], columns_in(text)
        for foreign_key in real.schemas[table].foreign_keys if real.is_split else ():
            shared = (name for name in real.profiles[foreign_key.parent] if name not in own)
            found |= {
                Named(found): real.at((foreign_key,), found)
                for found in shared
                if found.casefold() in words
            }
    return found


def counterpart(join: Join, joins: Iterable[Join]) -> Join | None:
    """The one of these that gives the same cells."""
    return next((other for other in joins if other.name == join.name), None)


class _Resolver:
    def __init__(self, real: RelatedTables, text: str) -> None:
        self._real, self._text = real, text

    def join(self, node: AcrossRows, table: str) -> Join:
        if isinstance(node, Parent):
            return self._source(table, [*node.path, node.column])
        if isinstance(node, Previous):
            own = self._source(table, [node.column]).profile
            return Source(own, (ForeignKey(table, (), table, ()),))
        return self._total(node, table)

    def _source(self, table: str, names: Sequence[str]) -> Source:
        real, path = self._real, list[ForeignKey]()
        for name in names[:-1]:
            parents = {
                real.parent_label(foreign_key): foreign_key
                for foreign_key in real.schemas[table].foreign_keys
            }
            path.append(self._named(name, parents, "parent"))
            table = path[-1].parent
        profile = self._named(names[-1], real.profiles[table], "column")
        return real.at(tuple(path), profile.name) if path else Source(profile)

    def _total(self, node: Aggregate, table: str) -> Total:
        term, rounding = node.term, None
        match term:
            case Call("round", (inner, Constant(int() as places))):
                term, rounding = inner, places
        factors = [self._factor(part) for part in _factors(term)] if term else []
        foreign_keys, skipped = self._children(
            table, factors[0][0] if factors else [], node.function
        )
        child = foreign_keys[-1].child
        total = Total(foreign_keys[-1], self._real.child_labels(foreign_keys[-1]), node.function)
        if node.function != "count":
            sources = [(self._source(child, names[skipped:]), form) for names, form in factors]
            total = replace(total, factors=self._checked(total, sources), rounding=rounding)
        elif factors and (len(factors) > 1 or factors[0][0][skipped:]):
            raise self._error("count takes a table or *, as in count(lines)")
        if node.condition:
            total = replace(total, where=self._where(node.condition, child, skipped, total))
        return self._real.through(foreign_keys[0], total) if len(foreign_keys) > 1 else total

    def _children(
        self, table: str, names: Sequence[str], function: str
    ) -> tuple[list[ForeignKey], int]:
        """The foreign keys down to the rows that are totalled, and how many names say so."""
        real, foreign_keys = self._real, list[ForeignKey]()
        for name in (names if function == "count" else names[:-1])[:2]:
            parent = foreign_keys[-1].child if foreign_keys else table
            below = {
                real.child_label(foreign_key).casefold(): foreign_key
                for foreign_key in self._below(parent)
            }
            if name.casefold() not in below:
                break
            foreign_keys.append(below[name.casefold()])
        if foreign_keys or len(every := self._below(table)) == 1:
            return foreign_keys or every, len(foreign_keys)
        if not every and real.is_split:
            raise self._error("name the column of a group, with --group (group= in Python)")
        labels = listed(list(map(real.child_label, every)), 20) or "none"
        raise self._error(f"an aggregate names some children, and {visible(table)} has {labels}")

    def _below(self, table: str) -> list[ForeignKey]:
        return [
            foreign_key for foreign_key in self._real.foreign_keys if foreign_key.parent == table
        ]

    def _factor(self, expr: Expr) -> tuple[list[str], str]:
        """The names that lead to its column, and its form."""
        for cell in (node for node in walk(expr) if isinstance(node, Named | Parent)):
            for form in FORMS:
                if expr == template(form.format("x"), x=cell):
                    return _names(cell), form
        raise self._error(
            "an aggregate takes a column, or a product such as quantity * price * (1 - discount)"
        )

    def _checked(
        self, total: Total, factors: Sequence[tuple[Source, str]]
    ) -> tuple[tuple[Source, str], ...]:
        """In the order in which learning has them, so that one product is one join."""
        if total.is_extreme and [form for _, form in factors] != ["{}"]:
            raise self._error(f"{total.way} takes one column of the children")
        for profile in (source.profile for source, _ in factors):
            if not (profile.is_number or (profile.is_date and total.is_extreme)):
                raise self._error(f"{quoted(profile.name)} is no number")

        def rank(factor: tuple[Source, str]) -> tuple[bool, bool, int]:
            source, form = factor
            columns = self._real.schemas[source.profile.table].columns
            return form != "{}", bool(source.path), columns.index(source.profile.name)

        return tuple(sorted(factors, key=rank))

    def _where(self, condition: Expr, child: str, skipped: int, total: Total) -> tuple[Source, str]:
        match condition:
            case Call("=" | "is", (Named() | Parent() as cell, Constant() as value)):
                if not total.is_extreme:
                    source = self._source(child, _names(cell)[skipped:] or _names(cell))
                    cells = dict.fromkeys(source.profile.cells.tolist())
                    alike = (cell for cell in cells if constant_for(source, cell) == value)
                    return source, next(alike, NULL if value.value is None else str(value.value))
        raise self._error("FILTER is for count, sum and avg, as in FILTER (WHERE kind = 'fee')")

    def _named(self, name: str, known: Mapping[str, _Step], noun: str) -> _Step:
        alike = [own for own in known if own.casefold() == name.casefold()]
        if not alike:
            others = listed(list(known), 20) or "none"
            raise self._error(f"no such {noun}: {quoted(name)}. There is {others}")
        return known[name if name in known else alike[0]]

    def _error(self, problem: str) -> UnseenError:
        return RuleError(self._text, f"cannot be used: {problem}")


def _factors(expr: Expr) -> list[Expr]:
    if isinstance(expr, Call) and expr.name == "*":
        return [factor for part in expr.arguments for factor in _factors(part)]
    return [expr]


def _names(cell: Named | Parent) -> list[str]:
    return [*cell.path, cell.column] if isinstance(cell, Parent) else [cell.name]
