"""Rules that were learnt once, and the jobs on them."""

import sys
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any, cast

from unseen.api.advice.databases import DatabaseExplanation, Filled
from unseen.api.advice.findings import warn_of
from unseen.api.advice.privacy import real_values_note
from unseen.api.advice.saved import SavedExplanation
from unseen.api.advice.wording import PYTHON, Wording
from unseen.api.databases import explained_database, filled
from unseen.api.files import disk, loading
from unseen.api.files.forms import restored_cells, restored_file
from unseen.api.options import Subject, check_options
from unseen.api.rows import new_rows
from unseen.api.rule_closure import RuleClosure
from unseen.api.table_study import TableStudy
from unseen.api.values import noting_marks
from unseen.connectors import frames
from unseen.connectors.cells import TypedCells
from unseen.connectors.databases.addresses import Address, scheme_of
from unseen.connectors.files.row_files import TableFile
from unseen.connectors.frames import FrameConnector
from unseen.errors import BudgetExceeded, Exhausted, RuleError, UnseenError, warn
from unseen.messages import visible
from unseen.model.files import document
from unseen.model.files.column import EditedColumn
from unseen.model.files.stated import Mistake
from unseen.model.files.table import EditedTable
from unseen.model.model import Model
from unseen.model.rules.cells import SINGLE_VALUE
from unseen.model.rules.written import without_other_rows
from unseen.model.validating import validate
from unseen.options import Options
from unseen.parts import Part
from unseen.privacy.anonymising import personal_columns
from unseen.progress import Progress, silent
from unseen.synthesis.choices import Steering
from unseen.synthesis.run import Run
from unseen.synthesis.sample import sample
from unseen.synthesis.used_keys import UsedKeys
from unseen.tables.dataset import Dataset
from unseen.tables.table import ByColumn, Row
from unseen.theory.issuing.batch import Batch
from unseen.theory.issuing.issued import Issued, checked_ledger
from unseen.theory.issuing.proposals import SHOWN, Guarded, ProposalFilter
from unseen.theory.issuing.wanted import Wanted


