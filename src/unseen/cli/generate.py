"""`unseen generate`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from unseen.api.values import new_values
from unseen.cli.flags import (
    audit_option,
    example_options,
    exclusion_options,
    free_option,
    part_option,
    privacy_options,
    together_option,
    where_option,
)
from unseen.cli.inputs import (
    Exclusions,
    read,
    rules_file,
    say_assumptions,
    study_rows,
    study_values,
    with_toml_as_class,
)
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.paths import OutputFile, protect
from unseen.cli.terminal import batches, progress, say, write_text
from unseen.connectors.files.examples import FileExamples
from unseen.connectors.files.output import FileConnector, kind_of, write_values
from unseen.connectors.files.row_files import TableFile
from unseen.connectors.files.staging import replacing
from unseen.options import Options
from unseen.tables.dataset import Dataset
from unseen.tables.table import Row

if TYPE_CHECKING:
    from unseen.api.learnt_rules import LearntRules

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
@part_option
@where_option
@together_option
@free_option
@audit_option
@privacy_options
@class_options
@example_options
@exclusion_options
def generate(
    formats: ClassOptions,
    options: Options,
    exclusions: Exclusions,
    path: str | None,
    count: int | None,
    everything: bool,
    seed: int | None,
    output: Path | None,
    report: Path | None,
) -> None:
    """Print new values or rows that keep the rules of the examples.

    They are distinct, and none is an example. EXAMPLES is plain lines, CSV, TSV, JSON, Parquet or
    a workbook, or - for standard input. A table of several columns gives whole rows. If too few
    exist, none is printed and the status is 1.
    """
    formats, path = with_toml_as_class(formats, path)
    if everything and count is not None:
        raise click.UsageError("give -n or --all, not both")
    if [path, *exclusions.excluded_paths].count("-") > 1:
        raise click.UsageError("only one of the files can be standard input")
    if not everything and count is None:
        count = DEFAULT_COUNT
    inputs = path, *exclusions.excluded_paths, exclusions.ledger_path, *formats.files
    protect(inputs, {"-o": output, "--report": report})
    if output:
        kind_of(output, None, count)
    if rules := rules_file(path, formats):
        rules.check_counters()
    given = (rules.table or rules) if rules else read(path, options, formats)
    if isinstance(given, TableFile):
        if count is None:
            raise click.UsageError("--all is for single values: choose a --column")
        _rows(given, rules, formats, options, exclusions, count, seed, output, report)
        return
    if report:
        raise click.UsageError("--report is for rows, of a table with several columns")
    excluded = exclusions.values(options)
    with ExitStack() as stack:
        scratch = output and stack.enter_context(replacing(output))
        with exclusions.ledger() as ledger:
            if isinstance(given, FileExamples):
                found = study_values(given, options, formats, ledger)
                with progress("Looking for values"):
                    values = new_values(found, count, seed, options, excluded)
                say_assumptions(found, formats)
            else:
                with progress("Looking for values"):
                    values = given.new_values(
                        count, seed, excluded, ledger, options, formats.wording, as_lines=True
                    )
        made = _counted(batches(values), len, count, output)
        if scratch:
            write_values(scratch, made, given.name, given.typed)
        else:
            write_text("\n".join(lines) + "\n" for lines in made)


def _rows(
    table: TableFile,
    rules: "LearntRules | None",
    formats: ClassOptions,
    options: Options,
    exclusions: Exclusions,
    count: int,
    seed: int | None,
    output: Path | None,
    report: Path | None,
) -> None:
    from unseen.api.reports.table_report import MAX_CHARTED, table_report
    from unseen.api.rows import new_rows  # NumPy takes a while to load

    kind = (output and kind_of(output, table.kind, count)) or table.kind
    excluded = exclusions.rows(options, table)
    charted: list[Row] = []

    def noted(batch: Dataset) -> Dataset:
        charted.extend(batch.table.rows[: MAX_CHARTED - len(charted)] if report else ())
        return batch

    with ExitStack() as stack:
        scratch, page = (path and stack.enter_context(replacing(path)) for path in (output, report))
        connector = FileConnector(table, kind, scratch or write_text)
        with exclusions.ledger() as ledger:
            found = study_rows(connector.read(), options, formats, ledger, rules)
            with progress("Generating") as status:
                made = new_rows(found, count, seed, excluded, options, progress=status)
        say_assumptions(found, formats)
        made = _counted(map(noted, made), lambda batch: len(batch.table.rows), count, output)
        replace(connector, typing=found.flat.typed).write(made)
        if page:
            text = table_report(found.explanation, found.flat, charted, count)
            page.write_bytes(text.encode(errors="replace"))
    if report:
        say(f"wrote {report}")


def _counted(
    made: Iterable[Made], size: Callable[[Made], int], total: int | None, output: Path | None
) -> Iterator[Made]:
    with progress("Generating", wanted=bool(output) or not sys.stdout.isatty()) as status:
        done = 0
        for batch in made:
            yield batch
            status("Generating", done := done + size(batch), total)
