"""The strings of a term: counted by length, and drawn in order or at random."""
