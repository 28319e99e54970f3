"""The game on a stream of lines: an answer for each, with a remark where one is due."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from unseen.connectors.files.pipes import STANDARD_INPUT
from unseen.connectors.program import Program
from unseen.errors import NoCandidate, UnseenError
from unseen.messages import counted
from unseen.theory.classes.evidence import Evidence
from unseen.theory.classes.union import Union
from unseen.theory.generators.base import Generator
from unseen.theory.generators.burn_in import BurnIn
from unseen.theory.generators.closure import ClosureGenerator
from unseen.theory.generators.safe import SafeGenerator


class Answer(NamedTuple):
    value: str
    fresh: bool
    remark: str = ""


def stream(
    examples: Iterable[str], formats: Union[str], threshold: int | None, seed: int
) -> Iterator[Answer]:
    """From the safe generator, or with a threshold from a burn-in around the closure generator."""
    generator: Generator[str] = SafeGenerator(formats, seed)
    if threshold:
        generator = BurnIn(ClosureGenerator(formats, seed), threshold)
    # A replayed guess may mislead the generator, which is the game. Only the rest can be bad input.
    certain = Evidence(formats)
    shown: set[str] = set()
    guesses: set[str] = set()
    for line, example in enumerate(examples, start=1):
        try:
            if example not in guesses:
                certain.add(example)
        except NoCandidate as error:
            raise UnseenError(f"{STANDARD_INPUT}, line {line}: {error}") from None
        shown.add(example)
        value = generator.step(example)
        remark = _burning_in(shown, threshold or 1)
        if not remark and value in shown:
            remark = "the closure is used up: repeating the first example until it grows"
        elif not remark and value not in certain.closure:
            guesses.add(value)
            remark = "warning: the threshold is too low, so some outputs are guesses"
        yield Answer(value, value not in shown, remark)


def protect(examples: Iterable[str], program: Program, threshold: int) -> Iterator[Answer]:
    """From a burn-in around a program."""
    generator, shown = BurnIn(program, threshold), set[str]()
    for example in examples:
        shown.add(example)
        value = generator.step(example)
        yield Answer(value, value not in shown, _burning_in(shown, threshold))


def _burning_in(shown: set[str], threshold: int) -> str:
    if len(shown) >= threshold:
        return ""
    needed = counted(threshold, "distinct example")
    return f"burn-in: repeating the first example until {needed} have been shown"
