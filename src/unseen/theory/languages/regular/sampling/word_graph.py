"""The strings of one length, as a graph with a count at each node."""

from collections.abc import Iterable, Iterator

Branch = tuple[int, int, "WordGraph"]
"""The strings that begin in an interval of code points, and go on in a graph."""


class WordGraph:
    """The strings of one length in a language, in code point order."""

    __slots__ = ("branches", "size")

    def __init__(self, branches: tuple[Branch, ...] = (), size: int = 0) -> None:
        self.branches = branches
        self.size: int = size + sum([(stop - start) * rest.size for start, stop, rest in branches])

    @property
    def first(self) -> str:
        chars, node = [], self
        while node.branches:
            start, _, node = node.branches[0]
            chars.append(chr(start))
        return "".join(chars)

    def pieces(self, most: int) -> Iterator["WordGraph"]:
        """The same strings in the same order, split by prefix into graphs of at most so many."""
        prefix: list[int] = []
        stack: list[Iterator[tuple[int, WordGraph]]] = [iter([(0, self)])]
        while stack:
            if (step := next(stack[-1], None)) is None:
                stack.pop()
                continue
            prefix[len(stack) - 1 :], node = step[:1], step[1]
            if node.size > most:
                stack.append(node._successors())
                continue
            for code in reversed(prefix[1:]):
                node = WordGraph(((code, code + 1, node),))
            yield node

    def _successors(self) -> Iterator[tuple[int, "WordGraph"]]:
        return ((code, rest) for start, stop, rest in self.branches for code in range(start, stop))


END, DEAD = WordGraph(size=1), WordGraph()


class SharedGraphs:
    """Equal graphs are one object, so tables are small and depend on the language alone."""

    def __init__(self) -> None:
        self._made: dict[tuple[Branch, ...], WordGraph] = {(): DEAD}

    def of(self, branches: Iterable[Branch]) -> WordGraph:
        merged: list[Branch] = []
        for start, stop, rest in branches:
            if merged and merged[-1][1] == start and merged[-1][2] is rest:
                start = merged.pop()[0]
            merged.append((start, stop, rest))
        if (key := tuple(merged)) not in self._made:
            self._made[key] = WordGraph(key)
        return self._made[key]
