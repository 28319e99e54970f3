"""From an automaton to a plain term, by eliminating states and folding what repeats."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from unseen.theory.budget import Meter
from unseen.theory.languages.regular.automata.derivatives import EDGE_STEPS
from unseen.theory.languages.regular.automata.dfa import Dfa
from unseen.theory.languages.regular.syntax.build import either, one_of, repeat, sequence
from unseen.theory.languages.regular.syntax.terms import (
    EMPTY,
    NOTHING,
    Concat,
    Either,
    Repeat,
    Term,
    alternatives,
    as_repeat,
    factors,
)

_SOURCE, _SINK = -1, -2


def plain_term(dfa: Dfa, meter: Meter) -> Term:
    graph = _Graph(meter)
    graph.connect(_SOURCE, 0, EMPTY)
    for state, edges in enumerate(dfa.edges):
        for target, chars in edges.items():
            graph.connect(state, target, one_of(chars))
        if dfa.accepting[state]:
            graph.connect(state, _SINK, EMPTY)
    left = set(range(len(dfa.edges)))
    queue = sorted((graph.growth(state), -state) for state in left)
    while queue:
        growth, negated = heapq.heappop(queue)
        if (state := -negated) in left and growth == graph.growth(state):
            left.remove(state)
            for neighbour in graph.eliminate(state) & left:
                heapq.heappush(queue, (graph.growth(neighbour), -neighbour))
    return graph.leaving[_SOURCE].get(_SINK, (NOTHING, 0))[0]


class _Graph:
    """An automaton whose edges are terms, each stored with its extent."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self.leaving: dict[int, dict[int, tuple[Term, int]]] = defaultdict(dict)
        self._entering: dict[int, set[int]] = defaultdict(set)

    def connect(self, source: int, target: int, label: Term) -> None:
        if target in self.leaving[source]:
            label = _factored([label, self.leaving[source][target][0]])
        extent = _extent(label)
        self._meter.spend(EDGE_STEPS * (1 + extent))
        self.leaving[source][target] = label, extent
        self._entering[target].add(source)

    def growth(self, state: int) -> int:
        """How much text its elimination would copy. Taking the least first keeps patterns short."""
        ins = [self.leaving[other][state][1] for other in self._entering[state] - {state}]
        outs = [extent for other, (_, extent) in self.leaving[state].items() if other != state]
        loop = self.leaving[state].get(state, (NOTHING, 0))[1]
        self._meter.spend(len(ins) + len(outs))
        copies = len(ins) * len(outs) - 1
        return sum(ins) * (len(outs) - 1) + sum(outs) * (len(ins) - 1) + loop * copies

    def eliminate(self, state: int) -> set[int]:
        """Route every path around the state, and return its neighbours."""
        exits = self.leaving.pop(state, {})
        loop = repeat(exits.pop(state, (NOTHING, 0))[0], 0, math.inf)
        sources = self._entering.pop(state) - {state}
        for source in sorted(sources):
            entry, _ = self.leaving[source].pop(state)
            for target, (onward, _) in exits.items():
                self.connect(source, target, _folded([entry, loop, onward]))
        for target in exits:
            self._entering[target].discard(state)
        return sources | exits.keys()


def _extent(term: Term) -> int:
    """How many character classes it takes to write the term."""
    match term:
        case Concat():
            return sum(map(_extent, factors(term)))
        case Either(parts):
            return sum(map(_extent, parts))
        case Repeat(body):
            return _extent(body)
    return int(term is not EMPTY)


def _folded(terms: Iterable[Term]) -> Term:
    """The terms in sequence, with neighbours joined: x x* is x+, and xy (xy)? is (xy){1,2}."""
    done: list[Term] = []
    for factor in (factor for term in terms for factor in factors(term)):
        done.append(factor)
        while _fold_end(done):
            pass
    return sequence(done)


def _fold_end(done: list[Term]) -> bool:
    body, low, high = as_repeat(done[-1])
    if len(done) > 1 and (previous := as_repeat(done[-2]))[0] is body:
        done[-2:] = [repeat(body, previous[1] + low, previous[2] + high)]
        return True
    spelled = list(factors(body))
    if len(spelled) > 1 and done[-1 - len(spelled) : -1] == spelled:
        done[-1 - len(spelled) :] = [repeat(body, low + 1, high + 1)]
        return True
    return False


def _factored(terms: Iterable[Term]) -> Term:
    """The union of the terms, with common ends written once: ax | bx is [ab]x."""
    options = {option for term in terms for option in _options(term)}
    for end in (-1, 0):
        groups: dict[Term, list[Sequence[Term]]] = defaultdict(list)
        for option in options - {EMPTY}:
            steps = list(factors(option))
            groups[steps[end]].append(steps)
        options = (options & {EMPTY}) | {_shared(group, end) for group in groups.values()}
    joined = _counted(options - {EMPTY})
    return repeat(joined, 0, 1) if EMPTY in options else joined


def _options(term: Term) -> Iterable[Term]:
    match term:
        case Repeat(body, 0, 1):
            return [EMPTY, *alternatives(body)]
        case Repeat(body, 0, high):
            return [EMPTY, repeat(body, 1, high)]
    return alternatives(term)


def _shared(group: list[Sequence[Term]], end: int) -> Term:
    """Sequences that agree at one end, as one."""
    if len(group) == 1:
        return sequence(group[0])
    direction = 1 if end == 0 else -1
    inward = [steps[::direction] for steps in group]
    common = 0
    while common < min(map(len, inward)) and len({steps[common] for steps in inward}) == 1:
        common += 1
    rest = _factored(sequence(steps[common:][::direction]) for steps in inward)
    return _folded([*inward[0][:common], rest][::direction])


def _counted(options: set[Term]) -> Term:
    """Their union, where x | x{2,3} becomes x{1,3}."""
    widened = {
        option
        for option in options
        if isinstance(option, Repeat) and option.low in (1, 2) and option.body in options
    }
    others = options - widened - {option.body for option in widened}
    return either([*others, *(repeat(option.body, 1, option.high) for option in widened)])
