"""A catalogue's format, which costs next to nothing until it is a candidate."""

from functools import cached_property

from unseen.theory.languages.regular.automata.places import matches
from unseen.theory.languages.regular.language import Regular
from unseen.theory.languages.regular.syntax.charset import CharSet
from unseen.theory.languages.regular.syntax.parser import parse
from unseen.theory.languages.regular.syntax.plain import plain_tree
from unseen.theory.languages.regular.syntax.terms import Term

_FEW_TEXTS = 16  # for more, an automaton pays


class Deferred(Regular):
    """A bad or unsupported pattern is still refused at once. Errors call it `name`."""

    def __init__(self, pattern: str, name: str, alphabet: CharSet, budget: int) -> None:
        self._source, self._name, self._alphabet, self._budget = pattern, name, alphabet, budget
        self._tree, self._asked = plain_tree(pattern), 0
        if self._tree is None:
            self._term = parse(pattern, alphabet)

    def __contains__(self, item: object) -> bool:
        self._asked += 1
        if self._tree and self._asked <= _FEW_TEXTS and isinstance(item, str):
            found = matches(self._tree, item)
            if found is not None:
                return found and not self._alphabet.lacking(item)
        return super().__contains__(item)

    @cached_property
    def _term(self) -> Term:  # type: ignore[override]
        return parse(str(self), self._alphabet)

    @cached_property
    def _names(self) -> dict[Term, str]:  # type: ignore[override]
        return {self._term: self._name}
