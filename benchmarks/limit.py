"""Witness Protection on L_i = the multiples of i, with the target L_12 and every second example a
replay."""

from ast import literal_eval

import unseen
from benchmarks.judges.transcriptions import PlainWitnessProtection
from benchmarks.measure import apart, table, timed


def game(make, rounds):
    generator = make(lambda i: lambda x: x % i == 0)
    adversary = unseen.Enumerating(unseen.Integers.at_least(12, step=12), seed=0)
    return *timed(lambda: unseen.play(generator, adversary, rounds)), generator


def long_game(rounds):
    seconds, transcript, generator = game(unseen.WitnessProtection, rounds)
    return seconds, generator.queries, transcript.last_mistake


def main():
    row = table("rounds", "time", "memory of the process", "membership queries", "last mistake")
    for rounds in 1000, 10_000:
        process = apart(long_game, rounds)
        seconds, queries, last = literal_eval(process.out)
        row(f"{rounds:,}", f"{seconds:.3f} s", f"{process.megabytes:.0f} MB", f"{queries:,}", last)

    (ours, our_game, _), (plain, plain_game, _) = (
        min((game(make, 150) for _ in range(5)), key=lambda run: run[0])
        for make in (unseen.WitnessProtection, PlainWitnessProtection)
    )
    assert our_game.rounds == plain_game.rounds
    measured = f"{plain / ours:.0f} times the plain transcription"
    row = table("work", "measured")
    row("150 rounds, the referee included", measured)
