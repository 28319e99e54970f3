"""`unseen explain`."""

import json

import click

from unseen.cli.databases import DatabaseOptions, database_options
from unseen.cli.inputs import ExampleOptions, example_options, privacy_options, say_assumptions
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.terminal import progress, say, write
from unseen.io.databases.addresses import is_database
from unseen.io.row_files import TableFile


@click.command(
    epilog=examples(
        "unseen explain ids.txt",
        "echo ORD-004217 | unseen explain - -f formats.csv --json",
    )
)
@privacy_options
@class_options
@example_options
@database_options
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object, with exact sizes.")
def explain(
    options: ClassOptions, reading: ExampleOptions, database: DatabaseOptions, as_json: bool
) -> None:
    """Say what the examples establish.

    That is their rules, and those that nearly hold. With a catalogue it is the formats that fit
    every example, and the values that fit all of those. EXAMPLES is as for generate, or
    a database as for fill, whose links and rules across tables are shown.
    """
    if reading.path and (is_database(reading.path) or reading.path.lower().endswith(".toml")):
        from unseen.api.database_rules import rules_in  # NumPy takes a while to load
        from unseen.api.databases import explained_database

        reading.check_for_database()
        if not options.holds_rows:
            raise click.UsageError("a database takes no class of formats")
        request = database.request(reading.asked)
        with progress("Reading the database") as status:
            learnt = rules_in(reading.path)
            tables = (
                learnt.explained(request, status)
                if learnt
                else explained_database(reading.path, request, status)
            )
            text = json.dumps(tables.to_dict()) if as_json else str(tables)
        write(text)
        return
    database.refuse()
    if pinned := options.pinned():
        reading.check_for_pinned(rows=False)
        write(json.dumps(pinned.explanation.to_dict()) if as_json else str(pinned))
        return
    given = reading.read(options)
    rows = isinstance(given, TableFile)
    found = (reading.study_rows if rows else reading.study_values)(given, options)  # type: ignore[arg-type]
    with progress("Working out the closure"):
        text = json.dumps(found.explanation.to_dict()) if as_json else str(found.explanation)
    if found.explanation.candidates == ["rules"]:  # the text says all that is assumed
        for note in found.notes:
            say(note)
    else:
        say_assumptions(found, options)
    write(text)
