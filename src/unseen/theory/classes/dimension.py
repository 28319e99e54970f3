"""The closure dimension of a finite class: its largest finite intersection.

An intersection is no larger than any finite format in it, so finite formats are only measured. The
infinite ones are split into atoms, among which `intersections` searches.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from unseen.errors import BudgetExceeded
from unseen.messages import listed
from unseen.progress import Progress
from unseen.theory.budget import Meter
from unseen.theory.classes.intersections import IntersectionSearch
from unseen.theory.languages.atoms import atoms
from unseen.theory.languages.base import Item, size_of
from unseen.theory.languages.protocols import Algebra, Size

MAX_UNMEASURED = 2  # formats past the budget, after which the search stops with a lower bound


@dataclass(frozen=True)
class Analysis:
    """The closure dimension, or a proven lower bound where `obstacle` says what is in the way."""

    dimension: Size = 0
    witness_formats: tuple[str, ...] = ()
    """Formats whose intersection has `dimension` items. None of them is superfluous."""
    obstacle: str | None = None

    @property
    def exact(self) -> bool:
        return self.obstacle is None

    @property
    def sample_complexity(self) -> Size:
        return self.dimension + 1


def analyze(formats: Mapping[str, Algebra[Item]], budget: int, progress: Progress) -> Analysis:
    """A finite format is as large as any intersection with it, so only infinite ones combine."""
    best = Analysis()
    obstacles: list[str] = []
    infinite: list[str] = []
    for done, (name, language) in enumerate(formats.items()):
        progress("Measuring formats", done, len(formats))
        try:
            size = size_of(language)
        except BudgetExceeded as error:
            obstacles.append(str(error))
            if len(obstacles) == MAX_UNMEASURED:
                break
            continue
        if size == math.inf:
            infinite.append(name)
        elif size > best.dimension:
            best = Analysis(int(size), (name,))
    if len(infinite) > 1 and not obstacles:
        progress("Intersecting the infinite formats", 0, None)

        def subject() -> str:
            return f"searching the intersections of {listed(infinite)}"

        try:
            sizes = atoms([formats[name] for name in infinite], budget, subject)
            search = IntersectionSearch(sizes, Meter(budget, subject))
            for size, members in search.improvements(int(best.dimension)):
                best = Analysis(size, tuple(infinite[index] for index in members))
        except BudgetExceeded as error:
            obstacles.append(str(error))
    return replace(best, obstacle=obstacles[0]) if obstacles else best
