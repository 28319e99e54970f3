"""Why there are too few values, and what would give more, as options ready to paste."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import cast

from unseen.advice.explanation import Explanation
from unseen.advice.guess import guessed_pattern
from unseen.classes.common import common_patterns
from unseen.cli.limits import growth, limit_lines
from unseen.cli.options import BUILT_INS, ClassOptions
from unseen.errors import BudgetExceeded, Exhausted, UnseenError
from unseen.io.examples import surviving
from unseen.issuing.batch import Batch, within_lengths
from unseen.languages.base import Language
from unseen.languages.filtered import meet
from unseen.languages.regular import Regular
from unseen.messages import listed

MAX_GUESS_LENGTH = 200


@dataclass(frozen=True)
class Printable:
    """The options that narrow a closure to what is printed."""

    raw: bool
    low: int
    high: int | None

    def of(self, closure: Language[str]) -> Language[str]:
        return within_lengths(meet([closure, surviving(self.raw)]), self.low, self.high)

    def losses(self, closure: Regular) -> Iterator[str]:
        kept = cast(Regular, within_lengths(closure, self.low, self.high))
        if kept is not closure and closure - kept:
            yield "That counts only some lengths: widen --min-length or --max-length."
        if not self.raw and (closure & surviving(raw=True)) - surviving(raw=False):
            yield "That leaves out empty values and outer spaces: --raw keeps them."


def shortage_lines(
    error: Exhausted,
    count: int,
    batch: Batch[str],
    printable: Printable,
    options: ClassOptions,
    explanation: Explanation,
) -> list[str]:
    def suffices(closure: Language[str]) -> bool:
        return replace(batch, language=printable.of(closure)).can_give(count)

    lines = [f"{error}" + ("; --all prints what there is" if error.available else "")]
    if not explanation.examples and (explanation.shapes or len(explanation.candidates) > 1):
        lines += ["With no examples, a value must fit every format. Give a file, or - for a pipe."]
        if explanation.shapes:
            return lines
    try:
        lines += printable.losses(explanation.superset)
        lines += ["The limit is:", *limit_lines(explanation), growth(explanation)]
    except BudgetExceeded:  # the count stands, even if its cause is out of reach
        lines.append(f"The limit is among the candidates: {listed(explanation.candidates)}.")
    return lines + _stronger_assumptions(options, explanation, suffices)


def _stronger_assumptions(
    options: ClassOptions, explanation: Explanation, suffices: Callable[[Language[str]], bool]
) -> list[str]:
    """Each is tried, and one that gives too few values is marked."""
    rows = []
    for words, changed, meaning in _alternatives(options, explanation):
        with suppress(UnseenError):
            closure = changed.load().closure(explanation.examples, explanation.tolerance)
            rows.append((shlex.join(words), meaning + ("" if suffices(closure) else "; too few")))
    if not rows:
        return []
    replacing = ", in place of your -f and -e" if options.sources or options.patterns else ""
    width = max(len(words) for words, _ in rows)
    return [
        f"A stronger assumption gives more, if you know it to be true{replacing}:",
        *(f"  {words:{width}}  {meaning}" for words, meaning in rows),
    ]


def _alternatives(
    options: ClassOptions, explanation: Explanation
) -> Iterator[tuple[list[str], ClassOptions, str]]:
    if not explanation.shapes:
        return

    def choosing(sources: list[str], patterns: tuple[str, ...]) -> tuple[list[str], ClassOptions]:
        words = [word for pattern in patterns for word in ("-e", pattern)]
        words += [word for source in sources for word in ("-f", source)]
        return words, replace(options, sources=tuple(sources), patterns=patterns, window=None)

    if explanation.shapes.window > 1:
        kept, _ = choosing(list(options.sources), options.patterns)
        yield [*kept, "--window", "1"], replace(options, window=1), "positions are independent"
    # What was recognised stays, so that dates remain real and check digits right.
    checks = ["checks"] if explanation.validators else []
    files = [source for source in options.sources if source not in BUILT_INS]
    names = [fit.name for fit in explanation.named]
    common = (
        ["common"] if "common" in options.built_ins and names & common_patterns().keys() else []
    )
    if names:
        which = listed(names, most=2) if len(names) == 1 else f"among {listed(names, most=2)}"
        yield *choosing([*files, *common, *checks], options.patterns), f"the format is {which}"
    if len(guess := guessed_pattern(explanation.examples)) <= MAX_GUESS_LENGTH:
        yield *choosing([*common, *checks], (guess,)), "a guess at the format: check it first"
