"""The real values that identify someone, as salted hashes, and the search for them in any text."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from unseen.expressions.arrays import Array
from unseen.model.fingerprints import Fingerprints

SHORTEST = 8  # characters; a shorter text comes by chance too often to tell of anyone
_BITS = 22  # of the hash of a value's beginning, which says where to look


class RealValues:
    """Case is ignored."""

    def __init__(self, hashes: Fingerprints, lengths: dict[int, list[int]] | None = None) -> None:
        self._hashes, self._lengths = hashes, lengths or {}
        seed = int.from_bytes(hashes.salt)
        self._factors = (
            np.random.Generator(np.random.PCG64(seed))
            .integers(1 << 63, size=SHORTEST)
            .astype(np.uint64)
        )

    def update(self, values: Iterable[str]) -> None:
        texts = sorted(
            {_lower(value.strip()) for value in values if len(value.strip()) >= SHORTEST}
        )
        self._hashes.update(texts)
        starts = self._beginnings("".join(text[:SHORTEST] for text in texts))[::SHORTEST]
        for start, text in zip(starts.tolist(), texts, strict=True):
            own = self._lengths.setdefault(start, [])
            if len(text) not in own:
                own.append(len(text))

    def within(self, text: str) -> bool:
        lower = _lower(text)
        starts = enumerate(self._beginnings(lower).tolist())
        return any(
            self._length_at(lower, at, start) for at, start in starts if start in self._lengths
        )

    def found_in(self, texts: Sequence[str]) -> Iterator[tuple[int, str]]:
        """The place of each text that holds one, with that part of it."""
        whole = "\0".join(texts)
        lower, ends = _lower(whole), np.cumsum([len(text) + 1 for text in texts])
        starts = self._beginnings(lower)
        for at in np.flatnonzero(
            np.isin(starts, np.array([*self._lengths], int), kind="table")
        ).tolist():
            if length := self._length_at(lower, at, int(starts[at])):
                yield int(ends.searchsorted(at, "right")), whole[at : at + length]

    def stored(self) -> dict[str, Any]:
        salt, hashes = (
            base64.b64encode(packed).decode() for packed in (self._hashes.salt, self._hashes.packed)
        )
        return {"salt": salt, "hashes": hashes, "lengths": sorted(self._lengths.items())}

    @classmethod
    def restored(cls, given: dict[str, Any]) -> "RealValues":
        hashes = Fingerprints(*(base64.b64decode(given[key]) for key in ("salt", "hashes")))
        return cls(hashes, dict(given["lengths"]))

    def _length_at(self, text: str, at: int, start: int) -> int:
        return max(
            (
                length
                for length in self._lengths[start]
                if text[at : at + length] in self._hashes and at + length <= len(text)
            ),
            default=0,
        )

    def _beginnings(self, text: str) -> Array:
        """At each place, a short hash of the characters that begin there."""
        points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint64)
        if len(points) < SHORTEST:
            return np.zeros(0, np.int64)
        return (np.correlate(points, self._factors) >> np.uint64(64 - _BITS)).astype(np.int64)


def _lower(text: str) -> str:
    """Of the same length, so that places stay as they are."""
    return text.replace("\u0130", "i").lower()
