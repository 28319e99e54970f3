"""Related tables: their links, the rules across them, and new rows for all of them at once."""
