"""Which moves the sampler makes: one or two for each field that no formula computes."""

from collections.abc import Iterator

import numpy as np

from unseen.records.codes import Code
from unseen.records.column import Column
from unseen.records.fields import QUANTITIES, Field, Kind
from unseen.records.layout import Layout
from unseen.records.numbers import Number
from unseen.records.pieces import Domain, Literal
from unseen.rulebook.plan import Plan
from unseen.rulebook.rulebook import Rulebook
from unseen.sampling.moves import Move, Neighbourhood, Nudge, Redraw, Swap

_ALLOTTED_DIGITS = 6  # at most so many, at the start of an identifier, say who issued it
_SHORTEST_IDENTIFIER = 7
_ROOMY = 10_000  # values; a shorter run of digits may be an area code or the like


class MoveChooser:
    """`keys` are fields that must take new values."""

    def __init__(self, book: Rulebook, plan: Plan, keys: set[Field]) -> None:
        self._book, self._plan, self._keys = book, plan, keys
        candidates = [
            one
            for one in book.related(*QUANTITIES, Kind.WORD, Kind.FLAG, Kind.CELL)
            if (self._is_category(one) if one.kind is Kind.CELL else not one.is_view)
        ]
        self._near, self._binned = Neighbourhood(book, candidates), set(candidates)

    def moves(self) -> list[Move]:
        moves: list[Move] = list(map(self._swap_together, self._book.together))
        tied = {column for group in self._book.together for column in group}
        for column in (column for column in self._book.schema.own if column not in tied):
            if column.whole and self._is_category(column.whole):
                if self._plan.solved.isdisjoint(column.bases):
                    moves.append(self._swap(column.whole, column.bases))
                continue
            for layout in column.layouts.values():
                moves += self._moves_in(layout)
        return moves

    def _swap_together(self, columns: list[Column]) -> Swap:
        bases = [base for column in columns for base in column.bases]
        binned = [base for base in bases if base in self._binned] or bases
        return self._swap(max(binned, key=self._book.distinct), bases)

    def _is_category(self, cell: Field) -> bool:
        return cell in self._book.domains or cell in self._book.likely_categories

    def _moves_in(self, layout: Layout) -> Iterator[Move]:
        book, held = self._book, _allotted(layout)
        varying = [piece for piece in layout.pieces if piece.fields]
        for piece in varying:
            for at, one in enumerate(piece.bases):
                domain = book.domains.get(one, Domain())
                fixed = (
                    one in self._plan.solved or one.kind is Kind.FLAG or domain.low > domain.high
                )
                if fixed or (book.distinct(one) < 2 and one not in book.unbounded):
                    continue
                daring = int(one in held)
                if isinstance(piece, Code):
                    daring = int(piece.digital and at <= _ALLOTTED_DIGITS and len(piece.chars) > 9)
                    yield Swap([one], [book.code(view) for view in piece.kinds], None, daring)
                    yield Redraw([one], np.array(domain.values or book.counts(one)[0]), daring + 1)
                    continue
                if len(book.schema.columns) > 1 or len(varying) > 1:
                    yield self._swap(one, [one], daring)
                if one.kind in QUANTITIES and (domain.values is None or one in self._keys):
                    width = piece.width if isinstance(piece, Number) else 0
                    short = width and len(varying) > 1 and book.width(one) < _ROOMY
                    tail = (
                        width - min(_ALLOTTED_DIGITS, width // 2 + 1)
                        if width >= _SHORTEST_IDENTIFIER
                        else 0
                    )
                    roomy = book.width(one) >= 10.0 ** (tail + 1)
                    eager = one in self._keys or one in book.unbounded
                    yield Nudge(book, one, 0 if eager else 2 * daring + bool(short), tail * roomy)

    def _swap(self, field: Field, bases: list[Field], daring: int = 0) -> Swap:
        anchor, records = self._plan.anchors.get(field), self._book.records
        if field not in self._binned:
            return Swap(bases, [], anchor, daring)
        gaps = records[field] - records[anchor] if anchor else None
        return Swap(bases, self._near.of(field, self._plan.after(bases)[1], gaps), anchor, daring)


def _allotted(layout: Layout) -> set[Field]:
    """The first groups of a long run of digits. Only some of their values may be in use."""
    pieces = [piece for piece in layout.pieces if not isinstance(piece, Literal)]
    groups = [piece for piece in pieces if isinstance(piece, Number) and piece.width]
    total, start, held = sum(piece.width for piece in groups), 0, set()
    for piece in (
        groups[:-1] if total >= _SHORTEST_IDENTIFIER and groups == pieces[: len(groups)] else ()
    ):
        if start < min(_ALLOTTED_DIGITS, total / 2):
            held.add(piece.field)
        start += piece.width
    return held
