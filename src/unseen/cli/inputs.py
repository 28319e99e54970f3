"""The options that name a command's examples and the values that are taken."""

import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import click

from unseen.api.study import Study, study
from unseen.cli.options import ClassOptions, bundle
from unseen.cli.terminal import progress, say
from unseen.io.columns import Column
from unseen.io.examples import Dialect, FileExamples, read_examples, read_taken
from unseen.io.ledger import Ledger
from unseen.io.pipes import STANDARD_INPUT
from unseen.io.text import read_bytes
from unseen.messages import visible


@dataclass(frozen=True)
class ExampleOptions(Dialect):
    path: str | None = None
    tolerance: int = 0

    def read(self) -> FileExamples:
        if self.path is None:
            return FileExamples("", Column(), self.raw)
        return read_examples(*_contents(self.path), self)


@dataclass(frozen=True)
class TakenOptions:
    excluded_paths: tuple[str, ...]
    ledger_path: str | None

    def excluded(self, examples: ExampleOptions) -> set[str]:
        if [examples.path, *self.excluded_paths].count("-") > 1:
            raise click.UsageError("only one of the files can be standard input")
        files = (read_taken(*_contents(path), examples) for path in self.excluded_paths)
        return set().union(*files)

    def ledger(self) -> AbstractContextManager[Ledger | None]:
        return nullcontext() if self.ledger_path is None else Ledger(self.ledger_path)


def studied(
    options: ClassOptions, reading: ExampleOptions, ledger: Ledger | None = None
) -> Study[str]:
    with progress("Reading the catalogue"):
        formats = options.load()
    with progress("Reading the examples", wanted=reading.path != "-"):
        examples = reading.read()
    with progress("Matching the examples"):
        return study(examples, formats, reading.tolerance, ledger, options.wording)


def say_assumptions(found: Study[str], options: ClassOptions) -> None:
    for note in found.notes:
        say(note)
    if options.built_ins:
        say(found.explanation.assumption)


def _contents(path: str) -> tuple[bytes, str]:
    if path == "-":
        return sys.stdin.buffer.read(), STANDARD_INPUT
    return read_bytes(Path(path)), visible(path)


example_options = bundle(
    ExampleOptions,
    click.argument("path", metavar="[EXAMPLES]", required=False),
    click.option("--column", metavar="NAME", help="Read this column of CSV, TSV or JSON."),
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
)
taken_options = bundle(
    TakenOptions,
    click.option(
        "--exclude",
        "excluded_paths",
        metavar="FILE",
        multiple=True,
        help="Values that are taken: never printed, and no evidence. Repeatable.",
    ),
    click.option(
        "--ledger",
        "ledger_path",
        metavar="FILE",
        help="Record what is printed in this SQLite file, and never print it again.",
    ),
)
