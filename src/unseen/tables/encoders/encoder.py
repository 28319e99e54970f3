"""Columns of text as records, and back. A single value is a table of one column and one layout."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from unseen.expressions.arrays import Array, ignoring_overflow
from unseen.kernels import row_hashes
from unseen.tables.encoders.codes import Code
from unseen.tables.encoders.column import Column, Faults
from unseen.tables.encoders.copies import Copy, recipes
from unseen.tables.encoders.fields import Field, Kind, Records
from unseen.tables.encoders.layout import NEAR_MISS
from unseen.tables.encoders.moments import Moment
from unseen.tables.encoders.numbers import Number
from unseen.tables.encoders.pieces import Piece, Strings, Words

_RELATED_LAYOUTS = 3  # with more layouts, a column's parts are in no rule with other fields
_FEWEST_COPIED = 4  # distinct texts


class Encoder:
    def __init__(
        self, columns: Sequence[Column], examples: Sequence[Strings] | None, tolerance: int
    ) -> None:
        """Joined columns come last. Without examples, the columns have their copies already."""
        self.columns, self.own = columns, [column for column in columns if column.origin is None]
        self.near_misses: list[tuple[str, list[int], Array]] = []
        """What would hold but for a few examples, with its columns and those examples."""
        if examples is not None:
            self._find_copies(examples, tolerance)
        self.fields: list[Field] = []
        for column in columns:
            own = [field for piece in column.pieces for field in piece.fields]
            # Where one layout is only words, as in 1B beside SS, the digits of another mean little.
            layouts = column.layouts.values()
            mixed = not all(
                any(isinstance(p, Number | Moment) for p in layout.pieces) for layout in layouts
            )
            for field in own:
                field.column = column.index
                field.related &= len(column.layouts) <= (1 if mixed else _RELATED_LAYOUTS)
            if column.name is not None and (not column.scalar or isinstance(column.scalar, Code)):
                column.whole = Field(
                    column.name,
                    Kind.CELL,
                    column.index,
                    sources=(*column.bases,),
                    compute=fingerprint,
                )
                own.append(column.whole)
            self.fields += [column.form, *own]

    @property
    def copies(self) -> list[tuple[Column, Copy]]:
        return [(c, piece) for c in self.columns for piece in c.pieces if isinstance(piece, Copy)]

    @cached_property
    def plain(self) -> list[Column]:
        """The columns of its own that take no part in a copy."""
        tied = {
            piece for _, copy in self.copies for piece in [copy, *(p.source for p in copy.parts)]
        }
        return [column for column in self.own if tied.isdisjoint(column.pieces)]

    @ignoring_overflow
    def read(
        self, table: Sequence[Strings], formatted: Mapping[Column, Records] = {}
    ) -> tuple[Records, Faults]:
        """The table may lack the joined columns.

        For the columns in `formatted`, the cells are known to have been written from those records.
        """
        records, faults, words = Records(len(table[0]), {}), Faults(), dict[Piece, Array]()
        for column, cells in zip(self.columns, table, strict=False):
            if column in formatted:
                parsed = column.read_back(formatted[column], cells)
            else:
                parsed = column.read(cells, with_words=column not in self.plain)
            records.update(parsed.arrays)
            if column not in formatted:  # else no rule has mended the text, so none will look at it
                records[column.text] = np.fromiter(cells, object, len(cells))
            faults |= parsed.faults
            words |= parsed.words
        for _, copy in self.copies:
            made = np.array(copy.made_of(words), object)
            faults[str(copy)] = (words[copy] != "") & (words[copy] != made)
        return records, faults

    def format(self, records: Records) -> list[list[str]]:
        return [column.format(records) for column in self.own]

    def _find_copies(self, examples: Sequence[Strings], tolerance: int) -> None:
        texts: dict[Piece, Array] = {}
        if (
            sum(isinstance(piece, Words | Code) for column in self.own for piece in column.pieces)
            > 1
        ):
            for column, cells in zip(self.own, examples, strict=False):
                has_words = any(isinstance(piece, Words | Code) for piece in column.pieces)
                if has_words and not column.is_computed:
                    texts |= column.read(cells, with_words=True).words
        used: set[Piece] = set()
        for column in reversed(self.own):
            for layout in column.layouts.values():
                for at, piece in reversed(list(enumerate(layout.pieces))):
                    if (
                        piece in texts
                        and piece not in used
                        and (copy := self._copy(piece, column, texts, tolerance))
                    ):
                        layout.pieces[at] = copy
                        used.update(part.source for part in copy.parts)
                        del texts[piece]

    def _copy(
        self, piece: Piece, column: Column, texts: Mapping[Piece, Array], tolerance: int
    ) -> Copy | None:
        rows = np.flatnonzero(texts[piece] != "")
        target = texts[piece][rows]
        if len(set(target)) < _FEWEST_COPIED:
            return None
        # Three rows at a time, so that one try has no wrong example.
        for start in range(0, 3 * (max(tolerance, NEAR_MISS) + 1), 3):
            few = rows[start : start + 3]
            sources = {
                other: given[few].tolist() for other, given in texts.items() if other is not piece
            }
            if len(few) < 3:
                continue
            for parts in islice(recipes(texts[piece][few].tolist(), sources), 50):
                copy = Copy(piece.slots, piece.name, parts)
                made = copy.made_of(
                    {part.source: texts[part.source][rows].tolist() for part in parts}
                )
                broken = rows[np.array(made, object) != target]
                if len(broken) <= tolerance:
                    return copy
                if len(broken) <= NEAR_MISS and len(set(target)) >= 20:
                    self.near_misses.append((str(copy), [column.index], broken))
                    return None
        return None


def fingerprint(*arrays: Array) -> Array:
    """One float for each row of the arrays."""
    return (row_hashes(arrays) >> np.uint64(11)).astype(float)
