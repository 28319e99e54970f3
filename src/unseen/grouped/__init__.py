"""A flat table whose rows depend on each other, as a parent table and its children."""
