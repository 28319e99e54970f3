"""The replay game: referee, adversaries, transcripts, and the search for a counterexample."""
