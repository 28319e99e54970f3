"""The options that name a command's examples and the values that are taken."""

import csv
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from unseen.api.study import Study, study
from unseen.classes.rules import Rules
from unseen.cli.options import ClassOptions, Command, bundle
from unseen.cli.paths import refuse_url
from unseen.cli.terminal import progress, say
from unseen.errors import SeveralColumns
from unseen.io.columns import Column
from unseen.io.examples import FileExamples, read_examples, read_taken
from unseen.io.ledger import Ledger
from unseen.io.pipes import STANDARD_INPUT
from unseen.io.row_files import Dialect, TableFile, read_table
from unseen.io.text import read_bytes, unpacked
from unseen.messages import visible
from unseen.text_table import Asked, Privacy, Row

if TYPE_CHECKING:
    from unseen.api.pinned import LearntRules
    from unseen.api.rows import TableStudy


@dataclass(frozen=True)
class ExampleOptions(Dialect):
    path: str | None = None
    tolerance: int = 0
    columns: str | None = None
    extend: bool = False
    rules: tuple[str, ...] = ()
    reuse: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    together: tuple[str, ...] = ()
    free: tuple[str, ...] = ()
    group: str | None = None
    no_group: bool = False
    private: bool = False
    mask: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()

    @property
    def asked(self) -> Asked:
        groups = [names_in([group]) for group in self.together]
        privacy = Privacy(self.private, self.mask, self.keep)
        return Asked(
            self.rules, self.where, groups, names_in(self.free), self.group, self.no_group, privacy
        )

    def check_for_database(self) -> None:
        own = {"rules", "where", "together", "free", "private", "mask", "keep", "path"}
        if self != ExampleOptions(**{name: getattr(self, name) for name in own}):
            raise click.UsageError("a database takes none of the options for a file of examples")

    def read(self, options: ClassOptions) -> FileExamples | TableFile:
        """Rows where they are asked for, or where a table has several columns and none is named."""
        rows = bool(self.columns is not None or self.asked or self.reuse)
        if rows and (self.column is not None or self.path is None or not options.holds_rows):
            raise click.UsageError(
                "--columns, --rule and --reuse need a table, no --column, and the class rules, "
                "as do --where, --together, --free, --group and --private"
            )
        if self.path is None:
            return FileExamples("", Column(), self.raw)
        with progress("Reading the examples", wanted=self.path != "-"):
            data, source = _contents(self.path)
            try:
                if not rows:
                    return read_examples(data, source, self)
            except SeveralColumns:
                if not options.holds_rows:
                    raise
            return read_table(
                data, source, self, None if self.columns is None else names_in([self.columns])
            )

    def check_for_pinned(self, rows: bool) -> None:
        if (
            self.path
            or self.tolerance
            or self.extend
            or self.reuse
            or self.columns
            or (self.asked and not rows)
        ):
            raise click.UsageError(
                "a rules file takes the place of EXAMPLES and their options: edit it, or give "
                "--exclude for more that are taken"
            )

    def study_values(
        self, examples: FileExamples, options: ClassOptions, ledger: Ledger | None = None
    ) -> Study[str]:
        with progress("Reading the catalogue"):
            formats = options.load() if options.names_a_class else None
        with progress("Matching the examples"):
            rules = Rules(alphabet=options.alphabet, budget=options.budget)
            return study(
                examples, formats, self.tolerance, ledger, options.wording, self.extend, rules
            )

    def study_rows(
        self,
        table: TableFile,
        options: ClassOptions,
        ledger: Ledger | None = None,
        pinned: "LearntRules | None" = None,
    ) -> "TableStudy":
        from unseen.api.rows import study_table  # NumPy takes a while to load

        if pinned:
            return pinned.study(ledger, self.asked, options.wording)
        with progress("Learning the rules"):
            return study_table(
                table.text,
                self.tolerance,
                ledger,
                self.extend,
                self.asked,
                names_in(self.reuse),
                options.wording,
            )


