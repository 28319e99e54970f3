"""The audit as a job of its own: any rows, or any database, against the real ones."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from unseen.api.advice.audits import Audit
from unseen.api.advice.wording import Wording
from unseen.api.options import Subject, check_options
from unseen.connectors.databases.addresses import Address
from unseen.connectors.databases.connector import DatabaseConnector
from unseen.connectors.databases.opening import opened
from unseen.errors import UnseenError
from unseen.expressions.printing import sql
from unseen.expressions.tree import Call, call
from unseen.learning.groups import grouping_of
from unseen.learning.related.foreign_keys import find_foreign_keys
from unseen.learning.values import checks_of
from unseen.messages import listed, visible
from unseen.model.audit_finding import AuditFinding, Form
from unseen.options import Options
from unseen.privacy.anonymised import Anonymised, is_identifying
from unseen.privacy.anonymising import anonymise
from unseen.synthesis.auditing.across import Side, broken_across, table_of
from unseen.synthesis.auditing.auditor import Auditor
from unseen.tables.dataset import Dataset, ForeignKey
from unseen.tables.encoders.column import is_blank
from unseen.tables.linked import NO_PARENT, Cells, Rows, marks
from unseen.tables.table import NULL, TextTable, chosen


def audited_table(real: TextTable, other: TextTable, options: Options, wording: Wording) -> Audit:
    """The other table may have further columns, in any order."""
    check_options(options, Subject.ROWS, wording)
    for table in (table for table in (real, other) if not table.rows):
        raise UnseenError(f"{table.source} has no rows, so there is nothing to compare")
    places = chosen(other.names, real.names, other.source)
    theirs = {
        name: np.array(other.columns[at], object)
        for name, at in zip(real.names, places, strict=False)
    }
    private = anonymise(data := Dataset.of(real), options, checks_of)
    grouping = None if options.no_group else grouping_of(real, options.group)
    cells = _comparable(data, private, "")
    key = grouping.key if grouping else None
    families = {key: grouping.shared} if grouping and key and key in cells else {}
    sides = (
        replace(table_of(cells), declared=real.declared),
        table_of({name: theirs[name] for name in cells}),
    )
    found = [*_leaks(data, private, "", theirs), *Auditor(sides[0], families).findings(sides[1])]
    return Audit(_reported(found), len(real.rows), {"": sides})


def audited_database(source: Address, other: Address, options: Options, wording: Wording) -> Audit:
    """Each table is compared with its parents' columns beside its own."""
    check_options(options, Subject.DATABASE, wording)
    with opened(source) as reading, opened(other) as second:
        find, options = partial(find_foreign_keys, options=options), replace(options, sample=0)
        first = DatabaseConnector(reading, None, find, options).source
        with warnings.catch_warnings(action="ignore"):  # its orphans are a finding
            theirs = DatabaseConnector(
                second, None, lambda *_: None, Options(sample=0)
            ).source.cells
        label = second.label
    data = first.data
    names = [name for name in data.tables if data.tables[name].rows and name not in first.skipped]
    lacking = [
        f"{name}.{column}" if name in theirs else name
        for name in names
        for column in data.tables[name].names
        if first.stored_as(name, column) not in theirs.get(name, ())
    ]
    if lacking:
        raise UnseenError(
            f"{visible(label)} lacks {listed([*dict.fromkeys(lacking)])}; leave a table out as in "
            f"{wording.option('skip', next(name for name in names if lacking[0].startswith(name)))}"
        )
    for name, cells in ((name, theirs[name]) for name in names):  # a member that no JSON has
        size = len(next(iter(cells.values())))
        cells |= {
            own: np.full(size, NULL, object) for own in data.tables[name].names if own not in cells
        }
    private = anonymise(data, options, checks_of, first.fixed)
    real = Rows(
        {name: _comparable(data, private, name) for name in data.tables}, {}, dict(data.parents)
    )
    new, found = Rows(theirs, {}, {}), list[AuditFinding]()
    for key in (key for key in data.parents if key.child in names and key.parent in names):
        new.parents[key], orphans = _parents(key, theirs, key in first.found_foreign_keys)
        if orphans:
            columns = tuple(f"{key.child}.{name}" for name in key.columns)
            found.append(AuditFinding(Form.REFERENCE, columns, 0, orphans, table=key.parent))
    compared = {}
    for name in names:
        found += (finding.within(name) for finding in _leaks(data, private, name, theirs[name]))
        # Ids only tell rows apart, so those of foreign keys are not compared.
        linking = {column for key in new.parents if key.child == name for column in key.columns}
        own = [column for column in real.cells[name] if column not in linking]
        sides = [{column: rows.cells[name][column] for column in own} for rows in (real, new)]
        first_side, other_side = compared[name] = table_of(sides[0]), table_of(sides[1])
        found += (own.within(name) for own in Auditor(first_side, {}).findings(other_side))
        for key in (key for key in new.parents if key.child == name):
            others = [column for column in real.cells[key.parent] if column not in key.key]
            found += broken_across(key, own, others, (Side(real), Side(new)))
    largest = max((len(data.tables[name].rows) for name in names), default=0)
    return Audit(_reported(found), largest, compared)


def _parents(
    key: ForeignKey, cells: Mapping[str, Cells], is_undeclared: bool
) -> tuple[np.ndarray, float]:
    """The place of each row's parent, and the share of the rows that refer to one in vain."""
    known = marks(cells[key.parent], key.key)
    places = dict(zip(known, range(len(known)), strict=True)) | {None: -1}
    if is_undeclared:
        places.setdefault(NO_PARENT, -1)
    found = np.array([places.get(mark, -2) for mark in marks(cells[key.child], key.columns)], int)
    if key.when:
        found[cells[key.child][key.when[0]] != key.when[1]] = -1
    return np.maximum(found, -1), float((found == -2).mean()) if len(found) else 0


def _comparable(data: Dataset, private: Anonymised, table: str) -> Cells:
    """Nobody should have the real values of a personal column, so those show no rule."""
    return {
        name: np.array(cells, object)
        for name, cells in data.columns(table).items()
        if (table, name) not in private.replaced
    }


def _leaks(data: Dataset, private: Anonymised, table: str, other: Cells) -> Iterator[AuditFinding]:
    for (own, name), kind in private.replaced.items():
        if own == table and is_identifying(kind) and len(other[name]):
            real, new = (dataset.columns(table)[name] for dataset in (data, private.data))
            personal = {
                old.casefold()
                for old, cell in zip(real, new, strict=True)
                if old != cell and not is_blank(old)
            }
            shares = [
                sum(cell.casefold() in personal for cell in cells) / len(cells)
                for cells in (real, other[name])
            ]
            if shares[1]:
                yield AuditFinding(Form.LEAK, (name,), shares[0], shares[1])


def _reported(findings: Sequence[AuditFinding]) -> list[AuditFinding]:
    """The sure ones. Two bounds that meet are one equality."""
    kept: dict[object, AuditFinding] = {}
    for at, finding in enumerate(own for own in findings if own.is_sure):
        key: object = at
        match finding.condition:
            case Call("<=" | ">=", sides) if finding.form is Form.CONDITION:
                key = finding.table, *map(sql, sides)
                if first := kept.get(key):
                    real, other = first.real + finding.real, first.other + finding.other
                    finding = replace(first, condition=call("=", *sides), real=real, other=other)
        kept[key] = finding
    return list(kept.values())
