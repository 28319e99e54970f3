"""Every error that the library raises on purpose."""

import re
import sys
import warnings
from collections.abc import Sequence
from types import FrameType
from typing import Any

from unseen.messages import quoted, visible

BACKSLASHES = {
    "JSON": "a pattern's backslashes are doubled in JSON",
    "TOML": "in TOML, 'single quotes' keep a pattern's backslashes",
}


class UnseenError(Exception):
    """The base of the library's errors, and by itself a bad argument or file."""


class PatternError(UnseenError):
    """A pattern or alphabet that `re` would not accept."""


class UnsupportedPattern(PatternError):
    """A valid pattern with a construct that is refused, since it could only be approximated."""


class BudgetExceeded(UnseenError):
    """An exact answer would take more steps than the budget allows.

    What each question builds, and an input that passes the default budget:

    - Membership: one state a character, and only states much heavier than the first are charged.
      `[ab]*a[ab]{10000}`, on a long example.
    - Generating, sampling and iteration: the states that can end at the lengths drawn.
      `a{1000000000}`.
    - `explain`, `size` and comparison: at most the whole automaton. `[ab]{0,40}a[ab]{30}`.
    - Validators: nothing. A failed value costs 50 steps, and one that passes earns back a tenth of
      the budget. A filter that passes fewer than 1 in 20,000.
    - A round in the limit: every item so far, at 4 steps and 2 more for each active language. A
      finite language, or an example past about a million.
    - `analyze`: each format's automaton, then the product of the infinite ones and a search among
      their intersections. `[ab]*a[ab]{30}` with another infinite format.
    """


class RuleError(UnseenError):
    """A user's `rule` cannot be used."""

    def __init__(self, rule: str, problem: str) -> None:
        super().__init__(f"the rule {quoted(rule)} {problem}")
        self.rule = rule


class SeveralColumns(UnseenError):
    """A file of rows was read for single values, and no column was named."""


class TooLarge(UnseenError):
    """An input is past a stated limit."""


class NoCandidate(UnseenError):
    """No hypothesis holds every example.

    `example` ruled out the last of them, and `remaining` names those left until then.
    """

    def __init__(
        self,
        message: str = "no hypothesis holds every example",
        example: object = None,
        remaining: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.example = example
        self.remaining = tuple(remaining)


class OutsideAlphabet(NoCandidate):
    """An example has a character that no format can hold."""


class Exhausted(UnseenError):
    """Fewer fresh values exist than were asked for.

    `available` says how many do, and each of `remedies` is a `Remedy` that may give more.
    """

    def __init__(self, message: str, available: int = 0, remedies: Sequence[Any] = ()) -> None:
        super().__init__(message)
        self.available = available
        self.remedies = tuple(remedies)


class AuditFailed(UnseenError):
    """New rows would break a rule of the real ones, and no mend helped. It has the `findings`."""

    def __init__(self, message: str, findings: Sequence[Any] = ()) -> None:
        super().__init__(message)
        self.findings = tuple(findings)


class IllegalExample(UnseenError):
    """An adversary showed what is neither in the target nor an earlier output."""


class GeneratorFailed(UnseenError):
    """A generator died, hung, broke the line protocol, or answered differently on a rerun."""


class NothingTested(UnseenError):
    """No game of a search reached the threshold, so the generator never owed anything."""


class UnseenWarning(UserWarning):
    """The work goes on, but on a stronger assumption than the caller may think."""


def syntax_error(source: str, syntax: str, error: Exception, text: str = "") -> UnseenError:
    """tomllib gives only a position, even for a name used twice, so the line is quoted."""
    message = f"{source}: not valid {syntax}: {visible(str(error))}"
    if text and (line := re.search(r"at line (\d+)|at end of document", str(error))):
        lines = text.rstrip().split("\n")
        message += f", in {quoted(lines[min(int(line[1] or len(lines)), len(lines)) - 1].strip())}"
    if "escape" in str(error).lower():
        message += f"; {BACKSLASHES[syntax]}"
    return UnseenError(message)


def warn(message: str) -> None:
    """An `UnseenWarning`, charged to the line that called the library."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("unseen."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, UnseenWarning, stacklevel=level)
