"""The strings of a term: counted by length, and drawn in order or at random.

Each tier of the `like` order is a language, disjoint from the others. A keyed permutation of the
ranks of its strings stores nothing, so the last costs what the first did. Past 2**62 strings, each
position is drawn by its odds, and a string that might have come before is dropped.

Hundreds of candidates are not multiplied out. A word graph is narrowed by one at a time, after a
quick test has shown that most would change nothing.
"""
