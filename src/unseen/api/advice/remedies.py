"""Stronger assumptions, which give more values to someone who knows them to be true."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from unseen.api.advice.explanation import Explanation
from unseen.api.advice.guess import guessed_pattern
from unseen.api.rules_class import Rules
from unseen.errors import UnseenError
from unseen.messages import listed
from unseen.theory.classes.base import LanguageClass
from unseen.theory.classes.catalogue import Catalogue
from unseen.theory.classes.shapes import Shapes
from unseen.theory.classes.union import Union, parts_of

MAX_GUESS_LENGTH = 200


@dataclass(frozen=True)
class Remedy:
    """One way out of a shortage. `generate(examples, **remedy.arguments)` takes it.

    `meaning` says it in words, and `enough` whether it gives as many as were asked for.
    """

    meaning: str
    formats: LanguageClass[Any]
    window: int | None = None
    pattern: str | None = None
    extend: bool = False
    recognised: tuple[str, ...] = ()
    """The candidates that stay in force, so that dates remain real and check digits right."""
    enough: bool = True
    """Whether it gives as many values as were asked for."""

    @property
    def arguments(self) -> dict[str, Any]:
        return {"formats": self.formats}

    def __str__(self) -> str:
        return self.meaning + ("" if self.enough else "; too few")


def remedies(formats: LanguageClass[Any], found: Explanation[Any]) -> Iterator[Remedy]:
    """A catalogue is the user's own assumption, so only `rules` and `shapes` can give way."""
    learning = [part for part in parts_of(formats) if isinstance(part, Rules | Shapes)]
    others = [part for part in parts_of(formats) if not isinstance(part, Rules | Shapes)]
    if not learning:
        return
    own, alphabet, budget = learning[0], learning[0].alphabet, learning[0].budget
    if isinstance(own, Rules) and not own.extend:
        yield Remedy("go on past the largest example", extended(formats), extend=True)
    if isinstance(own, Shapes) and own.window > 1:
        narrower = Shapes(1, alphabet=alphabet, budget=budget)
        yield Remedy("positions are independent", Union(narrower, *learning[1:], *others), window=1)
    recognised = tuple(candidate.name for candidate in found.formats + found.validators)
    if names := [candidate.name for candidate in found.formats]:
        which = listed(names) if len(names) == 1 else f"among {listed(names, most=2)}"
        yield Remedy(f"the format is {which}", Union(*others), recognised=recognised)
    if len(guess := guessed_pattern(found.evidence)) <= MAX_GUESS_LENGTH:
        guessed = Union(Catalogue({guess: guess}, alphabet=alphabet, budget=budget), *others)
        meaning = "a guess at the format: check it first"
        yield Remedy(meaning, guessed, pattern=guess, recognised=recognised)


def extended(formats: LanguageClass[Any]) -> LanguageClass[Any]:
    """The same class, in which counters and ranges may go on."""
    parts = parts_of(formats)
    if not any(isinstance(part, Rules) for part in parts):
        raise UnseenError("only the class rules has ranges to extend, and it is not in use")
    parts = [
        Rules(extend=True, alphabet=part.alphabet, budget=part.budget)
        if isinstance(part, Rules)
        else part
        for part in parts
    ]
    return Union(*parts) if len(parts) > 1 else parts[0]
