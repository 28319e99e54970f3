"""Which real words may stay. One must be shown to be safe: not being recognised is not enough."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from statistics import median

from unseen.privacy import vocabulary
from unseen.privacy.identifiers import CROWD
from unseen.privacy.kinds import ADDRESSES, NAMES
from unseen.privacy.labels import OF_THINGS
from unseen.privacy.members import KEYS, Member
from unseen.privacy.people import People
from unseen.privacy.tokens import telling_tokens
from unseen.privacy.vocabulary import BESIDE_NAMES, HARMLESS, is_name, is_ordinary
from unseen.privacy.words import folded, label_words, words_in

_SETTINGS = 20  # the most distinct texts of a column of statuses or roles
_CATEGORY_WORDS = 4  # a text with more words is no mere category
_CODE = re.compile("[A-Z]{1,4}")


class Safety:
    """The words of `public` are in the schema, in the user's conditions or in kept columns."""

    def __init__(
        self, members: Sequence[Member], people: Mapping[str, People], public: Iterable[str]
    ) -> None:
        self._people, self._public = people, {word for text in public for word in words_in(text)}
        self.holders = cache(self._holders)
        self.common_in = cache(self._common_in)
        self.is_public = cache(self._is_public)
        self._follows_people = cache(self._mostly_has_names)
        self._common = set[str]()
        """Those that a crowd shares in some table."""
        by_table = defaultdict[str, list[Member]](list)
        self.personal = set[str]()
        """The words of names and logins."""
        for member in members:
            if member.kind in (*NAMES, *ADDRESSES):
                own = (text.partition("@")[0] for text in member.distinct)
                self.personal.update(word for word in words_in("\n".join(own)) if len(word) > 2)
            elif member.kind in (None, "text", "street_address") and member.has_words:
                by_table[member.table].append(member)
        self.personal -= BESIDE_NAMES
        self.personal -= {word for word in HARMLESS & self.personal if not is_name(word)}
        for table, texts in by_table.items():
            self._common |= self._shared(texts, people[table].crowd)
            for member in filter(self.is_public, texts):
                self._public.update(
                    word for text in member.distinct for word in telling_tokens(text)
                )

    def keeps(self, word: str, member: Member) -> bool:
        """The word is as it is written, and may be a random token or a long number."""
        key = folded(word)
        if member.kind == "street_address" and key in vocabulary.street_words():
            return True
        if key in self.personal and not self._is_namesake(key, member):
            return False
        if key in HARMLESS or (len(key) < 2 and key.isascii()):
            return True
        if key in self._common or key in self._public or self.is_public(member):
            return True
        if not self._is_lenient(member) or not key.isalpha():
            return False
        parts = label_words(word)
        is_plain = all(is_ordinary(part) or part in self._common for part in parts)
        cuts = range(3, len(key) - 2)
        is_plain |= any({key[:cut], key[cut:]} <= self._common for cut in cuts)
        is_code = bool(_CODE.fullmatch(word)) and (len(word) < 4 or not is_name(key))
        return is_code or is_plain or key in vocabulary.regions() or key in vocabulary.towns()

    def is_rare(self, text: str, member: Member) -> bool:
        return len(self.holders(member)[text]) < self._people[member.table].crowd

    def _is_lenient(self, member: Member) -> bool:
        """Whether a rare word is harmless there if it is an ordinary one, or a short code.

        Beside a person even such a word may tell, as cancer or HIV does.
        """
        is_of_things = not member.meanings.isdisjoint(["thing", "place"]) or member.label == KEYS
        return is_of_things or not self._people[member.table].are_known

    def _is_public(self, member: Member) -> bool:
        """Whether it is a public list: a look-up table's column, statuses or countries."""
        if member.kind not in (None, "text"):
            return False
        if self._people[member.table].is_lookup:
            return True
        texts = member.sample()
        if "setting" in member.meanings and len(texts) <= _SETTINGS:
            return all(len(words_in(text)) <= _CATEGORY_WORDS for text in texts)
        if not any(len(word) > 3 and word not in HARMLESS for word in words_in(" ".join(texts))):
            return False
        known = sum(
            folded(text.strip()).replace("_", " ") in vocabulary.regions() for text in texts
        )
        return known >= max(0.8 * len(texts), 2)

    def _is_namesake(self, key: str, member: Member) -> bool:
        """Whether someone's name means something else here, as Jordan or Baker may."""
        if self._follows_people(member):
            return False
        if is_ordinary(key):
            return True
        is_category = median(len(words_in(text)) for text in member.sample(50)) <= _CATEGORY_WORDS
        signs = is_category + self.is_public(member) + (key in self.common_in(member))
        return signs > 1 and not any("/" in text for text in member.sample(50))

    def _mostly_has_names(self, member: Member) -> bool:
        if not member.meanings.isdisjoint(OF_THINGS) or member.label == KEYS:
            return False
        texts = member.sample()
        holding = sum(
            any(word in self.personal and not is_ordinary(word) for word in words_in(text))
            for text in texts
        )
        return holding >= len(texts) / 2

    def _holders(self, member: Member) -> dict[str, set[int]]:
        """For each text, its people, up to a crowd."""
        found, of_rows = defaultdict[str, set[int]](set), self._people[member.table].of_rows
        for row, text in zip(member.rows, member.texts, strict=True):
            if len(own := found[text]) < CROWD:
                own.add(of_rows[row])
        return found

    def _common_in(self, member: Member) -> set[str]:
        return self._shared([member], self._people[member.table].crowd)

    def _shared(self, members: Collection[Member], crowd: int) -> set[str]:
        holders = defaultdict[str, set[int]](set)
        for member in members:
            for text, people in self.holders(member).items():
                for token in telling_tokens(text):
                    if len(own := holders[token]) < crowd:
                        own |= people
        return {token for token, people in holders.items() if len(people) >= crowd}
