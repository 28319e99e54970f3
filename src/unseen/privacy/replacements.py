"""Which value stands in for which, in all tables."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from random import Random

from unseen.privacy.identifiers import (
    FindChecks,
)
from unseen.privacy.inventing import Inventor
from unseen.privacy.safety import Safety

_TRIES = 200


@dataclass
class Replacements:
    """What all tables share."""

    inventor: Inventor
    safety: Safety
    real: set[str]
    """The personal values, in lower case. None is invented by chance."""
    find_checks: FindChecks
    domains: Collection[str] = ()
    """The mail domains that a CHECK or a user's rule asks for."""
    values: dict[str, str] = field(default_factory=dict)
    """By real value, its stand-in."""
    used: set[str] = field(default_factory=set)
    logins: set[str] = field(default_factory=set)

    def value(self, old: str, invent: Callable[[Random, int], str]) -> str:
        """The same wherever it recurs. `invent` is also told how often it has been tried."""
        if old not in self.values:
            rng = self.inventor.random_for(old)
            for turn in range(_TRIES):
                if (new := invent(rng, turn)).lower() != old.lower() and self.claim(new):
                    break
            self.values[old] = new
        return self.values[old]

    def claim(self, new: str) -> bool:
        """False if it is real, or stands for another value already."""
        is_free = (key := new.lower()) not in self.real and key not in self.used
        self.used.add(key)
        return is_free
