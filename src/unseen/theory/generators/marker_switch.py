"""The generator for the class of `Uncountable`, which is right in the limit without replay."""

from unseen.theory.languages.marked import marker_number


class MarkerSwitch:
    """The last marker gives b. Only a target that goes up holds the integer b.

    >>> generator = MarkerSwitch()
    >>> [generator.step(example) for example in ("m1", 0, 1)]
    ['m2', -2, 3]
    """

    def __init__(self) -> None:
        self._b = self._furthest = 0
        self._integers: set[int] = set()

    def step(self, example: str | int) -> str | int:
        if isinstance(example, str):
            self._b = max(self._b, marker_number(example))
        else:
            self._integers.add(example)
            self._furthest = max(self._furthest, abs(example))
        if not self._integers:
            return f"m{self._b + 1}"
        beyond = self._b + 1 + self._furthest
        return beyond if self._b in self._integers else -beyond
