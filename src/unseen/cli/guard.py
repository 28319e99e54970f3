"""`unseen guard`."""

import sys
from collections.abc import Iterator

import click

from unseen.cli.inputs import ExampleOptions, TakenOptions, example_options, taken_options
from unseen.cli.limits import assumption
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.reading import study
from unseen.cli.terminal import say, write
from unseen.io.examples import surviving
from unseen.io.pipes import arriving_lines
from unseen.issuing.proposals import ProposalFilter
from unseen.messages import counted

_NOT_TEXT, _UNREADABLE = "not UTF-8 text", "empty or with outer spaces"


@click.command(
    epilog=examples(
        "unseen guard orders.csv --column id -f formats.csv --ledger issued.db < proposals.txt",
        "./my-model | unseen guard ids.txt",
    )
)
@class_options
@example_options
@taken_options
def guard(options: ClassOptions, reading: ExampleOptions, taking: TakenOptions) -> None:
    """Pass on only the proposals that are valid and new.

    Proposals come one a line on standard input, from any source. They never count as evidence:
    only the file EXAMPLES does. At the end, the dropped ones are counted by cause.
    """
    if "-" in (reading.path, *taking.excluded_paths):
        raise click.UsageError("standard input carries the proposals, so name a file in its place")
    excluded = taking.excluded(reading)
    with taking.ledger() as ledger:
        found = study(options, reading, ledger)
        if options.built_ins:
            say(assumption(found.explanation))
        taken = {
            "among the examples": {*found.examples.values, *found.examples.headings},
            "excluded": excluded,
        }
        gate: ProposalFilter[str] = ProposalFilter(set(), taken, ledger)
        for proposals in _proposals(gate, reading.raw):
            write(*gate.release(proposals, found.explanation.closure))
    dropped = ", ".join(f"{count:,} {cause}" for cause, count in gate.dropped.most_common())
    total = counted(gate.released + gate.dropped.total(), "proposal")
    say(f"released {gate.released:,} of {total}; dropped {dropped or 'none'}")


def _proposals(gate: ProposalFilter[str], raw: bool) -> Iterator[list[str]]:
    """A model's garbage is dropped like any other bad proposal, and ends nothing."""
    readable, encoding = surviving(raw), "utf-8-sig"
    for lines in arriving_lines(sys.stdin.buffer):
        proposals = []
        for line in lines:
            try:
                proposal = line.decode(encoding)
            except UnicodeDecodeError:
                gate.dropped[_NOT_TEXT] += 1
            else:
                if proposal in readable:
                    proposals.append(proposal)
                else:
                    gate.dropped[_UNREADABLE] += 1
            encoding = "utf-8"
        yield proposals
