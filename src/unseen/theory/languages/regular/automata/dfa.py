"""Whole automata, for the questions that need every state."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from unseen.theory.budget import Meter
from unseen.theory.languages.protocols import Size
from unseen.theory.languages.regular.automata.derivatives import accepts, transitions
from unseen.theory.languages.regular.syntax.charset import CharSet, union
from unseen.theory.languages.regular.syntax.terms import Term

BITS_PER_STEP = 2048  # arithmetic on large counts is work too

State = TypeVar("State", bound=Hashable)
Label = TypeVar("Label")


def explore(
    start: State, moves: Callable[[State], Iterable[tuple[State, Label]]]
) -> tuple[list[State], list[dict[int, Label]]]:
    """Number the reachable states from 0, and give each one's labels by target."""
    states, numbers = [start], {start: 0}
    edges: list[dict[int, Label]] = []
    for state in states:
        edges.append({})
        for target, label in moves(state):
            if target not in numbers:
                numbers[target] = len(states)
                states.append(target)
            edges[-1][numbers[target]] = label
    return states, edges


def sizes_by_mark(
    edges: Sequence[Mapping[int, int]], marks: Sequence[int], meter: Meter
) -> dict[int, Size]:
    """How many strings end in the states of each mark but 0. Edges carry their character counts."""
    waiting = [0] * len(edges)
    for targets in edges:
        for target in targets:
            waiting[target] += 1
    sizes: dict[int, Size] = defaultdict(int)
    paths = defaultdict(int, {0: 1})
    ready = [] if waiting[0] else [0]
    while ready:
        state = ready.pop()
        count = paths.pop(state)
        meter.spend((1 + len(edges[state])) * (count.bit_length() // BITS_PER_STEP))
        sizes[marks[state]] += count
        for target, width in edges[state].items():
            paths[target] += count * width
            waiting[target] -= 1
            if not waiting[target]:
                ready.append(target)
    # A state that never became ready lies on or behind a cycle.
    sizes.update((mark, math.inf) for mark, left in zip(marks, waiting, strict=True) if left)
    return {mark: size for mark, size in sizes.items() if mark}


@dataclass(frozen=True)
class Dfa:
    """State 0 is the start. A character with no edge rejects."""

    edges: list[dict[int, CharSet]]
    accepting: list[bool]

    @classmethod
    def of(cls, term: Term, meter: Meter) -> "Dfa":
        states, edges = explore(term, lambda state: _by_target(transitions(state, meter)))
        return cls(edges, [accepts(state) for state in states])

    def size(self, meter: Meter) -> Size:
        widths = [{target: chars.size for target, chars in out.items()} for out in self.edges]
        return sizes_by_mark(widths, self.accepting, meter).get(True, 0)

    def minimal(self) -> "Dfa":
        sources: list[list[int]] = [[] for _ in self.edges]
        for source, targets in enumerate(self.edges):
            for target in targets:
                sources[target].append(source)
        leader = self._leaders(self._live(sources), sources)

        def moves(state: int) -> Iterator[tuple[int, CharSet]]:
            edges = self.edges[state].items()
            return _by_target((chars, leader[to]) for to, chars in edges if to in leader)

        states, edges = explore(leader.get(0, 0), moves)
        return Dfa(edges, [self.accepting[state] for state in states])

    def _live(self, sources: list[list[int]]) -> set[int]:
        pending = [state for state, accepting in enumerate(self.accepting) if accepting]
        live = set(pending)
        while pending:
            found = set(sources[pending.pop()]) - live
            live |= found
            pending += found
        return live

    def _leaders(self, live: set[int], sources: list[list[int]]) -> dict[int, int]:
        """For each live state, the first one with the same future (Hopcroft's refinement)."""
        final = {state for state in live if self.accepting[state]}
        groups = [final, live - final]
        group_of = {state: int(state not in final) for state in live}
        pending = {0, 1}
        while pending:
            entering = _by_target(
                (self.edges[source][target], source)
                for target in groups[pending.pop()]
                for source in sources[target]
            )
            splits: dict[int, dict[CharSet, set[int]]] = defaultdict(lambda: defaultdict(set))
            for source, chars in entering:
                splits[group_of[source]][chars].add(source)
            for old, parts in splits.items():
                numbers = [old]
                for part in parts.values():
                    if len(part) < len(groups[old]):
                        groups[old] -= part
                        group_of.update(dict.fromkeys(part, len(groups)))
                        numbers.append(len(groups))
                        groups.append(part)
                if old not in pending:
                    numbers.remove(max(numbers, key=lambda number: len(groups[number])))
                pending.update(numbers)
        first = [min(group, default=0) for group in groups]
        return {state: first[group] for state, group in group_of.items()}


def _by_target(moves: Iterable[tuple[CharSet, State]]) -> Iterator[tuple[State, CharSet]]:
    labels: dict[State, list[CharSet]] = defaultdict(list)
    for chars, target in moves:
        labels[target].append(chars)
    return ((target, union(sets) if len(sets) > 1 else sets[0]) for target, sets in labels.items())
