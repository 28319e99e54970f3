"""How advice names an option, which differs between Python and the command."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Wording:
    tolerance: str = "tolerance={}"
    everything: str = "n=None gives"
    extend: str = "extend=True"
    other_class: str = "formats=default_class()"
    reuse: Callable[[Sequence[str]], str] = lambda names: (
        f"reuse={list(names) if len(names) > 1 else names[0]!r}"
    )
    free: Callable[[str], str] = lambda name: f"free=[{name!r}]"
    together: Callable[[Sequence[str]], str] = lambda names: f"together=[{list(names)!r}]"
    no_private: str = "private=False"
    no_audit: str = "audit=False"
    no_group: str = "no_group=True"
    option: Callable[..., str] = lambda name, *values: f"{name}={[*values]!r}"
    """From the keyword of one that can be repeated, and its values."""
    setting: Callable[[str, int], str] = lambda name, value: f"{name}={value}"
    """From the keyword of one that takes a number, and that number."""
    flag: Callable[[str], str] = lambda name: f"{name}="
    """From the keyword of any."""
    rules: str = "rules="
    rule: Callable[[str], str] = lambda text: f"rules=[{text!r}]"
    where: Callable[[str], str] = lambda text: f"where=[{text!r}]"
    lengths: str = "min_length or max_length"
    add_examples: str = "Give some."
    remedy: Callable[[Any, int], str] = lambda remedy, index: f"**remedies[{index}].arguments"
    """From a `Remedy` and its place in the list, what to type."""
    remedies_replace: str = ""


PYTHON = Wording()
