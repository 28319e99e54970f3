"""Which members hold personal or secret values. Those are replaced however common they are.

A kind is named after the method of Faker that makes such values.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import islice
from statistics import median

import numpy as np
from stdnum import iban, luhn

from unseen.expressions.arrays import present
from unseen.privacy import vocabulary
from unseen.privacy.births import dates_in
from unseen.privacy.identifiers import CROWD, OF_GOODS, is_random, scheme_of
from unseen.privacy.labels import OF_THINGS, meanings_of, subject_of
from unseen.privacy.members import KEYS, Member, held_members
from unseen.privacy.vocabulary import BESIDE_NAMES, HARMLESS, is_name, is_ordinary
from unseen.privacy.words import LETTER, WORD, folded, is_unspaced, script_of, words_in
from unseen.tables.encoders.codes import Code
from unseen.tables.encoders.column import column_for
from unseen.tables.encoders.pieces import Words
from unseen.tables.table import BLOB

BLANK, RARE_WORDS, CODE = "blank", "words", "code"
NAMES = "name", "first_name", "last_name"
ADDRESSES = "email", "user_name"
NUMBERS = "phone_number", "ssn", "iban", "credit_card_number"
OF_ONE_PERSON = *NAMES, *ADDRESSES, *NUMBERS, "date_of_birth"
"""A table with one of these kinds is about people."""

EMAIL = r"[\w.+%'-]{1,64}@[\w-]+(?:\.[\w-]+)*"
IPV4 = r"(?<![\w.])(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)(?!\.?\w)"
IPV6 = (
    r"(?<![\w:])(?=[\da-fA-F:]*(?:::|(?::[\da-fA-F]+){7}))(?:[\da-fA-F]{0,4}:){3,7}[\da-fA-F]{1,4}"
)
_BY_VALUE = {
    "email": rf"{EMAIL}(?:[;, ]+{EMAIL})*",
    "ipv4": rf"{IPV4}(?:[/:]\d+)?",
    "ipv6": rf"{IPV6}(?:/\d+)?",
    "mac_address": r"[\da-fA-F]{2}([:-][\da-fA-F]{2}){5}",
    "ssn": r"\d{3}-\d\d-\d{4}",
    "coordinate": r"\(?-?\d{1,3}\.\d{4,}, ?-?\d{1,3}\.\d{4,}\)?",
    "phone_number": r"\+(?![\d,]*\.\d+$)\d[\d ()./-]{8,}|\(\d{2,5}\) ?[\d -]{6,}"
    r"|\d{3}([-.])\d{3}\1\d{4}|0\d{1,4}(?:[ /]\d{2,8})+(?<=[\d /]{10})",
    "password": r"\$(2[abxy]|argon2\w*|scrypt|[156PHS])\$.{20,}|(pbkdf2|argon2|bcrypt)\S{24,}",
}
_BY_LABEL = {  # what the texts must be like, if the label names the kind
    "date_of_birth": r".*\d{2}.*",
    "password": r".{4,}",
    "phone_number": r"(\D*\d){6}[^A-Za-z]*(?:(?:x|ext\.? ?)\d+)?",
    "ssn": r"(\D*\d){5}.*",
    "coordinate": r"-?\d+[.,]\d{4,}",
    "postcode": r"(?=.*\d)(?=.*[A-Z]|(\W*\w){6})[\w -]{4,10}",
}
_NAME = re.compile(
    rf"[\s{{\"']*{LETTER}+(?:[\s,.;&/_'\u2019\u30fb\"-]{{1,3}}{LETTER}+){{0,7}}[\s.}}\"']*"
)
_SENTENCE = re.compile(rf"(?:{LETTER}+[,.;:!?]? ){{7}}|[\u3040-\u30ff]{{3}}.*[\u3002\u3001]")
_LOGIN = r"[a-z]{4,}[._-]?\d{1,4}"
_ISO_MOMENT = r"\d{4}-(0\d|1[0-2])-[0-3]\d([T ]\d\d:[\d:.+Z-]+)?"
_HASH = re.compile(r"[\da-fA-F-]{24}")
_MOSTLY, _HALF, _SOME = 0.8, 0.5, 0.3
_FEWEST_NAMES = 3
_MANY = 20  # distinct texts, from which a member is more than a list of categories
_SPARSE = 1000  # identity numbers use less than one in so many of the values in their range
_SECONDS_SINCE_1970 = re.compile(r"1\d{9}(\d{3}){0,3}")
_ADULTS_SPAN, _ADULTS_BORN_BY = 25 * 365, 27 * 365  # days, and days since 1970


def find_kinds(members: Sequence[Member]) -> None:
    """For the members of one table. Some signs count only once it is known to have people."""
    looks = [_Look(member) for member in members if member.label != KEYS and not member.kind]
    for look in looks:
        look.member.kind = look.sure_kind()
    codes = [member for member in members if member.kind == CODE]
    for member in (own for own in codes if held_members(own, codes)):
        member.kind = None  # it is text round a code, as a link is
    if members and is_about_people(members[0].table, members):
        for look in (look for look in looks if look.member.kind in (None, CODE)):
            look.member.kind = look.kind_among_people(members) or look.member.kind


def is_about_people(table: str, members: Sequence[Member]) -> bool:
    return "person" in meanings_of(table) or any(
        member.kind in OF_ONE_PERSON or names_a_person(member) for member in members
    )


def names_a_person(member: Member) -> bool:
    """Whether it is a key such as customer_id."""
    return member.meanings >= {"person", "id"} and "thing" not in member.meanings


def could_identify(cells: Sequence[str]) -> bool:
    """Whether they have the form of identity numbers or of hashes, whatever they are."""
    member = Member("", "", "", list(range(len(cells))), list(cells))
    return bool(cells) and (
        _Look(member).is_identity_number or all(map(_HASH.search, member.sample()))
    )


def has_only_random_parts(member: Member) -> bool:
    """Whether all that is rare in it would be drawn character by character, as in web-7xk2q."""
    texts = member.sample()
    if not all(re.fullmatch(r"[A-Za-z\d]+(-[A-Za-z\d]+)+", text) for text in texts):
        return False
    column = column_for("", 0, texts, 0)
    records = column.read(texts).arrays
    words = [records[piece.fields[0]] for piece in column.pieces if isinstance(piece, Words)]
    counts = (np.unique(own[present(own)], return_counts=True)[1] for own in words)
    # With no common word before or after it, such a part may be a login.
    is_mixed = bool(words) and any(isinstance(piece, Code) for piece in column.pieces)
    return is_mixed and len(column.layouts) == 1 and all((own >= CROWD).all() for own in counts)


def is_like(text: str, member: Member) -> bool:
    """Whether one text alone looks like the member's kind of value."""
    if member.kind == "name":
        return not meanings_of(text) and len(words := _name_words(text)) > 1 and _is_a_name(words)
    return bool(re.fullmatch(_BY_VALUE[str(member.kind)], text))


