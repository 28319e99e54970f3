"""Invented values of each kind. Where the shape of a value matters, they keep it."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np
from stdnum import iban, luhn

from unseen.errors import UnseenError
from unseen.messages import quoted
from unseen.synthesis.related.numbering import scrambled

_DOMAINS = "example.com", "example.org", "example.net"  # reserved by RFC 2606
_LABEL = re.compile(r"\$?\w{1,16}\$(\d+\$)?|[a-z]{2,6}_((live|test)_)?|")  # as bcrypt's $2b$12$ is
_LETTERS = re.compile(r"[^\W\d_]+")
_WEEKS = 4


class Inventor:
    def __init__(self, faker: Any, seed: int) -> None:
        self._faker, self._rng = faker, np.random.Generator(np.random.PCG64(seed))
        faker.seed_instance(seed)
        self._shaped: dict[str, Callable[[str], str]] = {
            "coordinate": lambda old: self._ending(old, len(re.split("[.,]", old)[0]) + 3),
            "credit_card_number": self._card,
            "date_of_birth": self._birthday,
            "iban": self._iban,
            "password": lambda old: self._ending(old, _end_of(_LABEL, old)),
            "phone_number": lambda old: self._ending(old, len(old) * 2 // 5),
            "postcode": lambda old: self._ending(old, len(old) - 3),
            "ssn": lambda old: self._ending(old, 0),
            "text": lambda old: str(faker.sentence(min(max(len(old.split()), 3), 200))),
        }

    def check(self, kind: str) -> None:
        providers = self._faker.get_providers()
        if kind not in self._shaped and not any(hasattr(provider, kind) for provider in providers):
            raise UnseenError(
                f"{quoted(kind)} is no method of Faker; try name, email, text or blank"
            )
        try:
            self.value(kind, "2000-01-01")
        except (TypeError, AttributeError):
            raise UnseenError(f"Faker's {quoted(kind)} makes no value by itself") from None

    def value(self, kind: str, old: str) -> str:
        if kind in self._shaped:
            return self._shaped[kind](old)
        return str(getattr(self._faker, kind)()).replace("\n", ", ")

    def scrambled(self, old: str) -> str:
        local, at, _ = old.rpartition("@")
        return f"{scrambled(local, self._rng)}@{_DOMAINS[0]}" if at else scrambled(old, self._rng)

    def person(self) -> tuple[str, str]:
        return self._faker.first_name(), self._faker.last_name()

    def address(self, pattern: str | None, person: tuple[str, str] | None, is_email: bool) -> str:
        """A user name or an e-mail address."""
        if pattern and person:
            first, last = ("".join(_LETTERS.findall(name)) for name in person)
            forms = [way(name) for name in (first, last) for way in (str.lower, str.upper, str)]
            local = pattern.format(*forms, digits=self._rng.integers(1, 100))
        else:
            local = self._faker.user_name()
        return f"{local}@{self.one_of(_DOMAINS)}" if is_email else local

    def one_of(self, options: Sequence[str]) -> str:
        return options[int(self._rng.integers(len(options)))]

    def _ending(self, old: str, kept: int) -> str:
        """The beginning of a phone number or a postal code is its place, and so fits the row."""
        return old[:kept] + scrambled(old[kept:], self._rng)

    def _card(self, old: str) -> str:
        start = self._ending(old[:-1], 2)
        return start + luhn.calc_check_digit(re.sub(r"\D", "", start))

    def _iban(self, old: str) -> str:
        new = self._ending(old, 8)
        return (
            new[:2] + iban.calc_check_digits(new) + new[4:]
            if new[:2].isalpha() and re.fullmatch(r"[\w ]+", new)
            else new
        )

    def _birthday(self, old: str) -> str:
        """Some weeks off if it is in ISO form, and else some years."""
        try:
            days = int(self._rng.choice([-1, 1]) * self._rng.integers(1, 7 * _WEEKS))
            return f"{date.fromisoformat(old[:10]) + timedelta(days)}{old[10:]}"
        except (ValueError, OverflowError):
            # Four years earlier, the day still exists.
            return re.sub(r"\d{4}", lambda year: str(int(year[0]) - 4), old, count=1)


def pattern_of(address: str, person: tuple[str, str]) -> str | None:
    """How an address is made of a name, for `Inventor.address`. None if it is not.

    >>> [pattern_of(one, ("Ann", "Lee")) for one in ("ann.LEE42@acme.org", "alee@acme.org")]
    ['{0}.{4}{digits}', '{0[0]}{3}']
    """
    names = ["".join(_LETTERS.findall(name)).lower() for name in person]
    parts = "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True) if name)
    pattern, is_named = "", False
    for piece in re.findall(rf"(?i){parts or '$^'}|\d+|.", address.partition("@")[0]):
        case = 0 if piece.islower() else 1 if piece.isupper() else 2
        initials = [at for at, name in enumerate(names) if name[:1] == piece.lower()]
        if piece.lower() in names and len(piece) > 1:
            pattern, is_named = f"{pattern}{{{3 * names.index(piece.lower()) + case}}}", True
        elif piece.isalpha():
            if not initials:
                return None
            pattern += f"{{{3 * initials[0] + case}[0]}}"
        else:
            pattern += "{digits}" if piece.isdigit() else piece.strip("{}")
    return pattern if is_named else None


def _end_of(pattern: re.Pattern[str], text: str) -> int:
    found = pattern.match(text)
    return found.end() if found and found.end() < len(text) / 2 else 0
