"""The search for a legal sequence on which a generator is not correct."""
