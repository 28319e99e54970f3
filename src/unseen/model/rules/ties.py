"""A tie keeps some cells as one real row has them."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from unseen.messages import listed_plainly
from unseen.model.rules.rule import Rule
from unseen.tables.encoders.column import Column


@dataclass(frozen=True)
class Tie:
    follower: Column
    inputs: tuple[Column, ...]
    is_near: bool = False
    """A near tie may be a mere correlation. It is only reported, and its cells are drawn."""
    is_predicted: bool = False
    """Whether it rests on a prediction alone, and not on rows that share their cells."""

    @property
    def is_joined(self) -> bool:
        """Whether some of its inputs are columns of other tables."""
        return any(column.origin is not None for column in self.inputs)

    @property
    def columns(self) -> list[Column]:
        return sorted([*self.inputs, self.follower], key=lambda column: column.index)

    @property
    def names(self) -> list[str]:
        return [str(column.name) for column in self.columns]

    def is_explained_by(self, rules: Iterable[Rule]) -> bool:
        return explain_each_other({column.index for column in self.columns}, rules)


def explain_each_other(columns: Set[int], rules: Iterable[Rule]) -> bool:
    """Whether a written formula computes one of these columns from another."""
    return any(
        rule.cell and rule.cell.column.index in columns and len(columns & {*rule.columns}) > 1
        for rule in rules
    )


def described_ties(ties: Sequence[Tie]) -> list[str]:
    """One phrase for all that follow the same inputs."""
    followers: dict[tuple[Column, ...], list[str]] = {}
    for tie in ties:
        followers.setdefault(tie.inputs, []).append(str(tie.follower.name))
    return [
        f"{listed_plainly(names)} {'follow' if len(names) > 1 else 'follows'} "
        f"{listed_plainly([str(column.name) for column in inputs])}"
        for inputs, names in followers.items()
    ]
