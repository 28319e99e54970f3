"""Terms as automata: membership, emptiness, size and products."""