@dataclass(frozen=True)
class TakenOptions:
    excluded_paths: tuple[str, ...]
    ledger_path: str | None

    def values(self, reading: ExampleOptions) -> set[str]:
        return set().union(*(read_taken(*_contents(path), reading) for path in self.excluded_paths))

    def rows(self, reading: ExampleOptions, like: TableFile) -> list[Row]:
        files = (read_table(*_contents(path), reading, None) for path in self.excluded_paths)
        return [row for file in files for row in file.rows_like(like)]

    def ledger(self) -> AbstractContextManager[Ledger | None]:
        refuse_url(self.ledger_path)
        return nullcontext() if self.ledger_path is None else Ledger(self.ledger_path)


def say_assumptions(found: "Study[str] | TableStudy", options: ClassOptions) -> None:
    for note in found.notes:
        say(note)
    if options.built_ins:
        say(found.explanation.assumption)


def _contents(path: str) -> tuple[bytes, str]:
    if path == "-":
        return unpacked(sys.stdin.buffer.read(), STANDARD_INPUT), STANDARD_INPUT
    refuse_url(path)
    return unpacked(read_bytes(Path(path)), visible(path)), visible(path)


def names_in(lists: Sequence[str]) -> list[str]:
    """Split at commas, as a row of CSV is, so that a name with one can be quoted."""
    return [name for names in csv.reader(lists, skipinitialspace=True) for name in names]


example_options = bundle(
    ExampleOptions,
    click.argument("path", metavar="[EXAMPLES]", required=False),
    click.option("--column", metavar="NAME", help="Single values, from this column or key."),
    click.option("--columns", metavar="A,B", help="Rows of just these columns."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option(
        "--no-header", is_flag=True, help="The table's first row is data, and --column a number."
    ),
    click.option(
        "--encoding", metavar="E", help="If not UTF-8, UTF-16 with its mark, or Windows-1252."
    ),
    click.option(
        "--raw", is_flag=True, help="Keep outer spaces, tabs and empty lines as part of the values."
    ),
    click.option(
        "--tolerate",
        "tolerance",
        metavar="K",
        type=click.IntRange(min=0),
        default=0,
        help="Stay valid even if up to K examples are wrong.",
    ),
    click.option("--extend", is_flag=True, help="Let a counter go on past the largest example."),
    click.option(
        "--rule",
        "rules",
        metavar="EXPR",
        multiple=True,
        help="A further rule for rows, in SQL. An equality computes its column. Repeatable.",
    ),
    click.option(
        "--reuse",
        metavar="A,B",
        multiple=True,
        help="Let these columns repeat, though their examples do not.",
    ),
    click.option("--group", metavar="A", help="Rows that share this column belong together."),
    click.option("--no-group", is_flag=True, help="Every row stands alone."),
)
where_option = click.option(
    "--where",
    metavar="EXPR",
    multiple=True,
    help="An SQL condition that every new row meets, though the examples need not. Repeatable.",
)
together_option = click.option(
    "--together",
    metavar="A,B",
    multiple=True,
    help="Take these cells from one real row. Repeatable.",
)
free_option = click.option(
    "--free",
    metavar="A",
    multiple=True,
    help="Keep this column out of any tie with others. Repeatable.",
)


def privacy_options(command: Command) -> Command:
    options = (
        click.option(
            "--private", is_flag=True, help="Replace personal and secret values by invented ones."
        ),
        click.option(
            "--mask",
            metavar="A[=KIND]",
            multiple=True,
            help="Replace this column too. A kind is a method of Faker, or blank. Repeatable.",
        ),
        click.option(
            "--keep", metavar="A", multiple=True, help="Do not replace this column. Repeatable."
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


taken_options = bundle(
    TakenOptions,
    click.option(
        "--exclude",
        "excluded_paths",
        metavar="FILE",
        multiple=True,
        help="Values or rows that are taken: never printed, and no evidence. Repeatable.",
    ),
    click.option(
        "--ledger",
        "ledger_path",
        metavar="FILE",
        help="Record what is printed in this SQLite file, and never print it again.",
    ),
)
