"""The options that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from typing import Any

import click

from unseen.api import load_catalogue
from unseen.budget import DEFAULT_BUDGET
from unseen.classes.catalogue import Catalogue
from unseen.errors import UnseenError


@dataclass(frozen=True)
class ClassOptions:
    files: tuple[str, ...]
    patterns: tuple[str, ...]
    alphabet: str | None
    skip_unsupported: bool
    budget: int

    def load(self) -> Catalogue[str]:
        if not self.files and not self.patterns:
            raise UnseenError(
                "no formats: give a catalogue with -f FILE, or patterns with -e REGEX"
            )
        return load_catalogue(
            *self.files,
            patterns=self.patterns,
            alphabet=self.alphabet,
            skip_unsupported=self.skip_unsupported,
            budget=self.budget,
        )


def class_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that choose the class, and pass them on as the first argument."""

    @click.option(
        "-f",
        "--formats",
        "files",
        metavar="FILE",
        multiple=True,
        help="A catalogue: CSV or TSV with columns name and pattern, JSON or TOML. Repeatable.",
    )
    @click.option(
        "-e",
        "--pattern",
        "patterns",
        metavar="REGEX",
        multiple=True,
        help="One format, named by its pattern. Repeatable.",
    )
    @click.option(
        "--alphabet",
        metavar="CLASS",
        help="The characters of values, such as '[ -~]'.  [default: Unicode without controls]",
    )
    @click.option(
        "--skip-unsupported",
        is_flag=True,
        help="Leave out formats with backreferences, lookbehind and the like, with a warning.",
    )
    @click.option(
        "--budget",
        metavar="STEPS",
        type=click.IntRange(min=1),
        default=DEFAULT_BUDGET,
        show_default=True,
        help="The work allowed for any one automaton or search.",
    )
    @wraps(command)
    def gather(**options: Any) -> None:
        chosen = {field.name: options.pop(field.name) for field in fields(ClassOptions)}
        command(ClassOptions(**chosen), **options)

    return gather


examples_argument = click.argument("path", metavar="[EXAMPLES]", required=False)
raw_option = click.option(
    "--raw", is_flag=True, help="Keep outer spaces, tabs and empty lines as part of the values."
)


def examples(*commands: str) -> str:
    """The end of a help page. The backspace asks Click not to rewrap it."""
    return "\b\nExamples:\n" + "\n".join(f"  {command}" for command in commands)
