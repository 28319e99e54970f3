"""What learning gives and sampling takes: rules, keys, foreign keys and the rows to start from."""
