"""Sorting values by layout: their punctuation, with a slot for what stands between.

All of it works on *masks*, in which each digit is 9 and each letter a. Marks then join what belongs
in one slot: n for a number with signs or separators, p for a phrase, and z for a time zone.

Replay must not change how values are split. So a choice made here rests either on what all the
examples share, which the layouts then enforce, or on what some example has, which stays true.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

NUMBER_STYLES = ((".", ","), (",", "."), (",", " \u00a0\u202f"), (".", "'\u2019 \u00a0\u202f"))
"""A decimal point, and the marks that may group thousands."""

TOKEN = re.compile(r"z+|[a9np]+|.", re.DOTALL)
_SLOT = re.compile(r"z+|[a9np]+")
_ZONE = re.compile(r"(9:99:99(?:[.,]9+)? ?|9a99:99)([+-]99(?::?99)?|a(?!\.a))(?![a9:])")
_PADDED_DAY = re.compile(r"(?<=aaa ) 9(?= 99:)")
# The first lookahead spares a month between its day and year, as in 5 de mayo de 2024.
_PHRASE = re.compile(
    r"(?!(?:(?<=9 )aa |(?<=9 aa ))a+ aa 9999)(?<![a9np])a+(?:(?:[ _'\u2019-]|\. )a+)+(?![a9np])"
)
_SENTENCE = re.compile(r"a+(?:[,;:.!?]? a+)*")
_MOST_FORMS = 3  # a slot with more ways to mix letters and digits holds one code
_FREE_TEXT_WORDS = 5
_CODED, _CODED_LAYOUTS = re.compile("[!-~]{12,}"), 5


class _Masks(dict[int, int]):
    def __missing__(self, code: int) -> int:
        char = chr(code)
        letter = char.isalnum() or unicodedata.category(char).startswith("M")
        masked = self[code] = ord("9" if char in "0123456789" else "a" if letter else char)
        return masked


_MASKS = _Masks()


def masks_of(texts: Iterable[str]) -> list[str]:
    texts = list(texts)
    if (joined := "\n".join(texts)).isascii() and joined.count("\n") == len(texts) - 1:
        return joined.translate(_MASKS).split("\n")  # many times as fast as one by one
    return [text.translate(_MASKS) for text in texts]


def form_of(token: str) -> str:
    """How a slot mixes letters and digits.

    >>> form_of("aaa99a")
    'a9a'
    """
    return re.sub("[9n]+", "9", re.sub("[ap]+", "a", token))


@dataclass(frozen=True)
class Splitter:
    style: tuple[str, str] | None = None
    phrases: bool = False
    parted: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """For each outline, the slots whose forms make layouts of their own."""
    coded: bool = False
    """Whether punctuation is part of one code, as in base64."""

    def marked(self, mask: str) -> str:
        if self.coded:
            return re.sub("[^9]", "a", mask)
        if ":" in mask:
            mask = _ZONE.sub(lambda m: m[1] + "z" * len(m[2]), _PADDED_DAY.sub("99", mask))
        if self.style:
            mask = re.sub(_number(*self.style), lambda m: "n" * len(m[0]), mask)
        return _PHRASE.sub(lambda m: "p" * len(m[0]), mask) if self.phrases else mask

    def key(self, marked: str) -> str:
        """The same for the values of one layout."""
        outline = _outline(marked)
        if not (parted := self.parted.get(outline)):
            return outline
        slots = _SLOT.findall(marked)
        return "\0".join([outline, *(form_of(slots[index]) for index in parted)])

    def groups(self, texts: Sequence[str]) -> dict[str, tuple[list[int], list[str]]]:
        """By key, the places of the texts that have it, and their marked masks."""
        groups: dict[str, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))
        own = masks_of(texts)
        marks = {mask: self.marked(mask) for mask in dict.fromkeys(own)}
        keys = {mask: self.key(marked) for mask, marked in marks.items()}
        if len({*keys.values()}) == 1:
            return {keys[own[0]]: (list(range(len(own))), list(map(marks.__getitem__, own)))}
        for index, mask in enumerate(own):
            places, masks = groups[keys[mask]]
            places.append(index)
            masks.append(marks[mask])
        return dict(groups)


def splitter_for(texts: Sequence[str], exponents: bool = True) -> Splitter | None:
    """The way that leaves the fewest layouts, or None for free text.

    Without `exponents`, a column of 4.505E+01 has two numbers, as the first rules files have it.
    """
    masks = list(dict.fromkeys(masks_of(texts)))
    if _is_free_text(masks):
        return None
    if exponents and texts:
        for point, marks in NUMBER_STYLES[:2]:
            if all(map(re.compile(rf"-?\d(?:[{point}]\d+)?[eE][-+]\d\d\d?").fullmatch, texts)):
                return Splitter((point, marks))
    best, outlines = Splitter(), _by_outline(Splitter(), masks)
    for phrases, style in product((False, True), (None, *NUMBER_STYLES)):
        if len(outlines) > 1 and (phrases or style):
            other = Splitter(style, phrases)
            fewer = _by_outline(other, masks)
            if len(fewer) < len(outlines) and (not phrases or _joins_only_names(other, masks)):
                best, outlines = other, fewer
    if (
        len(outlines) >= _CODED_LAYOUTS
        and all(map(_CODED.fullmatch, masks))
        and len({*map(len, masks)}) == 1
    ):
        return Splitter(coded=True)
    parted = {outline: _parted(group) for outline, group in outlines.items()}
    return Splitter(best.style, best.phrases, parted)


def _number(point: str, marks: str) -> str:
    return (
        rf"(?:(?<![a9])[-+\u2212])?(?<!9)(?<!9[{point}:])(?:9{{1,3}}(?:[{marks}]999)+|9+)"
        rf"(?:[{point}]9+)?(?:a[-+]999?)?(?![{point}]?9)"
    )


def _outline(marked: str) -> str:
    return re.sub("z+", "z", re.sub("[a9np]+", "w", marked))


def _by_outline(splitter: Splitter, masks: list[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for marked in map(splitter.marked, masks):
        groups[_outline(marked)].append(marked)
    return groups


def _joins_only_names(splitter: Splitter, masks: list[str]) -> bool:
    """Boston beside New York shows a slot of whole names. Ann Lee beside Dr Jo Ng does not."""
    counts: dict[tuple[str, int], set[int]] = defaultdict(set)
    for mask in masks:
        marked = splitter.marked(mask)
        for index, slot in enumerate(_SLOT.finditer(marked)):
            counts[_outline(marked), index].add(len(re.findall("a+", mask[slice(*slot.span())])))
    return all(len(words) == 1 or min(words) <= 1 for words in counts.values())


def _parted(masks: list[str]) -> list[int]:
    parted = []
    for index, slot in enumerate(zip(*map(_SLOT.findall, masks), strict=True)):
        tokens = set(slot)
        forms, widths = set(map(form_of, tokens)), set(map(len, tokens))
        coded = len(widths) == 1 and (widths == {1} or forms != {"a", "9"})
        if 1 < len(forms) <= _MOST_FORMS and not coded:
            parted.append(index)
    return parted


def _is_free_text(masks: list[str]) -> bool:
    def longest(mask: str) -> int:
        return max((run.count(" ") + 1 for run in _SENTENCE.findall(mask)), default=0)

    counts = {longest(mask) for mask in masks if " " in mask}
    return len(counts) >= 3 and max(counts) >= _FREE_TEXT_WORDS
