"""What a generator is."""

from enum import Enum
from typing import Any, Protocol

from unseen.errors import UnseenError
from unseen.theory.languages.base import Item
from unseen.theory.languages.protocols import Language


class _Abstention(Enum):
    ABSTAIN = "abstain"

    def __repr__(self) -> str:
        return "ABSTAIN"


ABSTAIN: Any = _Abstention.ABSTAIN
"""The output of a generator that gives none this round. Raising `Exhausted` means the same."""


class Generator(Protocol[Item]):
    """Anything that plays the game one round at a time.

    A generator may also offer `step_silently(example)`, for a round whose output nobody will see.
    """

    def step(self, example: Item, /) -> Item:
        """Take the example x_t and give the output o_t."""


class ProperGenerator(Protocol[Item]):
    """A generator whose outputs are hypotheses of a catalogue, their names, or indices."""

    def step(self, example: Item, /) -> Language[Item] | str | int: ...


def step_silently(generator: Generator[Item], example: Item) -> None:
    """Show an example and release nothing, sparing the generator its output where it allows."""
    getattr(generator, "step_silently", generator.step)(example)


def checked_generator(generator: Generator[Item]) -> Generator[Item]:
    if isinstance(generator, type):
        raise UnseenError(f"{generator.__name__} is a kind of generator; call it to make one")
    if not hasattr(generator, "step"):
        raise UnseenError("a generator needs a step method; FromHistory gives a function one")
    return generator
