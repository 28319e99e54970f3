"""From the findings of an audit to mends.

A broken rule first becomes a condition, which steers each draw. If more are broken after that, the
columns are drawn near one real row. If that fails too, or SQL cannot state the rule, they are tied.
Copies and shifts loosen the ties.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from unseen.expressions.tree import Call, Expr, walk
from unseen.expressions.tree import Column as Named
from unseen.model.audit_finding import AuditFinding, FindingKind, Form
from unseen.model.related.table import RelatedTable
from unseen.model.rules.mends import Mends, Names, Terms, bound_rules
from unseen.model.rules.plan import Plan
from unseen.model.rules.rulebook import Rulebook
from unseen.model.table import TableModel
from unseen.tables.encoders.column import Column

_TURNS_BEFORE_NEARING, _TURNS_BEFORE_TYING = 3, 4
_MOST_CONDITIONS = 12  # in one round; more findings show columns that depend on each other at large
_MANY_COPIES = 0.4  # of the rows
_OBEYING = 0.95  # of the examples, or the records read the condition otherwise than the audit did


def table_mends(
    mends: Mends,
    findings: Sequence[AuditFinding],
    turn: int,
    model: TableModel,
    kept_apart: Collection[Column],
) -> Mends:
    """For a table whose rows stand alone."""
    book, plan = model.book, Plan(model.book)
    apart = {str(column.name) for column in kept_apart}
    keyed = [key.names[0] for key in model.keys if key.identifies and len(key.columns) == 1]
    apart.update(_drawn_behind([*apart, *keyed], book, plan))
    apart |= {name for [name, *others] in mends.unique if not others}
    before = mends
    for rank, finding in enumerate(_broken(findings, turn)):
        if finding.form is Form.UNIQUE:
            mends = replace(mends, unique=_with(mends.unique, finding.columns))
            continue
        drawn = _drawn_behind(finding.columns, book, plan)
        may_tie = len(drawn) > 1 and apart.isdisjoint(drawn)
        is_near = {*drawn} - apart <= {*before.near}
        persists = (
            finding.is_sure
            and is_near
            and (finding.expression in before.conditions or turn >= _TURNS_BEFORE_TYING)
        )
        if may_tie and (persists or _needs_a_tie(finding, book)):
            mends = replace(mends, ties=_with(mends.ties, drawn))
            continue
        if rank < _MOST_CONDITIONS or _sum_in(finding):
            mends = _steered(mends, finding, book)
        if (
            finding.is_sure
            and turn
            and (
                rank >= _MOST_CONDITIONS
                or turn >= _TURNS_BEFORE_NEARING
                or finding.expression in before.conditions
            )
        ):
            near = (name for name in drawn if name not in apart)
            mends = replace(mends, near=tuple(dict.fromkeys([*mends.near, *near])))
    if cramped := list(filter(asks_for_room, findings)):
        # A shift alone is not worth the risk of lifting a tie.
        if mends.is_loose and any(finding.form is Form.COPY for finding in cramped):
            mends = replace(mends, lifted=tuple(dict.fromkeys([*mends.lifted, *_bridges(model)])))
        mends = replace(mends, is_loose=True)
    return mends


def asks_for_room(finding: AuditFinding) -> bool:
    """Shares shift where rows have to be drawn widely, just so as not to be real ones."""
    is_copy = finding.form is Form.COPY and finding.other - finding.real >= _MANY_COPIES
    return is_copy or finding.kind is FindingKind.SHIFT


def related_mends(
    tables: Mapping[str, RelatedTable], name: str, findings: Sequence[AuditFinding], turn: int
) -> dict[str, RelatedTable]:
    """The findings are on rows of the named table, with the columns of the others beside them."""
    mends = {own: table.mends for own, table in tables.items()}
    for rank, finding in enumerate(
        own for own in _broken(findings, turn) if own.form is not Form.UNIQUE
    ):
        owners = [own for own in tables if {*finding.columns} <= {*tables[own].schema.columns}]
        table = tables[owners[0] if owners else name]
        persists = finding.is_sure and (
            finding.expression in table.mends.conditions or turn >= _TURNS_BEFORE_TYING
        )
        if not (persists or _needs_a_tie(finding, table.book)):
            if rank < _MOST_CONDITIONS:
                mends[table.name] = _steered(mends[table.name], finding, table.book)
            continue
        for own, theirs in tables.items():
            if tie := tuple(column for column in finding.columns if column in theirs.own):
                mends[own] = replace(mends[own], ties=_with(mends[own].ties, tie))
    return {
        own: replace(table, mends=mends[own])
        for own, table in tables.items()
        if mends[own] != table.mends
    }


def tied_across(
    tables: Mapping[str, RelatedTable], findings: Sequence[AuditFinding]
) -> dict[str, RelatedTable]:
    """A rule between a row and its parent holds if both keep their templates' cells."""
    changed = {}
    for name, table in tables.items():
        ties = table.mends.ties
        for finding in findings:
            if tie := tuple(own for own in table.own if f"{name}.{own}" in finding.columns):
                ties = _with(ties, tie)
        if ties != table.mends.ties:
            changed[name] = replace(table, mends=replace(table.mends, ties=ties))
    return changed


