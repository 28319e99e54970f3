"""Salted hashes of the examples and their keys, which tell only whether a guess is one of them."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b

_SIZE = 8  # bytes, so a new value is as good as never mistaken for an example


class Fingerprints:
    def __init__(self, salt: bytes, packed: bytes = b"") -> None:
        self.salt = salt
        self._hashes = {packed[at : at + _SIZE] for at in range(0, len(packed), _SIZE)}

    @property
    def packed(self) -> bytes:
        return b"".join(sorted(self._hashes))

    def update(self, texts: Iterable[str]) -> None:
        self._hashes.update(map(self._hash, texts))

    def among(self, texts: Sequence[str]) -> set[str]:
        return {text for text in texts if self._hash(text) in self._hashes}

    def __contains__(self, text: object) -> bool:
        return isinstance(text, str) and self._hash(text) in self._hashes

    def _hash(self, text: str) -> bytes:
        data = text.encode(errors="surrogatepass")
        return blake2b(data, digest_size=_SIZE, salt=self.salt).digest()
