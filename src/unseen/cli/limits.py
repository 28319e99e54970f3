"""Telling a person what keeps a closure from growing."""

from unseen.classes.explanation import Bound, Explanation
from unseen.phrasing import listed, shortened


def bound_lines(bounds: list[Bound[str]]) -> list[str]:
    """Each format by name, with its pattern and its twins."""
    lines = []
    for bound in bounds:
        name, *twins = bound.names
        pattern = str(bound.language)
        lines.append(f"  {shortened(name)}" + (f"  {shortened(pattern, 120)}" * (pattern != name)))
        if twins:
            lines.append(f"    the same as {listed(twins, most=3)}")
    return lines


def growth(explanation: Explanation[str]) -> str:
    if not explanation.can_grow:
        return "The closure is the whole format: only a wider pattern can make it grow."
    names = [bound.names[0] for bound in explanation.bounds]
    keeps, it = ("keeps", "it") if len(names) == 1 else ("keep", "one of them")
    return (
        f"{listed(names)} {keeps} the closure from growing.\n"
        f"Only a real example that rules {it} out, or fewer formats, can widen the closure."
    )
