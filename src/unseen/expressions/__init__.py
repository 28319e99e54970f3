"""One language for rules: a subset of SQLite's, parsed, printed, evaluated on arrays and solved."""
