"""Generation that stays correct when its own output comes back as input."""

from unseen.api import generate, load_catalogue
from unseen.classes.base import LanguageClass
from unseen.classes.catalogue import Catalogue
from unseen.classes.dimension import Analysis
from unseen.errors import (
    BudgetExceeded,
    Exhausted,
    NoCandidate,
    PatternError,
    UnseenError,
    UnseenWarning,
    UnsupportedPattern,
)
from unseen.generators.base import Generator
from unseen.generators.burn_in import BurnIn
from unseen.generators.closure import ClosureGenerator
from unseen.generators.from_history import FromHistory
from unseen.generators.safe import SafeGenerator
from unseen.languages.base import Language
from unseen.languages.regular import Regular

__version__ = "0.1.0"

__all__ = [
    "Analysis",
    "BudgetExceeded",
    "BurnIn",
    "Catalogue",
    "ClosureGenerator",
    "Exhausted",
    "FromHistory",
    "Generator",
    "Language",
    "LanguageClass",
    "NoCandidate",
    "PatternError",
    "Regular",
    "SafeGenerator",
    "UnseenError",
    "UnseenWarning",
    "UnsupportedPattern",
    "generate",
    "load_catalogue",
]
