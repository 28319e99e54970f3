"""The cap on work that can grow exponentially."""

from collections.abc import Callable

from unseen.errors import BudgetExceeded, UnseenError
from unseen.phrasing import quoted

DEFAULT_BUDGET = 10_000_000


def checked_budget(budget: int) -> int:
    if not isinstance(budget, int) or budget < 1:
        raise UnseenError(f"the budget must be a positive integer, not {quoted(budget)}")
    return budget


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
