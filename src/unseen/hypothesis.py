"""A Hypothesis strategy for the values or rows that some examples allow."""

from collections.abc import Iterable
from functools import cache, partial
from typing import Any

from unseen.api.jobs import as_rules
from unseen.api.learnt_rules import LearntRules
from unseen.connectors.extras import required

# A field's range has 12 bands, and one byte chooses among them. A larger byte leaves the field as
# the seed row has it.
_BANDS = 12


def from_examples(examples: Iterable[Any] | LearntRules) -> Any:
    """It favours the ends of each range, and shrinks towards the low ends and the first words."""
    strategies = required("hypothesis.strategies", "hypothesis", "a Hypothesis strategy")
    rules = as_rules(examples)
    steering = rules.strategy()
    integers = cache(partial(strategies.integers, 0))
    every_band = strategies.binary(min_size=steering.width, max_size=steering.width)

    def unseen(draw: Any) -> Any:
        start, bands = draw(integers(len(steering.seed_rows) - 1)), iter(draw(every_band))

        def choose(last: int) -> int | None:
            # Hypothesis spreads evenly only over a few values, so a band is drawn first.
            band, width = next(bands), last // _BANDS + 1
            place = band * width + (draw(integers(width - 1)) if width > 1 else 0)
            return int(place) if place <= last else None

        return rules.value(steering.steered(start, choose))

    return strategies.composite(unseen)()
