"""`unseen analyze`."""

import json
import sys

import click

from unseen.api import classes
from unseen.cli.options import ClassOptions, class_options, examples
from unseen.cli.terminal import NEGATIVE_ANSWER, progress, say, write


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
        report = classes.analyze(options.load(), status)
        text = json.dumps(report.to_dict()) if as_json else str(report)
    write(text)
    if not report.analysis.exact:
        say(f"these are only lower bounds: {report.analysis.obstacle}")
        sys.exit(NEGATIVE_ANSWER)
