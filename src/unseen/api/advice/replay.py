"""What is said of the watermark."""

from collections.abc import Iterator

from unseen.api.advice.wording import Wording
from unseen.messages import counted


def replay_notes(count: int, noun: str) -> Iterator[str]:
    if count:
        seem = "looks" if count == 1 else "look"
        yield f"about {counted(count, noun)} among the examples {seem} like our own output"


def unmarked_note(noun: str, wording: Wording) -> str:
    return (
        f"too few new {noun}s bear the watermark, so some lack it, and would count as real if they "
        f"came back; {wording.flag('ledger')} tells those apart"
    )
