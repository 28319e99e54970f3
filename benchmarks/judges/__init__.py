"""The cases of the benchmarks, and the judges of their output. None of this uses `unseen`.

Cases that are random are made here. Outside data is no part of the repository: it is looked for in
`OUTSIDE`, and its cases are left out where that is absent.
"""

from pathlib import Path

OUTSIDE = Path(__file__).resolve().parents[3] / "shared"
