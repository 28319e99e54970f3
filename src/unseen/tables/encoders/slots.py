"""The slots of one layout, each with what its examples have there."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import call, itemgetter

from unseen.tables.encoders.fields import EXACT_DIGITS
from unseen.tables.encoders.splitting import TOKEN, form_of, masks_of

_RUNS = {"a": "[ap]+", "9": "[9n]+"}
_SERIAL_SPAN = 10**9  # long numbers that lie closer together than this are counted, not coded
_SHORTEST_NUMBER = 4  # digits in a row, within a code


@dataclass(frozen=True, eq=False)
class Slot:
    pattern: str
    """What it takes of a marked mask."""
    form: str
    """9 for a number, a for letters, w for a mix, z for a zone, or else its punctuation."""
    texts: Sequence[str]
    tolerance: int

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.texts)

    @cached_property
    def constant(self) -> str | None:
        [(text, count)] = self.counts.most_common(1)
        return text if len(self.texts) - count <= self.tolerance else None

    @cached_property
    def width(self) -> int:
        """That of all the texts, or else 0."""
        [(width, count)] = Counter(map(len, self.texts)).most_common(1)
        return width if len(self.texts) - count <= self.tolerance else 0

    def part(self, start: int, stop: int, form: str) -> "Slot":
        texts = [text[start:stop] for text in self.texts]
        return Slot(f"[a9np]{{{stop - start}}}", form, texts, self.tolerance)


def joined(slots: Sequence[Slot], form: str) -> Slot:
    texts = list(map("".join, zip(*(slot.texts for slot in slots), strict=True)))
    return Slot("".join(slot.pattern for slot in slots), form, texts, slots[0].tolerance)


def cut(patterns: Sequence[str], texts: Sequence[str], masks: Sequence[str]) -> list[Sequence[str]]:
    """For each pattern, its part of each text. One that does not fit gives empty parts."""
    whole = _joined(patterns)
    if len(patterns) == 1 and all(map(whole.fullmatch, set(masks))):
        return [texts]
    cutters = {}
    for mask in set(masks):
        spans = spans_in(patterns, mask)
        cutters[mask] = itemgetter(*(slice(*span) for span in spans), slice(0), slice(0))
    if len(cutters) == 1:  # as for most codes and dates
        return [list(map(itemgetter(slice(*span)), texts)) for span in spans]
    rows = list(map(call, map(cutters.__getitem__, masks), texts))
    return [list(map(itemgetter(index), rows)) for index in range(len(patterns))]


def spans_in(patterns: Sequence[str], mask: str) -> Sequence[tuple[int, int]]:
    """For each pattern, where its part of a text with this mask begins and ends."""
    match = _joined(patterns).fullmatch(mask)
    return match.regs[1:] if match else [(0, 0)] * len(patterns)


def _joined(patterns: Sequence[str]) -> re.Pattern[str]:
    return re.compile("".join(f"({pattern})" for pattern in patterns))


def slots_of(texts: Sequence[str], masks: Sequence[str], tolerance: int) -> list[Slot]:
    """Letters and digits are parted only where all the examples mix them alike."""
    counts = Counter(masks)
    plan: list[tuple[str, str]] = []
    for tokens in zip(*map(TOKEN.findall, counts), strict=True):
        forms: Counter[str] = Counter()
        for token, count in _totals(tokens, counts).items():
            forms[form_of(token)] += count
        [(form, agreeing)] = forms.most_common(1)
        if form[0] == "z":
            plan.append(("z+", "z"))
        elif form[0] not in _RUNS:
            plan.append((re.escape(form), form))
        elif len(texts) - agreeing <= tolerance:
            plan += ((_RUNS[run], run) for run in form)
        else:
            plan.append(("[a9np]+", "w"))
    columns = cut([pattern for pattern, _ in plan], texts, masks)
    slots = (Slot(*step, column, tolerance) for step, column in zip(plan, columns, strict=True))
    return [part for slot in slots for part in _numbers_apart(slot)]


def _totals(tokens: Sequence[str], counts: Counter[str]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for token, count in zip(tokens, counts.values(), strict=True):
        totals[token] += count
    return totals


def _numbers_apart(slot: Slot) -> Iterator[Slot]:
    """A stretch of a code that is digits in every example may be a date or a serial number."""
    if _is_long_serial(slot):  # its first digits never change, and a float holds the others
        start = slot.width - EXACT_DIGITS
        yield from (slot.part(0, start, "9"), slot.part(start, slot.width, "9"))
        return
    if slot.form != "w" or not slot.width:
        yield slot
        return
    masks = {mask for mask in masks_of(slot.counts) if len(mask) == slot.width}
    digits = "".join("9" if set(column) == {"9"} else "w" for column in zip(*masks, strict=True))
    plan = re.sub(f"(?<!9)9{{1,{_SHORTEST_NUMBER - 1}}}(?!9)", lambda m: "w" * len(m[0]), digits)
    start = 0
    for form, run in groupby(plan):
        yield slot.part(start, start := start + len(list(run)), form)


def _is_long_serial(slot: Slot) -> bool:
    if slot.form != "9" or slot.width <= EXACT_DIGITS or not all(map(str.isdigit, slot.counts)):
        return False
    if len({text[:-EXACT_DIGITS] for text in slot.counts}) > 1:
        return False
    ends = [int(text[-EXACT_DIGITS:]) for text in slot.counts]
    return 0 < max(ends) - min(ends) < _SERIAL_SPAN
