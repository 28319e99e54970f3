"""Generation that stays correct when its own output comes back as input."""

from unseen.advice.explanation import Explanation
from unseen.advice.remedies import Remedy
from unseen.api.classes import load_catalogue
from unseen.api.jobs import explain, fill, generate, guard, learn, load_rules
from unseen.classes.base import Hypotheses, LanguageClass
from unseen.classes.catalogue import Catalogue
from unseen.classes.checks import Checks
from unseen.classes.common import common_formats
from unseen.classes.dimension import Analysis
from unseen.classes.findings import Candidate, Findings
from unseen.classes.from_closure import FromClosure
from unseen.classes.indexed import Indexed
from unseen.classes.rules import Rules
from unseen.classes.shapes import Shapes
from unseen.classes.union import Union, default_class
from unseen.errors import (
    BudgetExceeded,
    Exhausted,
    GeneratorFailed,
    IllegalExample,
    NoCandidate,
    NothingTested,
    PatternError,
    UnseenError,
    UnseenWarning,
    UnsupportedPattern,
)
from unseen.game.adversaries import Echo, Enumerating, Honest, Mix, Noisy, Scripted, Witness
from unseen.game.impossibilities import NonUniform, Proper
from unseen.game.queries import Queries
from unseen.game.referee import Adversary, Claim, play, play_each
from unseen.game.search.check import check
from unseen.game.search.verdicts import Counterexample, Search
from unseen.game.transcript import Round, Transcript
from unseen.game.uncountable import Uncountable
from unseen.generators.base import ABSTAIN, Generator
from unseen.generators.burn_in import BurnIn
from unseen.generators.closure import ClosureGenerator
from unseen.generators.from_history import FromHistory
from unseen.generators.guard import Guard
from unseen.generators.in_the_limit.kleinberg_mullainathan import KleinbergMullainathan
from unseen.generators.in_the_limit.witness_protection import WitnessProtection
from unseen.generators.last_critical import LastCritical
from unseen.generators.marker_switch import MarkerSwitch
from unseen.generators.naive_filter import NaiveFilter
from unseen.generators.safe import SafeGenerator
from unseen.generators.sign_switch import SignSwitch
from unseen.generators.smallest_candidate import SmallestCandidate
from unseen.io.ledger import Ledger
from unseen.io.program import Program
from unseen.io.report import write_report
from unseen.languages.integers import Integers
from unseen.languages.protocols import (
    Algebra,
    Batched,
    Counted,
    Language,
    Measured,
    Resumable,
    Sampled,
)
from unseen.languages.regular import Regular

__version__ = "0.1.0"

__all__ = [
    "ABSTAIN",
    "Adversary",
    "Algebra",
    "Analysis",
    "Batched",
    "BudgetExceeded",
    "BurnIn",
    "Candidate",
    "Catalogue",
    "Checks",
    "Claim",
    "ClosureGenerator",
    "Counted",
    "Counterexample",
    "Echo",
    "Enumerating",
    "Exhausted",
    "Explanation",
    "Findings",
    "FromClosure",
    "FromHistory",
    "Generator",
    "GeneratorFailed",
    "Guard",
    "Honest",
    "Hypotheses",
    "IllegalExample",
    "Indexed",
    "Integers",
    "KleinbergMullainathan",
    "Language",
    "LanguageClass",
    "LastCritical",
    "Ledger",
    "MarkerSwitch",
    "Measured",
    "Mix",
    "NaiveFilter",
    "NoCandidate",
    "Noisy",
    "NonUniform",
    "NothingTested",
    "PatternError",
    "Program",
    "Proper",
    "Queries",
    "Regular",
    "Remedy",
    "Resumable",
    "Round",
    "Rules",
    "SafeGenerator",
    "Sampled",
    "Scripted",
    "Search",
    "Shapes",
    "SignSwitch",
    "SmallestCandidate",
    "Transcript",
    "Uncountable",
    "Union",
    "UnseenError",
    "UnseenWarning",
    "UnsupportedPattern",
    "Witness",
    "WitnessProtection",
    "check",
    "common_formats",
    "default_class",
    "explain",
    "fill",
    "generate",
    "guard",
    "learn",
    "load_catalogue",
    "load_rules",
    "play",
    "play_each",
    "write_report",
]
