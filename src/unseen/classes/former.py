"""With no class named, values that `default_class()` allows stay available, less the wrong ones."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

from unseen.classes.rule_closure import RuleClosure, searched
from unseen.languages.base import lacking, resumed
from unseen.languages.filtered import Filtered, meet, superset_of
from unseen.languages.protocols import Bookmarks, Language


class Former(Filtered[str]):
    """The items of the former default's closure that break at most a range, a step or a pattern."""

    def __init__(self, former: Language[str], rules: RuleClosure) -> None:
        super().__init__(superset_of(former), (("rules", self.__contains__),), rules._budget)
        self._former, self._rules = former, rules

    def lacking(self, items: Sequence[Any]) -> list[Any]:
        outside = set(lacking(self._former, items))
        members = set(self._plausible([item for item in items if item not in outside]))
        return [item for item in items if item not in members]

    def resume(self, marks: Bookmarks, seed: int | None, like: Sequence[str]) -> Iterator[str]:
        # It looks ahead, so it must not move a bookmark past values that were never handed out.
        return searched(resumed(self._former, {}, seed, like), self._plausible, self._budget)

    def __contains__(self, item: object) -> bool:
        return not self.lacking([item])

    def __and__(self, other: Language[str]) -> "Former":
        return Former(meet([self._former, other]), self._rules)

    __rand__ = __and__

    def _plausible(self, texts: Sequence[str]) -> list[str]:
        return list(compress(texts, self._rules.learnt.allows(texts, soft=False)))


class Lenient(Filtered[str]):
    """The closure of the rules, and after it the rest of the former default's."""

    def __init__(self, rules: RuleClosure, former: Former) -> None:
        self._rules, self._former = rules, former
        self.superset = self  # it has no other, and cannot be counted

    def lacking(self, items: Sequence[Any]) -> list[Any]:
        return self._former.lacking(outside) if (outside := self._rules.lacking(items)) else []

    def resume(self, marks: Bookmarks, seed: int | None, like: Sequence[str]) -> Iterator[str]:
        yield from self._rules.resume(marks, seed, like)
        rest = self._former.resume(marks, seed, like)
        yield from searched(rest, self._rules.lacking, self._rules._budget)

    def __contains__(self, item: object) -> bool:
        return not self.lacking([item])

    def __and__(self, other: Language[str]) -> "Lenient":
        return Lenient(self._rules & other, self._former & other)
