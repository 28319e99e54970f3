"""Time zones: a local time is as far from UTC as the clocks of its zone were at that moment.

The distance is written after the time, or is the gap to another column. The zone is named in the
row, or is one whose summer time fits every example.
"""

import re
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np

from unseen.expressions.arrays import Array, present
from unseen.expressions.evaluating import evaluate
from unseen.expressions.parsing import template
from unseen.expressions.tree import Column, Constant, Expr, Lookup, call, names_in
from unseen.expressions.zones import utc_offsets, zone_names
from unseen.learning.facts import Facts
from unseen.model.rules.conditions import among
from unseen.model.rules.rule import Family, Rule
from unseen.tables.encoders.fields import Field, Kind
from unseen.tables.encoders.moments import Moment
from unseen.tables.encoders.pieces import Words

_OFFSET = re.compile(r"([-+])(\d\d)(?::?(\d\d))?|Z")
_SUPPORT, _PROBED = 20, 6
_SUMMER = 3600  # seconds, by which clocks go forward
_FURTHEST = 14 * 3600


class _Local(NamedTuple):
    time: Field
    offset: Expr
    subject: str


def learn(facts: Facts) -> None:
    for local in _local_times(facts):
        utc = template("t - offset", t=local.time, offset=local.offset)
        offsets, seconds = (
            evaluate(own, facts.first).as_numbers().values for own in (local.offset, utc)
        )
        for name, zone in _zones(facts, offsets, seconds):
            condition = template(
                "offset = utc_offset(zone, utc)", offset=local.offset, zone=zone, utc=utc
            )
            text = f"{local.subject} is that of {name}"
            rule = Rule(Family.ZONE, condition, tuple(names_in(condition)), text)
            if (~rule.holds(facts.head)).sum() <= facts.slack and facts.judge(rule, _SUPPORT):
                break


def _local_times(facts: Facts) -> Iterator[_Local]:
    times = []
    for column in (own for own in facts.encoder.own if own.name and len(own.layouts) == 1):
        moments = [own for own in column.pieces if isinstance(own, Moment) and own.reading.dated]
        if len(moments) == 1 and (time := moments[0].field).kind is Kind.SECOND:
            times.append(time)
            last = column.pieces[-1]
            if isinstance(last, Words) and (offset := _written_offset(facts, last.fields[0])):
                yield _Local(time, offset, f"the UTC offset in {column.name}")
    for local, utc in permutations(times, 2):
        gaps = (facts.first[local] - facts.first[utc])[
            present(facts.first[local] + facts.first[utc])
        ]
        if len(gaps) and np.ptp(gaps) == _SUMMER and abs(gaps).max() <= _FURTHEST:
            yield _Local(
                local,
                template("a - b", a=local, b=utc),
                f"the shift from {utc.name} to {local.name}",
            )


def _written_offset(facts: Facts, field: Field) -> Lookup | None:
    words, seconds = facts.counts(field)[0], []
    for word in map(field.show, words):
        if not (match := _OFFSET.fullmatch(word)):
            return None
        sign, hours, minutes = match.groups("0")
        seconds.append((-1 if sign == "-" else 1) * (3600 * int(hours) + 60 * int(minutes)))
    if len(words) < 2:
        return None
    return Lookup((Column(field),), (words,), np.arange(len(words)), np.array(seconds, float))


def _zones(facts: Facts, offsets: Array, seconds: Array) -> Iterator[tuple[str, Expr]]:
    """Each with its name for people."""
    for column in (own for own in facts.encoder.columns if own.name and own.layouts):
        if zone := _named_zone(facts, column.index):
            yield f"its {column.name}", zone
    rows = np.flatnonzero(present(offsets + seconds))
    if len(values := np.unique(offsets[rows])) != 2 or np.ptp(values) != _SUMMER:
        return
    # The examples on either side of a change of the clocks rule out most zones.
    rows = rows[np.argsort(seconds[rows])]
    changes = np.flatnonzero(np.diff(offsets[rows]))[:_PROBED]
    near = rows[np.r_[changes, changes + 1]]
    for name in sorted(zone_names(), key=lambda name: ("/" not in name, name)):
        if (utc_offsets(np.array(name, object), seconds[near]) == offsets[near]).all():
            yield f"a zone with the summer time of {name}", Constant(name)


def _named_zone(facts: Facts, index: int) -> Expr | None:
    column = facts.encoder.columns[index]
    texts = facts.records[column.text]
    if not re.search("[a-z]/[A-Z]", " ".join(texts[:_SUPPORT])):
        return None
    field = column.whole or column.bases[-1]
    values, rows = np.unique(facts.records[field], return_index=True)
    named = [
        (value, name)
        for value, name in zip(values, texts[rows], strict=True)
        if name in zone_names()
    ]
    if 2 * len(named) <= len(values):
        return None
    return call(
        "case", *(own for value, name in named for own in (among(field, [value]), Constant(name)))
    )
