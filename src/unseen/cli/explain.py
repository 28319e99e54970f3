"""`unseen explain`."""

import json
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import click

from unseen.api.options import check_as_it_is
from unseen.cli.flags import database_options, example_options, privacy_options
from unseen.cli.inputs import (
    read,
    rules_file,
    say_assumptions,
    study_rows,
    study_values,
    with_toml_as_class,
)
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.terminal import progress, say, write
from unseen.connectors.databases.addresses import is_database
from unseen.connectors.files.row_files import TableFile
from unseen.options import Options
from unseen.tables.dataset import Dataset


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
def explain(formats: ClassOptions, options: Options, path: str | None, as_json: bool) -> None:
    """Say what the examples establish.

    That is their rules, and those that nearly hold. With a catalogue it is the formats that fit
    every example, and the values that fit all of those. EXAMPLES is as for generate, or
    a database as for fill, whose foreign keys and rules across tables are shown.
    """
    formats, path = with_toml_as_class(formats, path)
    rules, wording = rules_file(path, formats), formats.wording
    if (
        source := rules.file
        if rules and rules.file.is_database
        else path and is_database(path) and path
    ):
        from unseen.api.databases import explained_database  # NumPy takes a while to load

        replace(formats, sources=() if rules else formats.sources).check_for_rows()
        with (
            progress("Reading the database") as status,
            rules.locating() if rules else nullcontext(),
        ):
            text = _text(explained_database(source, options, wording, status), as_json)
    elif rules:
        check_as_it_is(options, "explain", wording)
        text = _text(rules.explanation, as_json)
    else:
        text = _of_examples(path, options, formats, as_json)
    write(text)


def _of_examples(path: str | None, options: Options, formats: ClassOptions, as_json: bool) -> str:
    given = read(path, options, formats)
    found = (
        study_rows(Dataset.of(given.text), options, formats)
        if isinstance(given, TableFile)
        else study_values(given, options, formats)
    )
    with progress("Working out the closure"):
        text = _text(found.explanation, as_json)
    if found.explanation.candidates == ["rules"]:  # the text says all that is assumed
        for note in found.notes:
            say(note)
    else:
        say_assumptions(found, formats)
    return text


def _text(explanation: Any, as_json: bool) -> str:
    return json.dumps(explanation.to_dict()) if as_json else str(explanation)
