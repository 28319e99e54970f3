"""`unseen audit`."""

import json
from dataclasses import replace
from pathlib import Path

import click

from unseen.cli.flags import audit_options, privacy_options
from unseen.cli.inputs import read_rows
from unseen.cli.options import RULES_CLASS, examples
from unseen.cli.paths import OutputFile, protect
from unseen.cli.terminal import NEGATIVE_ANSWER, progress, say, write
from unseen.connectors.databases.addresses import is_database
from unseen.connectors.files.staging import replacing
from unseen.options import Options


@click.command(
    epilog=examples(
        "unseen audit orders.csv synthetic.csv",
        "unseen audit sample.db staging.db --json",
    )
)
@click.argument("path", metavar="EXAMPLES")
@click.argument("other")
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object, with every finding.")
@click.option(
    "--report", metavar="FILE.html", type=OutputFile(), help="Also write a page with the findings."
)
@audit_options
@privacy_options
def audit(options: Options, path: str, other: str, as_json: bool, report: Path | None) -> None:
    """Compare any rows with the real ones, for broken rules, leaks, copies and shifts.

    Both are files of rows, or both are databases. OTHER may come from any tool. The status is 1 if
    it breaks a rule of the real rows, or has a real personal value.
    """
    from unseen.api.audits import audited_database, audited_table  # NumPy takes a while to load
    from unseen.api.reports.table_report import audit_report

    if is_database(path) != is_database(other):
        raise click.UsageError("give two files of rows, or two databases")
    if path == other == "-":
        raise click.UsageError("only one of the files can be standard input")
    protect([path, other], {"--report": report})
    with progress("Comparing the rows", wanted="-" not in (path, other)):
        if is_database(path):
            found = audited_database(path, other, options, RULES_CLASS.wording)
        else:
            real = read_rows(path, options)
            theirs = read_rows(other, replace(options, columns=None, sheet=None, encoding=None))
            found = audited_table(real, theirs, options, RULES_CLASS.wording)
    if report:
        with replacing(report) as page:
            page.write_bytes(audit_report(found).encode(errors="replace"))
        say(f"wrote {report}")
    write(json.dumps(found.to_dict()) if as_json else str(found))
    click.get_current_context().exit(0 if found.passed else NEGATIVE_ANSWER)
