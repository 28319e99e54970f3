"""`unseen analyze`."""

import json
import math
import sys

import click

from unseen.advice.explanation import Bound
from unseen.classes.base import survey_of
from unseen.classes.dimension import Analysis
from unseen.classes.union import Union
from unseen.cli.limits import bound_lines
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.terminal import NEGATIVE_ANSWER, progress, say, write
from unseen.messages import counted, digits, rounded


@click.command(
    epilog=examples(
        "unseen analyze -f formats.csv",
        r"unseen analyze -e '[abc]|x\d+' -e '[abc]|y\d+' --json",
    )
)
@class_options
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object, with exact sizes.")
def analyze(options: ClassOptions, as_json: bool) -> None:
    """Give the closure dimension and sample complexity.

    The dimension is the size of the largest finite closure, so one distinct example more always
    leaves a fresh value. If the budget runs out, the figures are lower bounds and the status is 1.
    """
    with progress("Reading the catalogue") as status:
        formats = options.load()
        analysis = formats.analyze(status)
        lines = [_json(formats, analysis)] if as_json else _prose(formats, analysis)
    write(*lines)
    if not analysis.exact:
        say(f"these are only lower bounds: {analysis.obstacle}")
        sys.exit(NEGATIVE_ANSWER)


def _json(formats: Union[str], analysis: Analysis) -> str:
    return json.dumps(
        {
            "formats": len(survey_of(formats).names),
            "dimension": digits(analysis.dimension),
            "sample_complexity": digits(analysis.sample_complexity),
            "witness_formats": analysis.witness_formats,
            "exact": analysis.exact,
        }
    )


def _prose(formats: Union[str], analysis: Analysis) -> list[str]:
    at_least = "" if analysis.exact else "at least "
    lines = [
        f"Formats            {len(survey_of(formats).names):,}",
        f"Closure dimension  {at_least}{rounded(analysis.dimension)}",
        f"Sample complexity  {at_least}{counted(analysis.sample_complexity, 'distinct example')}",
    ]
    if analysis.dimension == math.inf:
        lines[1:] = ["Closure dimension  infinite", "Sample complexity  infinite", ""]
        lines += ["With shapes, every closure is finite, so no number of examples is enough."]
    elif formats.catalogue and analysis.witness_formats:
        witness = [Bound(formats.catalogue[name], [name]) for name in analysis.witness_formats]
        subject = "This format has" if len(witness) == 1 else "These formats share"
        lines += ["", f"{subject} {counted(analysis.dimension, 'value')}:", *bound_lines(witness)]
    elif analysis.exact:
        lines += ["", "Every example that fits a format has an infinite closure."]
    return lines
