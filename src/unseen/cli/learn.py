"""`unseen learn`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from unseen.api.study import study
from unseen.cli.databases import DatabaseOptions, database_options
from unseen.cli.inputs import (
    ExampleOptions,
    example_options,
    free_option,
    privacy_options,
    together_option,
    where_option,
)
from unseen.cli.options import RULES_CLASS, examples
from unseen.cli.paths import OutputFile, protect
from unseen.cli.terminal import progress, say, write_text
from unseen.io.databases.addresses import is_database
from unseen.io.row_files import TableFile

if TYPE_CHECKING:
    from unseen.api.database_rules import LearntDatabase
    from unseen.api.pinned import LearntRules


@click.command(
    epilog=examples(
        "unseen learn orders.csv -o orders.toml",
        "unseen generate -f orders.toml -n 1000",
        "unseen guard -f orders.toml --strict < today.csv",
    )
)
@click.option(
    "-o",
    "--output",
    metavar="RULES.toml",
    type=OutputFile(),
    help="Write it there.  [default: standard output]",
)
@click.option(
    "--seed", metavar="S", type=int, default=0, show_default=True, help="For its seed rows."
)
@click.option(
    "--force",
    is_flag=True,
    help="Replace that file even if it has been edited, or is no rules file.",
)
@where_option
@together_option
@free_option
@privacy_options
@example_options
@database_options
def learn(
    reading: ExampleOptions, database: DatabaseOptions, output: Path | None, seed: int, force: bool
) -> None:
    """Save the rules of the examples in a file that can be read, edited and committed.

    With -f, it then serves generate, guard and explain in place of the examples. It holds no real
    row, but it does show their words and extremes. That of a database is a source for fill.
    """
    from unseen.api.pinned import pinned_rows, pinned_values  # NumPy takes a while to load

    if reading.path is None:
        raise click.UsageError("give a file of examples, or - for a pipe")
    if output and output.suffix.lower() != ".toml":
        raise click.UsageError("the name of a rules file ends in .toml")
    if is_database(reading.path):
        from unseen.api.database_rules import learnt_database

        reading.check_for_database()
        with progress("Reading the database") as status:
            learnt = learnt_database(reading.path, seed, database.request(reading.asked), status)
        _write(learnt, output, force)
        return
    database.refuse()
    protect([reading.path], {"-o": output})
    given = reading.read(RULES_CLASS)
    if isinstance(given, TableFile):
        table = reading.study_rows(given, RULES_CLASS)
        with progress("Generating the seed rows"):
            rules = pinned_rows(table, given, seed)
            notes = [*table.notes, *table.explanation.caveats]
    else:
        found = study(given, None, reading.tolerance, None, RULES_CLASS.wording, reading.extend)
        with progress("Generating the seed rows"):
            rules = pinned_values(found, seed, given.name, given.typed)
        notes = [*found.notes, *found.explanation.findings.caveats]
    for note in notes:
        say(note)
    _write(rules, output, force)


def _write(rules: "LearntRules | LearntDatabase", output: Path | None, force: bool) -> None:
    if output:
        rules.save(output, force=force)
        say(f"wrote {output}")
    else:
        write_text([rules.text])
