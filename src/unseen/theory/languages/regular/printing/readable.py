"""Choosing the most readable of the patterns for a language.

They are the term as it stands, the minimal automaton with its states eliminated, and for a small
language the list of its words.
"""

from contextlib import suppress

from unseen.errors import BudgetExceeded, UnsupportedPattern
from unseen.theory.budget import Meter
from unseen.theory.languages.regular.automata.dfa import Dfa
from unseen.theory.languages.regular.printing.elimination import plain_term
from unseen.theory.languages.regular.printing.writer import write
from unseen.theory.languages.regular.sampling.ranking import Ranking
from unseen.theory.languages.regular.syntax.build import either, literal
from unseen.theory.languages.regular.syntax.charset import CharSet
from unseen.theory.languages.regular.syntax.terms import Term

MAX_LISTED = 50
_TIDYING_SHARE = 10  # a nicer spelling is worth a tenth of the budget
_EFFORT = {"(?:": 10, "(?=": 40, "(?!": 40}  # to read each, in characters
_TIDY_BONUS = 5  # so that \d\d gives way to \d{2}


def spelled(term: Term, alphabet: CharSet, budget: int) -> str:
    """The term as it stands can always be written. The other spellings may be given up."""
    direct = write(term, alphabet)
    tidy: list[str] = []
    with suppress(BudgetExceeded, UnsupportedPattern):
        meter = Meter(budget // _TIDYING_SHARE)
        dfa = Dfa.of(term, meter).minimal()
        if dfa.size(meter) <= MAX_LISTED:
            graphs = (strings for _, [strings] in Ranking(meter).shortlex(term))
            words = (word.first for strings in graphs for word in strings.pieces(1))
            tidy.append(write(either(map(literal, words)), alphabet))
        tidy.insert(0, write(plain_term(dfa, meter), alphabet))
    best = min(tidy, key=_effort, default=direct)
    return best if _effort(best) <= _effort(direct) + _TIDY_BONUS else direct


def _effort(pattern: str) -> int:
    return len(pattern) + sum(pattern.count(opener) * cost for opener, cost in _EFFORT.items())
