"""What the command would load in each run. The process that tests are forked from loads it once."""

import gc
import pkgutil
from collections import Counter
from importlib import import_module

import unseen
from unseen.tables.encoders.calendar_names import names_for

for module in pkgutil.walk_packages(unseen.__path__, "unseen."):
    if module.name.split(".")[1] in ("api", "cli", "connectors"):
        import_module(module.name)
for name in "charset_normalizer", "filelock", "numpy.ma", "pytest", "rich.cells":
    import_module(name)
unseen.explain([f"{number**2 * 7919:09}" for number in range(40)])  # loads the validators
for role in "bw":
    names_for(role, Counter(["januar"]), 0)  # loads the names of months and days
gc.freeze()
gc.set_threshold(20_000)