def best_locale(words: Sequence[str]) -> vocabulary.Locale:
    """The one whose names these folded words are most like."""
    distinct, everywhere = {*words}, vocabulary.locales()
    scripts = Counter(map(script_of, distinct))
    [(script, _)] = scripts.most_common(1) or [("LATIN", 0)]
    alike = [locale for locale in everywhere.values() if locale.script == script]

    def score(locale: vocabulary.Locale) -> float:
        known = len(distinct & locale.first) + len(distinct & locale.last)
        if script in ("CJK", "HANGUL"):
            known += sum(unspaced_surname(word, locale) > 0 for word in distinct)
        # A long list has more of any names, so its size counts against it a little.
        size = len(locale.first) + len(locale.last) + 500
        return (known + (locale.code == "en_US")) / math.pow(size, 0.15)

    return max(alike or [everywhere["en_US"]], key=score)


def unspaced_surname(word: str, locale: vocabulary.Locale) -> int:
    """The length of the surname that a Chinese, Japanese or Korean name begins with, or 0."""
    return next((size for size in (3, 2, 1) if word[:size] in locale.last), 0)


class _Look:
    """At the texts of one member."""

    def __init__(self, member: Member) -> None:
        self.member, self._texts, self._meanings = member, member.sample(), member.meanings
        self._is_of_things = not self._meanings.isdisjoint(OF_THINGS)

    def sure_kind(self) -> str | None:
        meanings = self._meanings
        if any(map(BLOB.match, self._texts)):
            return "blob"
        for kind, pattern in _BY_VALUE.items():
            if self._are(pattern) and not (kind == "ipv4" and "thing" in meanings):
                return kind
        if self._are(r"[2-6][\d -]{12,22}") and self._share(_passes_luhn) >= _MOSTLY:
            return "credit_card_number"
        if self._are(r"[A-Z]{2}\d\d[A-Z\d ]{11,38}") and self._share(iban.is_valid) >= _HALF:
            return "iban"
        if self._are_moments:
            self.member.has_words = False  # the name of a month is none
            return "date_of_birth" if "date_of_birth" in meanings else None
        for kind, pattern in _BY_LABEL.items():
            if kind in meanings and kind != "date_of_birth" and self._is_labelled(kind, pattern):
                return kind
        if self._is_secret():
            return "password"
        scheme = scheme_of(self._texts) if self._has_identity_form else None
        if scheme and scheme not in OF_GOODS and not self._is_of_things:
            return "ssn"
        if len({*map(len, self._texts)}) == 1 and self._are(r"[!-?A-~]{6,}") and self._is_coded:
            return CODE
        return self._kind_of_words() if self._share(re.compile(LETTER).search) > _SOME else None

    def kind_among_people(self, members: Sequence[Member]) -> str | None:
        if self._are_moments:
            days = sorted(dates_in(self._texts).values())
            is_wide = len(days) >= _MANY and days[-1] - days[0] >= _ADULTS_SPAN
            return "date_of_birth" if is_wide and median(days) <= _ADULTS_BORN_BY else None
        if self._is_of_things:
            return None
        if self.is_identity_number or (self.member.kind == CODE and self._has_identity_form):
            return "ssn"
        others = (other for other in members if other.kind in NAMES)
        locale = best_locale(
            [word for other in others for word in words_in(" ".join(other.sample()))]
        )
        if self._are(_LOGIN) and _are_like_names(words_in(" ".join(self._texts)), locale, 2):
            return "user_name"
        if self._share(_NAME.fullmatch) < _MOSTLY or self._are_places:
            return None
        words = {word for text in self._texts for word in _name_words(text)}
        is_suggested = self._meanings == {"any name"} or any(map(self._is_spelt_by, members))
        if is_suggested and sum(map(is_ordinary, words)) < len(words) / 2:
            return "name"
        return "last_name" if _are_like_names(words, locale, 1) else None

    def _is_spelt_by(self, other: Member) -> bool:
        """Whether those are logins or addresses that mostly have a word of this one."""
        pairs = [
            (text, other.by_row.get(row, ""))
            for row, text in islice(self.member.by_row.items(), 100)
        ]
        spelt = (
            any(
                len(word) > 2 and word in folded(address.partition("@")[0])
                for word in words_in(text)
            )
            for text, address in pairs
        )
        return other.kind in ADDRESSES and sum(spelt) >= _HALF * len(pairs)

    @property
    def is_identity_number(self) -> bool:
        if not self._has_identity_form or self._are_moments or scheme_of(self._texts) in OF_GOODS:
            return False
        digits = [re.sub(r"\D", "", text)[-18:] for text in self.member.distinct]
        numbers = [int(own) for own in digits if own]
        letters = {re.sub(r"[^A-Z]", "", text) for text in self._texts}
        is_sparse = (
            max(numbers) - min(numbers) > _SPARSE * len(numbers)
            or len(letters) > len(self._texts) / 2
        )
        is_long = self._are(r"(\D*\d){8}.*|[A-Z]{2,}\d{4,}[A-Z]*(?<=\w{8})")
        is_round = len(numbers) > 1 and not any(number % 10 for number in numbers)
        return is_long and is_sparse and not is_round and not self._are(_SECONDS_SINCE_1970.pattern)

    @cached_property
    def _has_identity_form(self) -> bool:
        """Digits and capitals, of about one length."""
        lengths = [sum(map(str.isalnum, text)) for text in self._texts]
        usual = median(lengths)
        is_even = sum(abs(length - usual) <= 1 for length in lengths) >= _MOSTLY * len(lengths)
        form = r"(?!-|\d+[.,]\d+$|\d{1,3}([.,]\d{3})+$)(?=(\D*\d){4})[\dA-Z ./+-]{7,30}"
        return is_even and self._are(form)

    @cached_property
    def _are_moments(self) -> bool:
        if self._are(_ISO_MOMENT):  # the encoder would take a date that never varies for fixed text
            return True
        if not self._are(r"(?=.*\d\d).{6,60}"):
            return False
        is_bare = self._are(r"\d+") and not self._are(r"(19|20)\d{6}")
        return not is_bare and len(dates_in(self._texts)) >= _MOSTLY * len(self._texts)

    @property
    def _is_coded(self) -> bool:
        """Whether the encoder would draw it character by character, and never repeat a word."""
        pieces = column_for("", 0, self._texts, 0).pieces
        kinds = {*map(type, pieces)}
        return Code in kinds and Words not in kinds

    @property
    def _are_places(self) -> bool:
        places = vocabulary.regions() | vocabulary.towns()
        return self._share(lambda text: folded(text.strip()) in places) >= 0.7

    def _is_labelled(self, kind: str, pattern: str) -> bool:
        is_flag = all(word in HARMLESS for text in self._texts for word in words_in(text) or ["0"])
        return (
            self._are(pattern) and not is_flag and not (kind == "password" and self._is_of_things)
        )

    def _is_secret(self) -> bool:
        if "secret" not in self._meanings or self._is_of_things:
            return (
                self._are(r"[a-z]{2,6}_((live|test)_)?\w{16,}") and self._share(is_random) > _HALF
            )
        is_varied = len(self.member.distinct) > len(self.member.texts) / 2
        return self._are(r"\S{6,}") and (is_varied or self._are(r".*\d.*"))

    def _kind_of_words(self) -> str | None:
        meanings, is_varied = self._meanings, len(self.member.distinct) > len(self.member.texts) / 5
        if "email" in meanings and self._share(re.compile(EMAIL).search) >= _HALF:
            return "email"
        if "street_address" in meanings and self._share(_could_be_a_street) >= _HALF:
            return "street_address"
        if kind := self._kind_of_names():
            return kind
        is_login = "user_name" in meanings or (meanings == {"person"} and self._are(r".*[a-z].*"))
        if is_login and self._are(rf"\S*{LETTER}{{2}}\S*"):
            is_list = not is_varied and self._are(f"{LETTER}+") and self._share(_is_plain) > _SOME
            return None if is_list else "user_name"
        is_prose = self._share(_SENTENCE.search) >= _HALF
        is_note = "text" in meanings and self._are(rf"(?s).*{LETTER}\s+{LETTER}.*")
        return "text" if is_varied and not self._is_of_things and (is_prose or is_note) else None

    def _kind_of_names(self) -> str | None:
        meanings, shaped = self._meanings, list(filter(_NAME.fullmatch, self._texts))
        names = [words for text in shaped if (words := _name_words(text))]
        if len(names) < _HALF * len(self._texts):
            return None
        labelled = next((kind for kind in NAMES if kind in meanings), None)
        of_people = "person" in meanings_of(self.member.table) and meanings == {"any name"}
        if labelled or self._is_of_things:
            return labelled
        is_single = sum(len(words) == 1 for words in names) >= _MOSTLY * len(names)
        known = sum(map(_is_a_name, names))
        # In a table of languages or brands, many a single word is someone's surname too.
        is_list = is_single and not subject_of(self.member.table).isdisjoint(OF_THINGS)
        if of_people or (meanings - {"any name"} == {"person"} and not is_single):
            enough = known or sum(not any(map(is_ordinary, own)) for own in names) > len(names) / 2
        elif not is_list and (meanings & {"person", "any name"} or len(names) >= _MANY):
            enough = known >= _SOME * len(self._texts)
        else:
            enough = known >= max(_FEWEST_NAMES - (not is_single), 0.6 * len(self._texts))
        if not enough or self._are_places:
            return None
        if not is_single or any(map(is_unspaced, shaped)):
            return "name"
        given = sum(words[0] in vocabulary.given_names() for words in names)
        last = sum(words[0] in vocabulary.surnames() for words in names)
        return "first_name" if given > last else "last_name"

    def _share(self, test: Callable[[str], object]) -> float:
        return sum(1 for text in self._texts if test(text.strip())) / len(self._texts)

    def _are(self, pattern: str) -> bool:
        return self._share(re.compile(pattern).fullmatch) >= _MOSTLY


