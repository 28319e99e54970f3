"""Text that is made of other cells, as a slug is of a title, or an address of a name.

`records.copies` finds this part by part, where the columns have one layout each. Names and titles
seldom do, so here whole cells are matched, from left to right, and the result is a rule in SQL.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import product, takewhile

from unseen.errors import UnseenError
from unseen.expressions import filters
from unseen.expressions.decimals import OPERATIONS
from unseen.expressions.parsing import template
from unseen.expressions.tree import Call, Constant, Expr, call, names_in
from unseen.expressions.tree import Column as Named
from unseen.learning.excerpts import excerpt_formula
from unseen.learning.facts import DIRT, dirt_in_formulas
from unseen.learning.long_numbers import LongNumbers, value_of
from unseen.model.rules.text_formula import TextFormula
from unseen.options import Options
from unseen.tables.encoders.column import Column, whole_column
from unseen.tables.encoders.moments import Moment
from unseen.tables.encoders.numbers import Number
from unseen.tables.encoders.pieces import Strings
from unseen.tables.table import OPAQUE

# Formulas are sought on the first 200 rows, and only if 8 rows show one cell within another.
_ROWS, _SCREENED = 200, 8
_FEWEST_ROWS = 12
_VARIED = 0.5  # with a smaller share of distinct cells, lookups and ties serve as well
_MOST_PARTS = 12
_REPLACEMENTS = "", "-", "_", ".", " "
_NO_LETTER_OR_DIGIT = re.compile(r"[\W_]")
_LETTERS = re.compile(r"[^\W\d_]{3}")
# SQLite changes the case of ASCII letters only.
_CASES: Mapping[str, Callable[[bytes], bytes]] = {
    "": bytes,
    "lower": bytes.lower,
    "upper": bytes.upper,
}


def text_formulas(
    columns: Sequence[Column], cells: Sequence[Strings], options: Options
) -> tuple[list[TextFormula], list[Column]]:
    """The formulas, and the columns again. Each column that has a formula is now read whole."""
    by_name = {column.name: column for column in columns if column.name and column.origin is None}
    plain = {
        name: _with_nulls(column, cells[column.index][:_ROWS])
        for name, column in by_name.items()
        if _is_plain_text(column, cells[column.index])
    }
    stated = " ".join(options.conditions).casefold()
    left_alone = {*options.free, *(name for names in options.together for name in names)}
    found, excerpts = list[TextFormula](), set[str]()
    targets = [
        name
        for name in reversed(by_name)  # a result mostly stands to the right of its inputs
        if name not in left_alone
        and not re.search(rf"\b{re.escape(name.casefold())}\W?\s*=", stated)
    ]
    for target in (name for name in targets if name in plain):
        followers = _followers(target, found)
        sources = {name: own for name, own in plain.items() if name not in followers}
        if not (formula := _formula(target, plain[target], sources)):
            formula = excerpt_formula(plain[target], sources)
            excerpts.add(target)
        # SQLite refuses some text, and names that differ only in case.
        with suppress(UnseenError):
            if formula and (tested := _tested(TextFormula(target, formula), by_name, cells)):
                found.append(tested)
    found = [own for own in found if own.target in excerpts or not _suits_copies(own, by_name)]
    numbers = LongNumbers(
        {name: _with_nulls(own, cells[own.index][:_ROWS]) for name, own in by_name.items()}
    )
    for target in targets:
        formula = numbers.formula(target, _followers(target, found))
        if formula and (tested := _tested(TextFormula(target, formula), by_name, cells)):
            found.append(tested)
    columns = list(columns)
    for target in (formula.target for formula in found):
        old = by_name[target]
        columns[old.index] = new = whole_column(target, old.index, cells[old.index])
        new.declared, new.is_computed = old.declared, True
    return found, columns


def _followers(name: str, formulas: Sequence[TextFormula]) -> set[str]:
    """The column, and all that these formulas make of it."""
    direct = (formula.target for formula in formulas if name in formula.columns[1:])
    return {name}.union(*(_followers(target, formulas) for target in direct))


def _with_nulls(column: Column, cells: Strings) -> list[str | None]:
    return [None if cell in column.blanks else cell for cell in cells]


def _is_plain_text(column: Column, cells: Strings) -> bool:
    """Whether SQL sees its cells as they are written."""
    filled = [cell for cell in cells[:_ROWS] if cell not in column.blanks]
    if isinstance(column.scalar, Moment | Number):
        return all(map(str.isdecimal, filled)) and isinstance(column.scalar, Number)
    return not any(cell.startswith(OPAQUE) for cell in filled)


def _formula(
    target: str, cells: Sequence[str | None], sources: Mapping[str, Sequence[str | None]]
) -> Expr | None:
    rows = [at for at, cell in enumerate(cells) if cell]
    rests = [str(cells[at]) for at in rows]
    if len({*rests}) < max(_FEWEST_ROWS, _VARIED * len(rows)) or not _LETTERS.search(rests[0]):
        return None
    texts = {name: [own[at] or "" for at in rows] for name, own in sources.items()}
    if not any(_lies_within(own, rests) for own in texts.values()):
        return None
    parts: list[tuple[Expr, list[str]]] = []
    if not next(_next_parts(texts, rests), None) and (head := _own_head(target, texts, rests)):
        parts.append(head)
        rests = [rest.removeprefix(made) for rest, made in zip(rests, head[1], strict=True)]
    while len(parts) < _MOST_PARTS and _mostly(map(bool, rests)):
        if not (part := next(_next_parts(texts, rests), None)):
            break
        rests = [rest.removeprefix(made) for rest, made in zip(rests, part[1], strict=True)]
        if parts and isinstance(part[0], Constant) and isinstance(parts[-1][0], Constant):
            text = parts.pop()[1][0] + part[1][0]
            part = Constant(text), [text] * len(rests)
        parts.append(part)
    return _completed(target, [str(cells[at]) for at in rows], parts)


def _own_head(
    target: str, texts: Mapping[str, Strings], cells: Strings
) -> tuple[Expr, list[str]] | None:
    """Up to a mark after which another cell follows, as the number in 417/red-wine stays."""
    for mark in dict.fromkeys(_NO_LETTER_OR_DIGIT.findall(cells[0])):
        heads = [cell[: cell.find(mark) + 1] for cell in cells]
        rests = [cell[len(head) :] for cell, head in zip(cells, heads, strict=True)]
        if any(names_in(expr) for expr, _ in _next_parts(texts, rests)):
            return template("substr(x, 1, instr(x, c))", x=Named(target), c=Constant(mark)), heads
    return None


def _next_parts(texts: Mapping[str, Strings], rests: Strings) -> Iterator[tuple[Expr, list[str]]]:
    """What the rests begin with: another cell, one fixed character, or another cell's initial."""
    bare = list(map(_bare, rests))
    varied = {name: own for name, own in texts.items() if len({*own}) > 1}
    for name in sorted(varied, key=lambda name: -sum(map(len, varied[name]))):
        own = varied[name]
        if _mostly(map(str.startswith, bare, map(_bare, own))):
            for case in _CASES:
                part = _reformatted(name, own, case, rests)
                if _begin_with(rests, part[1]):
                    yield part
    [(first, _)] = Counter(rest[:1] for rest in rests).most_common(1)
    if _begin_with(rests, [first] * len(rests)):
        yield Constant(first), [first] * len(rests)
    for (name, own), case in product(varied.items(), _CASES):
        initials = [_in_case(text[:1], case) for text in own]
        if _begin_with(rests, initials):
            initial = template("substr(x, 1, 1)", x=Named(name))
            yield (call(case, initial) if case else initial), initials


