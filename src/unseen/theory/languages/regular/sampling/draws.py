"""Orders through the strings of one length, in batches, that can be resumed from a position."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from unseen.theory.languages.protocols import Bookmarks
from unseen.theory.languages.regular.sampling.bulk import MAX_RANKS, Array, ChanceTable, RankTable
from unseen.theory.languages.regular.sampling.word_graph import WordGraph

FIRST_BATCH, LARGEST_BATCH = 16, 16_384
_BATCH_CHARACTERS = 1 << 20
_SORTED_UP_TO = 4096  # a few bits mix poorly, so a small shuffle is a sort by random keys
_MIXERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xD6E8FEB86659FD93, 0x9E3779B97F4A7C15)


class Draw(ABC):
    """The strings of disjoint graphs of one length, each once."""

    def __init__(self, graphs: Sequence[WordGraph], seed: str, bookmarks: Bookmarks) -> None:
        self.size = sum(part.size for part in graphs)
        name = repr((seed, f"{self.size:x}", graphs[0].first))
        digest = hashlib.blake2b(name.encode()).digest()
        self._keys = np.frombuffer(digest, "<u8")
        self._bookmarks, self._name = bookmarks, digest[:12].hex()
        self._position = bookmarks.get(self._name, 0)

    @abstractmethod
    def take(self, count: int) -> list[str]:
        """Fewer than `count` only at the end."""

    def mark(self) -> None:
        self._bookmarks[self._name] = self._position


class _Ranked(Draw):
    def __init__(self, graphs: Sequence[WordGraph], seed: str, bookmarks: Bookmarks) -> None:
        super().__init__(graphs, seed, bookmarks)
        self._table = RankTable(graphs)

    def take(self, count: int) -> list[str]:
        return self._table.at(self._ranks(count))

    def _ranks(self, count: int) -> Array:
        start, self._position = self._position, min(self._position + count, self.size)
        return np.arange(start, self._position, dtype=np.int64)


class _Shuffled(_Ranked):
    """A keyed permutation of the ranks. It stores nothing, so the last costs what the first did."""

    def _ranks(self, count: int) -> Array:
        if self.size <= _SORTED_UP_TO:
            lots = np.random.PCG64(self._keys.tolist()).random_raw(self.size)
            return lots.argsort(kind="stable")[super()._ranks(count)]
        bits = (self.size - 1).bit_length()
        found = np.empty(0, np.int64)
        while (missing := count - len(found)) and self._position < 1 << bits:
            tries = min((missing << bits) // self.size + 8, (1 << bits) - self._position)
            ranks = self._mixed(np.arange(tries, dtype=np.uint64) + np.uint64(self._position), bits)
            hits = np.flatnonzero(ranks < self.size)[:missing]
            self._position += int(hits[-1]) + 1 if len(hits) == missing else tries
            found = np.concatenate([found, ranks[hits]])
        return found

    def _mixed(self, numbers: Array, bits: int) -> Array:
        """Each step is one-to-one on numbers of so many bits."""
        for key, odd in zip(self._keys, _MIXERS, strict=False):
            numbers += key
            numbers *= np.uint64(odd)
            numbers &= np.uint64((1 << bits) - 1)
            numbers ^= numbers >> np.uint64((bits + 1) // 2)
        return numbers.view(np.int64)


class _Chanced(Draw):
    """Independent draws, among so many strings that none is missed.

    None repeats, because each sets a bit chosen by its hash, and is dropped if that was set.
    """

    def __init__(self, graphs: Sequence[WordGraph], seed: str, bookmarks: Bookmarks) -> None:
        super().__init__(graphs, seed, bookmarks)
        self._table = ChanceTable(graphs)
        self._hashes: list[Array] = []
        self._drawn = 0
        self._bits = np.zeros(0, np.uint8)

    def take(self, count: int) -> list[str]:
        values: list[str] = []
        while missing := count - len(values):
            rng = np.random.Generator(np.random.PCG64([*self._keys[:2].tolist(), self._position]))
            tries = missing + missing // 16 + 1
            self._position += tries
            matrix = self._table.random(tries, rng)
            new = self._new(matrix)[:missing]
            values += self._table.strings(matrix.take(new, axis=1, mode="clip"))
        return values

    def _new(self, matrix: Array) -> Array:
        """The columns whose bit was not set."""
        self._drawn += matrix.shape[1]
        if len(self._bits) < 2 * self._drawn:
            self._bits = np.zeros(8 << self._drawn.bit_length() - 1, np.uint8)
            for earlier in self._hashes:
                self._set_bits(earlier)
        hashes = np.einsum("i,ij->j", np.random.PCG64(0).random_raw(len(matrix)), matrix)
        hashes, firsts = np.unique(hashes, return_index=True)
        self._hashes.append(hashes)
        return np.sort(firsts[self._set_bits(hashes)])

    def _set_bits(self, hashes: Array) -> Array:
        """Which of them were clear."""
        places = (hashes >> np.uint64(62 - len(self._bits).bit_length())).view(np.int64)
        cells, masks = places >> 3, (1 << (places & 7)).astype(np.uint8)
        clear: Array = self._bits.take(cells) & masks == 0
        np.bitwise_or.at(self._bits, cells, masks)
        return clear


def in_order(strings: WordGraph, length: int, bookmarks: Bookmarks) -> Iterator[str]:
    def batches(part: WordGraph) -> Iterator[list[str]]:
        draw = _Ranked([part], "in order", bookmarks)
        for count in _batch_sizes(length):
            if not (batch := draw.take(count)):
                return
            yield batch
            draw.mark()

    return chain.from_iterable(chain.from_iterable(map(batches, strings.pieces(MAX_RANKS))))


def shuffled(
    graphs_of: Callable[[int], list[WordGraph]],
    weights: Mapping[int, int],
    seed: str,
    bookmarks: Bookmarks,
) -> Iterator[list[str]]:
    """Batches in which lengths come by weight, each for as long as it has strings."""
    left = dict(sorted(weights.items()))
    draws: dict[int, Draw | None] = {}
    rng = np.random.Generator(np.random.PCG64(list(hashlib.blake2b(seed.encode()).digest()[:16])))
    sizes = _batch_sizes(max(weights, default=0))
    while left:
        totals = np.cumsum(list(left.values()))
        count = next(sizes)
        shares = [count]
        if len(left) > 1:
            picks = totals.searchsorted(rng.random(count) * totals[-1], "right")
            shares = np.bincount(picks).tolist()
        batch: list[str] = []
        for length, share in zip(list(left), shares, strict=False):
            if share and length not in draws:
                draws[length] = _random_draw(graphs_of(length), seed, bookmarks)
            values = draw.take(share) if share and (draw := draws[length]) else []
            batch += values
            if len(values) < share:
                del left[length]
        if len(shares) > 1:
            batch = list(map(batch.__getitem__, rng.random(len(batch)).argsort().tolist()))
        yield batch
        for used in filter(None, draws.values()):
            used.mark()


def _random_draw(graphs: list[WordGraph], seed: str, bookmarks: Bookmarks) -> Draw | None:
    if not graphs:
        return None
    small = sum(part.size for part in graphs) <= MAX_RANKS
    return (_Shuffled if small else _Chanced)(graphs, seed, bookmarks)


def _batch_sizes(length: int) -> Iterator[int]:
    """The same for any number of values wanted, so a longer run begins as a shorter one does."""
    count, largest = FIRST_BATCH, min(LARGEST_BATCH, _BATCH_CHARACTERS // (length + 1) + 1)
    while True:
        yield min(count, largest)
        count = min(4 * count, largest)
