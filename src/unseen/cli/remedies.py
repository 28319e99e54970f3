"""What would give more values than the built-in classes do, as options ready to paste."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from unseen.classes.common import common_patterns
from unseen.classes.explanation import Explanation
from unseen.classes.guess import guessed_pattern
from unseen.cli.options import BUILT_INS, ClassOptions
from unseen.errors import UnseenError
from unseen.languages.base import Language
from unseen.phrasing import listed

MAX_GUESS_LENGTH = 200


def stronger_assumptions(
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
    if not explanation.shapes or not explanation.examples:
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
