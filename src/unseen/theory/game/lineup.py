"""The library's generators by name, for games side by side."""

from collections.abc import Callable, Mapping
from typing import Any

from unseen.theory.classes.base import LanguageClass
from unseen.theory.generators.base import Generator
from unseen.theory.generators.burn_in import BurnIn
from unseen.theory.generators.closure import ClosureGenerator
from unseen.theory.generators.naive_filter import NaiveFilter
from unseen.theory.generators.safe import SafeGenerator

LINEUP: Mapping[str, Callable[[LanguageClass[Any], int, int | None], Generator[Any]]] = {
    "closure": lambda formats, threshold, seed: ClosureGenerator(formats, seed),
    "naive-filter": lambda formats, threshold, seed: NaiveFilter(ClosureGenerator(formats, seed)),
    "burn-in": lambda formats, threshold, seed: BurnIn(ClosureGenerator(formats, seed), threshold),
    "safe": lambda formats, threshold, seed: SafeGenerator(formats, seed),
}
