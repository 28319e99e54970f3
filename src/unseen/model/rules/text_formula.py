"""A formula for the whole text of a cell. It is kept as SQL on the names of columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from unseen.expressions.printing import identifier, sql
from unseen.expressions.tree import Expr, names_in
from unseen.model.rules.statements import Statement
from unseen.options import Options


@dataclass(frozen=True)
class TextFormula:
    target: str
    formula: Expr
    support: int = 0
    exceptions: int = 0

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([self.target, *names_in(self.formula)]))

    @property
    def sql(self) -> str:
        return f"{identifier(self.target)} = {sql(self.formula)}"

    @property
    def statement(self) -> Statement:
        return Statement(self.sql, self.columns, self.support, sql=self.sql, dirt=self.exceptions)


def with_formulas(options: Options, formulas: Sequence[TextFormula]) -> Options:
    return replace(options, where=[*options.where, *(formula.sql for formula in formulas)])
