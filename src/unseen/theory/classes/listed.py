"""Classes that are a list of hypotheses, which examples rule out one by one."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import cast

from unseen.errors import NoCandidate
from unseen.messages import counted, listed, quoted
from unseen.theory.classes.alphabet import check_alphabet
from unseen.theory.classes.base import Hypotheses
from unseen.theory.classes.findings import Candidate, Findings, languages
from unseen.theory.languages.base import Item, lacking
from unseen.theory.languages.filtered import meet
from unseen.theory.languages.protocols import Language
from unseen.theory.languages.regular.syntax.charset import CharSet

MANY_EXAMPLES = 10  # among fewer, a real example often rules a format out alone
_FIRST_CHUNK, _LARGEST_CHUNK = 32, 16_384


class Listed(Hypotheses[Item]):
    _alphabet: CharSet

    @property
    @abstractmethod
    def _hypotheses(self) -> Sequence[Candidate[Item]]: ...

    @property
    def names(self) -> list[str]:
        return [candidate.name for candidate in self._hypotheses]

    def fit(self, examples: Sequence[Item], tolerance: int) -> Findings[Item]:
        check_alphabet(examples, self._alphabet, self.names)
        # Following a hypothesis one example further shows whether just that one ruled it out.
        followed = tolerance or int(len(examples) >= MANY_EXAMPLES)
        misses = dict.fromkeys(self._hypotheses, ())
        return _Remaining(misses, len(misses), tolerance, followed).after(examples)

    def refit(
        self, earlier: Findings[Item], examples: Sequence[Item], tolerance: int
    ) -> Findings[Item]:
        check_alphabet(examples[-1:], self._alphabet, earlier.names)
        return cast(_Remaining[Item], earlier).after(examples[-1:])


class _Remaining(Findings[Item]):
    """The hypotheses that lack at most `followed` examples, each with those that it lacks."""

    def __init__(
        self,
        misses: Mapping[Candidate[Item], tuple[Item, ...]],
        total: int,
        tolerance: int,
        followed: int,
    ) -> None:
        super().__init__(
            [candidate for candidate, lacked in misses.items() if len(lacked) <= tolerance],
            {
                candidate.name: lacked
                for candidate, lacked in misses.items()
                if len(lacked) > tolerance
            },
        )
        self._misses, self._total = misses, total
        self._tolerance, self._followed = tolerance, followed

    def after(self, examples: Sequence[Item]) -> "_Remaining[Item]":
        remaining, rest = self, iter(examples)
        for example in rest:
            before, remaining = remaining, remaining._after(example)
            if remaining is before:
                break
        # Once an example changes nothing, most others will not: one test each then does.
        size = _FIRST_CHUNK
        while remaining._misses and (chunk := list(islice(rest, size))):
            while remaining._misses and (chunk := lacking(remaining._common, chunk)):
                remaining = remaining._after(chunk.pop(0))
            size = min(8 * size, _LARGEST_CHUNK)
        return remaining

    @cached_property
    def _common(self) -> Language[Item]:
        return meet(languages(self._misses))

    def _after(self, example: Item) -> "_Remaining[Item]":
        without = {id(language) for language in languages(self._misses) if example not in language}
        if not without:
            return self
        misses = {
            candidate: (*lacked, example) if id(candidate.language) in without else lacked
            for candidate, lacked in self._misses.items()
            if id(candidate.language) not in without or len(lacked) < self._followed
        }
        left = _Remaining(misses, self._total, self._tolerance, self._followed)
        if not left.candidates:
            left.refusal = self.refusal or refusal(
                example, self.names, self._total, self._tolerance
            )
        return left


def refusal(example: object, remaining: Sequence[str], total: int, tolerance: int) -> NoCandidate:
    """For the example that ruled out the `remaining` ones of `total` hypotheses."""
    formats = listed(remaining, most=10)
    if tolerance:
        problem = f"is one too many for a tolerance of {counted(tolerance, 'example')}"
        problem += f": the earlier ones had left {formats}"
    elif len(remaining) == total:
        problem = f"fits no format among {formats}"
    else:
        problem = f"leaves no candidate: the earlier examples had left {formats}"
    return NoCandidate(f"the example {quoted(example)} {problem}", example, remaining)
