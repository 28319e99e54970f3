"""The record of a game, as data, as a table and as JSON."""

import json
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from textwrap import wrap
from typing import Any, Generic

from unseen.errors import UnseenError
from unseen.messages import aligned, cell, counted, digits, quoted, rounded, visible
from unseen.theory.classes.indexed import Query
from unseen.theory.generators.base import ABSTAIN
from unseen.theory.languages.base import Item

FORMAT = "unseen-transcript"
VERSION = 2
"""A game in which no one abstains is written as version 1, which earlier releases read."""
ROUND_HEADINGS = ("round", "example", "replay", "distinct", "output", "verdict")

_OPTIONAL: Mapping[str, Any] = {
    "noise": int,
    "wrong": tuple,
    "queries": tuple,
    "breadth": float | None,
    "breadth_among": int | None,
    "verdict": str,
}
_VERDICTS = {
    (True, True): "valid, fresh",
    (True, False): "valid, not fresh",
    (False, True): "invalid, fresh",
    (False, False): "invalid, not fresh",
}


@dataclass(frozen=True)
class Round(Generic[Item]):
    example: Item
    replay: bool
    """Whether the example equals an earlier output, in a game that allows replay."""
    distinct: int
    """The distinct examples so far, this one included."""
    output: Item
    valid: bool
    fresh: bool

    @property
    def abstained(self) -> bool:
        return self.output is ABSTAIN

    @property
    def invalid(self) -> bool:
        return not (self.valid or self.abstained)

    @property
    def correct(self) -> bool:
        return self.valid and self.fresh


class Tally(Generic[Item]):
    """What can be said of each round without knowing the target."""

    def __init__(self, replay: bool) -> None:
        self._replay = replay
        self.shown: set[Item] = set()
        self.output: set[Item] = set()

    def is_replay(self, example: Item) -> bool:
        return example in self.output

    def add(self, example: Item, output: Item, valid: bool) -> Round[Item]:
        replay = self._replay and self.is_replay(example)
        self.shown.add(example)
        if output is ABSTAIN:
            return Round(example, replay, len(self.shown), output, False, False)
        self.output.add(output)
        return Round(example, replay, len(self.shown), output, valid, output not in self.shown)


