"""Refusing examples that no format over an alphabet could hold, whatever the tolerance."""

from collections.abc import Sequence
from itertools import filterfalse
from typing import Any

from unseen.errors import OutsideAlphabet
from unseen.messages import quoted
from unseen.theory.languages.base import all_of_type
from unseen.theory.languages.regular.syntax.charset import CharSet


def check_alphabet(examples: Sequence[Any], alphabet: CharSet, remaining: Sequence[str]) -> None:
    texts = examples if all_of_type(examples, str) else [e for e in examples if isinstance(e, str)]
    if outside := alphabet.lacking("".join(texts)):
        text = next(filterfalse(outside.isdisjoint, texts))
        code = ord(next(filter(outside.__contains__, text)))
        problem = f"has the character U+{code:04X}, which is outside the alphabet"
        raise OutsideAlphabet(f"the example {quoted(text)} {problem}", text, remaining)
