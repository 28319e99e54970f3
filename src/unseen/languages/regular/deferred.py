"""A catalogue's format, which costs next to nothing until an example might be in it."""

from functools import cached_property

from unseen.languages.regular.language import Regular
from unseen.languages.regular.syntax.charset import CharSet
from unseen.languages.regular.syntax.parser import Syntax
from unseen.languages.regular.syntax.terms import Term


class Deferred(Regular):
    """A bad or unsupported pattern is still refused at once. Errors call it `name`."""

    def __init__(self, pattern: str, name: str, alphabet: CharSet, budget: int) -> None:
        self._source, self._name, self._alphabet, self._budget = pattern, name, alphabet, budget
        self._syntax = Syntax(pattern)
        if not self._syntax.is_surely_supported():
            self._term = self._syntax.term(alphabet)

    def __contains__(self, item: object) -> bool:
        if "_term" not in vars(self) and isinstance(item, str) and not self._syntax.may_match(item):
            return False
        return super().__contains__(item)

    @cached_property
    def _term(self) -> Term:  # type: ignore[override]
        return self._syntax.term(self._alphabet)

    @cached_property
    def _names(self) -> dict[Term, str]:  # type: ignore[override]
        return {self._term: self._name}
