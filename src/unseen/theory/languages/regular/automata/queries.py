"""Questions about a term, answered with as little of its automaton as will do."""

import heapq
import math
from collections.abc import Mapping
from itertools import count

from unseen.errors import BudgetExceeded
from unseen.theory.budget import Meter
from unseen.theory.languages.protocols import Size
from unseen.theory.languages.regular.automata.derivatives import accepts, transitions
from unseen.theory.languages.regular.automata.dfa import Dfa
from unseen.theory.languages.regular.syntax.terms import NOTHING, Chars, Repeat, Term


def shortest_length(term: Term, meter: Meter) -> int | None:
    """The length of a shortest match, if there is any. An A* search, guided by `shortest`."""
    if term.plain:
        return None if term is NOTHING else term.shortest
    depths, ticket = {term: 0}, count()
    queue = [(term.shortest, 0, next(ticket), term)]
    while queue:
        state = heapq.heappop(queue)[-1]
        if accepts(state):
            return depths[state]
        depth = depths[state] + 1
        for _, target in transitions(state, meter):
            if depth < depths.get(target, math.inf):
                depths[target] = depth
                estimate = depth + (0 if accepts(target) else max(target.shortest, 1))
                heapq.heappush(queue, (estimate, -depth, next(ticket), target))
    return None


def size(term: Term, meter: Meter) -> Size:
    match term:
        case Term(plain=True, longest=math.inf):
            return math.inf
        case Repeat(Chars(chars), low, int(high)):
            width = chars.size
            if width == 1:
                return high - low + 1
            meter.spend(2 * high * width.bit_length())
            return int(width ** (high + 1) - width**low) // (width - 1)
    return Dfa.of(term, meter).size(meter)


def heaviest(names: Mapping[Term, str], budget: int) -> list[str]:
    """The names of the terms with the largest automata, found within a part of the budget."""
    suspects, share = list(names), budget // (32 * len(names) + 1)
    while len(suspects) > 1 and share * len(suspects) <= budget // 4:
        heavy = [term for term in suspects if not _fits(term, share)]
        if not heavy:
            break
        suspects, share = heavy, 4 * share + 1
    return [names[term] for term in suspects]


def _fits(term: Term, budget: int) -> bool:
    try:
        Dfa.of(term, Meter(budget))
    except BudgetExceeded:
        return False
    return True
