"""What is left of a class after some examples."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse, islice
from typing import Any, Generic, NamedTuple, Protocol

from unseen.errors import NoCandidate, OutsideAlphabet
from unseen.languages.base import Item, Language
from unseen.languages.filtered import meet
from unseen.languages.regular.language import Regular
from unseen.languages.regular.syntax.charset import EVERY, CharSet
from unseen.messages import counted, listed, quoted

_FIRST_CHUNK, _LARGEST_CHUNK = 32, 16_384


class Fit(NamedTuple, Generic[Item]):
    """One hypothesis, and the examples that it lacks."""

    name: str
    language: Language[Item]
    misses: tuple[Item, ...] = ()


class Family(Protocol[Item]):
    """Hypotheses too many to list, known by what the candidates among them share."""

    @property
    def name(self) -> str: ...

    @property
    def closure(self) -> Language[Item]: ...

    def extended(self, examples: Sequence[Item], /) -> "Family[Item]":
        """The family after more examples. Raises `NoCandidate` if none of it is left."""


@dataclass(frozen=True)
class Survey(Generic[Item]):
    """Immutable, so an example that is refused leaves no trace.

    Every class is some single hypotheses and some families, and a union of classes has them all.
    """

    fits: tuple[Fit[Item], ...] = ()
    families: tuple[Family[Item], ...] = ()
    alphabet: CharSet = EVERY
    tolerance: int = 0
    """The distinct examples that a candidate may lack."""
    slack: int = 0
    """A hypothesis that lacks so many more is still followed, to report a near miss."""
    narrowed: bool = False

    @property
    def candidates(self) -> list[Fit[Item]]:
        return [fit for fit in self.fits if len(fit.misses) <= self.tolerance]

    @property
    def names(self) -> list[str]:
        return [family.name for family in self.families] + [fit.name for fit in self.candidates]

    @cached_property
    def closure(self) -> Language[Item]:
        return meet([*(family.closure for family in self.families), *languages(self.candidates)])

    def extended(self, examples: Sequence[Item]) -> "Survey[Item]":
        """After more examples, distinct and not seen before. Raises `NoCandidate`."""
        only_text = all(issubclass(kind, str) for kind in set(map(type, examples)))
        self._check_alphabet(examples if only_text else [e for e in examples if isinstance(e, str)])
        families, refusal = [], NoCandidate()
        for family in self.families:
            try:
                families.append(family.extended(examples))
            except NoCandidate as error:
                refusal = error
        survey = replace(self, families=tuple(families))
        if not survey.names:
            raise refusal
        rest = iter(examples)
        for example in rest:
            before, survey = survey, survey._after(example)
            if survey is before:
                break
        # Once an example changes nothing, most others will not: one test each then does.
        size = _FIRST_CHUNK
        while survey.fits and (chunk := list(islice(rest, size))):
            while survey.fits and (chunk := survey._strays(chunk, only_text)):
                survey = survey._after(chunk.pop(0))
            size = min(8 * size, _LARGEST_CHUNK)
        return survey

    @cached_property
    def _common(self) -> Language[Item]:
        return meet(languages(self.fits))

    def _strays(self, examples: list[Any], only_text: bool) -> list[Any]:
        """Those that some hypothesis lacks."""
        if only_text and isinstance(self._common, Regular):
            return self._common.lacking(examples)
        return list(filterfalse(self._common.__contains__, examples))

    def _after(self, example: Item) -> "Survey[Item]":
        lacking = {id(language) for language in languages(self.fits) if example not in language}
        if not lacking:
            return self
        fits = [
            fit._replace(misses=(*fit.misses, example)) if id(fit.language) in lacking else fit
            for fit in self.fits
            if id(fit.language) not in lacking or len(fit.misses) < self.tolerance + self.slack
        ]
        narrowed = replace(self, fits=tuple(fits), narrowed=True)
        if not narrowed.names:
            raise self._refusal(example)
        return narrowed

    def _check_alphabet(self, texts: Sequence[Any]) -> None:
        if outside := self.alphabet.lacking("".join(texts)):
            text = next(filterfalse(outside.isdisjoint, texts))
            code = ord(next(filter(outside.__contains__, text)))
            problem = f"has the character U+{code:04X}, which is outside the alphabet"
            raise OutsideAlphabet(f"the example {quoted(text)} {problem}", text, self.names)

    def _refusal(self, example: Item) -> NoCandidate:
        formats = listed(self.names, most=10)
        if self.tolerance:
            problem = f"is one too many for a tolerance of {counted(self.tolerance, 'example')}"
            problem += f": the earlier ones had left {formats}"
        elif not self.narrowed:
            problem = f"fits no format among {formats}"
        else:
            problem = f"leaves no candidate: the earlier examples had left {formats}"
        return NoCandidate(f"the example {quoted(example)} {problem}", example, self.names)


def languages(fits: Iterable[Fit[Item]]) -> list[Language[Item]]:
    """Each once, however many names it has."""
    return list({id(fit.language): fit.language for fit in fits}.values())
