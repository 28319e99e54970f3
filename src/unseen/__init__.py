"""Generation that stays correct when its own output comes back as input."""

from unseen.api.advice.explanation import Explanation
from unseen.api.advice.remedies import Remedy
from unseen.api.classes import load_catalogue
from unseen.api.jobs import audit, explain, fill, generate, guard, learn, load_rules
from unseen.api.reports.games import write_report
from unseen.api.rules_class import Rules
from unseen.connectors.ledger import Ledger
from unseen.connectors.program import Program
from unseen.errors import (
    AuditFailed,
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
from unseen.theory.classes.base import Hypotheses, LanguageClass
from unseen.theory.classes.catalogue import Catalogue
from unseen.theory.classes.checks import Checks
from unseen.theory.classes.common import common_formats
from unseen.theory.classes.dimension import Analysis
from unseen.theory.classes.findings import Candidate, Findings
from unseen.theory.classes.from_closure import FromClosure
from unseen.theory.classes.indexed import Indexed
from unseen.theory.classes.shapes import Shapes
from unseen.theory.classes.union import Union, default_class
from unseen.theory.game.adversaries import Echo, Enumerating, Honest, Mix, Noisy, Scripted, Witness
from unseen.theory.game.impossibilities import NonUniform, Proper
from unseen.theory.game.queries import Queries
from unseen.theory.game.referee import Adversary, Claim, play, play_each
from unseen.theory.game.search.check import check
from unseen.theory.game.search.verdicts import Counterexample, Search
from unseen.theory.game.transcript import Round, Transcript
from unseen.theory.game.uncountable import Uncountable
from unseen.theory.generators.base import ABSTAIN, Generator
from unseen.theory.generators.burn_in import BurnIn
from unseen.theory.generators.closure import ClosureGenerator
from unseen.theory.generators.from_history import FromHistory
from unseen.theory.generators.guard import Guard
from unseen.theory.generators.in_the_limit.kleinberg_mullainathan import KleinbergMullainathan
from unseen.theory.generators.in_the_limit.witness_protection import WitnessProtection
from unseen.theory.generators.last_critical import LastCritical
from unseen.theory.generators.marker_switch import MarkerSwitch
from unseen.theory.generators.naive_filter import NaiveFilter
from unseen.theory.generators.safe import SafeGenerator
from unseen.theory.generators.sign_switch import SignSwitch
from unseen.theory.generators.smallest_candidate import SmallestCandidate
from unseen.theory.languages.integers import Integers
from unseen.theory.languages.protocols import (
    Algebra,
    Batched,
    Counted,
    Language,
    Measured,
    Resumable,
    Sampled,
)
from unseen.theory.languages.regular import Regular

__version__ = "0.1.0"

__all__ = [
    "ABSTAIN",
    "Adversary",
    "Algebra",
    "Analysis",
    "AuditFailed",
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
    "audit",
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
