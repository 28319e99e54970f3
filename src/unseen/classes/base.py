"""What generators ask of a class, whatever its items are."""

from collections.abc import Iterable
from typing import Protocol, runtime_checkable

from unseen.errors import NoCandidate, UnseenError
from unseen.languages.base import Item, Language


class LanguageClass(Protocol[Item]):
    """A family of languages, finite or not, known by its closure alone."""

    def closure(self, examples: Iterable[Item], /) -> Language[Item] | None:
        """The items common to every hypothesis that holds the examples.

        Where none holds them, raise `NoCandidate` or return None.
        """


@runtime_checkable
class NamedClass(Protocol[Item]):
    """The extra that a guess needs: candidates that can be looked up by name."""

    def candidates(self, examples: Iterable[Item], /) -> list[str]: ...

    def __getitem__(self, name: str, /) -> Language[Item]: ...


def closure_of(formats: LanguageClass[Item], examples: list[Item]) -> Language[Item]:
    if not hasattr(formats, "closure"):
        raise UnseenError(
            f"a class needs a closure method, and {type(formats).__name__} has none; "
            "unseen.Catalogue makes a class of patterns, and unseen.load_catalogue of a file"
        )
    closure = formats.closure(examples)
    if closure is None:
        raise NoCandidate
    return closure
