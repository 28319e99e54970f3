"""The jobs on related tables."""

import math
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial

from unseen.api.advice.conditions import broken_rule, check_examples
from unseen.api.advice.databases import DatabaseExplanation, Filled
from unseen.api.advice.filling import summary
from unseen.api.advice.findings import described, warn_of
from unseen.api.advice.lost_text import lost_text_notes
from unseen.api.advice.privacy import as_sentence, real_values_note, replaced_notes
from unseen.api.advice.wording import PYTHON, Wording
from unseen.api.files import loading
from unseen.api.options import Subject, check_options
from unseen.api.privacy import PrivateDatabase
from unseen.connectors.databases.addresses import Address
from unseen.connectors.databases.connector import DatabaseConnector, FailedCheck
from unseen.connectors.databases.opening import opened
from unseen.connectors.databases.snapshot import Snapshot
from unseen.connectors.databases.store import Store
from unseen.errors import UnseenError
from unseen.expressions.filters import verdicts
from unseen.findings import Cause, Finding
from unseen.learning.related.database import learn_database
from unseen.learning.related.foreign_keys import find_foreign_keys
from unseen.learning.related.sources import Sources
from unseen.messages import listed, listed_plainly, quoted, visible
from unseen.model.files.document import RulesFile
from unseen.model.files.related import add_saved_foreign_keys, has_saved_schemas
from unseen.model.model import Model
from unseen.model.related.conditions import by_table
from unseen.model.related.database import DatabaseModel
from unseen.model.related.table import RelatedTable
from unseen.options import Options
from unseen.progress import Progress, silent
from unseen.synthesis.privacy.databases import kinds_of, masks_of
from unseen.synthesis.privacy.real_values import RealValues
from unseen.synthesis.related.trial import trial
from unseen.synthesis.run import FillTally, Run
from unseen.synthesis.sample import sample
from unseen.synthesis.used_keys import UsedKeys
from unseen.tables.dataset import Dataset, ForeignKey, table_named

MAX_ROWS = 100_000_000


def explained_database(
    source: Address | RulesFile,
    options: Options,
    wording: Wording = PYTHON,
    progress: Progress = silent,
) -> DatabaseExplanation:
    with _opened(source) as reading:
        return DatabaseJob(source, reading, None, options, 1, wording, progress).explanation


def filled(
    source: Address | RulesFile,
    target: Address,
    scale: float,
    seed: int | None,
    options: Options,
    wording: Wording = PYTHON,
    progress: Progress = silent,
) -> Filled:
    if not isinstance(scale, int | float) or not 0 < scale < math.inf:
        raise UnseenError(f"the scale must be a number above 0, not {quoted(scale)}")
    with _opened(source) as reading, opened(target, writing=True) as writing:
        return DatabaseJob(source, reading, writing, options, scale, wording, progress).fill(seed)


def _opened(source: Address | RulesFile) -> AbstractContextManager[Store]:
    return nullcontext(seed_database(source)) if isinstance(source, RulesFile) else opened(source)


def seed_database(file: RulesFile) -> Snapshot:
    return Snapshot.restored("the rules file", file.form["schema of tables"], file.seed_rows)


