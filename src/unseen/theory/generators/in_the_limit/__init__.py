"""Generation in the limit, from membership queries alone."""
