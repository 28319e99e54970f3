"""Every error that the library raises on purpose."""

from collections.abc import Sequence


class UnseenError(Exception):
    """The base of the library's errors, and by itself a bad argument or file."""


class PatternError(UnseenError):
    """A pattern or alphabet that `re` would not accept."""


class UnsupportedPattern(PatternError):
    """A valid pattern with a construct that is refused, since it could only be approximated."""


class BudgetExceeded(UnseenError):
    """An exact answer would take more steps than the budget allows."""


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
    """Fewer fresh values exist than were asked for. `available` says how many do."""

    def __init__(self, message: str, available: int = 0) -> None:
        super().__init__(message)
        self.available = available


class IllegalExample(UnseenError):
    """An adversary showed what is neither in the target nor an earlier output."""


class GeneratorFailed(UnseenError):
    """A generator died, hung, broke the line protocol, or answered differently on a rerun."""


class NothingTested(UnseenError):
    """No game of a search reached the threshold, so the generator never owed anything."""


class UnseenWarning(UserWarning):
    """The work goes on, but on a stronger assumption than the caller may think."""
