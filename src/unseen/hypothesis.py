"""A Hypothesis strategy for the values or rows that some examples allow."""

from collections.abc import Iterable
from typing import Any

from unseen.api.jobs import as_rules
from unseen.api.pinned import LearntRules
from unseen.io.extras import required
from unseen.pinned.steering import Steering


def from_examples(examples: Iterable[Any] | LearntRules) -> Any:
    """It favours the ends of each range, and shrinks towards the low ends and the first words."""
    strategies = required("hypothesis.strategies", "hypothesis", "a Hypothesis strategy")
    rules = as_rules(examples)
    steering = Steering(rules.pinned, lambda item: not rules.breaches([item], strict=False))

    def unseen(draw: Any) -> Any:
        def choose(last: int) -> int:
            # Three draws in ten go to each end. Shrinking prefers the plain draw.
            way, number = draw(strategies.integers(0, 9)), draw(strategies.integers(0, last))
            return int(number if way < 4 else 0 if way < 7 else last)

        start = draw(strategies.integers(0, len(steering.starts) - 1))
        return rules.value(steering.steered(start, choose))

    return strategies.composite(unseen)()
