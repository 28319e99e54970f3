"""What looks wrong with the examples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from unseen.api.advice.explanation import Explanation
from unseen.api.advice.wording import Wording
from unseen.connectors.examples import Examples
from unseen.errors import NoCandidate, OutsideAlphabet, UnseenError
from unseen.messages import counted, listed, quoted
from unseen.theory.classes.base import Hypotheses
from unseen.theory.languages.base import Item

MOST_NAMED = 10


def doubts(
    examples: Examples[Item], formats: Hypotheses[Item], found: Explanation[Item], wording: Wording
) -> Iterator[str]:
    """Each is a warning."""
    yield from _trimming(examples, formats, found)
    yield from _lone_examples(examples, found, wording)
    if examples.values and not found.evidence:
        lack = "there are only values that the ledger issued"
        yield f"{examples.source}: {lack}, so every format is a candidate"


def _trimming(
    examples: Examples[Item], formats: Hypotheses[Item], found: Explanation[Item]
) -> Iterator[str]:
    if not (written := examples.untrimmed()):
        return
    trimmed, evidence = set(examples.values), set(found.evidence)
    shown = [text for text in written if text not in trimmed or text in evidence]
    with suppress(OutsideAlphabet):
        if formats.candidates(shown, found.tolerance) == found.candidates:
            return
    for text in islice((text for text in written if text not in trimmed), 1):
        yield (
            f"outer spaces or tabs were trimmed, first from {quoted(text)} on {written[text]}, "
            "and that changes the candidates; --raw keeps them"
        )


def _lone_examples(
    examples: Examples[Item], found: Explanation[Item], wording: Wording
) -> Iterator[str]:
    ruled_out: dict[Item, list[str]] = defaultdict(list)
    for name, lacked in found.findings.near_misses.items():
        if len(lacked) == 1 and not found.tolerance:
            ruled_out[lacked[0]].append(name)
    for value, place in examples.places(islice(ruled_out, MOST_NAMED)).items():
        yield (
            f"{examples.source}, {place}: {quoted(value)} alone rules out "
            f"{listed(ruled_out[value], most=3)}, which every other example fits; "
            f"if it is wrong, correct it or give {wording.tolerance.format(1)}"
        )


def set_aside(examples: Examples[Item], found: Explanation[Item]) -> list[str]:
    """A note on the examples that tolerance left out, if there are any."""
    if not (aside := found.set_aside):
        return []
    lines = [f"set aside {counted(len(aside), 'example')} of {examples.source}:"]
    for value, place in examples.places(islice(aside, max(MOST_NAMED, found.tolerance))).items():
        why = "is like too few others"
        if aside[value]:
            why = f"is not in {listed(aside[value], 3)}"
        elif rules := found.findings.broken_by(value):
            why = f"breaks {listed(rules, 1)}"
        lines.append(f"  {place}: {quoted(value)} {why}")
    if rest := len(aside) - len(lines) + 1:
        lines.append(f"  and {rest:,} more")
    return ["\n".join(lines)]


def located(
    error: NoCandidate,
    examples: Examples[Item],
    evidence: Sequence[Item],
    formats: Hypotheses[Item],
    tolerance: int,
    wording: Wording,
) -> NoCandidate:
    """The same error, with the example's place and the tolerance that would get past it."""
    places = examples.places(example for example in evidence if example == error.example)
    message = ": ".join([*(f"{examples.source}, {place}" for place in places.values()), str(error)])
    helps = error.remaining and not isinstance(error, OutsideAlphabet)
    with suppress(UnseenError):  # a class of one's own may take no tolerance
        if helps and len(evidence) > tolerance + 2 and formats.candidates(evidence, tolerance + 1):
            option = wording.tolerance.format(tolerance + 1)
            message += f"; if an example is wrong, {option} sets it aside"
    error.args = (message,)
    return error