@dataclass(frozen=True, repr=False)
class Transcript(Generic[Item]):
    """A finished game. The target and the players are recorded by name."""

    rounds: tuple[Round[Item], ...]
    target: str
    threshold: int
    generator: str
    adversary: str
    replay: bool = True
    """Whether replay was allowed."""
    proper: bool = False
    """Whether the outputs are names of hypotheses. Those are never shown, so always fresh."""
    noise: int = 0
    """How many distinct wrong examples were allowed."""
    wrong: tuple[int, ...] = ()
    """The rounds, from 1, whose example is noise: not in the target, and no replay."""
    queries: tuple[tuple[Query, ...], ...] = ()
    """For each round its membership questions, in a game that logs them."""
    breadth: float | None = None
    """The share of the target's members that are among the outputs, or within one."""
    breadth_among: int | None = None
    """For a target too large for that, how many of its first members it is the share of."""
    verdict: str = ""
    """What an adversary that chose this target claims of the game. The referee has checked it."""

    @property
    def examples(self) -> list[Item]:
        return [turn.example for turn in self.rounds]

    @property
    def outputs(self) -> list[Item]:
        return [turn.output for turn in self.rounds]

    @property
    def reached(self) -> int | None:
        """The round, from 1, in which the threshold was reached."""
        numbered = enumerate(self.rounds, start=1)
        return next((number for number, turn in numbered if turn.distinct >= self.threshold), None)

    @property
    def mistakes(self) -> list[int]:
        """The rounds, from 1, at or past the threshold whose output is not correct."""
        numbered = enumerate(self.rounds, start=1)
        return [number for number, turn in numbered if self.is_mistake(turn)]

    @property
    def abstentions(self) -> list[int]:
        """The rounds, from 1, with no output. They are neither correct nor mistakes."""
        return [number for number, turn in enumerate(self.rounds, start=1) if turn.abstained]

    @property
    def last_mistake(self) -> int | None:
        """The round of the last so far. No finite game shows that there will be no more."""
        return max(self.mistakes, default=None)

    def is_mistake(self, turn: Round[Item]) -> bool:
        return turn.distinct >= self.threshold and not (turn.correct or turn.abstained)

    def to_json(self) -> str:
        """Items may be strings, numbers, booleans, None, and tuples of these."""
        record = {
            "format": FORMAT,
            "version": VERSION if self.abstentions else 1,
            "generator": self.generator,
            "adversary": self.adversary,
            "target": self.target,
            "threshold": digits(self.threshold),
            "replay": self.replay,
            "proper": self.proper,
            **{key: getattr(self, key) for key in _OPTIONAL},
            "rounds": list(map(_record, self.rounds)),
        }
        try:
            return json.dumps(record, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise UnseenError(f"an item of this game has no form in JSON: {error}") from None

    @staticmethod
    def from_json(source: str | bytes | Mapping[str, Any]) -> "Transcript[Any]":
        """From the text of `to_json`, or that text already parsed."""
        try:
            return _parsed(json.loads(source) if isinstance(source, str | bytes) else source)
        except KeyError as error:
            raise UnseenError(f"not a transcript: it lacks the key {error}") from None
        except (TypeError, ValueError, RecursionError) as error:
            raise UnseenError(f"not a transcript: {visible(str(error))}") from None

    def __str__(self) -> str:
        return "\n".join([heading(self), *round_table(self), *wrap(visible(self.verdict), 80)])

    def __repr__(self) -> str:
        players = f"{quoted(self.generator)} against {quoted(self.adversary)}"
        score = f"{counted(len(self.rounds), 'round')}, {counted(len(self.mistakes), 'mistake')}"
        return f"<Transcript of {players} on {quoted(self.target)}: {score}>"


def round_cells(number: int, turn: Round[Any], game: Transcript[Any]) -> list[str]:
    verdict = _VERDICTS[turn.valid, turn.fresh]
    if game.proper:
        verdict = "within the target" if turn.valid else "not within the target"
    if turn.abstained:
        verdict = "no output"
    if game.queries and (asked := game.queries[number - 1]):
        verdict += f", after {counted(len(asked), 'question')}"
    return [
        f"{number:,}",
        cell(turn.example),
        "yes" if turn.replay else ("noise" if number in game.wrong else ""),
        f"{turn.distinct:,}",
        "" if turn.abstained else cell(turn.output),
        verdict + (": MISTAKE" if game.is_mistake(turn) else ""),
    ]


def heading(game: Transcript[Any]) -> str:
    return (
        f"{cell(game.generator)} against {cell(game.adversary)}"
        f"{'' if game.replay else ' without replay'}, "
        f"target {quoted(game.target)}, threshold {rounded(game.threshold)}"
    )


def round_table(game: Transcript[Any], most: int | None = None) -> list[str]:
    """With `most`, a longer game loses rounds from its middle."""
    rows = [round_cells(number, turn, game) for number, turn in enumerate(game.rounds, start=1)]
    if most is None or len(rows) <= most:
        return aligned([ROUND_HEADINGS, *rows])
    lines = aligned([ROUND_HEADINGS, *rows[: most // 2], *rows[-(most // 2) :]])
    lines.insert(1 + most // 2, f"... {counted(len(rows) - len(lines) + 1, 'round')} left out")
    return lines


def _parsed(record: Any) -> Transcript[Any]:
    if isinstance(record, list):
        raise TypeError("this is a list; parse it with json.loads, and read each game in it")
    if not isinstance(record, Mapping) or record.get("format") != FORMAT:
        raise ValueError(f"its format is not '{FORMAT}'")
    if record["version"] not in (1, VERSION):
        raise UnseenError(
            f"the transcript has version {quoted(record['version'])}, and this release reads "
            f"up to version {VERSION}; upgrade unseen"
        )
    texts = [record[key] for key in ("target", "threshold", "generator", "adversary")]
    if not all(isinstance(text, str) for text in texts) or not isinstance(record["rounds"], list):
        raise TypeError("its rounds must be a list, and its names and threshold strings")
    target, threshold, generator, adversary = texts
    if not threshold.isdecimal() or not Decimal(threshold):
        raise ValueError(f"its threshold, {quoted(threshold)}, is not a positive integer")
    replay, proper = record.get("replay") is not False, record.get("proper") is True
    rounds = tuple(_rounds(record["rounds"], replay, proper))
    more = {key: _hashable(record[key]) for key in _OPTIONAL if key in record}
    for key in (key for key in more if not isinstance(more[key], _OPTIONAL[key])):
        raise TypeError(f"its {key} is {quoted(more[key])}")
    if more.get("queries") and [*map(type, more["queries"])] != [tuple] * len(rounds):
        raise ValueError("its queries are not a list for each round")
    return Transcript(
        rounds, target, int(Decimal(threshold)), generator, adversary, replay, proper, **more
    )


def _record(turn: Round[Any]) -> dict[str, Any]:
    record = {
        "example": turn.example,
        "replay": turn.replay,
        "distinct": turn.distinct,
        "output": turn.output,
        "valid": turn.valid,
        "fresh": turn.fresh,
    }
    return record | {"output": None, "abstained": True} if turn.abstained else record


def _rounds(records: list[Any], replay: bool, proper: bool) -> Iterable[Round[Any]]:
    """What needs no language is worked out again, so an edited record is noticed."""
    tally: Tally[Any] = Tally(replay)
    for number, record in enumerate(records, start=1):
        stated = Round(
            example=_hashable(record["example"]),
            replay=_hashable(record["replay"]),
            distinct=_hashable(record["distinct"]),
            output=_hashable(record["output"]),
            valid=_hashable(record["valid"]),
            fresh=_hashable(record["fresh"]),
        )
        stated = replace(stated, output=ABSTAIN) if record.get("abstained") else stated
        turn = tally.add(stated.example, stated.output, bool(stated.valid))
        if proper:
            turn = replace(turn, replay=bool(stated.replay), fresh=not turn.abstained)
        if stated != turn:
            raise ValueError(f"round {number} is at odds with the examples and outputs")
        yield turn


def _hashable(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    if not isinstance(value, Hashable):
        raise TypeError(f"{quoted(value)} cannot be an item")
    return value
