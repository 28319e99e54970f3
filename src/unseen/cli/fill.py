"""`unseen fill`."""

import click
from click.core import ParameterSource

from unseen.cli.flags import audit_option, database_options, fill_options, privacy_options
from unseen.cli.options import RULES_CLASS, examples
from unseen.cli.terminal import progress, say
from unseen.options import Options


@click.command(
    epilog=examples(
        "unseen fill sample.db staging.db --scale 10",
        "unseen fill shop.toml mysql://ci@localhost/staging --rows users=500 --replace",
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
    help="About so many new rows for each row of the source.  [default: 1, or as in --rows]",
)
@click.option("--seed", metavar="S", type=int, help="Repeat a run.  [default: a new seed each run]")
@audit_option
@fill_options
@privacy_options
@database_options
def fill(options: Options, source: str, target: str, scale: float, seed: int | None) -> None:
    """Add new rows to related tables, keeping the keys, checks and rules of the source.

    Each side is an SQLite or DuckDB file, a PostgreSQL or MySQL URL, or a folder of table files.
    The source is only read, and may also be a rules file from learn. The target gets all the rows
    or none, and its missing tables are made.
    """
    from unseen.api.learnt_rules import filled_from  # NumPy takes a while to load

    origin = click.get_current_context().get_parameter_source("scale")
    stated = None if origin is ParameterSource.DEFAULT else scale
    with progress("Opening the databases") as status:
        summary = filled_from(source, target, stated, seed, options, RULES_CLASS.wording, status)
    say(str(summary))
