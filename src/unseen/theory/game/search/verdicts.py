"""What a search ends with."""

from dataclasses import dataclass
from typing import Any

from unseen.errors import UnseenError
from unseen.messages import counted, quoted
from unseen.theory.game.transcript import Transcript, round_table

ROUNDS_PRINTED = 60


class Counterexample(UnseenError, AssertionError):
    """A legal game whose last round is a mistake. It fails a test as an assertion does."""

    def __init__(self, transcript: Transcript[Any]) -> None:
        super().__init__(transcript)
        self.transcript = transcript

    def __str__(self) -> str:
        game, last = self.transcript, self.transcript.rounds[-1]
        fault = (
            "has been shown already"
            if last.valid
            else f"is not {'within' if game.proper else 'in'} the target"
        )
        return "\n".join(
            [
                f"Counterexample, on the target {quoted(game.target)}:",
                "",
                *round_table(game, ROUNDS_PRINTED),
                "",
                f"Round {len(game.rounds):,} has {counted(last.distinct, 'distinct example')} and "
                f"the threshold is {game.threshold:,},",
                f"but its output {quoted(last.output)} {fault}.",
            ]
        )


@dataclass(frozen=True)
class Search:
    """What was tried without finding a counterexample. That is no proof that there is none."""

    threshold: int
    replay: bool
    games: int
    longest_game: int
    rounds_tested: int
    """The rounds at or past the threshold, in all games."""
    targets_tested: int
    """The targets on which some game reached the threshold."""
    targets: int
    timed_out: bool
    noise: int = 0
    abstentions: int = 0
    """The rounds past the threshold that had no output, and so were not judged."""
    owed_from: str = ""
    """In words, where `threshold` is only the highest of several, or 1 for no count at all."""

    def __str__(self) -> str:
        start = self.owed_from or f"the threshold of {self.threshold:,}"
        noise = f" and with up to {counted(self.noise, 'wrong example')}" if self.noise else ""
        silent = f"\nIn {counted(self.abstentions, 'more round')} it abstained."
        return (
            f"No counterexample found. This is a search, not a proof.\n"
            f"Played {counted(self.games, 'game')} of up to {counted(self.longest_game, 'round')}, "
            f"{'with' if self.replay else 'without'} replay{noise}"
            f"{', until the time ran out' if self.timed_out else ''}.\n"
            f"Judged {counted(self.rounds_tested, 'round')} at or past {start}, "
            f"on {self.targets_tested:,} of {counted(self.targets, 'target')}."
            f"{silent if self.abstentions else ''}"
        )
