"""A cell that is a few characters of others: initials, or the last digits of a number."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce

from unseen.expressions.parsing import template
from unseen.expressions.tree import Column, Constant, Expr, call

_ROWS, _FEWEST_DISTINCT, _LONGEST = 24, 12, 16
_SHORTEST_END, _LONGEST_END = 3, 6
_MOST_MISSES = 1  # among the first rows; all rows then test the formula

Cells = Sequence[str | None]
Part = tuple[Expr, list[str]]


def excerpt_formula(cells: Cells, sources: Mapping[str, Cells]) -> Expr | None:
    rows = [at for at, cell in enumerate(cells) if cell]
    if len({cells[at] for at in rows}) < _FEWEST_DISTINCT:
        return None
    rests = [str(cells[at]) for at in rows[:_ROWS]]
    if len({*map(len, rests)}) > 1 or len(rests[0]) > _LONGEST:
        return None
    texts = {name: [own[at] or "" for at in rows[:_ROWS]] for name, own in sources.items()}
    offered, parts = list(_excerpts(texts)), list[Expr]()
    while rests[0]:
        fixed = Constant(rests[0][0]), [rests[0][0]] * len(rests)
        if not (part := next((own for own in [fixed, *offered] if _begins(rests, own[1])), None)):
            return None
        parts.append(part[0])
        rests = [rest[len(part[1][0]) :] for rest in rests]
    return reduce(lambda left, right: call("||", left, right), parts)


def _excerpts(texts: Mapping[str, list[str]]) -> Iterator[Part]:
    for name, own in texts.items():
        if len({*own}) < len(own) / 2 or min(map(len, own)) < 2:
            continue
        x = Column(name)
        if all(text[0].isalpha() for text in own):
            yield template("substr(x, 1, 1)", x=x), [text[0] for text in own]
            second = [text.partition(" ")[2][:1] for text in own]
            yield template("substr(x, instr(x, ' ') + 1, 1)", x=x), second
        for size in range(_LONGEST_END, _SHORTEST_END - 1, -1):
            if all(text[-size:].isdecimal() and len(text) > size + 2 for text in own):
                yield template(f"substr(x, -{size})", x=x), [text[-size:] for text in own]


def _begins(rests: Sequence[str], beginnings: Sequence[str]) -> bool:
    pairs = zip(rests, beginnings, strict=True)
    misses = sum(not (beginning and rest.startswith(beginning)) for rest, beginning in pairs)
    return bool(beginnings[0]) and misses <= _MOST_MISSES
