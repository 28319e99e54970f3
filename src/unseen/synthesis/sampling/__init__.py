"""From a rulebook to new records."""
