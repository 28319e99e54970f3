"""One of several shares of a job, which have no key in common and know nothing of each other."""

import re
from typing import NamedTuple
from zlib import crc32

from unseen.errors import UnseenError
from unseen.messages import quoted

MOST_PARTS = 1000


class Part(NamedTuple):
    number: int = 1
    total: int = 1

    @classmethod
    def of(cls, given: object) -> "Part":
        """From I/N, or a pair of numbers, or None for the whole."""
        text = "/".join(map(str, given)) if isinstance(given, tuple | list) else str(given or "1/1")
        match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]) <= MOST_PARTS:
            raise UnseenError(
                f"a part is one of 1/N to N/N, for N up to {MOST_PARTS:,}, and not {quoted(text)}"
            )
        return cls(int(match[1]), int(match[2]))

    def has(self, key: object) -> bool:
        """Whether this value of a key is its own. A blank one is anyone's."""
        if key is None:
            return True
        # The product spreads a CRC's bits, whose lowest follow the last character closely.
        spread = crc32(str(key).encode(errors="surrogatepass")) * 0x9E3779B1 % 2**32
        return spread * self.total >> 32 == self.number - 1

    def first_turn(self, count: float) -> float:
        """Counters take turns. This is the first of its own, from so many steps on."""
        return count + (self.number - 1 - count) % self.total
