"""The options that choose the class, which most commands share."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from unseen.api.advice.remedies import Remedy
from unseen.api.advice.wording import Wording
from unseen.api.classes import BUILT_INS, DEFAULT_CLASS, load_class
from unseen.cli.paths import refuse_url
from unseen.cli.terminal import progress
from unseen.connectors.files.catalogues import is_rules_file
from unseen.connectors.files.delimited import CsvDialect
from unseen.theory.budget import DEFAULT_BUDGET
from unseen.theory.classes.checks import Checks
from unseen.theory.classes.common import common_patterns
from unseen.theory.classes.shapes import DEFAULT_WINDOW
from unseen.theory.classes.union import Union

if TYPE_CHECKING:
    from unseen.api.learnt_rules import LearntRules

Command = Callable[..., None]
_FLAGS = {"rules": "--rule", "tolerance": "--tolerate"}


@dataclass(frozen=True)
class ClassOptions:
    sources: tuple[str, ...]
    patterns: tuple[str, ...]
    window: int | None
    alphabet: str | None
    skip_unsupported: bool
    budget: int

    def __post_init__(self) -> None:
        for source in self.sources:
            refuse_url(source)

    @property
    def built_ins(self) -> list[str]:
        given = self.sources or self.patterns
        return [name for name in BUILT_INS if name in (self.sources if given else DEFAULT_CLASS)]

    @property
    def files(self) -> list[str]:
        return [source for source in self.sources if source not in BUILT_INS]

    @property
    def holds_rows(self) -> bool:
        return {*self.sources} <= {"rules"} and not self.patterns and not self.window

    def rules_file(self) -> "LearntRules | None":
        """The rules of a rules file, if that is the class."""
        alone = len(self.sources) == 1 and not (self.patterns or self.window or self.alphabet)
        if not alone or not is_rules_file(Path(self.sources[0])):
            return None
        from unseen.api.learnt_rules import LearntRules  # NumPy takes a while to load

        with progress("Reading the rules"):
            return LearntRules.read(self.sources[0])

    def check_for_rows(self) -> None:
        """Rows and databases have no class of formats."""
        given = {
            "-f, -e or --window": not self.holds_rows,
            "--alphabet": self.alphabet,
            "--skip-unsupported": self.skip_unsupported,
            "--budget": self.budget != DEFAULT_BUDGET,
        }
        for option in (option for option, is_given in given.items() if is_given):
            raise click.UsageError(f"{option} is for single values, and this job is on rows")

    @property
    def names_a_class(self) -> bool:
        return bool(self.sources or self.patterns or self.window)

    def load(self) -> Union[str]:
        if self.window and "shapes" not in self.built_ins:
            raise click.UsageError("--window needs shapes in the class: add -f shapes")
        sources = [*self.sources, *self.built_ins]
        return load_class(
            sources, self.patterns, self.window, self.alphabet, self.skip_unsupported, self.budget
        )

    @property
    def wording(self) -> Wording:
        return Wording(
            tolerance="--tolerate {}",
            everything="--all prints",
            extend="--extend",
            other_class="-f shapes -f common -f checks",
            reuse=partial(_listing, "--reuse"),
            free=lambda name: _listing("--free", [name]),
            together=partial(_listing, "--together"),
            no_private="--no-private",
            no_audit="--no-audit",
            no_group="--no-group",
            option=lambda name, *values: " ".join(
                f"--{name.replace('_', '-')} {shlex.quote(value)}" for value in values
            ),
            setting=lambda name, value: f"--{name} {value}",
            flag=lambda name: _FLAGS.get(name, f"--{name.replace('_', '-')}"),
            rules="--rule",
            rule=lambda text: f"--rule {shlex.quote(text)}",
            where=lambda text: f"--where {shlex.quote(text)}",
            lengths="--min-length or --max-length",
            add_examples="Give a file, or - for a pipe.",
            remedy=lambda remedy, index: self._typed(remedy),
            remedies_replace=", in place of your -f and -e"
            if self.sources or self.patterns
            else "",
        )

    def _typed(self, remedy: Remedy) -> str:
        """Options ready to paste."""
        if remedy.extend:
            return "--extend"
        sources = list(self.sources)
        if not remedy.window:
            offered = {"common": common_patterns(), "checks": Checks().names}
            sources = [source for source in sources if source not in BUILT_INS]
            sources += (
                name for name in self.built_ins if {*remedy.recognised} & {*offered.get(name, ())}
            )
        patterns = filter(None, [remedy.pattern, *self.patterns])
        words = [word for pattern in patterns for word in ("-e", pattern)]
        words += [word for source in sources for word in ("-f", source)]
        return shlex.join(words + (["--window", str(remedy.window)] if remedy.window else []))


def _listing(option: str, names: Sequence[str]) -> str:
    """The option reads its names as a row of CSV, and the shell must pass that on whole."""
    return f"{option} " + shlex.quote(CsvDialect(names).head().removesuffix("\n"))


RULES_CLASS = ClassOptions(("rules",), (), None, None, False, DEFAULT_BUDGET)


def stacked(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator. Help lists them in this order."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def bundle(kind: Any, *options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Options that reach a command as one dataclass, after any bundles listed above them."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(*bundles: Any, **values: Any) -> None:
            names = [field.name for field in fields(kind) if field.name in values]
            chosen = {name: values.pop(name) for name in names}
            command(*bundles, kind(**chosen), **values)

        return stacked(*options)(gather)

    return decorate


class_options = bundle(
    ClassOptions,
    click.option(
        "-f",
        "--formats",
        "sources",
        metavar="SOURCE",
        multiple=True,
        help="A catalogue in CSV, TSV, JSON or TOML, a rules file, or a built-in: rules, shapes, "
        "common or checks. Repeatable.  [default: rules for examples, and else the other three]",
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
