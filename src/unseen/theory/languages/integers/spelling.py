"""Integer sets as the Python that would make them."""

from collections.abc import Iterable, Iterator
from functools import reduce

from unseen.messages import digits
from unseen.theory.languages.integers.periodic import Periodic, Progression

MAX_LISTED = 6
MAX_PERIOD_TRIED = 1000

Stretch = tuple[int | None, int | None, Periodic]
"""The members of a periodic set from a start and below a stop. None is no bound."""

Piece = list[Progression]
"""The first progression, less the others."""


def spelled(stretches: Iterable[Stretch]) -> str:
    loose: list[int] = []
    parts: list[str] = []
    for start, stop, periodic in stretches:
        if start is not None and stop is not None and periodic.count(start, stop) <= MAX_LISTED:
            for _ in range(periodic.count(start, stop)):
                loose.append(periodic.first_from(start))
                start = loose[-1] + 1
            continue
        for core, *holes in _pieces(periodic):
            runs = [_run(core, start, stop), *(_run(hole, None, None) for hole in holes)]
            parts.append(" - ".join(runs))
    if loose:
        parts.insert(0, f"Integers({{{', '.join(map(digits, loose))}}})")
    bracketed = (f"({part})" if " - " in part and len(parts) > 1 else part for part in parts)
    return " | ".join(bracketed) or "Integers()"


def _run(run: Progression, start: int | None, stop: int | None) -> str:
    step = digits(run.step)
    if start is not None and stop is not None:
        bounds = f"{digits(run.first_from(start))}, {digits(stop)}"
        return f"Integers(range({bounds}{f', {step}' if run.step > 1 else ''}))"
    stride = f", step={step}" if run.step > 1 else ""
    if start is not None:
        return f"Integers.at_least({digits(run.first_from(start))}{stride})"
    if stop is not None:
        return f"Integers.at_most({digits(run.first_from(stop) - run.step)}{stride})"
    offset = f", offset={digits(run.offset)}" if run.offset > 0 else ""
    return f"Integers.multiples({step}{offset})"


def _pieces(periodic: Periodic) -> list[Piece]:
    """The shorter of two ways: by remainders, or from the terms."""
    ways = [list(_by_terms(periodic))]
    if (period := periodic.period) <= MAX_PERIOD_TRIED:
        marks = "".join("01"[number in periodic] for number in range(period))
        least = (marks * 2).index(marks, 1)
        ways.insert(0, [[Progression(least, at)] for at in range(least) if marks[at] == "1"])
    return min(ways, key=lambda pieces: sum(map(len, pieces)))


def _by_terms(periodic: Periodic) -> Iterator[Piece]:
    rest = periodic
    while rest:
        member = rest.first_from(0)
        cores = sorted(term for term, w in periodic.terms if w > 0 and term.holds(member))
        holes = sorted(term for term, w in periodic.terms if w < 0 and not term.holds(member))
        # What all the cores share always has holes enough, and one core alone may.
        cores.append(reduce(lambda one, other: one.meet(other) or one, cores))
        piece, covered = next(filter(None, (_carved(core, holes, periodic) for core in cores)))
        yield piece
        rest -= covered


def _carved(
    core: Progression, holes: list[Progression], within: Periodic
) -> tuple[Piece, Periodic] | None:
    piece, left = [core], Periodic.of(*core)
    while excess := left - within:
        stray = excess.first_from(0)
        if (hole := next((hole for hole in holes if hole.holds(stray)), None)) is None:
            return None
        piece.append(hole)
        left -= Periodic.of(*hole)
    return piece, left
