"""How a target's schema differs from the source's, as it does after further migrations."""

import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from typing import Any

from unseen.connectors.databases.reader import Sample
from unseen.connectors.databases.store import Definition, Store, Type
from unseen.errors import UnseenError, warn
from unseen.messages import listed_plainly, visible
from unseen.tables.frameworks import is_frameworks_own, lists_migrations

_A_NUMBER = re.compile(
    r"\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*|true|false|nan|-?inf\w*", re.IGNORECASE
)
_A_DATE = re.compile(r"\s*\d+[-/.]\w+[-/.]\d+.*|\d{8}|-?infinity")
_WIDTH = 130


class Drift(UnseenError):
    """`lacking` has the tables that the target lacks."""

    def __init__(self, label: str, differences: Sequence[str], lacking: Sequence[str]) -> None:
        lines = "".join(f"\n  {visible(own)}" for own in differences)
        super().__init__(f"{label} has another schema, so nothing was written:{lines}")
        self.lacking = lacking


def check_drift(
    source: Store, sample: Sample, target: Store, skipped: Collection[str]
) -> list[str]:
    """Stops for all that would give a wrong database, and warns of the rest.

    It gives the empty tables that the target no longer has, which need only be left out.
    """
    names = {name: target.matching(name, target.definitions) for name in source.definitions}
    unknown = [
        name
        for name, table in target.definitions.items()
        if name not in names.values() and not (is_frameworks_own(name) or table.elsewhere)
    ]
    lacking = [name for name, own in names.items() if not own and name not in skipped]
    if not _has_moved_on(source, target, lacking, unknown):
        lacking = []
    empty = [name for name in lacking if not sample.sizes[name]]
    lacking = [name for name in lacking if name not in empty]
    faults = [f"it lacks the table {name}" for name in lacking]
    added: list[str] = []
    for name, own in ((name, own) for name, own in names.items() if own and name not in skipped):
        ours, theirs = source.definitions[name], target.definitions[own]
        known = {
            target.matching(column, theirs.columns) for column in [*ours.columns, *ours.generated]
        }
        new = [column for column in theirs.columns if column not in known] * bool(
            sample.sizes[name]
        )
        needed = [column for column in new if column in theirs.required - theirs.defaulted]
        faults += _of_columns(ours, theirs, sample, target)
        faults += (f"{own}.{column} is new, and has no default" for column in needed)
        added += (f"{own}.{column}" for column in new if column not in needed)
    if faults:
        others = [f"{name} is new" for name in [*unknown, *added]]
        raise Drift(target.label, [*faults, *others], lacking)
    if added:
        shown = listed_plainly(added, width=_WIDTH)
        warn(
            visible(f"{source.label} knows nothing of {shown}, so new rows have the default there")
        )
    return empty


def _has_moved_on(
    source: Store, target: Store, lacking: Sequence[str], unknown: Sequence[str]
) -> bool:
    """Whether the lacking tables were renamed or dropped, and are not just still to be made."""
    if len(lacking) == len(source.definitions) and not unknown:
        return False
    columns = [{*map(str.casefold, source.definitions[name].columns)} for name in lacking]
    theirs = [{*map(str.casefold, target.definitions[name].columns)} for name in unknown]
    is_renamed = any(
        3 * len(own & other) >= 2 * len(own | other) for own in columns for other in theirs
    )
    shares_tables = any(target.matching(name, target.definitions) for name in source.definitions)
    is_migrated = any(lists_migrations(name) and target.size(name) for name in target.definitions)
    return is_renamed or is_migrated or (shares_tables and bool(unknown))


def _of_columns(
    ours: Definition, theirs: Definition, sample: Sample, target: Store
) -> Iterator[str]:
    for column in ours.columns:
        if not (own := target.matching(column, [*theirs.columns, *theirs.generated])):
            yield f"{theirs.name} has no column {column}"
        elif (kind := theirs.types.get(own)) and kind.name != ours.types[column].name:
            values = sample.contents[ours.name][column]
            if target.enforces_types and not all(_suits(value, kind) for value in values):
                yield f"{theirs.name}.{own} is of the type {kind.name}, which its values are not"


def _suits(value: Any, kind: Type) -> bool:
    if value is None or kind.whole:
        return True
    if kind.limit or re.match("real|double|float|numeric|decimal", kind.name):
        return isinstance(value, int | float | Decimal) or bool(_A_NUMBER.fullmatch(str(value)))
    return not re.match("date|timestamp", kind.name) or bool(_A_DATE.fullmatch(str(value)))
