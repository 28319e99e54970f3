"""The cap on work that can grow exponentially."""

from collections.abc import Callable

from unseen.errors import BudgetExceeded, UnseenError
from unseen.messages import quoted

DEFAULT_BUDGET = 10_000_000


def positive(number: int, what: str) -> int:
    if not isinstance(number, int) or number < 1:
        raise UnseenError(f"{what} must be a positive integer, not {quoted(number)}")
    return number


class Meter:
    """Counts the steps of one task.

    Steps stand for time and memory, but depend on the input alone: what passes on one machine
    passes on all. `subject` says what took them, and is called only on a refusal.
    """

    def __init__(self, budget: int, subject: Callable[[], str] = lambda: "the task") -> None:
        self.budget = budget
        self.spent = 0
        self._subject = subject

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > self.budget:
            raise BudgetExceeded(
                f"{self._subject()} needs more than the budget of {self.budget:,} steps; "
                "raise it with --budget (budget= in Python), at a cost in time and memory"
            )

    def refund(self, steps: int) -> None:
        self.spent -= steps
