"""Text that keeps its structure and its safe words, while the rest is replaced piece by piece."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from ipaddress import IPv4Address, ip_network
from itertools import pairwise
from random import Random

from unseen.privacy import vocabulary
from unseen.privacy.identifiers import (
    CROWD,
    new_secret,
    scrambled,
)
from unseen.privacy.inventing import shared_ends
from unseen.privacy.labels import OF_THINGS
from unseen.privacy.members import KEYS, Member
from unseen.privacy.names import Names
from unseen.privacy.people import People
from unseen.privacy.replacements import Replacements
from unseen.privacy.tokens import Token, numbers_in, tokens_of
from unseen.privacy.vocabulary import HARMLESS, TITLES, is_ordinary
from unseen.privacy.words import WORD, folded, in_case_of, is_unspaced, words_in

_DOMAINS = "example.com", "example.org", "example.net"  # reserved by RFC 2606
_UNROUTED = int(IPv4Address("198.18.0.0")), 1 << 17  # reserved by RFC 2544
_FINE_DECIMALS = re.compile(r"(\d+[.,]\d\d)(\d{2,})")  # the last place a point within a kilometre
_LOGIN = re.compile(r"\w+(?:[.-]\w+)*")
_OF_STREETS, _OF_TEXTS = 0.04, 0.25  # the share of words that shows a part of them to be formulaic


class Texts:
    """Those of one table."""

    def __init__(
        self, members: Sequence[Member], people: People, shared: Replacements, names: Names
    ) -> None:
        self._members, self._people, self._shared = members, people, shared
        self._safety, self._inventor = shared.safety, shared.inventor
        self._names = names
        self.keeps = cache(shared.safety.keeps)
        self._ends = cache(
            lambda member: shared_ends(
                words_in(" ".join(member.distinct)), _OF_STREETS if member.kind else _OF_TEXTS
            )
        )
        self.repeats_a_person = cache(self._mostly_known)
        self._plain = [member for member in members if not member.kind and not member.has_words]
        self._number_starts = cache(
            lambda member: Counter(
                start for own in numbers_in(member.distinct) for start in _starts_of(own)
            )
        )
        self._common_pairs = cache(self._pairs_of_a_crowd)
        self._common_words = cache(
            lambda member: sorted(
                word
                for word in self._safety.common_in(member)
                if word.isalpha() and self.keeps(word, member)
            )
        )

    def new(self, member: Member, text: str, row: int) -> str:
        shared = self._shared
        if text in shared.values and self.repeats_a_person(member):
            return shared.values[text]
        tokens, pieces, done = list(tokens_of(text)), list[str](), 0
        logins = [
            ("login", *found.span())
            for found in (_LOGIN.finditer(text) if shared.logins else ())
            if found[0] in shared.logins and text[found.end() : found.end() + 1] != "@"
        ]
        named = self._named(member, text, tokens)
        is_own = member.kind in ("text", "street_address") and self._safety.is_rare(text, member)
        is_own &= not self._safety.is_public(member)
        before, replaced_to = "", -1
        for kind, start, end in (
            sorted(logins + tokens, key=lambda token: token[1]) if logins else tokens
        ):
            if start < done:
                continue
            old = text[start:end]
            if kind == "digits" and member.kind == "street_address" and _names_a_street(text, end):
                new = old
            elif kind != "word":
                is_telling = is_own or start == replaced_to  # as the digits of jsmith42 are
                new = self._other_token(member, kind, old, row, is_telling)
            elif start in named:
                new = self._names.stand_in(old)
            elif not self.keeps(old, member):
                new = self._unsafe_word(member, old, row)
            elif (
                is_own
                and member.kind == "text"
                and before
                and (before, folded(old)) not in self._common_pairs(member)
                and text[start - 1] == " "
            ):
                new = self._other_word(member, old, text)
            else:
                new = old
            before = folded(old) if kind == "word" else ""
            replaced_to = end if kind == "word" and new != old and len(old) > 4 else -1
            pieces += text[done:start], new
            done = end
        return "".join(pieces) + text[done:]

    def holding(self, held: Sequence[Member], member: Member, text: str) -> str:
        """A text that holds other cells of its row holds their new texts."""
        row = member.first_rows[text]
        new = {old: own.new.get(old, old) for own in held if (old := own.by_row.get(row))}
        choices = "|".join(map(re.escape, sorted(new, key=len, reverse=True))) or "(?!)"
        parts = re.split(rf"(?<![^\W_])({choices})(?![^\W_])", text)
        return "".join(
            new[part] if at % 2 else self.new(member, part, row) for at, part in enumerate(parts)
        )

    def login(self, text: str, row: int, rng: Random, turn: int) -> str:
        # A number that the row has elsewhere, such as its id, is no part of a person.
        cells = {member.by_row.get(row) for member in self._plain}
        new = self._names.new_login(text, row)
        new = re.sub(r"\d+", lambda own: own[0] if own[0] in cells else scrambled(own[0], rng), new)
        if turn > 2 and new.lower() == text.lower() and WORD.search(new):
            return WORD.sub(
                lambda own: in_case_of(own[0], self._inventor.word(f"{own[0]}s")[:-1]), new, 1
            )
        return new + str(rng.randrange(10 ** (turn // 10 + 1))) * (turn > 4)

    def _email(self, text: str, row: int) -> str:
        local, sign, domain = text.rpartition("@" if "@" in text else "%40")  # as in a URL
        if domain.lower() not in self._shared.domains:
            reserved = self._inventor.random_for(domain.lower()).choice(_DOMAINS)
            domain = reserved.upper() if domain.isupper() else reserved

        def invent(rng: Random, turn: int) -> str:
            is_login = local in self._shared.logins and not turn
            own = self._shared.values[local] if is_login else self.login(local, row, rng, turn)
            return own + sign + domain

        if text not in self._shared.values and text.lower() in self._shared.values:
            return self._shared.values[text.lower()]
        return self._shared.value(text, invent)

    @property
    def has_homes(self) -> bool:
        return self._people.are_known or any(own.kind == "street_address" for own in self._members)

    def blurred(self, text: str) -> str:
        """A coordinate moves alike wherever it stands, with however many decimals."""

        def moved(number: re.Match[str]) -> str:
            coarse, fine = number.groups()
            rng = self._inventor.random_for(coarse.replace(",", "."), fine[:3])
            return coarse + "".join(rng.choices(string.digits, k=len(fine) - 1)) + "5"

        return _FINE_DECIMALS.sub(moved, text)

    def _mostly_known(self, member: Member) -> bool:
        """Whether it repeats personal values of another column. Short numbers do so by chance."""
        texts = member.sample()
        known = [text for text in texts if text in self._shared.values]
        return sum(member.has_words or len(text) > 6 for text in known) >= len(texts) / 2

    def _other_token(self, member: Member, kind: str, old: str, row: int, is_own: bool) -> str:
        """`is_own` says that the text is one person's street or prose, so its digits tell too."""
        shared = self._shared
        if kind == "email":
            return self._email(old, row)
        if kind == "ip":
            is_local = re.match(r"127\.|0\.0\.0\.0", old) or "thing" in member.meanings
            is_local = is_local or _is_a_network(old, member.by_row[row])
            return old if is_local else shared.value(old, lambda rng, _: _new_ip(old, rng))
        if kind in ("login", "password") or (old in shared.values and len(old) > 6):
            return shared.value(old, lambda rng, _: new_secret(old, rng))
        if kind == "token":
            is_kept = self.keeps(old, member)
            return old if is_kept else shared.value(old, lambda rng, _: new_secret(old, rng))
        if any(own.by_row.get(row) == old for own in self._plain if own is not member):
            return old
        if kind == "decimal":
            is_place = self.has_homes and self._safety.is_rare(member.by_row[row], member)
            return self.blurred(old) if is_place else old
        if kind == "number" and not self.keeps(old, member) and "thing" not in member.meanings:
            starts = self._number_starts(member)
            kept = max(
                [len(old) // 4, *(len(own) for own in _starts_of(old) if starts[own] >= CROWD)]
            )
            return shared.value(old, lambda rng, _: old[:kept] + scrambled(old[kept:], rng))
        if kind == "digits" and is_own and (len(old) < 4 or not self.keeps(old, member)):
            rng = self._inventor.random_for(member.by_row[row], old)
            return next(new for new in iter(lambda: scrambled(old, rng), None) if new != old)
        return old

    def _named(self, member: Member, text: str, tokens: Sequence[Token]) -> set[int]:
        """Where the words of a name start, as in Dr Baker or Ann Lee, however common it is."""
        if member.label == KEYS or not member.meanings.isdisjoint(OF_THINGS):
            return set()
        found, is_street = set[int](), member.kind == "street_address"
        for (kind, start, end), (other, after, last) in pairwise(tokens):
            one, two = text[start:end], text[after:last]
            if kind != "word" or other != "word" or text[end:after] not in (" ", ". ", ", "):
                continue
            if not (one[0].isupper() and two[0].isupper()) or is_street:
                continue
            first, second = folded(one), folded(two)
            if (
                f"{one} {two}".lower() in self._shared.real
                or f"{two} {one}".lower() in self._shared.real
            ):
                found |= {start, after}
            elif second in HARMLESS or self._safety.is_public(member) or text[end] == ",":
                continue
            elif first in TITLES and one.istitle() and two.istitle():
                found.add(after)
            elif (
                not is_ordinary(first)
                and not is_ordinary(second)
                and self._is_a_full_name(first, second)
            ):
                found |= {start, after}
        return found

    def _is_a_full_name(self, first: str, second: str) -> bool:
        locales = self._names.locale, vocabulary.locales()["en_US"]
        is_given = len(first) > 2 and any(first in locale.first for locale in locales)
        return is_given and second in vocabulary.surnames()

    def _unsafe_word(self, member: Member, word: str, row: int) -> str:
        key, inventor = folded(word), self._inventor
        if key in self._safety.personal:
            return self._names.stand_in(word)
        if key not in inventor.known and (made := self._names.within(word, row)):
            return made
        if member.kind == "text" and word.islower():
            return inventor.in_prose(word, self._names.locale)
        if member.kind == "street_address" or is_unspaced(word):
            start, end = self._kept_ends(member, key)
            if (start or end or is_unspaced(word)) and len(key) == len(word):
                return in_case_of(word, inventor.word(word, start, end))
            return self._names.stand_in(word)
        if word.istitle() and vocabulary.is_name(key) and not is_ordinary(key):
            return self._names.stand_in(word)
        return in_case_of(word, inventor.word(word))

    def _kept_ends(self, member: Member, key: str) -> tuple[int, int]:
        """How much stays of a word that is made of several, such as a province or a street."""
        starts, ends = self._ends(member)
        places = vocabulary.regions() if is_unspaced(key) else frozenset()
        start = max(
            (at for at in range(len(key) - 1) if key[:at] in starts or key[:at] in places),
            default=0,
        )
        return start, max(
            (at for at in range(1, len(key) - start - 1) if key[-at:] in ends), default=0
        )

    def _other_word(self, member: Member, word: str, text: str) -> str:
        """Common words in a rare order are still one person's sentence."""
        words = self._common_words(member) or [word]
        return in_case_of(word, self._inventor.random_for(text, word).choice(words))

    def _pairs_of_a_crowd(self, member: Member) -> set[tuple[str, str]]:
        holders = defaultdict[tuple[str, str], set[int]](set)
        for text, people in self._safety.holders(member).items():
            for pair in pairwise(words_in(text)):
                if len(holders[pair]) < self._people.crowd:
                    holders[pair] |= people
        return {pair for pair, people in holders.items() if len(people) >= self._people.crowd}


def _names_a_street(text: str, end: int) -> bool:
    """Whether the number that ends there is a street's, as in 12 West 42 Street."""
    rest = words_in(text[end:])
    return (
        len(rest) == 1 and not re.search(r"\d", text[end:]) and rest[0] in vocabulary.street_words()
    )


def _starts_of(number: str) -> list[str]:
    """Its first groups of digits, with at least four digits left after them."""
    return [number[: own.end()] for own in re.finditer(r"\D(?=(\D*\d){4})", number)]


def _is_a_network(address: str, text: str) -> bool:
    """Whether it begins a range, as in 10.3.12.128/26, and so is no one's."""
    size = re.search(rf"{re.escape(address)}/\d+", text)
    with suppress(ValueError):
        return size is not None and ip_network(size[0]).num_addresses > 1
    return False


def _new_ip(old: str, rng: Random) -> str:
    """In a range that is reserved, and so is no one's."""
    if ":" in old:
        return "2001:db8::" + ":".join(f"{rng.randrange(1, 1 << 16):x}" for _ in range(3))
    return str(IPv4Address(_UNROUTED[0] + rng.randrange(_UNROUTED[1])))
