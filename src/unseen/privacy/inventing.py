"""Invented words and names. Each real word has one stand-in, in every column and table."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from hashlib import blake2b
from itertools import count
from math import inf
from random import Random

from unseen.privacy import vocabulary
from unseen.privacy.identifiers import CROWD
from unseen.privacy.vocabulary import BESIDE_NAMES, HARMLESS, Locale, is_ordinary
from unseen.privacy.words import WORD, folded, is_unspaced, script_of

_LETTERS = {  # consonants and vowels
    "LATIN": ("bcdfghklmnprstv", "aeiou"),
    "CYRILLIC": ("бвгдзклмнпрстф", "аеиоуя"),
    "GREEK": ("βγδκλμνπρστ", "αεηιοω"),
}
_PLAIN_TRIES, _TRIES = 12, 60
_ALIKE = 0.12  # the share of names in common, from which another locale may lend its own


class Inventor:
    """`key` is a secret that only all the data gives, so no reader can work a stand-in out.

    No stand-in is among the folded `real` words.
    """

    def __init__(self, key: bytes, real: set[str]) -> None:
        self._key, self._real, self._used = key, real, set[str]()
        self.known: dict[str, str] = {}
        """By folded word."""
        self.longest: dict[str, int] = {}
        """For folded words in columns of limited length, the most letters that a stand-in has."""
        self.is_ascii = False
        """Whether names need no accents, since addresses are spelt with them."""
        self._alphabet, self._free = cache(self._letters_of), cache(self._shuffled)

    def random_for(self, *about: object) -> Random:
        digest = blake2b(ascii(about).encode(), key=self._key, digest_size=16).digest()
        return Random(int.from_bytes(digest))

    def name(self, word: str, locale: Locale, role: str, sex: str = "") -> str:
        """`role` is first, middle or last, or whole for a name that is written as one word."""
        if script_of(word) != locale.script:
            locale = next(
                (own for own in _locales_by_size() if own.script == script_of(word)), locale
            )
        if script_of(word) != locale.script:
            return self.word(word)

        def draw(rng: Random, turn: int) -> str:
            if role == "whole":
                given = _pool(locale, "first", sex)
                return rng.choice(_pool(locale, "last", "")) + _spliced(given, rng, turn)
            free, longest = self._free(locale, role, sex), self.longest.get(folded(word), inf)
            fitting = (at for at in range(len(free) - 1, -1, -1) if len(free[at]) <= longest)
            if (at := next(fitting, None)) is not None:
                return free.pop(at)
            return _spliced(_pool(locale, role, sex), rng, _PLAIN_TRIES)

        return self._stand_in(word, draw)

    def word(self, word: str, kept_start: int = 0, kept_end: int = 0) -> str:
        """Of the same length and script."""

        def draw(rng: Random, turn: int) -> str:
            size = max(len(word) - kept_start - kept_end, 1) + (turn > _TRIES / 2)
            middle = self._made_up(script_of(word), size, rng)
            return word[:kept_start].lower() + middle + word[len(word) - kept_end :].lower()

        return self._stand_in(word, draw)

    def in_prose(self, word: str, locale: Locale) -> str:
        """A word of the dictionary where one fits, so that the text can still be read."""
        pool = _words_by_length(locale.code[:2], script_of(word)).get(len(word))

        def draw(rng: Random, turn: int) -> str:
            if pool and turn < _PLAIN_TRIES:
                return rng.choice(pool)
            return self._made_up(script_of(word), len(word) + (turn > _TRIES / 2), rng)

        return self._stand_in(word, draw)

    def _stand_in(self, word: str, draw: Callable[[Random, int], str]) -> str:
        if (key := folded(word)) not in self.known:
            rng, longest = self.random_for(key), self.longest.get(key)
            for turn in count():
                new = draw(rng, turn)[:longest]
                if turn > _TRIES:
                    new = self._made_up(script_of(word), len(word) + turn // _TRIES - 1, rng)
                is_free = (own := folded(new)) not in self._real and own not in self._used
                if is_free and own not in HARMLESS:
                    break
            self._used.add(own)
            self.known[key] = new
        return self.known[key]

    def _shuffled(self, locale: Locale, role: str, sex: str) -> list[str]:
        """The names that are not real. Those of the locale come last, after those of like ones."""
        others = (own for own in vocabulary.locales().values() if own.code[:2] == locale.code[:2])
        ours = locale.first | locale.last
        alike = {own: len(ours & (theirs := own.first | own.last)) / len(theirs) for own in others}
        kin = sorted((own for own in alike if alike[own] > _ALIKE), key=alike.__getitem__)
        rng, found = self.random_for(locale.code, role, sex), list[str]()
        for own in kin:
            names = [name for name in _pool(own, role, sex) if folded(name) not in self._real]
            names = (
                [name for name in names if name.isascii()]
                if self.is_ascii and own.script == "LATIN"
                else names
            )
            found += rng.sample(names, len(names))
        return [
            name for name in found if role != "first" or locale.sexes.get(folded(name), sex) == sex
        ]

    def _made_up(self, script: str, size: int, rng: Random) -> str:
        kinds, start = _LETTERS.get(script) or (self._alphabet(script),) * 2, rng.random() < 0.2
        return "".join(rng.choice(kinds[(at + start) % 2]) for at in range(size))

    def _letters_of(self, script: str) -> str:
        """Those that many real words have, and those of Faker's names."""
        counts = Counter(
            letter for word in self._real if script_of(word) == script for letter in {*word}
        )
        letters = {letter for letter, seen in counts.items() if seen >= CROWD}
        locale = next((own for own in _locales_by_size() if own.script == script), None)
        letters.update(
            "".join(locale.names("first"))
            if locale and len(letters) < 20
            else counts
            if len(letters) < 8
            else ""
        )
        return (
            "".join(sorted(own for own in letters if own.isalpha() and script_of(own) == script))
            or "x"
        )


