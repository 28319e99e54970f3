"""The rules of related tables that SQL can state, and the edits to those."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from unseen.expressions.parsing import template
from unseen.expressions.printing import sql
from unseen.model.related.database import DatabaseModel
from unseen.model.related.joins import Total
from unseen.model.related.resolving import counterpart, joins_named
from unseen.model.related.siblings import Balance
from unseen.model.related.table import RelatedTable
from unseen.model.related.tables import RelatedTables
from unseen.model.rules.amending import Amendment
from unseen.model.rules.rule import Rule
from unseen.model.rules.text_formula import TextFormula
from unseen.model.rules.written import spans_rows
from unseen.options import Options
from unseen.tables.encoders.copies import Copy

Meaning = Rule | Copy | TextFormula | Balance
Statable = tuple[str, str]
"""A table, and a condition on its rows."""


class Said(NamedTuple):
    description: str
    table: str
    """The one that keeps it. That of a balance is the children's."""
    meaning: Meaning


def statable(model: DatabaseModel, with_likely: bool = False) -> dict[Statable, Said]:
    """Those that no example breaks, and if asked those that only a few do."""
    found: dict[Statable, Said] = {}
    for name, table in model.tables.items():
        for rule in (rule for rule in table.siblings if isinstance(rule, Balance)):
            found[rule.foreign_key.parent, balance_in_sql(rule, model.real)] = Said(
                rule.text, name, rule
            )
        for formula in (formula for formula in table.text_formulas if not formula.exceptions):
            found[name, formula.sql] = Said(formula.sql, name, formula)
        for said in table.evidence.relations():
            if (text := said.expression) and (with_likely or not said.exceptions):
                found[name, text] = Said(said.text, name, said.copy or said.rules[0])
    return found


def balance_in_sql(rule: Balance, real: RelatedTables) -> str:
    """A condition on the parent, which one without children meets too."""
    if real.rows.child_counts(rule.foreign_key).all():
        return sql(rule.condition)
    count = Total(rule.foreign_key, real.child_labels(rule.foreign_key)).expression
    return sql(template("n = 0 OR balance", n=count, balance=rule.condition))


def has_joins_for(model: DatabaseModel, options: Mapping[str, Options]) -> bool:
    """Whether its records have all that these conditions read of other rows."""
    return all(
        counterpart(join, table.joins)
        for name, table in model.tables.items()
        for join in joins_named(model.real, name, options.get(name, Options()).conditions).values()
    )


def unknown_rules(model: DatabaseModel, stated: Iterable[Statable]) -> list[Statable]:
    known = statable(model)
    return [rule for rule in stated if rule not in known]


def edited(
    model: DatabaseModel,
    options: Mapping[str, Options],
    stated: Collection[Statable],
    deleted: Collection[Statable],
) -> DatabaseModel:
    """With these options by table, and without the rules that were `deleted` from a file."""
    known = statable(model)

    def meanings(rules: Iterable[Statable], name: str) -> list[Meaning]:
        return [
            known[rule].meaning for rule in rules if rule in known and known[rule].table == name
        ]

    tables = {}
    for name, table in model.tables.items():
        across = meanings((rule for rule in stated if spans_rows(rule[1])), name)
        table = replace(
            _without(table, meanings(deleted, name)),
            options=options.get(name, Options()),
            stated=[rule for rule in across if isinstance(rule, Rule | Balance)],
        )
        tables[name] = _without_explained_ties(table)
    model = replace(model, tables=tables)
    return replace(model, fixed=model.stalled(model.fixed))


def _without(table: RelatedTable, gone: Sequence[Meaning]) -> RelatedTable:
    if not gone:
        return table
    amendment = Amendment(table.learnt)
    for meaning in gone:
        if isinstance(meaning, Rule):
            amendment.remove(meaning, parting=False)
        elif isinstance(meaning, Copy):
            amendment.book.waived.add(str(meaning))
    shown = [
        said for said in table.evidence.relations() if (said.copy or said.rules[0]) not in gone
    ]
    joins = table.joins_in(base for rule in gone if isinstance(rule, Rule) for base in rule.bases)
    return replace(
        table,
        learnt=amendment.book,
        totalled={*table.totalled}
        - {join.foreign_key for join in joins if isinstance(join, Total)},
        evidence=replace(table.evidence, relations=lambda: shown),
        siblings=[rule for rule in table.siblings if rule not in gone],
        text_formulas=[formula for formula in table.text_formulas if formula not in gone],
    )


def _without_explained_ties(table: RelatedTable) -> RelatedTable:
    """A user's formula takes the place of the tie that stood in for it."""
    if not (table.ties and table.options.conditions):
        return table
    written = [rule for rule in table.book.active if rule.text in table.options.conditions]
    return replace(table, ties=[tie for tie in table.ties if not tie.is_explained_by(written)])
