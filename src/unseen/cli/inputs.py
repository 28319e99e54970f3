"""Reading what a command is given: its examples, and the values or rows to leave out."""

import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from unseen.api.options import asks_for_rows
from unseen.api.rules_class import Rules
from unseen.api.study import Study, study
from unseen.cli.options import ClassOptions
from unseen.cli.paths import refuse_url
from unseen.cli.terminal import progress, say
from unseen.connectors.files.columns import FileColumn
from unseen.connectors.files.examples import FileExamples, read_examples, read_excluded
from unseen.connectors.files.pipes import STANDARD_INPUT
from unseen.connectors.files.row_files import TableFile, check_reading, read_table
from unseen.connectors.files.text import read_bytes, unpacked
from unseen.connectors.ledger import Ledger
from unseen.errors import SeveralColumns
from unseen.messages import visible
from unseen.options import Options
from unseen.tables.dataset import Dataset
from unseen.tables.table import Row, TextTable

if TYPE_CHECKING:
    from unseen.api.learnt_rules import LearntRules
    from unseen.api.table_study import TableStudy


def read(path: str | None, options: Options, formats: ClassOptions) -> FileExamples | TableFile:
    """Rows where they are asked for, or where a table has several columns and none is named."""
    may_be_rows = options.column is None and formats.holds_rows
    if path is None:
        return FileExamples("", FileColumn(), options.raw)
    if _is_toml(path):
        raise click.UsageError(f"{visible(path)} holds rules or formats, and this needs examples")
    with progress("Reading the examples", wanted=path != "-"):
        data, source = _contents(path)
        check_reading(data, source, options)
        try:
            if not (may_be_rows and asks_for_rows(options)):
                return read_examples(data, source, options)
        except SeveralColumns:
            if not formats.holds_rows:
                raise
        formats.check_for_rows()
        return read_table(data, source, options)


def read_rows(path: str, options: Options) -> TextTable:
    data, source = _contents(path)
    check_reading(data, source, options)
    return read_table(data, source, options).text


def with_toml_as_class(formats: ClassOptions, path: str | None) -> tuple[ClassOptions, str | None]:
    """A TOML file holds rules or formats, never examples, so it needs no -f."""
    if path and _is_toml(path) and not formats.sources:
        return replace(formats, sources=(path,)), None
    return formats, path


def _is_toml(path: str) -> bool:
    return path.lower().endswith(".toml")


def rules_file(path: str | None, formats: ClassOptions) -> "LearntRules | None":
    if (rules := formats.rules_file()) and path:
        raise click.UsageError(
            "a rules file takes the place of EXAMPLES; give --exclude for more that are in use"
        )
    return rules


def study_values(
    examples: FileExamples, options: Options, formats: ClassOptions, ledger: Ledger | None = None
) -> Study[str]:
    with progress("Reading the catalogue"):
        given = formats.load() if formats.names_a_class else None
    with progress("Matching the examples"):
        rules = Rules(alphabet=formats.alphabet, budget=formats.budget)
        return study(examples, given, options, ledger, formats.wording, rules)


def study_rows(
    data: Dataset,
    options: Options,
    formats: ClassOptions,
    ledger: Ledger | None = None,
    rules: "LearntRules | None" = None,
) -> "TableStudy":
    from unseen.api.table_study import study_table  # NumPy takes a while to load

    if rules:
        return rules.study(options, ledger, formats.wording)
    with progress("Learning the rules"):
        return study_table(data, options, ledger, formats.wording)


@dataclass(frozen=True)
class Exclusions:
    excluded_paths: tuple[str, ...]
    ledger_path: str | None

    def values(self, options: Options) -> set[str]:
        files = (read_excluded(*_contents(path), options) for path in self.excluded_paths)
        return set[str]().union(*files)

    def rows(self, options: Options, like: TableFile) -> list[Row]:
        whole = replace(options, columns=None)
        files = (read_table(*_contents(path), whole) for path in self.excluded_paths)
        return [row for file in files for row in file.rows_like(like)]

    def ledger(self) -> AbstractContextManager[Ledger | None]:
        refuse_url(self.ledger_path)
        return nullcontext() if self.ledger_path is None else Ledger(self.ledger_path)


def say_assumptions(found: "Study[str] | TableStudy", options: ClassOptions) -> None:
    for note in found.notes:
        say(note)
    if options.built_ins:
        say(found.explanation.assumption)
    for note in found.explanation.privacy_notes:
        say(note)


def _contents(path: str) -> tuple[bytes, str]:
    if path == "-":
        return unpacked(sys.stdin.buffer.read(), STANDARD_INPUT), STANDARD_INPUT
    refuse_url(path)
    return unpacked(read_bytes(Path(path)), visible(path)), visible(path)
