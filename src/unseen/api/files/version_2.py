"""The rules of a database in a file of version 2, as those of today.

Such a file has no rules below its top, so they are learnt from its seed rows. It calls a joined
column by an English name in double quotes, such as "sum(pence of lines)".
"""

from collections.abc import Iterator

from unseen.expressions.parsing import parse
from unseen.expressions.printing import sql
from unseen.expressions.tree import Column as Named
from unseen.expressions.tree import Expr, Previous, names_in, substituted
from unseen.expressions.values import Unsupported
from unseen.learning.related.sources import Sources
from unseen.model.related.joins import Total
from unseen.model.related.stating import Statable
from unseen.tables.table import OPAQUE

_FARTHEST = 4  # foreign keys


def converted(rule: Statable, real: Sources) -> Statable:
    table, text = rule
    try:
        tree = parse(text)
    except Unsupported:
        return rule
    if {*names_in(tree)} <= real.profiles[table].keys():
        return table, sql(tree)
    joins = {name: join for name, join in _joins(real, table) if name not in real.profiles[table]}
    return table, sql(substituted(tree, lambda name: joins.get(name, Named(name))))


def _joins(real: Sources, table: str) -> Iterator[tuple[str, Expr]]:
    yield from ((f"previous({name})", Previous(name)) for name in real.profiles[table])
    for path in real.paths(table, _FARTHEST):
        for source in (real.at(path, name) for name in real.profiles[path[-1].parent]):
            yield source.name, source.expression
    for foreign_key in (
        foreign_key for foreign_key in real.foreign_keys if foreign_key.parent == table
    ):
        for total in [
            Total(foreign_key, real.child_labels(foreign_key)),
            *real.totals(foreign_key),
        ]:
            yield from ((_name_of(own), own.expression) for own in total.roundings())


def _name_of(total: Total) -> str:
    term = " * ".join(form.format(source) for source, form in total.factors)
    term = term if total.rounding is None else f"round({term}, {total.rounding})"
    where = f" where {total.where[0]} is {total.where[1].strip(OPAQUE)}" if total.where else ""
    function = "mean" if total.way == "avg" else total.way
    return f"{function}({term + ' of ' if term else ''}{total.labels[-1]}{where})"