def _reformatted(name: str, texts: Strings, case: str, rests: Strings) -> tuple[Expr, list[str]]:
    """The column in this case, with each punctuation mark replaced as best matches the rests."""
    expr: Expr = call(case, Named(name)) if case else Named(name)
    texts = [_in_case(text, case) for text in texts]
    marks = [mark for mark, _ in Counter(_NO_LETTER_OR_DIGIT.findall("".join(texts))).most_common()]
    table = dict(zip(marks, marks, strict=True))

    def matched(mark: str, new: str) -> int:
        trial = str.maketrans(table | {mark: new})
        pairs = zip(texts, rests, strict=True)
        return sum(_shared_length(a.translate(trial), b) for a, b in pairs if mark in a)

    for mark in marks * 2:  # a wrong choice for one mark hides what follows it, so look twice
        table[mark] = max([mark, *_REPLACEMENTS], key=lambda new: matched(mark, new))
    # Marks that others turn into are replaced first, or they would be replaced twice.
    for mark in sorted(marks, key=lambda mark: mark not in table.values()):
        if table[mark] != mark:
            expr = call("replace", expr, Constant(mark), Constant(table[mark]))
    return expr, [text.translate(str.maketrans(table)) for text in texts]


def _completed(target: str, cells: Strings, parts: list[tuple[Expr, list[str]]]) -> Expr | None:
    """The parts joined. Any rest, such as the domain of an address, stays as the row has it."""
    made = list(map("".join, zip(*(texts for _, texts in parts), strict=True)))
    exprs = [expr for expr, _ in parts]
    if not any(_LETTERS.search("".join(texts)) for expr, texts in parts if names_in(expr)):
        return None
    if len({*made}) < _VARIED * len({*cells}):
        return None
    if not _mostly(map(str.__eq__, made, cells)):
        if isinstance(exprs[-1], Constant):
            return _completed(target, cells, parts[:-1])
        rests = [
            cell[len(own) :] for cell, own in zip(cells, made, strict=True) if cell.startswith(own)
        ]
        firsts, used = {rest[:1] for rest in rests}, {*"".join(made)}
        if not firsts.isdisjoint(used):
            return None
        if len(firsts) == 1:
            exprs.append(template("substr(x, instr(x, c))", x=Named(target), c=Constant(*firsts)))
        else:
            exprs.append(call("ltrim", Named(target), Constant("".join(sorted(used)))))
    return reduce(lambda left, right: call("||", left, right), exprs)