def _broken(findings: Sequence[AuditFinding], turn: int) -> list[AuditFinding]:
    """Each mend narrows the draws, so doubtful findings get only the first round."""
    broken = (own for own in findings if own.kind is FindingKind.RULE and (own.is_sure or not turn))
    return sorted(broken, key=lambda finding: not finding.is_sure)


def _needs_a_tie(finding: AuditFinding, book: Rulebook) -> bool:
    """A look-up between whole cells is a tie already, and shorter as one."""
    if finding.condition and _can_steer(finding, book):
        calls = sum(isinstance(node, Call) for node in walk(finding.condition))
        return finding.form is Form.LOOKUP and calls <= 2
    return finding.is_sure or finding.form in (Form.LOOKUP, Form.COMBINATION)


def _can_steer(finding: AuditFinding, book: Rulebook) -> bool:
    rules = bound_rules(finding.expression, book) if finding.expression else []
    return bool(rules) and all(rule.holds(book.examples).mean() >= _OBEYING for rule in rules)


def _steered(mends: Mends, finding: AuditFinding, book: Rulebook) -> Mends:
    if not (finding.expression and _can_steer(finding, book)):
        return mends
    terms, known = _sum_in(finding), [{*dict(own)} for own in mends.sums]
    if terms and {*dict(terms)} not in known:
        mends = replace(mends, sums=(*mends.sums, terms))
    return replace(mends, conditions=tuple(dict.fromkeys([*mends.conditions, finding.expression])))


def _sum_in(finding: AuditFinding) -> Terms:
    """The longest sum of three or more columns that its rule speaks of."""

    def terms(expr: Expr, sign: int) -> list[tuple[str, int]]:
        match expr:
            case Named(name):
                return [(name, sign)]
            case Call("+" | "-" | "=" as way, (left, right)):
                return terms(left, sign) + terms(right, sign if way == "+" else -sign)
            case Call("coalesce" | "cast as real" | "negative of" as way, (inner, *_)):
                return terms(inner, -sign if way == "negative of" else sign)
        return [("", 0)]

    found = (terms(node, 1) for node in walk(finding.condition)) if finding.condition else ()
    return max(
        (tuple(own) for own in found if len(own) > 2 and ("", 0) not in own), key=len, default=()
    )


def _drawn_behind(names: Collection[str], book: Rulebook, plan: Plan) -> Names:
    """These columns, with the inputs of those that are computed in their place."""
    columns = book.encoder.columns
    cells = (book.names.columns[column] for column in columns if column.name in names)
    bases = [base for cell in cells for base in cell.view.bases]
    drawn = {
        base.column
        for base in plan.needed_for(bases) - plan.solved
        if base is not columns[base.column].form or not columns[base.column].pieces
    }
    return tuple(str(columns[at].name) for at in sorted(drawn, reverse=True))


def _bridges(model: TableModel) -> Iterator[str]:
    """The followers in ties that rest on a prediction, and hold other ties together.

    One that stands alone stays, since it is all that keeps a formula which was not found.
    """
    shared = {column for tie in model.ties if not tie.is_predicted for column in tie.columns}
    for tie in model.ties:
        if tie.is_predicted and not shared.isdisjoint(tie.columns):
            yield str(tie.follower.name)


def _with(groups: tuple[Names, ...], names: Names) -> tuple[Names, ...]:
    return groups if any({*names} == {*group} for group in groups) else (*groups, names)
