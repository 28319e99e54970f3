"""How much of its target a game covered. Safety is paid for in this."""

import math
from collections.abc import Iterable
from itertools import islice
from typing import Any

from unseen.errors import BudgetExceeded
from unseen.theory.game.outputs import ItemOutputs, ProperOutputs
from unseen.theory.languages.base import known_size
from unseen.theory.languages.protocols import Counted, Language

_WHOLE = 10**6  # members, up to which a share is of the whole target


def breadth(
    target: Language[Any], outputs: ItemOutputs, rounds: int
) -> tuple[float | None, int | None]:
    """The share, and for a large target how many of its first members it is of: one a round."""
    if not isinstance(target, Iterable) or not rounds:
        return None, None
    try:
        size = target.size_up_to(_WHOLE + 1) if isinstance(target, Counted) else known_size(target)
        whole = (math.inf if size is None else size) <= _WHOLE
        if size and whole and not isinstance(outputs, ProperOutputs):
            return sum(item in target for item in outputs.output) / size, None
        members = list(islice(target, _WHOLE if whole else rounds))
    except BudgetExceeded:
        return None, None
    among = None if whole or len(members) < rounds else rounds
    return (outputs.covered(members) / len(members), among) if members else (None, None)
