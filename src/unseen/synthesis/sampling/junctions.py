"""Ties that overlap, as a junction tree. Each part can then come from a real row of its own.

If an address and a zip code are tied, and so are that zip code and a clerk, any clerk of the zip
code may go with the address.
"""

from collections.abc import Collection, Sequence, Set
from itertools import combinations
from typing import NamedTuple

from unseen.tables.encoders.column import Column


class Part(NamedTuple):
    columns: list[Column]
    """Those that no earlier part has."""
    parent: int
    shared: list[Column]
    """Its real row must agree with that of its parent, an earlier part, on these."""


def junction_tree(columns: Sequence[Column], ties: Collection[Set[Column]]) -> list[Part]:
    """Every tie lies within the new and the shared columns of one part."""
    left = _cliques(columns, ties)
    placed = [left.pop(max(range(len(left)), key=lambda at: len(left[at])))]
    parts = [Part([column for column in columns if column in placed[0]], 0, [])]
    while left:
        _, at, parent = max(
            (len(clique & other), at, parent)
            for at, clique in enumerate(left)
            for parent, other in enumerate(placed)
        )
        placed.append(clique := left.pop(at))
        shared = [column for column in columns if column in clique & placed[parent]]
        parts.append(Part([own for own in columns if own in clique - {*shared}], parent, shared))
    return parts


def _cliques(columns: Sequence[Column], ties: Collection[Set[Column]]) -> list[set[Column]]:
    """The largest cliques of the graph of ties, once it is made chordal with few more edges."""
    near = {
        column: {other for tie in ties if column in tie for other in tie} - {column}
        for column in columns
    }

    def missing_edges(column: Column) -> int:
        return sum(other not in near[one] for one, other in combinations(near[column], 2))

    cliques: list[set[Column]] = []
    while near:
        neighbours = near.pop(column := min(near, key=missing_edges))
        for other in neighbours:
            near[other] = (near[other] | neighbours) - {column, other}
        if not any(neighbours | {column} <= clique for clique in cliques):
            cliques.append(neighbours | {column})
    return cliques
