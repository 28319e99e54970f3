"""Handing out items: none that is taken, and none twice."""
