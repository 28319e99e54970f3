"""New rows for a table whose rows depend on each other."""
