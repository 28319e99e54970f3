"""The options that say more of a database."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from unseen.cli.options import RULES_CLASS, bundle
from unseen.text_table import Asked

if TYPE_CHECKING:
    from unseen.api.databases import Request


@dataclass(frozen=True)
class DatabaseOptions:
    link: tuple[str, ...] = ()
    no_link: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    copy: tuple[str, ...] = ()
    check: tuple[str, ...] = ()

    def request(self, asked: Asked) -> "Request":
        from unseen.api.databases import Request  # NumPy takes a while to load
        from unseen.related.finding import Hints

        hints = Hints(self.link, self.no_link, self.skip)
        return Request(asked, hints, self.copy, self.check, RULES_CLASS.wording)

    def refuse(self) -> None:
        if self != DatabaseOptions():
            raise click.UsageError("--link, --no-link, --skip and --copy are for a database")


database_options = bundle(
    DatabaseOptions,
    click.option(
        "--link",
        metavar="A.X=B.Y",
        multiple=True,
        help="A link that no schema declares. Repeatable.",
    ),
    click.option(
        "--no-link", metavar="A.X", multiple=True, help="This column is no link. Repeatable."
    ),
    click.option("--skip", metavar="TABLE", multiple=True, help="It gets no rows. Repeatable."),
    click.option("--copy", metavar="TABLE", multiple=True, help="Copy its real rows. Repeatable."),
)
check_option = click.option(
    "--check",
    metavar="FILE.sql",
    multiple=True,
    help="Queries for offending rows. If they find more after the fill, nothing is written.",
)