def _name_words(text: str) -> list[str]:
    """Without initials, titles and codes. None are left of a status or a colour."""
    words = [word for word in words_in(text) if word not in BESIDE_NAMES]
    if is_unspaced(text):
        return words
    lower = [word for word in WORD.findall(text) if word.islower() and word not in BESIDE_NAMES]
    is_code = text.isupper() and len(text.strip()) <= 3
    if lower and not text.islower():
        return []
    words = [word for word in words if len(word) > 1]
    return [] if is_code or HARMLESS.issuperset(words) else words


def _is_a_name(words: Sequence[str]) -> bool:
    if is_unspaced(word := "".join(words)):
        everywhere = vocabulary.locales()
        cuts = (unspaced_surname(word, everywhere[code]) for code in ("ja_JP", "zh_CN", "ko_KR"))
        is_given = any(word[-size:] in vocabulary.given_names() for size in (2, 3))
        return any(
            cut and (is_given or cut > 1 or word[cut:] in vocabulary.given_names()) for cut in cuts
        )
    if any(is_ordinary(word) and not is_name(word) for word in words):
        return False
    telling = [word for word in words if len(word) > 2 and not is_ordinary(word)]
    if len(words) == 1:
        return any(map(is_name, telling))
    return any(word in vocabulary.given_names() for word in telling) or (
        bool(telling) and all(map(is_name, words))
    )


def _are_like_names(words: Collection[str], locale: vocabulary.Locale, starts: int) -> bool:
    """A surname that no list has mostly begins as one does. In a login, an initial may be first."""
    alike = sum(
        any(
            word[start:end] in locale.last
            for start in range(starts)
            for end in range(start + 4, len(word) + 1)
        )
        for word in {*words}
        if not is_ordinary(word)
    )
    return alike >= max(_FEWEST_NAMES, _HALF * len({*words}))


def _is_plain(text: str) -> bool:
    return is_ordinary(folded(text)) or folded(text) == "password"


def _could_be_a_street(text: str) -> bool:
    is_spaced = " " in text or is_unspaced(text)
    return is_spaced and bool(words_in(text)) and "://" not in text and "@" not in text


def _passes_luhn(text: str) -> bool:
    return bool(luhn.is_valid(re.sub(r"\D", "", text)))
