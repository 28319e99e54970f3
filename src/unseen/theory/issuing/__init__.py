"""Handing out the items of a closure: none that is used, and none twice."""
