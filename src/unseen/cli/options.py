"""The options that choose the class, which most commands share."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from unseen.budget import DEFAULT_BUDGET
from unseen.classes.base import LanguageClass
from unseen.classes.catalogue import Catalogue
from unseen.classes.checks import Checks
from unseen.classes.common import common_patterns
from unseen.classes.shapes import DEFAULT_WINDOW, Shapes
from unseen.classes.union import Union
from unseen.io.catalogues import merged_formats

BUILT_INS = ("shapes", "common", "checks")

Command = Callable[..., None]


@dataclass(frozen=True)
class ClassOptions:
    sources: tuple[str, ...]
    patterns: tuple[str, ...]
    window: int | None
    alphabet: str | None
    skip_unsupported: bool
    budget: int

    @property
    def built_ins(self) -> list[str]:
        given = self.sources or self.patterns
        return [name for name in BUILT_INS if name in self.sources or not given]

    def load(self) -> Union[str]:
        built_ins, alphabet, budget = self.built_ins, self.alphabet, self.budget
        if self.window and "shapes" not in built_ins:
            raise click.UsageError("--window needs shapes in the class: add -f shapes")
        files = [Path(source) for source in self.sources if source not in BUILT_INS]
        formats = merged_formats(files, self.patterns)
        for name, pattern in common_patterns().items() if "common" in built_ins else ():
            formats[f"common: {name}" if name in formats else name] = pattern
        classes: list[LanguageClass[str]] = []
        if "shapes" in built_ins:
            classes.append(Shapes(self.window or DEFAULT_WINDOW, alphabet=alphabet, budget=budget))
        if formats:
            skip = self.skip_unsupported
            classes += [Catalogue(formats, alphabet=alphabet, skip_unsupported=skip, budget=budget)]
        if "checks" in built_ins:
            classes.append(Checks(alphabet=alphabet, budget=budget))
        return Union(*classes)


def bundle(kind: Any, *options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Options that reach a command as one dataclass, after any bundles listed above them."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(*bundles: Any, **values: Any) -> None:
            chosen = {field.name: values.pop(field.name) for field in fields(kind)}
            command(*bundles, kind(**chosen), **values)

        gathering: Command = gather
        for option in reversed(options):
            gathering = option(gathering)
        return gathering

    return decorate


class_options = bundle(
    ClassOptions,
    click.option(
        "-f",
        "--formats",
        "sources",
        metavar="SOURCE",
        multiple=True,
        help="A catalogue in CSV, TSV, JSON or TOML, or a built-in: shapes, common or checks. "
        "Repeatable.  [default: the three built-ins, unless -e is given]",
    ),
    click.option(
        "-e",
        "--pattern",
        "patterns",
        metavar="REGEX",
        multiple=True,
        help="One format, named by its pattern. Repeatable.",
    ),
    click.option(
        "--window",
        metavar="W",
        type=click.IntRange(min=1),
        help=f"How many characters in a row shapes keeps together.  [default: {DEFAULT_WINDOW}]",
    ),
    click.option(
        "--alphabet",
        metavar="CLASS",
        help="The characters of values, such as '[ -~]'.  [default: Unicode without controls]",
    ),
    click.option(
        "--skip-unsupported",
        is_flag=True,
        help="Leave out formats with backreferences, lookbehind and the like, with a warning.",
    ),
    click.option(
        "--budget",
        metavar="STEPS",
        type=click.IntRange(min=1),
        default=DEFAULT_BUDGET,
        show_default=True,
        help="The work allowed for any one automaton or search.",
    ),
)


def examples(*commands: str) -> str:
    """The end of a help page. The backspace asks Click not to rewrap it."""
    return "\b\nExamples:\n" + "\n".join(f"  {command}" for command in commands)
