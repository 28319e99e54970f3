"""Text as a row of tokens. All that lies between them is structure, and is never changed."""

import re
from collections.abc import Iterable, Iterator

from unseen.privacy.identifiers import HEX, UUID, is_random
from unseen.privacy.kinds import IPV4, IPV6
from unseen.privacy.words import WORD, folded

_SECRET = r"(?i:pass(?:word|wd)?|pwd|secret|token|api_?key)"
TOKEN = re.compile(
    # Escapes, the tags of markup and their attributes, dates and times.
    r"(?P<structure>%[\dA-F]{2}|&#?\w+;|\\u[\da-f]{4}|\\[nrt]|</?[a-zA-Z][\w:-]*(?=[\s/>])"
    r"|(?<=\s)[a-z-]+(?==\")"
    r"|(?<!\w)(?:\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})(?:[T ]\d\d:[\d:.]+)?)"
    rf"|(?P<before>://[^\s/:@]+:(?=[^\s/@]+@)|{_SECRET}(?:=|: ))(?P<password>[^\s@&;,\"']+@?)"
    rf"|(?P<email>(?<![\w.+-])(?<!://)\w[\w.+'-]{{0,63}}(?:@|%40)[\w-]+(?:\.[\w-]+)*)"
    rf"|(?P<ip>{IPV4}|{IPV6})"
    rf"|(?P<token>{UUID}|(?<![A-Za-z\d])(?:(?=[a-z]*[A-Z\d])(?=\d*[A-Za-z])[A-Za-z\d]{{10,}}|{HEX}(?![A-Za-z])))"
    r"|(?P<decimal>(?<![\w.])\d+\.\d+(?![\d.-]))"
    r"|(?P<number>(?<![\w.-])\+?\(?\d(?:[ ()./-]{0,2}\d){6,18}(?!\d))"
    rf"|(?P<word>{WORD.pattern})|(?P<digits>\d+)"
)
_PLAIN = re.compile(rf"(?P<word>{WORD.pattern})|(?P<digits>\d+)")

Token = tuple[str, int, int]
"""Its kind, start and end."""


def tokens_of(text: str) -> Iterator[Token]:
    for found in TOKEN.finditer(text):
        kind = str(found.lastgroup)
        if kind == "password":
            yield from _plain(text, *found.span("before"))
            yield kind, found.start(kind), found.end() - found[0].endswith("@")
        elif kind == "token" and not ("-" in found[0] or is_random(found[0])):
            yield from _plain(text, *found.span())
        elif kind != "structure":
            yield kind, *found.span()


def telling_tokens(text: str) -> set[str]:
    """Those whose holders are counted, folded."""
    if text.isalpha():
        return {folded(text)}
    return {folded(text[start:end]) for _, start, end in tokens_of(text)}


def numbers_in(texts: Iterable[str]) -> set[str]:
    """The long ones, such as phones and accounts."""
    return {
        text[start:end]
        for text in texts
        for kind, start, end in tokens_of(text)
        if kind == "number"
    }


def _plain(text: str, start: int, end: int) -> Iterator[Token]:
    return ((str(found.lastgroup), *found.span()) for found in _PLAIN.finditer(text, start, end))
