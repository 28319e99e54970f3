"""The names in one table, and the logins and e-mail addresses that are made of them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

from unseen.privacy import vocabulary
from unseen.privacy.inventing import Inventor
from unseen.privacy.kinds import NAMES, best_locale
from unseen.privacy.members import Member
from unseen.privacy.safety import Safety
from unseen.privacy.vocabulary import BESIDE_NAMES, HARMLESS, TITLES, Locale, is_name, is_ordinary
from unseen.privacy.words import WORD, folded, in_case_of, is_unspaced, words_in

_SEXES = {
    **{title: sex for title, sex in TITLES.items() if sex},
    **dict.fromkeys(
        [
            "f",
            "w",
            "k",
            "ж",
            "女",
            "女性",
            "female",
            "woman",
            "weiblich",
            "femme",
            "mujer",
            "feminino",
        ],
        "F",
    ),
    **dict.fromkeys(
        ["m", "h", "м", "男", "男性", "male", "man", "mannlich", "homme", "hombre", "masculino"],
        "M",
    ),
}
_UMLAUTS = str.maketrans({"\xe4": "ae", "\xf6": "oe", "\xfc": "ue"})
_PARTS = re.compile(r"[^\s,;._/&]+")


class Names:
    def __init__(self, members: Sequence[Member], safety: Safety, inventor: Inventor) -> None:
        self._all, self._safety, self._inventor = members, safety, inventor
        self.members = [member for member in members if member.kind in NAMES]
        self.members.sort(key=lambda member: member.kind != "first_name")

    @cached_property
    def locale(self) -> Locale:
        own = self.members or [member for member in self._all if member.kind]
        texts = (text.partition("@")[0] for member in own for text in member.sample())
        return best_locale(words_in(" ".join(texts)))

    def invent(self) -> None:
        """A stand-in for every word of a name, before any other text asks for one."""
        roles, sexes = dict[str, tuple[str, str]](), defaultdict[str, set[str]](set)
        for member in self.members:
            is_last_first = self._is_last_first(member)
            by_text = {
                text: list(self._roles(text, member, is_last_first)) for text in member.distinct
            }
            for row, text in member.by_row.items():
                sex = self._sex(row, member, by_text[text])
                for word, _ in by_text[text]:
                    sexes[folded(word)].add(sex)
            for word, role in chain.from_iterable(by_text.values()):
                roles.setdefault(folded(word), (word, role))
        for key, (word, role) in sorted(roles.items()):
            sex = "".join(sexes[key] - {""})
            sex = self.locale.sexes.get(key, sex) if role == "first" else sex
            self._inventor.name(word, self.locale, role, sex if len(sex) == 1 else "")
            if (spelt_out := word.lower().translate(_UMLAUTS)) != word.lower():
                self._inventor.known.setdefault(spelt_out, self._inventor.known[key])

    def new_name(self, text: str, row: int, member: Member) -> str:
        def new(found: re.Match[str]) -> str:
            word = found[0]
            if _is_initial(word):
                return in_case_of(word, self._initial(word, row, text))
            return word if self._is_beside(word, member) else self.stand_in(word)

        return WORD.sub(new, text)

    def stand_in(self, word: str) -> str:
        """For a word that is, or may well be, a name."""
        key = folded(word)
        if key not in self._inventor.known:
            is_given = key in vocabulary.given_names() and key not in self.locale.last
            sex = self.locale.sexes.get(key, "")
            self._inventor.name(word, self.locale, "first" if is_given else "last", sex)
        new = self._inventor.known[key]
        return in_case_of(word, folded(new) if word.isascii() and word.islower() else new)

    def within(self, word: str, row: int) -> str | None:
        """If the word is made of the row's names, as jsmith is, the same of the new ones."""
        key, own = folded(word), self._in_row(row)
        if not any(len(name) > 2 and name in key for name in own):
            return None
        parts = re.split(f"({'|'.join(sorted(own, key=len, reverse=True))})", key)
        unused = [name for name in own if name not in parts]

        def new(part: str) -> str:
            if not part or (part in HARMLESS and part not in own):
                return part
            if part in own:
                return folded(self._inventor.known[part])
            if whole := next((name for name in [*unused, *own] if name.startswith(part)), None):
                return folded(self._inventor.known[whole])[: len(part)]
            return self._inventor.word(part)

        return in_case_of(word, "".join(map(new, parts)))

    def new_login(self, text: str, row: int) -> str:
        """Or the part of an e-mail address before the @. Its digits are left as they are."""

        def new(found: re.Match[str]) -> str:
            word, key = found[0], folded(found[0])
            if _is_initial(word):
                return in_case_of(word, self._initial(word, row, text))
            is_plain = (
                key in HARMLESS or key in BESIDE_NAMES or (is_ordinary(key) and not is_name(key))
            )
            if is_plain and key not in self._in_row(row):
                return word
            made = self.within(word, row)
            if made:
                self._inventor.known.setdefault(key, made.lower())
            return made or in_case_of(word, folded(self.stand_in(word)))

        return WORD.sub(new, text)

    def _in_row(self, row: int) -> list[str]:
        """The folded words of its names, given names first."""
        texts = " ".join(member.by_row.get(row, "") for member in self.members)
        spelt_out = texts.lower().translate(_UMLAUTS)
        words = dict.fromkeys(words_in(texts) + words_in(spelt_out))
        return [word for word in words if word in self._inventor.known and len(word) > 1]

    def _initial(self, letter: str, row: int, text: str) -> str:
        others = [name for name in self._in_row(row) if name not in words_in(text)]
        if whole := next((name for name in others if name.startswith(folded(letter))), None):
            return folded(self._inventor.known[whole])[0]
        pool = [name for name in self.locale.names("first") if name.isascii() == letter.isascii()]
        return self._inventor.random_for(text, letter).choice(pool or [letter])[0]

    def _is_beside(self, word: str, member: Member) -> bool:
        """Whether it is a title, or a word of a company's name among those of people."""
        key = folded(word)
        if key in BESIDE_NAMES or key in HARMLESS:
            return not is_name(key) or (len(key) <= 3 and key in BESIDE_NAMES and key != "ben")
        return is_ordinary(key) and not is_name(key) and key in self._safety.common_in(member)

    def _is_last_first(self, member: Member) -> bool:
        texts = [words for text in member.sample() if len(words := words_in(text)) > 1]
        given, last = self.locale.first, self.locale.last
        return (
            sum(
                (own[1] in given) + (own[0] in last) - (own[0] in given) - (own[-1] in last)
                for own in texts
            )
            > 0
        )

    def _roles(self, text: str, member: Member, is_last_first: bool) -> Iterator[tuple[str, str]]:
        parts = [
            words
            for part in _PARTS.findall(text)
            if (
                words := [
                    w
                    for w in WORD.findall(part)
                    if not _is_initial(w) and not self._is_beside(w, member)
                ]
            )
        ]
        for at, words in enumerate(parts):
            for word in words:
                key, locale = folded(word), self.locale
                if member.kind != "name":
                    role = str(member.kind).removesuffix("_name")
                elif len(parts) == 1 and is_unspaced(word):
                    role = "whole"
                elif at == (0 if is_last_first else len(parts) - 1):
                    role = "last"
                else:
                    role = (
                        "last" if key in locale.last and key not in locale.first and at else "first"
                    )
                yield word, "middle" if role == "first" and key in locale.middle else role

    @cached_property
    def _sex_column(self) -> Member | None:
        def shows_sex(member: Member) -> bool:
            found = [_SEXES.get(folded(text).strip(". ")) for text in member.texts[:300]]
            return {"F", "M"} <= {*found} and found.count(None) < len(found) / 4

        return next(filter(shows_sex, self._all), None)

    def _sex(self, row: int, member: Member, words: Sequence[tuple[str, str]]) -> str:
        """By the given name, or else by what the row says."""
        given = [folded(word) for word, role in words if role == "first"]
        if member.kind == "last_name" and self.members[0].kind == "first_name":
            given = words_in(self.members[0].by_row.get(row, ""))
        if sex := next(filter(None, map(self.locale.sexes.get, given)), ""):
            return sex
        said = self._sex_column.by_row.get(row, "") if self._sex_column else ""
        return _SEXES.get(folded(said).strip(". "), "")


def _is_initial(word: str) -> bool:
    return len(word) == 1 and not is_unspaced(word)
