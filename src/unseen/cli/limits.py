"""Telling a person what a closure rests on, and what keeps it from growing."""

from unseen.advice.explanation import Bound, Explanation
from unseen.messages import counted, listed, shortened


def assumption(explanation: Explanation) -> str:
    """One line. Where the user gave no formats, it is all that says what "valid" means."""
    named = [fit.name for fit in explanation.named] + explanation.validators
    found = [f"recognised {listed(named) if named else 'no named format'}"]
    rules = ["is a recognised one"] if named else []
    if shapes := explanation.shapes:
        found.append(counted(len(shapes.closure.layouts), "layout"))
        rules.append(f"constrains only {_neighbours(shapes.window)}")
    line = f"{', in '.join(found)}; assuming that the true format {' or '.join(rules)}"
    if explanation.tolerance:
        line += f", and at most {counted(explanation.tolerance, 'wrong example')}"
    return line


def _neighbours(window: int) -> str:
    if window == 1:
        return "each position by itself"
    return "pairs of neighbouring characters" if window == 2 else f"{window} characters in a row"


def limit_lines(explanation: Explanation) -> list[str]:
    lines = []
    if shapes := explanation.shapes:
        layouts = counted(len(shapes.closure.layouts), "layout")
        lines.append(f"  shapes  {layouts}, with {_neighbours(shapes.window)} as in the examples")
    lines += bound_lines(explanation.bounds)
    return lines + [f"  {shortened(name)}  a validator" for name in explanation.validators]


def bound_lines(bounds: list[Bound]) -> list[str]:
    """Each format by name, with its pattern and its twins."""
    lines = []
    for bound in bounds:
        name, *twins = bound.names
        pattern = str(bound.language)
        lines.append(f"  {shortened(name)}" + (f"  {shortened(pattern, 120)}" * (pattern != name)))
        if twins:
            lines.append(f"    the same as {listed(twins, most=3)}")
    return lines


def growth(explanation: Explanation) -> str:
    if explanation.shapes:
        return "Real examples with new layouts or characters widen the closure."
    if not explanation.can_grow:
        return "The closure is the whole format: only a wider pattern can make it grow."
    names = [bound.names[0] for bound in explanation.bounds] + explanation.validators
    keeps, it = ("keeps", "it") if len(names) == 1 else ("keep", "one of them")
    return (
        f"{listed(names)} {keeps} the closure from growing.\n"
        f"Only a real example that rules {it} out, or fewer formats, can widen the closure."
    )
