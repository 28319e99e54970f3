"""What happens when no class is named: `rules`, which may give way to the former default."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from unseen.advice.explanation import Explanation
from unseen.advice.wording import Wording
from unseen.classes.rules import Rules
from unseen.classes.union import Union, default_class
from unseen.errors import warn
from unseen.languages.base import lacking
from unseen.languages.protocols import Language
from unseen.messages import listed_plainly, quoted

_WATCHED_AT_ONCE = 4096


class Default(Rules):
    """The same class. Its type tells the jobs that the user did not ask for it."""

    @property
    def former(self) -> Union[str]:
        return default_class(alphabet=self.alphabet, budget=self.budget)


class Leniency:
    """The values beyond the rules that stay available, and the warning when one is used."""

    def __init__(self, formats: Default, found: Explanation[str], wording: Wording) -> None:
        self._formats, self._found, self._wording = formats, found, wording
        self._rules: Any = found.closure
        self._warned = False

    @cached_property
    def former(self) -> Language[str]:
        from unseen.classes.former import Former

        found = self._found
        return Former(self._formats.former.closure(found.evidence, found.tolerance), self._rules)

    @cached_property
    def lenient(self) -> Language[str]:
        from unseen.classes.former import Lenient

        return Lenient(self._rules, self.former)  # type: ignore[arg-type]

    def lacking(self, proposals: Sequence[str]) -> list[str]:
        """Those that are in neither closure."""
        if not (outside := lacking(self._rules, proposals)):
            return []
        rejected = lacking(self.former, outside)
        self._warn(list(set(outside).difference(rejected)), lambda: False)
        return rejected

    def watched(self, values: Iterable[str], extending_helps: Callable[[], bool]) -> Iterator[str]:
        rest = iter(values)
        while batch := list(islice(rest, _WATCHED_AT_ONCE)):
            self._warn([] if self._warned else lacking(self._rules, batch), extending_helps)
            yield from batch

    def _warn(self, outside: list[str], extending_helps: Callable[[], bool]) -> None:
        if outside and not self._warned:
            self._warned = True
            broken = list(self._rules.learnt.broken(sorted(outside)))
            advice = f"; {self._wording.extend} counts on instead" if extending_helps() else ""
            warn(
                f"values such as {quoted(min(outside))} only recombine the examples' "
                "characters, and "
                f"give up the rule that {listed_plainly(broken[:2], width=100)}. They are not safe "
                f"to feed back. {self._wording.rules_only} gives up no rule{advice}"
            )
