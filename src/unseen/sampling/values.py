"""New single values from the sampler, with each layout at its share of the examples."""

import hashlib
from collections.abc import Callable, Iterator
from itertools import compress, filterfalse

import numpy as np

from unseen.errors import Exhausted
from unseen.languages.protocols import Bookmarks
from unseen.rulebook.rulebook import Rulebook
from unseen.rulebook.values import ValueBook
from unseen.sampling.sampler import Sampler
from unseen.sampling.steering import steered
from unseen.sampling.widths import Widths

_FIRST_BATCH, _LARGEST_BATCH = 512, 16_384
_BATCH_CHARACTERS = 1 << 21
# The share of a batch that is new: below the first, draws widen, and below the second the layout
# has run out.
_POOR_YIELD, _SPENT_YIELD = 0.2, 0.005


def counted_values(rules: ValueBook, seed: int, bookmarks: Bookmarks) -> Iterator[list[str]]:
    """Batches in which a counter goes on from its next value, in order. None if there is none."""
    for book in rules.filled:
        for field in book.unbounded & rules.next.keys():
            domain, name = book.domains[field], f"counter {rules.descriptions()}"
            first, step = max(rules.next[field], bookmarks.get(name, -np.inf)), domain.step or 1
            sampler, turn = Sampler(steered(book)), 0
            while first <= domain.high:
                bookmarks[name] = int(first)  # a later run skips what a ledger has of this batch
                rng = np.random.Generator(np.random.PCG64([seed % (1 << 128), turn]))
                count = min(_FIRST_BATCH << turn, _LARGEST_BATCH)
                records = sampler.draw(count, rng, Widths())
                [texts], obeying = sampler.spell(
                    sampler.with_fields(records, {field: first + step * np.arange(count)})
                )
                if not obeying.any():  # a condition has ended it
                    return
                yield list(compress(texts, obeying.tolist()))
                first, turn = first + step * count, turn + 1


def drawn_values(
    rules: ValueBook,
    seed: int,
    bookmarks: Bookmarks,
    given: set[str],
    may_widen: Callable[[], bool] = lambda: True,
) -> Iterator[list[str]]:
    """Batches of values that are new to `given`, until the sampler finds next to none.

    It also ends where it would have to draw more widely and `may_widen` says not to.
    """
    described = f"{seed} {rules.descriptions()}".encode(errors="replace")
    name = hashlib.blake2b(described).hexdigest()[:24]
    streams = [_Stream(model, may_widen) for model in rules.filled]
    turn = bookmarks.get(name, 0)
    largest = min(
        _LARGEST_BATCH, _BATCH_CHARACTERS // (1 + max(map(len, rules.examples), default=0))
    )
    count = _FIRST_BATCH
    while streams := [stream for stream in streams if not stream.spent]:
        rng = np.random.Generator(np.random.PCG64([seed % (1 << 128), turn]))
        weights = np.array([stream.weight for stream in streams])
        shares = rng.multinomial(min(count, largest), weights / weights.sum())
        batch: list[str] = []
        for stream, share in zip(streams, shares, strict=True):
            batch += stream.take(share, rng, given)
        turn = bookmarks[name] = turn + 1
        count = min(2 * count, largest)
        # The values of one layout are in random order already.
        yield rng.permutation(np.array(batch, object)).tolist() if len(streams) > 1 else batch


class _Stream:
    """The new values of one layout. It draws more widely as they grow scarce."""

    def __init__(self, book: Rulebook, may_widen: Callable[[], bool]) -> None:
        self._may_widen = may_widen
        self._book, self.weight = book, book.records.count
        self._sampler: Sampler | None = None
        self._widths, self._ready, self.spent = Widths(), list[str](), False

    def take(self, count: int, rng: np.random.Generator, given: set[str]) -> list[str]:
        while len(self._ready) < count and not self.spent:
            try:
                self._sampler = sampler = self._sampler or Sampler(steered(self._book))
            except Exhausted:  # no value of this layout meets the conditions
                self.spent = True
                break
            tried = max(count - len(self._ready), _FIRST_BATCH // 4) * 9 // 8
            [texts], obeying = sampler.spell(
                sampler.draw(tried, rng, self._widths), self._widths.keep_likely
            )
            self._ready += (new := _claimed(list(compress(texts, obeying.tolist())), given))
            self.spent = not self._widths.keep_likely and len(new) <= _SPENT_YIELD * tried
            if len(new) < _POOR_YIELD * max(obeying.sum(), tried / 10):
                self._widths.widen()
                self.spent |= not self._may_widen()
        count = len(self._ready) if self.spent else count
        taken, self._ready = self._ready[:count], self._ready[count:]
        return taken


def _claimed(texts: list[str], given: set[str]) -> list[str]:
    """Those that are new to `given`, each once. They are added to it."""
    new = texts if given.isdisjoint(texts) else list(filterfalse(given.__contains__, texts))
    expected = len(given) + len(new)
    given.update(new)
    return new if len(given) == expected else list(dict.fromkeys(new))