class DatabaseJob:
    """It reads and learns when it is made, and samples and writes in `fill`."""

    def __init__(
        self,
        source: object,
        reading: Store,
        writing: Store | None,
        options: Options,
        scale: float,
        wording: Wording,
        progress: Progress,
    ) -> None:
        """If the `source` is a rules file, its options and edits apply too."""
        self._file = file = source if isinstance(source, RulesFile) else None
        check_options(options, Subject.DATABASE, wording, from_file=bool(file))
        self._options = options = options.after(file.stated.options) if file else options
        self._scale, self._wording, self._progress = scale, wording, progress
        self.private: PrivateDatabase | None = None

        progress("Reading the source", 0, None)
        saved = file.related if file and loading.is_as_saved(file, options) else None
        find = (
            partial(add_saved_foreign_keys, saved)
            if saved
            else partial(find_foreign_keys, options=options)
        )
        self._connector = DatabaseConnector(reading, writing, find, options)
        self._source, data = self._connector.source, self._connector.read()
        if (count := scale * sum(len(table.rows) for table in data.tables.values())) > MAX_ROWS:
            raise UnseenError(
                f"that scale asks for {count:,.0f} rows, and the limit is {MAX_ROWS:,}"
            )

        def learn(options: Mapping[str, Options]) -> DatabaseModel:
            real = Sources(data, self._source.skipped)
            return learn_database(real, options, self._copied(), scale, trial, progress)

        if file:
            real, fits = (
                Sources(data, self._source.skipped),
                bool(saved and has_saved_schemas(saved, data)),
            )
            self.rules = loading.database_in(file, real, options, scale, fits, learn)
        else:
            self.rules = learn(by_table(options, list(data.tables), reading.label))
        for table in self.rules.tables.values():
            self._check_source(table)
        self._model = Model(database=self.rules)
        for finding in self._model.findings:
            warn_of(finding)

    @property
    def found_foreign_keys(self) -> list[ForeignKey]:
        return self._source.found_foreign_keys

    @property
    def explanation(self) -> DatabaseExplanation:
        return DatabaseExplanation(self.rules, self.found_foreign_keys, self._options)

    @property
    def replaced(self) -> dict[str, str]:
        return kinds_of(self.private.masks) if self.private else {}

    def fill(self, seed: int | None, in_every_schema: bool = False) -> Filled:
        """Unless `in_every_schema`, the tables of other schemas get rows only if they are named."""
        rules, wording, closed = self.rules, self._wording, self._closed(in_every_schema)
        target = self._connector.begin(
            {table.name: table.filters for table in rules.tables.values()}, closed
        )
        personal = self._file and self._file.form["personal"]
        real = RealValues.restored(personal) if personal else None
        if self._options.is_masking:
            self.private = PrivateDatabase(rules, self._options, target, seed, wording, real)
        run = Run(
            UsedKeys(self._model), {}, warn_of, self._progress, destination=target, closed=closed
        )
        tally, notes = run.tally, dict[str, None]()
        masks = masks_of(rules, Options(private=True))

        def batches() -> Iterator[Dataset]:
            for batch in sample(self._model, self._scale, seed, run):
                batch = self.private.masked(batch, tally.copies) if self.private else batch
                for name in tally.copies:
                    for note in lost_text_notes(
                        rules.real.rows.cells[name], batch.columns(name), wording
                    ):
                        notes[f"In {name}, {note}."] = None
                yield batch
            self._check_copied(tally)
            self._progress("Checking", 0, None)

        try:
            self._connector.write(batches())
        except FailedCheck as error:
            raise UnseenError(
                f"{error}. State its rule with {wording.rules}, or take real rows with "
                f"{wording.option('copy', 'TABLE')}"
            ) from None
        written = {
            name: own for name, own in masks.items() if tally.made[name] or tally.copied.get(name)
        }
        result = summary(rules, tally, self.found_foreign_keys, wording, not self.private)
        personal_notes = map(as_sentence, self._of_personal(kinds_of(written), bool(real)))
        result.notes.extend([*notes, *self._connector.notes, *personal_notes])
        return result

    def _of_personal(self, found: dict[str, str], is_from_file: bool) -> Iterator[str]:
        if not self.private:
            yield from real_values_note(found, self._wording)
            return
        yield from replaced_notes(self.replaced, {} if is_from_file else found)
        if within := self.private.masker.within:
            yield f"real values within {listed_plainly(list(within), width=200)} were replaced too"

    def _copied(self) -> dict[str, Finding]:
        """The tables that get no new rows, whatever is learnt."""
        elsewhere = (name for name, table in self._source.definitions.items() if table.elsewhere)
        return (
            dict.fromkeys(elsewhere, Finding(Cause.OTHER_SCHEMA))
            | dict.fromkeys(map(self._table, self._options.copy), Finding(Cause.COPIED_AS_ASKED))
            | dict.fromkeys(self._source.skipped, Finding(Cause.SKIPPED))
        )

    def _closed(self, in_every_schema: bool) -> dict[str, str]:
        advice = {Cause.SKIPPED: "skip those tables too, or do not skip this one"}
        return {
            name: advice.get(why.kind) or f"give {self._wording.option('copy', name)}"
            for name, why in self._copied().items()
            if why.kind is Cause.SKIPPED or (why.kind is Cause.OTHER_SCHEMA and not in_every_schema)
        }

    def _check_copied(self, tally: FillTally) -> None:
        """Real rows need not meet a user's conditions, or the rules added to a file."""
        learnt = self._file.learnt.rules if self._file else ()
        for name, table in self.rules.tables.items():
            where = [text for text in table.options.where if f"{name}: {text}" not in learnt]
            if where and name in tally.copied:
                why = described(tally.fixed.get(name, Finding(Cause.NEEDED_BY_COPIES)))
                raise UnseenError(
                    f"{visible(name)} would get real rows ({why}), and those need not meet "
                    f"{listed(where)}. Nothing was written; loosen or drop the condition"
                )

    def _check_source(self, table: RelatedTable) -> None:
        """Its real rows must keep a user's rules."""
        name, texts, plain = table.name, table.options.rules, self._wording
        wording = replace(
            plain,
            rule=lambda text: plain.rule(f"{name}: {text}"),
            where=lambda text: plain.where(f"{name}: {text}"),
        )

        def place(row: int) -> str:
            return f"row {row + 1}"

        bound = [text for text in texts if text not in table.filters]
        check_examples(table.learnt, bound, place, visible(name), wording)
        if others := [text for text in texts if text in table.filters]:
            values = self._source.for_sqlite(name, table.real.rows.cells[name])
            for text, holds in verdicts(others, values):
                if not holds.all():
                    raise broken_rule(text, (~holds).nonzero()[0], place, visible(name), wording)

    def _table(self, name: str) -> str:
        return table_named(name, list(self._source.definitions), self._source.store.label)
