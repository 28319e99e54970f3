"""Comparing any rows with real ones. Nothing here knows the rules that were learnt."""