def _tested(
    found: TextFormula, columns: Mapping[str, Column], cells: Sequence[Strings]
) -> TextFormula | None:
    """With its support and exceptions among all the examples. None if too many break it."""
    table = {name: _with_nulls(columns[name], cells[columns[name].index]) for name in found.columns}
    support = sum(map(all, zip(*table.values(), strict=True)))
    if isinstance(found.formula, Call) and found.formula.name in OPERATIONS:
        wanted = ((at, cell) for at, cell in enumerate(table[found.target]) if cell)
        exceptions = sum(
            value_of(found.formula, table, at) not in (cell, None) for at, cell in wanted
        )
    else:
        [(_, holds)] = filters.verdicts([found.sql], table)
        exceptions = int((~holds).sum())
    if exceptions > dirt_in_formulas(support):
        return None
    return replace(found, support=support, exceptions=exceptions)


def _suits_copies(formula: TextFormula, columns: Mapping[str, Column]) -> bool:
    """Copies are preferred where they can serve, since they leave the other parts free to vary."""
    own = [columns[name] for name in formula.columns]
    is_regular = all(len(column.layouts) == 1 and column.splitter for column in own)
    has_phrases = any(column.splitter and column.splitter.phrases for column in own)
    return is_regular and not formula.exceptions and not (has_phrases and "replace(" in formula.sql)


def _lies_within(texts: Strings, cells: Strings) -> bool:
    pairs = zip(texts[:_SCREENED], cells, strict=False)
    misses = (not _LETTERS.search(text) or _bare(text) not in _bare(cell) for text, cell in pairs)
    return sum(misses) <= _SCREENED // 4


def _begin_with(rests: Strings, beginnings: Strings) -> bool:
    pairs = zip(rests, beginnings, strict=True)
    return _mostly(bool(beginning) and rest.startswith(beginning) for rest, beginning in pairs)


def _mostly(verdicts: Iterator[bool]) -> bool:
    """Whether nearly all are true. The final formula must pass a stricter test, in `_tested`."""
    counts = Counter(verdicts)
    return counts[False] <= 4 * DIRT * counts.total()


def _shared_length(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _in_case(text: str, case: str) -> str:
    return _CASES[case](text.encode(errors="replace")).decode()


def _bare(text: str) -> str:
    return _NO_LETTER_OR_DIGIT.sub("", text).casefold()
