"""A class's closure dimension, in words and as JSON."""

import math
from dataclasses import dataclass
from typing import Any

from unseen.api.advice.explanation import Bound
from unseen.messages import counted, digits, rounded
from unseen.theory.classes.dimension import Analysis
from unseen.theory.classes.union import Union


@dataclass(frozen=True)
class DimensionReport:
    formats: Union[Any]
    analysis: Analysis

    def to_dict(self) -> dict[str, Any]:
        return {
            "formats": len(self.formats.names),
            "dimension": digits(self.analysis.dimension),
            "sample_complexity": digits(self.analysis.sample_complexity),
            "witness_formats": self.analysis.witness_formats,
            "exact": self.analysis.exact,
        }

    def __str__(self) -> str:
        analysis, catalogue = self.analysis, self.formats.catalogue
        at_least = "" if analysis.exact else "at least "
        examples = counted(analysis.sample_complexity, "distinct example")
        lines = [
            f"Formats            {len(self.formats.names):,}",
            f"Closure dimension  {at_least}{rounded(analysis.dimension)}",
            f"Sample complexity  {at_least}{examples}",
        ]
        if analysis.dimension == math.inf:
            lines[1:] = ["Closure dimension  infinite", "Sample complexity  infinite", ""]
            lines += ["Every closure in this class is finite, so no number of examples is enough."]
        elif catalogue and (names := analysis.witness_formats):
            subject = "This format has" if len(names) == 1 else "These formats share"
            lines += ["", f"{subject} {counted(analysis.dimension, 'value')}:"]
            lines += (str(Bound([name], str(catalogue[name]))) for name in names)
        elif analysis.exact:
            lines += ["", "Every example that fits a format has an infinite closure."]
        return "\n".join(lines)
