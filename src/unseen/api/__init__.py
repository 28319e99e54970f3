"""The jobs. Python and the command both run these, so both get the same checks and advice."""
