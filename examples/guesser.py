r"""A generator for the formats [abc]|x\d+ and [abc]|y\d+, as a program: a line in, a line out.

Four distinct real examples include an x or a y, so from then on it is correct. Before, it guesses.
"""

import itertools
import sys

shown = set()
for line in sys.stdin:
    shown.add(line.removesuffix("\n"))
    letter = "y" if any(example.startswith("y") for example in shown) else "x"
    values = (f"{letter}{number}" for number in itertools.count())
    print(next(value for value in values if value not in shown), flush=True)
