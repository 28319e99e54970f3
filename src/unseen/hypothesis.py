"""A Hypothesis strategy for the values or rows that some examples allow."""

from collections.abc import Iterable
from typing import Any

from unseen.api.jobs import as_rules
from unseen.api.pinned import LearntRules
from unseen.io.extras import required
from unseen.pinned.choices import Steering

_BANDS, _MARGIN = 40, 12  # a band in either margin gives that end of the range


def from_examples(examples: Iterable[Any] | LearntRules) -> Any:
    """It favours the ends of each range, and shrinks towards the low ends and the first words."""
    strategies = required("hypothesis.strategies", "hypothesis", "a Hypothesis strategy")
    rules = as_rules(examples)
    steering = Steering(rules.pinned, lambda item: not rules.breaches([item], strict=False))

    def unseen(draw: Any) -> Any:
        def choose(last: int) -> int:
            # Hypothesis spreads evenly only over a few values, so a band is drawn first.
            band = draw(strategies.integers(0, _BANDS + 2 * _MARGIN - 1)) - _MARGIN
            place = band * (last + 1) // _BANDS + draw(strategies.integers(0, (last + 1) // _BANDS))
            return 0 if band < 0 else int(min(place, last))

        start = draw(strategies.integers(0, len(steering.starts) - 1))
        return rules.value(steering.steered(start, choose))

    return strategies.composite(unseen)()
