"""New rows for related tables, all at once."""
