"""Rules on records: one family a file, then the model that joins them, and its sampler."""
