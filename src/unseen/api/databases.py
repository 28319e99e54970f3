"""The jobs on related tables."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial

import numpy as np

from unseen.api.advice.audits import check_passed
from unseen.api.advice.conditions import blaming_replaced, broken_rule, check_examples
from unseen.api.advice.databases import DatabaseExplanation, Filled
from unseen.api.advice.filling import (
    cannot_grow,
    check_growing,
    check_renamed,
    sample_notes,
    summary,
)
from unseen.api.advice.findings import described, warn_of
from unseen.api.advice.privacy import as_sentence, privacy_notes
from unseen.api.advice.replay import replay_notes
from unseen.api.advice.wording import PYTHON, Wording
from unseen.api.files import loading
from unseen.api.options import Subject, check_options
from unseen.api.sizes import Sizes
from unseen.api.trials import DatabaseTrials
from unseen.connectors.databases.addresses import Address
from unseen.connectors.databases.connector import DatabaseConnector, FailedCheck
from unseen.connectors.databases.drift import Drift
from unseen.connectors.databases.opening import opened, opened_both
from unseen.connectors.databases.snapshot import Snapshot
from unseen.connectors.databases.store import Store
from unseen.connectors.databases.target import TargetDatabase
from unseen.errors import UnseenError
from unseen.expressions.arrays import Array
from unseen.expressions.filters import verdicts
from unseen.findings import Cause, Finding, Report
from unseen.learning.related.database import learn_database
from unseen.learning.related.foreign_keys import find_foreign_keys
from unseen.learning.related.kept_rows import kept_rows, type_columns
from unseen.learning.related.paths import paths_of, with_paths
from unseen.learning.related.repeats import repeats_in
from unseen.learning.related.sources import Sources
from unseen.learning.replay import Replayed, without_output
from unseen.learning.values import checks_of
from unseen.messages import listed, quoted, visible
from unseen.model.files.document import RulesFile
from unseen.model.files.related import add_saved_foreign_keys, has_saved_schemas
from unseen.model.model import Model
from unseen.model.related.conditions import by_table
from unseen.model.related.database import DatabaseModel
from unseen.model.related.table import RelatedTable
from unseen.options import Options
from unseen.privacy.anonymising import anonymise, personal_columns
from unseen.privacy.setting import with_settings
from unseen.progress import Progress, silent
from unseen.synthesis.related.draft import Spent
from unseen.synthesis.related.trial import trial
from unseen.synthesis.run import FillTally, Run
from unseen.synthesis.sample import sample
from unseen.synthesis.used_keys import UsedKeys
from unseen.tables.dataset import Dataset, ForeignKey, table_named
from unseen.tables.linked import Rows

_FEW_REFUSED = 0.05  # of a table's rows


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
    scale: float | None,
    seed: int | None,
    options: Options,
    wording: Wording = PYTHON,
    progress: Progress = silent,
) -> Filled:
    with ExitStack() as stack:
        if isinstance(source, RulesFile):
            reading: Store = seed_database(source)
            writing = stack.enter_context(opened(target, writing=True))
        else:
            reading, writing = stack.enter_context(opened_both(source, target))
        return DatabaseJob(source, reading, writing, options, scale, wording, progress).fill(seed)


def _opened(source: Address | RulesFile) -> AbstractContextManager[Store]:
    return nullcontext(seed_database(source)) if isinstance(source, RulesFile) else opened(source)


@contextmanager
def _stopping_if_spent(wording: Wording) -> Iterator[None]:
    try:
        yield
    except Spent as spent:
        raise cannot_grow({spent.table: spent.why}, wording) from None


@contextmanager
def _advising_on_drift(is_file: bool, wording: Wording) -> Iterator[None]:
    try:
        yield
    except Drift as drift:
        step = (
            "Learn the rules again, from a database with this schema"
            if is_file
            else "Give both the same migrations"
        )
        skipping = f", or give {wording.option('skip', *drift.lacking)}" * bool(drift.lacking)
        raise UnseenError(f"{drift}\n{step}{visible(skipping)}") from None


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
        scale: float | None,
        wording: Wording,
        progress: Progress,
    ) -> None:
        """If the `source` is a rules file, its options and edits apply too."""
        self._file = file = source if isinstance(source, RulesFile) else None
        check_options(options, Subject.DATABASE, wording, from_file=bool(file))
        self._options = options.after(file.stated.options) if file else options
        self._wording, self._progress, self._is_real = wording, progress, bool(source) and not file
        if file and options.sample is not None:
            raise UnseenError(
                f"{wording.flag('sample')} is for a database, and not for a rules file"
            )
        # Only learning shows which tables are copied, and those are needed whole.
        whole: set[str] = set()
        while more := self._learn(reading, writing, scale, whole) - whole:
            whole |= more
        self.sizes.check(self.rules, wording)
        with blaming_replaced(self.private.kinds, wording):
            for table in self.rules.tables.values():
                self._check_source(table)
        for finding in Model(database=self.rules).findings:
            warn_of(finding)

    def _learn(
        self, reading: Store, writing: Store | None, scale: float | None, whole: set[str]
    ) -> set[str]:
        """It gives the tables that turn out to be copied, and were not read whole."""
        file, options, progress = self._file, self._options, self._progress
        saved = file.related if file and loading.is_as_saved(file, options) else None
        find = (
            partial(add_saved_foreign_keys, saved)
            if saved
            else partial(find_foreign_keys, options=options)
        )
        sampled = options if self._is_real else replace(options, sample=0)
        with _advising_on_drift(bool(file), self._wording):
            self._connector = DatabaseConnector(reading, writing, find, sampled, progress, whole)
        self._source, data = self._connector.source, self._connector.read()
        read = {name: self._source.sample.size(name) for name in data.tables}
        self.whole_sizes = {
            **self._source.sample.sizes,
            **(file.form.get("sizes", {}) if file else {}),
        }
        self.sizes = Sizes.asked(scale, options, self.whole_sizes, read)

        # A file's seed rows are generated, and stand for the real ones all the same.
        self._replay = without_output(data, self._copied()) if self._is_real else Replayed(data)
        self._real = data = self._replay.evidence
        copies = self.sizes.most_copies(read) * self._replay.growth

        progress("Replacing personal values", 0, None)
        for table_name, column in (types := type_columns(data)):
            data.schemas[table_name].frozen.add(column)  # so that no new row takes the lone type
        asked = loading.privacy_for(file, options) if file else options
        rows = Rows.of(data)
        paths = [own for schema in data.schemas.values() for own in paths_of(rows, schema)]
        derived = {(path.foreign_key.child, path.column) for path in paths}
        private = anonymise(data, asked, checks_of, self._source.fixed | types | derived)
        if paths and private.data is not data:
            private = replace(private, data=with_paths(data, private.data, paths))
        self.private = private
        replaced = [*private.kinds, *(name for name, kind in options.masked if kind)]
        data, settings = with_settings(private.data, options.where, replaced)
        changed = [*private.kinds, *private.thinned, *settings]
        saved = None if changed else saved

        def learn(options: Mapping[str, Options]) -> DatabaseModel:
            real, growing = (
                Sources(data, self._source.skipped),
                [*private.about_people, *self.sizes.exact],
            )
            return learn_database(
                real, options, self._copied(), copies, trial, progress, asked.private, growing
            )

        if file:
            real, fits = (
                Sources(data, self._source.skipped),
                bool(saved and has_saved_schemas(saved, data)),
            )
            self.rules = loading.database_in(file, real, options, copies, fits, learn, changed)
        else:
            self.rules = learn(by_table(options, list(data.tables), reading.label))
        self._unchanged = self._rows_asked_for()
        kept = kept_rows(self.rules, types, self._unchanged)
        repeats = {name: list(repeats_in(table)) for name, table in self.rules.tables.items()}
        self.rules = replace(self.rules, kept=kept, repeats=repeats)
        return {*self._source.sample.partial} & {*self.rules.fixed} - {*self._source.skipped}

    @property
    def found_foreign_keys(self) -> list[ForeignKey]:
        return self._source.found_foreign_keys

    @property
    def explanation(self) -> DatabaseExplanation:
        def personal() -> dict[str, str]:
            stated = {name: kind for name, kind in self._options.masked if kind and self._file}
            found = {} if self._options.private else personal_columns(self.private.data)
            return found | stated | self.private.kinds

        return DatabaseExplanation(
            self.rules,
            self.found_foreign_keys,
            personal,
            self._options.private,
            self._replay,
            self._source.sample.unread,
        )

    @property
    def privacy_notes(self) -> list[str]:
        return list(privacy_notes(self.private.kinds, self.private.thinned, self._wording))

    def fill(self, seed: int | None, as_seed_rows: bool = False) -> Filled:
        """Seed rows stand for the evidence alone, in all its schemas, and bear no watermark."""
        wording, closed = self._wording, self._closed(as_seed_rows)
        check_growing(self.rules.fixed, wording)
        target = self._connector.begin(
            {table.name: table.filters for table in self.rules.tables.values()}, closed
        )
        self._check_invented(target)
        seed = secrets.randbits(128) if seed is None else seed

        # The seed rows of a file are no one's.
        is_private = self._options.private and not self._file
        about_people = self.private.about_people if is_private else ()

        partial_tables = [] if self._connector.is_own_target else self._source.sample.partial

        def started(rules: DatabaseModel, report: Report) -> tuple[Run, Iterator[Dataset]]:
            model = Model(database=rules)
            run = Run(
                UsedKeys(model),
                {},
                report,
                self._progress,
                withheld=self.private.withheld,
                destination=target,
                closed=closed,
                hides_dates=is_private,
                about_people=about_people,
                watermark=not as_seed_rows,
                set_aside=self._replay.set_aside,
                originals=Rows.of(self._real).cells if self.private.data is not self._real else {},
                unchanged=self._unchanged,
                weights={} if as_seed_rows else self.sizes.weights,
                exact=self.sizes.exact,
                unsampled=dict.fromkeys(partial_tables, self._source),
            )
            scale = 1 if as_seed_rows else self.sizes.scale * self._replay.growth
            return run, sample(model, scale, seed, run)

        with _stopping_if_spent(wording):
            trials = DatabaseTrials(self.rules, started, self._options.audit and not self._file)
        check_passed(trials.findings, wording)
        self.rules, tally = trials.rules, trials.run.tally

        def batches() -> Iterator[Dataset]:
            with _stopping_if_spent(wording):
                yield from trials.batches(warn_of)
            self._check_copied(tally)
            check_renamed(self.rules, tally, about_people, wording)
            for (table, column, key), amounts in tally.raised.items():
                if not target.raise_counts(table, column, key, amounts):
                    tally.outgrown.append(table)
            self._progress("Checking", 0, None)

        try:
            self._connector.write(batches())
        except FailedCheck as error:
            raise UnseenError(
                f"{error}. State its rule with {wording.rules}, or take real rows with "
                f"{wording.option('copy', 'TABLE')}"
            ) from None
        if self._file:  # its rows are generated, so it is no news that some come again
            tally.renamed.clear()
        result = summary(self.rules, tally, self.found_foreign_keys, wording)
        last = [
            *sample_notes(self._source.sample, wording),
            *replay_notes(self._replay.count, "row"),
            *self.privacy_notes,
        ]
        result.notes.extend([*self._connector.notes, *map(as_sentence, last)])
        return result

    def _rows_asked_for(self) -> dict[str, Array]:
        """By `keep_rows`, with those that they refer to."""
        real, given = Rows.of(self._real), Options(where=self._options.keep_rows)
        asked = {name: np.zeros(size, bool) for name, size in real.sizes.items()}
        for name, own in by_table(given, list(asked), self._source.store.label).items():
            values = self._source.for_sqlite(name, real.cells[name]) if own.where else {}
            for text, _ in verdicts(own.where, values):
                [(_, holds)] = verdicts([f"coalesce(({text}), 0)"], values)
                if not holds.any():
                    raise UnseenError(f"no row of {visible(name)} meets {quoted(text)}")
                asked[name] |= holds
        real.spread(asked, up=real.parents, down=())
        return asked

    def _check_invented(self, target: TargetDatabase) -> None:
        """They must keep the declared types and checks wherever the real values did."""
        real, invented = Rows.of(self._real).cells, Rows.of(self.private.data).cells
        for table, name in self.private.replaced:
            if table in self._source.skipped or not self._source.definitions[table].checks:
                continue
            changed = real[table] | {name: invented[table][name]}
            before, after = (target.accepts(table, own[table]) for own in (real, invented))
            if (before & ~after & ~target.accepts(table, changed)).mean() > _FEW_REFUSED:
                column = f"{table}.{name}"
                raise UnseenError(
                    f"the invented values of {visible(column)} break a check, so nothing was "
                    f"written; give {self._wording.option('mask', f'{column}=KIND')} with a method "
                    f"of Faker that fits, or {self._wording.option('keep', column)}"
                )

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

        def places(rows: Array) -> list[str]:
            return [f"row {row + 1}" for row in rows.tolist()]

        bound = [text for text in texts if text not in table.filters]
        check_examples(table.learnt, bound, places, visible(name), wording)
        if others := [text for text in texts if text in table.filters]:
            values = self._source.for_sqlite(name, table.real.rows.cells[name])
            for text, holds in verdicts(others, values):
                if not holds.all():
                    raise broken_rule(text, (~holds).nonzero()[0], places, visible(name), wording)

    def _table(self, name: str) -> str:
        return table_named(name, list(self._source.definitions), self._source.store.label)
