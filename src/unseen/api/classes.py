"""Classes from files, patterns and the names of built-ins."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from unseen.api.advice.dimension import DimensionReport
from unseen.api.rules_class import Rules
from unseen.connectors.files.catalogues import merged_formats
from unseen.progress import Progress
from unseen.theory.budget import DEFAULT_BUDGET
from unseen.theory.classes.base import LanguageClass
from unseen.theory.classes.catalogue import Catalogue
from unseen.theory.classes.checks import Checks
from unseen.theory.classes.common import common_patterns
from unseen.theory.classes.shapes import DEFAULT_WINDOW, Shapes
from unseen.theory.classes.union import Union
from unseen.theory.languages.base import distinct

DEFAULT_CLASS = ("shapes", "common", "checks")
"""That of the games, and of any command that has no examples to learn rules from."""
BUILT_INS = ("rules", *DEFAULT_CLASS)


def load_catalogue(
    *paths: str | PathLike[str],
    patterns: Iterable[str] = (),
    alphabet: str | None = None,
    skip_unsupported: bool = False,
    budget: int = DEFAULT_BUDGET,
) -> Catalogue[str]:
    """Merge CSV, TSV, JSON and TOML files, then `patterns` named by themselves, into one class."""
    formats = merged_formats(map(Path, paths), distinct(patterns))
    return Catalogue(formats, alphabet=alphabet, skip_unsupported=skip_unsupported, budget=budget)


def load_class(
    sources: Sequence[str],
    patterns: Sequence[str],
    window: int | None,
    alphabet: str | None,
    skip_unsupported: bool,
    budget: int,
) -> Union[str]:
    """Each source is a built-in or a catalogue's file."""
    formats = merged_formats(
        [Path(source) for source in sources if source not in BUILT_INS], patterns
    )
    if "common" in sources:
        for name, pattern in common_patterns().items():
            formats[f"common: {name}" if name in formats else name] = pattern
    classes: list[LanguageClass[str]] = []
    if "rules" in sources:
        classes.append(Rules(alphabet=alphabet, budget=budget))
    if "shapes" in sources:
        classes.append(Shapes(window or DEFAULT_WINDOW, alphabet=alphabet, budget=budget))
    if formats:
        skip = skip_unsupported
        classes.append(Catalogue(formats, alphabet=alphabet, skip_unsupported=skip, budget=budget))
    if "checks" in sources:
        classes.append(Checks(alphabet=alphabet, budget=budget))
    return Union(*classes)


def analyze(formats: Union[str], progress: Progress) -> DimensionReport:
    return DimensionReport(formats, formats.analyze(progress))
