"""A list of languages, perhaps endless, as functions that answer membership queries."""

from collections.abc import Callable, Container, Iterable, Mapping
from itertools import islice
from typing import Any

from unseen.errors import UnseenError
from unseen.messages import quoted

Oracle = Callable[[Any], object]
Hypothesis = Oracle | Container[Any]
HypothesisList = Iterable[Hypothesis] | Mapping[Any, Hypothesis] | Callable[[int], Hypothesis]


def numbered(hypotheses: HypothesisList) -> Callable[[int], Oracle | None]:
    """From i = 1, 2, ... to L_i, or to None past the end of the list."""
    if isinstance(hypotheses, Mapping):
        hypotheses = hypotheses.values()
    if isinstance(hypotheses, Iterable) and not isinstance(hypotheses, str):
        rest, listed = iter(hypotheses), list[Hypothesis]()

        def look_up(index: int) -> Oracle | None:
            listed.extend(islice(rest, max(index - len(listed), 0)))
            return _oracle(listed[index - 1], index) if index <= len(listed) else None

        if look_up(1) is None:
            raise UnseenError("the list of languages is empty")
        return look_up
    if callable(make := hypotheses):
        return lambda index: _oracle(make(index), index)
    raise UnseenError(
        f"the languages come in a list, or from a function of i = 1, 2, ...; not {quoted(make)}"
    )


def _oracle(hypothesis: Hypothesis, index: int) -> Oracle:
    if isinstance(hypothesis, Container) and not isinstance(hypothesis, str):
        return hypothesis.__contains__
    if not callable(hypothesis):
        raise UnseenError(f"L_{index} is {quoted(hypothesis)}, neither a language nor a predicate")
    return hypothesis
