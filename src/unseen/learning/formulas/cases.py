"""Formulas by cases: a few pieces that together fit every row, and what chooses among them."""

from collections.abc import Iterator, Sequence
from itertools import chain, permutations

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.parsing import as_expr
from unseen.expressions.tree import Expr, call, names_in
from unseen.learning.formulas.branching import FormulaBranches, Questions
from unseen.learning.formulas.discrete import month_steps
from unseen.learning.formulas.proposals import ROWS_OF_A_CASE, Problem
from unseen.learning.formulas.targets import Target, bits_in
from unseen.tables.encoders.fields import Field

MOST_PIECES = 12
_ROUNDS = 4  # how often the rows that no formula fits yet are searched for another
_DEGREE = 3  # the most columns that one term of such a formula may multiply
# Long sums are sought by category only if one sum for all rows leaves at most this share of the
# variance.
_NEARLY_A_SUM = 0.1
_LONG_SUM, _ROWS_OF_A_LONG_SUM = 5, 40
_FEWEST_ROWS = 4
_COPIED = 0.2  # the share of rows that must equal an input before it counts as a piece
_SEED_SIZES = ROWS_OF_A_CASE, 12, 6  # rows from which a piece is fitted
_MOST_CATEGORY_SEEDS = 40
_MOST_EXTREMES = 4
_LONGEST_PIECE = 64  # bits; longer pieces would trace any curve


def by_cases(
    problem: Problem, addends: Sequence[Expr], questions: Questions, excluded: frozenset[Field]
) -> Iterator[FormulaBranches]:
    """Formulas with cases. A piece that is a plain sum may use any of the `addends`.

    Other pieces use only the problem's atoms, which are fewer.
    """
    target = problem.target
    pieces = _pieces(problem, addends, questions, excluded)
    if len(pieces) < 2:
        return
    yield from (FormulaBranches(expr) for expr in _extremes(pieces))
    fits = np.array([target.fitting(piece) for piece in pieces]).T
    yield from questions.choosing(pieces, fits, target.filled, excluded)


def _pieces(
    problem: Problem, addends: Sequence[Expr], questions: Questions, excluded: frozenset[Field]
) -> list[Expr]:
    """A few formulas that together fit nearly every row. Empty if there are none."""
    target = problem.target
    dirt = target.sample.facts.dirt_among(target.filled.sum())
    values, counts = np.unique(target.values[target.filled], return_counts=True)
    common = values[np.argsort(-counts)][: min(MOST_PIECES, (counts >= _FEWEST_ROWS).sum())]
    constants = [target.whole(as_expr(value)) for value in common.tolist()]
    found = {
        piece: target.fitting(piece) for piece in chain(constants, month_steps(target, excluded))
    }
    # One case may simply copy another column. Try that early: if the column has few values, each
    # of them would otherwise be taken for a constant case of its own.
    copies = {piece: target.fitting(piece) for piece in map(target.whole, problem.atoms)}
    found |= {compared: rows for compared, rows in copies.items() if rows.mean() >= _COPIED}
    known = ~target.filled
    for rows in found.values():  # a value that is merely common may belong to another piece
        if rows.sum() >= target.filled.sum() / MOST_PIECES:
            known = known | rows
    for turn in range(_ROUNDS if problem.atoms else 0):
        before, left = len(found), ~known
        if left.sum() <= dirt:
            break
        seeds = list(_seeds(problem, questions, excluded, ~known))
        sums = (
            _long_sums(target, addends, questions.categories(excluded), known) if not turn else ()
        )
        # What is not at a floor or a cap may well be one formula, of any kind.
        rest = Problem(target, problem.atoms, ~known)
        is_clipped = not turn and known[target.filled].any() and len(rest.rows) >= ROWS_OF_A_CASE
        whole = rest.formulas(_DEGREE, share=0.5) if is_clipped else ()
        for expr in chain(sums, whole, problem.cases(seeds, _DEGREE, known)):
            if bits_in(expr) > _LONGEST_PIECE:
                continue
            rows = target.fitting(piece := target.whole(expr))
            if target.is_evident(piece, rows & left):
                found[piece] = rows
                known |= rows
        if len(found) == before:
            break
    chosen, left = list[Expr](), target.filled.copy()
    while len(chosen) < MOST_PIECES and found:
        best = max(found, key=lambda piece: (found[piece] & left).sum() - bits_in(piece) / 4)
        if (found[best] & left).sum() < _FEWEST_ROWS:
            break
        chosen.append(best)
        left &= ~found.pop(best)
    return chosen if left.sum() <= dirt else []


def _long_sums(
    target: Target, addends: Sequence[Expr], categories: Sequence[Array], known: Array
) -> Iterator[Expr]:
    """A few rows cannot show a sum of many terms, so these are sought in whole categories."""
    everywhere = Problem(target, addends)
    if len(addends) <= _LONG_SUM or everywhere.sum() or everywhere.unexplained > _NEARLY_A_SUM:
        return
    for rows in categories[:_MOST_CATEGORY_SEEDS]:
        is_large = (rows & ~known).sum() >= _ROWS_OF_A_LONG_SUM
        if is_large and (found := Problem(target, addends, rows).sum()):
            yield found.expr(addends)


def _seeds(
    problem: Problem, questions: Questions, excluded: frozenset[Field], left: Array
) -> Iterator[Array]:
    """Small sets of rows that may all be of one case: a category, or one end of some order."""
    rows = problem.rows[left[problem.rows]]
    values, wanted = problem.values[rows], problem.target.values[rows]
    groups = [
        rows,
        *(rows[own[rows]] for own in questions.categories(excluded)[:_MOST_CATEGORY_SEEDS]),
    ]
    for order in [wanted, *values.T, *(wanted / values.T)]:
        ranked = rows[np.argsort(order, kind="stable")[: present(order).sum()]]
        # The rows of one end are spread out, so that their values still vary.
        groups += (
            end[: max(len(end) // 10, ROWS_OF_A_CASE)][::-1] for end in (ranked, ranked[::-1])
        )
    for group in groups:
        if size := next((size for size in _SEED_SIZES if size <= len(group)), 0):
            yield group[np.linspace(0, len(group) - 1, size).astype(int)]


def _extremes(pieces: Sequence[Expr]) -> Iterator[Expr]:
    """The largest of the pieces or the smallest, or the one within a floor and a cap."""
    pieces = sorted(pieces, key=lambda piece: not names_in(piece))
    if not names_in(pieces[0]) or len(pieces) > _MOST_EXTREMES + 2:
        return
    yield from (call(name, *pieces) for name in ("max", "min"))
    if 2 < len(pieces) <= _MOST_EXTREMES:
        for *inner, last in permutations(pieces):
            if inner == sorted(inner, key=pieces.index):
                yield call("min", call("max", *inner), last)
                yield call("max", call("min", *inner), last)
