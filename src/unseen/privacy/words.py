"""What counts as a word, and how two spellings of one are compared."""

import re
import unicodedata
from functools import lru_cache

# Python's \w leaves out combining marks, and so would cut Hindi or Thai words apart.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e4e"
LETTER = rf"(?:[^\W\d_]|[{_MARKS}])"
WORD = re.compile(rf"(?:[ODL]['\u2019](?=[A-Z])|\bo['\u2019](?=[a-z]))?{LETTER}+")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_ACCENTS = re.compile("[\u0300-\u036f'\u2019]")
_PLAIN_LETTERS = str.maketrans("\u0142\xf8\u0111\u0131\xf0\xfe\xe6\u0153", "lodidtao")
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")


def folded(text: str) -> str:
    """Without case, accents and apostrophes.

    >>> folded("O'Brien"), folded("M\xfcller")
    ('obrien', 'muller')
    """
    if text.isascii():
        return text.lower().replace("'", "")
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def words_in(text: str) -> list[str]:
    """Folded."""
    return WORD.findall(folded(text))


@lru_cache(4096)
def label_words(label: str) -> tuple[str, ...]:
    """
    >>> label_words("billingPhone_2")
    ('billing', 'phone')
    """
    return tuple(words_in(_HUMP.sub(" ", label)))


def is_unspaced(text: str) -> bool:
    """Whether its script puts no space between words, or between the parts of a name."""
    return bool(_UNSPACED.search(text))


def script_of(text: str) -> str:
    """That of its first letter, such as LATIN. Japanese counts as one."""
    letter = next(filter(str.isalpha, text), "a")
    script = unicodedata.name(letter, "LATIN").split()[0]
    return "CJK" if script in ("HIRAGANA", "KATAKANA") else script


def in_case_of(old: str, new: str) -> str:
    if old.islower():
        return new.lower()
    return new.upper() if old.isupper() and len(old) > 1 else new[:1].upper() + new[1:]
