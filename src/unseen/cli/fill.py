"""`unseen fill`."""

import click

from unseen.cli.databases import DatabaseOptions, check_option, database_options
from unseen.cli.inputs import names_in, privacy_options
from unseen.cli.options import examples
from unseen.cli.terminal import progress, say
from unseen.text_table import Asked, Privacy


@click.command(
    epilog=examples(
        "unseen fill sample.db staging.db --scale 10",
        "unseen fill exports/ postgresql:///staging --scale 100 --copy countries",
    )
)
@click.argument("source")
@click.argument("target")
@click.option(
    "--scale",
    metavar="K",
    type=float,
    default=1,
    show_default=True,
    help="About so many new rows for each row of the source.",
)
@click.option("--seed", metavar="S", type=int, help="Repeat a run.  [default: a new seed each run]")
@click.option(
    "--rule",
    "rules",
    metavar="'TABLE: EXPR'",
    multiple=True,
    help="A further rule, in SQL. An equality computes its column. Repeatable.",
)
@click.option(
    "--where",
    metavar="'TABLE: EXPR'",
    multiple=True,
    help="A condition that every new row meets, though the source need not. Repeatable.",
)
@click.option(
    "--together",
    metavar="TABLE.A,TABLE.B",
    multiple=True,
    help="Take these cells from one real row. Repeatable.",
)
@click.option(
    "--free",
    metavar="TABLE.A",
    multiple=True,
    help="Keep this column out of any tie with others. Repeatable.",
)
@privacy_options
@check_option
@database_options
def fill(
    database: DatabaseOptions,
    source: str,
    target: str,
    scale: float,
    seed: int | None,
    rules: tuple[str, ...],
    where: tuple[str, ...],
    together: tuple[str, ...],
    free: tuple[str, ...],
    private: bool,
    mask: tuple[str, ...],
    keep: tuple[str, ...],
) -> None:
    """Add new rows to related tables, keeping the keys, checks and rules of the source.

    Each side is an SQLite file, a PostgreSQL URL or a folder of table files. The source is only
    read, and may also be a rules file from learn. The target gets all the rows or none, and its
    missing tables are made.
    """
    from unseen.api.database_rules import rules_in  # NumPy takes a while to load
    from unseen.api.databases import filled

    ties = [names_in([group]) for group in together]
    request = database.request(
        Asked(rules, where, ties, names_in(free), privacy=Privacy(private, mask, keep))
    )
    with progress("Opening the databases") as status:
        if learnt := rules_in(source):
            summary = learnt.filled(target, scale, seed, request, status)
        else:
            summary = filled(source, target, scale, seed, request, status)
    say(str(summary))
