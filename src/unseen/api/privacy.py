"""`private` for a table and for a database."""

import re
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from unseen.api.advice.wording import Wording
from unseen.connectors.databases.target import TargetDatabase
from unseen.connectors.extras import required
from unseen.errors import UnseenError
from unseen.expressions.arrays import Array
from unseen.messages import quoted
from unseen.model.related.database import DatabaseModel
from unseen.options import Options
from unseen.synthesis.privacy.databases import masks_of
from unseen.synthesis.privacy.finding import BLANK, is_filled
from unseen.synthesis.privacy.inventing import Inventor
from unseen.synthesis.privacy.masking import ALL_COPIES, MaskedTable, Masker
from unseen.synthesis.privacy.masks import Mask, real_values_of
from unseen.synthesis.privacy.real_values import RealValues
from unseen.tables.dataset import Dataset
from unseen.tables.table import MISSING, NULL, ByColumn, Row, TextTable, chosen, columns_of

_UNIQUE = 0.9  # a column with a smaller share of distinct cells names the rows of some list


def masker_for(
    masks: Iterable[Mask], real: RealValues, seed: int | None, wording: Wording
) -> Masker:
    faker = required("faker", "faker", "inventing values").Faker(use_weighting=False)
    inventor = Inventor(faker, secrets.randbits(64) if seed is None else seed % (1 << 64))
    for kind in sorted({kind for mask in masks for kind in mask.kinds.values()} - {BLANK}):
        inventor.check(kind)
    return Masker(real, inventor, partial(wording.option, "keep"))


class PrivateTable:
    """The examples are masked before anything is learnt, and new rows again, for variety."""

    def __init__(
        self, table: TextTable, options: Options, wording: Wording, real: RealValues | None = None
    ) -> None:
        names, self._wording, self._size = table.names, wording, len(table.rows)
        columns = dict(zip(names, table.columns, strict=True))
        own = {
            names[at]: kind
            for name, kind in options.masked
            for at in chosen(names, [name], table.source)
        }
        self.mask = Mask.of("", columns, own, options.private)
        self.real = real or real_values_of({"": self.mask}, {"": columns})
        blanks = {name: NULL if NULL in cells else "" for name, cells in columns.items()}
        measures = [name for name, cells in columns.items() if _has_no_letters(cells)]
        self._names, self._place = names, MaskedTable(blank=blanks.__getitem__, measures=measures)
        self._unique = {
            name
            for name, cells in columns.items()
            if len({*cells}) >= _UNIQUE * sum(map(is_filled, cells))
        }

    def examples(self, table: TextTable) -> TextTable:
        masker = masker_for([self.mask], self.real, 0, self._wording)
        return replace(
            table, rows=list(self._masked(masker, table.rows, np.full(len(table.rows), ALL_COPIES)))
        )

    def batches(self, batches: Iterable[Dataset], seed: int | None) -> Iterator[Dataset]:
        masker = masker_for(
            [self.mask], self.real, None if seed is None else seed + 1, self._wording
        )
        done = 0
        for rows in filter(None, (batch.table.rows for batch in batches)):
            copies = (done + np.arange(len(rows))) // self._size
            yield Dataset.of_rows(self._names, self._masked(masker, rows, copies))
            done += len(rows)

    def _masked(self, masker: Masker, rows: Sequence[Row], copies: Array) -> Sequence[Row]:
        columns = zip(self._names, columns_of(rows, len(self._names)), strict=True)
        cells = {name: np.array(own, object) for name, own in columns}
        numbers = {
            name: copies if name in self._unique else np.minimum(copies, 0) for name in cells
        }
        return ByColumn(
            [own.tolist() for own in masker.masked(self.mask, cells, numbers, self._place).values()]
        )


def _has_no_letters(cells: Sequence[str]) -> bool:
    return not re.search(r"[^\W\d]", "".join({*cells} - {NULL, MISSING}))


class PrivateDatabase:
    def __init__(
        self,
        rules: DatabaseModel,
        options: Options,
        target: TargetDatabase,
        seed: int | None,
        wording: Wording,
        real: RealValues | None,
    ) -> None:
        self._rules, self._target, self.masks = rules, target, masks_of(rules, options)
        tables = {
            name: {name: own.tolist() for name, own in cells.items()}
            for name, cells in rules.real.rows.cells.items()
        }
        self.real = real or real_values_of(self.masks, tables)
        self.masker = masker_for(self.masks.values(), self.real, seed, wording)
        self._places = {name: self._place(name) for name in rules.tables}
        for table, place in self._places.items():
            kinds = self.masks[table].kinds
            for name, cells in target.cells(
                table, [kind for kind in kinds if kind in place.keys]
            ).items():
                self.masker.avoid(kinds[name], cells.tolist())

    def masked(self, batch: Dataset, copies: Mapping[str, Array]) -> Dataset:
        masked = {}
        for table in batch.tables:
            cells = batch.columns(table)
            numbers = copies.get(table, np.full(len(next(iter(cells.values()))), ALL_COPIES))
            masked[table] = self.masker.masked(
                self.masks[table], cells, dict.fromkeys(cells, numbers), self._places[table]
            )
        self.masker.forget_copies()
        return Dataset.of_columns(masked)

    def _place(self, name: str) -> MaskedTable:
        table = self._rules.tables[name]
        for column, kind in self.masks[name].kinds.items():
            if kind == BLANK and column in table.schema.required:
                raise UnseenError(
                    f"{quoted(f'{name}.{column}')} cannot be blank, since it is NOT NULL"
                )
        return MaskedTable(
            lambda column: f"{name}.{column}",
            lambda column: NULL,
            table.schema.lengths,
            {column for key in table.keys.declared for column in key},
            {str(column.name) for tie in table.book.together for column in tie},
            {
                column
                for column, profile in table.profiles.items()
                if _has_no_letters(profile.cells.tolist())
            },
            partial(self._target.accepts, name),
        )
