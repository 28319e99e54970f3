"""Rules without their examples: stated so that a person can edit them, over generated seed rows."""
