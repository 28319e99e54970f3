"""The algorithms, one a file, generic in the item type."""
