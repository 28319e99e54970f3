"""`unseen generate`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from unseen.api.values import new_values
from unseen.cli.inputs import (
    ExampleOptions,
    TakenOptions,
    example_options,
    free_option,
    privacy_options,
    say_assumptions,
    taken_options,
    together_option,
    where_option,
)
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.paths import OutputFile, protect
from unseen.cli.terminal import batches, progress, say, write_text
from unseen.io.examples import FileExamples
from unseen.io.output import kind_of, text_of, write_rows, write_values
from unseen.io.row_files import TableFile
from unseen.io.staging import replacing
from unseen.issuing.batch import Order
from unseen.issuing.wanted import Wanted
from unseen.text_table import Row

if TYPE_CHECKING:
    from unseen.api.pinned import LearntRules

Made = TypeVar("Made")

DEFAULT_COUNT = 10
_FILE = OutputFile()


@click.command(
    epilog=examples(
        "unseen generate ids.txt",
        "unseen generate orders.csv -n 1000 -o more.csv --report more.html",
        "unseen generate orders.csv --column id -n 10000 --ledger issued.db",
        """unseen generate claims.csv --where "status = 'fraud'" --together city,zip""",
        "unseen generate ids.txt -f formats.csv -n 1000 --seed 7",
        r"echo ORD-004217 | unseen generate - -e 'ORD-\d{6}' -e '[A-Z]+-\d+'",
        r"unseen generate -e '[A-C]\d' --all --order shortlex",
    )
)
@click.option(
    "-n",
    "count",
    metavar="N",
    type=click.IntRange(min=0),
    help=f"How many values or rows.  [default: {DEFAULT_COUNT}]",
)
@click.option(
    "--all", "everything", is_flag=True, help="Print all that are left, if finitely many."
)
@click.option("--seed", metavar="S", type=int, help="Repeat a run.  [default: a new seed each run]")
@click.option(
    "--order",
    type=click.Choice(["like", "shortlex"]),
    default="like",
    show_default=True,
    help="Random and like the examples, or by length and then code point.",
)
@click.option("--min-length", metavar="A", type=int, default=0, help="Print no shorter value.")
@click.option("--max-length", metavar="B", type=int, help="Print no longer value.")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=_FILE,
    help="Write all or nothing there, in the format of its extension.",
)
@click.option(
    "--report",
    metavar="FILE.html",
    type=_FILE,
    help="For rows, also write a page with the rules and distributions.",
)
@where_option
@together_option
@free_option
@privacy_options
@class_options
@example_options
@taken_options
def generate(
    options: ClassOptions,
    reading: ExampleOptions,
    taking: TakenOptions,
    count: int | None,
    everything: bool,
    seed: int | None,
    order: Order,
    min_length: int,
    max_length: int | None,
    output: Path | None,
    report: Path | None,
) -> None:
    """Print new values or rows that keep the rules of the examples.

    They are distinct, and none is an example. EXAMPLES is plain lines, CSV, TSV, JSON, Parquet or
    a workbook, or - for standard input. A table of several columns gives whole rows. If too few
    exist, none is printed and the status is 1.
    """
    if everything and count is not None:
        raise click.UsageError("give -n or --all, not both")
    if [reading.path, *taking.excluded_paths].count("-") > 1:
        raise click.UsageError("only one of the files can be standard input")
    if not everything and count is None:
        count = DEFAULT_COUNT
    inputs = reading.path, *taking.excluded_paths, taking.ledger_path, *options.files
    protect(inputs, {"-o": output, "--report": report})
    if output:
        kind_of(output, None, count)
    if pinned := options.pinned():
        reading.check_for_pinned(rows=bool(pinned.file))
        pinned.check_counters()
    given = (pinned.file or pinned) if pinned else reading.read(options)
    if isinstance(given, TableFile):
        if count is None or (order, min_length, max_length) != ("like", 0, None):
            raise click.UsageError("--all, --order and lengths are for values: choose a --column")
        _rows(given, pinned, options, reading, taking, count, seed, output, report)
        return
    if report:
        raise click.UsageError("--report is for rows, of a table with several columns")
    excluded = taking.values(reading)
    with ExitStack() as stack:
        scratch = output and stack.enter_context(replacing(output))
        with taking.ledger() as ledger:
            if isinstance(given, FileExamples):
                found = reading.study_values(given, options, ledger)
                with progress("Looking for values"):
                    values = new_values(found, count, seed, order, min_length, max_length, excluded)
                say_assumptions(found, options)
            else:
                wanted = Wanted(min_length, max_length, as_lines=True, raw=reading.raw)
                with progress("Looking for values"):
                    values = given.new_values(count, seed, excluded, ledger, order, wanted)
        made = _counted(batches(values), count, output)
        if scratch:
            write_values(scratch, made, given.name, given.typed)
        else:
            write_text("\n".join(lines) + "\n" for lines in made)


def _rows(
    table: TableFile,
    pinned: "LearntRules | None",
    options: ClassOptions,
    reading: ExampleOptions,
    taking: TakenOptions,
    count: int,
    seed: int | None,
    output: Path | None,
    report: Path | None,
) -> None:
    from unseen.api.rows import new_rows  # NumPy takes a while to load
    from unseen.io.table_report import MAX_CHARTED, table_report

    kind = (output and kind_of(output, table.kind, count)) or table.kind
    excluded = taking.rows(reading, table)
    charted: list[Row] = []

    def noted(rows: Sequence[Row]) -> Sequence[Row]:
        charted.extend(rows[: MAX_CHARTED - len(charted)] if report else ())
        return rows

    with ExitStack() as stack:
        scratch, page = (path and stack.enter_context(replacing(path)) for path in (output, report))
        with taking.ledger() as ledger:
            found = reading.study_rows(table, options, ledger, pinned)
            with progress("Generating") as status:
                rows = new_rows(found, count, seed, excluded, progress=status)
        say_assumptions(found, options)
        made, typing = _counted(map(noted, rows), count, output), found.explanation.learnt.typed
        if scratch:
            write_rows(scratch, made, table, kind, typing)
        else:
            write_text(text_of(made, table, kind, typing))
        if page:
            page.write_bytes(
                table_report(found.explanation, charted, count).encode(errors="replace")
            )
    if report:
        say(f"wrote {report}")


def _counted(
    made: Iterable[Sequence[Made]], total: int | None, output: Path | None
) -> Iterator[Sequence[Made]]:
    with progress("Generating", wanted=bool(output) or not sys.stdout.isatty()) as status:
        done = 0
        for batch in made:
            yield batch
            status("Generating", done := done + len(batch), total)
