"""The part of a model that spans rows: parents' cells, previous rows and totals of children."""
