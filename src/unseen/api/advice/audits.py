"""What an audit found, in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from unseen.api.advice.wording import Wording
from unseen.errors import AuditFailed
from unseen.expressions.printing import sql
from unseen.expressions.tree import Call
from unseen.messages import counted, listed_plainly, sections, shortened
from unseen.model.audit_finding import FEWEST_EXAMPLES, AuditFinding, FindingKind, Form
from unseen.tables.table import TextTable

_TITLES = {
    FindingKind.LEAK: "Leaks:",
    FindingKind.RULE: "Broken rules:",
    FindingKind.COPY: "Copies:",
    FindingKind.SHIFT: "Shifts:",
}
_MOST_SHOWN = 12  # of each kind
_WIDTH = 200


@dataclass(frozen=True)
class Audit:
    """What `audit` gives. Its `str()` is the text of the command."""

    findings: Sequence[AuditFinding]
    examples: int
    compared: Mapping[str, tuple[TextTable, TextTable]] = field(default_factory=dict)
    """By table, the real rows and the others, without any personal column."""

    @property
    def passed(self) -> bool:
        """Whether there is neither a broken rule nor a leak."""
        return not any(finding.is_failure for finding in self.findings)

    @property
    def verdict(self) -> str:
        nouns = {"leak": "leak", "rule": "broken rule", "shift": "shift"}
        counts = [
            counted(len(own), nouns[kind])
            if kind in nouns
            else f"{_share(own[0].other)} near copies"
            for kind in FindingKind
            if (own := self.of_kind(kind))
        ]
        if not self.passed:
            return f"the audit found {listed_plainly(counts)}"
        if self.examples < FEWEST_EXAMPLES:
            return f"the audit can tell next to nothing from {counted(self.examples, 'real row')}"
        return "the audit found no broken rule" + f", but {listed_plainly(counts)}" * bool(counts)

    @property
    def lines(self) -> dict[str, list[str]]:
        """By title."""
        lines = {}
        for kind, title in _TITLES.items():
            own = self.of_kind(kind)
            more = [f"and {len(own) - _MOST_SHOWN:,} more, which --json gives"]
            lines[title] = [*map(described, own[:_MOST_SHOWN]), *more * (len(own) > _MOST_SHOWN)]
        return lines

    def of_kind(self, kind: FindingKind) -> list[AuditFinding]:
        return [finding for finding in self.findings if finding.kind is kind]

    def to_dict(self) -> dict[str, Any]:
        """As `--json` writes it."""
        return {
            "findings": [
                {
                    "kind": finding.kind.value,
                    "columns": list(finding.columns),
                    "expression": finding.expression,
                    "real": finding.real,
                    "other": finding.other,
                    "text": described(finding),
                }
                for finding in self.findings
            ]
        }

    def __str__(self) -> str:
        verdict = f"{self.verdict[0].upper()}{self.verdict[1:]}."
        return "\n".join(filter(None, [verdict, sections(self.lines)]))

    def __repr__(self) -> str:
        return f"<Audit with {counted(len(self.findings), 'finding')}>"


def described(finding: AuditFinding) -> str:
    shares = f"{_share(finding.other)} of rows, and {_share(finding.real)} of real ones"
    if finding.kind is FindingKind.RULE:
        return f"{_rule(finding)}: broken by {shares}"
    columns = listed_plainly(finding.columns)
    match finding.form:
        case Form.SHARE if finding.condition:
            return f"{shortened(sql(finding.condition), _WIDTH)} in {shares}"
        case Form.SHARE if len(finding.columns) > 1:
            return f"{' is made of '.join(map(shortened, finding.columns))} in {shares}"
        case Form.VARIETY:
            return f"{columns} has {_share(finding.other / finding.real)} as many distinct values"
        case Form.LEAK:
            return f"{columns} has a real personal value in {_share(finding.other)} of rows"
    return f"{shares}, all but repeat a real row{f' of {finding.table}' * bool(finding.table)}"


def check_passed(findings: Sequence[AuditFinding], wording: Wording, advice: str = "") -> None:
    """Stop for what no mend has helped. Keys have checks and messages of their own."""
    failures = [
        finding
        for finding in findings
        if finding.is_sure and finding.is_failure and finding.form is not Form.UNIQUE
        if finding.support >= FEWEST_EXAMPLES
    ]
    if failures:
        worst = max(failures, key=lambda finding: finding.other)
        advice = advice or f"State its formula with {wording.rules}"
        raise AuditFailed(
            f"nothing was written, since {_share(worst.other)} of new rows would break a rule of "
            f"the real ones: {_rule(worst)}. {advice}, or accept that with "
            f"{wording.free(worst.columns[-1 if worst.form is Form.SEQUENCE else 0])}",
            failures,
        )


def _rule(finding: AuditFinding) -> str:
    first, *others = map(shortened, finding.columns)
    match finding.form:
        case Form.FORMAT:
            return f"{first} has the format of the real cells"
        case Form.CONTAINMENT:
            return f"{first} is made of {others[0]}" + f" for some {others[-1]}" * (len(others) > 1)
        case Form.LOOKUP:
            return _lookup(finding) or f"{first} fixes {others[0]}"
        case Form.COMBINATION:
            return f"{first} and {others[0]} come in the real combinations"
        case Form.UNIQUE:
            return (
                f"{first} and {others[0]} are unique together" if others else f"{first} is unique"
            )
        case Form.REFERENCE:
            return (
                f"{listed_plainly(finding.columns)} refers to a row of {shortened(finding.table)}"
            )
        case Form.SEQUENCE:
            return f"for each {first}, {others[1]} moves one way with {others[0]}"
    return shortened(finding.expression or "", _WIDTH)


def _lookup(finding: AuditFinding) -> str | None:
    match finding.condition:
        case Call("=", (result, Call("case of", (key, *_)))):
            return shortened(f"{sql(key)} fixes {sql(result)}", _WIDTH)
    return None


def _share(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"
