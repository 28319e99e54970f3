"""Sets of items: their algebra, size and order."""
