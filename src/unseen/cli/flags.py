"""The flags of the jobs on examples. They reach a command as one `Options`."""

import csv
from collections.abc import Sequence

import click

from unseen.cli.inputs import Exclusions
from unseen.cli.options import bundle, stacked
from unseen.options import Options


def _names(context: object, option: object, given: str | Sequence[str] | None) -> list[str] | None:
    """Split at commas, as a row of CSV is, so that a name with one can be quoted."""
    if given is None:
        return None
    lists = [given] if isinstance(given, str) else given
    return [name for names in csv.reader(lists, skipinitialspace=True) for name in names]


def _ties(context: object, option: object, given: Sequence[str]) -> list[list[str] | None]:
    return [_names(context, option, names) for names in given]


_table_options = stacked(
    click.option("--columns", metavar="A,B", callback=_names, help="Rows of just these columns."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option(
        "--no-header", is_flag=True, help="The table's first row is data, and --column a number."
    ),
    click.option(
        "--encoding", metavar="E", help="If not UTF-8, UTF-16 with its mark, or Windows-1252."
    ),
)
_group_options = stacked(
    click.option("--group", metavar="A", help="Rows that share this column belong together."),
    click.option("--no-group", is_flag=True, help="Every row stands alone."),
)
example_options = bundle(
    Options,
    click.argument("path", metavar="[EXAMPLES]", required=False),
    click.option("--column", metavar="NAME", help="Single values, from this column or key."),
    _table_options,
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
    click.option("--extend", is_flag=True, help="Let a counter go on past the largest example."),
    click.option(
        "--rule",
        "rules",
        metavar="EXPR",
        multiple=True,
        help="A further rule for rows, in SQL. An equality computes its column. Repeatable.",
    ),
    click.option(
        "--reuse",
        metavar="A,B",
        multiple=True,
        callback=_names,
        help="Let these columns repeat, though their examples do not.",
    ),
    _group_options,
)
where_option = click.option(
    "--where",
    metavar="EXPR",
    multiple=True,
    help="An SQL condition that every new row meets, though the examples need not. Repeatable.",
)
together_option = click.option(
    "--together",
    metavar="A,B",
    multiple=True,
    callback=_ties,
    help="Take these cells from one real row. Repeatable.",
)
free_option = click.option(
    "--free",
    metavar="A",
    multiple=True,
    callback=_names,
    help="Keep this column out of any tie with others. Repeatable.",
)

part_option = click.option(
    "--part", metavar="I/N", help="One of N shares, from 1, which have no key in common."
)
audit_option = click.option(
    "--audit/--no-audit",
    default=True,
    help="Compare new rows with the real ones, and mend or stop.  [default: audit]",
)


privacy_options = stacked(
    click.option(
        "--private/--no-private",
        default=True,
        help="Replace personal, secret and rare values by invented ones.  [default: private]",
    ),
    click.option(
        "--mask",
        metavar="A[=KIND]",
        multiple=True,
        help="Replace this column too. A kind is a method of Faker, or blank. Repeatable.",
    ),
    click.option(
        "--keep", metavar="A", multiple=True, help="Do not replace this column. Repeatable."
    ),
)


exclusion_options = bundle(
    Exclusions,
    click.option(
        "--exclude",
        "excluded_paths",
        metavar="FILE",
        multiple=True,
        help="Values or rows that are in use: never printed, and no evidence. Repeatable.",
    ),
    click.option(
        "--ledger",
        "ledger_path",
        metavar="FILE",
        help="Record what is printed in this SQLite file, and never print it again.",
    ),
)


_link_options = stacked(
    click.option(
        "--link",
        metavar="A.X=B.Y",
        multiple=True,
        help="A foreign key that no schema declares. Repeatable.",
    ),
    click.option(
        "--no-link",
        metavar="A.X",
        multiple=True,
        help="This column is no foreign key. Repeatable.",
    ),
    click.option("--skip", metavar="TABLE", multiple=True, help="Leave it out. Repeatable."),
)
database_options = stacked(
    _link_options,
    click.option("--copy", metavar="TABLE", multiple=True, help="Copy its real rows. Repeatable."),
    click.option(
        "--keep-rows",
        metavar="'TABLE: EXPR'",
        multiple=True,
        help="Write these real rows once, unchanged, with those that they refer to. Repeatable.",
    ),
    click.option(
        "--sample",
        metavar="N",
        type=click.IntRange(min=0),
        help="Learn from about N rows of the largest table, in whole families; 0 for all.  "
        "[default: 20,000 of more than 80,000]",
    ),
)
audit_options = bundle(Options, _table_options, _group_options, _link_options)


fill_options = bundle(
    Options,
    click.option(
        "--rows",
        metavar="TABLE=N",
        multiple=True,
        help="Exactly so many. Other tables follow. Repeatable.",
    ),
    click.option(
        "--replace", is_flag=True, help="First empty the tables that it fills, all or nothing."
    ),
    click.option(
        "--rule",
        "rules",
        metavar="'TABLE: EXPR'",
        multiple=True,
        help="A further rule, in SQL. An equality computes its column. Repeatable.",
    ),
    click.option(
        "--where",
        metavar="'TABLE: EXPR'",
        multiple=True,
        help="A condition that every new row meets, though the source need not. Repeatable.",
    ),
    click.option(
        "--together",
        metavar="TABLE.A,TABLE.B",
        multiple=True,
        callback=_ties,
        help="Take these cells from one real row. Repeatable.",
    ),
    click.option(
        "--free",
        metavar="TABLE.A",
        multiple=True,
        callback=_names,
        help="Keep this column out of any tie, and from repeating a parent's. Repeatable.",
    ),
    click.option(
        "--check",
        metavar="FILE.sql",
        multiple=True,
        help="Queries for offending rows. If they find more after the fill, nothing is written.",
    ),
)
