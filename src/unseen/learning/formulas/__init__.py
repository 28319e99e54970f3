"""One search for the formulas that give a field from the others."""
