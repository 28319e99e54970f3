"""The findings of every stage, in words."""

from collections.abc import Sequence
from typing import Any, cast

from unseen.errors import warn
from unseen.findings import Cause, Finding
from unseen.messages import counted, listed, listed_plainly, quoted
from unseen.theory.issuing.proposals import ISSUED, REPEATED, SHOWN


def warn_of(finding: Finding) -> None:
    warn(described(finding))


def described(finding: Finding) -> str:
    columns, tables = listed_plainly(finding.columns), listed_plainly(finding.tables)
    rules, evidence = listed(finding.rules), cast(Sequence[Any], finding.evidence)
    match finding.kind:
        case Cause.EXAMPLE | Cause.REPEATED | Cause.ISSUED:
            return "the rest are examples or have been given"
        case Cause.USED_KEY | Cause.NO_NEW_KEY | Cause.SPENT_COUNTER:
            return f"too few values of {columns} are new"
        case Cause.STATED_RULE:
            return f"almost none meets the rule {rules}"
        case Cause.LEARNT_RULE if finding.rules:
            return f"few new rows keep to {quoted(finding.rules[0], 200)}"
        case Cause.LEARNT_RULE:
            return "the rules leave no more"

        case Cause.FRAMEWORK_TABLE:
            return "it is a framework's own"
        case Cause.OTHER_SCHEMA:
            return "it is in a schema that is not the application's"
        case Cause.COPIED_AS_ASKED:
            return "as asked"
        case Cause.SKIPPED:
            return "it is skipped"
        case Cause.EMPTY:
            return "the source has none"
        case Cause.LOOKUP_TABLE:
            return "it is a look-up table"
        case Cause.TOTALS_OF_CHILDREN:
            return f"it holds totals of {tables}"
        case Cause.TOTALS_IN_PARENT:
            return f"{tables} holds its totals"
        case Cause.DEPENDENT_SIBLINGS:
            return f"its rows for each {columns} depend on each other"
        case Cause.ONLY_FOREIGN_KEYS:
            return f"it only joins {tables}"
        case Cause.NEEDED_BY_COPIES:
            return "rows that were copied need them"
        case Cause.KEPT_ONCE:
            return "code may ask for those"

        case Cause.BEYOND_EXAMPLES:
            return f"no example meets {rules}, so the learnt rules of {columns} give way"
        case Cause.BLOCKED_RANGE:
            return (
                f"the wider range of {columns} has next to no effect, since the rule {rules} is in "
                "its way; change or delete that too"
            )
        case Cause.SHIFTED_BY_CONDITION:
            return f"the rows that meet {rules} differ from the examples: {_shifts(evidence)}"
        case Cause.SHIFTED_BY_FILTER:
            return (
                f"the rule {rules} can only drop rows, and among those that are left "
                f"{_shifts(evidence)}. A rule of the form column = formula drops none"
            )
        case Cause.CHANCE_KEY_REPEATS:
            return (
                f"{finding.rules[0]} in the examples, perhaps by chance. Few such values are left, "
                "so new rows may share one, though never a real one"
            )
        case Cause.NO_WHOLE_GROUPS:
            wanted, made = evidence
            return f"no whole groups make {counted(wanted, 'row')}, so there are {made:,}"
        case Cause.OTHER_ROWS_IN_TARGET:
            return f"the target has other rows under keys of {tables}, so those are used"


def why_dropped(finding: Finding) -> str:
    """As `guard` counts a proposal that is not new."""
    repeats = {Cause.EXAMPLE: SHOWN, Cause.REPEATED: REPEATED, Cause.ISSUED: ISSUED}
    return repeats.get(finding.kind) or f"break: {finding.rules[0]}"


def _shifts(shifts: Sequence[Any]) -> str:
    return "; ".join(
        f"{shift.subject} in {shift.after:.0%} of rows, not {shift.before:.0%}" for shift in shifts
    )
