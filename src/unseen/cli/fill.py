"""`unseen fill`."""

import click

from unseen.cli.options import examples
from unseen.cli.terminal import progress, say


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
@click.option("--copy", metavar="TABLE", multiple=True, help="Copy its real rows. Repeatable.")
@click.option("--seed", metavar="S", type=int, help="Repeat a run.  [default: a new seed each run]")
def fill(source: str, target: str, scale: float, copy: tuple[str, ...], seed: int | None) -> None:
    """Add new rows to related tables, keeping the keys, checks and rules of the source.

    Each side is an SQLite file, a PostgreSQL URL or a folder of table files. The source is only
    read. The target gets all the rows or none, and its missing tables are made.
    """
    from unseen.api.databases import filled  # NumPy takes a while to load

    with progress("Opening the databases") as status:
        summary = filled(source, target, scale, seed, copy, status)
    say(str(summary))
