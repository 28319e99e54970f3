"""`unseen learn`."""

from pathlib import Path

import click

from unseen.api.study import study
from unseen.cli.flags import (
    audit_option,
    database_options,
    example_options,
    free_option,
    privacy_options,
    together_option,
    where_option,
)
from unseen.cli.inputs import read, study_rows
from unseen.cli.options import RULES_CLASS, examples
from unseen.cli.paths import OutputFile, protect
from unseen.cli.terminal import progress, say, write_text
from unseen.connectors.databases.addresses import is_database
from unseen.connectors.files.row_files import TableFile
from unseen.options import Options
from unseen.tables.dataset import Dataset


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
@audit_option
@privacy_options
@example_options
@database_options
def learn(options: Options, path: str | None, output: Path | None, seed: int, force: bool) -> None:
    """Save the rules of the examples in a file that can be read, edited and committed.

    With -f, it then serves generate, guard and explain in place of the examples. It holds no real
    row and no personal value, but it shows common words. That of a database is a source for fill.
    """
    from unseen.api.files import disk, saving, saving_databases  # NumPy takes a while to load

    if path is None:
        raise click.UsageError("give a file of examples, or - for a pipe")
    if output and output.suffix.lower() != ".toml":
        raise click.UsageError("the name of a rules file ends in .toml")
    protect([path], {"-o": output})
    notes: list[str] = []
    if is_database(path):
        with progress("Reading the database") as status:
            text, notes = saving_databases.text_for_database(
                path, seed, options, RULES_CLASS.wording, status
            )
    elif isinstance(given := read(path, options, RULES_CLASS), TableFile):
        table = study_rows(Dataset.of(given.text), options, RULES_CLASS)
        with progress("Generating the seed rows"):
            text = saving.text_for_rows(table, given, seed)
            notes = [*table.notes, *table.explanation.caveats, *table.explanation.privacy_notes]
    else:
        found = study(given, None, options, None, RULES_CLASS.wording)
        with progress("Generating the seed rows"):
            text = saving.text_for_values(found, seed, given.name, given.typed)
        notes = [
            *found.notes,
            *found.explanation.findings.caveats,
            *found.explanation.privacy_notes,
        ]
    for note in notes:
        say(note)
    if output:
        disk.save(text, output, force)
        say(f"wrote {output}")
    else:
        write_text([text])