def shared_ends(words: Iterable[str], share: float) -> tuple[set[str], set[str]]:
    """The beginnings and endings that a crowd of these words have, such as a word for street.

    An ending, or with no spaces a beginning too, must also be that of this `share` of them.
    """
    distinct = {*words}
    starts = Counter(
        word[:size] for word in distinct if is_unspaced(word) for size in range(2, len(word) - 1)
    )
    ends = Counter(
        word[-size:] for word in distinct for size in range(3 - is_unspaced(word), len(word) - 2)
    )
    least = max(CROWD, share * len(distinct))
    return {own for own in starts if starts[own] >= least}, {
        own for own in ends if ends[own] >= least
    }


def _spliced(pool: Sequence[str], rng: Random, turn: int) -> str:
    """Once most names are taken, the start of one is joined to the end of another."""
    one, other = rng.choice(pool), rng.choice(pool)
    if turn < _PLAIN_TRIES:
        return one
    return one[: rng.randint(min(2, len(one)), len(one))] + other[-(len(other) + 1) // 2 :].lower()


@cache
def _pool(locale: Locale, role: str, sex: str) -> list[str]:
    """Names of one word, that are no ordinary words. With no sex, given names suit both."""
    names = locale.names(role, sex) or locale.names(role) or locale.names("first", sex)
    if role == "first":
        suiting = [name for name in names if locale.sexes.get(folded(name), "") == sex]
        names = suiting if len(suiting) > _PLAIN_TRIES else names
    plain = [
        name
        for name in names
        if WORD.fullmatch(name) and not re.search("['\u2019]", name)
        if is_unspaced(name) or (len(name) > 2 and not is_ordinary(folded(name)))
        if folded(name) not in BESIDE_NAMES
    ]
    return plain or _pool(vocabulary.locales()["en_US"], "last", "")


@cache
def _locales_by_size() -> list[Locale]:
    everywhere = vocabulary.locales()
    by_size = sorted(
        everywhere.values(), key=lambda locale: -min(len(locale.first), len(locale.last))
    )
    return [everywhere["en_US"], *by_size]


@cache
def _words_by_length(language: str, script: str) -> dict[int, list[str]]:
    found, everywhere = defaultdict(list), vocabulary.dictionaries()
    codes = (code for code in ["en_US", *everywhere] if code.startswith(language))
    for word in everywhere[next(codes, "en_US")]:
        if word.isalpha() and word == word.lower() and script_of(word) == script:
            found[len(word)].append(word)
    return found
