"""From terms and automata back to patterns."""
