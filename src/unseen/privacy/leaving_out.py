"""Cells that are never drawn: a rare category among common ones, or a lone outlier.

An invented category would be no valid one. So such a cell takes the value of the row that is most
like its own, and a table whose rows stand alone is learnt without that row.
"""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from unseen.expressions.arrays import numbered_cells
from unseen.privacy.members import BLANKS, Member
from unseen.privacy.safety import Safety
from unseen.privacy.vocabulary import HARMLESS
from unseen.privacy.words import words_in
from unseen.tables.profile import Profile
from unseen.tables.table import Declared

# Rare cells are left out if they are at most the first share of a column. Failing that, so are
# those that would get invented words, up to the second.
_FEW, _FEW_INVENTED = 0.05, 0.1
_DONORS = 1000
_FEWEST_ROWS = 20


def rare_rows(member: Member, safety: Safety, size: int) -> list[int]:
    """Those of a column of words, if they are few. The member has its new texts already."""
    if not member.has_words or safety.is_public(member):
        return []
    rare = {text for text in member.distinct if safety.is_rare(text, member)}
    rare = {text for text in rare if not (words_in(text) and HARMLESS.issuperset(words_in(text)))}
    for texts, share in (rare, _FEW), (rare & member.new.keys(), _FEW_INVENTED):
        rows = [row for row, text in zip(member.rows, member.texts, strict=True) if text in texts]
        is_little = len(rows) <= share * size and len(rows) < len(member.rows) / 2
        if is_little:
            return rows
    return []


def outlying_rows(member: Member, safety: Safety) -> list[int]:
    """Those with a number that one person alone has, further out than the rest are wide."""
    texts = member.distinct
    if len(member.rows) < _FEWEST_ROWS or not re.search(r"\d", member.texts[0]):
        return []
    profile = Profile("", "", np.array(texts, object), Declared())
    if not profile.is_number:
        return []
    values, holders, lone = profile.real, safety.holders(member), set[str]()
    order = [at for at in np.argsort(values).tolist() if not np.isnan(values[at])]
    for last, before, *others in (order, order[::-1]) if len(order) > 2 else ():
        is_far = abs(values[last] - values[before]) > abs(values[before] - values[others[-1]])
        if is_far and len(holders[texts[last]]) == 1:
            lone.add(texts[last])
    return [row for row, text in zip(member.rows, member.texts, strict=True) if text in lone]


def take_from_donors(
    columns: dict[str, list[str]], rare: Mapping[str, Collection[int]], taken: dict[str, str]
) -> None:
    """`rare` has the rows of each column. `taken` has what each rare word became elsewhere."""
    size, by_row = len(next(iter(columns.values()))), dict[int, list[str]]()
    for name, rows in rare.items():
        for row in rows:
            by_row.setdefault(row, []).append(name)
    # Rows are alike by their cells, and by which of those are blank.
    blanks = [[cell in BLANKS for cell in cells] for cells in columns.values()]
    codes = np.array([*map(numbered_cells, columns.values()), *blanks]).T
    is_rare = {name: np.isin(np.arange(size), [*rows]) for name, rows in rare.items()}
    allowed = {name: {*np.array(columns[name], object)[~own]} for name, own in is_rare.items()}
    for row, names in sorted(by_row.items()):
        donor = _donor(
            codes, row, [is_rare[name] | blanks[[*columns].index(name)] for name in names]
        )
        for name in names:
            old = columns[name][row]
            if taken.get(old) not in allowed[name]:
                taken[old] = columns[name][donor] if donor is not None else min(allowed[name])
            columns[name][row] = taken[old]


def _donor(codes: np.ndarray, row: int, unfit: Sequence[np.ndarray]) -> int | None:
    rows = np.flatnonzero(~np.logical_or.reduce(unfit))
    rows = rows[:: 1 + len(rows) // _DONORS]
    return int(rows[(codes[rows] == codes[row]).sum(axis=1).argmax()]) if len(rows) else None