class LearntRules:
    """What `learn` and `load_rules` give. Its `str()` is the text of `explain`.

    Those of a database can be saved and explained, and are a source for `fill`.
    """

    def __init__(self, text: str, source: str = "the rules") -> None:
        self.text, self.source = text, source
        self.table: TableFile | None = None
        """For rows, the seed rows in the form of the examples."""
        self.typed: TypedCells | None = None
        """For values, where the examples had a type."""
        with self.locating():
            self.file = document.parsed(text, source)
            if not self.file.is_database:
                self._load()

    @classmethod
    def read(cls, path: str | PathLike[str]) -> "LearntRules":
        return cls(disk.read_rules(Path(path)), visible(str(path)))

    def save(self, path: str | PathLike[str], *, force: bool = True) -> None:
        """Without `force`, it leaves a file that has been edited, or is no rules file."""
        disk.save(self.text, Path(path), force)

    def generate(
        self,
        n: int = 10,
        *,
        seed: int | None = None,
        exclude: Iterable[Any] = (),
        ledger: Issued[Any] | None = None,
        rules: Sequence[str] = (),
        where: Sequence[str] = (),
        part: str | tuple[int, int] | None = None,
    ) -> Any:
        """`n` new values or rows. Raises `Exhausted` if there are fewer."""
        options = Options(rules=rules, where=where, part=part)
        self.check_counters()
        if not self.table:
            excluded: set[Any] = set(map(self._text_of, frames.values_of(exclude)))
            return list(map(self.value, self.new_values(n, seed, excluded, ledger, options)))
        rows = [row for row in map(self._row_of, frames.dicts_of(exclude)) if row]
        batches = new_rows(self.study(options, ledger), n, seed, rows, options, held=True)
        if not self.table.typed:
            return [self.value(row) for batch in batches for row in batch.table.rows]
        (connector := FrameConnector(self.table.typed, self.model.by_shape)).write(batches)
        return connector.result

    def broken(self, item: Any, *, strict: bool = False) -> list[str]:
        """The rules that a value or row breaks. If `strict`, only the stated ones count."""
        model = self.model.flat
        cells = self._row_of(item) if self.table else self._text_of(item)
        if cells is None:
            return ["it is a row of this table" if self.table else "it is of the examples' type"]
        return list(validate(model, self._dataset([cells]), strict))

    def __contains__(self, item: Any) -> bool:
        return not self.broken(item)

    def __str__(self) -> str:
        return str(self.explanation)

    def __repr__(self) -> str:
        return f"<Rules of {self.source}>"

    @property
    def model(self) -> Model:
        """That of a database depends on the target and the scale, so only `fill` has it."""
        if self.file.is_database:
            raise UnseenError(
                f"these are the rules of a database; use unseen fill {self.source} TARGET "
                "(fill in Python)"
            )
        return self._model

    @cached_property
    def explanation(self) -> SavedExplanation | DatabaseExplanation:
        if not self.file.is_database:
            return self._explained(self.model)
        with self.locating():
            return explained_database(self.file, Options())

    def stream(self, seed: int) -> Iterator[Any]:
        """New texts or rows of cells, until they run out. `value` gives each its type."""
        model = self.model
        if model.column:
            with suppress(BudgetExceeded):
                yield from RuleClosure(model).resume({}, seed, model.column.examples)
            return
        with suppress(Exhausted):
            batches = sample(
                model, sys.maxsize, seed, Run(UsedKeys(model), report=warn_of, watermark=True)
            )
            for batch in batches:
                yield from batch.table.rows

    def strategy(self) -> Steering:
        return Steering(self.model)

    def value(self, cells: Any) -> Any:
        """From the text of a value or of a row's cells."""
        if self.table and self.table.typed:
            return self.table.typed.dicts([cells])[0]
        if self.table:
            return dict(zip(self.table.text.names, cells, strict=True))
        return self.typed.value(cells) if self.typed else cells

    def study(
        self, options: Options, ledger: Issued[str] | None, wording: Wording = PYTHON
    ) -> TableStudy:
        assert self.table
        check_options(options, Subject.ROWS, wording, from_file=True)
        model = self.model
        if options.conditions or options.group or options.no_group:
            model = self._model_for(options)
        for finding in (
            finding for finding in model.findings if finding not in self.model.findings
        ):
            warn_of(finding)
        shown, notes = self.table.text.keeping([]), list[str]()
        if options.private and "private" not in self.file.form:
            notes += self._of_real_values(wording)
        return TableStudy(
            model, shown, self._explained(model), checked_ledger(ledger), wording, notes=notes
        )

    def new_values(
        self,
        n: int | None,
        seed: int | None,
        excluded: Set[str],
        ledger: Issued[str] | None,
        options: Options,
        wording: Wording = PYTHON,
        as_lines: bool = False,
    ) -> Iterable[str]:
        assert self.model.column
        check_options(options, Subject.VALUES, wording, from_file=True)
        wanted = Wanted(options.min_length, options.max_length, as_lines, options.raw)
        closure, like = RuleClosure(self.model), self.model.column.examples
        batch = Batch(
            closure,
            wanted,
            like,
            excluded,
            options.order,
            seed,
            checked_ledger(ledger),
            Part.of(options.part),
        )
        advice = f"Widen a range in {self.source}, or look for rules that contradict each other"
        try:
            return noting_marks(batch.values(n), batch, n, self.model.column, wording)
        except Exhausted as error:
            raise Exhausted(f"{error}. {advice}", error.available) from None
        except BudgetExceeded:
            raise Exhausted(f"next to no more values keep the rules. {advice}") from None

    def guarded_values(
        self, batches: Iterable[Sequence[str]], excluded: Set[str], ledger: Issued[str] | None
    ) -> Guarded[str]:
        model = self.model
        proposals = ProposalFilter[str](
            set(), {SHOWN: self.file.real, "excluded": excluded}, ledger
        )

        def outside(texts: list[str]) -> list[str]:
            broken = validate(model, self._dataset(texts)).values()
            return [text for rows in broken for text in compress(texts, rows)]

        return Guarded((proposals.release(batch, outside) for batch in batches), proposals.tally)

    def check_counters(self) -> None:
        """Before anything is made."""
        with self.locating():
            if self.model.table and self._flat.unusable_counter:
                raise self._flat.unusable_counter

    @contextmanager
    def locating(self) -> Iterator[None]:
        """An error in the file gets its line."""
        try:
            yield
        except Mistake as mistake:
            raise document.located(mistake, self.text, self.source) from None
        except RuleError as error:
            if error.rule not in self.text.partition("[learnt]\n")[0]:
                raise
            raise document.located(
                Mistake(str(error), error.rule), self.text, self.source
            ) from None

    def _load(self) -> None:
        file, form = self.file, self.file.form
        self._edited: EditedTable | EditedColumn
        if added := [text for text in file.stated.mask if text not in file.learnt.mask]:
            raise Mistake(
                "values are replaced before the rules are learnt; learn again with --mask", added[0]
            )
        if "csv" in form:
            self.table = restored_file(form, file.seed_rows, self.source)
            self._edited = self._flat = loading.table_in(file, self.table.text)
            self._model = self._model_for(Options())
        else:
            self.typed, self.name = form["cells"] and restored_cells(form["cells"]), form["name"]
            self._edited = column = loading.column_in(file)
            self._model = Model(
                column.model, known=file.real, by_shape=[self.name] * form.get("replaced", 0)
            )
        for finding in self._model.findings:
            warn_of(finding)

    def _model_for(self, options: Options) -> Model:
        file, flat = self.file, self._flat
        if options.no_group or (options.group is None and file.stated.group is None):
            return Model(
                table=flat.with_conditions(options), known=file.real, by_shape=self._by_shape
            )
        if any(change.former for change in flat.model.book.changes):
            warn(f"{self.source} has groups, so a range in it can be narrowed but not widened")
        table = flat.with_conditions(without_other_rows(options))
        grouping, database = loading.groups_in(file, flat, options)
        return Model(
            table=table,
            database=database,
            grouping=grouping,
            known=file.real,
            by_shape=self._by_shape,
        )

    def _explained(self, model: Model) -> SavedExplanation:
        file = self.file
        return SavedExplanation(
            self._edited, model, file.stated, self.source, file.form["examples"]
        )

    def _of_real_values(self, wording: Wording) -> Iterator[str]:
        """For a file from before privacy was the default. Its rules cannot do without them."""
        assert self.table
        masked = {name for name, _ in self.file.stated.options.masked}
        if real := [
            name for name in personal_columns(Dataset.of(self.table.text)) if name not in masked
        ]:
            yield real_values_note(self.source, real, wording)

    @property
    def _by_shape(self) -> list[str]:
        """A column that an edit has given its values is judged by those."""
        file = self.file
        stated, learnt = file.stated.fields, file.learnt.fields
        thinned = (
            name for name in file.form.get("left out", ()) if stated.get(name) == learnt.get(name)
        )
        return [*(name for name, _ in file.learnt.options.masked), *thinned]

    def _dataset(self, items: Sequence[Any]) -> Dataset:
        if self.table:
            return Dataset.of_rows(self.table.text.names, items)
        return Dataset.of_rows([SINGLE_VALUE], ByColumn([items]))

    def _text_of(self, value: Any) -> str | None:
        return self.typed.text(value) if self.typed else value if isinstance(value, str) else None

    def _row_of(self, row: Any) -> Row | None:
        assert self.table
        if self.table.typed:
            return self.table.typed.row_of(row)
        names = self.table.text.names
        if not hasattr(row, "keys") or not {*row.keys()} >= {*names}:
            return None
        return tuple("" if row[name] is None else str(row[name]) for name in names)


def rules_at(source: object) -> LearntRules | None:
    """None unless it is some rules, or names their file."""
    if isinstance(source, LearntRules):
        return source
    is_path = isinstance(source, str | PathLike) and not scheme_of(source)
    path = Path(cast(Address, source)) if is_path else None
    return (
        LearntRules.read(cast(Address, source)) if path and path.suffix.lower() == ".toml" else None
    )


def filled_from(
    source: Address | LearntRules,
    target: Address,
    scale: float | None,
    seed: int | None,
    options: Options,
    wording: Wording = PYTHON,
    progress: Progress = silent,
) -> Filled:
    if not (rules := rules_at(source)):
        return filled(cast(Address, source), target, scale, seed, options, wording, progress)
    with rules.locating():
        if not rules.file.is_database:
            raise Mistake(
                "these are the rules of one table; give them with -f, or learn a database"
            )
        return filled(rules.file, target, scale, seed, options, wording, progress)
