"""One search for the formulas that give a field from the others.

Exact sums come first, and get their direction last. The rest is forward least squares over products
of inputs, in which a row that is left out counts as one more term, so dirt needs no second method.
A formula must take fewer bits to write than the values that it gives.
"""
